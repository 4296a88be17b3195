//! Chooses among the previews that a file embeds.

use super::{Input, Picture, Target, jpeg, jxl, raster::Size, tiff};
use crate::{
    Error, Format,
    container::{Container, Preview},
};

/// Programs that strip a RAW file leave a preview of a few pixels in its place.
const SMALLEST_USABLE: Size = Size { width: 64, height: 64 };

/// A JPEG file, through its multi-picture preview if it has one that serves.
pub(super) fn or_jpeg(
    input: &mut dyn Input,
    len: u64,
    container: &Container,
    target: &Target,
) -> Result<Picture, Error> {
    let main = jpeg::Header::read(input, 0..len)?;
    let preview = stand_in(&container.previews, main.size, target);
    if let Some(Ok(Picture { raster, .. })) = preview.map(|preview| decode(input, preview, target)) {
        // A preview has the main picture's colours but no profile of its own.
        let colour = main.colour;
        return Ok(Picture { raster, colour });
    }
    main.decode(input, target)
}

/// A RAW file: the smallest preview that serves, else the largest that can be decoded.
pub(super) fn of_raw(input: &mut dyn Input, container: &Container, target: &Target) -> Result<Picture, Error> {
    let previews = &container.previews;
    let largest = previews.last().map(|preview| Size::from(preview.size));
    let smaller = largest.and_then(|largest| stand_in(previews, largest, target));
    let mut failure = None;
    let usable = previews.iter().filter(|preview| Size::from(preview.size).covers(SMALLEST_USABLE));
    for preview in smaller.into_iter().chain(usable.rev()) {
        match decode(input, preview, target) {
            Ok(picture) => return Ok(picture),
            Err(error) => failure = Some(error),
        }
    }
    // NEF and DNG begin with a small plain picture, which is all that some have.
    input.rewind()?;
    tiff::decode_thumbnail(input, target).map_err(|_| failure.unwrap_or(Error::NoPreview))
}

/// The smallest preview that is large enough. One of another shape is padded with bars, or older than a crop.
fn stand_in<'a>(previews: &'a [Preview], full: Size, target: &Target) -> Option<&'a Preview> {
    previews.iter().find(|preview| {
        let size = Size::from(preview.size);
        size.has_shape_of(full) && target.accepts(size, full)
    })
}

fn decode(input: &mut dyn Input, preview: &Preview, target: &Target) -> Result<Picture, Error> {
    match preview.format {
        Format::JpegXl => jxl::decode(input, preview.range.clone(), target),
        _ => jpeg::Header::read(input, preview.range.clone())?.decode(input, target),
    }
}
