//! Tagging without training: how well a photo, or a part of it, matches each tag's meaning.

mod accent;
mod calibration;
mod meanings;
mod signals;

use std::sync::OnceLock;

use tagwright_learn::probability;
use tagwright_photo::Keyword;
use tagwright_vision::{REGIONS, TextEncoder, Vector};

pub use calibration::{Calibration, Judgement};
pub use meanings::Meanings;
pub(crate) use meanings::mean;
pub use signals::Rivalry;
pub(crate) use signals::{SHARPNESS, Signals};

use crate::lexicon::Lexicon;
use crate::{Error, Evidence, Ranking, Vocabulary};

/// What a blank frame takes off every score. The encoder sees things even there.
pub(crate) const BLANK: f32 = 12.0;
/// A given tag raises the log-odds of another by this much for each unit of their likeness above [`UNRELATED`].
const GIVEN: f32 = 6.0;
const UNRELATED: f32 = 0.3;
/// From this likeness on, a built-in tag says the same as a user's. The one most like it needs less.
const TWIN: f32 = 0.68;
const NEAREST_TWIN: f32 = 0.45;

/// Scores a vocabulary by the meanings of its tags alone.
pub struct ZeroShot {
    vocabulary: Vocabulary,
    /// `None` for the built-in vocabulary.
    own: Option<Meanings>,
    /// Each tag's prior, for each speed.
    priors: [OnceLock<Vec<f32>>; 3],
    /// The tags that it leaves to another scorer.
    hidden: Vec<usize>,
}

/// What [`ZeroShot`] makes of one photo.
pub struct Scores<'a> {
    scorer: &'a ZeroShot,
    log_odds: Vec<f32>,
    /// The same, also of the tags that it leaves to another scorer.
    unhidden: Vec<f32>,
    signals: Vec<Signals>,
    /// What scoring any other tag for this photo needs.
    pub rivalry: Rivalry,
    /// The tag from which each has its score: itself, or one that implies it.
    sources: Vec<usize>,
    /// What the given tags added.
    raises: Vec<f32>,
}

impl ZeroShot {
    /// For the built-in vocabulary, whose meanings are part of the program.
    pub fn built_in() -> Self {
        Self::with(Vocabulary::built_in(), None)
    }

    /// For any vocabulary. Words that were never met before are encoded, which needs the text tower.
    pub fn new(vocabulary: Vocabulary, encoder: &TextEncoder) -> Result<Self, Error> {
        let meanings = Meanings::of_own_words(vocabulary.clone(), encoder)?;
        Ok(Self::with(vocabulary, Some(meanings)))
    }

    pub(crate) fn with(vocabulary: Vocabulary, own: Option<Meanings>) -> Self {
        Self { vocabulary, own, priors: Default::default(), hidden: Vec::new() }
    }

    /// Scores only the tags that `keep` takes by their position and keyword.
    pub(crate) fn only(self, keep: impl Fn(usize, &Keyword) -> bool) -> Self {
        let tags = self.vocabulary.tags();
        Self { hidden: (0..tags.len()).filter(|&tag| !keep(tag, &tags[tag].keyword)).collect(), ..self }
    }

    /// For the built-in vocabulary: scores no tag that says the same as one of these, in any language.
    pub(crate) fn without_twins_of(self, own: &[(Keyword, Vector)]) -> Self {
        let (built_in, meanings) = (Meanings::built_in(), Vec::from_iter(own.iter().map(|own| own.1)));
        let mut is_twin = Vec::from_iter(built_in.nearness(&meanings).into_iter().map(|likeness| likeness >= TWIN));
        let nearest = built_in.nearest(&meanings).into_iter().filter(|nearest| nearest.1 >= NEAREST_TWIN);
        let namesakes = own.iter().filter_map(|(keyword, _)| Lexicon::built_in(keyword));
        nearest.map(|(tag, _)| tag).chain(namesakes).for_each(|tag| is_twin[tag] = true);
        self.only(|tag, _| !is_twin[tag])
    }

    /// For each meaning, the built-in tag that says the same, if any does.
    pub(crate) fn built_in_twins(meanings: &[Vector]) -> Vec<Option<usize>> {
        let nearest = Meanings::built_in().nearest(meanings);
        nearest.into_iter().map(|(tag, likeness)| (likeness >= TWIN).then_some(tag)).collect()
    }

    pub(crate) fn meanings(&self) -> &Meanings {
        self.own.as_ref().unwrap_or(Meanings::built_in())
    }

    /// The tags that it scores.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// Scores every tag, for a photo that is known to have tags of these meanings.
    pub fn score(&self, evidence: &Evidence, given: &[Vector]) -> Scores<'_> {
        let calibration = Calibration::shipped(evidence.speed());
        let priors = self.priors[evidence.speed() as usize].get_or_init(|| calibration.priors(self.own.as_ref()));
        let (signals, rivalry) = signals::of(&evidence.vectors(), Meanings::built_in(), self.own.as_ref());
        let penalty = if evidence.is_blank() { BLANK } else { 0.0 };
        let raise = |likeness: f32| GIVEN * (likeness - UNRELATED).max(0.0);
        let raises = Vec::from_iter(self.meanings().nearness(given).into_iter().map(raise));
        let own = (0..signals.len()).map(|tag| calibration.weigh(&signals[tag]) + priors[tag] + raises[tag] - penalty);
        let (unhidden, sources) = self.vocabulary.implied(own.collect());
        let mut log_odds = unhidden.clone();
        self.hidden.iter().for_each(|&tag| log_odds[tag] = f32::NEG_INFINITY);
        Scores { scorer: self, log_odds, unhidden, signals, rivalry, sources, raises }
    }
}

impl Scores<'_> {
    pub(crate) fn unhidden(&self, tag: usize) -> f32 {
        self.unhidden[tag]
    }
}

impl Ranking for Scores<'_> {
    fn scores(&self) -> &[f32] {
        &self.log_odds
    }

    fn confidence(&self, log_odds: f32) -> f32 {
        probability(log_odds)
    }

    fn likeness(&self, a: usize, b: usize) -> f32 {
        self.scorer.meanings().likeness(a, b)
    }

    fn reasons(&self, tag: usize) -> Vec<String> {
        const PLACES: [[&str; 3]; 3] =
            [["top left", "top", "top right"], ["left", "middle", "right"], ["bottom left", "bottom", "bottom right"]];
        let (Signals { whole, part, region }, across) = (self.signals[tag], REGIONS.isqrt());
        let third = |window: usize| usize::from(window > 0) + usize::from(window == across - 1);
        let seen = match self.sources[tag] {
            source if source != tag => format!("follows from {}", self.scorer.vocabulary.tags()[source].keyword.name()),
            _ if whole + 1.0 >= part => "matches the whole photo best".into(),
            _ => format!("matches the {} best", PLACES[third(region / across)][third(region % across)]),
        };
        [seen]
            .into_iter()
            .chain((self.raises[tag] >= 1.0).then(|| "is near in meaning to a given tag".into()))
            .collect()
    }
}
