//! From a photo to its suggestions.

use std::path::Path;

use tagwright_photo::Keyword;
use tagwright_vision::{InstructionSet, Speed, Store, TextEncoder};

use crate::features::{Encoder, Sight};
use crate::model::Respelling;
use crate::zero_shot::ZeroShot;
use crate::{Error, Features, Model, Request, Suggestion, Vocabulary};

/// Suggests tags for photos. Threads may share it.
pub struct Tagger {
    encoder: Encoder,
    scorer: Scorer,
}

enum Scorer {
    ZeroShot(Box<ZeroShot>),
    Trained(Box<Model>, Option<Respelling>),
}

impl Tagger {
    /// A tagger for this vocabulary, or else the built-in one. Weights are downloaded on first use.
    pub fn load(store: &Store, speed: Speed, vocabulary: Option<Vocabulary>) -> Result<Self, Error> {
        // The text tower is let go before the image tower comes, so that memory never holds both.
        let scorer = match vocabulary {
            Some(vocabulary) => ZeroShot::new(vocabulary, &TextEncoder::new(store, InstructionSet::from_env()?))?,
            None => ZeroShot::built_in(),
        };
        Ok(Self { encoder: Sight::Siglip.load(store, speed)?, scorer: Scorer::ZeroShot(Box::new(scorer)) })
    }

    /// A tagger for the tags that a trained model knows, or for those of them that are in a vocabulary.
    pub fn with_model(
        store: &Store,
        speed: Speed,
        model: Model,
        vocabulary: Option<Vocabulary>,
    ) -> Result<Self, Error> {
        let respelling = vocabulary.map(|vocabulary| Respelling::new(model.method(), &vocabulary)).transpose()?;
        let encoder = model.method().sight().load(store, speed)?;
        Ok(Self { encoder, scorer: Scorer::Trained(Box::new(model), respelling) })
    }

    /// Tags the photo in this file.
    pub fn tag(&self, path: &Path, request: &Request) -> Result<Vec<Suggestion>, Error> {
        self.suggest(&self.encoder.read(path)?, request)
    }

    /// Tags a photo that is already encoded. The features of another encoder are an error.
    pub fn suggest(&self, features: &Features, request: &Request) -> Result<Vec<Suggestion>, Error> {
        match (&self.scorer, features) {
            (Scorer::ZeroShot(scorer), Features::Evidence(evidence)) => {
                Ok(request.select(scorer.vocabulary(), &scorer.score(evidence)))
            }
            (Scorer::ZeroShot(_), _) => Err(Error::ForeignEvidence),
            (Scorer::Trained(model, None), _) => model.method().suggest(features, request),
            (Scorer::Trained(model, Some(respelling)), _) => {
                let ranked = respelling.apply(model.method().rank(features, request)?);
                Ok(request.shorten(ranked, model.method().usual_top()))
            }
        }
    }

    /// Its model, if it has a trained one.
    pub fn model(&self) -> Option<&Model> {
        if let Scorer::Trained(model, _) = &self.scorer { Some(model) } else { None }
    }

    /// The tags of its vocabulary that its model cannot score.
    pub fn unscored(&self) -> &[Keyword] {
        if let Scorer::Trained(_, Some(respelling)) = &self.scorer { &respelling.unknown } else { &[] }
    }

    pub(crate) fn encoder(&self) -> &Encoder {
        &self.encoder
    }
}
