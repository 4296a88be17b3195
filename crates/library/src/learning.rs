//! The library's own model, which is brought up to date when it is needed.
//!
//! The catalogue notes which pictures' tags have changed. The model is a cache beside it.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, MutexGuard, OnceLock, PoisonError};

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use tagwright_photo::PhotoId;
use tagwright_tagger::{Example, Model, Progress, Recommender, Teaching};

use crate::catalogue::{self, Sql};
use crate::{Error, Library, Standing, photos, pictures};

/// An update leaves the ranker and most tags as they are. After this share of changes, all is fitted again.
const DRIFT: f64 = 0.25;
/// Learning from fewer photos is over before a message could be read.
const MANY: usize = 300;
/// Fitting fewer photos again takes too little time to be put off.
const SLOW: usize = 2000;
const EXTENSION: &str = "model";

/// What the library had learned at one revision.
pub struct Learned {
    version: Version,
    /// `None` until a photo has a tag.
    pub model: Option<Model>,
    pub recommender: OnceLock<Arc<Recommender>>,
}

/// Says which model is cached. The name is random, so that no other catalogue's is taken for it.
#[derive(Serialize, Deserialize)]
struct Version {
    name: String,
    revision: i64,
    /// How many photos it was fitted on, and how many have changed since.
    fitted: usize,
    changed: usize,
}

/// Where the catalogue stands.
struct State {
    revision: i64,
    /// A model from before this revision must not be used.
    restart: i64,
    saved: Option<Version>,
}

impl Learned {
    fn new(version: Version, model: Option<Model>) -> Arc<Self> {
        Arc::new(Self { version, model, recommender: OnceLock::new() })
    }
}

impl Version {
    fn new(revision: i64, fitted: usize, changed: usize) -> Self {
        Self { name: format!("{:016x}", fastrand::u64(..)), revision, fitted, changed }
    }

    fn has_drifted(&self, further: usize) -> bool {
        (self.changed + further) as f64 > DRIFT * self.fitted as f64
    }
}

impl State {
    fn read(db: &Connection) -> Result<Self, Error> {
        let saved: Option<String> = catalogue::setting(db, "model")?;
        Ok(Self {
            revision: db.value("SELECT coalesce(max(revision), 0) FROM lessons", [])?,
            restart: catalogue::setting(db, "restart")?.unwrap_or(0),
            saved: saved.and_then(|saved| serde_json::from_str(&saved).ok()),
        })
    }

    fn wants(&self, version: &Version) -> bool {
        let is_news = |saved: &Version| saved.name != version.name && saved.revision <= version.revision;
        version.revision >= self.restart && self.saved.as_ref().is_none_or(is_news)
    }
}

pub fn note_change(db: &Connection, picture: i64) -> Result<(), Error> {
    db.run("INSERT OR REPLACE INTO lessons (picture) VALUES (?)", [picture]).map(drop)
}

pub fn note_file(db: &Connection, file: i64) -> Result<(), Error> {
    note_change(db, db.value("SELECT picture FROM files WHERE id = ?", [file])?)
}

/// Has everything learned again.
pub fn start_over(db: &Connection) -> Result<(), Error> {
    db.run("DELETE FROM settings WHERE name = 'model'", [])?;
    db.run("INSERT OR REPLACE INTO lessons (picture) SELECT picture FROM lessons LIMIT 1", [])?;
    catalogue::set(db, "restart", State::read(db)?.revision)
}

impl Library {
    /// The `learned` model of its keywords and decisions as they are now, unless it has none.
    pub fn model(&self) -> Result<Option<Model>, Error> {
        Ok(self.learned()?.model.clone())
    }

    /// Leaves the slow parts of learning to [`Library::keep_up`], so that nobody waits for them.
    pub fn deferring_upkeep(self) -> Self {
        Self { defers_upkeep: true, ..self }
    }

    /// Fits the model in use anew if much has changed, and saves it. Meanwhile the old one answers, and is updated.
    pub fn keep_up(&self) -> Result<(), Error> {
        let Some(mut learned) = self.held().clone() else { return Ok(()) };
        if learned.version.has_drifted(0) {
            learned = self.learn(None, self.catalogue.read(State::read)?.revision)?;
            *self.held() = Some(learned.clone());
        }
        self.save(&learned)
    }

    pub(crate) fn learned(&self) -> Result<Arc<Learned>, Error> {
        let mut held = self.held();
        let State { revision, restart, saved } = self.catalogue.read(State::read)?;
        let least = saved.as_ref().map_or(restart, |saved| saved.revision);
        let load = || {
            let model = Model::load(&self.model_path(&saved.as_ref()?.name).ok()?).ok()?;
            Some(Learned::new(saved?, Some(model)))
        };
        let learned =
            match held.clone().filter(|held| (least..=revision).contains(&held.version.revision)).or_else(load) {
                Some(current) if current.version.revision == revision => current,
                base => {
                    let learned = self.learn(base.as_deref(), revision)?;
                    let is_deferred = self.defers_upkeep && base.is_some();
                    if !is_deferred && let Err(error) = self.save(&learned) {
                        self.tell(Progress::Warning(&format!("what was learned is not kept: {error}")));
                    }
                    learned
                }
            };
        Ok(held.insert(learned).clone())
    }

    fn held(&self) -> MutexGuard<'_, Option<Arc<Learned>>> {
        self.learned.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn learn(&self, base: Option<&Learned>, revision: i64) -> Result<Arc<Learned>, Error> {
        let base = base.and_then(|base| Some((base.model.as_ref()?, &base.version)));
        let mut lessons = self.examples(&self.catalogue.read(|db| {
            db.column("SELECT picture FROM lessons WHERE revision > ?", [base.map_or(0, |(_, old)| old.revision)])
        })?)?;
        lessons.retain(|(_, example)| example.is_judged() || base.is_some_and(|(model, _)| model.has_seen(example.id)));
        let can_wait = |old: &Version| !old.has_drifted(lessons.len()) || self.defers_upkeep && old.fitted >= SLOW;
        if base.is_some_and(|(_, old)| !can_wait(old)) {
            return self.learn(None, revision);
        }
        if let Some((model, _)) = base {
            lessons.extend(self.examples(&self.rejections_of_new_tags(model, &lessons)?)?);
        }
        let (examples, numbers): (Vec<_>, HashMap<_, _>) = lessons
            .into_iter()
            .map(|(picture, example)| {
                let id = example.id;
                (example, (id, picture))
            })
            .unzip();
        if base.is_none() && examples.iter().all(|example| example.keywords.is_empty()) {
            return Ok(Learned::new(Version::new(revision, 0, 0), None));
        }
        if examples.len() >= MANY {
            self.tell(Progress::Starting(&format!("Learning your tags from {} photos", examples.len())));
        }
        let evidence = |example: &Example| {
            let found = self.catalogue.read(|db| pictures::evidence(db, numbers[&example.id]));
            let found = found.and_then(|found| found.ok_or(Error::NoPhoto(numbers[&example.id])));
            found.map(|(evidence, _)| evidence).map_err(|error| tagwright_tagger::Error::Stored(error.into()))
        };
        let teaching = Teaching { examples: &examples, evidence: &evidence, is_site: false };
        let model = Model::taught(base.map(|base| base.0), &teaching, self.workbench()?)?;
        let (fitted, changed) = base.map_or((examples.len(), 0), |(_, old)| (old.fitted, old.changed + examples.len()));
        Ok(Learned::new(Version::new(revision, fitted, changed), Some(model)))
    }

    /// What a person has said of each picture, in any of its copies.
    fn examples(&self, pictures: &[i64]) -> Result<Vec<(i64, Example)>, Error> {
        let example = |db: &Connection, picture: i64| {
            let id = PhotoId::from_bytes(db.value("SELECT identity FROM pictures WHERE id = ?", [picture])?);
            let sql = "SELECT id FROM files JOIN evidence USING (picture) WHERE picture = ? AND is_lead ORDER BY id";
            let (files, mut kept, mut rejected) = (db.column(sql, [picture])?, BTreeSet::new(), BTreeSet::new());
            for &file in &files {
                for (_, tag, standing) in photos::marks(db, file)? {
                    match standing {
                        Standing::Keyword | Standing::Accepted => kept.insert(tag),
                        Standing::Rejected => rejected.insert(tag),
                        _ => false,
                    };
                }
            }
            let circumstances =
                files.first().map(|&file| photos::circumstances(db, file)).transpose()?.unwrap_or_default();
            let (keywords, rejected) = (Vec::from_iter(kept), Vec::from_iter(rejected));
            Ok((picture, Example { path: PathBuf::new(), id, keywords, rejected, circumstances }))
        };
        let some = |some: &[i64]| self.catalogue.read(|db| some.iter().map(|&picture| example(db, picture)).collect());
        Ok(pictures.chunks(1000).map(some).collect::<Result<Vec<Vec<_>>, Error>>()?.concat())
    }

    /// A model keeps no rejection of a tag that it does not know, so these pictures are taught again.
    fn rejections_of_new_tags(&self, model: &Model, lessons: &[(i64, Example)]) -> Result<Vec<i64>, Error> {
        let all = lessons.iter().flat_map(|(_, example)| &example.keywords);
        let new = BTreeSet::from_iter(all.filter(|tag| model.training_tags().number(tag).is_none()));
        let (sql, mut pictures) = (
            "SELECT picture FROM decisions JOIN tags ON id = tag WHERE identity = ? AND standing = 'rejected'",
            BTreeSet::new(),
        );
        for tag in new {
            pictures.extend(self.catalogue.read(|db| db.column::<i64>(sql, [tag.identity()]))?);
        }
        lessons.iter().for_each(|(picture, _)| _ = pictures.remove(picture));
        Ok(pictures.into_iter().collect())
    }

    fn save(&self, Learned { version, model, .. }: &Learned) -> Result<(), Error> {
        let Some(model) = model else { return Ok(()) };
        if !self.catalogue.read(State::read)?.wants(version) {
            return Ok(());
        }
        let path = self.model_path(&version.name)?;
        self.remove_models();
        model.save(&path)?;
        // Photos that it holds may have been forgotten meanwhile.
        self.catalogue.change(|db| match State::read(db)?.restart <= version.revision {
            true => catalogue::set(db, "model", serde_json::json!(version).to_string()),
            false => fs::remove_file(&path).or(Ok(())),
        })
    }

    /// One that stays is never used again, so a failure does no harm.
    pub(crate) fn remove_models(&self) {
        let entries = fs::read_dir(self.catalogue.beside("-cache")).into_iter().flatten().flatten();
        let models =
            entries.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|own| own == EXTENSION));
        models.for_each(|path| _ = fs::remove_file(path));
    }

    fn model_path(&self, name: &str) -> Result<PathBuf, Error> {
        Ok(self.catalogue.cache_folder()?.join(name).with_extension(EXTENSION))
    }
}
