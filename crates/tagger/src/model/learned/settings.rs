//! What can be set.

use serde::{Deserialize, Serialize};

/// The settings of `learned`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LearnedSettings {
    /// How firmly a tag keeps to its meaning, against its examples.
    pub penalty: f32,
    /// Whether a model of several users may suggest tags about race, religion, sexuality and the like from pixels.
    pub allow_sensitive: bool,
    /// Which signals the ranker may use, besides each tag's own model.
    pub signals: SignalChoice,
    /// For the folds and the ranker's sample.
    pub seed: u64,
}

/// Each is there to be switched off, for an ablation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SignalChoice {
    /// The tag's model on the best region of the photo.
    pub regions: bool,
    /// The tags of the photos that look most alike.
    pub neighbours: bool,
    /// How often the tag goes with each given one.
    pub companions: bool,
    /// The tags of the photos that share most given ones.
    pub kin: bool,
    /// How near the tag is in meaning to a given one.
    pub meaning: bool,
    /// Time, place, camera and user.
    pub circumstances: bool,
}

impl Default for LearnedSettings {
    fn default() -> Self {
        Self { penalty: 0.4, allow_sensitive: false, signals: SignalChoice::default(), seed: 0 }
    }
}

impl Default for SignalChoice {
    fn default() -> Self {
        Self { regions: true, neighbours: true, companions: true, kin: true, meaning: true, circumstances: true }
    }
}
