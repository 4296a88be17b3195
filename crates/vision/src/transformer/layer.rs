//! One layer: attention, then a two-layer perceptron, each added to the tokens.

use bytemuck::{Pod, Zeroable};

use super::attention::Memory;
use super::linear::Linear;
use super::tokens::{Block, blocks_for, share_out, zero_block};
use crate::DIMENSIONS;
use crate::cpu::{Cpu, Lanes};

/// Layers in either tower.
pub const LAYERS: usize = 12;

/// Implements `Pod` for a `repr(C)` struct of linears and floats, which `derive` cannot do for generics.
macro_rules! plain_data {
    ($name:ident) => {
        // SAFETY: all fields are `Pod`.
        unsafe impl<L: Linear> bytemuck::Zeroable for $name<L> {}
        // SAFETY: all fields are `Pod` and made of four-byte numbers, so there is no padding.
        unsafe impl<L: Linear> bytemuck::Pod for $name<L> {}
    };
}
pub(crate) use plain_data;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Norm {
    pub gain: [f32; DIMENSIONS],
    pub bias: [f32; DIMENSIONS],
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Attention<L> {
    pub query: L,
    pub key: L,
    pub value: L,
    pub output: L,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Perceptron<L> {
    /// Up and down again, for each quarter of the 3,072 hidden features.
    pub quarters: [[L; 2]; 4],
    pub norm: Norm,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Layer<L> {
    pub norm: Norm,
    pub attention: Attention<L>,
    pub perceptron: Perceptron<L>,
}
plain_data!(Attention);
plain_data!(Perceptron);
plain_data!(Layer);

/// What is done to tokens on their way into a product.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Copy,
    Normalize(&'a Norm),
    Gelu,
}

/// The buffers of a forward pass.
pub struct Workspace<C: Cpu, L: Linear> {
    pub cpu: C,
    inputs: Vec<L::Input<C>>,
    hidden_inputs: Vec<L::Input<C>>,
    pub queries: Vec<Block<C>>,
    pub keys: Vec<Block<C>>,
    pub values: Vec<Block<C>>,
    pub hidden: Vec<Block<C>>,
}

impl<C: Cpu, L: Linear> Workspace<C, L> {
    pub fn new(cpu: C, tokens: usize) -> Self {
        let blocks = || vec![zero_block(cpu); blocks_for::<C>(tokens)];
        let inputs = || vec![L::empty_input(cpu); blocks_for::<C>(tokens)];
        let (queries, keys, values, hidden) = (blocks(), blocks(), blocks(), blocks());
        Self { cpu, inputs: inputs(), hidden_inputs: inputs(), queries, keys, values, hidden }
    }

    /// `tokens` after `step`, ready for a product.
    pub fn input(&mut self, step: Step, tokens: &[Block<C>]) -> &[L::Input<C>] {
        prepare::<C, L>(self.cpu, step, tokens, &mut self.inputs)
    }

    /// Fills `keys` and `values` from the normalised tokens, and `queries` too if asked.
    pub fn project(&mut self, norm: &Norm, attention: &Attention<L>, tokens: &[Block<C>], with_queries: bool) {
        let inputs = prepare::<C, L>(self.cpu, Step::Normalize(norm), tokens, &mut self.inputs);
        if with_queries {
            attention.query.apply(self.cpu, inputs, &mut self.queries);
        }
        attention.key.apply(self.cpu, inputs, &mut self.keys);
        attention.value.apply(self.cpu, inputs, &mut self.values);
    }

    /// Adds what attention left in `hidden` to the tokens.
    pub fn add_attended(&mut self, attention: &Attention<L>, tokens: &mut [Block<C>]) {
        let inputs = prepare::<C, L>(self.cpu, Step::Copy, &self.hidden[..tokens.len()], &mut self.inputs);
        attention.output.add_to(self.cpu, inputs, tokens);
    }

    /// The first half of a layer, on one or more sequences of `priors.len()` tokens.
    pub fn self_attention(&mut self, layer: &Layer<L>, priors: &[f32], tokens: &mut [Block<C>]) {
        self.project(&layer.norm, &layer.attention, tokens, true);
        let (cpu, length) = (self.cpu, blocks_for::<C>(priors.len()));
        for start in (0..tokens.len()).step_by(length) {
            let sequence = start..start + length;
            let memory = Memory {
                keys: &self.keys[sequence.clone()],
                values: &self.values[sequence.clone()],
                prior: |_, key: usize| Lanes::splat(cpu, priors[key]),
            };
            memory.attend(cpu, &self.queries[sequence.clone()], &mut self.hidden[sequence]);
        }
        self.add_attended(&layer.attention, tokens);
    }

    /// The second half of a layer.
    pub fn perceptron(&mut self, perceptron: &Perceptron<L>, tokens: &mut [Block<C>]) {
        let cpu = self.cpu;
        let inputs = prepare::<C, L>(cpu, Step::Normalize(&perceptron.norm), tokens, &mut self.inputs);
        let hidden = &mut self.hidden[..tokens.len()];
        for [up, down] in &perceptron.quarters {
            up.apply(cpu, inputs, hidden);
            down.add_to(cpu, prepare::<C, L>(cpu, Step::Gelu, hidden, &mut self.hidden_inputs), tokens);
        }
    }
}

fn prepare<'a, C: Cpu, L: Linear>(
    cpu: C,
    step: Step,
    tokens: &[Block<C>],
    inputs: &'a mut [L::Input<C>],
) -> &'a [L::Input<C>] {
    share_out(
        cpu,
        tokens,
        inputs,
        #[inline(always)]
        |_, tokens, inputs| {
            let mut scratch = zero_block(cpu);
            for (block, input) in tokens.iter().zip(inputs) {
                match step {
                    Step::Copy => L::prepare(cpu, |index| block[index], &mut scratch, input),
                    Step::Gelu => L::prepare(
                        cpu,
                        #[inline(always)]
                        |index| gelu(block[index]),
                        &mut scratch,
                        input,
                    ),
                    Step::Normalize(Norm { gain, bias }) => {
                        let (mean, inverse_deviation) = moments(cpu, block);
                        let normalized = |index: usize| {
                            ((block[index] - mean) * inverse_deviation).mul_add(gain[index], bias[index])
                        };
                        L::prepare(cpu, normalized, &mut scratch, input);
                    }
                }
            }
        },
    );
    &inputs[..tokens.len()]
}

/// Each token's mean and the inverse of its deviation.
#[inline(always)]
fn moments<C: Cpu>(cpu: C, block: &Block<C>) -> (Lanes<C>, Lanes<C>) {
    // Four sums at once hide the latency of addition.
    let mut sums = [Lanes::splat(cpu, 0.0); 4];
    let mut squares = sums;
    for four in block.as_chunks::<4>().0 {
        for (index, &value) in four.iter().enumerate() {
            sums[index] = sums[index] + value;
            squares[index] = value.mul_add(value, squares[index]);
        }
    }
    let mean = (sums[0] + sums[1] + sums[2] + sums[3]) / DIMENSIONS as f32;
    let mean_square = (squares[0] + squares[1] + squares[2] + squares[3]) / DIMENSIONS as f32;
    (mean, ((mean_square - mean * mean).max(0.0) + 1e-6).sqrt().recip())
}

/// The tanh form that the model was trained with, by ½(1 + tanh y) = 1 / (1 + e⁻²ʸ).
#[inline(always)]
fn gelu<C: Cpu>(x: Lanes<C>) -> Lanes<C> {
    const SLOPE: f32 = -2.0 * 0.797_884_6;
    x / ((x * (x * x).mul_add(SLOPE * 0.044_715, SLOPE)).exp() + 1.0)
}
