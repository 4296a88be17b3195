//! `tagwright embed`

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use tagwright_tagger::PhotoEncoder;
use tagwright_vision::{InstructionSet, SPACE, TextEncoder, Vector};

use crate::batch::for_each_photo;
use crate::options::{BatchOptions, SpeedOption};
use crate::output::{Record, Subject, print};
use crate::{Outcome, progress};

#[derive(Args)]
pub struct Embed {
    /// Photos, or folders of them
    #[arg(value_name = "PATH", required_unless_present = "text")]
    paths: Vec<PathBuf>,

    /// A text in any language, instead of photos; may be repeated
    #[arg(long, conflicts_with = "paths", allow_hyphen_values = true)]
    text: Vec<String>,

    #[command(flatten)]
    speed: SpeedOption,

    #[command(flatten)]
    options: BatchOptions,
}

impl Embed {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let store = progress::store()?;
        if self.text.is_empty() {
            let encoder = PhotoEncoder::load(&store, self.speed.speed)?;
            return for_each_photo(&self.paths, &self.options, |path| {
                encoder.read(path).map(|vectors| Embedding::from(vectors.whole))
            });
        }
        let encoder = TextEncoder::new(&store, InstructionSet::from_env()?);
        let vectors = self.options.with_threads(|| encoder.encode(&self.text))??;
        let format = self.options.format;
        print(&format.header::<Embedding>("text")?)?;
        for (text, vector) in self.text.iter().zip(vectors) {
            print(&format.render(&Subject::Text { text }, Ok(&Embedding::from(vector)))?)?;
        }
        Ok(Outcome::AllDone)
    }
}

#[derive(Serialize)]
struct Embedding {
    embedding: Vec<f32>,
    space: &'static str,
}

impl From<Vector> for Embedding {
    fn from(vector: Vector) -> Self {
        Self { embedding: vector.into(), space: SPACE }
    }
}

impl Record for Embedding {
    const COLUMNS: &[&str] = &["embedding"];

    fn rows(&self) -> Vec<Vec<String>> {
        vec![self.lines()]
    }

    fn lines(&self) -> Vec<String> {
        vec![self.embedding.iter().map(f32::to_string).collect::<Vec<_>>().join(" ")]
    }
}
