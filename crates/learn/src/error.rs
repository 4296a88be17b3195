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

    #[error("{photos} photos are too few for {purpose}, which need {needed}. Add photos, or lower that setting")]
    TooFewPhotos { photos: usize, needed: usize, purpose: &'static str },

    #[error("tag number {tag} is on {examples} photos, and needs {needed} to be learned. Add photos, or leave it out")]
    TooFewExamples { tag: usize, examples: usize, needed: usize },

    #[error("no photo has a tag")]
    NoTags,

    #[error("no photo has two tags, so there is nothing to learn about which go together")]
    NoPairs,

    #[error("all the photos look the same, so there is nothing to learn from them")]
    AllAlike,

    #[error("there is no tag number {tag} among {tag_count} tags")]
    UnknownTag { tag: usize, tag_count: usize },

    #[error("expected {expected} {what}, but got {found}")]
    Shape { what: &'static str, found: usize, expected: usize },

    #[error("the features or the model hold a number that is undefined or too large")]
    NotFinite,

    #[error("the model's {part} is damaged. Train it again")]
    Damaged { part: &'static str },
}

impl Error {
    pub(crate) fn unless(holds: bool, name: &'static str, allowed: &'static str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Setting { name, allowed }) }
    }

    pub(crate) fn unless_enough(photos: usize, needed: usize, purpose: &'static str) -> Result<(), Self> {
        if photos >= needed { Ok(()) } else { Err(Self::TooFewPhotos { photos, needed, purpose }) }
    }

    pub(crate) fn unless_equal(what: &'static str, found: usize, expected: usize) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::Shape { what, found, expected }) }
    }
}
