//! Sentences of words.

use std::cmp::Reverse;
use std::collections::HashMap;

/// Longer sentences are cut into pieces of this many words, as word2vec does.
const LONGEST_SENTENCE: usize = 1000;

/// What word vectors are learned from. A photo's tags make one sentence.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Corpus {
    /// Each word's number, in order of first use.
    numbers: HashMap<String, u32>,
    counts: Vec<u64>,
    sentences: Vec<Vec<u32>>,
}

/// A corpus without its rare words, and the others numbered from the commonest.
pub struct Pruned {
    pub words: Vec<String>,
    pub counts: Vec<u64>,
    pub sentences: Vec<Vec<u32>>,
}

impl Corpus {
    /// Adds a sentence. Words are taken exactly as they are spelled.
    pub fn push(&mut self, sentence: impl IntoIterator<Item = impl AsRef<str>>) {
        let sentence: Vec<_> = sentence.into_iter().map(|word| self.count(word.as_ref())).collect();
        self.sentences.extend(sentence.chunks(LONGEST_SENTENCE).map(Vec::from));
    }

    /// How many words it has, counting each use.
    pub fn len(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// Whether it has no words.
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    fn count(&mut self, word: &str) -> u32 {
        let number = self.numbers.get(word).copied().unwrap_or_else(|| {
            let number = self.counts.len() as u32;
            self.numbers.insert(word.into(), number);
            self.counts.push(0);
            number
        });
        self.counts[number as usize] += 1;
        number
    }

    pub(super) fn pruned(&self, min_count: u64) -> Pruned {
        let all = self.numbers.iter().map(|(word, &number)| (Reverse(self.counts[number as usize]), number, word));
        let mut kept: Vec<_> = all.filter(|(count, ..)| count.0 >= min_count).collect();
        kept.sort_unstable();
        let mut ranks = vec![None; self.counts.len()];
        for (rank, &(_, number, _)) in (0..).zip(&kept) {
            ranks[number as usize] = Some(rank);
        }
        let renumber = |sentence: &Vec<u32>| sentence.iter().filter_map(|&number| ranks[number as usize]).collect();
        let (words, counts) = kept.into_iter().map(|(count, _, word)| (word.clone(), count.0)).unzip();
        Pruned { words, counts, sentences: self.sentences.iter().map(renumber).collect() }
    }
}

impl<Sentence: IntoIterator<Item: AsRef<str>>> FromIterator<Sentence> for Corpus {
    fn from_iter<Sentences: IntoIterator<Item = Sentence>>(sentences: Sentences) -> Self {
        let mut corpus = Self::default();
        sentences.into_iter().for_each(|sentence| corpus.push(sentence));
        corpus
    }
}
