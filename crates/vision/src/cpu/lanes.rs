//! One vector of floats, with operators.

use std::ops::{Add, Div, Mul, Sub};

use rten_simd::ops::{BitOps, FloatOps, NumOps, ToFloat};
use rten_simd::{Isa, SimdUnaryOp};

use super::{Cpu, Ints};

/// The same feature of [`Cpu::LANES`] tokens.
#[derive(Clone, Copy)]
pub struct Lanes<C: Cpu> {
    vector: <C::Isa as Isa>::F32,
    cpu: C,
}

impl<C: Cpu> Lanes<C> {
    #[inline(always)]
    pub fn splat(cpu: C, value: f32) -> Self {
        let vector = cpu.isa().f32().splat(value);
        Self { vector, cpu }
    }

    #[inline(always)]
    pub fn from_ints(cpu: C, ints: Ints<C>) -> Self {
        let vector = cpu.isa().i32().to_float(ints);
        Self { vector, cpu }
    }

    #[inline(always)]
    fn with(self, vector: <C::Isa as Isa>::F32) -> Self {
        Self { vector, ..self }
    }

    #[inline(always)]
    pub fn values(&self) -> &[f32] {
        // SAFETY: the vector is `LANES` floats.
        unsafe { std::slice::from_raw_parts((&raw const self.vector).cast(), C::LANES) }
    }

    #[inline(always)]
    pub fn values_mut(&mut self) -> &mut [f32] {
        // SAFETY: the vector is `LANES` floats, and any floats make a valid one.
        unsafe { std::slice::from_raw_parts_mut((&raw mut self.vector).cast(), C::LANES) }
    }

    /// `self * factor + term`.
    #[inline(always)]
    pub fn mul_add(self, factor: impl Operand<C>, term: impl Operand<C>) -> Self {
        let (factor, term) = (factor.lanes(self.cpu), term.lanes(self.cpu));
        self.with(self.cpu.isa().f32().mul_add(self.vector, factor.vector, term.vector))
    }

    #[inline(always)]
    pub fn max(self, other: impl Operand<C>) -> Self {
        self.with(self.cpu.isa().f32().max(self.vector, other.lanes(self.cpu).vector))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        self.with(self.cpu.isa().f32().abs(self.vector))
    }

    #[inline(always)]
    pub fn sqrt(mut self) -> Self {
        for value in self.values_mut() {
            *value = value.sqrt();
        }
        self
    }

    #[inline(always)]
    pub fn recip(self) -> Self {
        Self::splat(self.cpu, 1.0) / self
    }

    #[inline(always)]
    pub fn exp(self) -> Self {
        self.with(rten_vecmath::Exp::apply(self.cpu.isa(), self.vector))
    }

    #[inline(always)]
    pub fn round(self) -> Ints<C> {
        self.cpu.isa().f32().to_int_round(self.vector)
    }
}

/// A vector, or a number that stands for the same in every lane.
pub trait Operand<C: Cpu> {
    fn lanes(self, cpu: C) -> Lanes<C>;
}

impl<C: Cpu> Operand<C> for Lanes<C> {
    #[inline(always)]
    fn lanes(self, _: C) -> Self {
        self
    }
}

impl<C: Cpu> Operand<C> for f32 {
    #[inline(always)]
    fn lanes(self, cpu: C) -> Lanes<C> {
        Lanes::splat(cpu, self)
    }
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl<C: Cpu, T: Operand<C>> $name<T> for Lanes<C> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                self.with(self.cpu.isa().f32().$method(self.vector, other.lanes(self.cpu).vector))
            }
        }
    };
}
operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);
