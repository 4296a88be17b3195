//! Each tag's strongest companions.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Labels;

/// How strongly a tag `u` calls for a tag `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// Photos with both, over photos with either. Finds tags that mean the same.
    Jaccard,
    /// Photos with both, over photos with `u`: the probability of `c` given `u`. Finds more varied tags.
    Asymmetric,
}

/// For each tag of one vocabulary, tags of another (or the same) and their strengths, strongest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub companions: Vec<Vec<(usize, f32)>>,
    /// How many photos have each companion.
    pub counts: Vec<usize>,
}

impl Table {
    /// Keeps the `most` strongest for each tag of `from`. Without `to`, they are other tags of `from` itself.
    pub fn count(from: &Labels, to: Option<&Labels>, measure: Measure, most: usize) -> Self {
        let (is_itself, to) = (to.is_none(), to.unwrap_or(from));
        let counts = to.counts();
        let companions = from.by_tag().into_par_iter().enumerate().map(|(tag, photos)| {
            let met = photos.iter().flat_map(|&photo| &to.photos()[photo]).filter(|&&other| !is_itself || other != tag);
            let mut met: Vec<usize> = met.copied().collect();
            met.sort_unstable();
            let strengths = met.chunk_by(|a, b| a == b).map(|meetings| {
                let (other, both) = (meetings[0], meetings.len());
                let among = match measure {
                    Measure::Jaccard => photos.len() + counts[other] - both,
                    Measure::Asymmetric => photos.len(),
                };
                (other, both as f32 / among as f32)
            });
            // A copy, so that the room of those dropped is given back.
            ranked(strengths.collect(), &counts).iter().take(most).copied().collect()
        });
        Self { companions: companions.collect(), counts }
    }

    /// Adds up each companion's votes, best first.
    pub fn tally(&self, votes: impl Iterator<Item = (usize, f32)>) -> Vec<(usize, f32)> {
        let mut votes: Vec<_> = votes.collect();
        votes.sort_by_key(|&(tag, _)| tag);
        let sums = votes.chunk_by(|a, b| a.0 == b.0).map(|votes| (votes[0].0, votes.iter().map(|vote| vote.1).sum()));
        ranked(sums.collect(), &self.counts)
    }

    pub fn is_sound(&self) -> bool {
        let is_used = |tag: usize| self.counts.get(tag).is_some_and(|&count| count > 0);
        self.companions.iter().flatten().all(|&(tag, strength)| is_used(tag) && (0.0..=1.0).contains(&strength))
    }
}

/// Best first. Of equals, the commoner tag.
fn ranked(mut scores: Vec<(usize, f32)>, counts: &[usize]) -> Vec<(usize, f32)> {
    scores.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then_with(|| (counts[b.0], a.0).cmp(&(counts[a.0], b.0))));
    scores
}
