//! GIST (Oliva and Torralba 2001): the shape of a scene in a few hundred numbers.
//!
//! The picture is made grey and its local contrast is evened out. Gabor filters then pick out edges of
//! each scale and orientation, and each filter's strength is averaged over a coarse grid. The steps,
//! constants and order of the result are those of the authors' `LMgist`.

mod contrast;
mod fourier;
mod gabor;
mod plane;
mod square;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::cpu::{Cpu, InstructionSet, Job};
use contrast::Prefilter;
use gabor::Bank;
use plane::Plane;

/// Raise this when the same settings come to give other numbers.
const VERSION: u32 = 1;

/// How GIST looks at a picture. The defaults give 512 numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GistSettings {
    /// The width and height at which the picture is filtered, in pixels.
    pub side: usize,
    /// Sizes of edge, each 1.85 times the last.
    pub scales: usize,
    /// Directions of edge at each scale.
    pub orientations: usize,
    /// Cells along a side of the grid.
    pub blocks: usize,
    /// Changes of brightness slower than this many cycles a picture are removed.
    pub prefilter: f32,
}

impl Default for GistSettings {
    fn default() -> Self {
        Self { side: 128, scales: 4, orientations: 8, blocks: 4, prefilter: 4.0 }
    }
}

impl GistSettings {
    fn check(&self) -> Result<(), Error> {
        let rules = [
            ((32..=512).contains(&self.side), "side", "from 32 to 512"),
            ((1..=8).contains(&self.scales), "scales", "from 1 to 8"),
            ((1..=16).contains(&self.orientations), "orientations", "from 1 to 16"),
            ((1..=8).contains(&self.blocks), "blocks", "from 1 to 8"),
            ((1.0..=64.0).contains(&self.prefilter), "prefilter", "from 1 to 64"),
        ];
        let broken = rules.into_iter().find(|(holds, ..)| !holds);
        broken.map_or(Ok(()), |(_, name, allowed)| Err(Error::GistSetting { name, allowed }))
    }
}

/// Turns pictures into GIST vectors, each on the calling thread. Threads may share it.
pub struct Gist {
    settings: GistSettings,
    describe: Describe,
}

type Describe = Box<dyn Fn(&Plane) -> Vec<f32> + Send + Sync>;

impl Gist {
    /// Prepares the filters.
    pub fn new(settings: GistSettings, instructions: InstructionSet) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self { settings, describe: instructions.run(Prepare(settings)) })
    }

    /// The width and height that [`Gist::describe`] needs.
    pub fn side(&self) -> usize {
        self.settings.side
    }

    /// The width and height that [`Gist::describe_quadrants`] needs.
    pub fn quadrants_side(&self) -> usize {
        2 * self.side()
    }

    /// The length of each vector.
    pub fn dimensions(&self) -> usize {
        self.settings.scales * self.settings.orientations * self.settings.blocks.pow(2)
    }

    /// A name for these vectors' space. Vectors of different spaces cannot be compared.
    pub fn space(&self) -> String {
        let GistSettings { side, scales, orientations, blocks, prefilter } = self.settings;
        format!("gist-{side}-{scales}x{orientations}-{blocks}-{prefilter}/{VERSION}")
    }

    /// Describes rows of RGB pixels.
    pub fn describe(&self, rgb: &[u8]) -> Result<Vec<f32>, Error> {
        Ok((self.describe)(&grey(rgb, self.side())?))
    }

    /// Describes each quarter as a picture of its own: top left, top right, bottom left, bottom right.
    pub fn describe_quadrants(&self, rgb: &[u8]) -> Result<[Vec<f32>; 4], Error> {
        let (whole, side) = (grey(rgb, self.quadrants_side())?, self.side());
        let corners = [(0, 0), (0, side), (side, 0), (side, side)];
        Ok(corners.map(|(top, left)| (self.describe)(&whole.cropped(top, left, side))))
    }
}

fn grey(rgb: &[u8], side: usize) -> Result<Plane, Error> {
    if rgb.len() != side * side * 3 {
        return Err(Error::PictureSize { side, bytes: rgb.len() });
    }
    let mean = |&[red, green, blue]: &[u8; 3]| (f32::from(red) + f32::from(green) + f32::from(blue)) / 3.0;
    Ok(Plane { side, values: rgb.as_chunks().0.iter().map(mean).collect() })
}

struct Prepare(GistSettings);

impl Job for Prepare {
    type Output = Describe;

    fn run<C: Cpu>(self, cpu: C) -> Describe {
        let (prefilter, bank) = (Prefilter::new(cpu, &self.0), Bank::new(cpu, &self.0));
        Box::new(move |grey| bank.strengths(&prefilter.apply(grey)))
    }
}
