//! Evens out brightness and contrast, so that the filters see shape instead of lighting.

use std::f64::consts::TAU;

use super::GistSettings;
use super::plane::Plane;
use crate::cpu::Cpu;

const MARGIN: usize = 5;
/// Keeps noise in flat areas from being amplified.
const LEAST_CONTRAST: f32 = 0.2;
/// How many pixels are blurred at once, their sums staying in registers.
const RUN: usize = 64;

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
        let taps = (0..side).map(|offset| (offset, weight(offset))).filter(|(_, weight)| weight.abs() > 1e-9);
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
        self.blurred_down(&self.blurred_down(plane).transposed()).transposed()
    }

    fn blurred_down(&self, Plane { side, values }: &Plane) -> Plane {
        let twice = [values, values, &[0.0; RUN][..]].concat();
        let mut blurred = Vec::with_capacity(values.len() + RUN);
        self.cpu.vectorized(
            #[inline(always)]
            || {
                for start in (0..values.len()).step_by(RUN) {
                    let mut sums = [0.0; RUN];
                    for &(offset, weight) in &self.taps {
                        let pixels = &twice[start + offset * side..][..RUN];
                        sums.iter_mut().zip(pixels).for_each(|(sum, pixel)| *sum += weight * pixel);
                    }
                    blurred.extend(sums);
                }
            },
        );
        blurred.truncate(values.len());
        Plane { side: *side, values: blurred }
    }
}
