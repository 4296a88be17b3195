//! The system of Glad-Ørbak's thesis, "Tag Prediction in Social Media" (2018).
//!
//! Inception-v3 knows 1,000 classes, few of which people use as tags. So the words of a photo's likeliest classes are
//! joined by their nearest words in a space of word vectors, which reach from `alp` to `mountains`.
//!
//! A [`Classifier`] gives the probabilities, [`predict`] the tags, and [`matches`] compares those with a user's.

mod classifier;
mod matching;
mod neighbours;
mod predict;
pub mod published;

pub use classifier::Classifier;
pub use matching::matches;
pub use neighbours::Neighbours;
pub use predict::{Origin, Prediction, Setup, label_words, predict, top_classes};
