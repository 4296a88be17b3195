//! Every change to a file is noted before it is made, so that it can be finished or undone after any interruption.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, Params};
use serde::{Deserialize, Serialize};
use tagwright_photo::Keyword;
use tagwright_photo::metadata::Change;
use utoipa::ToSchema;

use crate::catalogue::{Sql, named_in_sql};
use crate::paths::{self, Stored};
use crate::photos::MEMBERS;
use crate::{Error, Library};

/// One run of `write`.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct WriteEntry {
    /// What `undo` calls it.
    pub number: i64,
    /// When it began, in UTC.
    pub time: String,
    /// How many of its changes to files still stand.
    pub files: u32,
    /// How far it has come.
    pub state: WriteState,
}

/// How far a write has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum WriteState {
    /// It is running, or was interrupted. The next write finishes it.
    Started,
    /// It has ended.
    Done,
    /// Some of it is undone.
    Undoing,
    /// All of it is undone.
    Undone,
}
named_in_sql!(WriteState);

/// A change in the journal, where its photo is now.
pub struct Noted {
    pub id: i64,
    /// `None` if the photo has been forgotten.
    pub file: Option<i64>,
    pub photo: PathBuf,
    pub change: Change,
    /// The sidecar that was changed, if the photo has moved away and left it to no other.
    pub orphan: Option<PathBuf>,
}

pub fn entries(db: &Connection) -> Result<Vec<WriteEntry>, Error> {
    let sql =
        "SELECT id, time, (SELECT count(*) FROM changes WHERE write = writes.id), state FROM writes ORDER BY id DESC";
    Ok(db
        .rows(sql, [])?
        .into_iter()
        .map(|(number, time, files, state)| WriteEntry { number, time, files, state })
        .collect())
}

/// Notes a change that is about to be made. A write gets its number with its first.
pub fn add(db: &Connection, number: &mut Option<i64>, file: i64, photo: &Path, change: &Change) -> Result<i64, Error> {
    if number.is_none() {
        let sql = "INSERT INTO writes VALUES (NULL, strftime('%Y-%m-%dT%H:%M:%SZ'), 'started') RETURNING id";
        *number = Some(db.value(sql, [])?);
    }
    let bytes = postcard::to_allocvec(change).map_err(|error| Error::Damaged(error.to_string()))?;
    let values = (*number, file, paths::bytes(photo), paths::bytes(&change.path), bytes);
    db.value("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, 1, ?) RETURNING id", values)
}

/// Ends the work on a change, which either stands now or does not.
pub fn close(db: &Connection, id: i64, stands: bool) -> Result<(), Error> {
    db.run(
        if stands { "UPDATE changes SET is_open = 0 WHERE id = ?" } else { "DELETE FROM changes WHERE id = ?" },
        [id],
    )
    .map(drop)
}

/// Ends a write. One that changed nothing is not kept.
pub fn finish(db: &Connection, number: i64) -> Result<Option<i64>, Error> {
    db.run("DELETE FROM writes WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM changes WHERE write = ?1)", [number])?;
    Ok(db.column("UPDATE writes SET state = 'done' WHERE id = ? RETURNING id", [number])?.pop())
}

/// The changes `c` that meet a condition, the latest first.
pub fn changes(db: &Connection, condition: &str, values: impl Params) -> Result<Vec<Noted>, Error> {
    let sql = format!(
        "SELECT c.id, file, photo_path, coalesce(f.path, photo_path), c.path, change
         FROM changes c LEFT JOIN files f ON f.id = file WHERE {condition} ORDER BY c.id DESC"
    );
    let noted = |(id, file, Stored(then), Stored(photo), Stored(path), bytes): (_, _, _, _, _, Vec<u8>)| {
        let mut change: Change = postcard::from_bytes(&bytes).map_err(|error| Error::Damaged(error.to_string()))?;
        change.path = moved_along(&path, &then, &photo);
        let is_orphan = path != change.path && path.exists() && !then.exists() && !has_namesake(db, &then)?;
        Ok(Noted { id, file, photo, change, orphan: is_orphan.then_some(path) })
    };
    db.rows(&sql, values)?.into_iter().map(noted).collect()
}

/// Whether the catalogue has a photo with the folder and stem of this path.
fn has_namesake(db: &Connection, photo: &Path) -> Result<bool, Error> {
    let stem = photo.with_extension("");
    let sql = "SELECT count(*) FROM files WHERE state <> 'replaced' AND path >= ? AND path < ? AND state = 'online'";
    db.value(sql, [b".", b"/"].map(|end| [paths::bytes(&stem), end].concat()))
}

/// The tags that were written to one of a photo's files, which has since been put back as it was before.
pub fn reverted(db: &Connection, file: i64) -> Result<Vec<Keyword>, Error> {
    let (mut restored, mut tags) = (Vec::new(), Vec::new());
    for Noted { change, .. } in changes(db, &format!("file IN ({MEMBERS})"), [file])?.into_iter().rev() {
        if restored.contains(&change.path) || change.is_reverted() {
            restored.push(change.path);
            tags.extend(change.added);
        }
    }
    Ok(tags)
}

/// Where a photo's file or sidecar is, now that the photo has been moved or renamed.
fn moved_along(path: &Path, then: &Path, now: &Path) -> PathBuf {
    let name = paths::bytes(path.file_name().unwrap_or_default().as_ref());
    let renamed = [Path::file_name, Path::file_stem].into_iter().find_map(|part| {
        let [then, now] = [part(then)?, part(now)?].map(|part| part.as_encoded_bytes());
        Some([now, name.strip_prefix(then)?].concat())
    });
    now.with_file_name(paths::from_bytes(renamed.as_deref().unwrap_or(name)))
}

impl Library {
    /// Tidies up after a process that died. Gives the number of the latest write if it was not finished.
    pub(super) fn recover(&self) -> Result<Option<i64>, Error> {
        let open = self.catalogue.read(|db| changes(db, "is_open", []))?;
        // One whose drive is away stays open until it is back.
        let settled = Vec::from_iter(open.iter().filter(|noted| noted.change.settle().is_ok()));
        self.catalogue.change(|db| {
            settled.iter().try_for_each(|noted| close(db, noted.id, true))?;
            Ok(entries(db)?.first().filter(|last| last.state == WriteState::Started).map(|last| last.number))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sidecar_is_looked_for_beside_its_photo_under_the_new_name() {
        let cases = [
            ("a/x.jpg.xmp", "b/y.jpeg.xmp"),
            ("a/x.xmp", "b/y.xmp"),
            ("a/x_01.jpg.xmp", "b/y_01.jpg.xmp"),
            ("a/x.jpg", "b/y.jpeg"),
        ];
        for (then, now) in cases {
            assert_eq!(moved_along(then.as_ref(), "a/x.jpg".as_ref(), "b/y.jpeg".as_ref()), Path::new(now));
        }
    }
}
