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
use std::io::{self, Write};
use std::path::Path;

use memmap2::Mmap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

const MAGIC: &[u8; 16] = b"Tagwright model\n";
const VERSION: u32 = 1;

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
pub struct Writer(Vec<(&'static str, u32, ByteBuf)>);

impl Writer {
    pub fn add_bytes(&mut self, Section(name, version): Section, bytes: Vec<u8>) {
        self.0.push((name, version, bytes.into()));
    }

    pub fn add(&mut self, section: Section, value: &impl Serialize) -> io::Result<()> {
        postcard::to_allocvec(value).map(|bytes| self.add_bytes(section, bytes)).map_err(io::Error::other)
    }

    pub fn write(&self, output: &mut impl Write) -> io::Result<()> {
        let sections = postcard::to_allocvec(&self.0).map_err(io::Error::other)?;
        let (rest, checksum) = ((sections.len() + blake3::OUT_LEN) as u64, blake3::hash(&sections));
        let parts = [&MAGIC[..], &VERSION.to_le_bytes(), &rest.to_le_bytes(), &sections, checksum.as_bytes()];
        parts.iter().try_for_each(|part| output.write_all(part))
    }
}

/// The content of a file, which is not read until it is needed.
pub fn map(path: &Path) -> Result<Mmap, ModelError> {
    let file = File::open(path)?;
    if !file.metadata()?.is_file() {
        return Err(ModelError::NotAModel);
    }
    // SAFETY: a model is replaced whole, never changed in place, and the map lasts only while it is loaded.
    Ok(unsafe { Mmap::map(&file)? })
}

/// The sections of a file that is whole.
pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    pub fn new(file: &'a [u8]) -> Result<Self, ModelError> {
        let (magic, rest) = file.split_at(MAGIC.len().min(file.len()));
        if magic.is_empty() || !MAGIC.starts_with(magic) {
            return Err(ModelError::NotAModel);
        }
        let (version, rest) = rest.split_first_chunk().ok_or(ModelError::CutOff)?;
        let version = u32::from_le_bytes(*version);
        if version > VERSION {
            return Err(ModelError::Newer(format!("the file has version {version}")));
        }
        let (len, rest) = rest.split_first_chunk().ok_or(ModelError::CutOff)?;
        let rest = u64::from_le_bytes(*len).try_into().ok().and_then(|len: usize| rest.get(..len));
        let (sections, checksum) = rest.ok_or(ModelError::CutOff)?.split_last_chunk().ok_or(ModelError::Damaged)?;
        if blake3::Hasher::new().update_rayon(sections).finalize() != blake3::Hash::from_bytes(*checksum) {
            return Err(ModelError::Damaged);
        }
        Ok(Self(sections))
    }

    pub fn bytes(&self, Section(name, known): Section) -> Result<&[u8], ModelError> {
        let sections: Vec<(&str, u32, &[u8])> = postcard::from_bytes(self.0).map_err(|_| ModelError::Damaged)?;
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
    use super::*;

    #[test]
    fn every_cut_and_every_changed_byte_is_noticed() {
        let (mut whole, mut writer) = (Vec::new(), Writer::default());
        writer.add(Section("unknown", 7), &"passed over").unwrap();
        writer.add(Section("numbers", 2), &[1.5f32, -2.0]).unwrap();
        writer.write(&mut whole).unwrap();
        let read = |file: &[u8], version| Reader::new(file)?.get::<[f32; 2]>(Section("numbers", version));
        assert_eq!(read(&whole, 2).unwrap(), [1.5, -2.0]);
        assert!(matches!(read(&whole, 1), Err(ModelError::Newer(_))));

        for at in 1..whole.len() {
            assert!(matches!(read(&whole[..at], 2), Err(ModelError::CutOff)), "cut at {at}");
            let mut changed = whole.clone();
            changed[at] ^= 0x10;
            assert!(read(&changed, 2).is_err(), "changed at {at}");
        }
    }
}
