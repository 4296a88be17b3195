//! The trade between speed and fidelity.

use std::fmt;

use super::image::PATCHES;
use crate::transformer::layer::LAYERS;

/// How much arithmetic a photo gets. All three give vectors of one space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Speed {
    /// The published model, in f32.
    Exact,
    /// Int8, with the most alike patches merged.
    #[default]
    Balanced,
    /// Int8, with more patches merged.
    Fast,
}

impl Speed {
    /// Every speed, slowest first.
    pub const ALL: [Self; 3] = [Self::Exact, Self::Balanced, Self::Fast];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Balanced => "balanced",
            Self::Fast => "fast",
        }
    }

    /// How many tokens each layer's perceptron gets.
    pub(super) fn tokens(self) -> [usize; LAYERS] {
        match self {
            Self::Exact => [PATCHES; LAYERS],
            Self::Balanced => [192, 192, 192, 192, 192, 160, 160, 160, 128, 128, 128, 128],
            Self::Fast => [192, 192, 160, 160, 128, 128, 128, 96, 96, 96, 96, 96],
        }
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
