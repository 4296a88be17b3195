//! Figures of each tag, over all photos.

use ndarray::ArrayView2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Bootstrap, Interval, f_score, ranking, share};
use crate::{Error, Labels};

/// How often one tag was predicted rightly.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TagFigures {
    /// Photos that have it.
    pub relevant: usize,
    /// Photos for which it was predicted.
    pub predicted: usize,
    /// The part of the predictions that is right.
    pub precision: f64,
    /// The part of its photos that is found.
    pub recall: f64,
    /// Their harmonic mean.
    pub f: f64,
}

/// Compares the predicted tags of the same photos with their own, tag by tag.
pub fn per_tag(predictions: &Labels, truth: &Labels) -> Result<Vec<TagFigures>, Error> {
    truth.check_photos(predictions.photos().len())?;
    Error::unless_equal("tags", predictions.tag_count(), truth.tag_count())?;
    let figures = predictions.by_tag().into_iter().zip(truth.counts()).enumerate().map(|(tag, (photos, relevant))| {
        let correct = photos.iter().filter(|&&photo| truth.has(photo, tag)).count();
        let (precision, recall) = (share(correct, photos.len()), share(correct, relevant));
        TagFigures { relevant, predicted: photos.len(), precision, recall, f: f_score(precision, recall) }
    });
    Ok(figures.collect())
}

/// The photos in order of each tag's score.
///
/// A tag's *average precision* is the mean, over its photos, of the precision among all that score at least as high.
/// Equal scores therefore count together, as in scikit-learn.
pub struct TagRankings {
    photos: usize,
    tags: Vec<Ranking>,
}

struct Ranking {
    /// Best first.
    photos: Vec<u32>,
    /// For each score that some of the tag's own photos have, falling: how many photos reach it, and those own ones.
    levels: Vec<(usize, Vec<u32>)>,
}

impl TagRankings {
    /// From one row a photo and one column a tag. Give `f32::MIN` where a method has no score.
    pub fn new(scores: ArrayView2<f32>, truth: &Labels) -> Result<Self, Error> {
        truth.check_scores(scores)?;
        let tags = (0..truth.tag_count()).into_par_iter().map(|tag| {
            let scores = scores.column(tag).to_vec();
            let photos: Vec<_> = ranking(&scores).into_iter().map(|photo| photo as u32).collect();
            let (mut levels, mut reached) = (Vec::new(), 0);
            for equals in photos.chunk_by(|&a, &b| scores[a as usize] == scores[b as usize]) {
                reached += equals.len();
                let own: Vec<_> = equals.iter().copied().filter(|&photo| truth.has(photo as usize, tag)).collect();
                levels.extend((!own.is_empty()).then_some((reached, own)));
            }
            Ranking { photos, levels }
        });
        Ok(Self { photos: scores.nrows(), tags: tags.collect() })
    }

    /// Each tag's average precision, unless no photo has it.
    pub fn average_precisions(&self) -> Vec<Option<f64>> {
        let once = vec![1; self.photos];
        self.tags.iter().map(|tag| tag.average_precision(&once)).collect()
    }

    /// mAP: the mean over the tags that some photo has.
    pub fn mean_average_precision(&self, bootstrap: &Bootstrap) -> Result<Interval, Error> {
        if self.tags.iter().all(|tag| tag.levels.is_empty()) {
            return Err(Error::NoTags);
        }
        let [interval] = bootstrap.intervals(self.photos, |times| {
            let each: Vec<_> = self.tags.iter().filter_map(|tag| tag.average_precision(times)).collect();
            [each.iter().fold(0.0, |sum, precision| sum + precision) / each.len().max(1) as f64]
        })?;
        Ok(interval)
    }
}

impl Ranking {
    /// With each photo counted so many times, which add up to the number of photos.
    fn average_precision(&self, times: &[u32]) -> Option<f64> {
        let count = |photos: &[u32]| photos.iter().map(|&photo| times[photo as usize] as usize).sum::<usize>();
        let (mut passed, mut seen, mut found, mut sum) = (0, 0, 0, 0.0);
        for (reached, own) in &self.levels {
            let new = count(own);
            // The last level is often huge: all the photos that have no score.
            seen = if *reached == times.len() { times.len() } else { seen + count(&self.photos[passed..*reached]) };
            found += new;
            sum += new as f64 * share(found, seen);
            passed = *reached;
        }
        (found > 0).then(|| sum / found as f64)
    }
}
