//! Tagging without training: how well a photo, or a part of it, matches each tag's meaning.

mod calibration;
mod meanings;
mod signals;

use tagwright_vision::{REGIONS, TextEncoder};

pub use calibration::{Calibration, Judgement};
pub use meanings::Meanings;
use signals::Signals;

use crate::{Error, Evidence, Ranking, Vocabulary};

/// What a blank frame takes off every score. The encoder sees things even there.
const BLANK: f32 = 12.0;
/// Just enough to rank a tag above one that implies it.
const IMPLIED: f32 = 1e-3;

/// Scores a vocabulary by the meanings of its tags alone.
pub struct ZeroShot {
    vocabulary: Vocabulary,
    built_in: Meanings,
    /// `None` for the built-in vocabulary.
    own: Option<Meanings>,
    /// The calibration and each tag's prior, for each speed.
    calibrated: [(Calibration, Vec<f32>); 3],
}

/// What [`ZeroShot`] makes of one photo.
pub struct Scores<'a> {
    scorer: &'a ZeroShot,
    log_odds: Vec<f32>,
    signals: Vec<Signals>,
    /// The tag from which each has its score: itself, or one that implies it.
    sources: Vec<usize>,
}

impl ZeroShot {
    /// For the built-in vocabulary, whose meanings are part of the program.
    pub fn built_in() -> Self {
        Self::with(Vocabulary::built_in(), None)
    }

    /// For any vocabulary. Words that were never met before are encoded, which needs the text tower.
    pub fn new(vocabulary: Vocabulary, encoder: &TextEncoder) -> Result<Self, Error> {
        let meanings = Meanings::encode(&vocabulary, encoder)?;
        Ok(Self::with(vocabulary, Some(meanings)))
    }

    fn with(vocabulary: Vocabulary, own: Option<Meanings>) -> Self {
        let built_in = Meanings::built_in();
        let calibrated = Calibration::shipped().map(|calibration| {
            let priors = calibration.priors(&built_in, own.as_ref());
            (calibration, priors)
        });
        Self { vocabulary, built_in, own, calibrated }
    }

    /// The tags that it scores.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// Scores every tag.
    pub fn score(&self, evidence: &Evidence) -> Scores<'_> {
        let (calibration, priors) = &self.calibrated[evidence.speed() as usize];
        let signals = signals::of(&evidence.vectors(), &self.built_in, self.own.as_ref());
        let penalty = if evidence.is_blank() { BLANK } else { 0.0 };
        let own: Vec<_> =
            signals.iter().zip(priors).map(|(signals, prior)| calibration.weigh(signals) + prior - penalty).collect();

        // Where a puppy is, a dog is.
        let (mut log_odds, mut sources) = (own.clone(), Vec::from_iter(0..own.len()));
        for (tag, mut score) in own.into_iter().enumerate() {
            for ancestor in self.vocabulary.ancestors(tag) {
                score += IMPLIED;
                if score > log_odds[ancestor] {
                    (log_odds[ancestor], sources[ancestor]) = (score, tag);
                }
            }
        }
        Scores { scorer: self, log_odds, signals, sources }
    }
}

impl Ranking for Scores<'_> {
    fn scores(&self) -> &[f32] {
        &self.log_odds
    }

    fn confidence(&self, log_odds: f32) -> f32 {
        (1.0 + (-log_odds).exp()).recip()
    }

    fn likeness(&self, a: usize, b: usize) -> f32 {
        let ZeroShot { own, built_in, .. } = self.scorer;
        own.as_ref().unwrap_or(built_in).likeness(a, b, built_in)
    }

    fn reasons(&self, tag: usize) -> Vec<String> {
        const PLACES: [[&str; 3]; 3] =
            [["top left", "top", "top right"], ["left", "middle", "right"], ["bottom left", "bottom", "bottom right"]];
        let (Signals { whole, part, region }, across) = (self.signals[tag], REGIONS.isqrt());
        let third = |window: usize| usize::from(window > 0) + usize::from(window == across - 1);
        vec![match self.sources[tag] {
            source if source != tag => format!("follows from {}", self.scorer.vocabulary.tags()[source].keyword.name()),
            _ if whole + 1.0 >= part => "matches the whole photo best".into(),
            _ => format!("matches the {} best", PLACES[third(region / across)][third(region % across)]),
        }]
    }
}
