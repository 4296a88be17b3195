//! The files of word vectors and of the text that they are learned from. Any of them may be gzipped.

mod corpus;
mod error;
mod file;
mod vectors;

pub use corpus::{read_corpus, word_of_tag};
pub use error::{Error, Problem};
pub use vectors::{Format, load_vectors, read_vectors, save_vectors, write_vectors};
