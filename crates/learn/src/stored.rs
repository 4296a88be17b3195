//! Fitted models are stored with serde, and checked when they come back.

use ndarray::{ArrayRef, Dimension};

/// Implements serde's traits for a type that derives them with `#[serde(remote = "Self")]`,
/// refusing a value whose `is_sound` says no.
macro_rules! checked_on_load {
    ($model:ty, $name:literal) => {
        impl serde::Serialize for $model {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Self::serialize(self, serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $model {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let model = Some(Self::deserialize(deserializer)?).filter(Self::is_sound);
                model.ok_or_else(|| serde::de::Error::custom($crate::Error::Damaged { part: $name }))
            }
        }
    };
}
pub(crate) use checked_on_load;

/// Whether there are numbers, and all are finite.
pub(crate) fn has_numbers<D: Dimension>(array: &ArrayRef<f32, D>) -> bool {
    !array.is_empty() && crate::matrix::is_finite(array)
}
