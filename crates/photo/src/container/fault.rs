//! What can be wrong with a file's structure or metadata.

/// A part of a file that could not be used. The rest of the file is read regardless.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// Data ends early, or an offset points past the end.
    #[error("is cut short")]
    CutShort,
    /// Data breaks the rules of its format.
    #[error("is damaged: {0}")]
    Damaged(String),
    /// Data is beyond one of the stated limits.
    #[error("exceeds the limit of {limit} {unit}")]
    OverLimit {
        /// The most that is accepted.
        limit: u64,
        /// What is counted.
        unit: &'static str,
    },
    /// The operating system refused.
    #[error("cannot be read: {0}")]
    Unreadable(String),
}

impl Fault {
    pub(crate) fn damaged(reason: impl ToString) -> Self {
        Self::Damaged(reason.to_string())
    }

    pub(crate) fn unreadable(error: std::io::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

/// A [`Fault`] and where it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{part} {fault}")]
pub struct Problem {
    /// The part of the file, such as `EXIF`, or the name of a sidecar.
    pub part: String,
    /// What is wrong with it.
    pub fault: Fault,
}

/// The problems of one photo, each once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Problems(Vec<Problem>);

impl Problems {
    /// More than this tell a person nothing new.
    const MOST: usize = 16;

    /// The problems in the order in which they were met.
    pub fn iter(&self) -> impl Iterator<Item = &Problem> {
        self.0.iter()
    }

    /// The value, or `None` after noting the fault against `part`.
    pub(crate) fn check<T>(&mut self, part: &str, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|fault| self.note(Problem { part: part.to_owned(), fault })).ok()
    }

    pub(crate) fn note(&mut self, problem: Problem) {
        if self.0.len() < Self::MOST && !self.0.contains(&problem) {
            self.0.push(problem);
        }
    }
}
