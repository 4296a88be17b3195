//! Multi-head attention, in f32 at every speed.

use super::tokens::{Block, add_outer, share_out};
use crate::DIMENSIONS;
use crate::cpu::{Cpu, Lanes};

pub const HEAD_WIDTH: usize = 64;
pub const HEADS: usize = DIMENSIONS / HEAD_WIDTH;
/// The score to add for a key that must not be seen.
pub const HIDDEN: f32 = -1e30;
const MOST_KEYS: usize = 208;

/// What queries attend to.
pub struct Memory<'a, C: Cpu, Prior> {
    pub keys: &'a [Block<C>],
    pub values: &'a [Block<C>],
    /// Given a block of queries and a key, what is added to their scores.
    pub prior: Prior,
}

impl<C: Cpu, Prior: Fn(usize, usize) -> Lanes<C> + Sync> Memory<'_, C, Prior> {
    pub fn attend(&self, cpu: C, queries: &[Block<C>], outputs: &mut [Block<C>]) {
        share_out(
            cpu,
            queries,
            outputs,
            #[inline(always)]
            |first, queries, outputs| match C::LANES {
                16 => self.by_heads::<8>(cpu, first, queries, outputs),
                _ => self.by_heads::<4>(cpu, first, queries, outputs),
            },
        );
    }

    #[inline(always)]
    fn by_heads<const R: usize>(&self, cpu: C, first: usize, queries: &[Block<C>], outputs: &mut [Block<C>]) {
        let (pairs, rest) = queries.as_chunks::<2>();
        let mut weights = [Lanes::splat(cpu, 0.0); 2 * MOST_KEYS];
        for head in 0..HEADS {
            for (index, pair) in pairs.iter().enumerate() {
                let at = 2 * index;
                self.one_head::<R, 2>(cpu, head, first + at, pair, &mut weights, &mut outputs[at..]);
            }
            if let Some(last) = rest.first_chunk() {
                let at = 2 * pairs.len();
                self.one_head::<R, 1>(cpu, head, first + at, last, &mut weights, &mut outputs[at..]);
            }
        }
    }

    #[inline(always)]
    fn one_head<const R: usize, const B: usize>(
        &self,
        cpu: C,
        head: usize,
        first: usize,
        queries: &[Block<C>; B],
        weights: &mut [Lanes<C>],
        outputs: &mut [Block<C>],
    ) {
        let zero = Lanes::splat(cpu, 0.0);
        let start = head % HEADS * HEAD_WIDTH;
        // [key][block of queries]
        let weights = &mut weights.as_chunks_mut::<B>().0[..self.keys.len() * C::LANES];

        let mut highest = [Lanes::splat(cpu, HIDDEN); B];
        for (index, scores) in weights.as_chunks_mut::<R>().0.iter_mut().enumerate() {
            let (keys, lane) = (&self.keys[index * R / C::LANES], index * R % C::LANES);
            let mut tile = [[zero; B]; R];
            for feature in start..start + HEAD_WIDTH {
                add_outer(&mut tile, |r| keys[feature].values()[lane + r], |b| queries[b][feature]);
            }
            for r in 0..R {
                for b in 0..B {
                    let prior = (self.prior)(first + b, index * R + r);
                    scores[r][b] = tile[r][b].mul_add((HEAD_WIDTH as f32).sqrt().recip(), prior);
                    highest[b] = highest[b].max(scores[r][b]);
                }
            }
        }

        let mut total = [zero; B];
        for scores in weights.iter_mut() {
            for b in 0..B {
                scores[b] = (scores[b] - highest[b]).exp();
                total[b] = total[b] + scores[b];
            }
        }

        for feature in (start..start + HEAD_WIDTH).step_by(R) {
            let mut tile = [[zero; B]; R];
            for (values, weights) in self.values.iter().zip(weights.chunks_exact(C::LANES)) {
                let values = &values[feature..feature + R];
                for (lane, weights) in weights.iter().enumerate() {
                    add_outer(&mut tile, |r| values[r].values()[lane], |b| weights[b]);
                }
            }
            for (b, output) in outputs[..B].iter_mut().enumerate() {
                let inverse = total[b].recip();
                for (r, lanes) in output[feature..feature + R].iter_mut().enumerate() {
                    *lanes = tile[r][b] * inverse;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::on_every_cpu;
    use crate::transformer::linear::tests::{blocks, random_tokens};
    use crate::transformer::tokens::Tokens;

    #[test]
    fn attention_is_the_plain_softmax_with_priors() {
        fn check<C: Cpu>(cpu: C) {
            let (mut queries, keys, values) = (random_tokens(1, 80), random_tokens(2, 32), random_tokens(3, 32));
            queries.as_flattened_mut().iter_mut().for_each(|value| *value *= 8.0);
            let prior = |key: usize| if key < 29 { (key % 3) as f32 } else { HIDDEN };
            let mut outputs = blocks(cpu, &queries);
            let memory = Memory {
                keys: &blocks(cpu, &keys),
                values: &blocks(cpu, &values),
                prior: |_, key| Lanes::splat(cpu, prior(key)),
            };
            memory.attend(cpu, &blocks(cpu, &queries), &mut outputs);

            for (index, query) in queries.iter().enumerate() {
                let output = outputs.token(index);
                for head in (0..HEADS).map(|head| head * HEAD_WIDTH..(head + 1) * HEAD_WIDTH) {
                    let score =
                        |key: usize| head.clone().map(|feature| query[feature] * keys[key][feature]).sum::<f32>() / 8.0;
                    let weights: Vec<_> = (0..keys.len()).map(|key| (score(key) + prior(key)).exp()).collect();
                    for feature in head.clone() {
                        let sum: f32 = weights.iter().zip(&values).map(|(weight, value)| weight * value[feature]).sum();
                        assert!((output[feature] - sum / weights.iter().sum::<f32>()).abs() < 1e-4);
                    }
                }
            }
        }
        on_every_cpu!(check);
    }
}
