//! The previews that only a camera maker's private EXIF directory points to.

use std::ops::Range;

use super::Fault;
use super::exif::{EXIF_DIRECTORY, first_directory};
use super::ifd::{Directory, Tiff};
use super::source::{ByteOrder, Source, after};
use super::tiff::JPEG_OFFSET_AND_LENGTH;

const MAKER_NOTE: u16 = 0x927C;

const NIKON_PREVIEW_DIRECTORY: u16 = 0x0011;
const OLYMPUS_CAMERA_SETTINGS: u16 = 0x2020;
const OLYMPUS_OFFSET_AND_LENGTH: [u16; 2] = [0x0101, 0x0102];
const PENTAX_OFFSET_AND_LENGTH: [u16; 2] = [0x0004, 0x0003];

type Found = Result<Option<Range<u64>>, Fault>;

pub(super) fn preview(source: &mut Source, file: &Tiff, main: &Directory) -> Found {
    let exif = file.child(source, main, EXIF_DIRECTORY)?;
    let Some(note) = exif.as_ref().and_then(|exif| exif.entry(MAKER_NOTE)) else {
        return Ok(None);
    };
    let note = note.range.clone();
    let header: [u8; 16] = source.fields(note.start, 16)?.array()?;
    // A note's offsets count from its own start or from the file's, and some state a byte order.
    let layout = |base, mark_at: usize| {
        let order = ByteOrder::from_mark(&header[mark_at..mark_at + 2]).unwrap_or(file.order);
        Tiff {
            base,
            order,
            ..*file
        }
    };
    let in_file = note.start.saturating_sub(file.base);
    if header.starts_with(b"Nikon\0\x02") {
        let (tiff, directory) = first_directory(source, after(&note, 10))?;
        in_child(
            source,
            &tiff,
            &directory,
            NIKON_PREVIEW_DIRECTORY,
            JPEG_OFFSET_AND_LENGTH,
        )
    } else if header.starts_with(b"OLYMP\0") {
        olympus(source, file, in_file + 8)
    } else if header.starts_with(b"OLYMPUS\0") {
        olympus(source, &layout(note.start, 8), 12)
    } else if header.starts_with(b"OM SYSTEM\0") {
        olympus(source, &layout(note.start, 12), 16)
    } else if header.starts_with(b"AOC\0") {
        pentax(source, &layout(file.base, 4), in_file + 6)
    } else if header.starts_with(b"PENTAX \0") {
        pentax(source, &layout(note.start, 8), 10)
    } else {
        Ok(None)
    }
}

fn olympus(source: &mut Source, note: &Tiff, offset: u64) -> Found {
    let directory = note.directory(source, offset)?;
    in_child(
        source,
        note,
        &directory,
        OLYMPUS_CAMERA_SETTINGS,
        OLYMPUS_OFFSET_AND_LENGTH,
    )
}

fn pentax(source: &mut Source, note: &Tiff, offset: u64) -> Found {
    let directory = note.directory(source, offset)?;
    Ok(note.pointed_range(source, &directory, PENTAX_OFFSET_AND_LENGTH))
}

fn in_child(
    source: &mut Source,
    note: &Tiff,
    parent: &Directory,
    child: u16,
    tags: [u16; 2],
) -> Found {
    let child = note.child(source, parent, child)?;
    Ok(child.and_then(|child| note.pointed_range(source, &child, tags)))
}
