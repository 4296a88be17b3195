//! Turning a square of [`Cpu::LANES`] vectors over its diagonal.

use crate::cpu::{Cpu, Lanes};

/// Room for a square of the widest vectors. Narrower ones use its start.
type Square<C> = [Lanes<C>; 16];

/// The columns of the square that has these rows.
#[inline(always)]
pub fn transposed<C: Cpu>(row: impl Fn(usize) -> Lanes<C>) -> Square<C> {
    let mut square = [row(0); 16];
    for (at, vector) in square[..C::LANES].iter_mut().enumerate() {
        *vector = row(at);
    }
    // Each riffle moves one bit of the row's number into the lane's.
    for _ in 0..C::LANES.ilog2() {
        let (before, half) = (square, C::LANES / 2);
        for at in 0..half {
            square[2 * at] = riffled(before[at], before[at + half], 0);
            square[2 * at + 1] = riffled(before[at], before[at + half], half);
        }
    }
    square
}

/// Lanes of `a` and `b` in turn, from `first` on. The compiler makes one shuffle of it.
#[inline(always)]
fn riffled<C: Cpu>(a: Lanes<C>, b: Lanes<C>, first: usize) -> Lanes<C> {
    let mut both = a;
    for (lane, value) in both.values_mut().iter_mut().enumerate() {
        *value = if lane % 2 == 0 { a.values()[first + lane / 2] } else { b.values()[first + lane / 2] };
    }
    both
}
