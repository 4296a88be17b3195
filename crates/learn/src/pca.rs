//! Principal component analysis: keeps the few directions along which the photos differ most.
//!
//! They are the leading eigenvectors of the covariance matrix. Along them the photos are uncorrelated,
//! which suits a mixture of Gaussians with diagonal covariance.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::matrix::{self, product};
use crate::stored::{checked_on_load, has_numbers};
use crate::{Error, eigen};

/// The covariance is symmetric, so only the squares of this side on and below its diagonal are computed.
const PANEL: usize = 64;
/// Photos in one product. Few enough to stay in the cache, and no power of two, whose rows would collide there.
const STEP: usize = 240;

/// How a [`Pca`] is fitted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PcaSettings {
    /// How many directions to keep.
    pub dimensions: usize,
}

impl Default for PcaSettings {
    fn default() -> Self {
        Self { dimensions: 45 }
    }
}

/// A projection onto principal components.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Pca {
    mean: Array1<f32>,
    /// `[dimensions, features]`
    components: Array2<f32>,
    shares: Array1<f32>,
}
checked_on_load!(Pca, "PCA");

impl Pca {
    /// Fits to one row a photo.
    pub fn fit(data: ArrayView2<f32>, settings: &PcaSettings) -> Result<Self, Error> {
        let dimensions = settings.dimensions;
        Error::unless((1..=data.ncols()).contains(&dimensions), "dimensions", "from 1 to the length of the features")?;
        Error::unless_enough(data.nrows(), dimensions + 1, "the PCA's dimensions")?;

        let mean = matrix::mean(data);
        let scatter = scatter(data, &mean);
        let total = scatter.diag().sum();
        if !total.is_finite() {
            return Err(Error::NotFinite);
        } else if !total.is_normal() || data.outer_iter().all(|row| row == data.row(0)) {
            return Err(Error::AllAlike);
        }
        let (shares, mut components) = eigen::leading(scatter / total, dimensions);
        // An eigenvector's sign is arbitrary. Like scikit-learn, make its largest entry positive.
        for mut component in components.rows_mut() {
            component *=
                component.fold(0.0f32, |most, &value| if value.abs() > most.abs() { value } else { most }).signum();
        }
        Ok(Self { mean, components, shares })
    }

    /// Each photo's place along each component.
    pub fn project(&self, data: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
        matrix::check_width(data, self.mean.len())?;
        matrix::map_batches(data, self.shares.len(), |batch| product((&batch - &self.mean).view(), self.components.t()))
    }

    /// The part of all variance that lies along each component, largest first.
    pub fn variance_shares(&self) -> ArrayView1<'_, f32> {
        self.shares.view()
    }

    fn is_sound(&self) -> bool {
        self.components.dim() == (self.shares.len(), self.mean.len())
            && has_numbers(&self.mean)
            && has_numbers(&self.components)
            && has_numbers(&self.shares)
    }
}

/// `Σ (row − mean)ᵀ (row − mean)`.
fn scatter(data: ArrayView2<f32>, mean: &Array1<f32>) -> Array2<f32> {
    let width = data.ncols();
    let lower = matrix::sum_parts(data, 16 * STEP, &|part| {
        let columns: Vec<_> = (0..width).step_by(PANEL).map(|first| first..width.min(first + PANEL)).collect();
        let mut sums: Vec<_> =
            columns.iter().map(|columns| Array2::zeros((width - columns.start, columns.len()))).collect();
        let mut features = Array2::zeros((width, 0));
        for photos in part.axis_chunks_iter(Axis(0), STEP) {
            if features.ncols() != photos.nrows() {
                features = Array2::zeros((width, photos.nrows()));
            }
            // Last first, since each panel is multiplied by itself and those after it.
            for (columns, sum) in columns.iter().zip(&mut sums).rev() {
                let panel = &photos.slice(s![.., columns.clone()]) - &mean.slice(s![columns.clone()]);
                features.slice_mut(s![columns.clone(), ..]).assign(&panel.t());
                matrix::add_product(sum, features.slice(s![columns.start.., ..]), panel.view());
            }
        }
        let mut lower = Array2::zeros((width, width));
        for (columns, sum) in columns.into_iter().zip(sums) {
            lower.slice_mut(s![columns.start.., columns]).assign(&sum);
        }
        lower
    });
    Array2::from_shape_fn((width, width), |(a, b)| lower[(a.max(b), a.min(b))])
}
