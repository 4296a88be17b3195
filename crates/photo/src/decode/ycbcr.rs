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
    pub const JPEG: Self = Self {
        matrix: 6,
        is_full_range: true,
    };
    const IDENTITY: u8 = 0;
    const YCGCO: u8 = 8;

    /// Converts the first three channels in place, or the only one.
    pub fn to_rgb(self, raster: &mut Raster) {
        let (black, luma_gain, chroma_gain) = match self.is_full_range {
            true => (0.0, 1.0, 1.0),
            false => (16.0, 255.0 / 219.0, 255.0 / 224.0),
        };
        let luma = |level: u8| (f32::from(level) - black) * luma_gain;
        let chroma = |level: u8| (f32::from(level) - 128.0) * chroma_gain;
        let level = |value: f32| (value + 0.5) as u8;
        if raster.layout == Layout::Grey {
            raster
                .samples
                .iter_mut()
                .for_each(|grey| *grey = level(luma(*grey)));
            return;
        }
        let weights = self.chroma_weights();
        for pixel in raster.samples.chunks_exact_mut(raster.layout.channels()) {
            let (y, cb, cr) = (luma(pixel[0]), chroma(pixel[1]), chroma(pixel[2]));
            let rgb = match self.matrix {
                Self::IDENTITY => [luma(pixel[2]), y, luma(pixel[1])],
                _ => weights.map(|[of_cb, of_cr]| y + of_cb * cb + of_cr * cr),
            };
            pixel[..3].copy_from_slice(&rgb.map(level));
        }
    }

    /// How much of each chroma is added to luma for red, green and blue.
    fn chroma_weights(self) -> [[f32; 2]; 3] {
        let (red, blue) = match self.matrix {
            Self::YCGCO => return [[-1.0, 1.0], [1.0, 0.0], [-1.0, -1.0]],
            1 | 7 | 12 => (0.2126, 0.0722),
            9 | 10 => (0.2627, 0.0593),
            _ => (0.299, 0.114),
        };
        let (of_cr, of_cb, green) = (2.0 * (1.0 - red), 2.0 * (1.0 - blue), 1.0 - red - blue);
        [
            [0.0, of_cr],
            [-of_cb * blue / green, -of_cr * red / green],
            [of_cb, 0.0],
        ]
    }
}
