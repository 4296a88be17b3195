//! A TIFF's first page, a row of strips or tiles at a time.

mod jpeg_chunks;
mod mended;
mod samples;

use std::io::{self, Read, Seek, SeekFrom};

use tiff::{
    ColorType, TiffError,
    decoder::{ChunkType, Decoder, Limits},
    tags::{ByteOrder, Tag},
};

use super::{
    Colour, Input, Picture, Target,
    raster::{Layout, Size, grounded, interleave},
    ycbcr::YCbCr,
};
use crate::{Error, Format};
use mended::Mended;
use samples::Samples;

const WHITE_IS_ZERO: u16 = 0;
const RGB: u16 = 2;
const PALETTE: u16 = 3;
const YCBCR: u16 = 6;
/// With a and b signed, as Photoshop saves it.
const SIGNED_LAB: u16 = 8;
const LAB: u16 = 9;
const UNCOMPRESSED: u16 = 1;
const LZW: u16 = 5;
const JPEG: u16 = 7;
const ZSTANDARD: u16 = 50_000;
const DIFFERENCES: u16 = 2;
const LOWEST_BIT_FIRST: u16 = 2;
const PLANAR: u16 = 2;
const PREMULTIPLIED_ALPHA: u16 = 1;
const PLAIN_ALPHA: u16 = 2;
/// Photoshop saves up to 56.
const MAX_CHANNELS: usize = 64;
/// The most of its output that the decoder holds on to.
const MAX_ZSTANDARD_WINDOW: u64 = 128 << 20;

type Tiff<'a> = Decoder<Mended<'a>>;

pub(super) fn decode(input: &mut dyn Input, target: &Target) -> Result<Picture, Error> {
    decode_page(open(input)?, target)
}

/// The first page of a RAW file, unless that is sensor data.
pub(super) fn decode_thumbnail(input: &mut dyn Input, target: &Target) -> Result<Picture, Error> {
    let mut tiff = open(input)?;
    match number(&mut tiff, Tag::PhotometricInterpretation) {
        Some(RGB | YCBCR) => decode_page(tiff, target),
        _ => Err(Error::NoPreview),
    }
}

fn open(input: &mut dyn Input) -> Result<Tiff<'_>, Error> {
    let mut limits = Limits::default();
    // A chunk's compressed bytes are streamed, or else reserved for.
    limits.intermediate_buffer_size = usize::MAX;
    Ok(Decoder::new(Mended::new(input)).map_err(failure)?.with_limits(limits))
}

fn decode_page(mut tiff: Tiff, target: &Target) -> Result<Picture, Error> {
    let colours = number(&mut tiff, Tag::PhotometricInterpretation);
    if matches!(colours, Some(PALETTE | SIGNED_LAB | LAB)) {
        mended::as_grey(&mut tiff).map_err(failure)?;
    }
    let compression = number(&mut tiff, Tag::Compression);
    if compression == Some(LZW) {
        mended::lzw_as_uncompressed(&mut tiff).map_err(failure)?;
    }
    tiff.inner().reverses_bits =
        number(&mut tiff, Tag::FillOrder) == Some(LOWEST_BIT_FIRST) && compression != Some(JPEG);
    let mut page = Page::read(&mut tiff)?;
    let is_plain = page.is_plain(&mut tiff);
    let rows = if is_plain { 2 * page.row_len(page.size.width) as u64 } else { page.band_memory() };
    let codec = match compression {
        Some(JPEG) => jpeg_chunks::memory(&mut tiff)?,
        Some(ZSTANDARD) => page.band_memory().min(MAX_ZSTANDARD_WINDOW),
        _ => 0,
    };
    let _memory = target.reserve(page.size, rows.saturating_add(codec))?;
    let meaning = Meaning::read(&mut tiff, &page, colours)?;

    let mut resized = |page: &mut Page| {
        let mut resizer = target.resizer(page.size, meaning.layout);
        let (channels, mut pixels) = (page.channels, Vec::new());
        let push = |row: &[u8]| resizer.push(meaning.apply(row, channels, &mut pixels));
        let outcome = if is_plain { page.read_plain_rows(&mut tiff, push) } else { page.read_rows(&mut tiff, push) };
        outcome.map(|()| resizer.finish()).map_err(failure)
    };
    let mut raster = resized(&mut page)?;
    if page.samples.adapt_white() {
        raster = resized(&mut page)?;
    }
    if let ColorType::YCbCr(_) = page.kind {
        let luma = tiff.get_tag_u32_vec(Tag::Unknown(0x0211)).unwrap_or_default();
        let is_bt709 = matches!(luma[..], [red, of, ..] if u64::from(red) * 4 < u64::from(of));
        YCbCr { matrix: if is_bt709 { 1 } else { 6 }, ..YCbCr::JPEG }.to_rgb(&mut raster);
    }
    let colour = match colours {
        Some(SIGNED_LAB | LAB) => Colour::Lab,
        _ => Colour::from_icc(tiff.get_tag_u8_vec(Tag::IccProfile).ok()),
    };
    Ok(Picture { raster, colour })
}

/// How a page's samples are stored.
struct Page {
    size: Size,
    /// Of a strip or tile.
    chunk: Size,
    kind: ColorType,
    channels: usize,
    /// One, unless each channel has chunks of its own.
    planes: usize,
    samples: Samples,
}

impl Page {
    fn read(tiff: &mut Tiff) -> Result<Self, Error> {
        let ((width, height), (across, down)) = (tiff.dimensions().map_err(failure)?, tiff.chunk_dimensions());
        let kind = tiff.colortype().map_err(failure)?;
        let is_planar = number(tiff, Tag::PlanarConfiguration) == Some(PLANAR);
        let stored = if is_planar { None } else { number(tiff, Tag::SamplesPerPixel) };
        if stored > Some(kind.num_samples()) {
            mended::as_grey(tiff).map_err(failure)?;
        }
        let channels = usize::from(stored.unwrap_or(kind.num_samples()));
        if channels > MAX_CHANNELS {
            return Err(Error::TooLarge { found: channels as u64, limit: MAX_CHANNELS as u64, unit: "channels" });
        }
        let format = number(tiff, Tag::SampleFormat).unwrap_or(1);
        let mut samples = Samples::new(kind.bit_depth(), format);
        if (kind, stored, format) == (ColorType::RGB(8), Some(3), 1)
            && number(tiff, Tag::Predictor) == Some(DIFFERENCES)
        {
            mended::without_predictor(tiff).map_err(failure)?;
            samples = Some(Samples::Differences);
        }
        let chunk = Size::new(across, down.min(height));
        if chunk.area() == 0 {
            return Err(Error::NoPixels);
        }
        Ok(Self {
            size: Size::new(width, height),
            chunk,
            kind,
            channels,
            planes: if is_planar { channels } else { 1 },
            samples: samples.ok_or_else(|| Error::unsupported(Format::Tiff, format_args!("{kind:?} samples")))?,
        })
    }

    /// The bytes of `width` pixels in one plane.
    fn row_len(&self, width: usize) -> usize {
        (width * self.channels / self.planes * usize::from(self.kind.bit_depth())).div_ceil(8)
    }

    fn band_memory(&self) -> u64 {
        let width = self.size.width.max(self.chunk.width);
        (self.row_len(width) as u64 * self.planes as u64).saturating_mul(self.chunk.height as u64)
    }

    /// Whether rows lie in the file just as they are needed.
    fn is_plain(&self, tiff: &mut Tiff) -> bool {
        tiff.get_chunk_type() == ChunkType::Strip
            && self.planes == 1
            && !matches!(self.kind, ColorType::YCbCr(_))
            && number(tiff, Tag::Compression).unwrap_or(UNCOMPRESSED) == UNCOMPRESSED
            && number(tiff, Tag::Predictor).unwrap_or(1) == 1
            && number(tiff, Tag::PhotometricInterpretation) != Some(WHITE_IS_ZERO)
    }

    /// Editors write a whole picture as one uncompressed strip, which this never holds in memory.
    fn read_plain_rows(&mut self, tiff: &mut Tiff, mut push: impl FnMut(&[u8])) -> Result<(), TiffError> {
        let is_swapped = tiff.byte_order() != ByteOrder::native();
        let (mut stored, mut row) = (vec![0; self.row_len(self.size.width)], Vec::new());
        let mut strips = tiff.get_tag_u64_vec(Tag::StripOffsets)?.into_iter();
        tiff.inner().is_at_pixels = true;
        for y in 0..self.size.height {
            if y % self.chunk.height == 0 {
                let start = strips.next().ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))?;
                tiff.inner().seek(SeekFrom::Start(start))?;
            }
            tiff.inner().read_exact(&mut stored)?;
            row.clear();
            self.samples.narrow(&stored, is_swapped, self.size.width * self.channels, &mut row);
            push(&row);
        }
        tiff.inner().is_at_pixels = false;
        Ok(())
    }

    /// Gives `push` each row, with a byte for each channel of each pixel.
    fn read_rows(&mut self, tiff: &mut Tiff, mut push: impl FnMut(&[u8])) -> Result<(), TiffError> {
        let chunks = self.size.cells(self.chunk);
        let mut band = vec![(0, Vec::new()); self.planes * chunks.width];
        let (mut row, mut interleaved) = (Vec::new(), vec![0; self.size.width * self.channels]);
        for down in 0..chunks.height {
            let height = self.chunk.height.min(self.size.height - down * self.chunk.height);
            for (index, (width, stored)) in band.iter_mut().enumerate() {
                let (plane, across) = (index / chunks.width, index % chunks.width);
                *width = self.chunk.width.min(self.size.width - across * self.chunk.width);
                let index = ((plane * chunks.height + down) * chunks.width + across) as u32;
                stored.resize(tiff.image_chunk_buffer_layout(index)?.len, 0);
                tiff.inner().is_at_pixels = true;
                tiff.read_chunk_bytes(index, stored)?;
                tiff.inner().is_at_pixels = false;
            }
            for y in 0..height {
                row.clear();
                for (width, stored) in &band {
                    let len = self.row_len(*width);
                    self.samples.narrow(
                        &stored[y * len..][..len],
                        false,
                        width * self.channels / self.planes,
                        &mut row,
                    );
                }
                if self.planes == 1 {
                    push(&row);
                } else {
                    interleave(row.chunks(self.size.width), &mut interleaved);
                    push(&interleaved);
                }
            }
        }
        Ok(())
    }
}

/// What a pixel's channels stand for.
struct Meaning {
    layout: Layout,
    /// A colour for each level of the first channel.
    palette: Option<[[u8; 3]; 256]>,
    is_premultiplied: bool,
    /// Whether the second and third channels are signed.
    is_signed_lab: bool,
}

impl Meaning {
    fn read(tiff: &mut Tiff, page: &Page, colours: Option<u16>) -> Result<Self, Error> {
        let palette = (colours == Some(PALETTE)).then(|| tiff.get_tag_u16_vec(Tag::ColorMap));
        let palette = palette.transpose().map_err(failure)?;
        let extra = number(tiff, Tag::ExtraSamples);
        let has_alpha = matches!(extra, Some(PREMULTIPLIED_ALPHA | PLAIN_ALPHA));
        let is_lab = matches!(colours, Some(SIGNED_LAB | LAB));
        let layout = match page.kind {
            _ if palette.is_some() => Layout::Rgb,
            ColorType::Multiband { num_samples: 4.., .. } if is_lab && has_alpha => Layout::Rgba,
            ColorType::Multiband { num_samples: 3.., .. } if is_lab => Layout::Rgb,
            ColorType::Multiband { .. } if has_alpha => Layout::GreyAlpha,
            ColorType::Gray(_) | ColorType::Multiband { .. } => Layout::Grey,
            ColorType::RGB(_) | ColorType::YCbCr(_) => Layout::Rgb,
            ColorType::RGBA(_) => Layout::Rgba,
            ColorType::CMYK(_) | ColorType::CMYKA(_) => Layout::Cmyk,
            other => {
                return Err(Error::unsupported(Format::Tiff, format_args!("{other:?} samples")));
            }
        };
        let is_premultiplied = extra == Some(PREMULTIPLIED_ALPHA) && layout != layout.opaque();
        // The map lists all reds, then greens, then blues; and the indices have been stretched to levels.
        let palette = palette.map(|map| {
            let colours = map.len() / 3;
            let entry = |level: usize, channel: usize| map.get(channel * colours + level * colours / 256);
            std::array::from_fn(|level| {
                [0, 1, 2].map(|channel| entry(level, channel).map_or(0, |wide| (wide >> 8) as u8))
            })
        });
        let layout = if is_premultiplied { layout.opaque() } else { layout };
        let is_signed_lab = colours == Some(SIGNED_LAB) && layout.channels() >= 3;
        Ok(Self { layout, palette, is_premultiplied, is_signed_lab })
    }

    /// A row in [`Meaning::layout`]: `row` itself if it can be, else `pixels`.
    fn apply<'a>(&self, row: &'a [u8], channels: usize, pixels: &'a mut Vec<u8>) -> &'a [u8] {
        let kept = self.layout.channels();
        if self.palette.is_none() && !self.is_signed_lab && kept == channels {
            return row;
        }
        pixels.resize(row.len() / channels * kept, 0);
        for (stored, pixel) in row.chunks_exact(channels).zip(pixels.chunks_exact_mut(kept)) {
            let source = self.palette.as_ref().map_or(stored, |palette| &palette[usize::from(stored[0])]);
            let alpha = if self.is_premultiplied { stored[kept] } else { 255 };
            for (channel, (sample, &level)) in pixel.iter_mut().zip(source).enumerate() {
                *sample = match channel {
                    // Premultiplied or not, these fade to the ground's zero.
                    1 | 2 if self.is_signed_lab => level ^ 0x80,
                    _ if alpha == 255 => level,
                    _ => grounded(level, alpha, true),
                };
            }
        }
        pixels
    }
}

/// The first value of a tag.
fn number(tiff: &mut Tiff, tag: Tag) -> Option<u16> {
    tiff.find_tag_unsigned_vec(tag).ok()??.first().copied()
}

fn failure(error: TiffError) -> Error {
    match error {
        TiffError::IoError(error) => Error::while_reading(Format::Tiff, error),
        TiffError::UnsupportedError(feature) => Error::unsupported(Format::Tiff, feature),
        error => Error::damaged(Format::Tiff, error),
    }
}
