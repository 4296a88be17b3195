//! TIFF's directories of tagged values, which EXIF, most RAW formats and maker notes share.
//!
//! Values are fetched on demand, so a directory of a 2 GB scan costs what one of a JPEG does.

use std::ops::Range;

use super::Fault;
use super::source::{ByteOrder, Fields, Source, span};

/// A TIFF structure inside a file.
#[derive(Clone, Copy)]
pub(super) struct Tiff {
    /// Where offsets count from.
    pub base: u64,
    /// Nothing of it lies past this.
    pub end: u64,
    pub order: ByteOrder,
    /// The bytes in an offset: 8 in BigTIFF, else 4.
    pub word: u64,
}

pub(super) struct Directory {
    pub entries: Vec<Entry>,
    /// The offset of the next directory in the chain, or 0.
    pub next: u64,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub tag: u16,
    kind: u16,
    order: ByteOrder,
    /// Where the value is in the file.
    pub range: Range<u64>,
    /// False if the value would reach into what follows the TIFF structure.
    is_inside: bool,
}

/// The bytes of an entry, with what is needed to interpret them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Value {
    kind: u16,
    order: ByteOrder,
    pub bytes: Vec<u8>,
}

impl ByteOrder {
    /// From TIFF's `II` or `MM`.
    pub fn from_mark(mark: &[u8]) -> Option<Self> {
        match mark {
            b"II" => Some(Self::Little),
            b"MM" => Some(Self::Big),
            _ => None,
        }
    }
}

impl Tiff {
    /// Reads the header at the start of `range`; also gives the offset of the first directory.
    pub fn open(source: &mut Source, range: Range<u64>) -> Result<(Self, u64), Fault> {
        const BIG_TIFF: u64 = 43;
        let mut header = Fields(source.head(&range, 16)?);
        let order = ByteOrder::from_mark(header.take(2)?).ok_or_else(|| Fault::damaged("no TIFF header"))?;
        // Olympus and Panasonic put magic numbers of their own on plain TIFF.
        let word = if order.number(header.take(2)?) == BIG_TIFF { 8 } else { 4 };
        header.take(word - 4)?;
        let first = order.number(header.take(word)?);
        Ok((Self { base: range.start, end: range.end, order, word }, first))
    }

    /// The range in the file of `len` bytes at `offset`.
    pub fn locate(&self, offset: u64, len: u64) -> Range<u64> {
        span(self.base.saturating_add(offset), len)
    }

    /// The range that two tags give as an offset and a length.
    pub fn pointed_range(
        &self,
        source: &mut Source,
        directory: &Directory,
        [offset, len]: [u16; 2],
    ) -> Option<Range<u64>> {
        Some(self.locate(directory.number(source, offset)?, directory.number(source, len)?))
    }

    /// The directory at `offset`. One that is cut off gives the entries that are whole.
    pub fn directory(&self, source: &mut Source, offset: u64) -> Result<Directory, Fault> {
        let Self { order, word, .. } = *self;
        let count_len = if word == 8 { 8 } else { 2 };
        let entry_len = 4 + 2 * word;
        let count_range = self.locate(offset, count_len);
        let table_range = count_range.end..self.end;
        let count = order.number(source.read(count_range)?).min(u16::MAX.into());
        let table = source.head(&table_range, count * entry_len + word)?;
        let rows = table.chunks_exact(entry_len as usize);
        let next = order.number(rows.remainder().get(..word as usize).unwrap_or_default());
        let entries = rows.zip(0..count).map(|(row, index)| {
            let (count, inline) = row[4..].split_at(word as usize);
            let kind = order.number(&row[2..4]) as u16;
            let len = order.number(count).saturating_mul(element_len(kind));
            let range = if len <= word {
                span(table_range.start + index * entry_len + 4 + word, len)
            } else {
                self.locate(order.number(inline), len)
            };
            Entry { tag: order.number(&row[..2]) as u16, kind, order, is_inside: range.end <= self.end, range }
        });
        Ok(Directory { entries: entries.collect(), next })
    }

    /// The directory that `tag` of `parent` points to or, as some maker notes have it, contains.
    pub fn child(&self, source: &mut Source, parent: &Directory, tag: u16) -> Result<Option<Directory>, Fault> {
        let offset = match parent.entry(tag) {
            Some(entry) if entry.kind == UNDEFINED && entry.len() > self.word => Some(entry.range.start - self.base),
            _ => parent.number(source, tag),
        };
        offset.filter(|&offset| offset > 0).map(|offset| self.directory(source, offset)).transpose()
    }
}

impl Directory {
    pub fn entry(&self, tag: u16) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.tag == tag)
    }

    /// The first few whole numbers of `tag`; none if it is missing or unreadable.
    pub fn numbers(&self, source: &mut Source, tag: u16) -> Vec<u64> {
        let value = self.entry(tag).and_then(|entry| entry.value(source, 256).ok());
        value.iter().flat_map(Value::numbers).map(|number| number as u64).collect()
    }

    pub fn number(&self, source: &mut Source, tag: u16) -> Option<u64> {
        self.numbers(source, tag).first().copied()
    }
}

impl Entry {
    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// The value, up to `most` bytes of it.
    pub fn value(&self, source: &mut Source, most: u64) -> Result<Value, Fault> {
        if !self.is_inside {
            return Err(Fault::CutShort);
        }
        let bytes = source.read(span(self.range.start, self.len().min(most)))?.to_vec();
        Ok(Value { kind: self.kind, order: self.order, bytes })
    }
}

const RATIONAL: u16 = 5;
const SIGNED_BYTE: u16 = 6;
const UNDEFINED: u16 = 7;
const SIGNED_SHORT: u16 = 8;
const SIGNED_LONG: u16 = 9;
const SIGNED_RATIONAL: u16 = 10;
const FLOAT: u16 = 11;
const DOUBLE: u16 = 12;

/// The bytes in one element of a TIFF 6, EXIF 3 or BigTIFF type.
fn element_len(kind: u16) -> u64 {
    match kind {
        3 | SIGNED_SHORT => 2,
        4 | SIGNED_LONG | FLOAT | 13 => 4,
        RATIONAL | SIGNED_RATIONAL | DOUBLE | 16..=18 => 8,
        _ => 1,
    }
}

impl Value {
    /// The elements as numbers. A fraction over zero, which stands for "unknown", is not finite.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.bytes.chunks_exact(element_len(self.kind) as usize).map(|bytes| {
            let unsigned = |part: &[u8]| self.order.number(part) as f64;
            let signed = |part: &[u8]| {
                let unused_bits = 64 - 8 * part.len();
                ((self.order.number(part) << unused_bits) as i64 >> unused_bits) as f64
            };
            match self.kind {
                RATIONAL => unsigned(&bytes[..4]) / unsigned(&bytes[4..]),
                SIGNED_RATIONAL => signed(&bytes[..4]) / signed(&bytes[4..]),
                SIGNED_BYTE | SIGNED_SHORT | SIGNED_LONG => signed(bytes),
                FLOAT => f32::from_bits(self.order.number(bytes) as u32).into(),
                DOUBLE => f64::from_bits(self.order.number(bytes)),
                _ => unsigned(bytes),
            }
        })
    }
}
