//! What a library holds, and what failed.

use std::path::PathBuf;

use serde::Serialize;
use utoipa::ToSchema;

use crate::catalogue::{IN_FILE_ORDER, Sql};
use crate::filter::IS_TAGGED;
use crate::paths::{self, Stored};
use crate::{Error, Library, WriteEntry, write};

/// Whether a file is a photo that is gone from its folder.
const IS_MISSING: &str = "is_lead AND state IN ('missing', 'replaced')";

/// What a library holds.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Status {
    /// The catalogue's file.
    pub catalog: String,
    /// The speed at which its photos are encoded.
    pub speed: String,
    /// The photos that can be searched. A RAW and its JPEG are one.
    pub photos: usize,
    /// Those with a keyword or an accepted tag.
    pub keyworded: usize,
    /// Those whose folder was out of reach at the last scan.
    pub offline: usize,
    /// Photos that are gone from their folder. Their decisions wait for them.
    pub missing: usize,
    /// Files that could not be read.
    pub failed: usize,
    /// Tags that were accepted, seen or unseen, for the photos that can be searched.
    pub accepted: usize,
    /// Tags that were rejected for them.
    pub rejected: usize,
    /// Tags that the next `write` will add or take out.
    pub unwritten: usize,
    /// The folders that were scanned.
    pub folders: Vec<String>,
    /// Why files failed, then what is wrong with the metadata of others.
    pub problems: Vec<Problem>,
    /// The newest first.
    pub writes: Vec<WriteEntry>,
}

/// What is wrong with a file.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Problem {
    /// The file.
    #[serde(serialize_with = "paths::as_text")]
    #[schema(value_type = String)]
    pub path: PathBuf,
    /// The cause.
    pub error: String,
}

impl Library {
    /// What it holds now.
    pub fn status(&self) -> Result<Status, Error> {
        let (speed, folders) = (self.speed()?.unwrap_or_default().to_string(), self.folders()?);
        self.catalogue.read(|db| {
            let count = |rows: &str| db.count(&format!("SELECT count(*) FROM {rows}"), []);
            // No index has a file's state, so the first and the last of these read all files.
            let sql = format!(
                "SELECT count(*), count(*) FILTER (WHERE {IS_TAGGED}), count(*) FILTER (WHERE state = 'offline')
                 FROM photos f WHERE id {IN_FILE_ORDER}"
            );
            let (photos, keyworded, offline): (u32, u32, u32) = db.one(&sql, [])?;
            let sql = format!(
                "SELECT count(*) FILTER (WHERE standing <> 'rejected'), count(*) FILTER (WHERE standing = 'rejected')
                 FROM decisions d WHERE picture {IN_FILE_ORDER} AND EXISTS (SELECT 1 FROM photos WHERE picture = d.picture)"
            );
            let (accepted, rejected): (u32, u32) = db.one(&sql, [])?;
            let sql = format!(
                "SELECT path, state = 'failed', iif(state IN ('failed', 'online'), problem, NULL), {IS_MISSING} AS is_missing
                 FROM files WHERE state = 'failed' OR problem NOT NULL OR is_missing ORDER BY state, path"
            );
            let (mut failed, mut missing, mut problems) = (0, 0, Vec::new());
            for (Stored(path), has_failed, problem, is_missing) in db.rows::<(_, bool, Option<_>, bool)>(&sql, [])? {
                failed += usize::from(has_failed);
                missing += usize::from(is_missing);
                problems.extend(problem.map(|error| Problem { path, error }));
            }
            Ok(Status {
                catalog: self.catalogue.path().display().to_string(),
                speed,
                photos: photos as usize,
                keyworded: keyworded as usize,
                offline: offline as usize,
                missing,
                failed,
                accepted: accepted as usize,
                rejected: rejected as usize,
                unwritten: count(
                    "(SELECT file, tag FROM assignments WHERE state = 'pending'
                      UNION SELECT file, tag FROM assignments WHERE state = 'withdrawn' AND file IN (SELECT file FROM changes)
                      UNION SELECT file, tag FROM decisions d JOIN files USING (picture) JOIN keywords k USING (tag)
                            WHERE d.standing = 'rejected' AND file = files.id AND is_ours AND k.standing <> 'removed')
                     WHERE file IN (SELECT id FROM photos)",
                )?,
                folders: folders.iter().map(|folder| folder.display().to_string()).collect(),
                problems,
                writes: write::entries(db)?,
            })
        })
    }

    /// Where the photos were that are gone from their folders.
    pub fn missing(&self) -> Result<Vec<PathBuf>, Error> {
        let sql = format!("SELECT path FROM files WHERE {IS_MISSING} ORDER BY path");
        let all: Vec<Stored> = self.catalogue.read(|db| db.column(&sql, []))?;
        Ok(all.into_iter().map(|path| path.0).collect())
    }

    /// The folders that were scanned, without those that lie in another.
    pub fn folders(&self) -> Result<Vec<PathBuf>, Error> {
        let all: Vec<Stored> = self.catalogue.read(|db| db.column("SELECT path FROM folders", []))?;
        Ok(paths::outermost(all.into_iter().map(|folder| folder.0)))
    }
}
