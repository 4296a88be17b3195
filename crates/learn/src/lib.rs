//! Arrays in, arrays out: the statistics and classifiers behind the tagging methods.

mod error;
mod word2vec;

pub use error::Error;
pub use word2vec::{Corpus, Neighbour, SkipGram, WordVectors};
