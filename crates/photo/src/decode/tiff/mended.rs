//! Shows the `tiff` crate the files that it cannot read, or misreads, as files that it can:
//!
//! - a palette's indices, and Lab, as grey;
//! - colours with spare channels, as bands of grey, since it would drop those before undoing the predictor;
//! - 8-bit RGB's differences, as samples, since it is slow to add them up;
//! - a fax's reversed bits, in their usual order;
//! - LZW, unpacked. Its older `weezl` is slower, and fails where a run is longer than a row, as in an edge tile.

use std::io::{self, Read, Seek, SeekFrom};

use tiff::{
    TiffError,
    decoder::Decoder,
    tags::{ByteOrder, Tag},
};
use weezl::{BitOrder, LzwStatus, decode as lzw};

use crate::decode::Input;

/// Reads a file with its mends.
pub(super) struct Mended<'a> {
    input: &'a mut dyn Input,
    position: u64,
    /// The bytes that read as 1.
    replaced: Vec<u64>,
    lzw: Option<lzw::Decoder>,
    pub reverses_bits: bool,
    /// Whether strips or tiles are being read, and not tags.
    pub is_at_pixels: bool,
}

impl<'a> Mended<'a> {
    /// From an input that is at its start.
    pub fn new(input: &'a mut dyn Input) -> Self {
        Self { input, position: 0, replaced: Vec::new(), lzw: None, reverses_bits: false, is_at_pixels: false }
    }

    fn read_stored(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(buffer)?;
        for at in self.replaced.iter().filter_map(|at| at.checked_sub(self.position)).filter(|&at| at < len as u64) {
            buffer[at as usize] = 1;
        }
        if self.is_at_pixels && self.reverses_bits {
            buffer[..len].iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        }
        self.position += len as u64;
        Ok(len)
    }
}

impl Read for Mended<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(lzw) = self.lzw.as_mut().filter(|_| self.is_at_pixels) else {
            return self.read_stored(buffer);
        };
        loop {
            let (mut packed, reversed): (_, Vec<_>);
            packed = self.input.fill_buf()?;
            if self.reverses_bits {
                reversed = packed.iter().take(buffer.len()).map(|byte| byte.reverse_bits()).collect();
                packed = &reversed;
            }
            let step = lzw.decode_bytes(packed, buffer);
            self.input.consume(step.consumed_in);
            self.position += step.consumed_in as u64;
            let goes_on = matches!(step.status.map_err(io::Error::other)?, LzwStatus::Ok);
            if step.consumed_out > 0 || buffer.is_empty() || !goes_on {
                return Ok(step.consumed_out);
            }
        }
    }
}

impl Seek for Mended<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.lzw.iter_mut().for_each(lzw::Decoder::reset);
        // Strips usually follow one another, and a real seek would drop the buffer.
        if to != SeekFrom::Start(self.position) {
            self.position = self.input.seek(to)?;
        }
        Ok(self.position)
    }
}

pub(super) fn as_grey(tiff: &mut Decoder<Mended>) -> Result<(), TiffError> {
    set_to_one(tiff, Tag::PhotometricInterpretation)
}

pub(super) fn without_predictor(tiff: &mut Decoder<Mended>) -> Result<(), TiffError> {
    set_to_one(tiff, Tag::Predictor)
}

pub(super) fn lzw_as_uncompressed(tiff: &mut Decoder<Mended>) -> Result<(), TiffError> {
    // What follows a chunk's last pixel need not be an end code.
    let settings = lzw::Configuration::with_tiff_size_switch(BitOrder::Msb, 8).with_yield_on_full_buffer(true);
    tiff.inner().lzw = Some(settings.build());
    set_to_one(tiff, Tag::Compression)
}

/// Reads the first directory again, with the lowest byte of `tag`'s value replaced.
fn set_to_one(tiff: &mut Decoder<Mended>, tag: Tag) -> Result<(), TiffError> {
    const BIG_TIFF: u16 = 43;
    tiff.goto_offset(2)?;
    let (count_len, word_len) = if tiff.read_short()? == BIG_TIFF { (8, 8) } else { (2, 4) };
    // An entry is a tag, a type, a count and a value. The search ends: the tag has been seen.
    let mut entry = tiff.ifd_pointer().map_or(0, |directory| directory.0) + count_len;
    loop {
        tiff.goto_offset_u64(entry)?;
        if tiff.read_short()? == tag.to_u16() {
            break;
        }
        entry += 4 + 2 * word_len;
    }
    let lowest = u64::from(tiff.byte_order() == ByteOrder::BigEndian);
    tiff.inner().replaced.push(entry + 4 + word_len + lowest);
    tiff.seek_to_image(0)
}
