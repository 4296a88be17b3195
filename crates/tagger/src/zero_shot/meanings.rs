//! What the tags of a vocabulary mean, as vectors.

use half::f16;
use half::slice::HalfFloatSliceExt;
use tagwright_learn::ndarray::{Array2, ArrayView2};
use tagwright_learn::product;
use tagwright_vision::{DIMENSIONS, SPACE, TextEncoder, Vector, dot, unit};

use crate::{Error, Vocabulary};

/// A fingerprint of what was encoded, then the vectors in half precision. The `zero_shot` example writes it.
const BUILT_IN: &[u8] = include_bytes!("../../data/meanings.bin");
const FINGERPRINT_BYTES: usize = 4;

/// One unit vector for each tag.
pub struct Meanings {
    vectors: Vec<Vector>,
    mean: Vector,
}

impl Meanings {
    fn new(vectors: Vec<Vector>) -> Self {
        let mut mean = [0.0; DIMENSIONS];
        for vector in &vectors {
            mean.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value / vectors.len() as f32);
        }
        Self { vectors, mean }
    }

    /// Those of [`Vocabulary::built_in`].
    pub fn built_in() -> Self {
        let halves: Vec<f16> = bytemuck::pod_collect_to_vec(&BUILT_IN[FINGERPRINT_BYTES..]);
        let mut vectors = vec![[0.0; DIMENSIONS]; halves.len() / DIMENSIONS];
        halves.convert_to_f32_slice(vectors.as_flattened_mut());
        Self::new(vectors)
    }

    /// A tag means half what its name does, and half what its synonyms do.
    pub fn encode(vocabulary: &Vocabulary, encoder: &TextEncoder) -> Result<Self, Error> {
        let texts = vocabulary.texts();
        let mut vectors = encoder.encode(&texts.concat())?.into_iter();
        let meanings = texts.iter().map(|texts| {
            let mut own = vectors.by_ref().take(texts.len());
            let (name, share) = (own.next().unwrap_or([0.0; _]), ((texts.len() - 1) as f32).recip());
            unit(own.fold(name, |sum, synonym| std::array::from_fn(|index| sum[index] + share * synonym[index])))
        });
        Ok(Self::new(meanings.collect()))
    }

    /// The form in which the meanings of the built-in vocabulary are part of the program.
    pub fn to_bytes(&self, vocabulary: &Vocabulary) -> Vec<u8> {
        let halves = self.vectors.as_flattened().iter().flat_map(|&value| f16::from_f32(value).to_le_bytes());
        fingerprint(vocabulary).into_iter().chain(halves).collect()
    }

    /// The vectors, in the vocabulary's order.
    pub fn vectors(&self) -> &[Vector] {
        &self.vectors
    }

    /// `[tags, others]`
    pub(super) fn cosines(&self, others: &[Vector]) -> Array2<f32> {
        product(rows(&self.vectors), rows(others).t())
    }

    /// A meaning without what all of these have in common.
    pub(super) fn centred(&self, meaning: &Vector) -> Vector {
        std::array::from_fn(|index| meaning[index] - self.mean[index])
    }

    /// The cosine of two tags, with what all words share taken away.
    pub(super) fn likeness(&self, a: usize, b: usize, all_words: &Self) -> f32 {
        let [a, b] = [a, b].map(|tag| unit(all_words.centred(&self.vectors[tag])));
        dot(&a, &b)
    }
}

fn rows(vectors: &[Vector]) -> ArrayView2<'_, f32> {
    vectors.into()
}

fn fingerprint(vocabulary: &Vocabulary) -> [u8; FINGERPRINT_BYTES] {
    let lines: Vec<_> = vocabulary.texts().iter().map(|texts| texts.join("\t")).collect();
    crc32fast::hash(format!("{SPACE}\n{}", lines.join("\n")).as_bytes()).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use tagwright_vision::{InstructionSet, Store};

    use super::*;

    #[test]
    fn the_shipped_meanings_were_made_from_todays_vocabulary() {
        let (vocabulary, advice) = (Vocabulary::built_in(), "run `cargo run --release --example zero_shot meanings`");
        assert_eq!(BUILT_IN[..FINGERPRINT_BYTES], fingerprint(&vocabulary), "{advice}");
        assert_eq!(Meanings::built_in().vectors.len(), vocabulary.tags().len(), "{advice}");
    }

    #[test]
    #[ignore = "downloads the text tower"]
    fn the_shipped_meanings_are_what_the_encoder_gives() {
        let encoder = TextEncoder::new(&Store::from_env().unwrap(), InstructionSet::from_env().unwrap());
        let sample: Vocabulary =
            "nature\nlandscape {scenery} {=landscape photo}\nforest {woods} {woodland}".parse().unwrap();
        let (vocabulary, shipped) = (Vocabulary::built_in(), Meanings::built_in());
        for (tag, vector) in sample.tags().iter().zip(Meanings::encode(&sample, &encoder).unwrap().vectors) {
            let position = vocabulary.tags().iter().position(|known| known.keyword.name() == tag.keyword.name());
            assert!(dot(&vector, &shipped.vectors[position.unwrap()]) > 0.9999, "{}", tag.keyword);
        }
    }
}
