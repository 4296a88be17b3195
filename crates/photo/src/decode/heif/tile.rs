//! What the HEVC and AV1 codecs have in common.

use crate::decode::{raster::Size, ycbcr::YCbCr};

pub(super) const WRONG_SIZE: &str = "a tile is not as its header says";

#[derive(Clone, Copy)]
pub(super) struct Settings {
    /// A tile that claims more than this is refused before it is allocated.
    pub max_pixels: u64,
    /// Whether to leave out the filters that only matter at full size.
    pub skips_filters: bool,
    /// Whether to leave out those that follow AV1's deblocking, and change still less.
    pub skips_fine_filters: bool,
}

/// A picture's colours, in the numbers of ITU-T H.273.
#[derive(Clone, Copy)]
pub(super) struct Signal {
    pub primaries: u8,
    pub transfer: u8,
    pub ycbcr: YCbCr,
}

/// A decoded tile: luma, then the two chromas unless it is grey.
pub(super) struct Tile {
    pub size: Size,
    pub planes: Vec<Plane>,
    pub signal: Signal,
}

impl Tile {
    /// For each plane, the pixels behind one sample.
    pub fn cells(&self) -> impl Iterator<Item = Size> {
        self.planes.iter().map(|plane| plane.cell)
    }
}

pub(super) struct Plane {
    pub cell: Size,
    pub stride: usize,
    pub samples: Vec<u8>,
}

impl Plane {
    pub fn row(&self, y: usize) -> &[u8] {
        &self.samples[y * self.stride..]
    }
}

/// Rounds samples of `depth` bits to eight.
pub(super) fn narrowed(samples: impl Iterator<Item = u16>, depth: u8) -> Vec<u8> {
    let spare = depth.clamp(8, 16) - 8;
    let half = (1 << spare) >> 1;
    samples.map(|sample| (sample.saturating_add(half) >> spare).min(255) as u8).collect()
}
