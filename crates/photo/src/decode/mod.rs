//! From a file's bytes to the pixels that an encoder needs.
//!
//! A format's decoder feeds rows to a [`resize::Resizer`]. Colour and orientation come last, when the picture is
//! small and they cost almost nothing.

mod budget;
mod colour;
mod jpeg;
mod png;
mod raster;
mod resize;
mod target;

use std::{fs, panic, path::Path};

use crate::{Error, Format, Need, Pixels};
use colour::Colour;
use raster::Raster;
use target::Target;

/// What a decoder returns: resized, but still in the file's colours and orientation.
struct Picture {
    raster: Raster,
    colour: Colour,
}

pub(crate) fn file(path: &Path, need: Need) -> Result<Pixels, Error> {
    bytes(&fs::read(path)?, need)
}

pub(crate) fn bytes(bytes: &[u8], need: Need) -> Result<Pixels, Error> {
    if bytes.is_empty() {
        return Err(Error::Empty);
    }
    let format = Format::sniff(bytes).ok_or(Error::NotAPhoto)?;
    let target = Target::new(need, jpeg::orientation(bytes).unwrap_or(1))?;
    panic::catch_unwind(|| {
        let Picture { raster, colour } = match format {
            Format::Jpeg => jpeg::decode(bytes, &target),
            Format::Png => png::decode(bytes, &target),
            _ => Err(Error::unsupported(format, "no decoder")),
        }?;
        target.finish(&colour.to_srgb(raster))
    })
    .unwrap_or_else(|_| Err(Error::damaged(format, "its decoder gave up")))
}
