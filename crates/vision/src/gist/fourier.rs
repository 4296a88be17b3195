//! Fourier transforms of as many signals at once as a vector has lanes.
//!
//! With one signal to a lane no value ever changes lane, so all the time goes on arithmetic. The method is
//! Stockham's: one pass for each factor of the length, between two buffers.

use std::f64::consts::TAU;
use std::ops::{Add, Sub};

use super::plane::Plane;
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
}

/// Signals, and room to transform them.
pub struct Signals<C: Cpu> {
    pub samples: Vec<Complex<C>>,
    spare: Vec<Complex<C>>,
}

impl<C: Cpu> Fourier<C> {
    pub fn new(cpu: C, length: usize) -> Self {
        let (mut factors, mut rest) = (Vec::new(), length);
        for factor in [4].into_iter().chain(2..=length) {
            while rest.is_multiple_of(factor) {
                factors.push(factor);
                rest /= factor;
            }
        }
        let angles = (0..length).map(|k| -TAU * k as f64 / length as f64);
        Self { cpu, factors, roots: angles.map(|angle| [angle.cos() as f32, angle.sin() as f32]).collect() }
    }

    pub fn signals(&self) -> Signals<C> {
        let samples = vec![Complex::zero(self.cpu); self.roots.len()];
        Signals { spare: samples.clone(), samples }
    }

    /// The conjugate of a real plane's spectrum.
    pub fn conjugate_spectrum(&self, plane: Plane) -> [Plane; 2] {
        let zero = plane.map(|_| 0.0);
        let [re, im] = self.columns_to_rows(self.columns_to_rows([plane, zero]));
        [re, im.map(|value| -value)]
    }

    fn columns_to_rows(&self, [re, im]: [Plane; 2]) -> [Plane; 2] {
        let (side, mut signals) = (self.roots.len(), self.signals());
        let mut result = [(); 2].map(|()| Plane { side, values: Vec::with_capacity(side * side) });
        for left in (0..side).step_by(C::LANES) {
            let width = C::LANES.min(side - left);
            for (y, sample) in signals.samples.iter_mut().enumerate() {
                sample.re.values_mut()[..width].copy_from_slice(&re.row(y)[left..][..width]);
                sample.im.values_mut()[..width].copy_from_slice(&im.row(y)[left..][..width]);
            }
            self.transform(&mut signals);
            for lane in 0..width {
                result[0].values.extend(signals.samples.iter().map(|sample| sample.re.values()[lane]));
                result[1].values.extend(signals.samples.iter().map(|sample| sample.im.values()[lane]));
            }
        }
        result
    }

    pub fn transform(&self, Signals { samples, spare }: &mut Signals<C>) {
        let mut stride = 1;
        for &factor in &self.factors {
            self.cpu.vectorized(
                #[inline(always)]
                || match factor {
                    2 => self.pass(samples, spare, stride, two),
                    3 => self.pass(samples, spare, stride, three),
                    4 => self.pass(samples, spare, stride, four),
                    _ => self.odd_pass(samples, spare, stride, factor),
                },
            );
            std::mem::swap(samples, spare);
            stride *= factor;
        }
    }

    /// Splits each of `stride` interleaved transforms into `N` shorter ones.
    #[inline(always)]
    fn pass<const N: usize>(
        &self,
        from: &[Complex<C>],
        to: &mut [Complex<C>],
        stride: usize,
        butterfly: impl Fn([Complex<C>; N]) -> [Complex<C>; N],
    ) {
        let part = from.len() / N;
        for (group, to) in to.chunks_exact_mut(N * stride).enumerate() {
            let first = group * stride;
            let turns: [_; N] = std::array::from_fn(|k| self.roots[k * first]);
            for at in 0..stride {
                let outputs = butterfly(std::array::from_fn(|k| from[first + at + k * part]));
                to[at] = outputs[0];
                for k in 1..N {
                    to[at + k * stride] = outputs[k].times(turns[k]);
                }
            }
        }
    }

    /// Like [`Fourier::pass`] for any odd factor. Outputs `k` and `factor − k` share their cosine and sine sums.
    #[inline(always)]
    fn odd_pass(&self, from: &[Complex<C>], to: &mut [Complex<C>], stride: usize, factor: usize) {
        let part = from.len() / factor;
        for (group, to) in to.chunks_exact_mut(factor * stride).enumerate() {
            let first = group * stride;
            for at in 0..stride {
                let from = &from[first + at..];
                for k in 0..=factor / 2 {
                    let (mut cosines, mut sines, mut root) = (from[0], Complex::zero(self.cpu), 0);
                    for n in 1..=factor / 2 {
                        root = if root + k < factor { root + k } else { root + k - factor };
                        let ([cos, sin], a, b) = (self.roots[root * part], from[n * part], from[(factor - n) * part]);
                        cosines = (a + b).mul_add(cos, cosines);
                        sines = (b - a).mul_add(sin, sines);
                    }
                    let (low, high) = cosines.with_quarter_turns(sines);
                    to[at + k * stride] = low.times(self.roots[k * first]);
                    if k > 0 {
                        to[at + (factor - k) * stride] = high.times(self.roots[(factor - k) * first]);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn two<C: Cpu>([a, b]: [Complex<C>; 2]) -> [Complex<C>; 2] {
    [a + b, a - b]
}

#[inline(always)]
fn three<C: Cpu>([a, b, c]: [Complex<C>; 3]) -> [Complex<C>; 3] {
    let (sum, difference, sine) = (b + c, b - c, 0.75f32.sqrt());
    let sines = Complex { re: difference.re * sine, im: difference.im * sine };
    let (second, third) = sum.mul_add(-0.5, a).with_quarter_turns(sines);
    [a + sum, second, third]
}

#[inline(always)]
fn four<C: Cpu>([a, b, c, d]: [Complex<C>; 4]) -> [Complex<C>; 4] {
    let (even, odd) = (a + c, b + d);
    let (second, fourth) = (a - c).with_quarter_turns(b - d);
    [even + odd, second, even - odd, fourth]
}
