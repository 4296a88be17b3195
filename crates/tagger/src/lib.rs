//! Photos in, suggested tags out.

mod encoder;
mod error;
mod evidence;
pub mod thesis;
mod vocabulary;
pub mod words;
mod workers;

pub use encoder::PhotoEncoder;
pub use error::Error;
pub use evidence::Evidence;
pub use vocabulary::{Tag, Vocabulary, VocabularyError};
pub use workers::map_in_order;
