//! Int8 dot products in plain Rust, for any other processor.

use rten_simd::Simd;
use rten_simd::isa::GenericIsa;

use super::{Cpu, Ints};
use crate::DIMENSIONS;
use crate::transformer::int8::{QuantizedBlock, QuantizedRow};

#[derive(Clone, Copy)]
pub struct Portable;

impl Cpu for Portable {
    type Isa = GenericIsa;
    const NAME: &'static str = "portable";
    const MANY_REGISTERS: bool = true;

    #[inline(always)]
    fn isa(self) -> GenericIsa {
        GenericIsa::new()
    }

    fn vectorized<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    fn wants_unsigned(_: usize) -> bool {
        false
    }

    fn dots<const R: usize, const B: usize>(
        self,
        rows: &[QuantizedRow; R],
        tokens: &[QuantizedBlock<Self>; B],
        _: *const u8,
    ) -> [[Ints<Self>; B]; R] {
        let mut sums = [[[0; 4]; B]; R];
        for (b, block) in tokens.iter().enumerate() {
            for lane in 0..Self::LANES {
                let token: [i8; DIMENSIONS] = bytemuck::cast(block.groups.map(|group| group.to_array()[lane]));
                for (sums, row) in sums.iter_mut().zip(rows) {
                    let products = token.iter().zip(row.weights());
                    sums[b][lane] = products.map(|(&a, &w)| i32::from(a) * i32::from(w)).sum();
                }
            }
        }
        sums.map(|row| row.map(Into::into))
    }
}
