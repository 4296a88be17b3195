//! From luma and chroma to red, green and blue.

use super::raster::{Layout, Raster};

/// How luma and chroma were made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct YCbCr {
    /// The matrix's number in ITU-T H.273.
    pub matrix: u8,
    /// Whether levels span 0 to 255 and not video's 16 to 235.
    pub is_full_range: bool,
}

impl YCbCr {
    pub const JPEG: Self = Self { matrix: 6, is_full_range: true };
    const IDENTITY: u8 = 0;
    const YCGCO: u8 = 8;

    /// Converts the first three channels in place, or the only one.
    pub fn to_rgb(self, raster: &mut Raster) {
        let (black, luma_gain, chroma_gain) = match self.is_full_range {
            true => (0.0, 1.0, 1.0),
            false => (16.0, 255.0 / 219.0, 255.0 / 224.0),
        };
        // Each channel's share of red, green and blue at each level, in fixed point.
        let shares = |zero: f32, gain: f32, weights: [f32; 3]| -> [[i32; 3]; 256] {
            std::array::from_fn(|level| weights.map(|weight| ((level as f32 - zero) * gain * weight * 256.0) as i32))
        };
        let level = |sum: i32| ((sum + 128) >> 8).clamp(0, 255) as u8;
        if raster.layout == Layout::Grey {
            let shares = shares(black, luma_gain, [1.0; 3]);
            raster.samples.iter_mut().for_each(|grey| *grey = level(shares[usize::from(*grey)][0]));
            return;
        }
        let [y, cb, cr] = if self.matrix == Self::IDENTITY {
            [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]].map(|weights| shares(black, luma_gain, weights))
        } else {
            let [cb, cr] = self.chroma_weights().map(|weights| shares(128.0, chroma_gain, weights));
            [shares(black, luma_gain, [1.0; 3]), cb, cr]
        };
        for pixel in raster.samples.chunks_exact_mut(raster.layout.channels()) {
            let [y, cb, cr] = [y[usize::from(pixel[0])], cb[usize::from(pixel[1])], cr[usize::from(pixel[2])]];
            for channel in 0..3 {
                pixel[channel] = level(y[channel] + cb[channel] + cr[channel]);
            }
        }
    }

    /// How much of each chroma is added to luma for red, green and blue.
    fn chroma_weights(self) -> [[f32; 3]; 2] {
        let (red, blue) = match self.matrix {
            Self::YCGCO => return [[-1.0, 1.0, -1.0], [1.0, 0.0, -1.0]],
            1 | 7 | 12 => (0.2126, 0.0722),
            9 | 10 => (0.2627, 0.0593),
            _ => (0.299, 0.114),
        };
        let (of_cr, of_cb, green) = (2.0 * (1.0 - red), 2.0 * (1.0 - blue), 1.0 - red - blue);
        [[0.0, -of_cb * blue / green, of_cb], [of_cr, -of_cr * red / green, 0.0]]
    }
}
