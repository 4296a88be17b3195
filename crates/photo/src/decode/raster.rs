//! Pixels on their way from a decoder.

use crate::container;

/// Mid grey, behind what is transparent or missing: both black and white drawings show on it.
pub(super) const GROUND: u8 = 128;

/// A width and a height in pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Size {
    pub width: usize,
    pub height: usize,
}

impl From<container::Size> for Size {
    fn from(size: container::Size) -> Self {
        Self::new(size.width, size.height)
    }
}

impl Size {
    pub const PIXEL: Self = Self { width: 1, height: 1 };

    pub fn new(width: impl Into<u32>, height: impl Into<u32>) -> Self {
        let (width, height) = (width.into() as usize, height.into() as usize);
        Self { width, height }
    }

    pub fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }

    pub fn transposed(self) -> Self {
        let (width, height) = (self.height, self.width);
        Self { width, height }
    }

    pub fn covers(self, other: Self) -> bool {
        self.width >= other.width && self.height >= other.height
    }

    /// The size at one part in `divisor`, without the pixels that the picture fills only partly.
    pub fn divided(self, divisor: usize) -> Self {
        let (width, height) = (self.width / divisor, self.height / divisor);
        Self { width, height }
    }

    /// How many of `cell` it takes to cover this size, across and down.
    pub fn cells(self, cell: Self) -> Self {
        Self { width: self.width.div_ceil(cell.width), height: self.height.div_ceil(cell.height) }
    }

    /// Whether the aspect ratios agree as well as rounding a preview's size allows.
    pub fn has_shape_of(self, other: Self) -> bool {
        let aspect = |size: Self| size.width as f64 / size.height as f64;
        (aspect(self) / aspect(other) - 1.0).abs() < 0.015
    }
}

/// The samples of one pixel, a byte each. Alpha is not premultiplied, and in CMYK 0 is no ink.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Grey,
    GreyAlpha,
    Rgb,
    Rgba,
    Cmyk,
}

impl Layout {
    pub fn channels(self) -> usize {
        match self {
            Self::Grey => 1,
            Self::GreyAlpha => 2,
            Self::Rgb => 3,
            Self::Rgba | Self::Cmyk => 4,
        }
    }

    pub fn opaque(self) -> Self {
        match self {
            Self::GreyAlpha => Self::Grey,
            Self::Rgba => Self::Rgb,
            opaque => opaque,
        }
    }
}

/// Interleaved rows without padding.
#[derive(Debug)]
pub(super) struct Raster {
    pub size: Size,
    pub layout: Layout,
    pub samples: Vec<u8>,
}

impl Raster {
    /// Joins grey rasters of one size, one for each channel of `layout`.
    pub fn from_planes(planes: &[Self], layout: Layout) -> Self {
        let size = planes[0].size;
        let mut samples = vec![0; size.area() as usize * planes.len()];
        interleave(planes.iter().map(|plane| &plane.samples[..]), &mut samples);
        Self { size, layout, samples }
    }
}

/// Fills `pixels` with a sample from each plane in turn.
pub(super) fn interleave<'a>(planes: impl ExactSizeIterator<Item = &'a [u8]>, pixels: &mut [u8]) {
    let channels = planes.len();
    for (channel, plane) in planes.enumerate() {
        for (pixel, &sample) in pixels.chunks_exact_mut(channels).zip(plane) {
            pixel[channel] = sample;
        }
    }
}

/// Lays a sample on the ground.
pub(super) fn grounded(sample: u8, alpha: u8, is_premultiplied: bool) -> u8 {
    let weight = if is_premultiplied { 255 } else { alpha };
    let sum = u32::from(sample) * u32::from(weight) + u32::from(GROUND) * u32::from(!alpha);
    ((sum + 127) / 255).min(255) as u8
}
