//! Bilinear resizing with antialiasing: Pillow's filter, on which the encoder was trained.
//!
//! Rows are taken one at a time, so a decoder that yields rows never holds the whole picture.

use super::raster::{GROUND, Layout, Raster, Size, grounded};

/// How many rows are resized across at once, as the lanes of a vector.
const LANES: usize = 16;
/// The precision of Pillow's weights.
const EXACT_BITS: u32 = 22;

/// The source pixels behind one output pixel, along one axis.
struct Taps {
    first: usize,
    /// In 65,536ths.
    weights: Vec<u16>,
    /// The same with [`EXACT_BITS`], if they are wanted.
    exact: Vec<u32>,
}

impl Taps {
    /// For each of `to` outputs, from samples that are each the mean of `cell` of the picture's `len` pixels.
    fn along(len: usize, cell: usize, to: usize, is_exact: bool) -> Vec<Self> {
        let from = len.div_ceil(cell);
        let scale = len as f64 / (cell * to) as f64;
        let radius = scale.max(1.0);
        let taps = |output: usize| {
            let centre = (output as f64 + 0.5) * scale;
            let first = (centre - radius + 0.5) as usize;
            let end = ((centre + radius + 0.5) as usize).min(from);
            let tent = (first..end).map(|at| radius - (at as f64 + 0.5 - centre).abs());
            let unit = 65536.0 / tent.clone().sum::<f64>();
            let exact = tent.clone().map(|height| (height * unit * f64::from(1 << (EXACT_BITS - 16)) + 0.5) as u32);
            let exact = if is_exact { exact.collect() } else { Vec::new() };
            // Rounding the running total keeps the sum exact, however many taps there are.
            let weights = tent.scan(0.0, |total: &mut f64, height| {
                let before = (*total + 0.5) as u32;
                *total += height * unit;
                Some(((*total + 0.5) as u32).saturating_sub(before).min(65535) as u16)
            });
            let weights = weights.collect();
            Self { first, weights, exact }
        };
        (0..to).map(taps).collect()
    }

    fn end(&self) -> usize {
        self.first + self.weights.len()
    }

    /// The output's level, as Pillow computes it from the source's.
    fn exactly(&self, level_at: impl Fn(usize) -> u8) -> u8 {
        let sum: u32 = (self.first..).zip(&self.exact).map(|(at, weight)| weight * u32::from(level_at(at))).sum();
        ((sum + (1 << (EXACT_BITS - 1))) >> EXACT_BITS).min(255) as u8
    }

    /// Where a sum starts, since each product is rounded down, by a half on average.
    fn bias(&self) -> u16 {
        (self.weights.len() / 2) as u16
    }
}

/// Resizes a picture whose rows arrive from top to bottom, laying transparent ones on a neutral ground.
pub(super) struct Resizer {
    layout: Layout,
    is_exact: bool,
    /// Pillow 13 resizes down first where the height shrinks by over twice as many pixels as the width.
    is_down_first: bool,
    across: Vec<Taps>,
    down: Vec<Taps>,
    /// The latest source rows, in 256ths of a level; row `y` is at `y % recent.len()`.
    recent: Vec<Vec<u16>>,
    rows_in: usize,
    rows_out: usize,
    /// One output row at the source's width.
    blended: Vec<u16>,
    /// The latest such rows, a lane each.
    batch: Vec<[u16; LANES]>,
    output: Raster,
}

impl Resizer {
    /// Neither size may be empty.
    pub fn new(from: Size, layout: Layout, to: Size) -> Self {
        Self::subsampled(from, Size::PIXEL, layout, to)
    }

    /// Slower, but rounded like Pillow: to whole levels after each axis. Even differences of one level
    /// can move the encoder's vector by half a percent.
    pub fn exact(from: Size, layout: Layout, to: Size) -> Self {
        Self::with(from, Size::PIXEL, layout, to, true)
    }

    /// For rows with one sample for each `cell` of the picture. The last cells may reach past its edges.
    pub fn subsampled(picture: Size, cell: Size, layout: Layout, to: Size) -> Self {
        Self::with(picture, cell, layout, to, false)
    }

    fn with(picture: Size, cell: Size, layout: Layout, to: Size, is_exact: bool) -> Self {
        let down = Taps::along(picture.height, cell.height, to.height, is_exact);
        let window = down.iter().map(|taps| taps.weights.len()).max();
        let channels = layout.opaque().channels();
        let row_len = picture.cells(cell).width * channels;
        Self {
            layout,
            is_exact,
            is_down_first: picture.height.saturating_sub(to.height) > 2 * picture.width.saturating_sub(to.width),
            across: Taps::along(picture.width, cell.width, to.width, is_exact),
            down,
            recent: vec![vec![0; row_len]; window.unwrap_or(1)],
            rows_in: 0,
            rows_out: 0,
            blended: vec![0; row_len],
            batch: vec![[0; LANES]; row_len],
            output: Raster {
                size: to,
                layout: layout.opaque(),
                samples: vec![GROUND; to.width * to.height * channels],
            },
        }
    }

    /// Resizes a picture that is all in memory.
    pub fn whole(samples: &[u8], from: Size, layout: Layout, to: Size) -> Raster {
        let mut resizer = Self::new(from, layout, to);
        resizer.push(samples);
        resizer.finish()
    }

    /// Resizes an animation's first frame, which may fill only part of its transparent `screen`.
    pub fn frame(rgba: &[u8], width: usize, offset: Size, screen: Size, to: Size) -> Raster {
        let mut resizer = Self::new(screen, Layout::Rgba, to);
        let mut rows = rgba.chunks_exact(width * 4);
        let mut line = vec![0; screen.width * 4];
        for y in 0..screen.height {
            let shown = &mut line[offset.width * 4..][..width * 4];
            match (y >= offset.height).then(|| rows.next()).flatten() {
                Some(row) => shown.copy_from_slice(row),
                None => shown.fill(0),
            }
            resizer.push(&line);
        }
        resizer.finish()
    }

    /// Takes any number of whole rows.
    pub fn push(&mut self, rows: &[u8]) {
        let channels = self.output.layout.channels();
        let width = self.blended.len() / channels;
        for row in rows.chunks_exact(width * self.layout.channels()) {
            let slot = self.rows_in % self.recent.len();
            let kept = &mut self.recent[slot];
            kept.resize(self.blended.len(), 0);
            match self.layout {
                Layout::GreyAlpha => flatten::<2, 1>(row, kept),
                Layout::Rgba => flatten::<4, 3>(row, kept),
                _ => kept.iter_mut().zip(row).for_each(|(wide, &level)| *wide = widened(level)),
            }
            if self.is_exact && !self.is_down_first {
                *kept =
                    exactly_across(&self.across, channels, |at| narrowed(kept[at])).into_iter().map(widened).collect();
            }
            self.rows_in += 1;
            while (self.down.get(self.rows_out)).is_some_and(|taps| taps.end() <= self.rows_in) {
                if self.is_exact {
                    self.blend_down_exactly();
                    continue;
                }
                self.blend_down();
                if self.rows_out.is_multiple_of(LANES) {
                    self.blend_across(LANES);
                }
            }
        }
    }

    /// The result. Rows that never arrived are left as ground.
    pub fn finish(mut self) -> Raster {
        if !self.is_exact {
            self.blend_across(self.rows_out % LANES);
        }
        self.output
    }

    fn blend_down_exactly(&mut self) {
        let channels = self.output.layout.channels();
        let level = |at: usize| self.down[self.rows_out].exactly(|y| narrowed(self.recent[y % self.recent.len()][at]));
        let row: Vec<_> = if self.is_down_first {
            let wide = Vec::from_iter((0..self.blended.len()).map(level));
            exactly_across(&self.across, channels, |at| wide[at])
        } else {
            (0..self.across.len() * channels).map(level).collect()
        };
        self.output.samples[self.rows_out * row.len()..][..row.len()].copy_from_slice(&row);
        self.rows_out += 1;
    }

    fn blend_down(&mut self) {
        let taps = &self.down[self.rows_out];
        self.blended.fill(taps.bias());
        for (y, &weight) in (taps.first..).zip(&taps.weights) {
            add_weighted(&mut self.blended, &self.recent[y % self.recent.len()], weight);
        }
        let lane = self.rows_out % LANES;
        for (lanes, &sample) in self.batch.iter_mut().zip(&self.blended) {
            lanes[lane] = sample;
        }
        self.rows_out += 1;
    }

    /// Writes the last `rows` blended rows to the output.
    fn blend_across(&mut self, rows: usize) {
        let sums = match self.output.layout.channels() {
            1 => sums_across::<1>(&self.batch, &self.across),
            3 => sums_across::<3>(&self.batch, &self.across),
            _ => sums_across::<4>(&self.batch, &self.across),
        };
        let lines = self.output.samples.chunks_exact_mut(sums.len());
        for (lane, line) in (0..rows.min(LANES)).zip(lines.skip(self.rows_out - rows)) {
            for (level, lanes) in line.iter_mut().zip(&sums) {
                *level = narrowed(lanes[lane]);
            }
        }
    }
}

fn exactly_across(across: &[Taps], channels: usize, level_at: impl Fn(usize) -> u8) -> Vec<u8> {
    let level = |taps: &Taps, channel| taps.exactly(|x| level_at(x * channels + channel));
    across.iter().flat_map(|taps| (0..channels).map(|channel| level(taps, channel))).collect()
}

fn sums_across<const CHANNELS: usize>(batch: &[[u16; LANES]], across: &[Taps]) -> Vec<[u16; LANES]> {
    const HALF_LEVEL: u16 = 128;
    let (pixels, _) = batch.as_chunks::<CHANNELS>();
    let sums = across.iter().map(|taps| {
        let mut sums = [[taps.bias() + HALF_LEVEL; LANES]; CHANNELS];
        for (pixel, &weight) in pixels[taps.first..].iter().zip(&taps.weights) {
            add_weighted(sums.as_flattened_mut(), pixel.as_flattened(), weight);
        }
        sums
    });
    sums.collect::<Vec<_>>().into_flattened()
}

/// Nearly all the work. Sums of the high halves of 16-bit products take two vector instructions on any CPU.
#[inline(always)]
fn add_weighted(sums: &mut [u16], samples: &[u16], weight: u16) {
    for (sum, &sample) in sums.iter_mut().zip(samples) {
        *sum = sum.saturating_add(((u32::from(sample) * u32::from(weight)) >> 16) as u16);
    }
}

fn widened(level: u8) -> u16 {
    u16::from(level) << 8
}

fn narrowed(sample: u16) -> u8 {
    (sample >> 8) as u8
}

fn flatten<const FROM: usize, const TO: usize>(row: &[u8], opaque: &mut [u16]) {
    let (pixels, _) = row.as_chunks::<FROM>();
    for (pixel, flat) in pixels.iter().zip(opaque.as_chunks_mut::<TO>().0) {
        *flat = match pixel[TO] {
            0 => [widened(GROUND); TO],
            255 => std::array::from_fn(|channel| widened(pixel[channel])),
            alpha => std::array::from_fn(|channel| widened(grounded(pixel[channel], alpha, false))),
        };
    }
}
