//! 3 × 3 convolution with a quarter of the multiplications: F(4 × 4, 3 × 3) of Lavin and Gray (2016).
//!
//! A patch of 6 × 6 pixels and a filter, taken as polynomials, are evaluated at 36 points. There their convolution is a
//! plain product, and so a 1 × 1 convolution over the channels. Interpolation then gives 4 × 4 output pixels.

use super::convolution::{Convolution, Filters, Window};
use super::map::Map;
use crate::cpu::{Cpu, Lanes};

// Along each axis the points are 0, 1, −1, 2, −2 and ∞.
const FROM_PATCH: [[f32; 6]; 6] = [
    [4.0, 0.0, -5.0, 0.0, 1.0, 0.0],
    [0.0, -4.0, -4.0, 1.0, 1.0, 0.0],
    [0.0, 4.0, -4.0, -1.0, 1.0, 0.0],
    [0.0, -2.0, -1.0, 2.0, 1.0, 0.0],
    [0.0, 2.0, -1.0, -2.0, 1.0, 0.0],
    [0.0, 4.0, 0.0, -5.0, 0.0, 1.0],
];
/// In 24ths.
const FROM_FILTER: [[f32; 3]; 6] =
    [[6.0, 0.0, 0.0], [-4.0, -4.0, -4.0], [-4.0, 4.0, -4.0], [1.0, 2.0, 4.0], [1.0, -2.0, 4.0], [0.0, 0.0, 24.0]];
const TO_OUTPUT: [[f32; 6]; 4] = [
    [1.0, 1.0, 1.0, 1.0, 1.0, 0.0],
    [0.0, 1.0, -1.0, 2.0, -2.0, 0.0],
    [0.0, 1.0, 1.0, 4.0, 4.0, 0.0],
    [0.0, 1.0, -1.0, 8.0, -8.0, 1.0],
];
/// Patches are taken this many squared at a time, which stay in the cache and fit Inception's sizes with little waste.
const BATCH_SIDE: usize = 9;

/// A 3 × 3 convolution of stride 1, whose channels in and out fill whole vectors.
pub struct Winograd<C: Cpu> {
    points: Vec<Convolution<C>>,
    biases: Vec<f32>,
    floor: f32,
    padding: usize,
}

impl<C: Cpu> Winograd<C> {
    pub fn new(cpu: C, padded: bool, Filters { weights, biases, floor }: Filters) -> Self {
        let at_point = |point: usize| {
            let factors: [f32; 9] =
                std::array::from_fn(|tap| FROM_FILTER[point / 6][tap / 3] * FROM_FILTER[point % 6][tap % 3] / 576.0);
            let value = |filter: &[f32]| filter.iter().zip(factors).map(|(weight, factor)| weight * factor).sum();
            let weights = weights.chunks_exact(9).map(value).collect();
            Convolution::new(cpu, Window::PIXEL, &Filters::linear(weights, biases.len()))
        };
        Self { points: (0..36).map(at_point).collect(), biases, floor, padding: padded.into() }
    }

    pub fn apply(&self, cpu: C, input: &Map) -> Map {
        let mut output = Map::zeroed(input.side + 2 * self.padding - 2, self.biases.len());
        let starts = (0..output.side).step_by(4);
        let corners: Vec<_> = starts.clone().flat_map(|y| starts.clone().map(move |x| [y, x])).collect();
        let mut points: Vec<_> = (0..36).map(|_| Map::zeroed(BATCH_SIDE, input.channels)).collect();
        for corners in corners.chunks(BATCH_SIDE * BATCH_SIDE) {
            cpu.vectorized(
                #[inline(always)]
                || self.evaluate(cpu, input, corners, &mut points),
            );
            let products: Vec<_> = self.points.iter().zip(&points).map(|(point, map)| point.apply(cpu, map)).collect();
            cpu.vectorized(
                #[inline(always)]
                || self.interpolate(cpu, &products, corners, &mut output),
            );
        }
        output
    }

    #[inline(always)]
    fn evaluate(&self, cpu: C, input: &Map, corners: &[[usize; 2]], points: &mut [Map]) {
        let mut square = [[Lanes::splat(cpu, 0.0); 6]; 6];
        for (patch, corner) in corners.iter().enumerate() {
            let place = |axis: usize, offset: usize| (corner[axis] + offset).wrapping_sub(self.padding);
            let pixels: [_; 36] =
                std::array::from_fn(|at| input.pixel(input.index(place(0, at / 6), place(1, at % 6))));
            for channel in (0..input.channels).step_by(C::LANES) {
                for (lanes, pixel) in square.as_flattened_mut().iter_mut().zip(&pixels) {
                    lanes.values_mut().copy_from_slice(&pixel[channel..][..C::LANES]);
                }
                let values = mix(cpu, &FROM_PATCH, &mix(cpu, &FROM_PATCH, &square));
                for (lanes, map) in values.as_flattened().iter().zip(&mut *points) {
                    map.pixel_mut(patch)[channel..][..C::LANES].copy_from_slice(lanes.values());
                }
            }
        }
    }

    #[inline(always)]
    fn interpolate(&self, cpu: C, products: &[Map], corners: &[[usize; 2]], output: &mut Map) {
        let (mut square, mut bias) = ([[Lanes::splat(cpu, 0.0); 6]; 6], Lanes::splat(cpu, 0.0));
        for (patch, &[top, left]) in corners.iter().enumerate() {
            for channel in (0..output.channels).step_by(C::LANES) {
                for (lanes, map) in square.as_flattened_mut().iter_mut().zip(products) {
                    lanes.values_mut().copy_from_slice(&map.pixel(patch)[channel..][..C::LANES]);
                }
                bias.values_mut().copy_from_slice(&self.biases[channel..][..C::LANES]);
                let sums = mix(cpu, &TO_OUTPUT, &mix(cpu, &TO_OUTPUT, &square));
                for (y, row) in (top..output.side).zip(&sums) {
                    for (x, &sum) in (left..output.side).zip(row) {
                        let pixel = output.pixel_mut(y * output.side + x);
                        pixel[channel..][..C::LANES].copy_from_slice((sum + bias).max(self.floor).values());
                    }
                }
            }
        }
    }
}

/// `matrix · rowsᵀ`. Done twice, it transforms both axes.
#[inline(always)]
fn mix<C: Cpu, const TO: usize, const ROWS: usize>(
    cpu: C,
    matrix: &[[f32; 6]; TO],
    rows: &[[Lanes<C>; 6]; ROWS],
) -> [[Lanes<C>; ROWS]; TO] {
    let mut mixed = [[Lanes::splat(cpu, 0.0); ROWS]; TO];
    for to in 0..TO {
        for from in 0..6 {
            // Decided while compiling, since the matrices are constants.
            if matrix[to][from] != 0.0 {
                for row in 0..ROWS {
                    mixed[to][row] = rows[row][from].mul_add(matrix[to][from], mixed[to][row]);
                }
            }
        }
    }
    mixed
}

#[cfg(test)]
mod tests {
    use super::super::convolution::assert_agrees_with_direct;
    use super::*;
    use crate::cpu::on_every_cpu;

    #[test]
    fn agrees_with_direct_convolution() {
        fn check(cpu: impl Cpu) {
            for padded in [false, true] {
                let window = Window { height: 3, width: 3, stride: 1, padded };
                assert_agrees_with_direct(cpu, window, |filters, map| {
                    Winograd::new(cpu, padded, filters).apply(cpu, map)
                });
            }
        }
        on_every_cpu!(check);
    }
}
