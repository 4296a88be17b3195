//! The nearest words of a label's word (section 4.3.2).

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use tagwright_learn::WordVectors;

type Found = Vec<(String, f32)>;

/// Word vectors that remember their answers, since all photos ask about the same thousand words. Threads may share it.
pub struct Neighbours {
    vectors: WordVectors,
    known: Mutex<HashMap<(&'static str, usize), Found>>,
}

impl Neighbours {
    /// Takes the vectors to search.
    pub fn new(vectors: WordVectors) -> Self {
        Self { vectors, known: Mutex::default() }
    }

    /// The vectors that it searches.
    pub fn vectors(&self) -> &WordVectors {
        &self.vectors
    }

    /// The `count` nearest words with their cosines. `word` is looked up as it is spelled, or else in lower case.
    pub(super) fn of(&self, word: &'static str, count: usize) -> Found {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = known().get(&(word, count)) {
            return found.clone();
        }
        let nearest = self.vectors.nearest(word, count).or_else(|| self.vectors.nearest(&word.to_lowercase(), count));
        let found: Found = nearest.into_iter().flatten().map(|near| (near.word.into(), near.cosine)).collect();
        known().insert((word, count), found.clone());
        found
    }
}
