//! A JPEG at one eighth of its size: each block's mean, which is its DC term.
//!
//! General decoders spend their time on AC terms even at this scale. Here those of a baseline file are passed over
//! without being decoded, and a progressive file's AC scans are not read at all.

use super::{
    huffman::Table,
    markers::{self, next_marker, segment},
    scan::{Block, Coding, Scan},
};
use crate::decode::{
    raster::{Layout, Raster, Size},
    resize::Resizer,
};

/// Encoders write about ten. Each costs a pass over the picture.
const MAX_SCANS: usize = 100;

/// One colour component, and where its terms are.
struct Component {
    id: u8,
    quantiser: usize,
    /// Blocks in a minimum coded unit (MCU).
    sampling: Size,
    /// The picture's pixels behind one block.
    block: Size,
    /// The index of its first term, and the length of its rows, which are padded to whole MCUs.
    start: usize,
    stride: usize,
    /// What one unit of a term is worth, in eighths of a level.
    step: i16,
    /// The share of the blocks that the file holds.
    present: f64,
}

/// The block means of a whole picture.
#[derive(Default)]
pub(super) struct Eighth {
    components: Vec<Component>,
    terms: Vec<i16>,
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
        let mut eighth = Self { size, ..Self::default() };
        let mut scans = 0;
        while let Some(marker) = next_marker(&mut bytes) {
            match marker {
                markers::END_OF_IMAGE => {
                    eighth.has_detail = true;
                    break;
                }
                markers::FIRST_RESTART..=markers::START_OF_IMAGE | ..markers::BASELINE => continue,
                _ => {}
            }
            let Some(body) = segment(&mut bytes) else {
                break;
            };
            match marker {
                markers::BASELINE | markers::EXTENDED | markers::PROGRESSIVE => {
                    eighth.read_frame(body, marker == markers::PROGRESSIVE)?
                }
                markers::HUFFMAN_TABLES => eighth.read_tables(body)?,
                markers::QUANTISERS => eighth.read_quantisers(body)?,
                markers::RESTART_INTERVAL => eighth.restart_interval = u16::from_be_bytes(*body.first_chunk()?).into(),
                markers::START_OF_SCAN => {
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

    /// The means resized, a plane for each component. They are grey where the file has none.
    pub fn resized(&self, wanted: Size) -> Vec<Raster> {
        let plane = |component: &Component| {
            let (blocks, step) = (self.size.cells(component.block), component.step);
            let level = |term: &i16| (term.wrapping_mul(step).saturating_add(128 * 8 + 4) >> 3).clamp(0, 255) as u8;
            let mut resizer = Resizer::subsampled(self.size, component.block, Layout::Grey, wanted);
            for row in self.terms[component.start..].chunks(component.stride).take(blocks.height) {
                resizer.push(&row[..blocks.width].iter().map(level).collect::<Vec<_>>());
            }
            resizer.finish()
        };
        self.components.iter().map(plane).collect()
    }

    fn present(&self) -> f64 {
        self.components.iter().map(|component| component.present).fold(1.0, f64::min)
    }

    fn read_frame(&mut self, body: &[u8], is_progressive: bool) -> Option<()> {
        let (&[8, h1, h0, w1, w0, count @ 1..=4], entries) = body.split_first_chunk()? else {
            return None;
        };
        let size = Size::new(u16::from_be_bytes([w1, w0]), u16::from_be_bytes([h1, h0]));
        if size != self.size || size.area() == 0 || !self.components.is_empty() {
            return None;
        }
        let entries = entries.as_chunks::<3>().0.get(..count.into())?;
        let sampling = |&[_, factors, _]: &[u8; 3]| Size::new(factors >> 4, factors & 15);
        let mcu = Size {
            width: 8 * entries.iter().map(|entry| sampling(entry).width).max()?,
            height: 8 * entries.iter().map(|entry| sampling(entry).height).max()?,
        };
        let divides = |factor, side: usize| (1..=4).contains(&factor) && (side / 8).is_multiple_of(factor);
        let mut terms = 0;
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
                start: terms,
                step: 0,
                present: 0.0,
            });
            terms += (self.mcus.area() * sampling.area()) as usize;
        }
        self.terms = vec![0; terms];
        self.is_progressive = is_progressive;
        Some(())
    }

    fn read_tables(&mut self, mut body: &[u8]) -> Option<()> {
        while let Some((&[place, ref counts @ ..], rest)) = body.split_first_chunk::<17>() {
            let bytes;
            (bytes, body) = rest.split_at_checked(counts.iter().map(|&count| usize::from(count)).sum())?;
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
        if !self.is_progressive {
            self.tables[4..].iter_mut().flatten().for_each(|table| table.fill_strides());
        } else if first_term > 0 {
            return Some(());
        }

        let mut scan = Scan { blocks: Vec::new(), mcus: self.mcus, restart_interval: self.restart_interval };
        let mut components = self.components.iter_mut().enumerate();
        for &[id, tables] in entries.as_chunks().0 {
            let (index, component) = components.find(|(_, component)| component.id == id)?;
            component.step = *self.dc_steps.get(component.quantiser)?;
            let mut sampling = component.sampling;
            if count == 1 {
                (scan.mcus, sampling) = (self.size.cells(component.block), Size::PIXEL);
            }
            let table = |slot: u8| self.tables.get(usize::from(slot))?.as_deref();
            let (dc, ac, shift) = (table(tables >> 4), table(4 + (tables & 15)), bit_positions & 15);
            let coding = match (self.is_progressive, bit_positions >> 4) {
                (false, _) => Coding::Whole { dc: dc?, ac: ac? },
                (true, 0) => Coding::First { dc: dc?, shift },
                (true, _) => Coding::Refinement { shift },
            };
            scan.blocks.extend((0..sampling.area() as usize).map(|at| Block {
                coding,
                component: index,
                start: component.start + at / sampling.width * component.stride + at % sampling.width,
                across: sampling.width,
                down: sampling.height * component.stride,
            }));
        }
        let share = scan.read(bytes, &mut self.terms);
        for block in &scan.blocks {
            let present = &mut self.components[block.component].present;
            *present = present.max(share);
        }
        Some(())
    }
}
