//! Photos in, suggested tags out.

mod encoder;
mod error;
mod evidence;
mod selection;
mod suggestion;
mod tagger;
pub mod thesis;
mod vocabulary;
pub mod words;
mod workers;
pub mod zero_shot;

pub use encoder::PhotoEncoder;
pub use error::Error;
pub use evidence::Evidence;
pub use selection::Ranking;
pub use suggestion::{Request, Suggestion, split_tags};
pub use tagger::Tagger;
pub use vocabulary::{Tag, Vocabulary, VocabularyError};
pub use workers::map_in_order;
