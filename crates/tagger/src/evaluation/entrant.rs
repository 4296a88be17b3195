//! What is put to the test, and which photos of a SOURCE it is scored on.

use std::collections::HashSet;

use tagwright_learn::near_duplicates;

use super::{Evaluation, Protocol};
use crate::features::{Sight, matrix};
use crate::model::same_scenes;
use crate::{
    Candidates, Error, Example, LabelSet, Model, Settings, Source, Split, TagCounts, Tagger, Training, Vocabulary,
    Workbench,
};

/// From this cosine of their thumbnails, one photo is a resized or retouched copy of another.
const COPY: f32 = 0.97;

/// What is put to the test.
pub enum Entrant {
    /// A trained model, on all the photos.
    Model(Model),
    /// A method, which is trained on one part of the photos and scored on the rest.
    #[allow(missing_docs, reason = "the fields are as named")]
    Method { training: Training, test_share: f64 },
    /// The photos' tags as a vocabulary.
    Untrained,
}

impl Entrant {
    /// The labels of MIRFLICKR that suit it.
    pub fn labels(&self) -> LabelSet {
        match self {
            Self::Model(model) => model.settings().labels(),
            Self::Method { training, .. } => training.settings.labels(),
            Self::Untrained => LabelSet::Potential,
        }
    }
}

impl Evaluation {
    /// Scores `entrant` on the photos of `source`.
    pub fn of(entrant: Entrant, source: &Source, protocol: &Protocol, bench: Workbench) -> Result<Self, Error> {
        let examples = source.read(bench)?;
        let mut left_out = None;
        let (model, vocabulary, test) = match entrant {
            Entrant::Model(model) => (Some(model), None, examples),
            Entrant::Method { training, test_share } => {
                let mut split = split_by_sight(&examples, test_share, protocol.seed, bench)?;
                if let Settings::Learned(_) = training.settings {
                    left_out = leave_out_test_scenes(&mut split, bench)?;
                    left_out.iter().for_each(|warning| bench.warn(warning));
                }
                (Some(Model::train(&split.train, &training, bench)?.0), None, split.test)
            }
            Entrant::Untrained => (None, Some(Vocabulary::of(TagCounts::of(&examples).keywords())), examples),
        };
        let tagger = Tagger::load(bench.store, bench.speed, Candidates { model, vocabulary, fill: false })?;
        Ok(Self { left_out, ..Self::run(&tagger, &test, protocol, bench)? })
    }
}

/// Like [`Split::draw`], and photos that look nearly the same stay together too. Every method gets the same split.
fn split_by_sight(examples: &[Example], test_share: f64, seed: u64, bench: Workbench) -> Result<Split, Error> {
    let thumbnails = Sight::Thumbnail.see(examples, bench)?;
    let pairs = near_duplicates(matrix(&thumbnails)?.view(), COPY);
    Split::joining(thumbnails.into_iter().map(|(example, _)| example.clone()).collect(), pairs, test_share, seed)
}

/// Takes out of training the photos that show the scene of a test photo, and says how many, if any.
fn leave_out_test_scenes(Split { train, test }: &mut Split, bench: Workbench) -> Result<Option<String>, Error> {
    let (tested, before): (HashSet<_>, _) = (test.iter().map(|example| example.id).collect(), train.len());
    let pairs = same_scenes(&[&train[..], &test[..]].concat(), bench)?;
    let near: HashSet<_> =
        pairs.into_iter().filter(|pair| pair.iter().any(|id| tested.contains(id))).flatten().collect();
    train.retain(|example| !near.contains(&example.id));
    let count = before - train.len();
    Ok((count > 0)
        .then(|| format!("{count} of the {before} training photos show a test photo's scene, and are left out")))
}
