//! Which photo has which tags.

use ndarray::ArrayView2;

use crate::Error;

/// The tags of each photo, as numbers below a count of tags.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels {
    tag_count: usize,
    /// Each in rising order, without repeats.
    photos: Vec<Vec<usize>>,
}

impl Labels {
    /// Takes each photo's tags, in any order. A repeated tag counts once.
    pub fn new(tag_count: usize, photos: impl IntoIterator<Item = Vec<usize>>) -> Result<Self, Error> {
        let mut photos: Vec<_> = photos.into_iter().collect();
        for tags in &mut photos {
            tags.sort_unstable();
            tags.dedup();
            if let Some(&tag) = tags.last().filter(|&&tag| tag >= tag_count) {
                return Err(Error::UnknownTag { tag, tag_count });
            }
        }
        Ok(Self { tag_count, photos })
    }

    /// How many tags there are, whether used or not.
    pub fn tag_count(&self) -> usize {
        self.tag_count
    }

    /// Each photo's tags, in rising order.
    pub fn photos(&self) -> &[Vec<usize>] {
        &self.photos
    }

    /// How many photos have each tag.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.tag_count];
        self.photos.iter().flatten().for_each(|&tag| counts[tag] += 1);
        counts
    }

    /// Pairs every score, of one row a photo and one column a tag, with whether that photo has that tag.
    pub fn judge(&self, scores: ArrayView2<f32>) -> Result<Vec<(f32, bool)>, Error> {
        self.check_scores(scores)?;
        Ok(scores.indexed_iter().map(|((photo, tag), &score)| (score, self.has(photo, tag))).collect())
    }

    pub(crate) fn has(&self, photo: usize, tag: usize) -> bool {
        self.photos[photo].binary_search(&tag).is_ok()
    }

    /// The photos that have each tag.
    pub(crate) fn by_tag(&self) -> Vec<Vec<usize>> {
        let mut photos = vec![Vec::new(); self.tag_count];
        for (photo, tags) in self.photos.iter().enumerate() {
            tags.iter().for_each(|&tag| photos[tag].push(photo));
        }
        photos
    }

    pub(crate) fn select(&self, photos: &[usize]) -> Self {
        Self { tag_count: self.tag_count, photos: photos.iter().map(|&photo| self.photos[photo].clone()).collect() }
    }

    /// A seeded split of the photos: those that are in part `fold` of `folds`, and the rest.
    pub(crate) fn split(&self, fold: usize, folds: usize, seed: u64) -> (Vec<usize>, Vec<usize>) {
        let mut places: Vec<_> = (0..self.photos.len()).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut places);
        (0..places.len()).partition(|&photo| places[photo] % folds == fold)
    }

    pub(crate) fn check_photos(&self, photos: usize) -> Result<(), Error> {
        Error::unless_equal("photos", photos, self.photos.len())
    }

    pub(crate) fn check_scores(&self, scores: ArrayView2<f32>) -> Result<(), Error> {
        self.check_photos(scores.nrows())?;
        Error::unless_equal("scores a photo", scores.ncols(), self.tag_count)?;
        crate::matrix::check_finite(&scores)
    }
}
