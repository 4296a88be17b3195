//! Int8 dot products with AVX-512 VNNI.
//!
//! AMD's cores have four vector pipes, of which only two multiply. With `PAIRED`, Winograd's
//! identity (1968) puts the other two to work:
//!
//! ```text
//! a₁w₁ + a₂w₂ = (a₁ + w₂)(a₂ + w₁) − a₁a₂ − w₁w₂
//! ```
//!
//! The last two terms are known ahead, per token and per row, so two products cost one
//! multiplication and two additions. Seven-bit values keep the sums within a byte. One such pair
//! and one plain product in turn fill all four pipes.

use std::arch::x86_64::*;

use rten_simd::isa::Avx512Isa;

use super::{Cpu, Ints};
use crate::DIMENSIONS;
use crate::transformer::int8::{GROUPS, QuantizedBlock, QuantizedRow, RUNS};

#[derive(Clone, Copy)]
pub struct Avx512<const PAIRED: bool>(Avx512Isa);

impl<const PAIRED: bool> Avx512<PAIRED> {
    pub fn detect() -> Option<Self> {
        // Intel's cores have no idle pipe, so pairing would slow them.
        let is_amd = __cpuid(0).ebx.to_le_bytes() == *b"Auth";
        let suits = is_x86_feature_detected!("avx512vnni") && (is_amd || !PAIRED);
        Avx512Isa::new().filter(|_| suits).map(Self)
    }
}

impl<const PAIRED: bool> Cpu for Avx512<PAIRED> {
    type Isa = Avx512Isa;
    const NAME: &'static str = if PAIRED { "avx512-paired" } else { "avx512" };
    const MANY_REGISTERS: bool = true;

    #[inline(always)]
    fn isa(self) -> Avx512Isa {
        self.0
    }

    #[inline(always)]
    fn vectorized<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512vl,avx512bw,avx512dq,avx512vnni")]
        fn compiled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `detect` found these features.
        unsafe { compiled(work) }
    }

    #[inline(always)]
    fn wants_unsigned(group: usize) -> bool {
        !PAIRED || group % 3 != 1
    }

    fn row_terms(weights: &[i8; DIMENSIONS]) -> [i32; RUNS] {
        let mut terms = [0; RUNS];
        for (index, &weight) in weights.iter().enumerate() {
            let excess = if Self::wants_unsigned(index / 4) { 128 } else { weights[index - 4].into() };
            terms[0] -= excess * i32::from(weight);
        }
        terms
    }

    #[inline(always)]
    fn token_term(self, groups: &[Ints<Self>; GROUPS]) -> Ints<Self> {
        // SAFETY: `detect` found AVX-512 VNNI.
        unsafe {
            let mut term = _mm512_setzero_si512();
            if PAIRED {
                for [first, second, _] in groups.as_chunks().0 {
                    term = _mm512_dpbusd_epi32(term, first.0, second.0);
                }
            }
            term.into()
        }
    }

    #[inline(always)]
    fn dots<const R: usize, const B: usize>(
        self,
        rows: &[QuantizedRow; R],
        tokens: &[QuantizedBlock<Self>; B],
        next: *const u8,
    ) -> [[Ints<Self>; B]; R] {
        // SAFETY: `detect` found AVX-512 VNNI, and a prefetch may name any address.
        unsafe {
            let mut sums = [[_mm512_setzero_si512(); B]; R];
            for r in 0..R {
                for b in 0..B {
                    sums[r][b] = _mm512_sub_epi32(_mm512_set1_epi32(rows[r].terms[0]), tokens[b].term.0);
                }
            }
            for step in 0..GROUPS / 3 {
                let first = 3 * step;
                _mm_prefetch::<_MM_HINT_T1>(next.wrapping_add(64 * step).cast());
                if PAIRED {
                    for r in 0..R {
                        let w1 = _mm512_set1_epi32(rows[r].groups[first]);
                        let w2 = _mm512_set1_epi32(rows[r].groups[first + 1]);
                        for b in 0..B {
                            let unsigned = _mm512_add_epi8(tokens[b].groups[first].0, w2);
                            let signed = _mm512_add_epi8(tokens[b].groups[first + 1].0, w1);
                            sums[r][b] = _mm512_dpbusd_epi32(sums[r][b], unsigned, signed);
                        }
                    }
                }
                for group in first + if PAIRED { 2 } else { 0 }..first + 3 {
                    for r in 0..R {
                        let weights = _mm512_set1_epi32(rows[r].groups[group]);
                        for b in 0..B {
                            sums[r][b] = _mm512_dpbusd_epi32(sums[r][b], tokens[b].groups[group].0, weights);
                        }
                    }
                }
            }
            // `Ints` is a transparent wrapper, and `map` would not be inlined.
            std::mem::transmute_copy(&sums)
        }
    }
}
