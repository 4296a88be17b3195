//! The layout of activations.

use rayon::prelude::*;

use crate::DIMENSIONS;
use crate::cpu::{Cpu, Lanes};

/// Token counts are padded to a multiple of this, the widest vector.
pub const TOKEN_STEP: usize = 16;

/// All features of [`Cpu::LANES`] tokens.
pub type Block<C> = [Lanes<C>; DIMENSIONS];

pub fn zero_block<C: Cpu>(cpu: C) -> Block<C> {
    [Lanes::splat(cpu, 0.0); DIMENSIONS]
}

/// How many blocks hold `tokens` tokens and their padding.
pub fn blocks_for<C: Cpu>(tokens: usize) -> usize {
    tokens.next_multiple_of(TOKEN_STEP) / C::LANES
}

/// One token at a time.
pub trait Tokens {
    fn token(&self, index: usize) -> [f32; DIMENSIONS];
    fn set_token(&mut self, index: usize, features: &[f32; DIMENSIONS]);
}

impl<C: Cpu> Tokens for [Block<C>] {
    fn token(&self, index: usize) -> [f32; DIMENSIONS] {
        let block = &self[index / C::LANES];
        std::array::from_fn(|feature| block[feature].values()[index % C::LANES])
    }

    fn set_token(&mut self, index: usize, features: &[f32; DIMENSIONS]) {
        for (lanes, &value) in self[index / C::LANES].iter_mut().zip(features) {
            lanes.values_mut()[index % C::LANES] = value;
        }
    }
}

/// Gives each thread of the current pool an equal share of the blocks, and runs `work` vectorised.
pub fn share_out<C: Cpu, From: Sync, To: Send>(
    cpu: C,
    from: &[From],
    to: &mut [To],
    work: impl Fn(usize, &[From], &mut [To]) + Sync,
) {
    let share = from.len().div_ceil(rayon::current_num_threads());
    let shares = from.par_chunks(share).zip(to[..from.len()].par_chunks_mut(share));
    shares.enumerate().for_each(|(index, (from, to))| {
        cpu.vectorized(
            #[inline(always)]
            || work(index * share, from, to),
        );
    });
}

/// Adds the outer product of `numbers` and `vectors` to a tile: the step of every f32 product.
#[inline(always)]
pub fn add_outer<C: Cpu, const R: usize, const B: usize>(
    tile: &mut [[Lanes<C>; B]; R],
    numbers: impl Fn(usize) -> f32,
    vectors: impl Fn(usize) -> Lanes<C>,
) {
    for (r, row) in tile.iter_mut().enumerate() {
        let number = numbers(r);
        for (b, sum) in row.iter_mut().enumerate() {
            *sum = vectors(b).mul_add(number, *sum);
        }
    }
}
