//! Matrix arithmetic that is quick on every processor and gives the same numbers on any number of threads.

use std::ops::Add;

use ndarray::{Array1, Array2, ArrayRef, ArrayView2, Axis, Dimension, s};
use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_tensor::Matrix;

use crate::Error;
use crate::simd::{dot, vectorized};

/// Rows are shared out in batches of a fixed size, so that the order of additions is fixed too.
pub const BATCH: usize = 512;

/// `a · b`. Panics unless `a` is as wide as `b` is tall.
pub fn product(a: ArrayView2<f32>, b: ArrayView2<f32>) -> Array2<f32> {
    let mut result = Array2::zeros((a.nrows(), b.ncols()));
    add_product(&mut result, a, b);
    result
}

/// The dot product of each of `rows` with each of `others`: `[rows, others]`.
pub fn dots<const N: usize>(rows: &[[f32; N]], others: &[[f32; N]]) -> Array2<f32> {
    // The product's kernel pays for sixteen columns at a time, so a few beyond those are done apart.
    let rest = others.len() % 16;
    let (many, few) = others.split_at(others.len() - if rest <= 4 { rest } else { 0 });
    let mut all = Array2::zeros((rows.len(), others.len()));
    if !many.is_empty() {
        all.slice_mut(s![.., ..many.len()]).assign(&product(rows.into(), ArrayView2::from(many).t()));
    }
    vectorized(
        #[inline(always)]
        || {
            for (number, row) in rows.iter().enumerate() {
                for (column, other) in (many.len()..).zip(few) {
                    all[[number, column]] = dot(row, other);
                }
            }
        },
    );
    all
}

/// `sum += a · b`, for a sum that is stored row by row.
pub fn add_product(sum: &mut Array2<f32>, a: ArrayView2<f32>, b: ArrayView2<f32>) {
    // A single row would take another path, whose rounding depends on the number of threads.
    if a.nrows() == 1 {
        return *sum += &product(a.select(Axis(0), &[0, 0]).view(), b).row(0);
    }
    let (Some(a), Some(b)) = (borrowed(a), borrowed(b)) else {
        return add_product(sum, a.as_standard_layout().view(), b.as_standard_layout().view());
    };
    let (out, options) =
        (sum.as_slice_mut().expect("callers store it so"), GemmOptions { beta: 1.0, ..Default::default() });
    GemmExecutor::<f32>::new()
        .gemm(out, GemmInputA::Unpacked(a), GemmInputB::Unpacked(b), options)
        .expect("callers check the shapes");
}

fn borrowed(view: ArrayView2<f32>) -> Option<Matrix<f32>> {
    let (rows, columns) = view.dim();
    let by_columns = || Some(Matrix::from_data([columns, rows], view.reversed_axes().to_slice()?).transposed());
    view.to_slice().map(|values| Matrix::from_data([rows, columns], values)).or_else(by_columns)
}

/// Does `work` on each batch of rows, in parallel.
pub fn batches<T: Send>(
    data: ArrayView2<f32>,
    work: impl Fn(ArrayView2<f32>) -> T + Send + Sync,
) -> impl IndexedParallelIterator<Item = T> {
    let batches: Vec<_> =
        (0..data.nrows()).step_by(BATCH).map(|first| first..data.nrows().min(first + BATCH)).collect();
    batches.into_par_iter().map(move |rows| work(data.slice(s![rows, ..])))
}

/// Gathers the rows of `width` numbers that `work` makes of each batch.
pub fn map_batches(
    data: ArrayView2<f32>,
    width: usize,
    work: impl Fn(ArrayView2<f32>) -> Array2<f32> + Send + Sync,
) -> Result<Array2<f32>, Error> {
    let mut result = Array2::zeros((data.nrows(), width));
    let parts: Vec<_> = result.axis_chunks_iter_mut(Axis(0), BATCH).collect();
    batches(data, work).zip(parts).try_for_each(|(rows, mut part)| {
        part.assign(&rows);
        check_finite(&rows)
    })?;
    Ok(result)
}

/// Adds up what `work` makes of each part of the rows, in parallel.
pub fn sum_parts<T: Send + Add<Output = T>>(
    data: ArrayView2<f32>,
    most_rows: usize,
    work: &(impl Fn(ArrayView2<f32>) -> T + Sync),
) -> T {
    if data.nrows() <= most_rows {
        return work(data);
    }
    let (first, second) = data.split_at(Axis(0), data.nrows() / 2);
    let (first, second) = rayon::join(|| sum_parts(first, most_rows, work), || sum_parts(second, most_rows, work));
    first + second
}

/// The mean row.
pub fn mean(data: ArrayView2<f32>) -> Array1<f32> {
    sum_parts(data, BATCH, &|batch| batch.sum_axis(Axis(0))) / data.nrows() as f32
}

pub fn is_finite<D: Dimension>(array: &ArrayRef<f32, D>) -> bool {
    array.fold(true, |finite, value| finite & value.is_finite())
}

pub fn check_finite<D: Dimension>(array: &ArrayRef<f32, D>) -> Result<(), Error> {
    if is_finite(array) { Ok(()) } else { Err(Error::NotFinite) }
}

pub fn check_width(data: ArrayView2<f32>, expected: usize) -> Result<(), Error> {
    Error::unless_equal("numbers a photo", data.ncols(), expected)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_the_same_however_the_columns_are_shared_out() {
        let mut random = fastrand::Rng::with_seed(1);
        let rows = Vec::from_iter((0..40).map(|_| [(); 50].map(|()| random.f32())));
        for count in [0, 1, 4, 5, 16, 17, 21, 36] {
            let (found, others) = (dots(&rows, &rows[..count]), ArrayView2::from(&rows[..count]));
            let plain = ArrayView2::from(&rows[..]).dot(&others.t());
            assert!((found - plain).iter().all(|error| error.abs() < 1e-4), "{count} columns");
        }
    }
}
