//! What can go wrong, and what to do about it.

/// Why something could not be fitted or applied.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the setting `{name}` must be {allowed}")]
    Setting { name: &'static str, allowed: &'static str },

    #[error(
        "no sentence has two words that are each used at least {min_count} times. \
         Give more text, or lower the minimum count"
    )]
    TooFewWords { min_count: u64 },

    #[error("training diverged. Lower the learning rate")]
    Diverged,

    #[error("the vector of {word:?} has a value that is far too large, or not a number")]
    BadWordVector { word: String },
}
