//! A paper's tables, run again, with our figures beside the published ones.

mod glad_orbak;
mod ramani;

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::evaluation::exam::{Exam, Matching};
use crate::model::Method;
use crate::report::{Report, origin};
use crate::{Error, Example, Request, Scores, Settings, Source, Split, Workbench, atomic};

/// What a paper is reproduced on.
#[derive(Clone, Debug)]
pub struct Experiment {
    /// The paper's method, which chooses the paper.
    pub settings: Settings,
    /// The photos, which are split as the paper does unless there is a `test`.
    pub source: Source,
    /// Other photos to be scored on.
    pub test: Option<Source>,
    /// For Ramani's expansion: the training and test photos with a larger vocabulary.
    pub expansion: Vec<Source>,
    /// For Glad-Ørbak: files of word vectors, and corpora.
    pub words: Vec<PathBuf>,
    /// For the split and the bootstrap.
    pub seed: u64,
}

/// A paper's tables, and what is needed to check them.
pub struct Reproduction {
    /// The tables, and what was missing for others.
    pub report: Report,
    split: Split,
    /// JSON Lines.
    predictions: Vec<u8>,
}

impl Reproduction {
    /// Runs every table that the experiment has the data for.
    pub fn run(experiment: &Experiment, bench: Workbench) -> Result<Self, Error> {
        match experiment.settings {
            Settings::GistFisher(settings) => ramani::run(experiment, settings, bench),
            Settings::InceptionWord2vec(settings) => glad_orbak::run(experiment, settings, bench),
            other => Err(Error::NoPaper(other.method())),
        }
    }

    /// Writes `report.html`, `split.csv` and `predictions.jsonl` into a folder, which is made if need be.
    pub fn save(&self, folder: &Path) -> Result<(), Error> {
        fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        let split = self.split_as_csv().map_err(Error::writing(folder))?;
        for (name, bytes) in [("split.csv", &split), ("predictions.jsonl", &self.predictions)] {
            let path = folder.join(name);
            atomic::write(&path, |file| file.write_all(bytes)).map_err(Error::writing(&path))?;
        }
        self.report.save_html(&folder.join("report.html"))
    }

    fn split_as_csv(&self) -> io::Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(["path", "part"])?;
        for (part, examples) in [("train", &self.split.train), ("test", &self.split.test)] {
            for example in examples {
                writer.write_record([&*std::path::absolute(&example.path)?.to_string_lossy(), part])?;
            }
        }
        writer.into_inner().map_err(|failure| failure.into_error())
    }
}

impl Experiment {
    /// A report that opens with `note`, and with how it was made.
    fn report(&self, title: &str, note: String, bench: Workbench) -> Report {
        let mut report = Report::new(title);
        report.note(note);
        report.note(origin(Some(&self.settings), self.seed, bench.speed));
        report
    }

    /// The source and the test photos or, without those, what `divide` makes of the source.
    fn split(
        &self,
        divide: impl FnOnce(Vec<Example>) -> Result<Split, Error>,
        bench: Workbench,
    ) -> Result<Split, Error> {
        let examples = self.source.read(bench)?;
        let Some(test) = &self.test else { return divide(examples) };
        let (mut train, test) = (examples, test.read(bench)?);
        let (tested, before): (HashSet<_>, _) = (test.iter().map(|example| example.id).collect(), train.len());
        train.retain(|example| !tested.contains(&example.id));
        if train.len() < before {
            bench.warn(format!("{} test photos are in SOURCE too, and are left out of training", before - train.len()));
        }
        Ok(Split { train, test })
    }
}

/// Scores methods, and keeps what they predicted.
#[derive(Default)]
struct Runs {
    predictions: Vec<u8>,
}

impl Runs {
    fn score(
        &mut self,
        exam: &Exam,
        name: impl ToString,
        matching: Matching,
        method: &dyn Method,
    ) -> Result<Scores, Error> {
        let scores =
            exam.score(name, matching, &Request::default(), |features, request| method.suggest(features, request))?;
        exam.write_predictions(&scores, &mut self.predictions).expect("memory can be written");
        Ok(scores)
    }
}
