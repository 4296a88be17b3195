//! From a few tags that can be seen to the many that go with them, as Ramani, Batra and Assudani (2009) propose.
//!
//! A word scores `Σ p(v) · Jaccard(v, word)` over the photo's likeliest visual tags `v`. A visual tag that is itself a
//! word has a coefficient of 1 with it, and so keeps its place.

use serde::{Deserialize, Serialize};

use super::table::{Measure, Table};
use crate::stored::checked_on_load;
use crate::{Error, Labels, metrics};

/// How an [`Expansion`] is fitted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExpansionSettings {
    /// How strongly a visual tag calls for a word.
    pub measure: Measure,
    /// How many of a photo's visual tags are expanded.
    pub visual_tags: usize,
    /// How many words each visual tag names.
    pub candidates: usize,
}

impl Default for ExpansionSettings {
    fn default() -> Self {
        Self { measure: Measure::Jaccard, visual_tags: 5, candidates: 100 }
    }
}

/// Scores a large vocabulary from the probabilities of a small one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Expansion {
    table: Table,
    visual_tags: usize,
}
checked_on_load!(Expansion, "table of related tags");

impl Expansion {
    /// Fits to two labellings of the same photos.
    pub fn fit(visual: &Labels, words: &Labels, settings: &ExpansionSettings) -> Result<Self, Error> {
        Error::unless(settings.visual_tags > 0, "visual_tags", "at least 1")?;
        Error::unless(settings.candidates > 0, "candidates", "at least 1")?;
        visual.check_photos(words.photos().len())?;
        let table = Table::count(visual, Some(words), settings.measure, settings.candidates);
        if table.companions.iter().all(Vec::is_empty) {
            return Err(Error::NoPairs);
        }
        Ok(Self { table, visual_tags: settings.visual_tags })
    }

    /// Words and their scores, best first, from one probability for each visual tag.
    pub fn expand(&self, probabilities: &[f32]) -> Result<Vec<(usize, f32)>, Error> {
        Error::unless_equal("probabilities", probabilities.len(), self.table.companions.len())?;
        if !probabilities.iter().all(|probability| probability.is_finite()) {
            return Err(Error::NotFinite);
        }
        let votes = metrics::ranking(probabilities).into_iter().take(self.visual_tags).flat_map(|tag| {
            self.table.companions[tag].iter().map(move |&(word, strength)| (word, probabilities[tag] * strength))
        });
        Ok(self.table.tally(votes))
    }

    /// How many words there are. Each that [`Expansion::expand`] gives is below this.
    pub fn word_count(&self) -> usize {
        self.table.counts.len()
    }

    fn is_sound(&self) -> bool {
        self.table.is_sound()
    }
}
