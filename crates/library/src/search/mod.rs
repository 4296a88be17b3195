//! Finding photos by words, by another photo, or by a tag that they may deserve.
//!
//! [`sketches`] put all pictures in a rough order. They are then scored in full, in ever larger batches, until a
//! batch adds nothing to the results.

mod sketches;
mod target;
mod terms;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::PoisonError;

use rayon::prelude::*;
use rusqlite::{Connection, params_from_iter};
use serde::Serialize;
use tagwright_photo::Keyword;
use utoipa::ToSchema;

use crate::catalogue::Sql;
use crate::paths::{self, Stored};
use crate::{Error, Filter, Library};
pub(crate) use sketches::{Sketch, Sketches};
pub(crate) use target::LIKELY;
use target::Target;

const FIRST_BATCH: usize = 128;
/// The most pictures that a thread scores while it holds the catalogue.
const SHARE: usize = 32;

/// What a search looks for.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Sought {
    /// Every photo that passes the filter, the newest first.
    #[default]
    Everything,
    /// Plain words in any language. The score is a probability.
    Words(String),
    /// Photos like the one of this number. The score is a cosine.
    Like(i64),
    /// Photos like the one in this file, which need not be in the catalogue.
    LikeFile(PathBuf),
    /// Photos that may deserve this tag, and that nobody has judged for it.
    Proposed(Keyword),
}

/// A search.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    /// What it looks for.
    pub sought: Sought,
    /// Among which photos.
    pub filter: Filter,
    /// The least score: by default 0.5 for words, 0.7 for a photo and 0.02 for proposals.
    pub min_confidence: Option<f32>,
    /// How many of the first results to leave out.
    pub skip: usize,
    /// The most results; by default there is no limit.
    pub top: Option<usize>,
}

impl Query {
    /// For these words, among all photos.
    pub fn words(text: &str) -> Self {
        Self { sought: Sought::Words(text.into()), ..Self::default() }
    }
}

/// A photo that was found.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Hit {
    /// The photo's number.
    pub id: i64,
    /// Its file.
    #[serde(serialize_with = "paths::as_text")]
    #[schema(value_type = String)]
    pub path: PathBuf,
    /// How well it matches, up to 1.
    pub score: f32,
    /// When it was taken.
    pub taken: Option<String>,
    /// Whether its folder was out of reach at the last scan.
    pub offline: bool,
}

/// What a search found.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Results {
    /// How many photos pass the filter or, if something was sought, how many were found up to the last hit.
    pub total: usize,
    /// The best first.
    pub hits: Vec<Hit>,
}

impl Library {
    /// Words that are neither built-in tags nor the library's need the text tower, which is downloaded on first use.
    pub fn search(&self, query: &Query) -> Result<Results, Error> {
        if query.sought == Sought::Everything {
            return self.catalogue.read(|db| list(db, query));
        }
        // In a new process, the words are encoded while the sketches are read.
        let (target, loaded) = std::thread::scope(|scope| {
            let is_behind =
                self.catalogue.read(|db| self.sketches.read().unwrap_or_else(PoisonError::into_inner).is_behind(db))?;
            let catch_up = || {
                let mut sketches = self.sketches.write().unwrap_or_else(PoisonError::into_inner);
                self.catalogue.read(|db| sketches.catch_up(db))
            };
            let loading = is_behind.then(|| scope.spawn(catch_up));
            Ok::<_, Error>((self.target(&query.sought), loading.and_then(|loading| loading.join().ok())))
        })?;
        let (target, _) = (target?, loaded.transpose()?);
        let most = query.top.map_or(usize::MAX, |top| top.saturating_add(query.skip));
        let mut hits = self.best(&target, &query.filter, query.min_confidence.unwrap_or(target.usual_least), most)?;
        Ok(Results { total: hits.len(), hits: hits.split_off(query.skip.min(hits.len())) })
    }

    fn best(&self, target: &Target, filter: &Filter, least: f32, most: usize) -> Result<Vec<Hit>, Error> {
        let allowed =
            (*filter != Filter::default()).then(|| self.catalogue.read(|db| Allowed::by(db, filter))).transpose()?;
        let mut waiting = target.estimates(&self.sketches.read().unwrap_or_else(PoisonError::into_inner));
        if let Some(allowed) = &allowed {
            waiting.retain(|(_, picture)| allowed.pictures.contains(picture));
        }
        let (mut hits, mut size, mut scored) = (Vec::<Hit>::new(), FIRST_BATCH, HashSet::new());
        while !waiting.is_empty() && most > 0 {
            let first = waiting.len().saturating_sub(size);
            waiting.select_nth_unstable_by(first, |a, b| a.0.total_cmp(&b.0));
            let mut batch = Vec::from_iter(
                waiting.drain(first..).map(|(_, picture)| picture).filter(|&picture| scored.insert(picture)),
            );
            // The order of the file, in which a disk reads fastest.
            batch.sort_unstable();
            let bar = hits.get(most - 1).map_or(least, |last| last.score.next_up());
            let score = |pictures: &[i64]| self.catalogue.read(|db| score(db, target, pictures, bar));
            let (reached, found): (Vec<_>, Vec<_>) =
                batch.par_chunks(SHARE).map(score).collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
            let is_exhausted = found.iter().all(Vec::is_empty) && !reached.contains(&true);
            let is_wanted = |hit: &Hit| {
                allowed.as_ref().is_none_or(|allowed| allowed.files.contains(&hit.id)) && target.itself != Some(hit.id)
            };
            hits.extend(found.into_iter().flatten().filter(is_wanted));
            hits.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.id.cmp(&b.id)));
            hits.truncate(most);
            if is_exhausted {
                break;
            }
            size += size / 2;
        }
        Ok(hits)
    }
}

/// Whether any of these pictures is gone or reaches the bar, and the photos of those that do.
fn score(db: &Connection, target: &Target, pictures: &[i64], bar: f32) -> Result<(bool, Vec<Hit>), Error> {
    let (mut has_reached, mut hits) = (false, Vec::new());
    for &picture in pictures {
        let score = target.score(db, picture)?;
        has_reached |= score.is_none_or(|score| score >= bar);
        if let Some(score) = score.filter(|&score| score >= bar) {
            hits.extend(hits_of(db, "WHERE picture = ?", [picture], score)?);
        }
    }
    Ok((has_reached, hits))
}

fn hits_of(db: &Connection, which: &str, values: impl rusqlite::Params, score: f32) -> Result<Vec<Hit>, Error> {
    let rows = db.rows(&format!("SELECT id, path, taken, state = 'offline' FROM photos f {which}"), values)?;
    Ok(rows.into_iter().map(|(id, Stored(path), taken, offline)| Hit { id, path, score, taken, offline }).collect())
}

fn list(db: &Connection, Query { filter, skip, top, .. }: &Query) -> Result<Results, Error> {
    let condition = filter.condition(db)?;
    let total = db.count(
        &format!("SELECT count(*) FROM photos f WHERE {}", condition.sql),
        params_from_iter(&condition.values),
    )?;
    let bounds = [top.unwrap_or(total), *skip].map(|bound| (bound.min(total) as i64).into());
    let which = format!("WHERE {} ORDER BY taken DESC, id DESC LIMIT ? OFFSET ?", condition.sql);
    Ok(Results { total, hits: hits_of(db, &which, params_from_iter(condition.values.iter().chain(&bounds)), 1.0)? })
}

/// What passes a filter.
struct Allowed {
    files: HashSet<i64>,
    pictures: HashSet<i64>,
}

impl Allowed {
    fn by(db: &Connection, filter: &Filter) -> Result<Self, Error> {
        let condition = filter.condition(db)?;
        let sql = format!("SELECT id, picture FROM photos f WHERE {}", condition.sql);
        let (files, pictures) = db.rows::<(i64, i64)>(&sql, params_from_iter(condition.values))?.into_iter().unzip();
        Ok(Self { files, pictures })
    }
}
