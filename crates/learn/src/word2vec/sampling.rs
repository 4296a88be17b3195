//! Which uses of a word are trained on, and which words are drawn against them.

use fastrand::Rng;

/// The chance that a use of each word is kept. Words above `threshold` of the corpus are thinned; 0 keeps all.
pub fn chances_to_keep(counts: &[u64], threshold: f32) -> Vec<f32> {
    let limit = f64::from(threshold) * counts.iter().sum::<u64>() as f64;
    // The formula of word2vec's code and of gensim, which keeps more than the paper's.
    let chance = |ratio: f64| if threshold > 0.0 { (ratio.sqrt() + ratio) as f32 } else { 1.0 };
    counts.iter().map(|&count| chance(limit / count as f64)).collect()
}

/// Draws words in proportion to count^¾, in constant time, by Walker's alias method.
///
/// Each word has a slot of equal chance. It keeps part of it, out of 2³², and the rest goes to another word.
pub struct Noise(Vec<(u32, u32)>);

impl Noise {
    pub fn new(counts: &[u64]) -> Self {
        // Square roots are exact on every system, and powers are not.
        let weights = counts.iter().map(|&count| (count as f64 * (count as f64).sqrt()).sqrt());
        let mean = weights.clone().sum::<f64>() / counts.len() as f64;
        let mut shares: Vec<_> = weights.map(|weight| weight / mean).collect();
        let mut slots: Vec<_> = (0..counts.len() as u32).map(|word| (0, word)).collect();
        let (mut small, mut large): (Vec<_>, Vec<_>) = (0..counts.len()).partition(|&word| shares[word] < 1.0);
        while let (Some(word), Some(&other)) = (small.pop(), large.last()) {
            slots[word] = ((shares[word] * f64::from(u32::MAX)) as u32, other as u32);
            shares[other] -= 1.0 - shares[word];
            if shares[other] < 1.0 {
                small.extend(large.pop());
            }
        }
        Self(slots)
    }

    pub fn draw(&self, random: &mut Rng) -> u32 {
        let bits = random.u64(..);
        let word = ((bits >> 32) * self.0.len() as u64) >> 32;
        let (kept, other) = self.0[word as usize];
        std::hint::select_unpredictable((bits as u32) < kept, word as u32, other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_follows_the_counts_to_the_power_of_three_quarters() {
        let (noise, mut random, mut drawn) = (Noise::new(&[10_000, 256, 81, 16, 1]), Rng::with_seed(1), [0.0f64; 5]);
        (0..1_100_000).for_each(|_| drawn[noise.draw(&mut random) as usize] += 1.0);
        for (drawn, expected) in drawn.into_iter().zip([1e6f64, 64e3, 27e3, 8e3, 1e3]) {
            assert!((drawn - expected).abs() < 4.0 * expected.sqrt(), "{drawn}, not {expected}");
        }
    }

    #[test]
    fn only_common_words_are_thinned() {
        let chances = chances_to_keep(&[1000, 10], 10.0 / 1010.0);
        assert!((chances[0] - 0.11).abs() < 1e-6 && chances[1] >= 1.0);
        assert_eq!(chances_to_keep(&[1000, 10], 0.0), [1.0, 1.0]);
    }
}
