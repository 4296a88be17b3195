//! A mixture of Gaussians with diagonal covariance: a few kinds of photo, each with its mean and spread.
//!
//! It starts from k-means and is refined by expectation–maximisation (Dempster, Laird and Rubin 1977): share each
//! photo among the components by how well each explains it, then refit each component to its share.
//!
//! A component's log density is linear in a photo's *moments* `[1, x, x²]`, and refitting needs only their weighted
//! sums, so each step is one matrix product.

use std::f32::consts::TAU;
use std::ops::Add;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, concatenate, s};
use serde::{Deserialize, Serialize};

use crate::matrix::{self, product};
use crate::stored::{checked_on_load, has_numbers};
use crate::{Clusters, Error, KMeansSettings};

/// A component whose log density is this far below the best one's gets no share.
const NEGLIGIBLE: f32 = -16.0;

/// How a [`Gmm`] is fitted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GmmSettings {
    /// How many Gaussians.
    pub components: usize,
    /// The most steps to take.
    pub iterations: usize,
    /// Stop once a step changes the mean log likelihood by less than this.
    pub tolerance: f32,
    /// Added to every variance, so that a component cannot shrink to a point.
    pub variance_floor: f32,
    /// Seeds k-means.
    pub seed: u64,
}

impl Default for GmmSettings {
    fn default() -> Self {
        Self { components: 18, iterations: 100, tolerance: 1e-3, variance_floor: 1e-6, seed: 0 }
    }
}

/// A fitted mixture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Gmm {
    pub(crate) weights: Array1<f32>,
    /// `[components, features]`, like the variances.
    pub(crate) means: Array2<f32>,
    pub(crate) variances: Array2<f32>,
}
checked_on_load!(Gmm, "Gaussian mixture");

/// Each component's weighted sum of moments, and the sum of the photos' log likelihoods.
struct Sums(Array2<f32>, f64);

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Gmm {
    /// Fits to one row a photo.
    pub fn fit(data: ArrayView2<f32>, settings: &GmmSettings) -> Result<Self, Error> {
        let &GmmSettings { components, iterations, tolerance, variance_floor, seed } = settings;
        Error::unless(components > 0, "components", "at least 1")?;
        Error::unless(tolerance >= 0.0, "tolerance", "at least 0")?;
        Error::unless((1e-20..=1e20).contains(&variance_floor), "variance_floor", "a number above 0")?;
        Error::unless_enough(data.nrows(), components, "the mixture's components")?;

        let clusters =
            Clusters::fit(data, &KMeansSettings { clusters: components, seed, ..KMeansSettings::default() })?;
        let origin = matrix::mean(data);
        let moments = moments(data, &origin);
        let mut sums = Array2::zeros((components, moments.ncols()));
        for (moments, &cluster) in moments.outer_iter().zip(clusters.members()) {
            sums.row_mut(cluster).scaled_add(1.0, &moments);
        }

        let mut mixture = Self::from_sums(&sums, &origin, variance_floor);
        let mut likelihood = f64::NEG_INFINITY;
        for _ in 0..iterations {
            let coefficients = mixture.coefficients(&origin);
            let Sums(sums, total) = matrix::sum_parts(moments.view(), matrix::BATCH, &|moments| {
                let (shares, likelihoods) = share_out(moments, &coefficients);
                Sums(product(shares.t(), moments), likelihoods.iter().copied().map(f64::from).sum())
            });
            mixture = Self::from_sums(&sums, &origin, variance_floor);
            let before = std::mem::replace(&mut likelihood, total / data.nrows() as f64);
            if (likelihood - before).abs() < f64::from(tolerance) {
                break;
            }
        }
        Some(mixture).filter(Self::is_sound).ok_or(Error::NotFinite)
    }

    /// Each component's part of the photos.
    pub fn weights(&self) -> ArrayView1<'_, f32> {
        self.weights.view()
    }

    /// One row a component.
    pub fn means(&self) -> ArrayView2<'_, f32> {
        self.means.view()
    }

    /// One row a component.
    pub fn variances(&self) -> ArrayView2<'_, f32> {
        self.variances.view()
    }

    /// The probability that each photo came from each component.
    pub fn posteriors(&self, data: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
        matrix::check_width(data, self.means.ncols())?;
        let origin = self.weights.dot(&self.means);
        let coefficients = self.coefficients(&origin);
        matrix::map_batches(data, self.weights.len(), |batch| {
            share_out(moments(batch, &origin).view(), &coefficients).0
        })
    }

    fn from_sums(sums: &Array2<f32>, origin: &Array1<f32>, variance_floor: f32) -> Self {
        // A component that has lost all its photos keeps a trace of weight, to divide by.
        let sizes = &sums.slice(s![.., ..1]) + f32::EPSILON;
        let averages = &sums.slice(s![.., 1..]) / &sizes;
        let (means, squares) = averages.view().split_at(Axis(1), origin.len());
        let variances = (&squares - means.pow2()).mapv(|variance| variance.max(0.0) + variance_floor);
        Self { weights: &sizes.column(0) / sizes.sum(), means: &means + origin, variances }
    }

    /// `log w·N(x) = log w − ½ Σ (log 2πσ² + μ²/σ²) + Σ x·μ/σ² − ½ Σ x²/σ²`, one row a component.
    fn coefficients(&self, origin: &Array1<f32>) -> Array2<f32> {
        let means = &self.means - origin;
        let linear = &means / &self.variances;
        let constant = self.weights.ln() - ((&self.variances * TAU).ln() + &means * &linear).sum_axis(Axis(1)) / 2.0;
        concatenate![Axis(1), constant.insert_axis(Axis(1)), linear, -0.5 / &self.variances]
    }

    fn is_sound(&self) -> bool {
        self.means.dim() == self.variances.dim()
            && self.means.nrows() == self.weights.len()
            && has_numbers(&self.means)
            && self.weights.iter().chain(&self.variances).all(|&value| value.is_finite() && value > 0.0)
    }
}

/// `[1, x, x²]` of each row, measured from an origin amid the photos, where the squares lose least precision.
fn moments(data: ArrayView2<f32>, origin: &Array1<f32>) -> Array2<f32> {
    let centred = &data - origin;
    let mut moments = Array2::ones((data.nrows(), 1 + 2 * origin.len()));
    moments.slice_mut(s![.., 1..=origin.len()]).assign(&centred);
    moments.slice_mut(s![.., 1 + origin.len()..]).assign(&centred.pow2());
    moments
}

/// Each photo's shares, which add up to 1, and its log likelihood.
fn share_out(moments: ArrayView2<f32>, coefficients: &Array2<f32>) -> (Array2<f32>, Vec<f32>) {
    let mut shares = product(moments, coefficients.t());
    let likelihoods = Vec::from_iter(shares.outer_iter_mut().map(|mut row| {
        let best = row.fold(f32::MIN, |best, &value| best.max(value));
        row.mapv_inplace(|value| if value - best < NEGLIGIBLE { 0.0 } else { (value - best).exp() });
        let total = row.sum();
        row /= total;
        best + total.ln()
    }));
    (shares, likelihoods)
}
