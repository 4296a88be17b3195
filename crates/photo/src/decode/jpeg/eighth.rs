//! A JPEG at one eighth of its size: each block's mean, which is its DC term.
//!
//! General decoders spend their time on AC terms even at this scale. Here those of a baseline file are passed over
//! without being decoded, and a progressive file's AC scans are not read at all.

use super::huffman::{Bits, Table};
use crate::decode::raster::Size;

const BASELINE: u8 = 0xC0;
const EXTENDED: u8 = 0xC1;
const PROGRESSIVE: u8 = 0xC2;
const HUFFMAN_TABLES: u8 = 0xC4;
const FIRST_RESTART: u8 = 0xD0;
const LAST_RESTART: u8 = 0xD7;
const START_OF_IMAGE: u8 = 0xD8;
const END_OF_IMAGE: u8 = 0xD9;
const START_OF_SCAN: u8 = 0xDA;
const QUANTISERS: u8 = 0xDB;
const RESTART_INTERVAL: u8 = 0xDD;

/// Encoders write about ten. Each costs a pass over the picture.
const MAX_SCANS: usize = 100;

/// One colour component's block means.
pub(super) struct Component {
    id: u8,
    quantiser: usize,
    /// Blocks in a minimum coded unit (MCU).
    sampling: Size,
    /// The picture's pixels behind one block.
    pub block: Size,
    /// Blocks in a row of `terms`, which is padded to whole MCUs.
    stride: usize,
    terms: Vec<i16>,
    /// What one unit of `terms` is worth, in eighths of a level.
    step: i16,
    /// The share of the blocks that the file holds.
    present: f64,
}

impl Component {
    /// The means as levels, row by row; grey where the file has none.
    pub fn rows(&self, picture: Size) -> impl Iterator<Item = Vec<u8>> {
        let blocks = picture.cells(self.block);
        let step = self.step;
        let level = move |&term: &i16| {
            (term.wrapping_mul(step).saturating_add(128 * 8 + 4) >> 3).clamp(0, 255) as u8
        };
        let rows = self.terms.chunks(self.stride).take(blocks.height);
        rows.map(move |row| row[..blocks.width].iter().map(level).collect())
    }
}

/// The block means of a whole picture.
#[derive(Default)]
pub(super) struct Eighth {
    pub components: Vec<Component>,
    size: Size,
    mcus: Size,
    is_progressive: bool,
    /// Whether the file ended properly, or at least reached the first component's finest detail.
    has_detail: bool,
    restart_interval: usize,
    dc_steps: [i16; 4],
    /// Four for DC terms, then four for AC terms.
    tables: [Option<Box<Table>>; 8],
}

impl Eighth {
    /// Reads a JPEG of the given `size`, for which memory has been reserved.
    ///
    /// `None` for what is left to a general decoder: arithmetic coding, implied tables, odd sampling, bad headers.
    pub fn read(mut bytes: &[u8], size: Size) -> Option<Self> {
        let mut eighth = Self {
            size,
            ..Self::default()
        };
        let mut scans = 0;
        while let Some(marker) = next_marker(&mut bytes) {
            match marker {
                END_OF_IMAGE => {
                    eighth.has_detail = true;
                    break;
                }
                FIRST_RESTART..=START_OF_IMAGE | ..BASELINE => continue,
                _ => {}
            }
            let Some(body) = segment(&mut bytes) else {
                break;
            };
            match marker {
                BASELINE | EXTENDED | PROGRESSIVE => {
                    eighth.read_frame(body, marker == PROGRESSIVE)?
                }
                HUFFMAN_TABLES => eighth.read_tables(body)?,
                QUANTISERS => eighth.read_quantisers(body)?,
                RESTART_INTERVAL => {
                    eighth.restart_interval = u16::from_be_bytes(*body.first_chunk()?).into()
                }
                START_OF_SCAN => {
                    eighth.read_scan(body, &mut bytes)?;
                    scans += 1;
                    // What follows a complete baseline picture may be a video.
                    let is_done = !eighth.is_progressive && eighth.present() > 0.0;
                    if is_done || scans == MAX_SCANS {
                        break;
                    }
                }
                _ => {}
            }
        }
        (!eighth.components.is_empty()).then_some(eighth)
    }

    /// Whether the file holds most of the picture.
    pub fn is_mostly_there(&self) -> bool {
        self.has_detail && self.present() > 0.5
    }

    fn present(&self) -> f64 {
        self.components
            .iter()
            .map(|component| component.present)
            .fold(1.0, f64::min)
    }

    fn read_frame(&mut self, body: &[u8], is_progressive: bool) -> Option<()> {
        let (&[8, h1, h0, w1, w0, count @ 1..=4], entries) = body.split_first_chunk()? else {
            return None;
        };
        let size = Size::new(u16::from_be_bytes([w1, w0]), u16::from_be_bytes([h1, h0]));
        if size != self.size || !self.components.is_empty() {
            return None;
        }
        let entries = entries.as_chunks::<3>().0.get(..count.into())?;
        let sampling = |&[_, factors, _]: &[u8; 3]| Size::new(factors >> 4, factors & 15);
        let mcu = Size {
            width: 8 * entries.iter().map(|entry| sampling(entry).width).max()?,
            height: 8 * entries.iter().map(|entry| sampling(entry).height).max()?,
        };
        let divides =
            |factor, side: usize| (1..=4).contains(&factor) && (side / 8).is_multiple_of(factor);
        for entry in entries {
            let sampling = sampling(entry);
            if !divides(sampling.width, mcu.width) || !divides(sampling.height, mcu.height) {
                return None;
            }
            self.mcus = size.cells(mcu);
            self.components.push(Component {
                id: entry[0],
                quantiser: entry[2].into(),
                sampling,
                block: mcu.cells(sampling),
                stride: self.mcus.width * sampling.width,
                terms: vec![0; (self.mcus.area() * sampling.area()) as usize],
                step: 0,
                present: 0.0,
            });
        }
        self.is_progressive = is_progressive;
        Some(())
    }

    fn read_tables(&mut self, mut body: &[u8]) -> Option<()> {
        while let Some((&[place, ref counts @ ..], rest)) = body.split_first_chunk::<17>() {
            let bytes;
            (bytes, body) =
                rest.split_at_checked(counts.iter().map(|&count| usize::from(count)).sum())?;
            let slot = match place {
                0x00..=0x03 => place,
                0x10..=0x13 => place - 0x10 + 4,
                _ => return None,
            };
            self.tables[usize::from(slot)] = Some(Table::new(counts, bytes)?);
        }
        Some(())
    }

    fn read_quantisers(&mut self, mut body: &[u8]) -> Option<()> {
        while let [place, first, second, ..] = *body {
            let (step, len) = match place >> 4 {
                0 => (first.into(), 64),
                _ => (i16::from_be_bytes([first, second]), 128),
            };
            *self.dc_steps.get_mut(usize::from(place & 15))? = step;
            body = body.get(1 + len..)?;
        }
        Some(())
    }

    fn read_scan(&mut self, header: &[u8], bytes: &mut &[u8]) -> Option<()> {
        let (&count, rest) = header.split_first()?;
        let (entries, rest) = rest.split_at_checked(2 * usize::from(count))?;
        let &[first_term, last_term, bit_positions] = rest.first_chunk()?;
        let has_first_component = *entries.first()? == self.components.first()?.id;
        self.has_detail |= !self.is_progressive || has_first_component && last_term == 63;
        let pass = match (self.is_progressive, first_term, bit_positions >> 4) {
            (false, ..) => Pass::Whole,
            (true, 0, 0) => Pass::First(bit_positions & 15),
            (true, 0, _) => Pass::Refinement(bit_positions & 15),
            (true, ..) => return Some(()),
        };
        if pass == Pass::Whole {
            self.tables[4..]
                .iter_mut()
                .flatten()
                .for_each(|table| table.fill_strides());
        }

        let mut mcus = self.mcus;
        let mut members = Vec::new();
        let mut components = self.components.iter_mut();
        for &[id, tables] in entries.as_chunks().0 {
            let component = components.find(|component| component.id == id)?;
            component.step = *self.dc_steps.get(component.quantiser)?;
            let mut sampling = component.sampling;
            if count == 1 {
                (mcus, sampling) = (self.size.cells(component.block), Size::new(1u8, 1u8));
            }
            let table = |slot: u8| self.tables.get(usize::from(slot))?.as_deref();
            let coding = match pass {
                Pass::Whole => Coding::Whole(table(tables >> 4)?, table(4 + (tables & 15))?),
                Pass::First(shift) => Coding::First(table(tables >> 4)?, shift),
                Pass::Refinement(shift) => Coding::Refinement(shift),
            };
            members.push(Member {
                component,
                sampling,
                coding,
                previous: 0,
            });
        }
        let read = read_intervals(bytes, &mut members, mcus, self.restart_interval);
        for member in members {
            let present = &mut member.component.present;
            *present = present.max(read as f64 / mcus.area() as f64);
        }
        Some(())
    }
}

/// What a scan holds of each block. The number is the lowest bit of the DC term that it gives.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Whole,
    First(u8),
    Refinement(u8),
}

/// A [`Pass`] with its DC and AC tables.
#[derive(Clone, Copy)]
enum Coding<'a> {
    Whole(&'a Table, &'a Table),
    First(&'a Table, u8),
    Refinement(u8),
}

/// A component's part in a scan.
struct Member<'a> {
    component: &'a mut Component,
    sampling: Size,
    coding: Coding<'a>,
    previous: i16,
}

/// Reads a scan's data and returns how many MCUs it held. Damage costs the rest of its restart interval.
fn read_intervals(bytes: &mut &[u8], members: &mut [Member], mcus: Size, interval: usize) -> usize {
    let total = mcus.area() as usize;
    let interval = if interval == 0 {
        total.max(1)
    } else {
        interval
    };
    let (mut data, mut read) = (Vec::with_capacity(bytes.len()), 0);
    for start in (0..total).step_by(interval) {
        unstuff(bytes, &mut data);
        read += read_interval(
            &data,
            members,
            start..total.min(start + interval),
            mcus.width,
        );
        let mut rest = *bytes;
        match next_marker(&mut rest) {
            Some(FIRST_RESTART..=LAST_RESTART) => *bytes = rest,
            _ => break,
        }
    }
    read
}

fn read_interval(
    data: &[u8],
    members: &mut [Member],
    mcus: std::ops::Range<usize>,
    row_len: usize,
) -> usize {
    let mut bits = Bits::new(data);
    members.iter_mut().for_each(|member| member.previous = 0);
    let (mut x, mut y) = (mcus.start % row_len, mcus.start / row_len);
    for read in 0..mcus.len() {
        for member in members.iter_mut() {
            if member.read_mcu(&mut bits, x, y).is_none() || bits.overran() {
                return read;
            }
        }
        (x, y) = if x + 1 == row_len {
            (0, y + 1)
        } else {
            (x + 1, y)
        };
    }
    mcus.len()
}

impl Member<'_> {
    #[inline(always)]
    fn read_mcu(&mut self, bits: &mut Bits, x: usize, y: usize) -> Option<()> {
        let Size { width, height } = self.sampling;
        for row in y * height..(y + 1) * height {
            let start = row * self.component.stride + x * width;
            for term in self.component.terms.get_mut(start..start + width)? {
                match self.coding {
                    Coding::Whole(dc, ac) => {
                        self.previous = self.previous.wrapping_add(dc.dc_difference(bits)?);
                        *term = self.previous;
                        ac.skip_ac(bits)?;
                    }
                    Coding::First(dc, shift) => {
                        self.previous = self.previous.wrapping_add(dc.dc_difference(bits)?);
                        *term = self.previous << shift;
                    }
                    Coding::Refinement(shift) => *term |= i16::from(bits.bit()) << shift,
                }
            }
        }
        Some(())
    }
}

/// Moves the bytes before the next marker to `data`, without the zero that follows each 0xFF.
fn unstuff(bytes: &mut &[u8], data: &mut Vec<u8>) {
    data.clear();
    let mut start = 0;
    let mut end = bytes.len();
    for at in memchr::memchr_iter(0xFF, bytes) {
        if bytes.get(at + 1) != Some(&0) {
            end = at;
            break;
        }
        data.extend_from_slice(&bytes[start..=at]);
        start = at + 2;
    }
    data.extend_from_slice(&bytes[start..end]);
    *bytes = &bytes[end..];
}

/// Passes over anything up to the next marker, and the marker.
fn next_marker(bytes: &mut &[u8]) -> Option<u8> {
    let is_marker = |at: &usize| !matches!(bytes.get(at + 1), None | Some(0 | 0xFF));
    let at = memchr::memchr_iter(0xFF, bytes).find(is_marker)?;
    bytes.split_off(..at + 2)?.last().copied()
}

/// Takes what follows a marker: a length that counts itself, then the body.
fn segment<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = u16::from_be_bytes(*bytes.first_chunk()?).max(2);
    bytes.split_off(..usize::from(len))?.get(2..)
}
