//! Direct convolution: nearly all the work.
//!
//! A tile of a few pixels by two vectors of output channels stays in registers while the filter's taps pass. Pixels
//! are read where they lie, so nothing is copied, and a tap that sees only padding is skipped.

use rten_simd::Isa;
use rten_simd::ops::BitOps;

use super::map::Map;
use crate::cpu::{Cpu, Lanes};
use crate::transformer::tokens::add_outer;

/// One number for each output channel of a tile.
type Row<C> = [Lanes<C>; 2];

/// What a filter sees. It is square, or `padded`.
#[derive(Clone, Copy)]
pub struct Window {
    pub height: usize,
    pub width: usize,
    pub stride: usize,
    /// Whether zeros around the map let the window's centre reach its edge.
    pub padded: bool,
}

impl Window {
    pub const PIXEL: Self = Self { height: 1, width: 1, stride: 1, padded: false };
}

/// The weights as published.
pub struct Filters {
    /// `[output][input][y][x]`
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
    /// The least output: 0 for a ReLU.
    pub floor: f32,
}

impl Filters {
    /// With no biases and no floor.
    pub fn linear(weights: Vec<f32>, outputs: usize) -> Self {
        Self { weights, biases: vec![0.0; outputs], floor: f32::MIN }
    }
}

pub struct Convolution<C: Cpu> {
    window: Window,
    outputs: usize,
    floor: f32,
    /// A panel for each [`Row`] of outputs: the biases, then the weights as `[y][x][input]`.
    panels: Vec<Row<C>>,
}

/// `R` output pixels, and for each tap that sees more than padding, its number and the input pixels.
struct Tile<const R: usize> {
    pixels: [usize; R],
    taps: Vec<(usize, [usize; R])>,
}

impl<C: Cpu> Convolution<C> {
    const ROW: usize = 2 * C::LANES;

    pub fn new(cpu: C, window: Window, filters: &Filters) -> Self {
        let (outputs, taps) = (filters.biases.len(), window.height * window.width);
        let len = filters.weights.len() / outputs;
        let mut panels = Vec::with_capacity(outputs.div_ceil(Self::ROW) * (1 + len));
        let mut push = |numbers: &[f32], step| {
            let mut row = [Lanes::splat(cpu, 0.0); 2];
            for (lane, &number) in numbers.iter().step_by(step).enumerate() {
                row[lane / C::LANES].values_mut()[lane % C::LANES] = number;
            }
            panels.push(row);
        };
        for (biases, weights) in filters.biases.chunks(Self::ROW).zip(filters.weights.chunks(Self::ROW * len)) {
            push(biases, 1);
            for at in (0..taps).flat_map(|tap| (tap..len).step_by(taps)) {
                push(&weights[at..], len);
            }
        }
        Self { window, outputs, floor: filters.floor, panels }
    }

    pub fn apply(&self, cpu: C, input: &Map) -> Map {
        self.apply_to_first(cpu, input, usize::MAX)
    }

    /// Works out only so many pixels of the output.
    pub fn apply_to_first(&self, cpu: C, input: &Map, pixels: usize) -> Map {
        let Window { height, stride, padded, .. } = self.window;
        let mut output = Map::zeroed((input.side - if padded { 1 } else { height }) / stride + 1, self.outputs);
        match C::MANY_REGISTERS {
            true => self.fill::<8>(cpu, input, &mut output, pixels),
            false => self.fill::<6>(cpu, input, &mut output, pixels),
        }
        output
    }

    fn tiles<const R: usize>(&self, input: &Map, side: usize, pixels: usize) -> Vec<Tile<R>> {
        let Window { height, width, stride, padded } = self.window;
        let (above, before) = if padded { (height / 2, width / 2) } else { (0, 0) };
        let tile = |first: usize| {
            // A tile lies across the window, so that its pixels meet the padding together. The last repeats a pixel.
            let places: [_; R] = std::array::from_fn(|r| {
                let at = (first + r).min(side * side - 1);
                if width > height { (at % side, at / side) } else { (at / side, at % side) }
            });
            let mut taps = Vec::with_capacity(height * width);
            for (tap, (down, right)) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))).enumerate() {
                let seen = places.map(|(y, x)| {
                    input.index((y * stride + down).wrapping_sub(above), (x * stride + right).wrapping_sub(before))
                });
                if seen.iter().any(|&pixel| pixel != input.outside()) {
                    taps.push((tap, seen));
                }
            }
            Tile { pixels: places.map(|(y, x)| y * side + x), taps }
        };
        (0..pixels.min(side * side)).step_by(R).map(tile).collect()
    }

    fn fill<const R: usize>(&self, cpu: C, input: &Map, output: &mut Map, pixels: usize) {
        let tiles = self.tiles::<R>(input, output.side, pixels);
        let panel_len = self.panels.len() / self.outputs.div_ceil(Self::ROW);
        let values = output.values_mut();
        // Weights come from main memory, so each tile prefetches its share of the next panel.
        let step = size_of::<Row<C>>().div_ceil(tiles.len());
        for (panel, first) in self.panels.chunks_exact(panel_len).zip((0..).step_by(Self::ROW)) {
            cpu.vectorized(
                #[inline(always)]
                || {
                    // Local copies stay in registers.
                    let (mut next, step) = (panel.as_ptr_range().end.cast::<u8>(), step);
                    for tile in &tiles {
                        let mut sums = [panel[0]; R];
                        for &(tap, seen) in &tile.taps {
                            let rows = &panel[1 + tap * input.channels..][..input.channels];
                            let mut pixels = [input.pixel(seen[0]); R];
                            for r in 1..R {
                                pixels[r] = input.pixel(seen[r]);
                            }
                            for channel in 0..input.channels {
                                cpu.isa().f32().prefetch(next.cast());
                                next = next.wrapping_add(step);
                                add_outer(&mut sums, |r| pixels[r][channel], |b| rows[channel][b]);
                            }
                        }
                        for r in 0..R {
                            self.store(sums[r], &mut values[tile.pixels[r] * self.outputs..][first..self.outputs]);
                        }
                    }
                },
            );
        }
    }

    /// The last panel may have more lanes than there are channels left.
    #[inline(always)]
    fn store(&self, sums: Row<C>, channels: &mut [f32]) {
        let sums = [sums[0].max(self.floor), sums[1].max(self.floor)];
        if channels.len() >= Self::ROW {
            channels[..C::LANES].copy_from_slice(sums[0].values());
            channels[C::LANES..Self::ROW].copy_from_slice(sums[1].values());
        } else {
            channels.chunks_mut(C::LANES).zip(sums).for_each(|(to, sum)| to.copy_from_slice(&sum.values()[..to.len()]));
        }
    }
}

/// Checks a quicker way to convolve on random numbers.
#[cfg(test)]
pub fn assert_agrees_with_direct(cpu: impl Cpu, window: Window, quicker: impl Fn(Filters, &Map) -> Map) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut numbers = |len| (0..len).map(|_| random.f32() - 0.5).collect::<Vec<_>>();
    let mut input = Map::zeroed(41, 16);
    input.values_mut().copy_from_slice(&numbers(41 * 41 * 16));
    let filters = Filters { weights: numbers(48 * 16 * window.height * window.width), biases: numbers(48), floor: 0.0 };
    let direct = Convolution::new(cpu, window, &filters).apply(cpu, &input);
    let quick = quicker(filters, &input);
    assert_eq!(quick.side, direct.side);
    for (quick, direct) in quick.values().iter().zip(direct.values()) {
        assert!((quick - direct).abs() < 2e-4, "{quick}, not {direct}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::on_every_cpu;

    fn by_definition(window: Window, filters: &Filters, input: &Map, y: usize, x: usize, output: usize) -> f32 {
        let Window { height, width, stride, padded } = window;
        let len = input.channels * height * width;
        let products = filters.weights[output * len..][..len].iter().enumerate().map(|(at, weight)| {
            let y = (y * stride + at / width % height).checked_sub(usize::from(padded) * (height / 2))?;
            let x = (x * stride + at % width).checked_sub(usize::from(padded) * (width / 2))?;
            let at = (y * input.side + x) * input.channels + at / (height * width);
            (y.max(x) < input.side).then(|| weight * input.values()[at])
        });
        (filters.biases[output] + products.flatten().sum::<f32>()).max(filters.floor)
    }

    #[test]
    fn agrees_with_the_definition() {
        fn check(cpu: impl Cpu) {
            let mut random = fastrand::Rng::with_seed(1);
            let mut numbers = |len| (0..len).map(|_| random.f32() - 0.5).collect::<Vec<_>>();
            let mut input = Map::zeroed(9, 5);
            input.values_mut().copy_from_slice(&numbers(9 * 9 * 5));
            for (height, width, stride, padded, outputs, side) in [
                (1, 1, 1, false, 32, 9),
                (3, 3, 1, false, 48, 7),
                (3, 3, 2, false, 3, 4),
                (5, 5, 1, true, 64, 9),
                (1, 7, 1, true, 57, 9),
                (7, 1, 1, true, 40, 9),
            ] {
                let window = Window { height, width, stride, padded };
                let filters =
                    Filters { weights: numbers(outputs * 5 * height * width), biases: numbers(outputs), floor: 0.0 };
                let output = Convolution::new(cpu, window, &filters).apply(cpu, &input);
                assert_eq!((output.side, output.channels), (side, outputs));
                for (at, value) in output.values().iter().enumerate() {
                    let pixel = at / outputs;
                    let expected = by_definition(window, &filters, &input, pixel / side, pixel % side, at % outputs);
                    assert!((value - expected).abs() < 1e-5, "{height} × {width} at {at}: {value}, not {expected}");
                }
            }
        }
        on_every_cpu!(check);
    }
}
