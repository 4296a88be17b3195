//! What can be wrong with a SOURCE.

use std::io;
use std::path::PathBuf;

use super::Excess;
use crate::table::TableError;

/// Why a SOURCE could not be read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum SourceError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("no photo in it has a tag")]
    NoTags,
    #[error("{} has {excess}", photo.display())]
    Tags { photo: PathBuf, excess: Excess },

    #[error(transparent)]
    Table(TableError),
    #[error("line {0} is not UTF-8 text. Give a folder, or a manifest saved as \"CSV UTF-8\"")]
    NotText(usize),
    #[error(
        "line {line} has {found} columns, but the header has {expected}. \
         Put `;` between tags, and quotes around a value that has {delimiter:?} in it"
    )]
    Columns { line: usize, found: usize, expected: usize, delimiter: char },
    #[error("line {0} has no path")]
    NoPath(usize),
    #[error("line {line} has the tags {tags:?}. Put `;` between tags, or after this one if it is a single tag")]
    Commas { line: usize, tags: String },
    #[error(
        "line {line} has {value:?} as its time, and no row shows whether days or months come first. Write it like 2024-12-31"
    )]
    DayOrMonth { line: usize, value: String },
    #[error("line {line} has {value:?} as its {column}. Write it like {like}")]
    Value { line: usize, column: &'static str, value: String, like: &'static str },

    #[error("cannot read {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error(
        "MIRFLICKR's topics, such as {0}, are not in or beside it. \
         Unpack the annotations there, or choose the photographers' tags with --labels user"
    )]
    NoTopics(&'static str),
    #[error("line {line} of {} is not the number of a photo", path.display())]
    NotANumber { path: PathBuf, line: usize },
}

/// A manifest has remedies of its own for some faults.
impl From<TableError> for SourceError {
    fn from(error: TableError) -> Self {
        match error {
            TableError::Io(error) => Self::Io(error),
            TableError::NotText(line) => Self::NotText(line),
            TableError::Columns { line, found, expected, delimiter } => {
                Self::Columns { line, found, expected, delimiter }
            }
            other => Self::Table(other),
        }
    }
}
