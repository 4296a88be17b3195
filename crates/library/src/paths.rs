//! Paths as the catalogue keeps them: absolute, and as bytes.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use rusqlite::Connection;
use rusqlite::types::{FromSql, FromSqlResult, ValueRef};
use serde::Serializer;

use crate::catalogue::Sql;
use crate::{Error, Library};

/// Whether a file's path is `?1`, or from `?2` to `?3` as [`bounds`] gives them. Replaced files are at no path.
pub const WITHIN: &str = "state <> 'replaced' AND path >= ?1 AND path < ?3 AND (path = ?1 OR path >= ?2)";

/// A path from a column.
pub struct Stored(pub PathBuf);

impl FromSql for Stored {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Ok(Self(from_bytes(value.as_blob()?)))
    }
}

pub fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

pub fn from_bytes(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// For JSON, which has only Unicode.
pub fn as_text<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

/// The path itself, and the range of all beneath it.
pub fn bounds(path: &Path) -> [Vec<u8>; 3] {
    let (own, separator) = (bytes(path), MAIN_SEPARATOR as u8);
    let folder = own.strip_suffix(&[separator]).unwrap_or(own);
    [own.into(), [folder, &[separator]].concat(), [folder, &[separator + 1]].concat()]
}

/// The ways in which a scan may have come to this path, the most resolved first. It need not exist.
///
/// A scan resolves the links in the folder that it is given, and keeps those beneath it. Each way asks the disk about
/// every level, so it is worked out only when it is wanted.
pub fn spellings(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let levels = path.ancestors().count();
    let spelling = move |level| match path.ancestors().nth(level) {
        Some(folder) => resolved_at(folder, &path),
        None => Some(path.clone()),
    };
    let mut last = None;
    (0..=levels).filter_map(spelling).filter(move |new| last.replace(new.clone()).as_ref() != Some(new))
}

/// The first of its [`spellings`].
pub fn resolved(path: &Path) -> PathBuf {
    spellings(path).next().unwrap_or_else(|| path.into())
}

/// `path` with the links in this folder above it resolved.
fn resolved_at(folder: &Path, path: &Path) -> Option<PathBuf> {
    let real = folder.is_dir().then(|| dunce::canonicalize(folder))?.ok()?;
    Some(real.components().chain(path.strip_prefix(folder).ok()?.components()).collect())
}

/// The catalogue's spelling of a path at or beneath which it has a file.
pub fn find(db: &Connection, path: &Path) -> Result<Option<PathBuf>, Error> {
    let (own, folders) = (resolved(path), db.column::<Stored>("SELECT path FROM folders", [])?);
    // A folder that has moved may have left a link in its place.
    let through_link =
        |Stored(folder): &Stored| Some(folder.join(own.strip_prefix(dunce::canonicalize(folder).ok()?).ok()?));
    let through_links = folders.iter().filter_map(through_link).map(|path| path.components().collect());
    for spelling in spellings(path).chain(dunce::canonicalize(path)).chain(through_links) {
        if db.value(&format!("SELECT EXISTS (SELECT 1 FROM files WHERE {WITHIN})"), bounds(&spelling))? {
            return Ok(Some(spelling));
        }
    }
    Ok(None)
}

impl Library {
    /// The catalogue's spelling of a photo or a folder, which may be offline.
    pub fn locate(&self, path: &Path) -> Result<PathBuf, Error> {
        self.catalogue.read(|db| find(db, path))?.ok_or_else(|| Error::unknown(path))
    }
}

/// In order, without those that lie in another.
pub fn outermost(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(paths);
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    paths
}
