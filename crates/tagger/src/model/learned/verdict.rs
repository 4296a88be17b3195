//! What a learned model makes of one photo, and why.

use tagwright_learn::probability;

use super::Learned;
use super::anchors::Floor;
use super::clues::OCCASIONS;
use super::signals::{CLUES, COMPANION, MEANING, PLACE_NAME, REGION, SIGNALS, Signals, WHOLE};
use crate::Ranking;

/// A signal that adds this much to the log-odds is a reason.
const REASON: f32 = 0.5;
/// What a tag that pixels do not show needs from the other signals.
const SUPPORT: f32 = 1.0;
/// From this cosine on, a neighbour is worth naming.
const ALIKE: f32 = 0.35;

pub struct Verdict<'a> {
    model: &'a Learned,
    signals: Signals<'a>,
    log_odds: Vec<f32>,
    /// The tag from which each has its score: itself, or one that implies it.
    sources: Vec<usize>,
}

impl<'a> Verdict<'a> {
    /// Tags that are not `offered` get no score.
    pub fn new(
        model: &'a Learned,
        signals: Signals<'a>,
        shift: f32,
        floors: &[Floor],
        offered: impl Fn(usize) -> bool,
    ) -> Self {
        let hide = |(tag, score): (usize, f32)| if offered(tag) { score } else { f32::NEG_INFINITY };
        let mut own = model.ranker.log_odds(&signals) + shift;
        floors.iter().for_each(|&(tag, floor)| own[tag] = own[tag].max(floor));
        let own = own.into_iter().enumerate().map(hide).collect();
        let (log_odds, sources) = model.tags.vocabulary.implied(own);
        Self { model, signals, log_odds: log_odds.into_iter().enumerate().map(hide).collect(), sources }
    }

    fn added(&self, rows: impl IntoIterator<Item = usize>, tag: usize) -> f32 {
        let (weights, table) = (&self.model.ranker.weights(&self.signals).weights, self.signals.table());
        rows.into_iter().map(|row| weights[row] * table[[row, tag]]).sum()
    }
}

impl Ranking for Verdict<'_> {
    fn scores(&self) -> &[f32] {
        &self.log_odds
    }

    fn confidence(&self, log_odds: f32) -> f32 {
        probability(log_odds)
    }

    fn likeness(&self, a: usize, b: usize) -> f32 {
        self.model.tags.meanings.likeness(a, b)
    }

    fn is_supported(&self, tag: usize) -> bool {
        let source = self.sources[tag];
        self.model.knowledge.models[source].is_visible || self.added(COMPANION..SIGNALS, source) >= SUPPORT
    }

    fn reasons(&self, tag: usize) -> Vec<String> {
        let (name, table) = (|tag| self.model.tags.counts.keyword(tag).name(), self.signals.table());
        if self.sources[tag] != tag {
            return vec![format!("follows from {}", name(self.sources[tag]))];
        }
        let mut reasons = Vec::new();
        let alike =
            self.signals.neighbours.iter().filter(|(photo, cosine)| *cosine >= ALIKE && photo.tags.contains(&tag));
        match alike.count() {
            _ if !self.model.knowledge.models[tag].is_visible => {}
            0 if table[[REGION, tag]] > table[[WHOLE, tag]] + 2.0 => {
                reasons.push("a part of the photo suits it".into())
            }
            0 => {}
            1 => reasons.push("looks like a photo that has it".into()),
            count => reasons.push(format!("looks like {count} photos that have it")),
        }
        if self.added(COMPANION..=MEANING, tag) >= REASON {
            reasons.push(match table[[COMPANION, tag]] {
                0.2.. => format!("usually goes with {}", name(self.signals.companions[tag])),
                0.0 => "is near in meaning to a given tag".into(),
                _ => format!("sometimes goes with {}", name(self.signals.companions[tag])),
            });
        }
        reasons.extend((self.added([PLACE_NAME], tag) >= REASON).then(|| "taken at the place of that name".into()));
        let usual = (CLUES..).zip(OCCASIONS).filter(|&(row, _)| self.added([row], tag) >= REASON);
        reasons.extend(usual.map(|(_, occasion)| format!("usual {occasion}")));
        if reasons.is_empty() {
            let is_seen = self.model.knowledge.models[tag].is_visible && !self.signals.neighbours.is_empty();
            reasons.push(if is_seen { "the photo suits it" } else { "is a common tag" }.into());
        }
        reasons
    }
}
