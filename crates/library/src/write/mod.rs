//! Putting accepted tags in the photos' files, and taking them out again.
//!
//! A batch of photos is planned, noted in the [`journal`], changed, and then marked as written. A plan compares the
//! files with what they should say, so a write that was interrupted anywhere can simply be run again.

mod heirs;
mod journal;
mod undo;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rusqlite::{Connection, params_from_iter};
use serde::Serialize;
use tagwright_photo::metadata::{Action, Added, Batch, Change, MetadataReader, Plan, Style, Wish, WriteError};
use tagwright_photo::{Keyword, PhotoId};
use tagwright_tagger::Progress;
use utoipa::ToSchema;

use crate::catalogue::Sql;
use crate::paths::{self, Stored};
use crate::photos::MEMBERS;
use crate::tags::Spelled;
use crate::{Error, Filter, Library, Standing, learning};
use heirs::Heirs;
pub use journal::{WriteEntry, WriteState};
pub(crate) use journal::{entries, reverted};
pub(crate) use undo::forget_places;

const BATCH: usize = 128;
/// How often a photo is planned again when another program changes its files meanwhile.
const ATTEMPTS: usize = 3;

/// What to write.
#[derive(Clone, Debug)]
pub struct WriteRequest {
    /// Only the photos that pass this.
    pub filter: Filter,
    /// Where keywords go.
    pub style: Style,
    /// Only says what would change.
    pub dry_run: bool,
}

/// What a write or an undo did.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Writing {
    /// The write's number, unless nothing was written.
    pub number: Option<i64>,
    /// How many photos changed.
    pub photos: usize,
    /// How many files.
    pub files: usize,
    /// The photos whose keywords Lightroom will not see.
    pub unreachable: usize,
    /// The JPEGs that still hold a tag which was taken back, since only sidecars were written.
    pub stale: usize,
    /// The photos that wait for their drive.
    pub offline: usize,
    /// The photos with tags to write that were gone or unreadable at the last scan.
    pub missing: usize,
    /// The photos that failed, and whose files are as they were.
    pub failed: usize,
    /// Which photos some of these numbers count.
    #[serde(skip)]
    pub paths: Shortfall,
}

/// The photos that a write falls short on, under the names of their counts in [`Writing`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are as named")]
pub struct Shortfall {
    pub unreachable: Vec<PathBuf>,
    pub stale: Vec<PathBuf>,
    pub offline: Vec<PathBuf>,
    pub missing: Vec<PathBuf>,
}

/// What happens to one photo.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PhotoChanges {
    /// The photo.
    #[serde(serialize_with = "paths::as_text")]
    #[schema(value_type = String)]
    pub path: PathBuf,
    /// Why it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The files that change.
    pub changes: Vec<FileChange>,
}

/// What happens to one file.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FileChange {
    /// Its name, in the photo's folder.
    pub file: String,
    /// What is done to it.
    pub action: FileAction,
    /// The tags that it gains.
    pub added: Vec<String>,
    /// The tags that it loses.
    pub removed: Vec<String>,
}

/// What is done to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "they are as named")]
pub enum FileAction {
    Create,
    Update,
    Remove,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(transparent)]
    Photo(#[from] tagwright_photo::Error),
    #[error("it holds another picture than at the last scan. Scan it again")]
    OtherPicture,
    #[error("it is not there. Plug in its drive, scan the folder that it has moved to, or `forget` it")]
    Absent,
}

/// A photo whose files may not say what they should.
struct Job {
    file: i64,
    path: PathBuf,
    identity: PhotoId,
    wish: Wish,
    /// The keywords that a person has taken out with another program.
    deleted: Vec<Keyword>,
    /// Its files' count of changes when the wish was read.
    due: i64,
}

impl Library {
    /// Writes what has been decided and is not written yet. `each` hears of every photo that changes or fails.
    pub fn write(&self, request: &WriteRequest, mut each: impl FnMut(PhotoChanges)) -> Result<Writing, Error> {
        let _turn = (!request.dry_run).then(|| self.take_turn()).transpose()?;
        let mut writing = Writing::default();
        if !request.dry_run {
            writing.number = self.recover()?;
        }
        let (mut files, mut paths) = (Vec::new(), Shortfall::default());
        let heirs = Heirs::find(self, request.dry_run)?;
        for (file, state, Stored(path)) in heirs.read(None, |db| due(db, request))? {
            match state.as_str() {
                "online" => files.push(file),
                "offline" => paths.offline.push(path),
                _ => paths.missing.push(path),
            }
        }

        for attempt in 1..=ATTEMPTS {
            let (reader, mut again) = (MetadataReader::default(), Vec::new());
            for (batch, some) in files.chunks(BATCH).enumerate() {
                let jobs: Vec<_> =
                    heirs.read(Some(some), |db| some.iter().map(|&file| Job::read(db, file)).collect())?;
                let mut outcomes: Vec<_> = jobs.par_iter().map(|job| job.plan(&reader, request.style)).collect();
                if !request.dry_run {
                    self.carry_out(&jobs, &mut outcomes, request.style, &mut writing.number)?;
                }
                for (job, outcome) in jobs.into_iter().zip(outcomes) {
                    match outcome {
                        Err(Failure::Write(WriteError::Changed { .. })) if attempt < ATTEMPTS => again.push(job.file),
                        outcome => {
                            if let Ok(plan) = &outcome {
                                paths.unreachable.extend(plan.is_unreachable.then(|| job.path.clone()));
                                paths.stale.extend((!plan.stale.is_empty()).then(|| job.path.clone()));
                            }
                            writing.count(&job.path, outcome.map(|plan| plan.changes)).map(&mut each);
                        }
                    }
                }
                self.tell(Progress::Counted { things: "photos", done: batch * BATCH + some.len(), total: files.len() });
            }
            files = again;
        }
        if let Some(number) = writing.number {
            writing.number = self.catalogue.change(|db| journal::finish(db, number))?;
        }
        let [unreachable, stale, offline, missing] =
            [&paths.unreachable, &paths.stale, &paths.offline, &paths.missing].map(Vec::len);
        Ok(Writing { unreachable, stale, offline, missing, paths, ..writing })
    }

    fn carry_out(
        &self,
        jobs: &[Job],
        outcomes: &mut [Result<Plan, Failure>],
        style: Style,
        number: &mut Option<i64>,
    ) -> Result<(), Error> {
        let entries: Vec<Vec<i64>> = self.catalogue.change(|db| {
            let note = |(job, outcome): (&Job, &Result<Plan, _>)| {
                let changes = outcome.iter().flat_map(|plan| &plan.changes);
                changes.map(|change| journal::add(db, number, job.file, &job.path, change)).collect()
            };
            jobs.iter().zip(&*outcomes).map(note).collect()
        })?;
        let files = Batch::default();
        outcomes.par_iter_mut().for_each(|outcome| {
            if let Ok(Err(failure)) = outcome.as_ref().map(|plan| files.apply(&plan.changes)) {
                *outcome = Err(failure.into());
            }
        });
        // The files must be on disk before the catalogue says so.
        drop(files);
        self.catalogue.change(|db| {
            for ((job, outcome), entries) in jobs.iter().zip(&*outcomes).zip(&entries) {
                entries.iter().try_for_each(|&entry| journal::close(db, entry, outcome.is_ok()))?;
                outcome.iter().try_for_each(|plan| job.mark_written(db, plan, style))?;
            }
            Ok(())
        })
    }
}

impl Writing {
    /// Gives what there is to tell of this photo.
    fn count(&mut self, path: &Path, outcome: Result<Vec<Change>, Failure>) -> Option<PhotoChanges> {
        let describe = |change: &Change| FileChange {
            file: change.path.file_name().unwrap_or_default().to_string_lossy().into(),
            action: match change.action() {
                Action::Create => FileAction::Create,
                Action::Update => FileAction::Update,
                Action::Remove => FileAction::Remove,
            },
            added: change.added.iter().map(ToString::to_string).collect(),
            removed: change.removed.iter().map(ToString::to_string).collect(),
        };
        let (changes, error) = (Vec::from_iter(outcome.iter().flatten().map(describe)), outcome.err());
        self.failed += usize::from(error.is_some());
        self.photos += usize::from(!changes.is_empty());
        self.files += changes.len();
        let error = error.map(|error| error.to_string());
        (error.is_some() || !changes.is_empty()).then(|| PhotoChanges { path: path.into(), error, changes })
    }
}

/// Each style reaches all the programs that those before it do.
fn reach(style: Style) -> u8 {
    match style {
        Style::Sidecars => 0,
        Style::Embed => 1,
        Style::Lightroom => 2,
    }
}

/// The photos to look at, with state and path. What was written with less reach is written again, and what was
/// written with more is left alone until there is a decision. A photo that is gone is left out if a copy is there, which
/// has taken over its tags.
fn due(
    db: &Connection,
    WriteRequest { filter, style, .. }: &WriteRequest,
) -> Result<Vec<(i64, String, Stored)>, Error> {
    let (condition, reach) = (filter.condition(db)?, reach(*style));
    let sql = format!(
        "SELECT id, state, path FROM files f WHERE is_lead AND {} AND (picture, photo) IN (
             SELECT picture, photo FROM files WHERE style < {reach} OR due AND (coalesce(style, {reach}) = {reach}
                 OR EXISTS (SELECT 1 FROM assignments WHERE file = files.id AND state <> 'written')
                 OR EXISTS (SELECT 1 FROM keywords JOIN decisions d USING (tag)
                            WHERE file = files.id AND is_ours AND d.picture = files.picture AND d.standing = 'rejected'))
         ) AND (state = 'online' OR EXISTS (SELECT 1 FROM assignments WHERE file = f.id AND state = 'pending') AND (
             state IN ('offline', 'failed') OR NOT EXISTS (SELECT 1 FROM photos WHERE picture = f.picture AND state = 'online')))
         ORDER BY path",
        condition.sql
    );
    db.rows(&sql, params_from_iter(condition.values))
}

impl Job {
    fn read(db: &Connection, file: i64) -> Result<Self, Error> {
        let (Stored(path), identity, picture): (_, _, i64) =
            db.one("SELECT path, identity, picture FROM files WHERE id = ?", [file])?;
        let assigned = |state| format!("SELECT tag FROM assignments WHERE state = '{state}' AND file IN ({MEMBERS})");
        let sql = format!(
            "SELECT spelling, standing FROM decisions JOIN tags ON id = tag WHERE picture = ?2 AND tag IN ({})",
            assigned("pending")
        );
        let added = |(Spelled(tag), standing): (_, Standing)| {
            (tag, if standing == Standing::Accepted { Added::Seen } else { Added::Unseen })
        };
        let add = db.rows(&sql, [file, picture])?.into_iter().map(added).collect();
        let rejected = "SELECT tag FROM decisions WHERE picture = ?2 AND standing = 'rejected'";
        let sql = format!("SELECT spelling FROM tags WHERE id IN ({} UNION {rejected})", assigned("withdrawn"));
        let remove = db.column(&sql, [file, picture])?.into_iter().map(|Spelled(tag)| tag).collect();
        let removed = "SELECT tag FROM keywords WHERE file = ?1 AND standing = 'removed'";
        // A scan keeps no removal of a tag that is rejected.
        let sql = format!("SELECT spelling FROM tags WHERE id IN ({removed} UNION {rejected})");
        Ok(Self {
            file,
            path,
            identity: PhotoId::from_bytes(identity),
            wish: Wish { add, remove },
            deleted: db.column(&sql, [file, picture])?.into_iter().map(|Spelled(tag)| tag).collect(),
            due: count_due(db, file)?,
        })
    }

    fn plan(&self, reader: &MetadataReader, style: Style) -> Result<Plan, Failure> {
        if PhotoId::read(&self.path)? != self.identity {
            return Err(Failure::OtherPicture);
        }
        Ok(reader.plan_knowing(&self.path, &self.wish, &self.deleted, style)?)
    }

    fn mark_written(&self, db: &Connection, plan: &Plan, style: Style) -> Result<(), Error> {
        for tag in plan.changes.iter().flat_map(|change| &change.removed).chain(&plan.stale) {
            let sql = format!(
                "DELETE FROM keywords WHERE is_ours AND standing <> 'removed' AND file IN ({MEMBERS}) AND tag IN (SELECT id FROM tags WHERE identity = ?2)"
            );
            if db.run(&sql, (self.file, tag.identity()))? > 0 {
                learning::note_file(db, self.file)?;
            }
        }
        // The files may return to their stamp of the last scan, as when a new sidecar is deleted.
        if !plan.changes.is_empty() || !self.wish.add.is_empty() {
            db.run(&format!("UPDATE files SET stamp = NULL WHERE id IN ({MEMBERS})"), [self.file])?;
        }
        // A decision that was made meanwhile leaves the photo to the next write.
        if count_due(db, self.file)? == self.due {
            db.run(
                &format!("UPDATE assignments SET state = 'written' WHERE state = 'pending' AND file IN ({MEMBERS})"),
                [self.file],
            )?;
            db.run(&format!("DELETE FROM assignments WHERE state = 'withdrawn' AND file IN ({MEMBERS})"), [self.file])?;
            // What stays inside a JPEG goes on waiting, and every write tells of it.
            for tag in &plan.stale {
                let sql = format!(
                    "INSERT OR IGNORE INTO assignments SELECT own.id, tags.id, 'withdrawn' FROM ({MEMBERS}) own, tags WHERE identity = ?2"
                );
                db.run(&sql, (self.file, tag.identity()))?;
            }
            let sql = format!("UPDATE files SET due = ?2, style = ?3, sidecars = ?4 WHERE id IN ({MEMBERS})");
            db.run(&sql, (self.file, !plan.stale.is_empty(), reach(style), plan.sidecars as i64))?;
        }
        Ok(())
    }
}

fn count_due(db: &Connection, file: i64) -> Result<i64, Error> {
    db.value(&format!("SELECT coalesce(sum(due), 0) FROM files WHERE id IN ({MEMBERS})"), [file])
}
