//! The architecture. The sizes of the filters are in the checkpoint.

use super::checkpoint::Checkpoint;
use super::convolution::{Convolution, Filters};
use super::line::{Line, TAPS};
use super::map::Map;
use super::winograd::Winograd;
use crate::Error;
use crate::cpu::Cpu;

/// A network, or a part of one.
pub enum Layer<C: Cpu> {
    Convolution(Convolution<C>),
    Winograd(Winograd<C>),
    Line(Box<Line<C>>),
    /// Adds each channel's bias, and raises what is below zero to it.
    Rectify(Vec<f32>),
    /// The largest of 3 × 3 pixels, at every second pixel.
    MaxPool,
    /// The mean of 3 × 3 pixels, at every pixel.
    AveragePool,
    /// The mean of all pixels.
    Mean,
    /// One after another. Never empty.
    Chain(Vec<Self>),
    /// Side by side, with their channels stacked. Never empty.
    Branches(Vec<Self>),
}

impl<C: Cpu> Layer<C> {
    pub fn apply(&self, cpu: C, input: &Map) -> Map {
        match self {
            Self::Convolution(convolution) => convolution.apply(cpu, input),
            Self::Winograd(convolution) => convolution.apply(cpu, input),
            Self::Line(convolution) => convolution.apply(cpu, input),
            Self::Rectify(biases) => input.rectified(biases),
            Self::MaxPool => input.max_pool(cpu),
            Self::AveragePool => input.average_pool(cpu),
            Self::Mean => input.mean(),
            Self::Chain(layers) => {
                layers[1..].iter().fold(layers[0].apply(cpu, input), |map, layer| layer.apply(cpu, &map))
            }
            Self::Branches(layers) => {
                Map::stack(&layers.iter().map(|layer| layer.apply(cpu, input)).collect::<Vec<_>>())
            }
        }
    }
}

pub fn load<C: Cpu>(cpu: C, checkpoint: &Checkpoint) -> Result<Layer<C>, Error> {
    let block = |prefix| Block { cpu, checkpoint, prefix };
    Ok(Layer::Chain(vec![
        block("Conv2d_").stem()?, // 35 × 35 × 192
        block("Mixed_5b.branch").squares()?,
        block("Mixed_5c.branch").squares()?,
        block("Mixed_5d.branch").squares()?,
        block("Mixed_6a.branch").first_reduction()?, // 17 × 17 × 768
        block("Mixed_6b.branch").lines()?,
        block("Mixed_6c.branch").lines()?,
        block("Mixed_6d.branch").lines()?,
        block("Mixed_6e.branch").lines()?,
        block("Mixed_7a.branch").second_reduction()?, // 8 × 8 × 1280
        block("Mixed_7b.branch").crosses()?,
        block("Mixed_7c.branch").crosses()?,
        Layer::Mean, // 1 × 1 × 2048
        Layer::Convolution(checkpoint.classifier(cpu)?),
    ]))
}

/// The layers whose names in the checkpoint begin with `prefix`.
struct Block<'a, C> {
    cpu: C,
    checkpoint: &'a Checkpoint,
    prefix: &'a str,
}

impl<C: Cpu> Block<'_, C> {
    fn stem(&self) -> Result<Layer<C>, Error> {
        let unpadded = |name| self.convolution(name, 1, false);
        Ok(Layer::Chain(vec![
            self.halving("1a_3x3")?,
            unpadded("2a_3x3")?,
            self.chain(&["2b_3x3"])?,
            Layer::MaxPool,
            unpadded("3b_1x1")?,
            unpadded("4a_3x3")?,
            Layer::MaxPool,
        ]))
    }

    /// Filters of 1 × 1, 5 × 5, and 3 × 3 twice.
    fn squares(&self) -> Result<Layer<C>, Error> {
        self.mixed(self.chain(&["5x5_1", "5x5_2"])?, self.chain(&["3x3dbl_1", "3x3dbl_2", "3x3dbl_3"])?)
    }

    /// Filters of 7 × 7, each factorised into a row and a column.
    fn lines(&self) -> Result<Layer<C>, Error> {
        self.mixed(
            self.chain(&["7x7_1", "7x7_2", "7x7_3"])?,
            self.chain(&["7x7dbl_1", "7x7dbl_2", "7x7dbl_3", "7x7dbl_4", "7x7dbl_5"])?,
        )
    }

    /// Branches that end in a row and a column side by side.
    fn crosses(&self) -> Result<Layer<C>, Error> {
        let cross = |before, row, column| {
            Ok(Layer::Chain(vec![self.chain(before)?, Layer::Branches(vec![self.chain(row)?, self.chain(column)?])]))
        };
        self.mixed(
            cross(&["3x3_1"], &["3x3_2a"], &["3x3_2b"])?,
            cross(&["3x3dbl_1", "3x3dbl_2"], &["3x3dbl_3a"], &["3x3dbl_3b"])?,
        )
    }

    fn first_reduction(&self) -> Result<Layer<C>, Error> {
        let long = Layer::Chain(vec![self.chain(&["3x3dbl_1", "3x3dbl_2"])?, self.halving("3x3dbl_3")?]);
        Ok(Layer::Branches(vec![self.halving("3x3")?, long, Layer::MaxPool]))
    }

    fn second_reduction(&self) -> Result<Layer<C>, Error> {
        let short = Layer::Chain(vec![self.chain(&["3x3_1"])?, self.halving("3x3_2")?]);
        let long = Layer::Chain(vec![self.chain(&["7x7x3_1", "7x7x3_2", "7x7x3_3"])?, self.halving("7x7x3_4")?]);
        Ok(Layer::Branches(vec![short, long, Layer::MaxPool]))
    }

    /// Two branches between the two that every block of a constant size has.
    fn mixed(&self, short: Layer<C>, long: Layer<C>) -> Result<Layer<C>, Error> {
        // The published order is pool, then convolve. Both are linear, and this way far fewer channels are pooled.
        let (window, Filters { weights, biases, .. }) =
            self.checkpoint.convolution(&format!("{}_pool", self.prefix), 1, true)?;
        let narrowing = Convolution::new(self.cpu, window, &Filters::linear(weights, biases.len()));
        let pooled = Layer::Chain(vec![Layer::Convolution(narrowing), Layer::AveragePool, Layer::Rectify(biases)]);
        Ok(Layer::Branches(vec![self.chain(&["1x1"])?, short, long, pooled]))
    }

    /// Convolutions that keep the map's size.
    fn chain(&self, names: &[&str]) -> Result<Layer<C>, Error> {
        names.iter().map(|name| self.convolution(name, 1, true)).collect::<Result<_, _>>().map(Layer::Chain)
    }

    fn halving(&self, name: &str) -> Result<Layer<C>, Error> {
        self.convolution(name, 2, false)
    }

    fn convolution(&self, name: &str, stride: usize, padded: bool) -> Result<Layer<C>, Error> {
        let (window, filters) = self.checkpoint.convolution(&format!("{}{name}", self.prefix), stride, padded)?;
        // The wide layers have too few pixels to repay four times the weights.
        Ok(match (window.height, window.width, stride, filters.biases.len()) {
            (3, 3, 1, ..=192) => Layer::Winograd(Winograd::new(self.cpu, padded, filters)),
            (1, TAPS, ..) | (TAPS, 1, ..) => Layer::Line(Box::new(Line::new(self.cpu, window, filters))),
            _ => Layer::Convolution(Convolution::new(self.cpu, window, &filters)),
        })
    }
}
