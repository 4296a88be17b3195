//! From a photo to its suggestions.

use std::path::Path;

use tagwright_vision::{InstructionSet, Speed, Store, TextEncoder};

use crate::zero_shot::ZeroShot;
use crate::{Error, Evidence, PhotoEncoder, Request, Suggestion, Vocabulary};

/// Suggests tags for photos. Threads may share it.
pub struct Tagger {
    encoder: PhotoEncoder,
    scorer: ZeroShot,
}

impl Tagger {
    /// A tagger for this vocabulary, or else the built-in one. Weights are downloaded on first use.
    pub fn load(store: &Store, speed: Speed, vocabulary: Option<Vocabulary>) -> Result<Self, Error> {
        // The text tower is let go before the image tower comes, so that memory never holds both.
        let scorer = match vocabulary {
            Some(vocabulary) => ZeroShot::new(vocabulary, &TextEncoder::new(store, InstructionSet::from_env()?))?,
            None => ZeroShot::built_in(),
        };
        Ok(Self { encoder: PhotoEncoder::load(store, speed)?, scorer })
    }

    /// Tags the photo in this file.
    pub fn tag(&self, path: &Path, request: &Request) -> Result<Vec<Suggestion>, tagwright_photo::Error> {
        Ok(self.suggest(&self.encoder.evidence(path)?, request))
    }

    /// Tags a photo that is already encoded.
    pub fn suggest(&self, evidence: &Evidence, request: &Request) -> Vec<Suggestion> {
        request.select(self.scorer.vocabulary(), &self.scorer.score(evidence))
    }
}
