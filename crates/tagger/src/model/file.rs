//! The model file: named, versioned sections.
//!
//! ```text
//! "Tagwright model\n"   version: u32   length of the rest: u64
//! the sections, in postcard's encoding: a list of (name, version, bytes)
//! BLAKE3 of the sections
//! ```
//!
//! Numbers are little-endian. A reader passes over sections that it does not know.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;

use memmap2::Mmap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::atomic;

const MAGIC: &[u8; 16] = b"Tagwright model\n";
const VERSION: u32 = 1;
/// The bytes before the sections.
const HEADER: usize = MAGIC.len() + size_of::<u32>() + size_of::<u64>();

/// Why a model file could not be read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ModelError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is not a Tagwright model. `tagwright train` makes one")]
    NotAModel,
    #[error("it is cut off. Copy it or train it again")]
    CutOff,
    #[error("it is damaged. Copy it or train it again")]
    Damaged,
    #[error("a newer Tagwright made it ({0}). Update Tagwright, or train it again")]
    Newer(String),
    #[error("it was trained with the encoder {trained}, but this Tagwright has {present}. Train it again")]
    OtherEncoder { trained: String, present: String },
}

/// The name and version of a section.
#[derive(Clone, Copy)]
pub struct Section(pub &'static str, pub u32);

/// Sections on their way into a file.
#[derive(Default)]
pub struct Writer(Vec<(&'static str, u32, Vec<u8>)>);

impl Writer {
    pub fn add_bytes(&mut self, Section(name, version): Section, bytes: Vec<u8>) {
        self.0.push((name, version, bytes));
    }

    pub fn add(&mut self, section: Section, value: &impl Serialize) -> io::Result<()> {
        postcard::to_allocvec(value).map(|bytes| self.add_bytes(section, bytes)).map_err(io::Error::other)
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        let sections = postcard::to_allocvec(&self.0).map_err(io::Error::other)?;
        let (rest, checksum) = ((sections.len() + blake3::OUT_LEN) as u64, blake3::hash(&sections));
        let parts = [&MAGIC[..], &VERSION.to_le_bytes(), &rest.to_le_bytes(), &sections, checksum.as_bytes()];
        atomic::write_durably(path, |file| parts.iter().try_for_each(|part| file.write_all(part)))
    }
}

/// The sections of a file that is whole.
pub struct Reader {
    file: Mmap,
    sections: Range<usize>,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self, ModelError> {
        let mut file = File::open(path)?;
        let mut take = |len: u64| {
            let mut bytes = Vec::new();
            (&mut file).take(len).read_to_end(&mut bytes).map(|_| bytes)
        };
        let magic = take(MAGIC.len() as u64)?;
        if magic.is_empty() || !MAGIC.starts_with(&magic) {
            return Err(ModelError::NotAModel);
        }
        let version = u32::from_le_bytes(take(4)?.try_into().map_err(|_| ModelError::CutOff)?);
        if version > VERSION {
            return Err(ModelError::Newer(format!("the file has version {version}")));
        }
        let rest = u64::from_le_bytes(take(8)?.try_into().map_err(|_| ModelError::CutOff)?);
        // SAFETY: a model is replaced whole, never changed in place, and the map lasts only while it is loaded.
        let file = unsafe { Mmap::map(&file)? };
        let rest = file.get(HEADER..).and_then(|all| all.get(..rest.try_into().ok()?)).ok_or(ModelError::CutOff)?;
        let (sections, checksum) = rest.split_last_chunk().ok_or(ModelError::Damaged)?;
        if blake3::Hasher::new().update_rayon(sections).finalize() != blake3::Hash::from_bytes(*checksum) {
            return Err(ModelError::Damaged);
        }
        Ok(Self { sections: HEADER..HEADER + sections.len(), file })
    }

    pub fn bytes(&self, Section(name, known): Section) -> Result<&[u8], ModelError> {
        let sections: Vec<(&str, u32, &[u8])> =
            postcard::from_bytes(&self.file[self.sections.clone()]).map_err(|_| ModelError::Damaged)?;
        match sections.into_iter().find(|section| section.0 == name) {
            Some((_, version, bytes)) if version == known => Ok(bytes),
            Some((_, version, _)) if version > known => {
                Err(ModelError::Newer(format!("its section `{name}` has version {version}")))
            }
            _ => Err(ModelError::Damaged),
        }
    }

    pub fn get<T: DeserializeOwned>(&self, section: Section) -> Result<T, ModelError> {
        postcard::from_bytes(self.bytes(section)?).map_err(|_| ModelError::Damaged)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn every_cut_and_every_changed_byte_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut writer) = (folder.path().join("model"), Writer::default());
        writer.add(Section("unknown", 7), &"passed over").unwrap();
        writer.add(Section("numbers", 2), &[1.5f32, -2.0]).unwrap();
        writer.save(&path).unwrap();
        let read = |version| Reader::open(&path)?.get::<[f32; 2]>(Section("numbers", version));
        assert_eq!(read(2).unwrap(), [1.5, -2.0]);
        assert!(matches!(read(1), Err(ModelError::Newer(_))));

        let whole = fs::read(&path).unwrap();
        for at in 1..whole.len() {
            fs::write(&path, &whole[..at]).unwrap();
            assert!(matches!(read(2), Err(ModelError::CutOff)), "cut at {at}");
            let mut changed = whole.clone();
            changed[at] ^= 0x10;
            fs::write(&path, changed).unwrap();
            assert!(read(2).is_err(), "changed at {at}");
        }
    }
}
