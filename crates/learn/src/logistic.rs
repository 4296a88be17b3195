//! Logistic regression by Newton's method, for up to about a thousand features.

use linfa_linalg::cholesky::SolveCInplace;
use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};

use crate::Error;
use crate::matrix::{check_finite, product};

const MOST_STEPS: usize = 50;
/// It stops when a step promises to lower the loss by less than this part of the examples' weight.
const TOLERANCE: f64 = 1e-8;

/// The log-odds of a row are its dot product with the weights, plus the bias.
#[derive(Clone, Debug, PartialEq)]
pub struct Logistic {
    /// One for each feature.
    pub weights: Vec<f32>,
    /// It is not penalised.
    pub bias: f32,
}

impl Logistic {
    /// Minimises the weighted cross entropy plus `penalty · ‖weights‖² / 2`. Each row has an answer and its weight.
    pub fn fit(data: ArrayView2<f32>, answers: &[(bool, f32)], penalty: f32) -> Result<Self, Error> {
        Error::unless_equal("answers", answers.len(), data.nrows())?;
        Error::unless(penalty > 0.0, "penalty", "above 0")?;
        check_finite(&data)?;
        let (features, total) = (data.ncols(), answers.iter().map(|answer| f64::from(answer.1)).sum::<f64>());
        let data = concatenate![Axis(1), data, Array2::ones((answers.len(), 1))];
        let penalties = Array1::from_shape_fn(features + 1, |index| if index < features { penalty } else { 0.0 });
        let truth = Array1::from_iter(answers.iter().map(|answer| f32::from(answer.0)));
        let counts = Array1::from_iter(answers.iter().map(|answer| answer.1));

        let mut weights = Array1::<f32>::zeros(features + 1);
        for _ in 0..MOST_STEPS {
            let fitted = data.dot(&weights).mapv(|log_odds| (1.0 + (-log_odds).exp()).recip());
            let gradient = (data.t().dot(&((&fitted - &truth) * &counts)) + &penalties * &weights).mapv(f64::from);
            let bends = (&fitted * (1.0 - &fitted) * &counts).insert_axis(Axis(1));
            let hessian = product(data.t(), (&data * &bends).view()) + Array2::from_diag(&penalties);
            let step = hessian.mapv(f64::from).solvec_into(gradient.clone().insert_axis(Axis(1)));
            let step = step.map_err(|_| Error::NotFinite)?.remove_axis(Axis(1));
            weights -= &step.mapv(|value| value as f32);
            if gradient.dot(&step) < TOLERANCE * total {
                let (bias, weights) = (weights[features], weights.iter().copied().take(features).collect());
                return Ok(Self { weights, bias });
            }
        }
        Err(Error::NotFinite)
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
}
