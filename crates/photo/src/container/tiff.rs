//! TIFF, and the RAW formats that are built on it: CR2, NEF, ARW, RW2, ORF, PEF and DNG.

use std::collections::VecDeque;
use std::ops::Range;

use super::exif::first_directory;
use super::ifd::{Directory, Tiff};
use super::maker_note::MakerNote;
use super::picture::{MAX_PIECES, PictureData};
use super::source::Source;
use super::{Container, Fault, Size, jpeg};
use crate::Format;

const SUBFILE_TYPE: u16 = 0x00FE;
const IMAGE_WIDTH: u16 = 0x0100;
const IMAGE_HEIGHT: u16 = 0x0101;
const BITS_PER_SAMPLE: u16 = 0x0102;
const COMPRESSION: u16 = 0x0103;
const PHOTOMETRIC: u16 = 0x0106;
const STRIP_OFFSETS: u16 = 0x0111;
const STRIP_BYTE_COUNTS: u16 = 0x0117;
const COLOUR_MAP: u16 = 0x0140;
const TILE_OFFSETS: u16 = 0x0144;
const TILE_BYTE_COUNTS: u16 = 0x0145;
const SUB_DIRECTORIES: u16 = 0x014A;
const JPEG_TABLES: u16 = 0x015B;
pub(super) const JPEG_OFFSET_AND_LENGTH: [u16; 2] = [0x0201, 0x0202];

/// A RAW has about five; the limit ends chains that loop.
const MAX_DIRECTORIES: usize = 32;

pub(super) fn read(source: &mut Source, container: &mut Container) -> Result<(), Fault> {
    let (tiff, main) = first_directory(source, source.all())?;
    container.add_directories(source, &tiff, &main);
    if container.format == Format::Raw || is_raw(source, &tiff, &main) {
        container.format = Format::Raw;
        return read_raw(source, tiff, main, container);
    }
    container.size = image_size(source, &main);
    Ok(())
}

/// The first page's strips or tiles, after the values that say what their bytes mean.
pub(super) fn first_picture(source: &mut Source) -> Option<PictureData> {
    const UNCOMPRESSED: u64 = 1;
    const PACK_BITS: u64 = 32773;
    let (tiff, main) = first_directory(source, source.all()).ok()?;
    let meanings = [BITS_PER_SAMPLE, PHOTOMETRIC, COLOUR_MAP, JPEG_TABLES].map(|tag| main.entry(tag));
    let meanings = meanings.into_iter().flatten().map(|entry| entry.range.clone());
    Some(PictureData {
        pieces: meanings.chain(chunks(source, &tiff, &main)?).collect(),
        is_compressed: !matches!(main.number(source, COMPRESSION), None | Some(UNCOMPRESSED | PACK_BITS)),
    })
}

/// The strips or tiles of every directory.
pub(super) fn all_pictures(source: &mut Source) -> Option<Vec<Range<u64>>> {
    let (tiff, main) = first_directory(source, source.all()).ok()?;
    let directories = all_directories(source, &tiff, main);
    let pictures = directories.iter().filter_map(|directory| chunks(source, &tiff, directory));
    Some(pictures.flatten().take(MAX_PIECES).collect())
}

fn chunks(source: &mut Source, tiff: &Tiff, directory: &Directory) -> Option<Vec<Range<u64>>> {
    let mut value = |tag| directory.entry(tag)?.value(source, 8 * MAX_PIECES as u64).ok();
    let kinds = [[TILE_OFFSETS, TILE_BYTE_COUNTS], [STRIP_OFFSETS, STRIP_BYTE_COUNTS]];
    let (offsets, lens) = kinds.into_iter().find_map(|[offsets, lens]| value(offsets).zip(value(lens)))?;
    let chunks = offsets.numbers().zip(lens.numbers()).map(|(offset, len)| tiff.locate(offset as u64, len as u64));
    Some(chunks.take(MAX_PIECES).collect())
}

/// NEF, ARW, PEF and DNG begin like any TIFF.
fn is_raw(source: &mut Source, tiff: &Tiff, main: &Directory) -> bool {
    const DNG_VERSION: u16 = 0xC612;
    const COLOUR_FILTER_ARRAY: u64 = 32803;
    const LINEAR_RAW: u64 = 34892;
    let is_sensor_data = |source: &mut Source, directory: &Directory| {
        matches!(directory.number(source, PHOTOMETRIC), Some(COLOUR_FILTER_ARRAY | LINEAR_RAW))
    };
    let has = |tag| main.entry(tag).is_some();
    // Sony's first directory has a preview and no picture of its own.
    let is_sonys = !has(IMAGE_WIDTH) && has(JPEG_OFFSET_AND_LENGTH[0]);
    // A TIFF that was developed from a DNG may have had all its tags copied.
    let is_dng = has(DNG_VERSION) && (has(SUB_DIRECTORIES) || !has(IMAGE_WIDTH));
    is_sonys
        || is_dng
        || is_sensor_data(source, main)
        || main
            .numbers(source, SUB_DIRECTORIES)
            .into_iter()
            .any(|offset| tiff.directory(source, offset).is_ok_and(|directory| is_sensor_data(source, &directory)))
}

/// A RAW's size is the sensor's, and its pictures are its previews.
fn read_raw(source: &mut Source, tiff: Tiff, main: Directory, container: &mut Container) -> Result<(), Fault> {
    match source.head(&source.all(), 10)? {
        [b'I', b'I', b'U', ..] => return read_panasonic(source, &main, container),
        // A CR2's first directory describes a preview without saying so.
        [.., b'C', b'R'] => container.size = container.exif.size(),
        _ => {}
    }
    let note = MakerNote::find(source, &tiff, &main, &container.exif);
    if let Some(preview) = note.and_then(|note| note.preview(source)) {
        container.add_preview(source, preview);
    }
    for directory in all_directories(source, &tiff, main) {
        let subfile_type = directory.number(source, SUBFILE_TYPE).unwrap_or(0);
        if subfile_type == 0 && container.size.is_none() {
            container.size = image_size(source, &directory);
        }
        // Other bits mark transparency, depth and semantic masks.
        if subfile_type & 0xFFFF <= 1
            && let Some(preview) = preview_range(source, &tiff, &directory)
        {
            container.add_preview(source, preview);
        }
    }
    container.size = container.size.or(container.exif.size());
    Ok(())
}

/// The chain that starts at `main`, and the directories under each, as far as they can be read.
fn all_directories(source: &mut Source, tiff: &Tiff, main: Directory) -> Vec<Directory> {
    let mut found = Vec::new();
    let mut pending = VecDeque::from([main]);
    while let Some(directory) = pending.pop_front() {
        let mut offsets = directory.numbers(source, SUB_DIRECTORIES);
        offsets.push(directory.next);
        found.push(directory);
        let room = MAX_DIRECTORIES - found.len() - pending.len();
        let offsets = offsets.into_iter().filter(|&offset| offset > 0).take(room);
        pending.extend(offsets.filter_map(|offset| tiff.directory(source, offset).ok()));
    }
    found
}

fn image_size(source: &mut Source, directory: &Directory) -> Option<Size> {
    Size::new(directory.number(source, IMAGE_WIDTH)?, directory.number(source, IMAGE_HEIGHT)?)
}

/// Where a directory's picture is, if it is one whole JPEG or JPEG XL and not sensor data.
fn preview_range(source: &mut Source, tiff: &Tiff, directory: &Directory) -> Option<Range<u64>> {
    const YCBCR: u64 = 6;
    const JPEG_XL: u64 = 52546;
    tiff.pointed_range(source, directory, JPEG_OFFSET_AND_LENGTH).or_else(|| {
        let is_jpeg = matches!(directory.number(source, COMPRESSION), Some(6 | 7 | JPEG_XL));
        let is_picture = directory.number(source, PHOTOMETRIC).is_none_or(|colours| colours <= YCBCR);
        let is_whole = directory.numbers(source, STRIP_OFFSETS).len() == 1;
        let strip = tiff.pointed_range(source, directory, [STRIP_OFFSETS, STRIP_BYTE_COUNTS]);
        strip.filter(|_| is_jpeg && is_picture && is_whole)
    })
}

/// RW2 has tags of its own, and keeps most of its EXIF in the preview.
fn read_panasonic(source: &mut Source, main: &Directory, container: &mut Container) -> Result<(), Fault> {
    const SENSOR_BORDERS: [u16; 4] = [4, 5, 6, 7];
    const PREVIEWS: [u16; 2] = [0x002E, 0x0127];
    let [top, left, bottom, right] = SENSOR_BORDERS.map(|tag| main.number(source, tag).unwrap_or(0));
    container.size = Size::new(right.saturating_sub(left), bottom.saturating_sub(top));
    let previews = PREVIEWS.map(|tag| main.entry(tag).map(|entry| entry.range.clone()));
    for preview in previews.iter().flatten() {
        container.add_preview(source, preview.clone());
    }
    let [with_exif, _] = previews;
    with_exif.map_or(Ok(()), |preview| jpeg::read(source, preview, container))
}
