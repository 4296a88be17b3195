//! Activations, and the layers that have no weights.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut, zeroed_vec};

use crate::cpu::Cpu;

/// A square of pixels, row by row, with each pixel's channels together.
pub struct Map {
    pub side: usize,
    pub channels: usize,
    /// After the last pixel comes one of zeros, which stands for all that lies outside.
    lines: Vec<CacheLine>,
}

/// A vector that straddles two of these takes twice as long to load or store.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([f32; 16]);

impl Map {
    pub fn zeroed(side: usize, channels: usize) -> Self {
        Self { side, channels, lines: zeroed_vec(((side * side + 1) * channels).div_ceil(16)) }
    }

    pub fn values(&self) -> &[f32] {
        &cast_slice(&self.lines)[..self.outside() * self.channels]
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        let len = self.values().len();
        &mut cast_slice_mut(&mut self.lines)[..len]
    }

    /// The index of the pixel of zeros.
    pub fn outside(&self) -> usize {
        self.side * self.side
    }

    /// The index of a pixel. Coordinates that have wrapped below zero are outside too.
    pub fn index(&self, y: usize, x: usize) -> usize {
        if y < self.side && x < self.side { y * self.side + x } else { self.outside() }
    }

    #[inline(always)]
    pub fn pixel(&self, index: usize) -> &[f32] {
        &cast_slice(&self.lines)[index * self.channels..][..self.channels]
    }

    #[inline(always)]
    pub fn pixel_mut(&mut self, index: usize) -> &mut [f32] {
        &mut cast_slice_mut(&mut self.lines)[index * self.channels..][..self.channels]
    }

    /// All the channels of maps of one size.
    pub fn stack(maps: &[Self]) -> Self {
        let (side, channels) = (maps[0].side, maps.iter().map(|map| map.channels).sum());
        let mut stacked = Self::zeroed(side, channels);
        for index in 0..side * side {
            let mut first = 0;
            for map in maps {
                stacked.pixel_mut(index)[first..][..map.channels].copy_from_slice(map.pixel(index));
                first += map.channels;
            }
        }
        stacked
    }

    pub fn max_pool(&self, cpu: impl Cpu) -> Self {
        self.pool(cpu, 2, 0, |a, b| if a > b { a } else { b }, 1.0)
    }

    /// The zeros outside count towards the mean, as in PyTorch.
    pub fn average_pool(&self, cpu: impl Cpu) -> Self {
        self.pool(cpu, 1, 1, |a, b| a + b, 1.0 / 9.0)
    }

    pub fn rectified(&self, biases: &[f32]) -> Self {
        let mut map = Self { lines: self.lines.clone(), ..*self };
        for pixel in map.values_mut().chunks_exact_mut(self.channels) {
            pixel.iter_mut().zip(biases).for_each(|(value, bias)| *value = (*value + bias).max(0.0));
        }
        map
    }

    pub fn mean(&self) -> Self {
        let (mut mean, share) = (Self::zeroed(1, self.channels), 1.0 / (self.side * self.side) as f32);
        for pixel in self.values().chunks_exact(self.channels) {
            mean.values_mut().iter_mut().zip(pixel).for_each(|(mean, value)| *mean += value * share);
        }
        mean
    }

    /// Combines each window of 3 × 3 pixels into one.
    fn pool(
        &self,
        cpu: impl Cpu,
        stride: usize,
        padding: usize,
        combine: impl Fn(f32, f32) -> f32,
        scale: f32,
    ) -> Self {
        let side = (self.side + 2 * padding - 3) / stride + 1;
        let mut pooled = Self::zeroed(side, self.channels);
        for (index, output) in pooled.values_mut().chunks_exact_mut(self.channels).enumerate() {
            let [top, left] = [index / side, index % side].map(|at| (at * stride).wrapping_sub(padding));
            let window: [_; 9] =
                std::array::from_fn(|tap| self.index(top.wrapping_add(tap / 3), left.wrapping_add(tap % 3)));
            cpu.vectorized(
                #[inline(always)]
                || {
                    output.copy_from_slice(self.pixel(window[0]));
                    for &[a, b] in window[1..].as_chunks().0 {
                        for ((output, &a), &b) in output.iter_mut().zip(self.pixel(a)).zip(self.pixel(b)) {
                            *output = combine(*output, combine(a, b));
                        }
                    }
                    output.iter_mut().for_each(|output| *output *= scale);
                },
            );
        }
        pooled
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::on_every_cpu;

    /// One channel that counts the pixels from 1.
    fn counting(side: usize) -> Map {
        let mut map = Map::zeroed(side, 1);
        map.values_mut().iter_mut().zip(1..).for_each(|(value, count)| *value = count as f32);
        map
    }

    #[test]
    fn pools_and_stacks_as_pytorch_does() {
        fn check(cpu: impl Cpu) {
            assert_eq!(counting(5).max_pool(cpu).values(), [13.0, 15.0, 23.0, 25.0]);
            let sums =
                counting(3).average_pool(cpu).values().iter().map(|mean| (mean * 9.0).round()).collect::<Vec<_>>();
            assert_eq!(sums, [12.0, 21.0, 16.0, 27.0, 45.0, 33.0, 24.0, 39.0, 28.0]);
            let stacked = Map::stack(&[counting(2), counting(5).max_pool(cpu)]);
            assert_eq!(stacked.pixel(1), [2.0, 15.0]);
            assert_eq!(stacked.mean().values(), [2.5, 19.0]);
        }
        on_every_cpu!(check);
    }
}
