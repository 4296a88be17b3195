//! Fourier transforms of as many signals at once as a vector has lanes.
//!
//! With one signal to a lane no value ever changes lane, so all the time goes on arithmetic. The method is Cooley
//! and Tukey's: one pass for each factor of the length, in place.

use std::f32::consts::FRAC_1_SQRT_2;
use std::f64::consts::TAU;
use std::ops::{Add, Sub};

use super::plane::Plane;
use super::square::transposed;
use crate::cpu::{Cpu, Lanes};

/// The same sample of [`Cpu::LANES`] signals.
#[derive(Clone, Copy)]
pub struct Complex<C: Cpu> {
    pub re: Lanes<C>,
    pub im: Lanes<C>,
}

impl<C: Cpu> Complex<C> {
    #[inline(always)]
    pub fn zero(cpu: C) -> Self {
        Self { re: Lanes::splat(cpu, 0.0), im: Lanes::splat(cpu, 0.0) }
    }

    #[inline(always)]
    pub fn magnitude(self) -> Lanes<C> {
        self.re.mul_add(self.re, self.im * self.im).sqrt()
    }

    #[inline(always)]
    fn times(self, [re, im]: [f32; 2]) -> Self {
        Self { re: self.re.mul_add(re, self.im * -im), im: self.re.mul_add(im, self.im * re) }
    }

    #[inline(always)]
    fn scaled(self, factor: f32) -> Self {
        Self { re: self.re * factor, im: self.im * factor }
    }

    /// `self * factor + term`.
    #[inline(always)]
    fn mul_add(self, factor: f32, term: Self) -> Self {
        Self { re: self.re.mul_add(factor, term.re), im: self.im.mul_add(factor, term.im) }
    }

    /// `self − i·other` and `self + i·other`.
    #[inline(always)]
    fn with_quarter_turns(self, other: Self) -> (Self, Self) {
        (
            Self { re: self.re + other.im, im: self.im - other.re },
            Self { re: self.re - other.im, im: self.im + other.re },
        )
    }
}

impl<C: Cpu> Add for Complex<C> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl<C: Cpu> Sub for Complex<C> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

/// The forward transform of one length.
///
/// It also serves as the inverse: transforming a spectrum's conjugate gives the signal's conjugate, times the length.
pub struct Fourier<C: Cpu> {
    cpu: C,
    factors: Vec<usize>,
    /// `exp(−2πi·k / length)`.
    roots: Vec<[f32; 2]>,
    /// Where each input goes before the transform. Outputs come in their natural order.
    pub places: Vec<usize>,
}

impl<C: Cpu> Fourier<C> {
    pub fn new(cpu: C, length: usize) -> Self {
        let (mut factors, mut places) = (Vec::new(), vec![0]);
        for factor in [8, 4].into_iter().chain(2..=length) {
            while (length / places.len()).is_multiple_of(factor) {
                factors.push(factor);
                // This pass joins the transforms of every `factor`th input, which lie one after another.
                places = (0..factor * places.len()).map(|n| n % factor * places.len() + places[n / factor]).collect();
            }
        }
        let angles = (0..length).map(|k| -TAU * k as f64 / length as f64);
        Self { cpu, factors, places, roots: angles.map(|angle| [angle.cos() as f32, angle.sin() as f32]).collect() }
    }

    /// Room for one transform.
    pub fn samples(&self) -> Vec<Complex<C>> {
        vec![Complex::zero(self.cpu); self.places.len()]
    }

    /// The conjugate of a real plane's spectrum. Each band has [`Cpu::LANES`] of its rows, one to a lane.
    pub fn conjugate_spectrum(&self, plane: &Plane) -> Vec<Vec<Complex<C>>> {
        let (cpu, zero) = (self.cpu, Complex::zero(self.cpu));
        let mut bands = vec![self.samples(); plane.side.div_ceil(C::LANES)];
        let mut samples = vec![zero; plane.side.next_multiple_of(C::LANES)];
        cpu.vectorized(
            #[inline(always)]
            || {
                for left in (0..plane.side).step_by(C::LANES) {
                    for (y, &place) in self.places.iter().enumerate() {
                        samples[place] = Complex { re: plane.lanes(cpu, y, left), ..zero };
                    }
                    self.transform(&mut samples[..plane.side]);
                    self.deal_out(&samples, left, &mut bands);
                }
                for band in &mut bands {
                    self.transform(band);
                    for sample in band {
                        sample.im = sample.im * -1.0;
                    }
                }
            },
        );
        bands
    }

    /// Readies a transform along the other axis: the signals from `first` on become those samples of every band.
    #[inline(always)]
    pub fn deal_out(&self, signals: &[Complex<C>], first: usize, bands: &mut [Vec<Complex<C>>]) {
        let places = &self.places[first..];
        for (band, square) in bands.iter_mut().zip(signals.chunks_exact(C::LANES)) {
            for (&place, re) in places.iter().zip(&transposed(|at| square[at].re)[..C::LANES]) {
                band[place].re = *re;
            }
            for (&place, im) in places.iter().zip(&transposed(|at| square[at].im)[..C::LANES]) {
                band[place].im = *im;
            }
        }
    }

    /// Transforms samples that are in their [`Fourier::places`].
    pub fn transform(&self, samples: &mut [Complex<C>]) {
        let mut span = 1;
        for &factor in &self.factors {
            self.cpu.vectorized(
                #[inline(always)]
                || match factor {
                    2 => self.pass::<2>(samples, span),
                    3 => self.pass::<3>(samples, span),
                    4 => self.pass::<4>(samples, span),
                    5 => self.pass::<5>(samples, span),
                    8 => self.pass::<8>(samples, span),
                    _ => self.odd_pass(samples, span, factor),
                },
            );
            span *= factor;
        }
    }

    /// Joins each `N` neighbouring transforms of `span` samples into one.
    #[inline(always)]
    fn pass<const N: usize>(&self, samples: &mut [Complex<C>], span: usize) {
        let step = samples.len() / (N * span);
        for block in samples.chunks_exact_mut(N * span) {
            for at in 0..span {
                let mut inputs = [block[at]; N];
                for k in 1..N {
                    let input = block[at + k * span];
                    inputs[k] = if at == 0 { input } else { input.times(self.roots[k * at * step]) };
                }
                butterfly(&mut inputs);
                for k in 0..N {
                    block[at + k * span] = inputs[k];
                }
            }
        }
    }

    /// Like [`Fourier::pass`] for any odd factor. Outputs `k` and `factor − k` share their cosine and sine sums.
    #[inline(always)]
    fn odd_pass(&self, samples: &mut [Complex<C>], span: usize, factor: usize) {
        let part = samples.len() / factor;
        let (step, mut inputs) = (part / span, vec![samples[0]; factor]);
        for block in samples.chunks_exact_mut(factor * span) {
            for at in 0..span {
                for k in 0..factor {
                    inputs[k] = block[at + k * span].times(self.roots[k * at * step]);
                }
                for k in 0..=factor / 2 {
                    let (mut cosines, mut sines, mut root) = (inputs[0], Complex::zero(self.cpu), 0);
                    for n in 1..=factor / 2 {
                        root = if root + k < factor { root + k } else { root + k - factor };
                        let ([cos, sin], a, b) = (self.roots[root * part], inputs[n], inputs[factor - n]);
                        cosines = (a + b).mul_add(cos, cosines);
                        sines = (b - a).mul_add(sin, sines);
                    }
                    let mirror = if k == 0 { 0 } else { factor - k };
                    (block[at + k * span], block[at + mirror * span]) = cosines.with_quarter_turns(sines);
                }
            }
        }
    }
}

/// The transform of 2, 3, 4, 5 or 8 samples.
#[inline(always)]
fn butterfly<C: Cpu>(samples: &mut [Complex<C>]) {
    match *samples {
        [a, b] => samples.copy_from_slice(&two([a, b])),
        [a, b, c] => samples.copy_from_slice(&three([a, b, c])),
        [a, b, c, d] => samples.copy_from_slice(&four([a, b, c, d])),
        [a, b, c, d, e] => samples.copy_from_slice(&five([a, b, c, d, e])),
        [a, b, c, d, e, f, g, h] => samples.copy_from_slice(&eight([a, b, c, d, e, f, g, h])),
        _ => unreachable!("other factors take the odd pass"),
    }
}

#[inline(always)]
fn two<C: Cpu>([a, b]: [Complex<C>; 2]) -> [Complex<C>; 2] {
    [a + b, a - b]
}

#[inline(always)]
fn three<C: Cpu>([a, b, c]: [Complex<C>; 3]) -> [Complex<C>; 3] {
    let (sum, sines) = (b + c, (b - c).scaled(0.75f32.sqrt()));
    let (second, third) = sum.mul_add(-0.5, a).with_quarter_turns(sines);
    [a + sum, second, third]
}

#[inline(always)]
fn four<C: Cpu>([a, b, c, d]: [Complex<C>; 4]) -> [Complex<C>; 4] {
    let (even, odd) = (a + c, b + d);
    let (second, fourth) = (a - c).with_quarter_turns(b - d);
    [even + odd, second, even - odd, fourth]
}

#[inline(always)]
fn five<C: Cpu>([a, b, c, d, e]: [Complex<C>; 5]) -> [Complex<C>; 5] {
    // Of one and two fifths of a turn.
    const COS: [f32; 2] = [0.309_017, -0.809_017];
    const SIN: [f32; 2] = [0.951_056_54, 0.587_785_24];
    let ([outer, outer_gap], [inner, inner_gap]) = (two([b, e]), two([c, d]));
    let (second, fifth) = (outer.mul_add(COS[0], inner.mul_add(COS[1], a)))
        .with_quarter_turns(outer_gap.mul_add(SIN[0], inner_gap.scaled(SIN[1])));
    let (third, fourth) = (outer.mul_add(COS[1], inner.mul_add(COS[0], a)))
        .with_quarter_turns(outer_gap.mul_add(SIN[1], inner_gap.scaled(-SIN[0])));
    [a + outer + inner, second, third, fourth, fifth]
}

#[inline(always)]
fn eight<C: Cpu>([a, b, c, d, e, f, g, h]: [Complex<C>; 8]) -> [Complex<C>; 8] {
    let (even, odd) = (four([a, c, e, g]), four([b, d, f, h]));
    let eighth_turn = [FRAC_1_SQRT_2, -FRAC_1_SQRT_2];
    let ([first, fifth], [second, sixth]) = (two([even[0], odd[0]]), two([even[1], odd[1].times(eighth_turn)]));
    let (third, seventh) = even[2].with_quarter_turns(odd[2]);
    let (fourth, eighth) = even[3].with_quarter_turns(odd[3].times(eighth_turn));
    [first, second, third, fourth, fifth, sixth, seventh, eighth]
}
