//! PNG, row by row unless it is interlaced. An animation gives its default image.

use std::io::{Cursor, ErrorKind};

use png::{ColorType, Decoder, DecodingError, Transformations};

use super::{
    Colour, Picture, Target, budget,
    raster::{Layout, Size},
    resize::Resizer,
};
use crate::{Error, Format};

pub(super) fn decode(bytes: &[u8], target: &Target) -> Result<Picture, Error> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    let header = decoder.read_header_info().map_err(failure)?;
    let (size, interlaced) = (Size::new(header.width, header.height), header.interlaced);
    let _memory = budget::reserve(size, if interlaced { size.area() * 4 } else { 0 })?;

    let mut reader = decoder.read_info().map_err(failure)?;
    let layout = match reader.output_color_type().0 {
        ColorType::Grayscale => Layout::Grey,
        ColorType::GrayscaleAlpha => Layout::GreyAlpha,
        ColorType::Rgb | ColorType::Indexed => Layout::Rgb,
        ColorType::Rgba => Layout::Rgba,
    };
    let mut resizer = Resizer::new(size, layout, target.size_for(size));
    if interlaced {
        let mut samples = vec![0; size.area() as usize * layout.channels()];
        reader.next_frame(&mut samples).map_err(failure)?;
        resizer.push(&samples);
    } else {
        while let Some(row) = reader.next_row().map_err(failure)? {
            resizer.push(row.data());
        }
    }
    Ok(Picture {
        raster: resizer.finish(),
        colour: Colour::from_icc(reader.info().icc_profile.as_deref()),
    })
}

fn failure(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            Error::Truncated(Format::Png)
        }
        error => Error::damaged(Format::Png, error),
    }
}
