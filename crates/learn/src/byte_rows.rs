//! A matrix that is kept at a byte a number, and unpacked a few rows at a time.

use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::matrix::{add_product, dots};
use crate::simd::vectorized;

/// How many rows a thread takes at a time. It is fixed, so that the order of additions is too.
const SHARE: usize = 2048;
/// How many are unpacked at a time, which the processor's cache holds.
const BATCH: usize = 128;

/// One row: whole numbers, and what one of them is worth.
pub type ByteRow<'a, const N: usize> = (&'a [i8; N], f32);

/// The dot product of each direction with each row: `[directions, rows]`.
pub fn along<const N: usize>(rows: &[ByteRow<N>], directions: &[[f32; N]]) -> Array2<f32> {
    let mut all = Array2::zeros((directions.len(), rows.len()));
    let parts = Vec::from_iter(all.axis_chunks_iter_mut(Axis(1), SHARE));
    rows.par_chunks(SHARE).zip(parts).for_each(|(rows, mut part)| {
        // Many directions are worth laying out for many rows at once.
        unpacked(rows, BATCH.max(2 * directions.len()), |first, batch| {
            part.slice_mut(s![.., first..first + batch.len()]).assign(&dots(batch, directions).t());
        });
    });
    all
}

/// The sum of the rows by each row of `weights`, which is `[sums, rows]`.
pub fn weighted_sums<const N: usize>(rows: &[ByteRow<N>], weights: ArrayView2<f32>) -> Array2<f32> {
    let zeros = || Array2::zeros((weights.nrows(), N));
    let of_share = |(share, rows): (usize, &[ByteRow<N>])| {
        let mut sums = zeros();
        unpacked(rows, BATCH.max(weights.nrows()), |first, batch| {
            let first = share * SHARE + first;
            add_product(&mut sums, weights.slice(s![.., first..first + batch.len()]), batch.into());
        });
        sums
    };
    let sums: Vec<_> = rows.par_chunks(SHARE).enumerate().map(of_share).collect();
    sums.into_iter().fold(zeros(), |all, sums| all + sums)
}

/// Gives `work` each batch, after the number of its first row.
fn unpacked<const N: usize>(rows: &[ByteRow<N>], size: usize, mut work: impl FnMut(usize, &[[f32; N]])) {
    let mut batch = vec![[0.0; N]; size.min(rows.len())];
    for (number, rows) in rows.chunks(size).enumerate() {
        vectorized(
            #[inline(always)]
            || {
                for (values, &(levels, step)) in batch.iter_mut().zip(rows) {
                    values.iter_mut().zip(levels).for_each(|(value, &level)| *value = step * f32::from(level));
                }
            },
        );
        work(number * size, &batch[..rows.len()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_are_those_of_the_unpacked_matrix_on_any_number_of_threads() {
        let mut random = fastrand::Rng::with_seed(1);
        let levels = Vec::from_iter((0..2 * SHARE + 300).map(|_| [(); 20].map(|()| random.i8(..))));
        let rows = Vec::from_iter(levels.iter().map(|levels| (levels, random.f32() / 128.0)));
        let plain = Array2::from_shape_fn((rows.len(), 20), |(row, at)| rows[row].1 * f32::from(rows[row].0[at]));
        for count in [1, 5, 70] {
            let directions = Vec::from_iter((0..count).map(|_| [(); 20].map(|()| random.f32())));
            let weights = Array2::from_shape_fn((count, rows.len()), |_| random.f32());
            let on = |threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| [along(&rows, &directions), weighted_sums(&rows, weights.view())])
            };
            let wanted = [ArrayView2::from(&directions[..]).dot(&plain.t()), weights.dot(&plain)];
            assert!(
                on(1).iter().zip(wanted).all(|(found, wanted)| (found - wanted).iter().all(|off| off.abs() < 1e-3))
            );
            assert_eq!(on(1), on(3));
        }
    }
}
