//! Finding vectors that are nearly the same, without comparing all pairs.
//!
//! The sides of random planes on which a vector lies make a word of bits (Charikar 2002). Sorted by such a word,
//! near-duplicates often end up side by side, and with many words nearly always for one of them.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use crate::matrix::{batches, product};

const WORDS: usize = 32;
const BITS: usize = u32::BITS as usize;
/// How many of those that follow it a vector is compared with, in each order.
const REACH: usize = 8;

/// Pairs of rows whose cosine is at least `least`, which should be 0.9 or more. A few may be missed, or come twice.
pub fn near_duplicates(rows: ArrayView2<f32>, least: f32) -> Vec<(usize, usize)> {
    let mut random = fastrand::Rng::with_seed(0);
    let planes = Array2::from_shape_fn((rows.ncols(), WORDS * BITS), |_| random.f32() - 0.5);
    let sketch = |batch: ArrayView2<f32>| {
        let word = |sides: &[f32]| sides.iter().fold(0, |word, &side| word << 1 | u32::from(side > 0.0));
        Vec::from_iter(product(batch, planes.view()).into_raw_vec_and_offset().0.chunks(BITS).map(word))
    };
    let words = batches(rows, sketch).collect::<Vec<_>>().concat();
    let (sketches, _) = words.as_chunks::<WORDS>();

    // The share of bits that differ estimates the angle, which spares most pairs the dot product.
    let most_bits = (1.5 * least.acos() / std::f32::consts::PI * (WORDS * BITS) as f32) as u32;
    let is_near = |&(a, b): &(usize, usize)| {
        let bits: u32 = sketches[a].iter().zip(&sketches[b]).map(|(a, b)| (a ^ b).count_ones()).sum();
        let (a, b) = (rows.row(a), rows.row(b));
        bits <= most_bits && a.dot(&b) > least * (a.dot(&a) * b.dot(&b)).sqrt()
    };
    let in_order = |word: usize| {
        let mut order = Vec::from_iter(0..sketches.len());
        order.sort_by_key(|&row| sketches[row][word]);
        let pairs = (1..=REACH).flat_map(|gap| order.iter().copied().zip(order.iter().copied().skip(gap)));
        Vec::from_iter(pairs.filter(is_near))
    };
    (0..WORDS).into_par_iter().flat_map_iter(in_order).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn noisy_copies_are_found_and_nothing_else() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut rows = Array2::from_shape_fn((3_000, 64), |_| random.f32() - 0.5);
        for row in 0..100 {
            let copy = rows.row(row).mapv(|value| value + 0.3 * (random.f32() - 0.5));
            rows.row_mut(2_000 + row).assign(&copy);
        }
        let found = near_duplicates(rows.view(), 0.9).into_iter().map(|(a, b)| (a.min(b), a.max(b)));
        assert_eq!(BTreeSet::from_iter(found), (0..100).map(|row| (row, 2_000 + row)).collect());
    }
}
