//! Logistic regression by Newton's method, for up to about a thousand features.

use linfa_linalg::cholesky::SolveCInplace;
use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::matrix::{check_finite, product};

const MOST_STEPS: usize = 50;
/// It stops when a step promises to lower the loss by less than this part of the examples' weight.
const TOLERANCE: f64 = 1e-8;

/// The probability that these log-odds stand for.
#[inline]
pub fn probability(log_odds: f32) -> f32 {
    (1.0 + (-log_odds).exp()).recip()
}

/// The inverse of [`probability`], kept finite.
pub fn log_odds(probability: f32) -> f32 {
    (probability.max(1e-12) / (1.0 - probability).max(1e-6)).ln()
}

/// The log-odds of a row are its dot product with the weights, plus the bias.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logistic {
    /// One for each feature.
    pub weights: Vec<f32>,
    /// What a row of zeros gets.
    pub bias: f32,
}

impl Logistic {
    /// Minimises the weighted cross entropy plus `penalty · ‖weights‖² / 2`. Each row has an answer and its weight.
    pub fn fit(data: ArrayView2<f32>, answers: &[(bool, f32)], penalty: f32) -> Result<Self, Error> {
        Error::unless(penalty > 0.0, "penalty", "above 0")?;
        let targets = Vec::from_iter(answers.iter().map(|&(answer, weight)| (f32::from(answer), weight)));
        Self { weights: vec![0.0; data.ncols()], bias: 0.0 }.adapted(
            data,
            &targets,
            &[vec![penalty; data.ncols()], vec![0.0]].concat(),
        )
    }

    /// Like [`Logistic::fit`], but each weight, and last the bias, is held near this one by its own penalty. An
    /// answer is any number whose expected value is the probability.
    pub fn adapted(&self, data: ArrayView2<f32>, targets: &[(f32, f32)], penalties: &[f32]) -> Result<Self, Error> {
        if targets.is_empty() {
            return Ok(self.clone());
        }
        Error::unless_equal("answers", targets.len(), data.nrows())?;
        Error::unless_equal("features", data.ncols(), self.weights.len())?;
        Error::unless_equal("penalties", penalties.len(), self.weights.len() + 1)?;
        check_finite(&data)?;
        let (features, total) = (data.ncols(), targets.iter().map(|target| f64::from(target.1)).sum::<f64>());
        let data = concatenate![Axis(1), data, Array2::ones((targets.len(), 1))];
        let penalties = Array1::from(penalties.to_vec());
        let truth = Array1::from_iter(targets.iter().map(|target| target.0));
        let counts = Array1::from_iter(targets.iter().map(|target| target.1));

        let start = Array1::from_iter(self.weights.iter().copied().chain([self.bias]));
        let slope = |weights: &Array1<f32>| {
            let fitted = data.dot(weights).mapv(probability);
            (data.t().dot(&((&fitted - &truth) * &counts)) + &penalties * (weights - &start), fitted)
        };
        let mut weights = start.clone();
        let (mut gradient, mut fitted) = slope(&weights);
        for _ in 0..MOST_STEPS {
            let bends = (&fitted * (1.0 - &fitted) * &counts).insert_axis(Axis(1));
            let hessian = product(data.t(), (&data * &bends).view()) + Array2::from_diag(&penalties);
            let step = hessian.mapv(f64::from).solvec_into(gradient.mapv(f64::from).insert_axis(Axis(1)));
            let mut step = step.map_err(|_| Error::NotFinite)?.remove_axis(Axis(1)).mapv(|value| value as f32);
            let promise = gradient.dot(&step);
            if f64::from(promise) < TOLERANCE * total {
                break;
            }
            // A step that ends on a steep rise has gone too far.
            for halvings in 0.. {
                (gradient, fitted) = slope(&(&weights - &step));
                if halvings == MOST_STEPS || gradient.dot(&step) > -0.5 * promise * 0.5f32.powi(halvings as i32) {
                    break;
                }
                step *= 0.5;
            }
            weights -= &step;
        }
        check_finite(&weights)?;
        Ok(Self { bias: weights[features], weights: weights.iter().copied().take(features).collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_odds_that_weighted_answers_have() {
        // Odds of 1:3 at 0, and 2:1 at 1.
        let answers = [(true, 100.0), (false, 300.0), (true, 200.0), (false, 100.0)];
        let data = ndarray::array![[0.0], [0.0], [1.0], [1.0]];
        let free = Logistic::fit(data.view(), &answers, 1e-6).unwrap();
        assert!((free.bias + 3f32.ln()).abs() < 1e-3 && (free.weights[0] - 6f32.ln()).abs() < 1e-3, "{free:?}");
        let held = Logistic::fit(data.view(), &answers, 1e7).unwrap();
        assert!((held.bias - 0.75f32.ln()).abs() < 1e-3 && held.weights[0].abs() < 1e-3, "{held:?}");
    }

    #[test]
    fn scaled_answers_undo_missing_ones_from_a_far_start() {
        // Half of the true answers are missing. Truly the odds are 1:3 at 0, and 3:1 at 1.
        let targets = [(2.0, 125.0), (0.0, 875.0), (2.0, 375.0), (0.0, 625.0)];
        let data = ndarray::array![[0.0], [0.0], [1.0], [1.0]];
        let fitted = Logistic { weights: vec![-9.0], bias: 20.0 }.adapted(data.view(), &targets, &[1e-3; 2]).unwrap();
        assert!((fitted.bias + 3f32.ln()).abs() < 0.01 && (fitted.weights[0] - 9f32.ln()).abs() < 0.01, "{fitted:?}");
    }
}
