//! 1 × 7 and 7 × 1 convolution with half the multiplications, by Toom and Cook's method.
//!
//! As in [`super::winograd`], but along one axis: nine pixels of a line give three outputs through nine products. With
//! `Lᵢ` the polynomial that is 1 at point `pᵢ` and 0 at the others, `Σ pᵢᵏ Lᵢ(x) = xᵏ` up to `k = 8`. So a run of
//! pixels is weighed by the coefficients of `Lᵢ`, and taps and outputs by the powers of `pᵢ`.

use std::array::from_fn;
use std::f64::consts::PI;

use super::convolution::{Convolution, Filters, Window};
use super::map::Map;
use crate::cpu::{Cpu, Lanes};

pub const TAPS: usize = 7;
const OUTPUTS: usize = 3;
const POINTS: usize = TAPS + OUTPUTS - 1;

/// A padded convolution of stride 1, whose channels in and out fill whole vectors.
pub struct Line<C: Cpu> {
    points: Vec<Convolution<C>>,
    from_run: [[f32; POINTS]; POINTS],
    to_output: [[f32; POINTS]; OUTPUTS],
    biases: Vec<f32>,
    floor: f32,
    is_upright: bool,
}

impl<C: Cpu> Line<C> {
    pub fn new(cpu: C, window: Window, Filters { weights, biases, floor }: Filters) -> Self {
        // Tangents of evenly spaced angles keep rounding errors small.
        let points: [f64; POINTS] = from_fn(|at| (PI * at as f64 / POINTS as f64).tan());
        let at_point = |point: f64| {
            let value = |filter: &[f32]| filter.iter().rfold(0.0, |sum, &tap| sum * point + f64::from(tap)) as f32;
            let weights = weights.chunks_exact(TAPS).map(value).collect();
            Convolution::new(cpu, Window::PIXEL, &Filters::linear(weights, biases.len()))
        };
        Self {
            points: points.map(at_point).into(),
            from_run: points.map(|point| lagrange(point, &points).map(|coefficient| coefficient as f32)),
            to_output: from_fn(|output| points.map(|point| point.powi(output as i32) as f32)),
            biases,
            floor,
            is_upright: window.height == TAPS,
        }
    }

    pub fn apply(&self, cpu: C, input: &Map) -> Map {
        let starts = (0..input.side).step_by(OUTPUTS);
        let runs: Vec<_> = (0..input.side).flat_map(|line| starts.clone().map(move |start| [line, start])).collect();
        let mut points: [_; POINTS] = from_fn(|_| Map::zeroed(runs.len().isqrt() + 1, input.channels));
        cpu.vectorized(
            #[inline(always)]
            || self.evaluate(cpu, input, &runs, &mut points),
        );
        let products = from_fn(|point| self.points[point].apply_to_first(cpu, &points[point], runs.len()));
        let mut output = Map::zeroed(input.side, self.biases.len());
        cpu.vectorized(
            #[inline(always)]
            || self.interpolate(cpu, &products, &runs, &mut output),
        );
        output
    }

    fn index(&self, map: &Map, line: usize, along: usize) -> usize {
        if self.is_upright { map.index(along, line) } else { map.index(line, along) }
    }

    #[inline(always)]
    fn evaluate(&self, cpu: C, input: &Map, runs: &[[usize; 2]], points: &mut [Map; POINTS]) {
        for (run, &[line, start]) in runs.iter().enumerate() {
            let pixels = from_fn(|at| input.pixel(self.index(input, line, (start + at).wrapping_sub(TAPS / 2))));
            for channel in (0..input.channels).step_by(C::LANES) {
                for (lanes, map) in mix(cpu, &self.from_run, &pixels, channel).iter().zip(&mut *points) {
                    map.pixel_mut(run)[channel..][..C::LANES].copy_from_slice(lanes.values());
                }
            }
        }
    }

    #[inline(always)]
    fn interpolate(&self, cpu: C, products: &[Map; POINTS], runs: &[[usize; 2]], output: &mut Map) {
        let mut bias = Lanes::splat(cpu, 0.0);
        for (run, &[line, start]) in runs.iter().enumerate() {
            let pixels = from_fn(|point| products[point].pixel(run));
            for channel in (0..output.channels).step_by(C::LANES) {
                bias.values_mut().copy_from_slice(&self.biases[channel..][..C::LANES]);
                for (along, sum) in (start..output.side).zip(mix(cpu, &self.to_output, &pixels, channel)) {
                    let pixel = output.pixel_mut(self.index(output, line, along));
                    pixel[channel..][..C::LANES].copy_from_slice((sum + bias).max(self.floor).values());
                }
            }
        }
    }
}

/// The coefficients, lowest power first, of the polynomial that is 1 at `own` and 0 at the other points.
fn lagrange(own: f64, points: &[f64; POINTS]) -> [f64; POINTS] {
    points.iter().filter(|&&other| other != own).fold(from_fn(|power| f64::from(power == 0)), |product, other| {
        from_fn(|power| (if power > 0 { product[power - 1] } else { 0.0 } - other * product[power]) / (own - other))
    })
}

/// `matrix · pixels`, for one vector of channels.
#[inline(always)]
fn mix<C: Cpu, const TO: usize>(
    cpu: C,
    matrix: &[[f32; POINTS]; TO],
    pixels: &[&[f32]; POINTS],
    channel: usize,
) -> [Lanes<C>; TO] {
    let (mut mixed, mut lanes) = ([Lanes::splat(cpu, 0.0); TO], Lanes::splat(cpu, 0.0));
    for from in 0..POINTS {
        lanes.values_mut().copy_from_slice(&pixels[from][channel..][..C::LANES]);
        for to in 0..TO {
            mixed[to] = lanes.mul_add(matrix[to][from], mixed[to]);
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
            for (height, width) in [(1, TAPS), (TAPS, 1)] {
                let window = Window { height, width, stride: 1, padded: true };
                assert_agrees_with_direct(cpu, window, |filters, map| Line::new(cpu, window, filters).apply(cpu, map));
            }
        }
        on_every_cpu!(check);
    }
}
