//! JPEG, at the smallest DCT scale that serves.

use zune_jpeg::{
    JpegDecoder,
    errors::DecodeErrors,
    zune_core::{
        bytestream::ZCursor,
        colorspace::ColorSpace,
        options::{DecoderOptions, JpegScale},
    },
};

use super::{
    Colour, Picture, Target, budget,
    raster::{Layout, Size},
    resize::Resizer,
};
use crate::{Decoding, Error, Format};

pub(super) fn decode(bytes: &[u8], target: &Target) -> Result<Picture, Error> {
    let options = DecoderOptions::new_fast()
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(65535);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(failure)?;
    let info = decoder.info().ok_or(Error::Truncated(Format::Jpeg))?;
    let size = Size::new(info.width, info.height);
    if size.area() == 0 {
        return Err(Error::damaged(Format::Jpeg, "the picture has no size"));
    }
    let (layout, space) = match info.components {
        1 => (Layout::Grey, ColorSpace::Luma),
        4 => (Layout::Cmyk, ColorSpace::CMYK),
        _ => (Layout::Rgb, ColorSpace::RGB),
    };
    let wanted = target.size_for(size);
    let (divisor, scale) = match target.decoding {
        Decoding::Reduced if size.divided(8).covers(wanted) => (8, Some(JpegScale::Eighth)),
        Decoding::Reduced if size.divided(8).covers(wanted.divided(2)) => {
            (2, Some(JpegScale::Half))
        }
        _ => (1, None),
    };
    let _memory = budget::reserve(size, size.divided(divisor).area() * 4)?;
    decoder.set_options(options.jpeg_set_out_colorspace(space).jpeg_set_scale(scale));
    let mut resizer = Resizer::reduced(size, divisor, layout, wanted);
    resizer.push(&decoder.decode().map_err(failure)?);
    let mut raster = resizer.finish();
    if layout == Layout::Cmyk {
        // JPEG stores inks inverted.
        raster.samples.iter_mut().for_each(|ink| *ink = !*ink);
    }
    let colour = Colour::from_icc(decoder.icc_profile());
    Ok(Picture { raster, colour })
}

fn failure(error: DecodeErrors) -> Error {
    Error::damaged(Format::Jpeg, error)
}

/// The EXIF orientation.
pub(super) fn orientation(bytes: &[u8]) -> Option<u8> {
    let mut decoder = JpegDecoder::new(ZCursor::new(bytes));
    decoder.decode_headers().ok()?;
    let entry = |entry: &[u8]| match *entry {
        [0x12, 1, 3, 0, 1, 0, 0, 0, value, 0] | [1, 0x12, 0, 3, 0, 0, 0, 1, 0, value] => {
            Some(value)
        }
        _ => None,
    };
    decoder.exif()?.windows(10).find_map(entry)
}
