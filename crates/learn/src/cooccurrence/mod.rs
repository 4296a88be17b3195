//! Tags from tags (Sigurbjörnsson and van Zwol 2008).
//!
//! Each given tag names its strongest companions. *Vote* counts how often a companion is named, and *Sum* adds up its
//! strengths. *Vote+* and *Sum+* first weigh each naming by a [`Promotion`].

mod expansion;
mod table;
mod tuning;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::stored::checked_on_load;
use crate::{Error, Labels, LogPlatt};
pub use expansion::{Expansion, ExpansionSettings};
pub use table::Measure;
use table::Table;
use tuning::Trials;

/// How the given tags' companions are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the module describes them")]
pub enum Rule {
    #[serde(rename = "vote")]
    Vote,
    #[serde(rename = "sum")]
    Sum,
    #[serde(rename = "vote+")]
    VotePlus,
    #[serde(rename = "sum+")]
    SumPlus,
}

/// Three weights for the naming of a companion `c` by a given tag `u`. Each is `k / (k + distance)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Promotion {
    /// Trusts given tags that are neither rare nor everywhere: the distance is `|k − log₂ count(u)|`.
    pub stability: f32,
    /// Damps companions too common to say much: the distance is `|k − log₂ count(c)|`.
    pub descriptiveness: f32,
    /// Prefers the first companions: the distance is how many come before `c`.
    pub rank: f32,
}

impl Promotion {
    /// The constants for the authors' 52 million photos.
    pub const PUBLISHED: Self = Self { stability: 9.0, descriptiveness: 11.0, rank: 4.0 };

    fn weight(&self, given_count: usize, companion_count: usize, before: usize) -> f32 {
        let near = |k: f32, count: usize| k / (k + (k - (count as f32).log2()).abs());
        near(self.stability, given_count) * near(self.descriptiveness, companion_count) * self.rank
            / (self.rank + before as f32)
    }

    fn is_sound(&self) -> bool {
        [self.stability, self.descriptiveness, self.rank].iter().all(|k| (1e-3..=1e6).contains(k))
    }
}

/// How a [`Cooccurrence`] is fitted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CooccurrenceSettings {
    /// How strongly one tag calls for another.
    pub measure: Measure,
    /// How companions are combined.
    pub rule: Rule,
    /// How many companions each given tag names.
    pub candidates: usize,
    /// The constants of Vote+ and Sum+. Without them, those are taken that best complete held-out photos.
    pub promotion: Option<Promotion>,
    /// Chooses the held-out photos and tags.
    pub seed: u64,
}

impl Default for CooccurrenceSettings {
    fn default() -> Self {
        Self { measure: Measure::Asymmetric, rule: Rule::SumPlus, candidates: 25, promotion: None, seed: 0 }
    }
}

/// Suggests tags from given ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Cooccurrence {
    table: Table,
    rule: Rule,
    promotion: Promotion,
    confidence: LogPlatt,
}
checked_on_load!(Cooccurrence, "table of related tags");

impl Cooccurrence {
    /// Counts which tags appear together.
    pub fn fit(labels: &Labels, settings: &CooccurrenceSettings) -> Result<Self, Error> {
        Error::unless(settings.candidates > 0, "candidates", "at least 1")?;
        Error::unless(settings.promotion.iter().all(Promotion::is_sound), "promotion", "three numbers above 0")?;
        if labels.photos().iter().all(|tags| tags.len() < 2) {
            return Err(Error::NoPairs);
        }
        let trials = Trials::new(labels, settings);
        let promotion = match settings.rule {
            Rule::Vote | Rule::Sum => Promotion::PUBLISHED,
            Rule::VotePlus | Rule::SumPlus => settings.promotion.unwrap_or_else(|| trials.best_promotion()),
        };
        let table = Table::count(labels, None, settings.measure, settings.candidates);
        Ok(Self { table, rule: settings.rule, promotion, confidence: trials.confidence(&promotion)? })
    }

    /// The companions of the given tags and their scores, best first. The given tags are not among them.
    pub fn suggest(&self, given: &[usize]) -> Result<Vec<(usize, f32)>, Error> {
        let given = Labels::new(self.tag_count(), [given.to_vec()])?;
        Ok(suggest(&self.table, self.rule, &self.promotion, &given.photos()[0]))
    }

    /// The curve from a score to a probability.
    pub fn confidence(&self) -> &LogPlatt {
        &self.confidence
    }

    /// The constants in use, if the rule has any.
    pub fn promotion(&self) -> Option<Promotion> {
        matches!(self.rule, Rule::VotePlus | Rule::SumPlus).then_some(self.promotion)
    }

    /// How many tags it knows.
    pub fn tag_count(&self) -> usize {
        self.table.counts.len()
    }

    fn is_sound(&self) -> bool {
        self.table.is_sound() && self.table.companions.len() == self.tag_count() && self.promotion.is_sound()
    }
}

/// `given` is in rising order.
fn suggest(table: &Table, rule: Rule, promotion: &Promotion, given: &[usize]) -> Vec<(usize, f32)> {
    let votes = given.iter().flat_map(|&tag| {
        table.companions[tag].iter().enumerate().map(move |(before, &(companion, strength))| {
            let weight = || promotion.weight(table.counts[tag], table.counts[companion], before);
            let vote = match rule {
                Rule::Vote => 1.0,
                Rule::Sum => strength,
                Rule::VotePlus => weight(),
                Rule::SumPlus => strength * weight(),
            };
            (companion, vote)
        })
    });
    let mut ranked = table.tally(votes.filter(|(companion, _)| given.binary_search(companion).is_err()));
    if rule == Rule::Vote {
        // Most votes are equal, so the order of Sum decides among them.
        let counted: HashMap<_, _> = ranked.into_iter().collect();
        ranked = suggest(table, Rule::Sum, promotion, given).into_iter().map(|(tag, _)| (tag, counted[&tag])).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    }
    ranked
}
