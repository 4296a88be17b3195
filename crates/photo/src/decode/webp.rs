//! WebP. An animation gives its first frame.

use image_webp::{DecodingError, WebPDecoder};

use super::{
    Colour, Input, Picture, Target,
    raster::{Layout, Size},
    resize::Resizer,
};
use crate::{Error, Format};

const MAX_PROFILE_BYTES: usize = 16 << 20;

pub(super) fn decode(input: &mut dyn Input, target: &Target) -> Result<Picture, Error> {
    let mut decoder = WebPDecoder::new(input).map_err(failure)?;
    decoder.set_memory_limit(MAX_PROFILE_BYTES);
    let (width, height) = decoder.dimensions();
    let size = Size::new(width, height);
    // The result and the codec's own copy; an animation also has a canvas.
    let bytes_per_pixel = if decoder.is_animated() { 14 } else { 8 };
    let _memory = target.reserve(size, size.area() * bytes_per_pixel)?;

    let layout = if decoder.has_alpha() {
        Layout::Rgba
    } else {
        Layout::Rgb
    };
    let mut samples = vec![0; size.area() as usize * layout.channels()];
    decoder.read_image(&mut samples).map_err(failure)?;
    Ok(Picture {
        raster: Resizer::whole(&samples, size, layout, target.size_for(size)),
        colour: Colour::from_icc(decoder.icc_profile().ok().flatten()),
    })
}

fn failure(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(error) => Error::while_reading(Format::WebP, error),
        error => Error::damaged(Format::WebP, error),
    }
}
