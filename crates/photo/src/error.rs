//! Why a file could not be read.

use std::{fmt, io};

use crate::Format;

/// Why a file could not be read. The message names the cause and leaves the path to the caller.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system could not open or read the file.
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
    /// The path names a folder, a pipe or a device.
    #[error("not a regular file")]
    NotAFile,
    /// The file has no bytes.
    #[error("the file is empty")]
    Empty,
    /// The content is in no known photo format.
    #[error("not a photo in a known format")]
    NotAPhoto,
    /// Too much of the picture is missing.
    #[error("the {0} file is cut off: too much of the picture is missing")]
    Truncated(Format),
    /// The content breaks the rules of its format.
    #[error("damaged {format} file: {cause}")]
    Damaged {
        /// The format that the content claims.
        format: Format,
        /// What is wrong, in the decoder's words.
        cause: String,
    },
    /// The file is valid but uses a feature that cannot be decoded.
    #[error("unsupported kind of {format} file: {feature}")]
    Unsupported {
        /// The format of the file.
        format: Format,
        /// What cannot be decoded.
        feature: String,
    },
    /// The file's header gives a width or height of zero.
    #[error("the picture has no pixels")]
    NoPixels,
    /// A RAW file holds sensor data only.
    #[error("the RAW file has no usable embedded preview")]
    NoPreview,
    /// A stated limit would be passed.
    #[error("too large: {found} {unit}, and the limit is {limit}")]
    TooLarge {
        /// How much the file has or needs.
        found: u64,
        /// How much is allowed.
        limit: u64,
        /// What is counted, such as "megapixels".
        unit: &'static str,
    },
    /// The caller's pixels or wanted size make no sense.
    #[error("{width} × {height} is not a usable size for these pixels")]
    BadSize {
        /// The width that was given.
        width: u32,
        /// The height that was given.
        height: u32,
    },
}

impl Error {
    pub(crate) fn damaged(format: Format, cause: impl fmt::Display) -> Self {
        let cause = one_line(cause);
        Self::Damaged { format, cause }
    }

    /// For a decoder that reads the file itself, and reports its end and bad data as the system's errors.
    pub(crate) fn while_reading(format: Format, error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Truncated(format),
            // A seek to an absurd offset.
            io::ErrorKind::InvalidInput => Self::damaged(format, error),
            _ if error.raw_os_error().is_some() => Self::Io(error),
            _ => Self::damaged(format, error),
        }
    }

    pub(crate) fn unsupported(format: Format, feature: impl fmt::Display) -> Self {
        let feature = one_line(feature);
        Self::Unsupported { format, feature }
    }
}

/// Some decoders' messages come quoted or span lines.
fn one_line(message: impl fmt::Display) -> String {
    let message = message.to_string().replace('"', "");
    message.split_whitespace().collect::<Vec<_>>().join(" ")
}
