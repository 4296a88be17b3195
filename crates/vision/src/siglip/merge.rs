//! Token merging (after Bolya et al. 2023): patches that say the same are computed once.
//!
//! The closest tokens are clustered, by their plain distance. Unlike the cosine of their keys,
//! that leaves alone the few very long tokens in which the model gathers the whole scene.

use super::image::{GRID, PATCHES};
use crate::DIMENSIONS;
use crate::cpu::{Cpu, Lanes};
use crate::transformer::attention::HIDDEN;
use crate::transformer::tokens::{Block, TOKEN_STEP, Tokens, add_outer, blocks_for};

/// How much the cost of a merge grows with each patch of distance in the photo.
const SPREAD_COST: f32 = 0.15;

/// Which patches each token stands for.
pub struct Groups {
    token_of: [usize; PATCHES],
    sizes: Vec<f32>,
}

impl Groups {
    /// A token for each patch.
    pub fn new() -> Self {
        Self { token_of: std::array::from_fn(|patch| patch), sizes: vec![1.0; PATCHES] }
    }

    pub fn token_of(&self, patch: usize) -> usize {
        self.token_of[patch]
    }

    /// What attention adds to each token's score, so that it counts once for each of its patches.
    pub fn priors(&self) -> Vec<f32> {
        let mut priors: Vec<_> = self.sizes.iter().map(|size| size.ln()).collect();
        priors.resize(priors.len().next_multiple_of(TOKEN_STEP), HIDDEN);
        priors
    }

    /// Merges tokens until `keep` are left, and returns their blocks.
    pub fn merge_to<'a, C: Cpu>(&mut self, cpu: C, keep: usize, tokens: &'a mut [Block<C>]) -> &'a mut [Block<C>] {
        if keep < self.sizes.len() {
            let mut distances = self.distances(cpu, tokens);
            while self.sizes.len() > keep {
                let (kept, gone) = cpu.vectorized(
                    #[inline(always)]
                    || self.cheapest_pair(&distances),
                );
                self.merge(kept, gone, &mut distances, tokens);
            }
        }
        &mut tokens[..blocks_for::<C>(self.sizes.len())]
    }

    /// Squared distances between tokens, stretched by how far apart they lie in the photo.
    fn distances<C: Cpu>(&self, cpu: C, tokens: &[Block<C>]) -> Vec<[f32; PATCHES]> {
        let count = self.sizes.len();
        let (mut ys, mut xs) = ([0.0; PATCHES], [0.0; PATCHES]);
        for (patch, &token) in self.token_of.iter().enumerate() {
            ys[token] += (patch / GRID) as f32 / self.sizes[token];
            xs[token] += (patch % GRID) as f32 / self.sizes[token];
        }
        let dots = lower_dot_products(cpu, tokens);
        let mut distances = vec![[0.0; PATCHES]; count];
        for a in 0..count {
            for b in 0..a {
                let apart = ((ys[a] - ys[b]).powi(2) + (xs[a] - xs[b]).powi(2)).sqrt();
                let distance = (dots[a][a] + dots[b][b] - 2.0 * dots[a][b]).max(0.0) * (1.0 + SPREAD_COST * apart);
                (distances[a][b], distances[b][a]) = (distance, distance);
            }
        }
        distances
    }

    /// The pair to merge next, lower index first. Large groups cost more, as more patches would move.
    #[inline(always)]
    fn cheapest_pair(&self, distances: &[[f32; PATCHES]]) -> (usize, usize) {
        let eases: Vec<_> = self.sizes.iter().map(|size| size.sqrt().recip()).collect();
        // Costs are not negative, so their bits sort as they do, and integer minima vectorise.
        let costs = |a: usize| {
            let own = eases[a];
            distances[a].iter().zip(&eases[..a]).map(move |(distance, ease)| (distance / (own + ease)).to_bits())
        };
        let mut best = (u32::MAX, 1);
        for a in 1..eases.len() {
            best = best.min((costs(a).fold(u32::MAX, u32::min), a));
        }
        (costs(best.1).position(|cost| cost == best.0).unwrap_or(0), best.1)
    }

    /// Averages `gone` into `kept`, and gives its place to the last token.
    fn merge<C: Cpu>(
        &mut self,
        kept: usize,
        gone: usize,
        distances: &mut Vec<[f32; PATCHES]>,
        tokens: &mut [Block<C>],
    ) {
        let last = self.sizes.len() - 1;
        let share = self.sizes[gone] / (self.sizes[kept] + self.sizes[gone]);
        let mix = |kept: f32, gone: f32| kept + share * (gone - kept);

        let (a, b) = (tokens.token(kept), tokens.token(gone));
        tokens.set_token(kept, &std::array::from_fn(|feature| mix(a[feature], b[feature])));
        tokens.set_token(gone, &tokens.token(last));

        distances[kept] = std::array::from_fn(|other| mix(distances[kept][other], distances[gone][other]));
        distances.swap_remove(gone);
        for row in distances {
            row[kept] = mix(row[kept], row[gone]);
            row[gone] = row[last];
        }

        self.sizes[kept] += self.sizes[gone];
        self.sizes.swap_remove(gone);
        for token in &mut self.token_of {
            if *token == gone {
                *token = kept;
            } else if *token == last {
                *token = gone;
            }
        }
    }
}

/// `[a][b]` is the dot product of two tokens, at least where `b <= a`.
fn lower_dot_products<C: Cpu>(cpu: C, tokens: &[Block<C>]) -> Vec<[f32; PATCHES.next_multiple_of(TOKEN_STEP)]> {
    let mut dots = vec![[0.0; _]; tokens.len() * C::LANES];
    cpu.vectorized(
        #[inline(always)]
        || {
            for (index, rows) in dots.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                let (block, lane) = (4 * index / C::LANES, 4 * index % C::LANES);
                for first in (0..=block).step_by(2) {
                    let pair = [first, (first + 1).min(block)];
                    let (own, others) = (&tokens[block], pair.map(|other| &tokens[other]));
                    let mut tile = [[Lanes::splat(cpu, 0.0); 2]; 4];
                    for feature in 0..DIMENSIONS {
                        add_outer(&mut tile, |r| own[feature].values()[lane + r], |b| others[b][feature]);
                    }
                    for (row, sums) in rows.iter_mut().zip(tile) {
                        for (other, sum) in pair.into_iter().zip(sums) {
                            row[other * C::LANES..][..C::LANES].copy_from_slice(sum.values());
                        }
                    }
                }
            }
        },
    );
    dots
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::on_every_cpu;
    use crate::transformer::tokens::zero_block;

    #[test]
    fn patches_of_one_kind_merge_and_their_token_is_their_mean() {
        fn check<C: Cpu>(cpu: C) {
            let mut random = fastrand::Rng::with_seed(1);
            let kind_of: Vec<_> =
                (0..PATCHES).map(|patch| if patch < 16 { patch } else { random.usize(..16) }).collect();
            let noise: Vec<_> = (0..PATCHES).map(|_| random.f32()).collect();
            let mut tokens = vec![zero_block(cpu); blocks_for::<C>(PATCHES)];
            for patch in 0..PATCHES {
                let mut token = [0.0; DIMENSIONS];
                (token[kind_of[patch]], token[700]) = (30.0, noise[patch]);
                tokens.set_token(patch, &token);
            }

            let mut groups = Groups::new();
            let tokens = groups.merge_to(cpu, 96, &mut tokens);
            let tokens = groups.merge_to(cpu, 16, tokens);

            assert_eq!(tokens.len() * C::LANES, 16);
            for patch in 0..PATCHES {
                let same_kind: Vec<_> = (0..PATCHES).filter(|&other| kind_of[other] == kind_of[patch]).collect();
                let mean = same_kind.iter().map(|&other| noise[other]).sum::<f32>() / same_kind.len() as f32;
                let token = tokens.token(groups.token_of(patch));
                assert_eq!(token[kind_of[patch]], 30.0);
                assert!((token[700] - mean).abs() < 1e-5);
                assert_eq!(groups.priors()[groups.token_of(patch)], (same_kind.len() as f32).ln());
            }
        }
        on_every_cpu!(check);
    }
}
