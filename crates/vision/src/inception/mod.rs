//! Inception-v3 (Szegedy et al. 2015), which sorts a photo into ImageNet's 1,000 classes.
//!
//! Its blocks run small convolutions of several shapes side by side and stack their channels. The weights are
//! torchvision's, and all arithmetic is in f32.

mod checkpoint;
mod classes;
mod convolution;
mod line;
mod map;
mod network;
mod winograd;

pub(crate) use checkpoint::INCEPTION;
pub use classes::{CLASSES, Class};

use crate::cpu::{Cpu, InstructionSet, Job};
use crate::{Error, Store};
use checkpoint::Checkpoint;
use map::Map;

/// Rows of RGB pixels.
type Picture = [u8; Inception::SIDE * Inception::SIDE * 3];
type Logits = Box<dyn Fn(Map) -> Map + Send + Sync>;

/// Classifies photos. Threads may share it; each call runs on its own thread alone.
pub struct Inception(Logits);

impl Inception {
    /// The width and height of the input, in pixels.
    pub const SIDE: usize = 299;
    /// The input is the middle of the photo, once its shorter side is scaled to this: `SIDE` / 0.875.
    pub const SCALED_SIDE: usize = 341;
    /// Names the weights and the preprocessing.
    pub const SPACE: &str = "inception_v3.tv_in1k@393d84cc/1";

    /// Loads the network, fetching it on first use.
    pub fn load(store: &Store, instructions: InstructionSet) -> Result<Self, Error> {
        instructions.run(Checkpoint::open(store)?).map(Self)
    }

    /// The probability of each class, in the order of [`Class::all`].
    pub fn classify(&self, rgb: &Picture) -> [f32; CLASSES] {
        let mut input = Map::zeroed(Self::SIDE, 3);
        for (value, &level) in input.values_mut().iter_mut().zip(rgb) {
            *value = f32::from(level) * (2.0 / 255.0) - 1.0;
        }
        let logits = (self.0)(input);
        let largest = logits.values().iter().copied().fold(f32::MIN, f32::max);
        let odds: [f32; CLASSES] = std::array::from_fn(|class| (logits.values()[class] - largest).exp());
        let total: f32 = odds.iter().sum();
        odds.map(|odds| odds / total)
    }
}

impl Job for Checkpoint {
    type Output = Result<Logits, Error>;

    fn run<C: Cpu>(self, cpu: C) -> Self::Output {
        let network = network::load(cpu, &self)?;
        Ok(Box::new(move |input| network.apply(cpu, &input)))
    }
}
