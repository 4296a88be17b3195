//! PNG, row by row unless it is interlaced. An animation gives its default image.

use png::{ColorType, Decoder, DecodingError, Transformations};

use super::{
    Colour, Input, Picture, Target,
    raster::{Layout, Size},
};
use crate::{Error, Format};

pub(super) fn decode(input: &mut dyn Input, target: &Target) -> Result<Picture, Error> {
    let mut decoder = Decoder::new(input);
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    let header = decoder.read_header_info().map_err(failure)?;
    let (size, interlaced) = (Size::new(header.width, header.height), header.interlaced);
    let _memory = target.reserve(size, if interlaced { size.area().saturating_mul(4) } else { 0 })?;

    let mut reader = decoder.read_info().map_err(failure)?;
    let layout = match reader.output_color_type().0 {
        ColorType::Grayscale => Layout::Grey,
        ColorType::GrayscaleAlpha => Layout::GreyAlpha,
        ColorType::Rgb | ColorType::Indexed => Layout::Rgb,
        ColorType::Rgba => Layout::Rgba,
    };
    let mut resizer = target.resizer(size, layout);
    if interlaced {
        let mut samples = vec![0; size.area() as usize * layout.channels()];
        reader.next_frame(&mut samples).map_err(failure)?;
        resizer.push(&samples);
    } else {
        // Counting rows stops the decoder before the metadata that follows them, which may be broken.
        for _ in 0..size.height {
            let row = reader.next_row().map_err(failure)?;
            resizer.push(row.ok_or(Error::Truncated(Format::Png))?.data());
        }
    }
    let colour = match reader.info().coding_independent_code_points {
        Some(codes) => Colour::Coded { primaries: codes.color_primaries, transfer: codes.transfer_function },
        None => Colour::from_icc(reader.info().icc_profile.as_deref()),
    };
    let raster = resizer.finish();
    Ok(Picture { raster, colour })
}

fn failure(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(error) => Error::while_reading(Format::Png, error),
        error => Error::damaged(Format::Png, error),
    }
}
