//! From a photo to its suggestions.

use std::io::Cursor;
use std::path::Path;

use tagwright_photo::container::Container;
use tagwright_photo::metadata::{Metadata, MetadataReader};
use tagwright_photo::{Keyword, PhotoId, Pixels};
use tagwright_vision::{Speed, Store};

use crate::features::Encoder;
use crate::source::users_keywords;
use crate::{Candidates, Circumstances, Error, Features, Model, Recommender, Request, Suggestion};

/// Suggests tags for photos. Threads may share it.
pub struct Tagger {
    encoder: Encoder,
    reader: MetadataReader,
    recommender: Recommender,
}

/// All that tagging needs of a photo that came as bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Upload {
    /// Its picture.
    pub id: PhotoId,
    /// What the encoder saw.
    pub features: Features,
    /// When, where and how it was taken.
    pub circumstances: Circumstances,
    /// The keywords that a person put in it.
    pub keywords: Vec<Keyword>,
}

impl Tagger {
    /// For the built-in tags, at the usual speed. Weights are downloaded on first use.
    pub fn built_in() -> Result<Self, Error> {
        Self::load(&Store::from_env()?, Speed::default(), Candidates::default())
    }

    /// Weights are downloaded on first use.
    pub fn load(store: &Store, speed: Speed, candidates: Candidates) -> Result<Self, Error> {
        // The text tower is let go before the image tower comes, so that memory never holds both.
        let recommender = Recommender::load(store, candidates)?;
        Ok(Self { encoder: recommender.sight().load(store, speed)?, reader: MetadataReader::watching(), recommender })
    }

    /// Tags the photo in this file, with the help of its keywords, time, place and camera.
    pub fn tag(&self, path: &Path, request: &Request) -> Result<Vec<Suggestion>, Error> {
        self.suggest_with(&self.encoder.read(path)?, self.notes_at(path), request)
    }

    /// Like [`Tagger::tag`], from a file's content.
    pub fn tag_bytes(&self, bytes: &[u8], request: &Request) -> Result<Vec<Suggestion>, Error> {
        let (features, notes) = self.read_bytes(bytes)?;
        self.suggest_with(&features, notes, request)
    }

    /// Tags an upright picture of any size.
    pub fn tag_pixels(&self, pixels: &Pixels, request: &Request) -> Result<Vec<Suggestion>, Error> {
        self.suggest(&self.encoder.describe(|need| pixels.resized(need), || Ok(Vec::new()))?, request)
    }

    /// Encodes a file's content, so that it can be tagged again and again.
    pub fn look(&self, bytes: &[u8]) -> Result<Upload, Error> {
        let (features, (circumstances, keywords)) = self.read_bytes(bytes)?;
        Ok(Upload { id: PhotoId::of(bytes)?, features, circumstances, keywords })
    }

    /// Like [`Tagger::look`], at a file and its sidecar.
    pub fn look_at(&self, path: &Path) -> Result<Upload, Error> {
        let (features, (circumstances, keywords)) = (self.encoder.read(path)?, self.notes_at(path));
        Ok(Upload { id: PhotoId::read(path)?, features, circumstances, keywords })
    }

    /// Tags a photo that it has looked at.
    pub fn tag_seen(&self, photo: &Upload, request: &Request) -> Result<Vec<Suggestion>, Error> {
        self.suggest_with(&photo.features, (photo.circumstances.clone(), photo.keywords.clone()), request)
    }

    /// Tags a photo that is already encoded. The features of another encoder are an error.
    pub fn suggest(&self, features: &Features, request: &Request) -> Result<Vec<Suggestion>, Error> {
        self.recommender.suggest(features, request)
    }

    /// Its part that needs no encoder.
    pub fn recommender(&self) -> &Recommender {
        &self.recommender
    }

    /// Its model, if it has a trained one.
    pub fn model(&self) -> Option<&Model> {
        self.recommender.model()
    }

    pub(crate) fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    fn read_bytes(&self, bytes: &[u8]) -> Result<(Features, Notes), Error> {
        let metadata = Metadata::embedded(&Container::read(Cursor::new(bytes))?);
        let features = self.encoder.describe(|need| Pixels::decode(bytes, need), || Ok(users_keywords(&metadata)))?;
        Ok((features, notes(&metadata)))
    }

    /// Broken metadata never costs the picture.
    fn notes_at(&self, path: &Path) -> Notes {
        self.reader.read(path).as_ref().map(notes).unwrap_or_default()
    }

    fn suggest_with(&self, features: &Features, notes: Notes, request: &Request) -> Result<Vec<Suggestion>, Error> {
        let Features::Evidence(_) = features else { return self.suggest(features, request) };
        self.suggest(features, &request.about(notes.0, notes.1))
    }
}

/// What tagging takes from a photo's metadata.
type Notes = (Circumstances, Vec<Keyword>);

fn notes(metadata: &Metadata) -> Notes {
    (Circumstances::of(metadata), users_keywords(metadata))
}
