//! `tagwright related`

use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;
use tagwright_tagger::{Model, related_in_meaning};

use crate::options::BatchOptions;
use crate::output::{Format, Record, csv, json, print};
use crate::tag_list::{ListOptions, Tags, warn_of_unknown};
use crate::{Outcome, progress};

#[derive(Args)]
#[command(
    mut_arg("top", |top| top.help("The most tags to give [default: 10, or no limit with --min-confidence]")),
    mut_arg("min_confidence", |least| least.help("The least confidence of a tag [default: 0]")),
)]
pub struct Related {
    /// Tags, with | between their levels; a comma separates tags too, and \, is a comma within one
    #[arg(value_name = "TAG", required = true)]
    tags: Vec<String>,

    /// Ask this trained model [default: the built-in tags that are nearest in meaning]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,

    #[command(flatten)]
    list: ListOptions,

    #[command(flatten)]
    options: BatchOptions,
}

impl Related {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let request = self.list.request(&self.tags)?;
        ensure!(!request.given.is_empty(), "give at least one tag");
        let tags = self.options.with_threads(|| match &self.model {
            Some(path) => {
                let model = Model::load(path)?;
                warn_of_unknown(model.unused(&request));
                Ok(model.related(&request)?)
            }
            None => anyhow::Ok(related_in_meaning(&progress::store()?, &request)?),
        })??;
        let tags = Tags { tags };
        print(&match self.options.format {
            Format::Text => (tags.lines().join("\n") + "\n").into_bytes(),
            Format::Jsonl => json(&tags)?,
            Format::Csv => [csv([Tags::COLUMNS])?, csv(tags.rows())?].concat(),
        })?;
        Ok(Outcome::AllDone)
    }
}
