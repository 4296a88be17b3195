//! JPEG XL. An animation gives its first frame.

use std::io::BufReader;

use jxl::api::{
    AlphaMode, Event, JxlColorEncoding, JxlColorProfile, JxlColorType, JxlDecoder, JxlDecoderOptions, JxlOutputBuffer,
    JxlPixelFormat, ProfileLevel,
};

use super::{
    Colour, Input, Picture, Target,
    raster::{Layout, Size},
    resize::Resizer,
};
use crate::{Error, Format};

/// The result, and the coefficients or samples that the decoder keeps for some kinds of file.
const BYTES_PER_PIXEL: u64 = 11;
/// A frame may be larger than the picture, so the decoder needs a limit of its own.
const MAX_FRAME_SAMPLES: usize = 450_000_000;

pub(super) fn decode(input: &mut dyn Input, len: u64, target: &Target) -> Result<Picture, Error> {
    let mut options = JxlDecoderOptions::default();
    options.adjust_orientation = false;
    options.alpha_mode = AlphaMode::Unpremultiplied;
    options.max_profile_level = ProfileLevel::Main10;
    options.sample_limit = Some(MAX_FRAME_SAMPLES);
    let mut decoder = JxlDecoder::new(options);
    let mut input = BufReader::new(input);
    let mut advance = |decoder: &mut JxlDecoder, output: Option<&mut [JxlOutputBuffer]>| match decoder
        .process(&mut input, output, None)
    {
        Ok(Event::NeedMoreInput { .. }) => Err(Error::Truncated(Format::JpegXl)),
        Ok(Event::Complete) => Err(Error::NoPixels),
        outcome => outcome.map_err(failure),
    };

    advance(&mut decoder, None)?;
    let info = decoder.basic_info().ok_or(Error::NoPixels)?;
    let ((width, height), extra_channels) = (info.size, info.extra_channels.len());
    let size = Size { width, height };
    let _memory = target.reserve(size, size.area().saturating_mul(BYTES_PER_PIXEL).saturating_add(len))?;
    let is_grey = decoder.embedded_color_profile().is_some_and(|profile| profile.channels() == 1);
    let (layout, color_type) = match is_grey {
        true => (Layout::GreyAlpha, JxlColorType::GrayscaleAlpha),
        false => (Layout::Rgba, JxlColorType::Rgba),
    };
    let format = JxlPixelFormat { color_type, ..JxlPixelFormat::rgba8(extra_channels) };
    decoder.set_pixel_format(format).map_err(failure)?;

    advance(&mut decoder, None)?;
    let row_len = width * layout.channels();
    let mut samples = vec![0; row_len * height];
    advance(&mut decoder, Some(&mut [JxlOutputBuffer::new(&mut samples, height, row_len)]))?;
    let srgb = JxlColorProfile::Simple(JxlColorEncoding::srgb(is_grey));
    let profile = decoder.output_color_profile().filter(|profile| !profile.same_color_encoding(&srgb));
    Ok(Picture {
        raster: Resizer::whole(&samples, size, layout, target.size_for(size)),
        colour: Colour::from_icc(profile.and_then(|profile| Some(profile.try_as_icc()?.into_owned()))),
    })
}

fn failure(error: jxl::error::Error) -> Error {
    Error::damaged(Format::JpegXl, error)
}
