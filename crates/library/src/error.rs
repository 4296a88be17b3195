//! What can go wrong, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;
use tagwright_vision::Speed;

/// Why a library could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("there is no catalogue at {}. `tagwright scan FOLDER` makes one", .0.display())]
    NoCatalogue(PathBuf),
    #[error("{} is not a Tagwright catalogue, and was left as it is. Name another file with --catalog", .0.display())]
    NotACatalogue(PathBuf),
    #[error("a newer Tagwright made the catalogue {} (version {version}). Update Tagwright", path.display())]
    Newer { path: PathBuf, version: u32 },
    #[error("this system names no data folder. Name a catalogue with --catalog or TAGWRIGHT_CATALOG")]
    NoDataFolder,
    #[error("another process keeps the catalogue locked. Try again when it has finished")]
    Busy,
    #[error("cannot use the catalogue: {0}")]
    Database(rusqlite::Error),
    #[error("the catalogue is damaged: {0}")]
    Damaged(String),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("the catalogue was begun with --speed {0} and keeps it. Leave --speed out, or begin another catalogue")]
    OtherSpeed(Speed),

    #[error("{} is not in the catalogue. `tagwright scan` adds photos to it", .0.display())]
    NotScanned(PathBuf),
    #[error("{} does not exist, and is not in the catalogue", .0.display())]
    NoSuchPath(PathBuf),
    #[error("{} is missing. Scan the folder that it has moved to, or `forget` it", .0.display())]
    Missing(PathBuf),
    #[error("{} failed at the last scan: {problem}", path.display())]
    Failed { path: PathBuf, problem: String },
    #[error("there is no photo {0} in the catalogue")]
    NoPhoto(i64),
    #[error("{}: {cause}", path.display())]
    Photo { path: PathBuf, cause: tagwright_photo::Error },
    #[error("{tag:?} cannot be a tag: {cause}")]
    BadTag { tag: String, cause: &'static str },
    #[error("{tag} may be {}. Give the whole path, or |{tag} for a tag without parents", meanings.join(" or "))]
    AmbiguousTag { tag: String, meanings: Vec<String> },
    #[error("{0:?} is not a period. Write it like 2024, 2024-06, 2024-06-03, or two of those with .. between them")]
    BadPeriod(String),
    #[error("a query needs from 1 to {0} letters")]
    BadQuery(usize),
    #[error("no photo in the catalogue has a date")]
    NoDates,
    #[error("there is no write {0} to undo. `tagwright status` lists the writes")]
    NoWrite(i64),
    #[error("cannot import {}: {cause}", path.display())]
    Import { path: PathBuf, cause: String },

    #[error(transparent)]
    Tagger(#[from] tagwright_tagger::Error),
    #[error(transparent)]
    Vision(#[from] tagwright_vision::Error),
    #[error(transparent)]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => Self::Busy,
            Some(ErrorCode::DatabaseCorrupt) => Self::Damaged(error.to_string()),
            _ => Self::Database(error),
        }
    }
}

impl Error {
    /// For a path that the catalogue does not have. A scan helps only if something is there.
    pub(crate) fn unknown(path: &Path) -> Self {
        match path.try_exists() {
            Ok(false) => Self::NoSuchPath(path.into()),
            _ => Self::NotScanned(path.into()),
        }
    }

    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write { path: path.into(), cause }
    }
}
