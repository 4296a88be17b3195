//! How good suggestions are.
//!
//! [`Figures`] judge each photo's list of tags, and [`TagRankings`] each tag's list of photos. Both give intervals by
//! the [`Bootstrap`].

mod bootstrap;
mod photos;
mod tags;

pub use bootstrap::{Bootstrap, Interval};
pub use photos::{Figures, Outcome};
pub use tags::{TagFigures, TagRankings, per_tag};

/// The places of the scores, highest first. Of equals, the earlier.
pub fn ranking<'a>(scores: impl IntoIterator<Item = &'a f32>) -> Vec<usize> {
    // Adding zero turns −0 into 0, which would otherwise sort apart.
    let mut scores: Vec<_> = scores.into_iter().map(|score| score + 0.0).enumerate().collect();
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    scores.into_iter().map(|(place, _)| place).collect()
}

/// `part / whole`, or 0 of nothing.
fn share(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

/// F: the harmonic mean.
fn f_score(precision: f64, recall: f64) -> f64 {
    if precision + recall > 0.0 { 2.0 * precision * recall / (precision + recall) } else { 0.0 }
}
