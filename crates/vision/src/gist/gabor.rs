//! The Gabor filters, applied as products in the frequency domain.
//!
//! A filter's gain is a Gaussian around one frequency and one direction, so it lets only a part of the spectrum
//! through. Rows outside that part need no transform. One filter is done at a time, which stays in the cache.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use super::GistSettings;
use super::fourier::{Complex, Fourier};
use super::plane::Plane;
use crate::cpu::{Cpu, Lanes};

/// The transform wraps around, so the picture is mirrored this far to keep opposite edges apart.
const MARGIN: usize = 32;
/// The logarithm of the least gain that counts, about a hundred-thousandth.
const LEAST_LOG_GAIN: f32 = -11.5;

pub struct Bank<C: Cpu> {
    cpu: C,
    fourier: Fourier<C>,
    filters: Vec<Vec<Passed<C>>>,
    /// The pixels of each cell of the grid, along either axis.
    cells: Vec<Range<usize>>,
}

/// What a filter lets through of [`Cpu::LANES`] neighbouring rows of the spectrum.
struct Passed<C: Cpu> {
    top: usize,
    columns: Vec<usize>,
    /// For each of those columns.
    gains: Vec<Lanes<C>>,
}

impl<C: Cpu> Bank<C> {
    pub fn new(cpu: C, settings: &GistSettings) -> Self {
        let &GistSettings { side, scales, orientations, blocks, .. } = settings;
        let length = side + 2 * MARGIN;
        // The later half of a spectrum holds the negative frequencies.
        let frequency = |index: usize| index as f32 / length as f32 - f32::from(2 * index >= length);
        // Column by column, so that neighbouring rows fill a vector.
        let radii = Plane::from_fn(length, |x, y| frequency(y).hypot(frequency(x)));
        let angles = Plane::from_fn(length, |x, y| frequency(y).atan2(frequency(x)));

        let narrowness = TAU * (orientations as f32 / 8.0).powi(2);
        let filters = (0..scales * orientations).map(|filter| {
            let period = 1.85f32.powi((filter / orientations) as i32) / 0.3;
            let turn = PI * (filter % orientations) as f32 / orientations as f32;
            let log_gains = radii.zip(&angles, |radius, angle| {
                let (beyond, aside) = (radius * period - 1.0, ((angle + turn).abs() - PI).abs() - PI);
                -3.5 * beyond * beyond - narrowness * aside * aside
            });
            (0..length).step_by(C::LANES).filter_map(|top| Passed::new(cpu, &log_gains, top)).collect()
        });
        Self {
            cpu,
            fourier: Fourier::new(cpu, length),
            filters: filters.collect(),
            cells: (0..blocks).map(|cell| cell * side / blocks..(cell + 1) * side / blocks).collect(),
        }
    }

    /// Each filter's mean strength in each cell: filter by filter, then column by column.
    pub fn strengths(&self, picture: &Plane) -> Vec<f32> {
        let spectrum = self.fourier.conjugate_spectrum(&picture.mirrored(MARGIN, MARGIN));
        let mut samples = self.fourier.samples();
        let mut bands = vec![self.fourier.samples(); picture.side.div_ceil(C::LANES)];
        let mut strengths = Vec::new();
        for filter in &self.filters {
            self.cpu.vectorized(
                #[inline(always)]
                || {
                    for passed in filter {
                        self.filter_rows(passed, &spectrum[passed.top / C::LANES], &mut samples);
                        self.fourier.deal_out(&samples[MARGIN..], passed.top, &mut bands);
                    }
                    self.average_columns(&mut bands, &mut strengths);
                },
            );
        }
        strengths
    }

    /// Multiplies a band of rows by the gains, and transforms them back.
    #[inline(always)]
    fn filter_rows(&self, passed: &Passed<C>, spectrum: &[Complex<C>], samples: &mut [Complex<C>]) {
        samples.fill(Complex::zero(self.cpu));
        for (&x, &gains) in passed.columns.iter().zip(&passed.gains) {
            samples[self.fourier.places[x]] = Complex { re: gains * spectrum[x].re, im: gains * spectrum[x].im };
        }
        self.fourier.transform(samples);
    }

    /// Transforms each column back, adds each cell's mean magnitude to `strengths`, and leaves `bands` zero.
    #[inline(always)]
    fn average_columns(&self, bands: &mut [Vec<Complex<C>>], strengths: &mut Vec<f32>) {
        // For each row of cells, the sum of each column.
        let mut sums = vec![Vec::with_capacity(bands.len() * C::LANES); self.cells.len()];
        for band in bands {
            self.fourier.transform(band);
            for (down, sums) in self.cells.iter().zip(&mut sums) {
                let mut sum = Lanes::splat(self.cpu, 0.0);
                for sample in &band[MARGIN..][down.clone()] {
                    sum = sum + sample.magnitude();
                }
                sums.extend_from_slice(sum.values());
            }
            band.fill(Complex::zero(self.cpu));
        }
        // Transforming there and back has multiplied by the number of frequencies.
        let frequencies = self.fourier.places.len().pow(2) as f32;
        for across in &self.cells {
            for (down, sums) in self.cells.iter().zip(&sums) {
                let sum: f32 = sums[across.clone()].iter().sum();
                strengths.push(sum / (across.len() * down.len()) as f32 / frequencies);
            }
        }
    }
}

impl<C: Cpu> Passed<C> {
    /// The rows from `top` on, unless they let nothing through.
    fn new(cpu: C, log_gains: &Plane, top: usize) -> Option<Self> {
        let counts = |&x: &usize| log_gains.row(x)[top..].iter().take(C::LANES).any(|&gain| gain > LEAST_LOG_GAIN);
        let columns: Vec<_> = (0..log_gains.side).filter(counts).collect();
        let mut gains = Vec::with_capacity(columns.len());
        cpu.vectorized(
            #[inline(always)]
            || {
                for &x in &columns {
                    // Smaller gains would lead to subnormal numbers, which are slow.
                    gains.push(log_gains.lanes(cpu, x, top).max(-20.0).exp());
                }
            },
        );
        (!columns.is_empty()).then_some(Self { top, columns, gains })
    }
}
