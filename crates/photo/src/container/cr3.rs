//! Canon's CR3: boxes, with each EXIF directory in one of its own.

use std::ops::Range;

use super::boxes::{Boxes, MediaBox};
use super::exif::first_directory;
use super::source::{Source, after};
use super::{Container, Fault};

const CANON_UUID: u128 = 0x85c0b687_820f_11e0_8111_f4ce462b6a48;
const PREVIEW_UUID: u128 = 0xeaf42b5e_1c98_4b88_b9fb_b7dc406e4d16;
const XMP_UUID: u128 = 0xbe7acfcb_97a9_42e8_9c71_999491e3afac;

pub(super) fn read(source: &mut Source, container: &mut Container) -> Result<(), Fault> {
    let movie = Boxes(source.all()).find(source, b"moov")?.ok_or(Fault::CutShort)?;
    let outcome =
        read_extensions(source, movie, container).and_then(|()| read_extensions(source, source.all(), container));
    container.size = container.exif.size();
    outcome
}

fn read_extensions(source: &mut Source, within: Range<u64>, container: &mut Container) -> Result<(), Fault> {
    let mut boxes = Boxes(within);
    while let Some(body) = boxes.find(source, b"uuid")? {
        let content = after(&body, 16);
        match u128::from_be_bytes(source.fields(body.start, 16)?.array()?) {
            CANON_UUID => read_canon_boxes(source, content, container)?,
            PREVIEW_UUID => read_canon_boxes(source, after(&content, 8), container)?,
            XMP_UUID => container.add_xmp(source, content),
            _ => {}
        }
    }
    Ok(())
}

fn read_canon_boxes(source: &mut Source, within: Range<u64>, container: &mut Container) -> Result<(), Fault> {
    let mut boxes = Boxes(within);
    while let Some(MediaBox { kind, body }) = boxes.next(source)? {
        match &kind {
            b"CMT1" | b"CMT2" => container.add_exif(source, body),
            b"CMT4" => {
                if let Some((_, gps)) = container.problems.check("EXIF", first_directory(source, body)) {
                    container.add_values(source, &gps, true);
                }
            }
            b"THMB" | b"PRVW" => container.add_preview(source, after(&body, 16)),
            _ => {}
        }
    }
    Ok(())
}
