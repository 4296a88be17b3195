//! From a file to the pixels that an encoder needs.
//!
//! A format's decoder feeds rows to a [`resize::Resizer`]. Colour and orientation come last, when the picture is
//! small and they cost almost nothing.

mod budget;
mod centre;
mod colour;
mod gif;
mod hdr;
mod heif;
mod jpeg;
mod jxl;
mod png;
mod preview;
mod raster;
mod resize;
mod target;
mod tiff;
mod webp;
mod ycbcr;

use std::{
    io::{BufRead, Read, Seek, SeekFrom},
    ops::Range,
    panic::{self, AssertUnwindSafe},
};

use crate::{Error, Format, Pixels, container::Container};
pub(crate) use budget::check_file;
use colour::Colour;
use raster::{Layout, Raster, Size};
pub(crate) use target::Target;

/// A file, or its content in memory.
pub(crate) trait Input: BufRead + Seek {}
impl<T: BufRead + Seek> Input for T {}

/// What a decoder returns: resized and opaque, but still in the file's colours and orientation.
struct Picture {
    raster: Raster,
    colour: Colour,
}

pub(crate) fn photo(input: &mut dyn Input, target: Target) -> Result<Pixels, Error> {
    let len = input.seek(SeekFrom::End(0))?;
    check_file(len)?;
    let container = Container::read(&mut *input)?;
    let target = target.oriented(container.orientation);
    input.rewind()?;
    // Nothing that a decoder touches is used again after it has panicked.
    let picture = panic::catch_unwind(AssertUnwindSafe(|| match container.format {
        Format::Jpeg => preview::or_jpeg(input, len, &container, &target),
        Format::Png => png::decode(input, &target),
        Format::WebP => webp::decode(input, len, &container, &target),
        Format::Gif => gif::decode(input, &target),
        Format::Tiff => tiff::decode(input, &target),
        Format::Heif | Format::Avif => heif::decode(input, &container, &target),
        Format::JpegXl => jxl::decode(input, 0..len, &target),
        Format::Raw => preview::of_raw(input, &container, &target),
    }));
    let gave_up = |_| Error::damaged(container.format, "its decoder gave up");
    let Picture { raster, colour } = picture.map_err(gave_up)??;
    target.finish(&colour.to_srgb(raster))
}

/// What [`photo`] makes of a lossless file of these pixels.
pub(crate) fn pixels(pixels: &Pixels, target: Target) -> Result<Pixels, Error> {
    let size = Size::new(pixels.width(), pixels.height());
    let _memory = target.reserve(size, 0)?;
    let mut resizer = target.resizer(size, Layout::Rgb);
    resizer.push(pixels.rgb());
    target.finish(&resizer.finish())
}

/// Reads and joins `ranges`, whose length the caller has checked.
fn read_ranges(input: &mut dyn Input, ranges: &[Range<u64>], format: Format) -> Result<Vec<u8>, Error> {
    let len = total_len(ranges);
    let mut bytes = Vec::with_capacity(len as usize);
    for range in ranges {
        input.seek(SeekFrom::Start(range.start))?;
        input.take(range.end - range.start).read_to_end(&mut bytes)?;
    }
    if (bytes.len() as u64) < len {
        return Err(Error::Truncated(format));
    }
    Ok(bytes)
}

fn total_len(ranges: &[Range<u64>]) -> u64 {
    let lens = ranges.iter().map(|range| range.end - range.start);
    lens.fold(0, u64::saturating_add)
}
