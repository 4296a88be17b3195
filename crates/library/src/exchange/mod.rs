//! Keywords and decisions in plain files, so that nobody is locked in.

mod import;

use std::path::PathBuf;

use rusqlite::{Connection, params_from_iter};
use serde::Serialize;
use tagwright_photo::PhotoId;

use crate::catalogue::Sql;
use crate::paths::{self, Stored};
use crate::{Error, Filter, Library, Standing, Tag, photos};
pub use import::Imported;

const BATCH: usize = 500;

/// A photo and all that people have said of it.
#[derive(Clone, Debug, Serialize)]
pub struct Exported {
    /// Its file.
    #[serde(serialize_with = "paths::as_text")]
    pub path: PathBuf,
    /// Its picture, by which it is found after a move.
    pub id: String,
    /// Its keywords and decisions.
    pub tags: Vec<ExportedTag>,
}

/// One tag of an [`Exported`] photo.
#[derive(Clone, Debug, Serialize)]
pub struct ExportedTag {
    /// The tag.
    #[serde(flatten)]
    pub tag: Tag,
    /// How it stands.
    pub status: Standing,
    /// Whether it was accepted on another copy, and so is not written to this one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub inherited: bool,
}

impl Library {
    /// Every photo that passes the filter, also missing ones, in the order of their paths.
    pub fn export(&self, filter: &Filter) -> Result<impl Iterator<Item = Result<Exported, Error>> + use<'_>, Error> {
        let files: Vec<i64> = self.catalogue.read(|db| {
            let condition = filter.condition(db)?;
            db.column(
                &format!("SELECT id FROM files f WHERE {} ORDER BY path", condition.sql),
                params_from_iter(condition.values),
            )
        })?;
        let count = files.len();
        // A transaction costs more than a photo, and one for all would hold up writers behind a slow reader.
        let batch = move |first: usize| {
            let some = files[first..].iter().take(BATCH);
            let photos =
                self.catalogue.read(|db| Ok(Vec::from_iter(some.filter_map(|&file| export(db, file).transpose()))));
            photos.unwrap_or_else(|error| vec![Err(error)])
        };
        Ok((0..count).step_by(BATCH).flat_map(batch))
    }
}

/// `None` for a twin, and for a file that was never read.
pub(crate) fn export(db: &Connection, file: i64) -> Result<Option<Exported>, Error> {
    let sql = "SELECT path, identity FROM files WHERE id = ? AND is_lead AND identity NOT NULL";
    let Some((Stored(path), identity)) = db.first(sql, [file])? else { return Ok(None) };
    let exported = |(tag, keyword, status)| {
        let inherited = matches!(status, Standing::Accepted | Standing::Unseen) && !is_own(db, file, tag)?;
        Ok(ExportedTag { tag: Tag::from(&keyword), status, inherited })
    };
    let tags = photos::marks(db, file)?.into_iter().map(exported).collect::<Result<_, Error>>()?;
    Ok(Some(Exported { path, id: PhotoId::from_bytes(identity).to_string(), tags }))
}

/// Whether a tag is in this copy's files, or was accepted on it.
fn is_own(db: &Connection, file: i64, tag: i64) -> Result<bool, Error> {
    let sql = format!(
        "SELECT 1 WHERE EXISTS (SELECT 1 FROM keywords WHERE file = ?1 AND tag = ?2)
             OR EXISTS (SELECT 1 FROM assignments WHERE file = ?1 AND tag = ?2)
             OR EXISTS (SELECT 1 FROM assignments WHERE file IN ({}) AND tag = ?2)",
        photos::MEMBERS
    );
    Ok(db.first::<(bool,)>(&sql, [file, tag])?.is_some())
}

/// Text that a spreadsheet will not run as a formula. An import takes the guard off again.
pub fn guard_formula(text: &str) -> String {
    format!("{}{text}", if is_formula(text) { "'" } else { "" })
}

fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
}

fn is_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guard_comes_off_exactly() {
        assert_eq!(guard_formula("=1+1"), "'=1+1");
        for text in ["=1+1", "'=1+1", "'90s", "-5", "dog", "'"] {
            assert_eq!(unguarded(&guard_formula(text)), text);
        }
    }
}
