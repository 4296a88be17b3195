//! The instruction sets, and the one kernel that each needs of its own: int8 dot products.
//!
//! Everything else is written once over [`Lanes`].

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod lanes;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;

pub(crate) use lanes::Lanes;
use rten_simd::Isa;
use rten_simd::ops::BitOps;

use crate::transformer::int8::{GROUPS, QuantizedBlock, QuantizedRow, RUNS};
use crate::{DIMENSIONS, Error};

/// A vector of 32-bit integers, one per token.
pub type Ints<C> = <<C as Cpu>::Isa as Isa>::I32;

/// Proof that this processor has an instruction set.
pub trait Cpu: Copy + Send + Sync + 'static {
    type Isa: Isa<F32: Send + Sync, I32: Send + Sync>;
    const NAME: &'static str;
    /// Tokens per vector.
    const LANES: usize = size_of::<Ints<Self>>() / 4;
    /// Whether there are 32 vector registers, enough for tiles of eight rows instead of four.
    const MANY_REGISTERS: bool;

    fn isa(self) -> Self::Isa;

    /// Runs `work` compiled for this instruction set. `work` and all it calls must be inlined.
    fn vectorized<R>(self, work: impl FnOnce() -> R) -> R;

    /// Whether [`Cpu::dots`] wants this group of activations with 128 added to each.
    fn wants_unsigned(group: usize) -> bool;

    /// What [`Cpu::dots`] needs to know ahead about a row of weights.
    fn row_terms(_weights: &[i8; DIMENSIONS]) -> [i32; RUNS] {
        [0; RUNS]
    }

    /// What [`Cpu::dots`] needs to know ahead about a block of tokens.
    #[inline(always)]
    fn token_term(self, _groups: &[Ints<Self>; GROUPS]) -> Ints<Self> {
        self.isa().i32().zero()
    }

    /// The exact dot product of each row with each token. Meanwhile it may prefetch from `next`.
    fn dots<const R: usize, const B: usize>(
        self,
        rows: &[QuantizedRow; R],
        tokens: &[QuantizedBlock<Self>; B],
        next: *const u8,
    ) -> [[Ints<Self>; B]; R];
}

/// Work that can be done with any instruction set.
pub trait Job {
    type Output;
    fn run<C: Cpu>(self, cpu: C) -> Self::Output;
}

/// An instruction set that this processor has.
#[derive(Clone, Copy)]
pub struct InstructionSet(Kind);

#[derive(Clone, Copy)]
enum Kind {
    #[cfg(target_arch = "x86_64")]
    Avx512Paired(avx512::Avx512<true>),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512<false>),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
    Portable(portable::Portable),
}

impl InstructionSet {
    /// All that this processor has, fastest first.
    pub fn available() -> Vec<Self> {
        let kinds = [
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Kind::Avx512Paired),
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Kind::Avx512),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Kind::Avx2),
            #[cfg(target_arch = "aarch64")]
            neon::Neon::detect().map(Kind::Neon),
            Some(Kind::Portable(portable::Portable)),
        ];
        kinds.into_iter().flatten().map(Self).collect()
    }

    /// The one that `TAGWRIGHT_ISA` names, or else the fastest.
    pub fn from_env() -> Result<Self, Error> {
        let available = Self::available();
        let Some(wanted) = std::env::var_os("TAGWRIGHT_ISA").filter(|name| !name.is_empty()) else {
            return Ok(available[0]);
        };
        let found = available.iter().find(|set| wanted.eq_ignore_ascii_case(set.name()));
        found.copied().ok_or_else(|| Error::InstructionSet {
            wanted: wanted.to_string_lossy().into_owned(),
            available: available.iter().map(|set| set.name()).collect(),
        })
    }

    /// Its name, as `TAGWRIGHT_ISA` takes it.
    pub fn name(self) -> &'static str {
        struct Name;
        impl Job for Name {
            type Output = &'static str;
            fn run<C: Cpu>(self, _: C) -> &'static str {
                C::NAME
            }
        }
        self.run(Name)
    }

    pub(crate) fn run<J: Job>(self, job: J) -> J::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512Paired(cpu) => job.run(cpu),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512(cpu) => job.run(cpu),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2(cpu) => job.run(cpu),
            #[cfg(target_arch = "aarch64")]
            Kind::Neon(cpu) => job.run(cpu),
            Kind::Portable(cpu) => job.run(cpu),
        }
    }
}

/// Runs a test function, generic over [`Cpu`], with every instruction set that this processor has.
#[cfg(test)]
macro_rules! on_every_cpu {
    ($test:ident) => {{
        struct Test;
        impl $crate::cpu::Job for Test {
            type Output = ();
            fn run<C: $crate::cpu::Cpu>(self, cpu: C) {
                println!("with {}", C::NAME);
                $test(cpu)
            }
        }
        for set in $crate::InstructionSet::available() {
            set.run(Test);
        }
    }};
}
#[cfg(test)]
pub(crate) use on_every_cpu;
