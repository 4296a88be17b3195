//! JPEG XL's boxes, and the first bits of its codestream (ISO/IEC 18181).

use std::ops::Range;

use brotli_decompressor::Decompressor;

use super::boxes::{Boxes, MediaBox};
use super::source::{ByteOrder, Source, after};
use super::{Container, Fault, Orientation, Size};
use crate::Format;

const CODESTREAM_SIGNATURE: &[u8] = b"\xFF\x0A";

/// The signature, the longest size header and the orientation fit in this.
const HEADER_LEN: usize = 16;

pub(super) fn preview_size(source: &mut Source, file: &Range<u64>) -> Result<Option<Size>, Fault> {
    let mut preview = Container::empty(Format::JpegXl);
    read(source, file.clone(), &mut preview).map(|()| preview.size)
}

/// Reads what is in `file`, which is a whole file or a DNG's preview.
pub(super) fn read(source: &mut Source, file: Range<u64>, container: &mut Container) -> Result<(), Fault> {
    let mut header = source.head(&file, HEADER_LEN as u64)?.to_vec();
    let mut outcome = Ok(());
    if header.starts_with(CODESTREAM_SIGNATURE) {
        container.add_picture([file]);
    } else {
        header.clear();
        outcome = read_boxes(source, Boxes(file), container, &mut header);
    }
    let header = header.strip_prefix(CODESTREAM_SIGNATURE).ok_or(Fault::CutShort)?;
    let mut bits = Bits { bytes: header, position: 0 };
    container.size = size(&mut bits)?;
    let has_orientation = bits.take(1)? == 0 && bits.take(1)? == 1;
    if has_orientation {
        container.orientation = Orientation::from_exif(1 + bits.take(3)?);
    }
    outcome
}

fn read_boxes(
    source: &mut Source,
    mut boxes: Boxes,
    container: &mut Container,
    header: &mut Vec<u8>,
) -> Result<(), Fault> {
    while let Some(MediaBox { mut kind, mut body }) = boxes.next(source)? {
        let is_packed = &kind == b"brob";
        if is_packed {
            kind = source.fields(body.start, 4)?.array()?;
            body = after(&body, 4);
        }
        let missing = (HEADER_LEN - header.len()) as u64;
        match &kind {
            b"jxlc" | b"jxlp" => {
                let piece = after(&body, if &kind == b"jxlp" { 4 } else { 0 });
                header.extend(source.head(&piece, missing)?);
                container.add_picture([piece]);
            }
            b"Exif" => {
                let outcome = data(source, body, is_packed).and_then(|data| container.add_exif_box(&data));
                container.problems.check("EXIF", outcome);
            }
            b"xml " => container.xmp.extend(container.problems.check("XMP", data(source, body, is_packed))),
            _ => {}
        }
    }
    Ok(())
}

fn data(source: &mut Source, body: Range<u64>, is_packed: bool) -> Result<Vec<u8>, Fault> {
    let data = source.read(body)?.to_vec();
    if is_packed { source.unpack(Decompressor::new(data.as_slice(), 4096)) } else { Ok(data) }
}

fn size(bits: &mut Bits) -> Result<Option<Size>, Fault> {
    const RATIOS: [(u64, u64); 7] = [(1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)];
    let is_small = bits.take(1)? == 1;
    let side = |bits: &mut Bits| {
        if is_small {
            return Ok(8 * (1 + bits.take(5)?));
        }
        let len = [9, 13, 18, 30][bits.take(2)? as usize];
        Ok(1 + bits.take(len)?)
    };
    let height = side(bits)?;
    let width = match bits.take(3)?.checked_sub(1).map(|index| RATIOS[index as usize]) {
        Some((across, down)) => height * across / down,
        None => side(bits)?,
    };
    Ok(Size::new(width, height))
}

/// Bits, least significant first.
struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Bits<'_> {
    fn take(&mut self, count: usize) -> Result<u64, Fault> {
        let (start, end) = (self.position, self.position + count);
        let bytes = self.bytes.get(start / 8..end.div_ceil(8)).ok_or(Fault::CutShort)?;
        self.position = end;
        Ok(ByteOrder::Little.number(bytes) >> (start % 8) & ((1 << count) - 1))
    }
}
