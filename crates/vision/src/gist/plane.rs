//! A square of numbers.

use crate::cpu::{Cpu, Lanes};

/// One number a pixel, row by row.
pub struct Plane {
    pub side: usize,
    pub values: Vec<f32>,
}

impl Plane {
    /// With no rows yet.
    pub fn empty(side: usize) -> Self {
        Self { side, values: Vec::with_capacity(side * side) }
    }

    pub fn from_fn(side: usize, value: impl Fn(usize, usize) -> f32) -> Self {
        let mut plane = Self::empty(side);
        for y in 0..side {
            plane.values.extend((0..side).map(|x| value(y, x)));
        }
        plane
    }

    /// Adds a row for each lane, or as many as are missing.
    pub fn push_rows<C: Cpu>(&mut self, columns: &[Lanes<C>]) {
        for lane in 0..C::LANES.min(self.side - self.values.len() / self.side) {
            self.values.extend(columns.iter().map(|column| column.values()[lane]));
        }
    }

    /// Pixels of a row from `left` on, and zeros beyond its end.
    #[inline(always)]
    pub fn lanes<C: Cpu>(&self, cpu: C, y: usize, left: usize) -> Lanes<C> {
        let (mut lanes, rest) = (Lanes::splat(cpu, 0.0), &self.row(y)[left..]);
        match rest.get(..C::LANES) {
            Some(full) => lanes.values_mut().copy_from_slice(full),
            None => lanes.values_mut()[..rest.len()].copy_from_slice(rest),
        }
        lanes
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.side..][..self.side]
    }

    pub fn map(&self, change: impl Fn(f32) -> f32) -> Self {
        Self { side: self.side, values: self.values.iter().map(|&value| change(value)).collect() }
    }

    pub fn zip(&self, other: &Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        let values = self.values.iter().zip(&other.values).map(|(&a, &b)| combine(a, b)).collect();
        Self { side: self.side, values }
    }

    pub fn cropped(&self, top: usize, left: usize, side: usize) -> Self {
        let rows: Vec<_> = (top..top + side).map(|y| &self.row(y)[left..left + side]).collect();
        Self { side, values: rows.concat() }
    }

    /// Continued by its mirror image, `before` pixels up and left and `after` down and right.
    /// Neither may exceed the side.
    pub fn mirrored(&self, before: usize, after: usize) -> Self {
        let (mut plane, inside) = (Self::empty(before + self.side + after), 0..self.side);
        for y in (0..before).rev().chain(inside.clone()).chain(inside.rev().take(after)) {
            let row = self.row(y);
            plane.values.extend(row[..before].iter().rev());
            plane.values.extend(row);
            plane.values.extend(row[self.side - after..].iter().rev());
        }
        plane
    }
}
