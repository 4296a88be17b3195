//! What tells one picture from another, wherever its file lies.

use std::fmt;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::container::{Container, end_of_jpeg_metadata};
use crate::{Error, Format, decode};

/// A hash of a photo's image data and orientation.
///
/// It survives a move or a copy, and in a JPEG or a RAW also an edit of the keywords.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PhotoId([u8; 16]);

impl PhotoId {
    /// Reads a JPEG from the end of its metadata, a RAW's largest preview, or all of any other file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let status = fs::metadata(path)?;
        if !status.is_file() {
            return Err(Error::NotAFile);
        }
        decode::check_file(status.len())?;
        let (mut file, all) = (File::open(path)?, 0..status.len());
        let container = Container::read(&mut file)?;
        let picture = match (container.format, container.previews.last()) {
            (Format::Jpeg, _) => end_of_jpeg_metadata(&mut file, &all).unwrap_or(0)..all.end,
            // A stripped RAW has the same few pixels in place of every preview.
            (Format::Raw, Some(preview)) if preview.size.area() >= 160 * 120 => preview.range.clone(),
            _ => all,
        };
        file.seek(SeekFrom::Start(picture.start))?;
        let (mut hasher, mut id) = (blake3::Hasher::new(), [0; _]);
        hasher.update(&[container.orientation.to_exif()]).update_reader(file.take(picture.end - picture.start))?;
        hasher.finalize_xof().fill(&mut id);
        Ok(Self(id))
    }
}

/// As 32 hexadecimal digits.
impl fmt::Display for PhotoId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(bytes: &[u8]) -> PhotoId {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes).unwrap();
        PhotoId::read(file.path()).unwrap()
    }

    #[test]
    fn a_jpeg_keeps_its_id_until_its_picture_changes() {
        let plain = include_bytes!("../tests/pictures/cards/plain.jpg");
        let commented = [&plain[..2], b"\xFF\xFE\0\x05dog", &plain[2..]].concat();
        assert_eq!(id(plain), id(&commented));

        let mut retouched = plain.to_vec();
        retouched[plain.len() / 2] ^= 1;
        assert_ne!(id(plain), id(&retouched));
    }
}
