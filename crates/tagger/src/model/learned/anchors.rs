//! Tags that were suggested by their meaning before they were learned.
//!
//! A few examples say less than a meaning does. Without a floor, accepting a tag would make it rarer.

use tagwright_learn::{log_odds, probability};
use tagwright_photo::Keyword;
use tagwright_vision::{DIMENSIONS, dot, unit};

use super::Learned;
use super::look::LENGTH;
use crate::lexicon::Lexicon;
use crate::zero_shot::{Meanings, Scores, ZeroShot, mean};

/// With this many examples the floor is half as high, and it falls with their square.
const OUTGROWN: f32 = 100.0;
/// What each rejection leaves of it.
const REJECTED: f32 = 0.8;
/// How far a tag's photos must lean toward its meaning, in deviations of a random direction. About one photo in
/// fourteen leans so far toward any given word.
const BORNE_OUT: f32 = 2.5;
/// A lower floor changes no list.
const LOWEST: f32 = 0.1;

/// Keeps a learned tag at least nearly as likely as a scorer's tag of the same meaning.
pub struct Anchor {
    own: usize,
    other: usize,
    share: f32,
}

/// A learned tag, and its least log-odds for one photo.
pub type Floor = (usize, f32);

impl Anchor {
    pub fn floor(&self, scores: &Scores) -> Floor {
        (self.own, log_odds(self.share * probability(scores.unhidden(self.other))))
    }
}

impl Learned {
    /// For the tags that `same` finds among the scorer's, by their keyword and number.
    pub fn anchors(&self, scorer: &ZeroShot, same: impl Fn(&Keyword, usize) -> Option<usize>) -> Vec<Anchor> {
        let memory = &self.knowledge.memory;
        let mut shares =
            Vec::from_iter(memory.with_tag.iter().map(|own| (1.0 + (own.len() as f32 / OUTGROWN).powi(2)).recip()));
        memory.photos.iter().flat_map(|photo| &photo.rejected).for_each(|&tag| shares[tag] *= REJECTED);
        let anchor = |(own, share): (usize, f32)| {
            let other = same(self.tags.counts.keyword(own), own).filter(|_| share >= LOWEST)?;
            let looks = Vec::from_iter(memory.with_tag[own].iter().map(|&photo| memory.photos[photo].look.vector()));
            // `People|Rose` is not the flower.
            let leaning = dot(&mean(&looks), &unit(Meanings::centred(&scorer.meanings().vectors()[other])));
            (leaning >= BORNE_OUT * LENGTH / (DIMENSIONS as f32).sqrt()).then_some(Anchor { own, other, share })
        };
        shares.into_iter().enumerate().filter_map(anchor).collect()
    }

    /// For the tags that say the same as a built-in one, in any language.
    pub fn built_in_anchors(&self, built_in: &ZeroShot) -> Vec<Anchor> {
        let twins = ZeroShot::built_in_twins(self.tags.meanings.vectors());
        self.anchors(built_in, |keyword, own| Lexicon::built_in(keyword).or(twins[own]))
    }
}
