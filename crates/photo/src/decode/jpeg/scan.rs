//! Reads the DC terms of one scan.

use std::ops::Range;

use super::{
    huffman::{Bits, Table},
    markers::{FIRST_RESTART, LAST_RESTART, next_marker, unstuff},
};
use crate::decode::raster::Size;

/// What a scan holds of a block, with the tables for it.
#[derive(Clone, Copy)]
pub(super) enum Coding<'a> {
    /// All of it.
    Whole { dc: &'a Table, ac: &'a Table },
    /// The DC term from bit `shift` up.
    First { dc: &'a Table, shift: u8 },
    /// Bit `shift` of the DC term.
    Refinement { shift: u8 },
}

/// One of the blocks of a minimum coded unit (MCU).
pub(super) struct Block<'a> {
    pub coding: Coding<'a>,
    /// Below four.
    pub component: usize,
    /// Its index among the terms in the first MCU, and what is added for each MCU across and down.
    pub start: usize,
    pub across: usize,
    pub down: usize,
}

pub(super) struct Scan<'a> {
    pub blocks: Vec<Block<'a>>,
    pub mcus: Size,
    /// MCUs between restart markers, or zero.
    pub restart_interval: usize,
}

impl Scan<'_> {
    /// Takes the scan's data from `bytes`, and returns the share of the MCUs that it held. Damage costs the rest of
    /// its restart interval.
    pub fn read(&self, bytes: &mut &[u8], terms: &mut [i16]) -> f64 {
        let total = self.mcus.area() as usize;
        let interval = match self.restart_interval {
            0 => total,
            interval => interval,
        };
        let (mut data, mut read) = (Vec::with_capacity(bytes.len()), 0);
        for start in (0..total).step_by(interval) {
            unstuff(bytes, &mut data);
            read += self.read_interval(&data, start..total.min(start + interval), terms);
            let mut rest = *bytes;
            match next_marker(&mut rest) {
                Some(FIRST_RESTART..=LAST_RESTART) => *bytes = rest,
                _ => break,
            }
        }
        read as f64 / total as f64
    }

    /// Returns how many of `mcus` were there.
    #[inline(never)]
    fn read_interval(&self, data: &[u8], mcus: Range<usize>, terms: &mut [i16]) -> usize {
        let mut bits = Bits::new(data);
        let mut previous = [0; 4];
        let (mut x, mut y) = (mcus.start % self.mcus.width, mcus.start / self.mcus.width);
        for read in 0..mcus.len() {
            for block in &self.blocks {
                let term = &mut terms[block.start + x * block.across + y * block.down];
                if block.coding.read(&mut bits, &mut previous[block.component % 4], term).is_none() {
                    return read;
                }
            }
            if bits.overran() {
                return read;
            }
            (x, y) = if x + 1 == self.mcus.width { (0, y + 1) } else { (x + 1, y) };
        }
        mcus.len()
    }
}

impl Coding<'_> {
    #[inline(always)]
    fn read(self, bits: &mut Bits, previous: &mut i16, term: &mut i16) -> Option<()> {
        match self {
            Self::Whole { dc, ac } => {
                *previous = previous.wrapping_add(dc.dc_difference(bits)?);
                *term = *previous;
                ac.skip_ac(bits)?;
            }
            Self::First { dc, shift } => {
                *previous = previous.wrapping_add(dc.dc_difference(bits)?);
                *term = *previous << shift;
            }
            Self::Refinement { shift } => *term |= i16::from(bits.bit()) << shift,
        }
        Some(())
    }
}
