//! GIF's blocks, up to the first frame.

use super::source::Source;
use super::{Container, Fault, Size};

const EXTENSION: u64 = 0x21;
const XMP_EXTENSION: &[u8] = b"\x21\xFF\x0BXMP DataXMP";

/// XMP is not cut into sub-blocks. These bytes after it lead a reader that thinks so to its end.
const XMP_TRAILER_LEN: u64 = 258;

pub(super) fn read(source: &mut Source, container: &mut Container) -> Result<(), Fault> {
    let mut screen = source.fields(6, 5)?;
    container.size = Size::new(screen.little(2)?, screen.little(2)?);
    let flags = screen.little(1)?;
    let palette_len = if flags & 0x80 != 0 { 6 << (flags & 7) } else { 0 };
    let mut position = 13 + palette_len;
    while source.fields(position, 1)?.big(1)? == EXTENSION {
        let end = end_of_sub_blocks(source, position + 2)?;
        let signature_len = XMP_EXTENSION.len() as u64;
        if source.head(&(position..end), signature_len)? == XMP_EXTENSION {
            container.add_xmp(source, position + signature_len..end.saturating_sub(XMP_TRAILER_LEN));
        }
        position = end;
    }
    Ok(())
}

fn end_of_sub_blocks(source: &mut Source, mut position: u64) -> Result<u64, Fault> {
    loop {
        let len = source.fields(position, 1)?.big(1)?;
        position += 1 + len;
        if len == 0 {
            return Ok(position);
        }
    }
}
