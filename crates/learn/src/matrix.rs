//! Matrix arithmetic that is quick on every processor and gives the same numbers on any number of threads.

use ndarray::{Array1, Array2, ArrayRef, ArrayView2, Axis, Dimension, s};
use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{Isa, SimdOp};
use rten_tensor::Matrix;

use crate::Error;

/// Rows are shared out in batches of a fixed size, so that the order of additions is fixed too.
const BATCH: usize = 512;

/// `a · b`. Panics unless `a` is as wide as `b` is tall.
pub fn product(a: ArrayView2<f32>, b: ArrayView2<f32>) -> Array2<f32> {
    // A single row would take another path, whose rounding depends on the number of threads.
    if a.nrows() == 1 {
        return product(a.select(Axis(0), &[0, 0]).view(), b).slice_move(s![..1, ..]);
    }
    let mut result = Array2::zeros((a.nrows(), b.ncols()));
    match (borrowed(a), borrowed(b), result.as_slice_mut()) {
        (Some(a), Some(b), Some(out)) => GemmExecutor::<f32>::new()
            .gemm(out, GemmInputA::Unpacked(a), GemmInputB::Unpacked(b), GemmOptions::default())
            .expect("callers check the shapes"),
        _ => return product(a.as_standard_layout().view(), b.as_standard_layout().view()),
    }
    result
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

/// Adds up what `work` makes of each batch, halving the rows until they are one batch.
pub fn sum_batches<T: Send + std::ops::Add<Output = T>>(
    data: ArrayView2<f32>,
    work: &(impl Fn(ArrayView2<f32>) -> T + Sync),
) -> T {
    if data.nrows() <= BATCH {
        return work(data);
    }
    let (first, second) = data.split_at(Axis(0), data.nrows() / 2);
    let (first, second) = rayon::join(|| sum_batches(first, work), || sum_batches(second, work));
    first + second
}

/// The mean row.
pub fn mean(data: ArrayView2<f32>) -> Array1<f32> {
    sum_batches(data, &|batch| batch.sum_axis(Axis(0))) / data.nrows() as f32
}

/// Runs `work` compiled for this processor's widest vectors. `work` and all it calls must be inlined.
#[inline(always)]
pub fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    struct Work<F>(F);
    impl<R, F: FnOnce() -> R> SimdOp for Work<F> {
        type Output = R;

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> R {
            self.0()
        }
    }
    Work(work).dispatch()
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
