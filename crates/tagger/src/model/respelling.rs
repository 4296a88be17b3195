//! A model's tags as a vocabulary has them.

use std::collections::{HashMap, HashSet};

use tagwright_photo::Keyword;

use super::Method;
use crate::words::word_of_tag;
use crate::{Suggestion, Vocabulary};

/// Leads from the tags that a method knows to the same ones in a vocabulary.
pub struct Respelling {
    spellings: HashMap<Keyword, Keyword>,
    /// The vocabulary's other tags.
    pub unknown: Vec<Keyword>,
}

impl Respelling {
    /// Tags are the same by their whole path or, if one has no parents, by its name or a synonym.
    pub fn new(method: &dyn Method, vocabulary: &Vocabulary) -> Self {
        let (mut by_identity, mut by_word) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for tag in vocabulary.tags() {
            by_identity.insert(tag.keyword.identity(), &tag.keyword);
            for name in [tag.keyword.name()].into_iter().chain(tag.synonyms.iter().map(String::as_str)) {
                by_word.entry(word_of_tag(name)).or_default().push(&tag.keyword);
            }
        }
        let spelling = |own: Keyword| {
            let may_be_same = |other: &&Keyword| own.levels().len() == 1 || other.levels().len() == 1;
            let namesake = || by_word.get(&word_of_tag(own.name()))?.iter().copied().find(may_be_same);
            let spelling = by_identity.get(&own.identity()).copied().or_else(namesake)?.clone();
            Some((own, spelling))
        };
        let spellings: HashMap<_, _> = method.tags().into_iter().filter_map(spelling).collect();
        let known: HashSet<_> = spellings.values().collect();
        let unknown =
            vocabulary.tags().iter().map(|tag| &tag.keyword).filter(|tag| !known.contains(tag)).cloned().collect();
        Self { spellings, unknown }
    }

    pub fn is_empty(&self) -> bool {
        self.spellings.is_empty()
    }

    /// This tag of the method's as the vocabulary has it, if it does.
    pub fn of(&self, keyword: &Keyword) -> Option<&Keyword> {
        self.spellings.get(keyword)
    }

    /// Keeps the vocabulary's tags, each at its best place.
    pub fn apply(&self, ranked: Vec<Suggestion>) -> Vec<Suggestion> {
        let mut seen = HashSet::new();
        let respell = |suggestion: Suggestion| {
            let keyword = self.spellings.get(&suggestion.keyword).filter(|&keyword| seen.insert(keyword))?;
            Some(Suggestion { keyword: keyword.clone(), ..suggestion })
        };
        ranked.into_iter().filter_map(respell).collect()
    }
}
