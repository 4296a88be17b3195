//! Trained models: the methods behind one interface, and their file.

pub(crate) mod cooccurrence;
mod file;
pub(crate) mod gist_fisher;
pub(crate) mod inception_word2vec;
mod learned;
mod respelling;
mod settings;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tagwright_photo::{Keyword, PhotoId};

use crate::features::{Features, Sight};
use crate::report::Report;
use crate::{Error, Example, Request, Suggestion, TagCounts, Workbench, atomic};
use cooccurrence::TagsFromTags;
pub use file::ModelError;
use file::{Reader, Section, Writer};
use gist_fisher::GistFisher;
pub use gist_fisher::{GistFisherSettings, Quadrants, TagSelection};
use inception_word2vec::InceptionWord2vec;
pub use inception_word2vec::InceptionWord2vecSettings;
pub(crate) use learned::{Anchor, TagProbe, same_scenes};
pub use learned::{Average, LearnedSettings, PUBLIC_FROM, SignalChoice, Teaching, stretch_bytes};
use learned::{Learned, with_evidence};
pub(crate) use respelling::Respelling;
pub use settings::Settings;

const ABOUT: Section = Section("about", 1);
const TAGS: Section = Section("tags", 1);
const PHOTOS: Section = Section("photos", 1);

/// What every method can do, once it is trained.
pub(crate) trait Method: Send + Sync {
    /// How it looks at a photo.
    fn sight(&self) -> Sight;

    /// All the tags that it can score for this photo, in the order of its own raw score.
    fn rank(&self, features: &Features, request: &Request) -> Result<Vec<Suggestion>, Error>;

    /// The part of that ranking which the request asks for.
    fn suggest(&self, features: &Features, request: &Request) -> Result<Vec<Suggestion>, Error> {
        Ok(request.shorten(self.rank(features, request)?, self.usual_top()))
    }

    /// Every tag that it may rank.
    fn tags(&self) -> Vec<Keyword>;

    /// Tags that go with the request's given ones, best first: at least the `count` best.
    fn related(&self, request: &Request, count: usize) -> Result<Vec<Suggestion>, Error>;

    /// Whether it can make use of this tag as a given one.
    fn knows(&self, tag: &Keyword) -> bool;

    /// How many tags it suggests unless it is asked otherwise.
    fn usual_top(&self) -> usize {
        5
    }

    /// Adds its own sections.
    fn save(&self, file: &mut Writer) -> io::Result<()>;

    /// Itself, if it is the one method that knows what its tags mean and can be added to.
    fn as_learned(&self) -> Option<&Learned> {
        None
    }
}

/// What to train, besides the tagged photos.
#[derive(Clone, Debug)]
pub struct Training {
    /// The method.
    pub settings: Settings,
    /// For `inception-word2vec`: word vectors, or a corpus to learn them from, in place of the photos' tags.
    pub words: Option<PathBuf>,
    /// For `inception-word2vec`: where to save its word vectors as well.
    pub save_words: Option<PathBuf>,
    /// For `gist-fisher`: the same photos with the larger vocabulary that its visual tags are expanded into.
    pub expansion: Option<Vec<Example>>,
}

impl From<Settings> for Training {
    fn from(settings: Settings) -> Self {
        Self { settings, words: None, save_words: None, expansion: None }
    }
}

/// A trained method. It holds no paths, and needs nothing of its SOURCE.
#[derive(Clone)]
pub struct Model {
    about: About,
    /// Of the training photos, for the baseline.
    tags: TagCounts,
    /// The training photos, in rising order.
    photos: Vec<PhotoId>,
    method: Arc<dyn Method>,
}

/// Stored as JSON, so that a later version can add to it.
#[derive(Clone, Serialize, Deserialize)]
struct About {
    #[serde(flatten)]
    settings: Settings,
    encoder: String,
    /// All speeds give vectors of one space, so this is only a record.
    speed: String,
}

impl Model {
    /// Trains a method, and says what it learned. The same photos and settings give the same model.
    pub fn train(examples: &[Example], training: &Training, bench: Workbench) -> Result<(Self, Report), Error> {
        let (settings, tags) = (training.settings, TagCounts::of(examples));
        let mut report = Report::new(format!("Training of {}", settings.method()));
        report.note(format!("Trained {} on {} photos with {} tags.", settings.method(), examples.len(), tags.len()));
        let method: Arc<dyn Method> = match settings {
            Settings::Learned(settings) => Arc::new(with_evidence(examples, bench, |teaching| {
                Learned::train(teaching, settings, bench.store, &mut report)
            })?),
            Settings::GistFisher(settings) => {
                Arc::new(GistFisher::train(examples, training.expansion.as_deref(), settings, bench, &mut report)?)
            }
            Settings::InceptionWord2vec(settings) => {
                Arc::new(InceptionWord2vec::train(examples, training, settings, bench, &mut report)?)
            }
            Settings::Cooccurrence(settings) => Arc::new(TagsFromTags::train(examples, &settings, &mut report)?),
        };
        // With words from a file, the method has learned nothing from the photos.
        let learned_from = if training.words.is_some() { &[] } else { examples };
        let mut photos: Vec<_> = learned_from.iter().map(|example| example.id).collect();
        photos.sort_unstable();
        Ok((
            Self {
                about: About { settings, encoder: method.sight().space()?, speed: bench.speed.to_string() },
                tags,
                photos,
                method,
            },
            report,
        ))
    }

    /// A `learned` model with these examples added. One of a photo that it knows replaces what it had of that.
    pub fn updated(&self, examples: &[Example], bench: Workbench) -> Result<(Self, Report), Error> {
        let (known, mut report) = (self.learned()?, Report::new("Update of learned"));
        let learned = with_evidence(examples, bench, |teaching| known.updated(teaching, bench.store, &mut report))?;
        Ok((Self::of(learned, self.about.clone()), report))
    }

    /// A `learned` model of photos that are encoded already: `base` with these examples, or else a new one.
    pub fn taught(base: Option<&Self>, teaching: &Teaching, bench: Workbench) -> Result<Self, Error> {
        let (settings, report) = (LearnedSettings::default(), &mut Report::new(""));
        let Some(base) = base else {
            let (encoder, speed) = (Sight::Siglip.space()?, bench.speed.to_string());
            let about = About { settings: Settings::Learned(settings), encoder, speed };
            return Ok(Self::of(Learned::train(teaching, settings, bench.store, report)?, about));
        };
        Ok(Self::of(base.learned()?.updated(teaching, bench.store, report)?, base.about.clone()))
    }

    fn learned(&self) -> Result<&Learned, Error> {
        self.method.as_learned().ok_or(Error::NoUpdate(self.settings().method()))
    }

    fn of(learned: Learned, about: About) -> Self {
        let (mut photos, tags) = learned.experience();
        photos.sort_unstable();
        Self { about, tags, photos, method: Arc::new(learned) }
    }

    /// Writes the file, which appears only once it is whole.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        atomic::write_durably(path, |file| self.write(file)).map_err(Error::writing(path))
    }

    /// Writes the content of its file.
    pub fn write(&self, output: &mut impl io::Write) -> io::Result<()> {
        let mut file = Writer::default();
        file.add_bytes(ABOUT, serde_json::to_vec(&self.about)?);
        file.add(TAGS, &self.tags)?;
        file.add(PHOTOS, &self.photos)?;
        self.method.save(&mut file)?;
        file.write(output)
    }

    /// Reads the file, and checks all of it.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let model = file::map(path).and_then(|content| Self::from_bytes(&content));
        model.map_err(|cause| Error::Model { path: path.into(), cause })
    }

    /// Like [`Model::load`], from the file's content.
    pub fn from_bytes(content: &[u8]) -> Result<Self, ModelError> {
        let file = &Reader::new(content)?;
        // The checksum was right, so what cannot be understood is a later version's.
        let unknown = |_| ModelError::Newer("its method or one of its settings is unknown here".into());
        let about: About = serde_json::from_slice(file.bytes(ABOUT)?).map_err(unknown)?;
        let method: Arc<dyn Method> = match about.settings {
            Settings::Learned(settings) => Arc::new(Learned::load(file, settings)?),
            Settings::GistFisher(settings) => Arc::new(GistFisher::load(file, settings)?),
            Settings::InceptionWord2vec(settings) => Arc::new(InceptionWord2vec::load(file, settings.setup)?),
            Settings::Cooccurrence(_) => Arc::new(TagsFromTags::load(file)?),
        };
        // Any other failure comes again when the encoder is loaded.
        if let Some(present) = method.sight().space().ok().filter(|present| *present != about.encoder) {
            return Err(ModelError::OtherEncoder { trained: about.encoder, present });
        }
        Ok(Self { about, tags: file.get(TAGS)?, photos: file.get(PHOTOS)?, method })
    }

    /// Its method and settings.
    pub fn settings(&self) -> &Settings {
        &self.about.settings
    }

    /// The tags of the photos that it was trained on, the commonest first.
    pub fn training_tags(&self) -> &TagCounts {
        &self.tags
    }

    /// How many of them are this user's, and their tags. Only a `learned` model keeps track of users.
    pub fn of_user(&self, user: &str) -> (usize, TagCounts) {
        self.method.as_learned().map(|learned| learned.of_user(user)).unwrap_or_default()
    }

    /// Whether this picture was among them.
    pub fn has_seen(&self, photo: PhotoId) -> bool {
        self.photos.binary_search(&photo).is_ok()
    }

    /// Whether it can make use of this tag as a given one.
    pub fn knows(&self, tag: &Keyword) -> bool {
        self.method.knows(tag)
    }

    /// Those of the request's given tags that it cannot make use of, such as another user's own.
    pub fn unused<'a>(&self, request: &'a Request) -> impl Iterator<Item = &'a Keyword> {
        let is_hidden = |tag| self.method.as_learned().is_some_and(|learned| learned.heard(request, [tag]).is_empty());
        request.given.iter().filter(move |tag| !self.knows(tag) || is_hidden(tag))
    }

    pub(crate) fn method(&self) -> &dyn Method {
        &*self.method
    }
}
