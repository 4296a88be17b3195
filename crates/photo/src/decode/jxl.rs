//! JPEG XL. An animation gives its first frame.
//!
//! The header does not tell what decoding takes: a frame may be larger than the picture, and hidden frames (layers,
//! patches, a coarse copy) may come first. So the decoder is held to the [`Room`] that has been reserved, and starts
//! again with more if it needs more.

use std::{
    io::{BufReader, Read, SeekFrom},
    ops::Range,
    slice,
};

use jxl::{
    api::{
        AlphaMode, Event, JxlBitstreamInput, JxlColorEncoding, JxlColorProfile, JxlColorType, JxlDecoder,
        JxlDecoderOptions, JxlOutputBuffer, JxlParallelRunner, JxlParallelRunnerFun, JxlPixelFormat, ProfileLevel,
    },
    error::Error as CodecError,
};

use super::{
    Colour, Input, Picture, Target, budget,
    raster::{Layout, Size},
    read_ranges,
    resize::Resizer,
};
use crate::{Error, Format};

/// Four for reference, and the one that is about to replace one of them.
const MOST_KEPT_FRAMES: u64 = 5;
/// The decoder counts a narrower frame as this wide.
const LEAST_WIDTH: usize = 16;

pub(super) fn decode(input: &mut dyn Input, range: Range<u64>, target: &Target) -> Result<Picture, Error> {
    let len = range.end - range.start;
    input.seek(SeekFrom::Start(range.start))?;
    let header = read_header(&mut BufReader::new(input.take(len)), None)?;
    let info = header.basic_info().ok_or(Error::NoPixels)?;
    let size = Size { width: info.size.0, height: info.size.1 };
    let mut room = Room {
        pixels: Size { width: size.width.max(LEAST_WIDTH), ..size }.area(),
        channels: 3 + info.extra_channels.len() as u64,
        kept: info.animation.is_some().into(),
        needed: 0,
        decoded: 0,
    };
    drop(header);
    loop {
        let _memory = target.reserve(size, room.memory().saturating_add(len.saturating_mul(2)))?;
        budget::check_frames(room.decoded, room.pixels)?;
        // The decoder copies this. Given a piece at a time, it would go over all of a frame's sections for each.
        let bytes = read_ranges(input, slice::from_ref(&range), Format::JpegXl)?;
        if let Some(picture) = attempt(&bytes, size, &mut room, target)? {
            return Ok(picture);
        }
    }
}

/// What the decoder may hold. As the runner of its tasks, this sees each hidden frame and can stop it.
struct Room {
    /// Of any frame.
    pixels: u64,
    channels: u64,
    /// How many frames may be kept for later ones to draw on.
    kept: u64,
    /// How many the present attempt has asked to keep.
    needed: u64,
    /// The hidden frames of all attempts.
    decoded: u64,
}

impl Room {
    /// The result and the coefficients or samples of one frame, and the kept frames as floats.
    fn memory(&self) -> u64 {
        self.pixels.saturating_mul(2 + self.channels * (3 + 4 * self.kept))
    }

    fn is_exceeded(&self) -> bool {
        self.needed > self.kept || budget::check_frames(self.decoded, self.pixels).is_err()
    }
}

impl JxlParallelRunner for Room {
    fn run(&mut self, tasks: usize, task: &JxlParallelRunnerFun) -> Result<(), CodecError> {
        (0..tasks).try_for_each(task)
    }

    fn num_threads(&self) -> usize {
        1
    }

    fn run_ordered(
        &mut self,
        tasks: usize,
        most: Option<usize>,
        task: &JxlParallelRunnerFun,
    ) -> Result<(), CodecError> {
        // Only the step that renders a frame names a number of threads.
        if most.is_some() {
            self.needed = MOST_KEPT_FRAMES.min(self.needed + 1);
            self.decoded += 1;
        }
        if self.is_exceeded() { Err(CodecError::ImageOutOfMemory(0, 0)) } else { self.run(tasks, task) }
    }
}

fn read_header(input: &mut impl JxlBitstreamInput, sample_limit: Option<usize>) -> Result<JxlDecoder, Error> {
    let mut options = JxlDecoderOptions::default();
    options.adjust_orientation = false;
    options.alpha_mode = AlphaMode::Unpremultiplied;
    options.max_profile_level = ProfileLevel::Main10;
    options.sample_limit = sample_limit;
    let mut decoder = JxlDecoder::new(options);
    progress(decoder.process(input, None, None))?;
    Ok(decoder)
}

/// `None` if `room` was too small, and has been enlarged.
fn attempt(mut input: &[u8], size: Size, room: &mut Room, target: &Target) -> Result<Option<Picture>, Error> {
    let mut decoder = read_header(&mut input, Some((room.pixels * room.channels + 1) as usize))?;
    let is_grey = decoder.embedded_color_profile().is_some_and(|profile| profile.channels() == 1);
    let (layout, color_type) = match is_grey {
        true => (Layout::GreyAlpha, JxlColorType::GrayscaleAlpha),
        false => (Layout::Rgba, JxlColorType::Rgba),
    };
    let format = JxlPixelFormat { color_type, ..JxlPixelFormat::rgba8(room.channels as usize - 3) };
    decoder.set_pixel_format(format).map_err(failure)?;

    // An animation's first frame is kept too.
    room.needed = decoder.basic_info().is_some_and(|info| info.animation.is_some()).into();
    match decoder.process(&mut input, None, Some(room)) {
        Err(_) if room.is_exceeded() => {
            room.kept = room.kept.max(room.needed);
            return Ok(None);
        }
        Err(CodecError::ImageSizeTooLarge(width, height)) if (Size { width, height }).area() > room.pixels => {
            room.pixels = Size { width, height }.area();
            return Ok(None);
        }
        outcome => progress(outcome)?,
    }

    let row_len = size.width * layout.channels();
    let mut samples = vec![0; row_len * size.height];
    let output = JxlOutputBuffer::new(&mut samples, size.height, row_len);
    progress(decoder.process(&mut input, Some(&mut [output]), None))?;
    let srgb = JxlColorProfile::Simple(JxlColorEncoding::srgb(is_grey));
    let profile = decoder.output_color_profile().filter(|profile| !profile.same_color_encoding(&srgb));
    Ok(Some(Picture {
        raster: Resizer::whole(&samples, size, layout, target.size_for(size)),
        colour: Colour::from_icc(profile.and_then(|profile| Some(profile.try_as_icc()?.into_owned()))),
    }))
}

fn progress(outcome: Result<Event, CodecError>) -> Result<(), Error> {
    match outcome.map_err(failure)? {
        Event::NeedMoreInput { .. } => Err(Error::Truncated(Format::JpegXl)),
        Event::Complete => Err(Error::NoPixels),
        _ => Ok(()),
    }
}

fn failure(error: CodecError) -> Error {
    Error::damaged(Format::JpegXl, error)
}
