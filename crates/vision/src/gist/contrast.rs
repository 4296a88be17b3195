//! Evens out brightness and contrast, so that the filters see shape instead of lighting.

use std::f64::consts::TAU;

use super::GistSettings;
use super::plane::Plane;
use crate::cpu::{Cpu, Lanes};

const MARGIN: usize = 5;
/// Keeps noise in flat areas from being amplified.
const LEAST_CONTRAST: f32 = 0.2;
/// How many rows are blurred at once, their sums staying in registers.
const RUN: usize = 8;

pub struct Prefilter<C: Cpu> {
    cpu: C,
    /// A Gaussian blur along one axis, wrapping around: how far on each pixel is, and its weight.
    taps: Vec<(usize, f32)>,
}

impl<C: Cpu> Prefilter<C> {
    pub fn new(cpu: C, settings: &GistSettings) -> Self {
        let side = (settings.side + 2 * MARGIN).next_multiple_of(2);
        // The blur is defined by its gain, which halves at the prefilter's frequency.
        let weight = |offset: usize| {
            let frequencies = (0..side).map(|index| index as f64 - (side / 2) as f64);
            let gain = |cycles: f64| 0.5f64.powf((cycles / f64::from(settings.prefilter)).powi(2));
            let waves = frequencies.map(|cycles| gain(cycles) * (TAU * cycles * offset as f64 / side as f64).cos());
            (waves.sum::<f64>() / side as f64) as f32
        };
        let taps = (0..side).map(|offset| (offset, weight(offset))).filter(|(_, weight)| weight.abs() > 1e-8);
        Self { cpu, taps: taps.collect() }
    }

    pub fn apply(&self, grey: &Plane) -> Plane {
        let darkest = grey.values.iter().copied().fold(f32::MAX, f32::min);
        let range = grey.values.iter().copied().fold(darkest, f32::max) - darkest;
        let stretch = if range > 0.0 { 255.0 / range } else { 0.0 };
        let light = grey.map(|value| ((value - darkest) * stretch + 1.0).ln());
        let light = light.mirrored(MARGIN, MARGIN).mirrored(0, grey.side % 2);

        let detail = light.zip(&self.blurred(&light), |value, mean| value - mean);
        let variance = self.blurred(&detail.map(|value| value * value));
        let even = detail.zip(&variance, |value, variance| value / (LEAST_CONTRAST + variance.abs().sqrt()));
        even.cropped(MARGIN, MARGIN, grey.side)
    }

    fn blurred(&self, plane: &Plane) -> Plane {
        self.columns_to_rows(&self.columns_to_rows(plane))
    }

    /// Blurs each column, and makes it a row.
    fn columns_to_rows(&self, plane: &Plane) -> Plane {
        let (side, mut result) = (plane.side, Plane::empty(plane.side));
        let (mut columns, mut blurred) = (Vec::new(), Vec::new());
        for left in (0..side).step_by(C::LANES) {
            columns.clear();
            blurred.clear();
            self.cpu.vectorized(
                #[inline(always)]
                || {
                    for y in 0..side {
                        columns.push(plane.lanes(self.cpu, y, left));
                    }
                    columns.extend_from_within(..);
                    columns.extend_from_within(..RUN);
                    for top in (0..side).step_by(RUN) {
                        let mut sums = [Lanes::splat(self.cpu, 0.0); RUN];
                        for &(offset, weight) in &self.taps {
                            let rows = &columns[top + offset..][..RUN];
                            for row in 0..RUN {
                                sums[row] = rows[row].mul_add(weight, sums[row]);
                            }
                        }
                        blurred.extend(sums);
                    }
                },
            );
            result.push_rows(&blurred[..side]);
        }
        result
    }
}
