//! The nested boxes of the ISO base media file format, used by HEIF, AVIF, JPEG XL and CR3.

use std::ops::Range;

use super::Fault;
use super::source::{Fields, Source, after, span};

#[derive(Clone)]
pub(super) struct MediaBox {
    pub kind: [u8; 4],
    pub body: Range<u64>,
}

/// The part of a file or box whose boxes have not been visited.
pub(super) struct Boxes(pub Range<u64>);

impl Boxes {
    /// The next box. The last one of a cut-off file ends where the file does.
    pub fn next(&mut self, source: &mut Source) -> Result<Option<MediaBox>, Fault> {
        if self.0.end.saturating_sub(self.0.start) < 8 {
            return Ok(None);
        }
        let mut header = Fields(source.head(&self.0, 16)?);
        let (len, kind) = (header.big(4)?, header.array()?);
        let (header_len, len) = match len {
            0 => (8, u64::MAX),
            1 => (16, header.big(8)?),
            _ => (8, len),
        };
        if len < header_len {
            return Err(Fault::damaged("a box is shorter than its header"));
        }
        let end = span(self.0.start, len).end.min(self.0.end);
        let body = after(&(self.0.start..end), header_len);
        self.0.start = end;
        Ok(Some(MediaBox { kind, body }))
    }

    /// The body of the next box of this `kind`.
    pub fn find(&mut self, source: &mut Source, kind: &[u8; 4]) -> Result<Option<Range<u64>>, Fault> {
        while let Some(found) = self.next(source)? {
            if &found.kind == kind {
                return Ok(Some(found.body));
            }
        }
        Ok(None)
    }
}
