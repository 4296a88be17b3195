//! The tags that a model knows: their spelling, hierarchy and meaning.

use std::collections::HashMap;

use tagwright_photo::Keyword;

use crate::words::word_of_tag;
use crate::zero_shot::Meanings;
use crate::{TagCounts, Vocabulary};

/// All are numbered alike.
pub struct Tags {
    pub counts: TagCounts,
    pub vocabulary: Vocabulary,
    pub meanings: Meanings,
    by_name: HashMap<String, Vec<usize>>,
}

impl Tags {
    pub fn new(counts: TagCounts, meanings: Meanings) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (number, (keyword, _)) in counts.iter().enumerate() {
            by_name.entry(word_of_tag(keyword.name())).or_default().push(number);
        }
        Self { vocabulary: Vocabulary::of(counts.keywords()), counts, meanings, by_name }
    }

    /// Those of this name, whatever its spaces and letter case.
    pub fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(&word_of_tag(name)).map_or(&[], Vec::as_slice)
    }

    /// The numbers of these keywords, and of all that they imply, in rising order.
    pub fn implied_by(&self, keywords: &[Keyword]) -> Vec<usize> {
        let own = keywords.iter().filter_map(|keyword| self.counts.number(keyword));
        let mut all: Vec<_> = own.flat_map(|tag| self.vocabulary.ancestors(tag).chain([tag])).collect();
        all.sort_unstable();
        all.dedup();
        all
    }
}
