//! An AVIF's tiles.

use re_rav1d::dav1d::{self, Decoder, InloopFilterType, PixelLayout, PlanarImageComponent, pixel::YUVRange};

use super::tile::{Plane, Settings, Signal, Tile, WRONG_SIZE, narrowed};
use crate::{
    Error, Format,
    decode::{raster::Size, ycbcr::YCbCr},
};

/// `ERANGE`, which the decoder gives for a frame past its limit.
const OUT_OF_RANGE: u8 = 34;

/// How many frames a tile's units hold. A layered picture has several, and the decoder keeps them.
pub(super) fn frames(mut data: &[u8]) -> u64 {
    let mut frames = 0;
    while let Some(&header) = data.split_off_first() {
        let (kind, has_extension, has_len) = (header >> 3 & 15, header >> 2 & 1, header & 2 != 0);
        // A frame's header, a whole frame, or a spare copy of a header.
        frames += u64::from(matches!(kind, 3 | 6 | 7));
        let rest = data.get(has_extension.into()..).filter(|_| has_len);
        data = rest.and_then(after_payload).unwrap_or_default();
    }
    frames
}

/// Passes a length, of seven bits to a byte, and as many bytes.
fn after_payload(data: &[u8]) -> Option<&[u8]> {
    let last = data.iter().take(8).position(|byte| byte >> 7 == 0)?;
    let len = data[..=last].iter().rev().fold(0, |len: usize, byte| len << 7 | usize::from(byte & 0x7F));
    data[last + 1..].get(len..)
}

pub(super) fn decode(data: Vec<u8>, settings: Settings) -> Result<Tile, Error> {
    if data.is_empty() {
        return Err(Error::NoPixels);
    }
    let picture = first_picture(data, settings).map_err(|error| match error {
        dav1d::Error::UnknownError(code) if code as u8 == OUT_OF_RANGE => Error::damaged(Format::Avif, WRONG_SIZE),
        _ => Error::damaged(Format::Avif, "its picture data is invalid"),
    })?;
    let chroma = match picture.pixel_layout() {
        PixelLayout::I400 => None,
        PixelLayout::I420 => Some(Size::new(2u8, 2u8)),
        PixelLayout::I422 => Some(Size::new(2u8, 1u8)),
        PixelLayout::I444 => Some(Size::PIXEL),
    };
    let mut planes = vec![plane(&picture, PlanarImageComponent::Y, Size::PIXEL)];
    if let Some(cell) = chroma {
        planes.extend([PlanarImageComponent::U, PlanarImageComponent::V].map(|part| plane(&picture, part, cell)));
    }
    Ok(Tile {
        size: Size::new(picture.width(), picture.height()),
        planes,
        signal: Signal {
            primaries: picture.color_primaries() as u8,
            transfer: picture.transfer_characteristic() as u8,
            ycbcr: YCbCr {
                matrix: picture.matrix_coefficients() as u8,
                is_full_range: picture.color_range() == YUVRange::Full,
            },
        },
    })
}

fn first_picture(data: Vec<u8>, settings: Settings) -> Result<dav1d::Picture, dav1d::Error> {
    let mut options = dav1d::Settings::new();
    options.set_n_threads(1);
    options.set_max_frame_delay(1);
    options.set_all_layers(false);
    options.set_frame_size_limit(settings.max_pixels.try_into().unwrap_or(u32::MAX));
    if settings.skips_filters {
        options.set_apply_grain(false);
        options.set_inloop_filters(InloopFilterType::empty());
    } else if settings.skips_fine_filters {
        options.set_inloop_filters(InloopFilterType::DEBLOCK);
    }
    let mut decoder = Decoder::with_settings(&options)?;
    decoder.send_data(data, None, None, None)?;
    decoder.get_picture()
}

fn plane(picture: &dav1d::Picture, component: PlanarImageComponent, cell: Size) -> Plane {
    let (bytes, stride) = (picture.plane(component), picture.stride(component) as usize);
    let (samples, stride) = match picture.bit_depth() {
        8 => (bytes.to_vec(), stride),
        depth => {
            let wide = bytes.as_chunks().0.iter().copied().map(u16::from_ne_bytes);
            (narrowed(wide, depth as u8), stride / 2)
        }
    };
    Plane { cell, stride, samples }
}
