//! What the routes work with.

use std::path::PathBuf;
use std::sync::Arc;

use tagwright_library::{Library, Site, TagUse, Thumbnails};
use tagwright_tagger::{Recommender, Request, Suggestion, Tagger, Upload};
use tagwright_vision::{Speed, Store};
use tokio::sync::Notify;

use crate::http::access::Caller;
use crate::http::problem::Problem;
use crate::http::telemetry::Metrics;
use crate::jobs::Jobs;
use crate::queue::Queue;
use crate::{Error, Settings, limits};

pub struct Service {
    pub store: Store,
    pub speed: Speed,
    pub tagger: Tagger,
    pub library: Arc<Library>,
    pub thumbnails: Thumbnails,
    /// To scan, besides those that the library has.
    pub folders: Vec<PathBuf>,
    pub jobs: Arc<Jobs>,
    pub site: Site,
    /// Each with its identity, for completion.
    pub base_tags: Vec<(String, TagUse)>,
    /// What whoever starts it should know.
    pub advice: Option<String>,
    /// Wakes the site's learning.
    pub news: Notify,
    pub queues: Queues,
    pub metrics: Arc<Metrics>,
    /// Whether the owner's uploads get what the library has learned, there being no model or vocabulary.
    suggests_from_library: bool,
}

pub struct Queues {
    /// Decoding and encoding uploads, one photo a core.
    pub photos: Queue,
    /// What touches no file: a site's re-ranking and completion.
    pub quick: Queue,
    /// What may need the text tower.
    pub texts: Queue,
    /// A site's part of the catalogue.
    pub site: Queue,
    pub library: Queue,
    pub thumbnails: Queue,
    /// Scans, writes and undos, one at a time.
    pub jobs: Queue,
}

impl Queues {
    fn new(cores: usize) -> Result<Self, Error> {
        let others = |name, workers, threads_each| Queue::new(name, workers, threads_each, limits::WAITING_OTHERS);
        Ok(Self {
            photos: Queue::new("photos", cores, 1, cores * limits::WAITING_PHOTOS)?,
            quick: others("quick", cores, 1)?,
            texts: others("texts", 1, cores)?,
            site: others("site", 2, 1)?,
            library: others("library", 4, cores)?,
            thumbnails: others("thumbnails", cores, 1)?,
            jobs: Queue::new("jobs", 1, cores, 1)?,
        })
    }

    pub fn all(&self) -> [&Queue; 7] {
        [&self.photos, &self.quick, &self.texts, &self.site, &self.library, &self.thumbnails, &self.jobs]
    }
}

/// Whose tags a request may see.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Owner,
    Site,
}

impl Scope {
    /// Whoever names a user acts for a site, even with the owner's token.
    pub fn of(caller: Caller, request: &Request) -> Self {
        if caller.is_owner && request.circumstances.user.is_none() { Self::Owner } else { Self::Site }
    }
}

impl Service {
    pub fn new(settings: Settings, library: Library, store: &Store) -> Result<Self, Error> {
        let Settings { candidates, folders, speed, threads, .. } = settings;
        for path in &folders {
            path.metadata().map_err(|cause| Error::Folder { path: path.clone(), cause })?;
        }
        let speed = library.speed_for(speed)?;
        let jobs = Arc::new(Jobs::default());
        let library = Arc::new(library.with_listener(jobs.listener()).deferring_upkeep());
        let suggests_from_library = candidates.model.is_none() && candidates.vocabulary.is_none();
        let site = Site::open(library.clone(), &candidates)?;
        let base_tags = site.base_tags();
        let only_model = candidates.model.as_ref().filter(|_| !candidates.fill && candidates.vocabulary.is_none());
        let (public, all) = (base_tags.len(), only_model.map_or(0, |model| model.training_tags().len()));
        let advice = (2 * public < all).then(|| {
            format!(
                "only {public} of the model's {all} tags are offered to everybody, since a tag needs five users. \
                 Add --fill, or many lists may be short or empty"
            )
        });
        let with_identity = |tag: TagUse| (tagwright_photo::Keyword::fold(&tag.tag.path()), tag);
        Ok(Self {
            store: store.clone(),
            speed,
            tagger: Tagger::load(store, speed, candidates)?,
            thumbnails: Thumbnails::new(library.clone()),
            library,
            folders,
            jobs,
            base_tags: base_tags.iter().cloned().map(with_identity).collect(),
            advice,
            site,
            news: Notify::new(),
            queues: Queues::new(threads.get())?,
            metrics: Arc::default(),
            suggests_from_library,
        })
    }

    /// Has a worker of the chosen queue do this.
    pub async fn run<T: Send + 'static>(
        self: Arc<Self>,
        queue: impl FnOnce(&Queues) -> &Queue,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let service = self.clone();
        queue(&self.queues).run(move || work(&service)).await
    }

    /// The library may have to learn first, which must not hold up a site.
    pub fn ranking_queue(scope: Scope) -> impl FnOnce(&Queues) -> &Queue {
        move |queues| if scope == Scope::Owner { &queues.library } else { &queues.quick }
    }

    pub fn with_recommender<T>(
        &self,
        scope: Scope,
        work: impl FnOnce(&Recommender) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        match scope {
            Scope::Owner if self.suggests_from_library => work(&*self.library.recommender()?),
            Scope::Owner => work(self.tagger.recommender()),
            Scope::Site => work(&self.site.recommender()),
        }
    }

    pub fn suggest(&self, scope: Scope, upload: &Upload, request: &Request) -> Result<Vec<Suggestion>, Problem> {
        if scope == Scope::Site {
            return Ok(self.site.suggest(upload, request)?);
        }
        let request = request.about(upload.circumstances.clone(), upload.keywords.clone());
        self.with_recommender(scope, |recommender| Ok(recommender.suggest(&upload.features, &request)?))
    }
}
