//! A site's side of a catalogue: uploads that have no path, and many users' feedback on them.
//!
//! It shares the file with the owner's library and nothing else: no table, no tag and no model.

mod feedback;
mod learning;
mod ledger;
mod names;
mod packing;
mod search;
mod stream;
mod suggest;

use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};

use rusqlite::Connection;
use tagwright_photo::Keyword;
use tagwright_tagger::zero_shot::ZeroShot;
use tagwright_tagger::{Candidates, PUBLIC_FROM, Recommender, TagCounts};

use crate::{Error, Library, TagUse};
use learning::Taught;
use ledger::Ledger;
use names::Namesakes;
pub use packing::{pack_upload, unpack_upload};
pub use search::UploadHit;

/// Suggests tags to the users of a site, and learns from them. Threads may share it.
pub struct Site {
    library: Arc<Library>,
    /// What is suggested before any feedback.
    base: Candidates,
    base_tags: Vec<TagUse>,
    /// The vocabulary's tags, and those that are offered to anybody before any feedback.
    base_names: [Namesakes; 2],
    untaught: Arc<Recommender>,
    taught: RwLock<Arc<Taught>>,
    ledger: RwLock<Ledger>,
    /// Held while the ledger catches up with the catalogue.
    reading: Mutex<()>,
    built_in: ZeroShot,
    unsaved: Mutex<stream::Sightings>,
}

impl Site {
    /// The site in this library's catalogue. Its model has none of the feedback until [`Site::learn`] has run.
    pub fn open(library: Arc<Library>, base: &Candidates) -> Result<Self, Error> {
        let untaught = Arc::new(Recommender::load(&library.store, base.clone())?);
        let mut site = Self {
            library,
            base: base.clone(),
            base_tags: Vec::new(),
            base_names: Default::default(),
            taught: RwLock::new(Arc::new(Taught::nothing(untaught.clone(), 0))),
            untaught,
            ledger: RwLock::default(),
            reading: Mutex::default(),
            built_in: ZeroShot::built_in(),
            unsaved: Mutex::default(),
        };
        let vocabulary = base.vocabulary.iter().flat_map(|vocabulary| vocabulary.tags()).map(|tag| tag.keyword.clone());
        site.base_tags = site.find_base_tags()?;
        let offered = site.base_tags.iter().filter_map(|offered| Keyword::new(&offered.tag.hierarchy));
        site.base_names = [Namesakes::among(vocabulary), Namesakes::among(offered)];
        site.catch_up().map(|()| site)
    }

    /// Whether the built-in tags are among those that it suggests.
    pub fn has_built_in_tags(&self) -> bool {
        self.base.fill || self.base.model.is_none() && self.base.vocabulary.is_none()
    }

    /// How many of a user's photos its base model was trained on, and their tags. No deletion reaches these.
    pub fn in_base_model(&self, user: &str) -> (usize, TagCounts) {
        self.base.model.as_ref().map(|model| model.of_user(user)).unwrap_or_default()
    }

    fn ledger(&self) -> RwLockReadGuard<'_, Ledger> {
        self.ledger.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// A change that overwrites what it deletes, so that a deleted user leaves nothing in the file.
    fn change<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Error>) -> Result<T, Error> {
        self.library.catalogue.change(|db| {
            db.pragma_update(None, "secure_delete", true)?;
            work(db)
        })
    }
}
