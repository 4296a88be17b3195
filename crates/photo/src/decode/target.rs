//! The size to decode for, and the way from stored to upright pixels.

use super::{
    budget::{self, Reservation},
    raster::{Raster, Size},
};
use crate::{Decoding, Error, Need, Pixels, container::Orientation};

/// The longest side that can be asked for.
const MAX_NEEDED_SIDE: u32 = 8192;
/// A picture longer than this many times its breadth is a panorama. Common 3:1 crops stay whole.
const PANORAMA_ASPECT: f64 = 3.2;
/// More strips would be under three encoder patches thick.
const MAX_STRIPS: f64 = 4.0;

/// A need, and how the stored picture must be turned to meet it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Target {
    upright: Size,
    decoding: Decoding,
    /// As in EXIF: 1 to 8.
    orientation: u8,
}

impl Target {
    pub fn new(need: Need, orientation: Orientation) -> Result<Self, Error> {
        let Need { width, height, .. } = need;
        if width.min(height) == 0 || width.max(height) > MAX_NEEDED_SIDE {
            return Err(Error::BadSize { width, height });
        }
        Ok(Self {
            upright: Size::new(width, height),
            decoding: need.decoding,
            orientation: orientation.to_exif(),
        })
    }

    /// Converts a size between stored and upright, either way.
    fn turned(&self, size: Size) -> Size {
        match self.orientation {
            5..=8 => size.transposed(),
            _ => size,
        }
    }

    /// The size to which a picture stored at `stored` is resized: the need, or a panorama's strips end to end.
    pub fn size_for(&self, stored: Size) -> Size {
        let Size { width, height } = self.turned(self.upright);
        let (across, down) = (
            strips(stored.width, stored.height),
            strips(stored.height, stored.width),
        );
        Size {
            width: (width * across).div_ceil(down),
            height: (height * down).div_ceil(across),
        }
    }

    /// Whether a copy at `reduced` size may stand in for a picture stored at `stored`.
    pub fn accepts(&self, reduced: Size, stored: Size) -> bool {
        self.decoding == Decoding::Reduced && reduced.covers(self.size_for(stored))
    }

    /// Checks a picture against the limits, then waits for memory: `bytes` to decode it, and what resizing takes.
    ///
    /// A thread must drop one reservation before it asks for another.
    pub fn reserve(&self, stored: Size, bytes: u64) -> Result<Reservation<'static>, Error> {
        budget::check_size(stored)?;
        let rows_kept = 2 * stored.height / self.size_for(stored).height + 4;
        budget::reserve(bytes.saturating_add(4 * stored.width as u64 * rows_kept as u64))
    }

    /// Turns an RGB raster of [`Target::size_for`] upright, and folds a panorama into strips.
    pub fn finish(&self, raster: &Raster) -> Result<Pixels, Error> {
        let Size { width, height } = self.upright;
        let (stored, unfolded) = (raster.size, self.turned(raster.size));
        let (pixels, _) = raster.samples.as_chunks::<3>();
        // Which strip a row or column lies in, and where within it.
        let fold = |len: usize, strip: usize| (0..len).map(move |at| (at / strip, at % strip));
        let columns: Vec<_> = fold(width, unfolded.width).collect();
        let mut upright = Vec::with_capacity(width * height);
        for (strip_down, y) in fold(height, unfolded.height) {
            upright.extend(columns.iter().map(|&(strip_across, x)| {
                let (x, y) = (x + strip_down * width, y + strip_across * height);
                let (x, y) = self.stored_position(x, y, stored);
                pixels[y * stored.width + x]
            }));
        }
        Pixels::from_rgb(width as u32, height as u32, upright.into_flattened())
    }

    fn stored_position(&self, x: usize, y: usize, stored: Size) -> (usize, usize) {
        let (right, bottom) = (stored.width - 1, stored.height - 1);
        match self.orientation {
            2 => (right - x, y),
            3 => (right - x, bottom - y),
            4 => (x, bottom - y),
            5 => (y, x),
            6 => (y, bottom - x),
            7 => (right - y, bottom - x),
            8 => (right - y, x),
            _ => (x, y),
        }
    }
}

/// Into how many pieces `length` is cut, so that stacked they are about square.
fn strips(length: usize, breadth: usize) -> usize {
    let aspect = length as f64 / breadth as f64;
    if aspect > PANORAMA_ASPECT {
        aspect.sqrt().round().min(MAX_STRIPS) as usize
    } else {
        1
    }
}
