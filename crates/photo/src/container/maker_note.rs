//! A camera maker's private EXIF directory, for the previews and lenses that only it names.

use std::ops::Range;

use super::Fault;
use super::exif::{EXIF_DIRECTORY, Exif, first_directory, tag};
use super::ifd::{Directory, Entry, Tiff};
use super::source::{ByteOrder, Source, after};
use super::tiff::JPEG_OFFSET_AND_LENGTH;

const MAKER_NOTE: u16 = 0x927C;

const CANON_LENS_MODEL: u16 = 0x0095;
const NIKON_LENS_SPECIFICATION: u16 = 0x0084;
const NIKON_PREVIEW_DIRECTORY: u16 = 0x0011;
const OLYMPUS_CAMERA_SETTINGS: u16 = 0x2020;
const OLYMPUS_OFFSET_AND_LENGTH: [u16; 2] = [0x0101, 0x0102];
const PENTAX_OFFSET_AND_LENGTH: [u16; 2] = [0x0004, 0x0003];

enum Maker {
    Canon,
    Nikon,
    Olympus,
    Pentax,
}

pub(super) struct MakerNote {
    maker: Maker,
    tiff: Tiff,
    directory: Directory,
}

impl MakerNote {
    /// The note under `main`. Notes are undocumented and editors often break them, so one that
    /// cannot be read counts as none.
    pub fn find(source: &mut Source, file: &Tiff, main: &Directory, exif: &Exif) -> Option<Self> {
        let directory = file.child(source, main, EXIF_DIRECTORY).ok()??;
        Self::open(source, file, &directory.entry(MAKER_NOTE)?.range, exif).ok()?
    }

    fn open(source: &mut Source, file: &Tiff, note: &Range<u64>, exif: &Exif) -> Result<Option<Self>, Fault> {
        let header: [u8; 16] = source.fields(note.start, 16)?.array()?;
        // A note's offsets count from its own start or from the file's, and some state a byte order.
        let layout = |base, mark_at: usize| {
            let order = ByteOrder::from_mark(&header[mark_at..mark_at + 2]).unwrap_or(file.order);
            Tiff { base, order, ..*file }
        };
        let in_file = note.start.saturating_sub(file.base);
        let (maker, tiff, offset) = match header {
            _ if header.starts_with(b"Nikon\0\x02") => {
                let (tiff, directory) = first_directory(source, after(note, 10))?;
                return Ok(Some(Self { maker: Maker::Nikon, tiff, directory }));
            }
            _ if header.starts_with(b"OLYMP\0") => (Maker::Olympus, *file, in_file + 8),
            _ if header.starts_with(b"OLYMPUS\0") => (Maker::Olympus, layout(note.start, 8), 12),
            _ if header.starts_with(b"OM SYSTEM\0") => (Maker::Olympus, layout(note.start, 12), 16),
            _ if header.starts_with(b"AOC\0") => (Maker::Pentax, layout(file.base, 4), in_file + 6),
            _ if header.starts_with(b"PENTAX \0") => (Maker::Pentax, layout(note.start, 8), 10),
            _ if exif.is_by(b"Canon") => (Maker::Canon, *file, in_file),
            // Nikon's first cameras wrote no header.
            _ if exif.is_by(b"NIKON") && !header.starts_with(b"Nikon") => (Maker::Nikon, *file, in_file),
            _ => return Ok(None),
        };
        Ok(Some(Self { maker, tiff, directory: tiff.directory(source, offset)? }))
    }

    pub fn preview(&self, source: &mut Source) -> Option<Range<u64>> {
        let (child, tags) = match self.maker {
            Maker::Canon => return None,
            Maker::Pentax => {
                return self.tiff.pointed_range(source, &self.directory, PENTAX_OFFSET_AND_LENGTH);
            }
            Maker::Nikon => (NIKON_PREVIEW_DIRECTORY, JPEG_OFFSET_AND_LENGTH),
            Maker::Olympus => (OLYMPUS_CAMERA_SETTINGS, OLYMPUS_OFFSET_AND_LENGTH),
        };
        let child = self.tiff.child(source, &self.directory, child).ok()??;
        self.tiff.pointed_range(source, &child, tags)
    }

    /// The entry for the lens, and the tag that EXIF has had for the same thing since 2010.
    pub fn lens(&self) -> Option<(u16, &Entry)> {
        match self.maker {
            Maker::Canon => Some((tag::LENS_MODEL, self.directory.entry(CANON_LENS_MODEL)?)),
            Maker::Nikon => Some((tag::LENS_SPECIFICATION, self.directory.entry(NIKON_LENS_SPECIFICATION)?)),
            Maker::Olympus | Maker::Pentax => None,
        }
    }
}
