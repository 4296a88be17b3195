//! What can go wrong, and what to do about it.

use std::path::PathBuf;

use crate::VocabularyError;

/// Why a tagger could not be made or used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Vision(#[from] tagwright_vision::Error),

    #[error("cannot use the vocabulary {}: {cause}", path.display())]
    Vocabulary { path: PathBuf, cause: VocabularyError },

    #[error("these stored vectors are damaged or were made by another encoder")]
    ForeignEvidence,
}
