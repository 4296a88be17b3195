//! The encoder gives each language an accent: German words point toward German-looking photos, whatever they mean.
//!
//! The accent of a list is how its words differ, on average, from the built-in ones that are nearest to them.

use tagwright_learn::ndarray::{ArrayView2, Axis};
use tagwright_learn::product;
use tagwright_vision::{Vector, unit};

use super::meanings::{BATCH, Meanings, mean};

/// With so many words, half of the difference is taken for accent. With few, it is mostly what they mean.
const HALF_SURE: f32 = 6.0;
/// The inverse temperature of the softmax that picks the nearest words.
const SHARPNESS: f32 = 40.0;
/// How far a word moves toward a built-in one that it translates. None does below the first likeness.
const LEAN: f32 = 0.3;
const TRANSLATES: [f32; 2] = [0.5, 0.65];

pub fn without_accent(mut words: Vec<Vector>) -> Vec<Vector> {
    if words.is_empty() {
        return words;
    }
    let (own, nearest) = (mean(&words), mean(&nearest_words(&words).0));
    let share = words.len() as f32 / (words.len() as f32 + HALF_SURE);
    for word in &mut words {
        *word = std::array::from_fn(|at| word[at] - share * (own[at] - nearest[at]));
    }
    let (nearest, likenesses) = nearest_words(&words);
    let lean = |((word, nearest), likeness): ((Vector, Vector), f32)| {
        let share = LEAN * ((likeness - TRANSLATES[0]) / (TRANSLATES[1] - TRANSLATES[0])).clamp(0.0, 1.0);
        unit(std::array::from_fn(|at| word[at] + share * (nearest[at] - word[at])))
    };
    words.into_iter().zip(nearest).zip(likenesses).map(lean).collect()
}

/// For each word, a blend of the built-in ones nearest to it, and its likeness to the very nearest.
fn nearest_words(words: &[Vector]) -> (Vec<Vector>, Vec<f32>) {
    let (built_in, mut blends, mut likenesses) = (Meanings::built_in(), Vec::new(), Vec::new());
    for words in words.chunks(BATCH) {
        // [built-in, words]
        let all = built_in.likenesses(words);
        let greatest = all.fold_axis(Axis(0), -1.0f32, |greatest, &likeness| greatest.max(likeness));
        let shares = ((all - &greatest) * SHARPNESS).exp();
        let shares = &shares / &shares.sum_axis(Axis(0));
        let blended = product(shares.t(), ArrayView2::from(built_in.vectors()));
        blends.extend(blended.outer_iter().map(|blend| -> Vector { std::array::from_fn(|at| blend[at]) }));
        likenesses.extend(greatest);
    }
    (blends, likenesses)
}

#[cfg(test)]
mod tests {
    use tagwright_vision::dot;

    use super::*;

    #[test]
    fn what_all_words_of_a_list_share_is_taken_away() {
        let plain = Vec::from_iter(Meanings::built_in().vectors().iter().copied().step_by(50));
        let accented = |word: &Vector| unit(std::array::from_fn(|at| word[at] + 0.008 * (at as f32).sin()));
        let accented = Vec::from_iter(plain.iter().map(accented));
        let distance = |words: &[Vector]| words.iter().zip(&plain).map(|(a, b)| 1.0 - dot(a, b)).sum::<f32>();
        assert!(distance(&without_accent(accented.clone())) < 0.1 * distance(&accented));
    }
}
