//! Pixels on their way from a decoder.

/// A width and a height in pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Size {
    pub width: usize,
    pub height: usize,
}

impl Size {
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
