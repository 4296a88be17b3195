//! Each tag's own model, which starts from its meaning or, if its name says nothing, from its first examples.

use std::sync::LazyLock;

use half::f16;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tagwright_learn::ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use tagwright_learn::{ByteRow, Lesson, covariance_root, fit_classifiers, product, weighted_sums};
use tagwright_vision::DIMENSIONS;

use super::look::{Average, LENGTH, Look};
use super::memory::Memory;
use crate::zero_shot::Meanings;

/// The scale of a start from a meaning, and of one from examples.
const FROM_MEANING: f32 = 60.0;
const FROM_EXAMPLES: f32 = 45.0;
/// What a start from examples adds to the penalty. The photos that lack such a tag often show it too.
const EXTRA_PENALTY: f32 = 1.0;
/// With this many examples a tag finds its way from any start.
const ENOUGH: f32 = 30.0;
/// Until this many photos lack a tag, strangers help to show what it is not.
const CONTRAST: f32 = 40.0;
/// The least cosine between two examples of a tag, on average, for pixels to say anything of it.
const COHERENT: f32 = 0.02;

/// Stretches a direction along what words tell apart, which is also what people's own tags do.
static TOWARD_WORDS: LazyLock<Array2<f32>> = LazyLock::new(|| {
    let halves: Vec<f16> = bytemuck::pod_collect_to_vec(include_bytes!("../../../data/stretch.bin"));
    Array2::from_shape_fn((DIMENSIONS, DIMENSIONS), |(a, b)| halves[a.max(b) * (a.max(b) + 1) / 2 + a.min(b)].into())
});

/// The table that `learned` derives from the built-in meanings, which takes a second: half of a symmetric matrix.
pub fn stretch_bytes(meanings: &Meanings) -> Vec<u8> {
    let root = covariance_root(meanings.vectors().into());
    let half = root.indexed_iter().filter(|((row, column), _)| column <= row);
    half.flat_map(|(_, &value)| f16::from_f32(value).to_le_bytes()).collect()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TagModel {
    pub weights: Vec<f32>,
    pub bias: f32,
    /// Whether pixels say anything of it, as they do not of `2007`.
    pub is_visible: bool,
}

/// Fits the models of these tags.
pub fn fit(
    memory: &Memory,
    meanings: &Meanings,
    tags: &[usize],
    penalty: f32,
) -> Result<Vec<TagModel>, tagwright_learn::Error> {
    if tags.is_empty() {
        return Ok(Vec::new());
    }
    let (strangers, count) = (Average::strangers(), memory.photos.len());
    let rows = Vec::from_iter(memory.photos.iter().map(|photo| &photo.look).chain(&strangers).map(Look::row));
    let mut rejected = vec![Vec::new(); memory.with_tag.len()];
    for (number, photo) in memory.photos.iter().enumerate() {
        photo.rejected.iter().for_each(|&tag| rejected[tag].push(number));
    }
    let (all, vectors) = (sum(&rows[..count]), Vec::from_iter(tags.iter().map(|&tag| meanings.vectors()[tag])));
    let familiarities = Meanings::built_in().nearest(&vectors);
    let centred = Array2::from(Vec::from_iter(vectors.iter().map(Meanings::centred)));
    let deviations = deviations(memory, centred.view());
    let examples = |&tag: &usize| Examples::new(&rows[..count], all.view(), &memory.with_tag[tag]);
    let examples: Vec<_> = tags.par_iter().map(examples).collect();

    let (mut lessons, mut visible) = (Vec::new(), Vec::new());
    for (at, (&tag, examples)) in tags.iter().zip(examples).enumerate() {
        let trust = examples.trust_in(centred.row(at), deviations[at], familiarities[at].1);
        let unnamed = (1.0 - trust) / (1.0 + (examples.count / ENOUGH).powi(2));
        let mut start = &centred.row(at) * (FROM_MEANING * (1.0 - unnamed));
        if unnamed > 0.0 {
            let scale = unnamed * FROM_EXAMPLES * examples.count / (examples.count + 1.0);
            start.scaled_add(scale, &TOWARD_WORDS.dot(&examples.difference));
        }
        let (accepted, rejected) = (memory.with_tag[tag].clone(), std::mem::take(&mut rejected[tag]));
        let faint = (count..rows.len(), (1.0 - (count - accepted.len()) as f32 / CONTRAST).max(0.0));
        lessons.push(Lesson {
            accepted,
            rejected,
            faint,
            start: start.to_vec(),
            penalty: penalty + EXTRA_PENALTY * unnamed,
        });
        visible.push(trust >= 1.0 || examples.coherence >= COHERENT);
    }
    let models = fit_classifiers(&rows, &lessons)?.into_iter().zip(visible);
    Ok(models.map(|((weights, bias), is_visible)| TagModel { weights, bias, is_visible }).collect())
}

fn sum(looks: &[ByteRow<DIMENSIONS>]) -> Array1<f32> {
    weighted_sums(looks, Array2::ones((1, looks.len())).view()).remove_axis(Axis(0))
}

/// How far photos spread along each direction, by a sample of them. With few, it leans to an even spread.
fn deviations(Memory { photos, .. }: &Memory, directions: ArrayView2<f32>) -> Array1<f32> {
    let even = directions.pow2().sum_axis(Axis(1)) * (LENGTH * LENGTH / DIMENSIONS as f32);
    // An update may have taken the last photo away.
    if photos.is_empty() {
        return even.sqrt();
    }
    let sample =
        Array2::from(Vec::from_iter(photos.iter().step_by(photos.len() / 500 + 1).map(|photo| photo.look.vector())));
    let (count, along) = (sample.nrows() as f32, product(sample.view(), directions.t()));
    ((along.var_axis(Axis(0), 0.0) * count + even * 5.0) / (count + 5.0)).sqrt()
}

/// How a tag's photos differ from the others.
struct Examples {
    count: f32,
    difference: Array1<f32>,
    /// The mean cosine between two of their differences.
    coherence: f32,
}

impl Examples {
    fn new(looks: &[ByteRow<DIMENSIONS>], sum_of_all: ArrayView1<f32>, photos: &[usize]) -> Self {
        let (count, sum) = (photos.len() as f32, sum(&Vec::from_iter(photos.iter().map(|&photo| looks[photo]))));
        // Where the other photos are few, the average photo, at zero, stands in for them.
        let (mean, others) = (&sum / count.max(1.0), (&sum_of_all - &sum) / (looks.len() as f32 - count).max(10.0));
        let (difference, square) = (&mean - &others, LENGTH * LENGTH);
        let chance = (square - mean.dot(&mean)) / (count - 1.0);
        let coherence = if count > 1.0 { (difference.dot(&difference) - chance) / square } else { 1.0 };
        Self { count, difference, coherence }
    }

    /// From 0 to 1, how far these photos bear a meaning out. A name like a known word is believed in advance.
    fn trust_in(&self, meaning: ArrayView1<f32>, deviation: f32, familiarity: f32) -> f32 {
        let expected = 2.0 * ((familiarity - 0.5) / 0.2).clamp(0.0, 1.0);
        let observed = self.difference.dot(&meaning) / deviation;
        let deviations = (self.count * observed + 2.0 * expected) / (self.count + 2.0);
        ((deviations - 0.3) / 0.5).clamp(0.0, 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_stretch_is_that_of_todays_meanings() {
        let off = covariance_root(Meanings::built_in().vectors().into()) - &*TOWARD_WORDS;
        assert!(off.iter().all(|off| off.abs() < 5e-3), "run `cargo run --release --example zero_shot meanings`");
    }

    #[test]
    fn a_tag_is_fitted_when_no_photo_is_left() {
        let models = fit(&Memory::new(Vec::new(), 1), Meanings::built_in(), &[0], 0.4).unwrap();
        assert!(models[0].bias < 0.0 && models[0].weights.iter().all(|weight| weight.is_finite()));
    }
}
