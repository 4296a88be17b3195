//! Scoring a tagger on tagged photos, beside the baseline that any method should beat.

mod entrant;
pub(crate) mod exam;
mod report;

use std::io::{BufWriter, Write};
use std::path::Path;

use serde::Serialize;

use crate::report::origin;
use crate::{Error, Example, Model, Request, Settings, TagCounts, Tagger, Workbench, atomic};
pub use entrant::Entrant;
use exam::{Exam, Matching};
pub use exam::{Scores, TagScores};

/// How a tagger is put to the test.
#[derive(Clone, Debug, Default)]
pub struct Protocol {
    /// Which tags are the prediction that precision, recall, F and accuracy judge.
    pub request: Request,
    /// Whether every other tag of a photo is given, and the rest are to be found. `cooccurrence` always needs that.
    pub completion: bool,
    /// For the bootstrap.
    pub seed: u64,
}

/// How a tagger did.
#[derive(Serialize)]
pub struct Evaluation {
    /// How many photos were tagged, with those that have no right answer.
    pub photos: usize,
    /// How many of them the model was trained on. Any makes its figures look better than they are.
    pub photos_in_training: usize,
    /// Whether tags were given.
    pub completion: bool,
    /// The tagger.
    pub method: Scores,
    /// The commonest tags of the training photos or, without training, of the test photos.
    pub baseline: Scores,
    #[serde(skip)]
    exam: Exam,
    /// How it was made.
    #[serde(skip)]
    origin: String,
    /// What was kept from training.
    #[serde(skip)]
    left_out: Option<String>,
}

impl Evaluation {
    /// Scores what `tagger` suggests for each of `examples`.
    pub fn run(tagger: &Tagger, examples: &[Example], protocol: &Protocol, bench: Workbench) -> Result<Self, Error> {
        let (model, seen) = (tagger.model(), tagger.encoder().see(examples, bench)?);
        let settings = model.map(Model::settings).copied();
        let completion = protocol.completion || matches!(settings, Some(Settings::Cooccurrence(_)));
        let exam = if completion { Exam::completion(seen, protocol.seed) } else { Exam::new(seen, protocol.seed) }?;

        let name = settings.as_ref().map_or("zero-shot", Settings::method);
        let matching =
            if let Some(Settings::InceptionWord2vec(_)) = settings { Matching::Partial } else { Matching::Exact };
        let method =
            exam.score(name, matching, &protocol.request, |features, request| tagger.suggest(features, request))?;
        let known = model.map_or_else(|| TagCounts::of(examples), |model| model.training_tags().clone());
        let baseline = exam.baseline(&known, (method.tags_a_photo.round() as usize).max(1))?;

        let in_training = exam.cases.iter().filter(|case| model.is_some_and(|model| model.has_seen(case.example.id)));
        let (photos, photos_in_training) = (exam.cases.len(), in_training.count());
        let origin = origin(settings.as_ref(), protocol.seed, bench.speed);
        let evaluation =
            Self { photos, photos_in_training, completion, method, baseline, exam, origin, left_out: None };
        evaluation.overlap().into_iter().for_each(|warning| bench.warn(warning));
        Ok(evaluation)
    }

    /// Writes each photo's prediction and right answer as a line of JSON.
    pub fn save_predictions(&self, path: &Path) -> Result<(), Error> {
        let written = atomic::write(path, |file| {
            let mut output = BufWriter::new(file);
            self.exam.write_predictions(&self.method, &mut output).and_then(|()| output.flush())
        });
        written.map_err(Error::writing(path))
    }

    fn overlap(&self) -> Option<String> {
        let Self { photos, photos_in_training: seen, .. } = self;
        (*seen > 0).then(|| format!("{seen} of the {photos} test photos were in training, so the figures are too good"))
    }
}
