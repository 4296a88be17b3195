//! One logistic regression for each tag, held near where it starts, all fitted at once.
//!
//! A tag's loss is its cross entropy plus `penalty · ‖w − start‖² / 2`. Conjugate gradients minimise it with two
//! matrix products a step for all tags: one for the gradients, and one for how each photo's log-odds move along
//! the new directions. With those, the length of the step is one Newton step that costs no further product.

use std::ops::Range;

use ndarray::{Array2, ArrayView1, ArrayViewMut1, Axis};
use rayon::prelude::*;

use crate::Error;
use crate::byte_rows::{ByteRow, along, weighted_sums};
use crate::logistic::probability;
use crate::matrix::check_finite;

const STEPS: usize = 10;
/// Tags are fitted in blocks, so that memory does not grow with photos times tags.
const BLOCK: usize = 256;
/// No photo's log-odds move further in one step.
const LONGEST_STEP: f32 = 4.0;
/// How many missing tags one rejection is worth.
const REJECTION: f32 = 10.0;
/// Without evidence a tag is rare, so that a tag which all of three photos have does not fit everything.
const USUAL_BIAS: f32 = -4.0;
const BIAS_PENALTY: f32 = 0.05;
/// The bias acts as a feature of this size, which is about that of the others' main directions.
const BIAS_FEATURE: f32 = 0.15;

/// What is known of one tag. The photos that are in neither list merely lack it.
#[derive(Clone, Debug, Default)]
pub struct Lesson {
    /// The rows that have the tag.
    pub accepted: Vec<usize>,
    /// The rows for which somebody turned it down.
    pub rejected: Vec<usize>,
    /// The rows that count only in part, and that part.
    pub faint: (Range<usize>, f32),
    /// The weights without evidence.
    pub start: Vec<f32>,
    /// How firmly the weights are held there.
    pub penalty: f32,
}

impl Lesson {
    /// The rows whose weight is not one.
    fn uneven(&self) -> impl Iterator<Item = (usize, f32)> {
        let faint = self.faint.0.clone().map(|row| (row, self.faint.1));
        self.rejected.iter().map(|&row| (row, REJECTION)).chain(faint)
    }
}

/// The weights and the bias for each lesson. Rows should be at most of length one, with a mean near zero.
pub fn fit_classifiers<const N: usize>(data: &[ByteRow<N>], lessons: &[Lesson]) -> Result<Vec<(Vec<f32>, f32)>, Error> {
    for lesson in lessons {
        Error::unless_equal("weights", lesson.start.len(), N)?;
        Error::unless(lesson.penalty > 0.0, "penalty", "above 0")?;
        let is_in_range =
            lesson.accepted.iter().copied().chain(lesson.uneven().map(|(row, _)| row)).all(|row| row < data.len());
        Error::unless(is_in_range, "each photo's number", "below the count of photos")?;
    }
    let blocks = lessons.chunks(BLOCK).map(|lessons| fit_block(data, lessons));
    Ok(blocks.collect::<Result<Vec<_>, _>>()?.concat())
}

fn fit_block<const N: usize>(data: &[ByteRow<N>], lessons: &[Lesson]) -> Result<Vec<(Vec<f32>, f32)>, Error> {
    // [tags, photos]
    let mut errors =
        along(data, &Vec::from_iter(lessons.iter().map(|lesson| std::array::from_fn(|at| lesson.start[at]))));
    let mut fits: Vec<_> = lessons.par_iter().zip(errors.outer_iter()).map(Fit::new).collect();
    let mut directions = Array2::zeros((lessons.len(), N + 1));
    for _ in 0..STEPS {
        fits.par_iter_mut().zip(errors.outer_iter_mut()).for_each(|(fit, errors)| fit.measure(errors));
        let gradients = weighted_sums(data, errors.view());
        for (tag, fit) in fits.iter_mut().enumerate() {
            fit.turn(gradients.row(tag), errors.row(tag).sum(), directions.row_mut(tag));
        }
        let moves = along(data, &Vec::from_iter(directions.outer_iter().map(|row| std::array::from_fn(|at| row[at]))));
        let steps = fits.par_iter_mut().zip(moves.outer_iter()).zip(directions.outer_iter());
        steps.for_each(|((fit, moves), direction)| fit.step(moves, direction));
    }
    check_finite(&directions.sum_axis(Axis(1)))?;
    Ok(fits.into_iter().map(Fit::finish).collect())
}

/// One tag on its way.
struct Fit<'a> {
    lesson: &'a Lesson,
    /// From the start, the bias last.
    change: Vec<f32>,
    gradient: Vec<f32>,
    /// For each photo.
    log_odds: Vec<f32>,
    bends: Vec<f32>,
}

impl<'a> Fit<'a> {
    fn new((lesson, at_start): (&'a Lesson, ArrayView1<f32>)) -> Self {
        // A bias that predicts the right number of photos saves many steps.
        let mut bias = USUAL_BIAS;
        for _ in 0..4 {
            let expected: f32 = at_start.iter().map(|log_odds| probability(log_odds + bias)).sum();
            let uneven = lesson.uneven().map(|(row, weight)| (weight - 1.0) * probability(at_start[row] + bias));
            let expected = (expected + uneven.sum::<f32>()).max(0.0);
            bias += ((lesson.accepted.len() as f32 + 0.5) / (expected + 0.5)).ln().clamp(-LONGEST_STEP, LONGEST_STEP);
        }
        let mut change = vec![0.0; lesson.start.len()];
        change.push((bias - USUAL_BIAS) / BIAS_FEATURE);
        let log_odds = at_start.iter().map(|log_odds| log_odds + bias).collect();
        Self { lesson, gradient: vec![0.0; change.len()], change, log_odds, bends: vec![0.0; at_start.len()] }
    }

    fn penalties(&self) -> impl Iterator<Item = f32> + use<> {
        std::iter::repeat_n(self.lesson.penalty, self.lesson.start.len()).chain([BIAS_PENALTY * BIAS_FEATURE.powi(2)])
    }

    /// The loss's first and second derivatives by each photo's log-odds: `p − y` and `p (1 − p)`.
    fn measure(&mut self, mut errors: ArrayViewMut1<f32>) {
        for ((error, bend), &log_odds) in errors.iter_mut().zip(&mut self.bends).zip(&self.log_odds) {
            *error = probability(log_odds);
            *bend = *error * (1.0 - *error);
        }
        self.lesson.accepted.iter().for_each(|&photo| errors[photo] -= 1.0);
        for (photo, weight) in self.lesson.uneven() {
            errors[photo] *= weight;
            self.bends[photo] *= weight;
        }
    }

    /// Polak and Ribière's next direction.
    fn turn(&mut self, by_weights: ArrayView1<f32>, by_bias: f32, mut direction: ArrayViewMut1<f32>) {
        let of_errors = by_weights.iter().copied().chain([BIAS_FEATURE * by_bias]);
        let of_penalty = self.penalties().zip(&self.change).map(|(penalty, change)| penalty * change);
        let gradient: Vec<_> = of_errors.zip(of_penalty).map(|(a, b)| a + b).collect();
        let (new, old) = (ArrayView1::from(&gradient), ArrayView1::from(&self.gradient));
        let kept = (new.dot(&new) - new.dot(&old)) / old.dot(&old);
        let kept = if kept.is_finite() { kept.max(0.0) } else { 0.0 };
        direction.zip_mut_with(&new, |direction, gradient| *direction = kept * *direction - gradient);
        self.gradient = gradient;
    }

    fn step(&mut self, moves: ArrayView1<f32>, direction: ArrayView1<f32>) {
        let shift = BIAS_FEATURE * direction[direction.len() - 1];
        let mut bend: f32 = self.penalties().zip(direction).map(|(penalty, part)| penalty * part * part).sum();
        let mut furthest = f32::MIN_POSITIVE;
        for (own, photo) in moves.iter().map(|own| own + shift).zip(&self.bends) {
            bend += photo * own * own;
            furthest = furthest.max(own.abs());
        }
        let length = -direction.dot(&ArrayView1::from(&self.gradient)) / bend.max(f32::MIN_POSITIVE);
        let length = length.clamp(-LONGEST_STEP / furthest, LONGEST_STEP / furthest);
        self.change.iter_mut().zip(direction).for_each(|(change, part)| *change += length * part);
        self.log_odds.iter_mut().zip(moves).for_each(|(log_odds, own)| *log_odds += length * (own + shift));
    }

    fn finish(self) -> (Vec<f32>, f32) {
        let weights = self.lesson.start.iter().zip(&self.change).map(|(start, change)| start + change).collect();
        (weights, USUAL_BIAS + BIAS_FEATURE * self.change[self.lesson.start.len()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Logistic;

    const STEP: f32 = 0.25 / 128.0;

    fn levels() -> Vec<[i8; 4]> {
        let mut random = fastrand::Rng::with_seed(1);
        Vec::from_iter((0..600).map(|_| [(); 4].map(|()| random.i8(..))))
    }

    fn fit(lesson: &Lesson) -> (Vec<f32>, f32) {
        let levels = levels();
        let rows = Vec::from_iter(levels.iter().map(|levels| (levels, STEP)));
        fit_classifiers(&rows, std::slice::from_ref(lesson)).unwrap().remove(0)
    }

    fn lesson(accepted: Vec<usize>, rejected: Vec<usize>) -> Lesson {
        Lesson { accepted, rejected, faint: (0..0, 1.0), start: vec![0.0; 4], penalty: 0.5 }
    }

    #[test]
    fn it_agrees_with_newtons_method_and_weighs_rejections() {
        let (data, mut random) = (Array2::from(levels()).mapv(f32::from) * STEP, fastrand::Rng::with_seed(2));
        let fits = Vec::from_iter(data.outer_iter().map(|row| random.f32() < probability(9.0 * row[0] - 1.0)));
        let is_rejected = |row: usize| !fits[row] && data[[row, 1]] > 0.23;
        let rows = |keep: &dyn Fn(usize) -> bool| (0..600).filter(|&row| keep(row)).collect();
        let (weights, bias) = fit(&lesson(rows(&|row| fits[row]), rows(&is_rejected)));

        let answers = Vec::from_iter((0..600).map(|row| (fits[row], if is_rejected(row) { REJECTION } else { 1.0 })));
        let wanted = Logistic::fit(data.view(), &answers, 0.5).unwrap();
        assert!(wanted.weights[1] < -1.0 && (bias - wanted.bias).abs() < 0.02, "{bias} {wanted:?}");
        assert!(weights.iter().zip(&wanted.weights).all(|(a, b)| (a - b).abs() < 0.02), "{weights:?} {wanted:?}");
    }

    #[test]
    fn without_examples_it_stays_near_its_start() {
        let lesson = Lesson { start: vec![5.0, 0.0, -5.0, 0.0], ..lesson(Vec::new(), Vec::new()) };
        let (weights, bias) = fit(&lesson);
        assert!(bias < -6.0 && weights.iter().zip(&lesson.start).all(|(a, b)| (a - b).abs() < 0.1), "{weights:?}");
    }
}
