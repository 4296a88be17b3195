//! Bounded random access to a file, and reading numbers from bytes.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use super::Fault;

/// The largest block of metadata, packed or unpacked, that is read. Ordinary ones have a few
/// kilobytes; Photoshop's list of ancestor documents can swell XMP to tens of megabytes.
pub const MAX_BLOCK_BYTES: u64 = 128 << 20;

/// The most that is read and unpacked for one file, however its parts point at each other.
const MAX_TOTAL_BYTES: u64 = 3 * MAX_BLOCK_BYTES;

/// What a read counts for at least, which also bounds the number of reads.
const MIN_READ_COST: u64 = 256;

/// Small reads fetch this much, because on a network share each request is what costs.
const WINDOW_BYTES: u64 = 16 << 10;

/// Refuses a block of metadata that is larger than [`MAX_BLOCK_BYTES`].
pub(crate) fn check_block_size(bytes: u64) -> Result<(), Fault> {
    if bytes > MAX_BLOCK_BYTES {
        return Err(Fault::OverLimit { limit: MAX_BLOCK_BYTES >> 20, unit: "MiB" });
    }
    Ok(())
}

pub(super) trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

/// A file, read by offset through one buffer.
pub(super) struct Source<'a> {
    reader: &'a mut dyn ReadSeek,
    len: u64,
    window: Vec<u8>,
    window_start: u64,
    spent: u64,
    failure: Option<io::Error>,
}

impl<'a> Source<'a> {
    pub fn new(reader: &'a mut dyn ReadSeek, len: u64) -> Self {
        Self { reader, len, window: Vec::new(), window_start: 0, spent: 0, failure: None }
    }

    /// The range of the whole file.
    pub fn all(&self) -> Range<u64> {
        0..self.len
    }

    /// Fails if any read did: a share that went away must not look like a photo without keywords.
    pub fn finish(self) -> io::Result<()> {
        self.failure.map_or(Ok(()), Err)
    }

    /// Exactly the bytes of `range`.
    pub fn read(&mut self, range: Range<u64>) -> Result<&[u8], Fault> {
        if range.start > range.end || range.end > self.len {
            return Err(Fault::CutShort);
        }
        let len = range.end - range.start;
        check_block_size(len)?;
        self.spend(len.max(MIN_READ_COST))?;
        let window_end = self.window_start + self.window.len() as u64;
        if range.start < self.window_start || range.end > window_end {
            self.fill(&range)?;
        }
        let start = (range.start - self.window_start) as usize;
        Ok(&self.window[start..start + len as usize])
    }

    /// The first `most` bytes of `range`, or as many as it and the file have.
    pub fn head(&mut self, range: &Range<u64>, most: u64) -> Result<&[u8], Fault> {
        let end = range.start.saturating_add(most).min(range.end).min(self.len);
        self.read(range.start..end)
    }

    /// The `len` bytes at `start`, to take numbers from.
    pub fn fields(&mut self, start: u64, len: u64) -> Result<Fields<'_>, Fault> {
        self.read(span(start, len)).map(Fields)
    }

    /// All that a decompressor gives, within the limits.
    pub fn unpack(&mut self, decompressor: impl Read) -> Result<Vec<u8>, Fault> {
        self.spend(MIN_READ_COST)?;
        let mut bytes = Vec::new();
        let outcome = decompressor.take(MAX_BLOCK_BYTES + 1).read_to_end(&mut bytes);
        self.spend(bytes.len() as u64)?;
        check_block_size(outcome.map_err(Fault::damaged)? as u64)?;
        Ok(bytes)
    }

    fn spend(&mut self, bytes: u64) -> Result<(), Fault> {
        self.spent += bytes;
        if self.spent > MAX_TOTAL_BYTES {
            return Err(Fault::OverLimit { limit: MAX_TOTAL_BYTES >> 20, unit: "MiB of metadata" });
        }
        Ok(())
    }

    fn fill(&mut self, range: &Range<u64>) -> Result<(), Fault> {
        if self.failure.is_some() {
            return Err(Fault::CutShort);
        }
        // Starting a little early catches the values that TIFF writers put before their directory.
        self.window_start = range.start - range.start % (WINDOW_BYTES / 4);
        let end = range.end.max(self.window_start + WINDOW_BYTES).min(self.len);
        self.window.resize((end - self.window_start) as usize, 0);
        let moved = self.reader.seek(SeekFrom::Start(self.window_start));
        moved.and_then(|_| self.reader.read_exact(&mut self.window)).map_err(|error| {
            self.window.clear();
            self.failure = Some(error);
            Fault::CutShort
        })
    }
}

/// The range of `len` bytes at `start`. One that would overflow lies past the end of any file.
pub(super) fn span(start: u64, len: u64) -> Range<u64> {
    start..start.saturating_add(len)
}

/// `range` without its first `len` bytes.
pub(super) fn after(range: &Range<u64>, len: u64) -> Range<u64> {
    range.start.saturating_add(len).min(range.end)..range.end
}

/// Which end of a number comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ByteOrder {
    Big,
    Little,
}

impl ByteOrder {
    /// The unsigned number in up to eight `bytes`.
    pub fn number(self, bytes: &[u8]) -> u64 {
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        match self {
            Self::Big => bytes.iter().fold(0, append),
            Self::Little => bytes.iter().rev().fold(0, append),
        }
    }
}

/// Bytes that are consumed from the front.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn take(&mut self, len: u64) -> Result<&'a [u8], Fault> {
        let len = usize::try_from(len).map_err(|_| Fault::CutShort)?;
        self.0.split_off(..len).ok_or(Fault::CutShort)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        self.take(N as u64)?.try_into().map_err(|_| Fault::CutShort)
    }

    /// A big-endian number of `len` bytes.
    pub fn big(&mut self, len: u64) -> Result<u64, Fault> {
        Ok(ByteOrder::Big.number(self.take(len)?))
    }

    /// A little-endian number of `len` bytes.
    pub fn little(&mut self, len: u64) -> Result<u64, Fault> {
        Ok(ByteOrder::Little.number(self.take(len)?))
    }

    /// The bytes before the next zero, which is consumed too; all of them if there is none.
    pub fn until_zero(&mut self) -> &'a [u8] {
        let mut parts = self.0.splitn(2, |&byte| byte == 0);
        let text = parts.next().unwrap_or_default();
        self.0 = parts.next().unwrap_or_default();
        text
    }
}
