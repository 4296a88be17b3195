//! A HEIC's tiles.

use heifer_hevc_dec::{
    Error as CodecError,
    decoder::{DecodeOptions, decode_picture},
};

use super::tile::{Plane, Settings, Signal, Tile, WRONG_SIZE, narrowed};
use crate::{
    Error, Format,
    container::{Fault, Fields},
    decode::{raster::Size, ycbcr::YCbCr},
};

const UNSPECIFIED: u8 = 2;

pub(super) fn decode(configuration: &[u8], data: &[u8], settings: Settings) -> Result<Tile, Error> {
    let stream =
        byte_stream(configuration, data).map_err(|_| Error::damaged(Format::Heif, "a tile's lengths are wrong"))?;
    let options = DecodeOptions {
        skip_loop_filters: settings.skips_filters,
        verify_hash: false,
        max_pixels: settings.max_pixels,
    };
    let frame = decode_picture(&stream, options).map_err(|error| match error {
        CodecError::Unimplemented(feature) if feature.contains("size limit") => {
            Error::damaged(Format::Heif, WRONG_SIZE)
        }
        CodecError::Unimplemented(feature) => Error::unsupported(Format::Heif, feature),
        error => Error::damaged(Format::Heif, error),
    })?;
    let cells: &[(u8, u8)] = match frame.chroma_format {
        0 => &[(1, 1)],
        1 => &[(1, 1), (2, 2), (2, 2)],
        2 => &[(1, 1), (2, 1), (2, 1)],
        _ => &[(1, 1); 3],
    };
    let planes = cells.iter().zip(frame.planes).enumerate().map(|(index, (&(across, down), samples))| Plane {
        cell: Size::new(across, down),
        stride: frame.widths[index] as usize,
        samples: narrowed(samples.iter().copied(), frame.bit_depth[index.min(1)]),
    });
    let ycbcr = YCbCr { matrix: frame.matrix_coeffs, is_full_range: frame.full_range };
    Ok(Tile {
        size: Size::new(frame.widths[0], frame.heights[0]),
        planes: planes.collect(),
        signal: Signal { primaries: UNSPECIFIED, transfer: UNSPECIFIED, ycbcr },
    })
}

/// The parameter sets of an `hvcC` box and the units of `data`, with start codes in place of their lengths.
fn byte_stream(configuration: &[u8], data: &[u8]) -> Result<Vec<u8>, Fault> {
    let mut stream = Vec::with_capacity(configuration.len() + data.len());
    let mut copy_unit = |from: &mut Fields, length_len: u8| -> Result<(), Fault> {
        let len = from.big(length_len.into())?;
        stream.extend_from_slice(&[0, 0, 1]);
        stream.extend_from_slice(from.take(len)?);
        Ok(())
    };
    let (mut sets, mut data) = (Fields(configuration), Fields(data));
    let [.., length_len, arrays] = sets.array::<23>()?;
    for _ in 0..arrays {
        let _kind = sets.take(1)?;
        for _ in 0..sets.big(2)? {
            copy_unit(&mut sets, 2)?;
        }
    }
    while !data.0.is_empty() {
        copy_unit(&mut data, (length_len & 3) + 1)?;
    }
    Ok(stream)
}
