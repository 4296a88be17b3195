//! Shows the `tiff` crate two kinds of file that it cannot read as kinds that it can: a palette's indices as
//! grey, and a fax's reversed bits in their usual order.

use std::io::{self, Read, Seek, SeekFrom};

use tiff::{
    TiffError,
    decoder::Decoder,
    tags::{ByteOrder, Tag},
};

use crate::decode::Input;

const BLACK_IS_ZERO: u8 = 1;

/// Reads a file, in which one byte may be replaced by [`BLACK_IS_ZERO`].
pub(super) struct Mended<'a> {
    input: &'a mut dyn Input,
    position: u64,
    replaced: Option<u64>,
    pub reverses_bits: bool,
}

impl<'a> Mended<'a> {
    /// From an input that is at its start.
    pub fn new(input: &'a mut dyn Input) -> Self {
        Self { input, position: 0, replaced: None, reverses_bits: false }
    }
}

impl Read for Mended<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(buffer)?;
        if let Some(at) = self.replaced.and_then(|at| at.checked_sub(self.position))
            && at < len as u64
        {
            buffer[at as usize] = BLACK_IS_ZERO;
        }
        if self.reverses_bits {
            buffer[..len].iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        }
        self.position += len as u64;
        Ok(len)
    }
}

impl Seek for Mended<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        // Strips usually follow one another, and a real seek would drop the buffer.
        if to != SeekFrom::Start(self.position) {
            self.position = self.input.seek(to)?;
        }
        Ok(self.position)
    }
}

/// Reads the first directory again, with the lowest byte of its photometric interpretation replaced.
pub(super) fn palette_as_grey(tiff: &mut Decoder<Mended>) -> Result<(), TiffError> {
    const BIG_TIFF: u16 = 43;
    tiff.goto_offset(2)?;
    let (count_len, word_len) = if tiff.read_short()? == BIG_TIFF { (8, 8) } else { (2, 4) };
    // An entry is a tag, a type, a count and a value. The search ends: the tag has been seen.
    let mut entry = tiff.ifd_pointer().map_or(0, |directory| directory.0) + count_len;
    loop {
        tiff.goto_offset_u64(entry)?;
        if tiff.read_short()? == Tag::PhotometricInterpretation.to_u16() {
            break;
        }
        entry += 4 + 2 * word_len;
    }
    let lowest = u64::from(tiff.byte_order() == ByteOrder::BigEndian);
    tiff.inner().replaced = Some(entry + 4 + word_len + lowest);
    tiff.seek_to_image(0)
}
