//! The percentile bootstrap (Efron 1979): how much a figure would vary on another draw of as many photos.
//!
//! Each interval is moved so that the resamples' median lies on the figure. That hardly changes a mean over photos. But
//! mAP needs it: where tags have few photos, a photo drawn twice flatters its tag, and every resample comes out high.

use fastrand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Error;

/// How intervals are made.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bootstrap {
    /// How often the photos are drawn again, with replacement.
    pub resamples: usize,
    /// The part of the resampled figures that an interval covers.
    pub level: f64,
    /// Chooses the draws. Two methods judged on the same photos with the same seed get the same draws.
    pub seed: u64,
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self { resamples: 1000, level: 0.95, seed: 0 }
    }
}

/// A figure, and where it would likely lie on other photos.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// On the photos themselves.
    pub value: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Bootstrap {
    /// Intervals for the figures, from 0 to 1, that `measure` makes from how many times each photo was drawn.
    pub(super) fn intervals<const N: usize>(
        &self,
        photos: usize,
        measure: impl Fn(&[u32]) -> [f64; N] + Sync,
    ) -> Result<[Interval; N], Error> {
        Error::unless((1..=1_000_000).contains(&self.resamples), "resamples", "from 1 to 1,000,000")?;
        Error::unless(self.level > 0.0 && self.level < 1.0, "level", "between 0 and 1")?;
        let mut rng = Rng::with_seed(self.seed);
        let streams: Vec<_> = (0..self.resamples).map(|_| rng.fork()).collect();
        let samples = streams.into_par_iter().map(|mut rng| {
            let mut times = vec![0; photos];
            (0..photos).for_each(|_| times[rng.usize(..photos)] += 1);
            measure(&times)
        });
        let (samples, values): (Vec<_>, _) = (samples.collect(), measure(&vec![1; photos]));

        let outside = ((1.0 - self.level) / 2.0 * (self.resamples - 1) as f64).round() as usize;
        Ok(std::array::from_fn(|figure| {
            let mut sorted: Vec<_> = samples.iter().map(|sample| sample[figure]).collect();
            sorted.sort_by(f64::total_cmp);
            let (value, median) = (values[figure], sorted[self.resamples / 2]);
            let end = |place: usize| (sorted[place] - median + value).clamp(0.0, 1.0);
            Interval { value, low: end(outside).min(value), high: end(self.resamples - 1 - outside).max(value) }
        }))
    }
}
