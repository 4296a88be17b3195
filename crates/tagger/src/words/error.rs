//! What can be wrong with a file of words.

use std::io;
use std::path::PathBuf;

use tagwright_learn::WordVectors;

use super::vectors::MAX_VALUES;

/// Why a file of word vectors or a corpus could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// What is wrong.
    pub problem: Problem,
}

/// An [`Error`] without its file.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Problem {
    #[error(transparent)]
    Io(io::Error),

    #[error("the file is cut off. Download or copy it again")]
    CutOff,

    #[error(
        "not word vectors in word2vec's binary or text format, which begin with a line of two numbers: \
         how many words, and how many dimensions"
    )]
    NoHeader,

    #[error(
        "{words} words of {dimensions} dimensions are too many: the limit is {MAX_VALUES} numbers in all, \
         and {} dimensions. Use a smaller model",
        WordVectors::MAX_DIMENSIONS
    )]
    TooManyVectors { words: usize, dimensions: usize },

    #[error("there is no memory for {words} words of {dimensions} dimensions. Use a smaller model")]
    NoMemory { words: usize, dimensions: usize },

    #[error("the file is cut off after {found} of its {promised} words. Download or copy it again")]
    FewerWords { found: usize, promised: usize },

    #[error("the file goes on after the {promised} words that its first line promises")]
    MoreWords { promised: usize },

    #[error("entry {entry} does not begin with a word. The file is damaged, or its first line is wrong")]
    NoWord { entry: usize },

    #[error("the {part} of entry {entry} is longer than {} KiB. The file is damaged, or its first line is wrong", bytes >> 10)]
    TooLong { entry: usize, part: &'static str, bytes: u64 },

    #[error("line {line} has {found} numbers after its word, but the first line promises {promised}")]
    WrongLength { line: usize, found: usize, promised: usize },

    #[error("line {line} has {field:?} in place of a number such as -0.25")]
    NotANumber { line: usize, field: String },

    #[error(transparent)]
    Vectors(#[from] tagwright_learn::Error),

    #[error("not a corpus: line {line} is not UTF-8 text. Save it as UTF-8, with one sentence or photo a line")]
    NotText { line: usize },

    #[error(
        "line {line} is a word vector, but the file does not begin as word2vec's do. Save it as UTF-8, \
         with a first line of two numbers: how many words, and how many dimensions"
    )]
    VectorInCorpus { line: usize },

    #[error("the corpus is longer than {gibibytes} GiB. Use a part of it")]
    TooMuchText { gibibytes: u64 },
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::CutOff } else { Self::Io(error) }
    }
}
