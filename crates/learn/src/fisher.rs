//! The Fisher vector: how a photo would have a mixture change to explain it better.
//!
//! It is the gradient of the photo's log likelihood, each entry divided by the root of its Fisher information. Only
//! the information's diagonal is used, in the closed form of Perronnin and Dance (2007). For a component with weight
//! `w` (as a softmax), posterior `γ` and `z = (x − μ) / σ`:
//!
//! ```text
//!            gradient        information    entry
//! weight     γ − w           w              (γ − w) / √w
//! mean       γ z / σ         w / σ²         γ z / √w
//! deviation  γ (z² − 1) / σ  2w / σ²        γ (z² − 1) / √(2w)
//! ```
//!
//! A photo belongs to few components, so most of its vector is zero, and a linear classifier on it is a different
//! quadratic one in each region of the mixture.

use std::f32::consts::FRAC_1_SQRT_2;

use ndarray::{Array2, ArrayView2, Zip};
use serde::{Deserialize, Serialize};

use crate::{Error, Gmm, matrix};

/// What is done to the gradient.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FisherSettings {
    /// A smaller posterior counts as zero, which saves the classifiers most of their work.
    pub least_posterior: f32,
    /// Each entry's size is raised to this power. Perronnin, Sánchez and Mensink (2010) use 0.5.
    pub power: f32,
    /// Whether each vector is then scaled to length 1.
    pub unit_length: bool,
}

impl Default for FisherSettings {
    fn default() -> Self {
        Self { least_posterior: 1e-3, power: 1.0, unit_length: true }
    }
}

impl FisherSettings {
    pub(crate) fn check(&self) -> Result<(), Error> {
        Error::unless((0.0..1.0).contains(&self.least_posterior), "least_posterior", "at least 0 and below 1")?;
        Error::unless(self.power > 0.0 && self.power <= 1.0, "power", "above 0 and at most 1")
    }
}

/// One vector a photo: the entries of all weights, then of each component's means and deviations.
pub fn fisher_vectors(mixture: &Gmm, data: ArrayView2<f32>, settings: &FisherSettings) -> Result<Array2<f32>, Error> {
    settings.check()?;
    let posteriors = mixture.posteriors(data)?;
    let (components, features) = mixture.means.dim();
    let (deviations, roots) = (mixture.variances.sqrt(), mixture.weights.sqrt());

    let mut vectors = Array2::zeros((data.nrows(), fisher_length(mixture)));
    Zip::from(vectors.rows_mut()).and(data.rows()).and(posteriors.rows()).par_for_each(
        |mut vector, photo, posteriors| {
            for (k, &posterior) in posteriors.iter().enumerate() {
                vector[k] = (posterior - mixture.weights[k]) / roots[k];
                if posterior > settings.least_posterior {
                    let (first, scale) = (components + 2 * features * k, posterior / roots[k]);
                    for feature in 0..features {
                        let z = (photo[feature] - mixture.means[(k, feature)]) / deviations[(k, feature)];
                        vector[first + feature] = scale * z;
                        vector[first + features + feature] = scale * (z * z - 1.0) * FRAC_1_SQRT_2;
                    }
                }
            }
            if settings.power != 1.0 {
                vector.mapv_inplace(
                    |entry| if entry == 0.0 { 0.0 } else { entry.abs().powf(settings.power).copysign(entry) },
                );
            }
            if settings.unit_length {
                vector *= vector.dot(&vector).max(f32::MIN_POSITIVE).sqrt().recip();
            }
        },
    );
    matrix::check_finite(&vectors)?;
    Ok(vectors)
}

pub(crate) fn fisher_length(mixture: &Gmm) -> usize {
    mixture.weights.len() + 2 * mixture.means.len()
}
