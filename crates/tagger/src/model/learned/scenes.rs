//! Keeping the photos of one scene together, so that a model is never judged on what it has nearly seen.

use std::sync::Arc;

use rayon::prelude::*;
use tagwright_learn::near_duplicates;
use tagwright_photo::PhotoId;

use super::look::Average;
use super::memory::Photo;
use super::teaching::{Teaching, with_evidence};
use crate::source::groups;
use crate::{Error, Example, Workbench};

const FOLDS: usize = 5;
/// From this cosine of their looks, two photos are of one burst.
const SAME_SCENE: f32 = 0.92;

/// The photos of each fold, in random order, each with its share of its burst.
///
/// Bursts and near-duplicates stay together, and count as one photo.
pub fn folds(examples: &[&Example], photos: &[Arc<Photo>], seed: u64) -> [Vec<(usize, f32)>; FOLDS] {
    let looks = Vec::from_iter(photos.iter().map(|photo| photo.look.vector()));
    let mut folds: [Vec<_>; FOLDS] = Default::default();
    for group in groups(examples, near_duplicates(looks[..].into(), SAME_SCENE), seed) {
        let shares = group.iter().map(|&photo| (photo, 1.0 / group.len() as f32));
        folds.iter_mut().min_by_key(|fold| fold.len()).expect("there are folds").extend(shares);
    }
    folds
}

/// Pairs of these photos that show one scene, by the encoder's eye.
pub fn same_scenes(examples: &[Example], bench: Workbench) -> Result<Vec<[PhotoId; 2]>, Error> {
    with_evidence(examples, bench, |Teaching { examples, evidence, .. }| {
        let average = Average::shipped();
        let looks = examples.par_iter().map(|example| Ok(average.look(&evidence(example)?.vectors()).vector()));
        let looks = looks.collect::<Result<Vec<_>, Error>>()?;
        Ok(near_duplicates(looks[..].into(), SAME_SCENE)
            .into_iter()
            .map(|(a, b)| [examples[a].id, examples[b].id])
            .collect())
    })
}
