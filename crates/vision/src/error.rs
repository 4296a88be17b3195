//! What can go wrong, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};

/// Why an encoder could not be had or run.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(
        "could not download {url}: {cause}. Check the network and run again; the download resumes. \
         Or set HF_ENDPOINT to a mirror, or TAGWRIGHT_MODELS to a folder that holds the file"
    )]
    Download { url: String, cause: String },

    #[error(
        "the {model} model is not on this machine and HF_HUB_OFFLINE is set. \
         Unset it, or set TAGWRIGHT_MODELS to a folder that holds {file}"
    )]
    Offline { model: &'static str, file: &'static str },

    #[error(
        "the download of {url} was damaged (wrong checksum) and has been deleted. \
         Run again; if it happens again, check HF_ENDPOINT and any proxy"
    )]
    DamagedDownload { url: String },

    #[error("{} is missing, damaged or of another model. Replace it with {url}, or unset TAGWRIGHT_MODELS", path.display())]
    WrongFile { path: PathBuf, url: String },

    #[error(
        "could not write {}: {cause}. Free some space, or set TAGWRIGHT_CACHE to a folder that you can write",
        path.display()
    )]
    Write { path: PathBuf, cause: io::Error },

    #[error("could not read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },

    #[error("there is no home folder to keep the models in. Set TAGWRIGHT_CACHE to a folder")]
    NoCacheFolder,

    #[error("the model's files are not as expected ({0}). Run `tagwright models remove` and try again")]
    Malformed(String),

    #[error("not enough memory for the model: {0}")]
    Memory(io::Error),

    #[error("TAGWRIGHT_ISA is {wanted:?}, but this processor has only: {}", available.join(", "))]
    InstructionSet { wanted: String, available: Vec<&'static str> },

    #[error("GIST's setting `{name}` must be {allowed}")]
    GistSetting { name: &'static str, allowed: &'static str },

    #[error("the encoder needs {side}×{side} RGB pixels, but was given {bytes} bytes")]
    PictureSize { side: usize, bytes: usize },
}

impl Error {
    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write { path: path.into(), cause }
    }

    pub(crate) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Read { path: path.into(), cause }
    }

    pub(crate) fn malformed(cause: impl ToString) -> Self {
        Self::Malformed(cause.to_string())
    }
}
