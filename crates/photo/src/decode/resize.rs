//! Bilinear resizing with antialiasing: Pillow's filter, on which the encoder was trained.
//!
//! Rows are taken one at a time, so a decoder that yields rows never holds the whole picture.

use super::raster::{GROUND, Layout, Raster, Size, grounded};

/// The source pixels behind one output pixel, along one axis.
struct Taps {
    first: usize,
    /// In 65,536ths.
    weights: Vec<u16>,
}

impl Taps {
    /// For each of `to` outputs, from samples that are each the mean of `cell` of the picture's `len` pixels.
    fn along(len: usize, cell: usize, to: usize) -> Vec<Self> {
        let from = len.div_ceil(cell);
        let scale = len as f64 / (cell * to) as f64;
        // Taking means has blurred already. A tent's variance is radius² / 6 and a mean's is (1 - 1 / cell²) / 12,
        // so this radius makes the two together blur as much as the tent alone would at full size.
        let blurred = 0.5 - 0.5 / (cell * cell) as f64;
        let radius = (scale * scale - blurred).max(1.0).sqrt();
        let taps = |output: usize| {
            let centre = (output as f64 + 0.5) * scale;
            let first = (centre - radius + 0.5) as usize;
            let end = ((centre + radius + 0.5) as usize).min(from);
            let tent = (first..end).map(|at| radius - (at as f64 + 0.5 - centre).abs());
            let unit = 65536.0 / tent.clone().sum::<f64>();
            // Rounding the running total keeps the sum exact, however many taps there are.
            let weights = tent.scan(0.0, |total: &mut f64, height| {
                let before = (*total + 0.5) as u32;
                *total += height * unit;
                Some(((*total + 0.5) as u32).saturating_sub(before).min(65535) as u16)
            });
            let weights = weights.collect();
            Self { first, weights }
        };
        (0..to).map(taps).collect()
    }

    fn end(&self) -> usize {
        self.first + self.weights.len()
    }
}

/// Resizes a picture whose rows arrive from top to bottom, laying transparent ones on a neutral ground.
pub(super) struct Resizer {
    layout: Layout,
    across: Vec<Taps>,
    down: Vec<Taps>,
    /// The latest source rows; row `y` is at `y % recent.len()`.
    recent: Vec<Vec<u8>>,
    rows_in: usize,
    rows_out: usize,
    /// One output row at the source's width, in 256ths.
    blended: Vec<u16>,
    output: Raster,
}

impl Resizer {
    /// Neither size may be empty.
    pub fn new(from: Size, layout: Layout, to: Size) -> Self {
        Self::subsampled(from, Size::PIXEL, layout, to)
    }

    /// For rows with one sample for each `cell` of the picture. The last cells may reach past its edges.
    pub fn subsampled(picture: Size, cell: Size, layout: Layout, to: Size) -> Self {
        let down = Taps::along(picture.height, cell.height, to.height);
        let window = down.iter().map(|taps| taps.weights.len()).max();
        let channels = layout.opaque().channels();
        let row_len = picture.cells(cell).width * channels;
        Self {
            layout,
            across: Taps::along(picture.width, cell.width, to.width),
            down,
            recent: vec![vec![0; row_len]; window.unwrap_or(1)],
            rows_in: 0,
            rows_out: 0,
            blended: vec![0; row_len],
            output: Raster {
                size: to,
                layout: layout.opaque(),
                samples: Vec::with_capacity(to.width * to.height * channels),
            },
        }
    }

    /// Resizes a picture that is all in memory.
    pub fn whole(samples: &[u8], from: Size, layout: Layout, to: Size) -> Raster {
        let mut resizer = Self::new(from, layout, to);
        resizer.push(samples);
        resizer.finish()
    }

    /// Takes any number of whole rows.
    pub fn push(&mut self, rows: &[u8]) {
        let width = self.blended.len() / self.output.layout.channels();
        for row in rows.chunks_exact(width * self.layout.channels()) {
            let slot = self.rows_in % self.recent.len();
            let kept = &mut self.recent[slot];
            match self.layout {
                Layout::GreyAlpha => flatten::<2, 1>(row, kept),
                Layout::Rgba => flatten::<4, 3>(row, kept),
                _ => kept.copy_from_slice(row),
            }
            self.rows_in += 1;
            while (self.down.get(self.rows_out)).is_some_and(|taps| taps.end() <= self.rows_in) {
                self.blend_down();
                match self.output.layout.channels() {
                    1 => self.blend_across::<1>(),
                    3 => self.blend_across::<3>(),
                    _ => self.blend_across::<4>(),
                }
                self.rows_out += 1;
            }
        }
    }

    /// The result. Rows that never arrived are left as ground.
    pub fn finish(mut self) -> Raster {
        let len = self.output.size.area() as usize * self.output.layout.channels();
        self.output.samples.resize(len, GROUND);
        self.output
    }

    /// Nearly all the work. Sixteen-bit sums of high products make it three vector instructions on any CPU.
    fn blend_down(&mut self) {
        let taps = &self.down[self.rows_out];
        // Each product is rounded down, by a half on average.
        self.blended.fill((taps.weights.len() / 2) as u16);
        for (y, &weight) in (taps.first..).zip(&taps.weights) {
            let row = &self.recent[y % self.recent.len()];
            for (sum, &sample) in self.blended.iter_mut().zip(row) {
                let product = (u32::from(u16::from(sample) << 8) * u32::from(weight)) >> 16;
                *sum = sum.saturating_add(product as u16);
            }
        }
    }

    fn blend_across<const CHANNELS: usize>(&mut self) {
        let (pixels, _) = self.blended.as_chunks::<CHANNELS>();
        for taps in &self.across {
            let mut sums = [0u32; CHANNELS];
            for (pixel, &weight) in pixels[taps.first..].iter().zip(&taps.weights) {
                for (sum, &sample) in sums.iter_mut().zip(pixel) {
                    *sum += u32::from(sample) * u32::from(weight);
                }
            }
            let pixel = sums.map(|sum| (sum.saturating_add(1 << 23) >> 24) as u8);
            self.output.samples.extend_from_slice(&pixel);
        }
    }
}

fn flatten<const FROM: usize, const TO: usize>(row: &[u8], opaque: &mut [u8]) {
    let (pixels, _) = row.as_chunks::<FROM>();
    for (pixel, flat) in pixels.iter().zip(opaque.as_chunks_mut::<TO>().0) {
        if pixel[TO] == 255 {
            flat.copy_from_slice(&pixel[..TO]);
        } else {
            *flat = std::array::from_fn(|channel| grounded(pixel[channel], pixel[TO], false));
        }
    }
}
