//! The square root of a covariance matrix, by the coupled iteration of Newton and Schulz.

use ndarray::{Array2, ArrayView2, Axis};

use crate::matrix::{mean, product};

/// Enough for eigenvalues down to [`LIFT`].
const STEPS: usize = 18;
const LIFT: f32 = 1e-5;

/// The root of the covariance of these rows, scaled so that its eigenvalues average 1.
pub fn covariance_root(rows: ArrayView2<f32>) -> Array2<f32> {
    let centred = &rows - &mean(rows).insert_axis(Axis(0));
    let (covariance, unit) = (product(centred.t(), centred.view()), Array2::eye(rows.ncols()));
    let (mut root, mut inverse) = (&covariance / covariance.diag().sum() + &unit * LIFT, unit.clone());
    for _ in 0..STEPS {
        let correction = (&unit * 3.0 - product(inverse.view(), root.view())) * 0.5;
        (root, inverse) = (product(root.view(), correction.view()), product(correction.view(), inverse.view()));
    }
    &root * (rows.ncols() as f32 / root.diag().sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_has_the_deviations_along_the_axes_of_the_data() {
        // Deviations of 3 : 1, along the two diagonals.
        let root = covariance_root(ndarray::array![[3.0, 3.0], [-3.0, -3.0], [1.0, -1.0], [-1.0, 1.0]].view());
        assert!(root.iter().zip([1.0, 0.5, 0.5, 1.0]).all(|(a, b)| (a - b).abs() < 1e-3), "{root}");
    }
}
