//! What tells one picture from another, wherever its file lies.

use std::fmt;
use std::fs::{self, File};
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::container::PictureData;
use crate::{Error, Format, decode};

/// How much is read at each of the start, the middle and the end of compressed image data.
const SAMPLE_BYTES: u64 = 32 << 10;
/// The byte after these is the orientation.
const HASH_BYTES: usize = 15;

/// A hash of a photo's image data and orientation.
///
/// It survives a move, a copy and an edit of any other metadata, the colour profile included. Of several frames or
/// pages, only the first need count. What follows a JPEG's image data, such as a gain map or a video, counts too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PhotoId([u8; 16]);

/// Text that is not a [`PhotoId`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a photo's id is 32 hexadecimal digits")]
pub struct ParseIdError;

impl PhotoId {
    /// Reads the file's headers and 96 KiB of its image data, which for a RAW is its largest JPEG preview.
    ///
    /// Samples could confuse uncompressed pictures, so all of those are read, and all of a RAW without one.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let status = fs::metadata(path)?;
        if !status.is_file() {
            return Err(Error::NotAFile);
        }
        Self::from_reader(File::open(path)?, status.len())
    }

    /// Like [`PhotoId::read`], from a file's content.
    pub fn of(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_reader(Cursor::new(bytes), bytes.len() as u64)
    }

    /// The id that [`PhotoId::to_bytes`] gave.
    pub const fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// The id as it is stored.
    pub const fn to_bytes(self) -> [u8; 16] {
        self.0
    }

    /// Whether the two differ at most in how they are turned.
    pub fn has_pixels_of(self, other: Self) -> bool {
        self.0[..HASH_BYTES] == other.0[..HASH_BYTES]
    }

    fn from_reader(mut file: impl Read + Seek, file_len: u64) -> Result<Self, Error> {
        decode::check_file(file_len)?;
        let (container, data) = PictureData::find(&mut file, file_len)?;
        // Some RAWs state their size only in metadata.
        let size = container.size.filter(|_| container.format != Format::Raw);
        let (width, height) = size.map_or((0, 0), |size| (size.width, size.height));
        let (len, mut hasher) = (data.len(), blake3::Hasher::new());
        for number in [width.into(), height.into(), len] {
            hasher.update(&number.to_le_bytes());
        }
        let (starts, part_len) = match data.is_compressed && len > 3 * SAMPLE_BYTES {
            true => (vec![0, (len - SAMPLE_BYTES) / 2, len - SAMPLE_BYTES], SAMPLE_BYTES),
            false => (vec![0], len),
        };
        for range in starts.into_iter().flat_map(|start| data.locate(start..start + part_len)) {
            file.seek(SeekFrom::Start(range.start))?;
            hasher.update_reader(file.by_ref().take(range.end - range.start))?;
        }
        let mut id = [container.orientation.to_exif(); _];
        hasher.finalize_xof().fill(&mut id[..HASH_BYTES]);
        Ok(Self(id))
    }
}

/// As 32 hexadecimal digits.
impl fmt::Display for PhotoId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl FromStr for PhotoId {
    type Err = ParseIdError;

    fn from_str(text: &str) -> Result<Self, ParseIdError> {
        let number = u128::from_str_radix(text, 16).ok().filter(|_| text.len() == 32 && !text.starts_with('+'));
        number.map(|number| Self(number.to_be_bytes())).ok_or(ParseIdError)
    }
}
