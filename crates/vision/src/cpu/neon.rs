//! Int8 dot products with Arm's dot-product extension.

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};

use rten_simd::isa::ArmNeonIsa;

use super::{Cpu, Ints};
use crate::transformer::int8::{GROUPS, QuantizedBlock, QuantizedRow};

#[derive(Clone, Copy)]
pub struct Neon(ArmNeonIsa);

impl Neon {
    pub fn detect() -> Option<Self> {
        ArmNeonIsa::new().filter(|_| is_aarch64_feature_detected!("dotprod")).map(Self)
    }
}

impl Cpu for Neon {
    type Isa = ArmNeonIsa;
    const NAME: &'static str = "neon";
    const MANY_REGISTERS: bool = true;

    #[inline(always)]
    fn isa(self) -> ArmNeonIsa {
        self.0
    }

    #[inline(always)]
    fn vectorized<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "dotprod")]
        fn compiled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `detect` found the feature.
        unsafe { compiled(work) }
    }

    #[inline(always)]
    fn wants_unsigned(_: usize) -> bool {
        false
    }

    #[inline(always)]
    fn dots<const R: usize, const B: usize>(
        self,
        rows: &[QuantizedRow; R],
        tokens: &[QuantizedBlock<Self>; B],
        _: *const u8,
    ) -> [[Ints<Self>; B]; R] {
        // SAFETY: `detect` found the extension, and each load reads a slice of four integers.
        unsafe {
            let mut sums = [[vdupq_n_s32(0); B]; R];
            for step in 0..GROUPS / 4 {
                for r in 0..R {
                    let weights = vld1q_s32(rows[r].groups[4 * step..][..4].as_ptr());
                    for b in 0..B {
                        sums[r][b] = four_dots(sums[r][b], &tokens[b].groups.as_chunks().0[step], weights);
                    }
                }
            }
            sums
        }
    }
}

/// Adds the products of each of four groups with its lane of `weights`. The intrinsic for `sdot` is unstable.
#[inline]
#[target_feature(enable = "dotprod")]
fn four_dots(mut sum: int32x4_t, groups: &[int32x4_t; 4], weights: int32x4_t) -> int32x4_t {
    // SAFETY: the instructions touch only the named registers.
    unsafe {
        asm!(
            "sdot {sum:v}.4s, {0:v}.16b, {weights:v}.4b[0]",
            "sdot {sum:v}.4s, {1:v}.16b, {weights:v}.4b[1]",
            "sdot {sum:v}.4s, {2:v}.16b, {weights:v}.4b[2]",
            "sdot {sum:v}.4s, {3:v}.16b, {weights:v}.4b[3]",
            in(vreg) groups[0],
            in(vreg) groups[1],
            in(vreg) groups[2],
            in(vreg) groups[3],
            sum = inout(vreg) sum,
            weights = in(vreg) weights,
            options(pure, nomem, nostack),
        );
    }
    sum
}
