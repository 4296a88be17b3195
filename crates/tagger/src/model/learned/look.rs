//! How a photo differs from the average one: what the tags' models see.

use serde::{Deserialize, Serialize};
use tagwright_learn::ndarray::{Array2, ArrayView2};
use tagwright_learn::{ByteRow, Clusters, KMeansSettings};
use tagwright_vision::{DIMENSIONS, ImageVectors, REGIONS, Vector, unit};

use crate::zero_shot::mean;

/// The average whole photo, the average region, and the looks of [`KINDS`] common kinds of photo. The `zero_shot` example writes it.
const SHIPPED: &[u8] = include_bytes!("../../../data/average.bin");
const KINDS: usize = 100;
/// How much the mean region counts beside the whole photo.
const REGION_SHARE: f32 = 0.7;
/// About the length of a region's difference from the average, so that one model serves both.
pub const LENGTH: f32 = 0.75;

/// The average photo. It is not the library's own, so that three photos are enough and new ones change nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Average(Vec<f32>);

/// A direction, in a byte for each dimension.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Look {
    /// Signed.
    #[serde(with = "serde_bytes")]
    levels: [u8; DIMENSIONS],
    /// One level, as a part of the length.
    step: f32,
}

/// A direction, in a bit for each dimension.
pub(super) struct Signs([u64; DIMENSIONS / 64]);

impl Signs {
    #[inline(always)]
    pub(super) fn distance(&self, other: &Self) -> u32 {
        self.0.iter().zip(&other.0).map(|(a, b)| (a ^ b).count_ones()).sum()
    }
}

impl Average {
    /// That of these photos, in the form that is part of the program.
    pub fn bytes_of(photos: &[ImageVectors]) -> Result<Vec<u8>, tagwright_learn::Error> {
        let of = |part: fn(&ImageVectors) -> Vector| mean(&Vec::from_iter(photos.iter().map(part)));
        let both = [of(|photo| photo.whole), of(|photo| mean(&photo.regions))];
        let average = Self(both.concat());
        let looks = Vec::from_iter(photos.iter().map(|photo| average.look(photo).vector()));
        let kinds =
            Clusters::fit(ArrayView2::from(&looks[..]), &KMeansSettings { clusters: KINDS, ..Default::default() })?;
        Ok(average.0.iter().chain(kinds.centres()).flat_map(|value| value.to_le_bytes()).collect())
    }

    pub(super) fn shipped() -> Self {
        Self(shipped()[..2].concat())
    }

    /// Looks that stand in for the rest of the world, where a library has few photos without a tag.
    pub(super) fn strangers() -> Vec<Look> {
        shipped().into_iter().skip(2).map(Look::toward).collect()
    }

    pub(super) fn is_sound(&self) -> bool {
        self.0.len() == 2 * DIMENSIONS
    }

    pub(super) fn look(&self, photo: &ImageVectors) -> Look {
        let region = self.off_region(&mean(&photo.regions));
        Look::toward(std::array::from_fn(|at| photo.whole[at] - self.0[at] + REGION_SHARE * region[at]))
    }

    /// `[regions, then the whole photo; dimensions]`
    pub(super) fn views(&self, photo: &ImageVectors, look: &Look) -> Array2<f32> {
        let mut views = Vec::with_capacity(REGIONS + 1);
        views.extend(photo.regions.iter().map(|region| self.off_region(region)).chain([look.vector()]));
        views.into()
    }

    pub(super) fn whole(&self) -> Vector {
        std::array::from_fn(|at| self.0[at])
    }

    pub(super) fn off_region(&self, region: &Vector) -> Vector {
        std::array::from_fn(|at| region[at] - self.0[DIMENSIONS + at])
    }
}

fn shipped() -> Vec<Vector> {
    let numbers = Vec::from_iter(SHIPPED.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
    numbers.as_chunks().0.into()
}

impl Look {
    pub(super) fn toward(direction: Vector) -> Self {
        let direction = unit(direction);
        let largest = direction.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        Self { levels: direction.map(|value| (value / largest * 127.0).round() as i8 as u8), step: largest / 127.0 }
    }

    pub(super) fn signs(&self) -> Signs {
        let bits = |word: u64, eight: &[u8; 8]| word >> 1 | u64::from_le_bytes(*eight) & 0x8080_8080_8080_8080;
        Signs(std::array::from_fn(|at| self.levels[64 * at..][..64].as_chunks().0.iter().fold(0, bits)))
    }

    pub(super) fn is_sound(&self) -> bool {
        self.step.is_finite()
    }

    #[inline(always)]
    pub(super) fn row(&self) -> ByteRow<'_, DIMENSIONS> {
        (bytemuck::cast_ref(&self.levels), LENGTH * self.step)
    }

    pub(super) fn vector(&self) -> Vector {
        let (levels, step) = self.row();
        levels.map(|level| step * f32::from(level))
    }

    #[inline(always)]
    pub(super) fn cosine(&self, other: &Self) -> f32 {
        let products = self.row().0.iter().zip(other.row().0).map(|(&a, &b)| i32::from(a) * i32::from(b));
        products.fold(0, i32::wrapping_add) as f32 * self.step * other.step
    }
}
