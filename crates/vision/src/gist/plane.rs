//! A square of numbers.

/// One number a pixel, row by row.
pub struct Plane {
    pub side: usize,
    pub values: Vec<f32>,
}

impl Plane {
    pub fn from_fn(side: usize, value: impl Fn(usize, usize) -> f32) -> Self {
        let mut values = Vec::with_capacity(side * side);
        for y in 0..side {
            values.extend((0..side).map(|x| value(y, x)));
        }
        Self { side, values }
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

    pub fn transposed(&self) -> Self {
        Self::from_fn(self.side, |y, x| self.values[x * self.side + y])
    }

    pub fn cropped(&self, top: usize, left: usize, side: usize) -> Self {
        Self::from_fn(side, |y, x| self.values[(top + y) * self.side + left + x])
    }

    /// Continued by its mirror image, `before` pixels up and left and `after` down and right.
    /// Neither may exceed the side.
    pub fn mirrored(&self, before: usize, after: usize) -> Self {
        let inside = 0..self.side;
        let source: Vec<_> = (0..before).rev().chain(inside.clone()).chain(inside.rev().take(after)).collect();
        Self::from_fn(source.len(), |y, x| self.values[source[y] * self.side + source[x]])
    }
}
