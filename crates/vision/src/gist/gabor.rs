//! The Gabor filters, applied as products in the frequency domain, one filter to a lane.
//!
//! A filter's gain is a Gaussian around one frequency and one direction. Computing it anew is quicker than fetching
//! it from memory.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use rten_simd::Isa;
use rten_simd::ops::BitOps;

use super::GistSettings;
use super::fourier::{Complex, Fourier};
use super::plane::Plane;
use crate::cpu::{Cpu, Lanes};

/// The transform wraps around, so the picture is mirrored this far to keep opposite edges apart.
const MARGIN: usize = 32;
/// At this multiple of its peak frequency, a filter's gain has fallen below a millionth.
const REACH: f32 = 3.0;

pub struct Bank<C: Cpu> {
    cpu: C,
    fourier: Fourier<C>,
    /// Each frequency's cycles a pixel.
    radii: Plane,
    /// Each frequency's direction.
    angles: Plane,
    filters: usize,
    groups: Vec<Group<C>>,
    /// The pixels of each cell of the grid, along either axis.
    cells: Vec<Range<usize>>,
}

/// [`Cpu::LANES`] filters.
struct Group<C: Cpu> {
    /// Pixels a cycle, where the gain is highest.
    periods: Lanes<C>,
    turns: Lanes<C>,
    narrowness: f32,
    /// The highest frequency that any of them lets through.
    reach: f32,
    /// The rows of the spectrum within that reach.
    rows: Vec<usize>,
}

impl<C: Cpu> Group<C> {
    #[inline(always)]
    fn gains(&self, radius: f32, angle: f32) -> Lanes<C> {
        let beyond = self.periods.mul_add(radius, -1.0);
        let aside = ((self.turns + angle).abs() - PI).abs() - PI;
        // Smaller gains change nothing, and would lead to subnormal numbers, which are slow.
        (beyond * beyond).mul_add(-3.5, aside * aside * -self.narrowness).max(-20.0).exp()
    }
}

impl<C: Cpu> Bank<C> {
    pub fn new(cpu: C, settings: &GistSettings) -> Self {
        let &GistSettings { side, scales, orientations, blocks, .. } = settings;
        let (length, filters) = (side + 2 * MARGIN, scales * orientations);
        // The later half of a spectrum holds the negative frequencies.
        let frequency = |index: usize| index as f32 / length as f32 - f32::from(2 * index >= length);
        let period = |filter: usize| 1.85f32.powi((filter / orientations) as i32) / 0.3;

        let groups = (0..filters).step_by(C::LANES).map(|first| {
            let (mut periods, mut turns) = (Lanes::splat(cpu, 0.0), Lanes::splat(cpu, 0.0));
            for lane in 0..C::LANES {
                periods.values_mut()[lane] = period(first + lane);
                turns.values_mut()[lane] = PI * ((first + lane) % orientations) as f32 / orientations as f32;
            }
            let reach = REACH / period(first);
            let rows = (0..length).filter(|&y| frequency(y).abs() < reach).collect();
            Group { periods, turns, narrowness: TAU * (orientations as f32 / 8.0).powi(2), reach, rows }
        });
        Self {
            cpu,
            fourier: Fourier::new(cpu, length),
            radii: Plane::from_fn(length, |y, x| frequency(y).hypot(frequency(x))),
            angles: Plane::from_fn(length, |y, x| frequency(y).atan2(frequency(x))),
            filters,
            groups: groups.collect(),
            cells: (0..blocks).map(|cell| cell * side / blocks..(cell + 1) * side / blocks).collect(),
        }
    }

    /// Each filter's mean strength in each cell: filter by filter, then column by column.
    pub fn strengths(&self, picture: &Plane) -> Vec<f32> {
        let spectrum = self.fourier.conjugate_spectrum(picture.mirrored(MARGIN, MARGIN));
        let mut samples = self.fourier.samples();
        let mut rows = Vec::with_capacity(self.radii.values.len());
        let mut strengths = Vec::new();
        for group in &self.groups {
            let means = self.cpu.vectorized(
                #[inline(always)]
                || {
                    self.filter_rows(group, &spectrum, &mut samples, &mut rows);
                    self.average_columns(group, &rows, &mut samples)
                },
            );
            strengths.extend((0..C::LANES).flat_map(|lane| means.iter().map(move |mean| mean.values()[lane])));
        }
        strengths.truncate(self.filters * self.cells.len().pow(2));
        strengths
    }

    /// Multiplies by the gains and transforms each row back, dropping the margins.
    #[inline(always)]
    fn filter_rows(
        &self,
        group: &Group<C>,
        [re, im]: &[Plane; 2],
        samples: &mut [Complex<C>],
        rows: &mut Vec<Complex<C>>,
    ) {
        rows.clear();
        for &y in &group.rows {
            let (re, im, radii, angles) = (re.row(y), im.row(y), self.radii.row(y), self.angles.row(y));
            for (x, &place) in self.fourier.places.iter().enumerate() {
                samples[place] = if radii[x] < group.reach {
                    let gains = group.gains(radii[x], angles[x]);
                    Complex { re: gains * re[x], im: gains * im[x] }
                } else {
                    Complex::zero(self.cpu)
                };
            }
            self.fourier.transform(samples);
            // One sample more, because rows a power of two apart would crowd each other out of the cache.
            rows.extend_from_slice(&samples[MARGIN..=re.len() - MARGIN]);
        }
    }

    /// Transforms each column back, and averages the magnitudes over each cell.
    #[inline(always)]
    fn average_columns(&self, group: &Group<C>, rows: &[Complex<C>], samples: &mut [Complex<C>]) -> Vec<Lanes<C>> {
        let (blocks, width) = (self.cells.len(), rows.len() / group.rows.len());
        let mut means = vec![Lanes::splat(self.cpu, 0.0); blocks * blocks];
        for (across, means) in self.cells.iter().zip(means.chunks_exact_mut(blocks)) {
            for x in across.clone() {
                if group.rows.len() < samples.len() {
                    samples.fill(Complex::zero(self.cpu));
                }
                for (&y, row) in group.rows.iter().zip(rows.chunks_exact(width)) {
                    samples[self.fourier.places[y]] = row[x];
                    for part in [&row[x + 1].re, &row[x + 1].im] {
                        self.cpu.isa().f32().prefetch(part.values().as_ptr());
                    }
                }
                self.fourier.transform(samples);
                for (down, mean) in self.cells.iter().zip(&mut *means) {
                    let mut sum = Lanes::splat(self.cpu, 0.0);
                    for sample in &samples[MARGIN..][down.clone()] {
                        sum = sum + sample.magnitude();
                    }
                    // Transforming there and back has multiplied by the number of frequencies.
                    *mean =
                        sum.mul_add(1.0 / (across.len() * down.len()) as f32 / self.radii.values.len() as f32, *mean);
                }
            }
        }
        means
    }
}
