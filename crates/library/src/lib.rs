//! A catalogue of photos: scan, search, decide, write keywords, undo.
//!
//! ```no_run
//! use tagwright_library::{Library, Query};
//! use tagwright_vision::Store;
//!
//! let library = Library::open_or_create("photos.sqlite".as_ref(), &Store::from_env()?)?;
//! library.scan(&["Pictures".into()], None)?;
//! for hit in library.search(&Query::words("a dog on the beach"))?.hits {
//!     println!("{}", hit.path.display());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod catalogue;
mod decisions;
mod error;
mod exchange;
mod filter;
mod forget;
mod generated;
mod learning;
mod paths;
mod period;
mod photos;
mod pictures;
mod places;
mod scan;
mod search;
mod site;
mod status;
mod suggest;
mod tags;
mod thumbnails;
mod trends;
mod write;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, RwLock};

use tagwright_tagger::{Progress, Workbench};
use tagwright_vision::{Speed, Store};

use catalogue::Catalogue;
pub use decisions::{Attention, Decided, Decision, Effect, Verdict};
pub use error::Error;
pub use exchange::{Exported, ExportedTag, Imported, guard_formula};
pub use filter::Filter;
pub use forget::Forgotten;
pub use period::{BadSpan, Period, Span};
pub use photos::{Mark, Photo, Standing};
pub use scan::Scan;
pub use search::{Hit, Query, Results, Sought};
pub use site::{Site, UploadHit, pack_upload, unpack_upload};
pub use status::{Problem, Status};
pub use tags::{Tag, TagUse, TagsInUse};
pub use thumbnails::{ThumbnailSize, Thumbnails};
pub use trends::{Rising, TrendKind, Trends};
pub use write::{FileAction, FileChange, PhotoChanges, Shortfall, WriteEntry, WriteRequest, WriteState, Writing};

/// Somebody's photos, their keywords, and what was decided about them.
///
/// Threads and processes may share one. Long work uses the threads of the current rayon pool.
pub struct Library {
    catalogue: Catalogue,
    store: Store,
    listener: Arc<dyn Fn(Progress) + Send + Sync>,
    learned: Mutex<Option<Arc<learning::Learned>>>,
    defers_upkeep: bool,
    sketches: RwLock<search::Sketches>,
}

impl Library {
    /// Where the catalogue is unless another is named: in the platform's data folder.
    pub fn default_path() -> Result<PathBuf, Error> {
        Ok(dirs::data_local_dir().ok_or(Error::NoDataFolder)?.join("tagwright").join("catalog.sqlite"))
    }

    /// Opens a catalogue that exists.
    pub fn open(path: &Path, store: &Store) -> Result<Self, Error> {
        Ok(Self {
            catalogue: Catalogue::open(path)?,
            store: store.clone(),
            listener: Arc::new(|_| {}),
            learned: Mutex::default(),
            defers_upkeep: false,
            sketches: RwLock::default(),
        })
    }

    /// Opens a catalogue, which starts empty if there is none.
    pub fn open_or_create(path: &Path, store: &Store) -> Result<Self, Error> {
        Catalogue::create(path)?;
        Self::open(path, store)
    }

    /// Tells `listener` how long work goes, and which photos fail.
    pub fn with_listener(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { listener: Arc::new(listener), ..self }
    }

    /// The speed at which its photos were encoded, unless it has none yet.
    pub fn speed(&self) -> Result<Option<Speed>, Error> {
        let name: Option<String> = self.catalogue.read(|db| catalogue::setting(db, "speed"))?;
        Ok(Speed::ALL.into_iter().find(|speed| name.as_deref() == Some(speed.name())))
    }

    /// The speed for new photos. Asking for another than it began with is an error.
    pub fn speed_for(&self, asked: Option<Speed>) -> Result<Speed, Error> {
        match (self.speed()?, asked) {
            (Some(kept), Some(asked)) if kept != asked => Err(Error::OtherSpeed(kept)),
            (kept, asked) => Ok(kept.or(asked).unwrap_or_default()),
        }
    }

    fn tell(&self, news: Progress) {
        (self.listener)(news);
    }

    fn workbench(&self) -> Result<Workbench<'_>, Error> {
        Ok(Workbench { store: &self.store, speed: self.speed()?.unwrap_or_default(), listener: &*self.listener })
    }

    /// Held by all work that touches the photos' files, so that no two such meet.
    fn take_turn(&self) -> Result<std::fs::File, Error> {
        self.catalogue.lock(|| self.tell(Progress::Starting("Waiting for another process that is using the catalogue")))
    }
}
