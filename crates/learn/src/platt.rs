//! Platt scaling (1999): one rising S-curve from a method's raw scores to probabilities.
//!
//! All tags share the curve, so it never changes a ranking. It is the logistic regression of right and wrong on the
//! score, with targets a little inside 0 and 1 so that a few photos cannot make it certain. Fit it on photos that the
//! method was not trained on.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::stored::checked_on_load;

/// Where scores tell nothing, or mislead, the curve rises by only this many logits for each of their deviations.
const LEAST_SLOPE: f64 = 1e-3;

/// `1 / (1 + exp(−(slope · score + offset)))`, with a slope above zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Platt {
    slope: f64,
    offset: f64,
}
checked_on_load!(Platt, "confidence curve");

impl Platt {
    /// Fits to scores, each with whether it was for a right tag. [`crate::Labels::judge`] pairs them.
    pub fn fit(examples: &[(f32, bool)]) -> Result<Self, Error> {
        if examples.is_empty() {
            return Err(Error::NoTags);
        }
        let count = examples.len() as f64;
        let scores = examples.iter().map(|&(score, _)| f64::from(score));
        let mean = scores.clone().sum::<f64>() / count;
        let deviation = (scores.map(|score| (score - mean).powi(2)).sum::<f64>() / count).sqrt();
        if !deviation.is_finite() {
            return Err(Error::NotFinite);
        }
        let scale = if deviation > 0.0 { deviation.recip() } else { 1.0 };
        let right = examples.iter().filter(|(_, right)| *right).count() as f64;
        let targets = [1.0 / (count - right + 2.0), (right + 1.0) / (right + 2.0)];
        let base_rate = (targets[0] * (count - right) + targets[1] * right) / count;

        let flat = [LEAST_SLOPE, (base_rate / (1.0 - base_rate)).ln()];
        let best = newton(flat, |curve| {
            let batches = examples.par_chunks(1 << 14).map(|batch| {
                let mut sums = [0.0; 6];
                for &(score, right) in batch {
                    add(&mut sums, loss(curve, (f64::from(score) - mean) * scale, targets[usize::from(right)]));
                }
                sums
            });
            let mut sums = [0.0; 6];
            batches.collect::<Vec<_>>().into_iter().for_each(|batch| add(&mut sums, batch));
            sums.map(|sum| sum / count)
        });
        let [slope, offset] = if best[0] > LEAST_SLOPE { best } else { flat };
        Ok(Self { slope: slope * scale, offset: offset - slope * scale * mean })
    }

    /// The probability that a tag with this score is right.
    pub fn probability(&self, score: f32) -> f32 {
        (1.0 + (-(self.slope * f64::from(score) + self.offset)).exp()).recip() as f32
    }

    fn is_sound(&self) -> bool {
        self.slope > 0.0 && self.slope.is_finite() && self.offset.is_finite()
    }
}

/// A [`Platt`] curve over the logarithm of a score, which suits sums of shares: most are tiny, and a few large.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogPlatt(Platt);

impl LogPlatt {
    /// See [`Platt::fit`].
    pub fn fit(examples: impl IntoIterator<Item = (f32, bool)>) -> Result<Self, Error> {
        Platt::fit(&Vec::from_iter(examples.into_iter().map(|(score, right)| (logarithm(score), right)))).map(Self)
    }

    /// The probability that a tag with this score is right.
    pub fn probability(&self, score: f32) -> f32 {
        self.0.probability(logarithm(score))
    }
}

fn logarithm(score: f32) -> f32 {
    score.max(f32::MIN_POSITIVE).ln()
}

/// A loss, its two first derivatives (by slope, by offset) and its three second ones.
type Derivatives = [f64; 6];

fn add(sums: &mut Derivatives, terms: Derivatives) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

/// The cross entropy of one example.
fn loss([slope, offset]: [f64; 2], score: f64, target: f64) -> Derivatives {
    let logit = slope * score + offset;
    let odds = (-logit.abs()).exp();
    let probability = if logit > 0.0 { 1.0 } else { odds } / (1.0 + odds);
    let (error, bend) = (probability - target, probability * (1.0 - probability));
    [logit.max(0.0) + odds.ln_1p() - target * logit, error * score, error, bend * score * score, bend * score, bend]
}

/// Newton's method, halving a step that makes things worse.
fn newton(mut best: [f64; 2], loss: impl Fn([f64; 2]) -> Derivatives) -> [f64; 2] {
    const RIDGE: f64 = 1e-12;
    let (mut here, mut reach) = (loss(best), 1.0);
    for _ in 0..200 {
        let [value, a, b, aa, ab, bb] = here;
        let determinant = (aa + RIDGE) * (bb + RIDGE) - ab * ab;
        let step = [(bb + RIDGE) * a - ab * b, (aa + RIDGE) * b - ab * a].map(|part| reach * part / determinant);
        if step[0].abs() + step[1].abs() < 1e-6 {
            break;
        }
        let next = [best[0] - step[0], best[1] - step[1]];
        let there = loss(next);
        if there[0] < value { (best, here, reach) = (next, there, 1.0) } else { reach /= 2.0 }
    }
    best
}
