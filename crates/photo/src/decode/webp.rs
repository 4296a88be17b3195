//! WebP, through libwebp, which takes half the time of the Rust decoder. An animation gives its first frame.

use std::{marker::PhantomData, mem, ptr, ptr::NonNull, slice};

use libwebp_sys::{self as sys, WebPChunkIterator, WebPData, WebPDemuxer, WebPFormatFeature, WebPIterator};

use super::{
    Colour, Input, Picture, Target,
    raster::{Layout, Size},
    read_ranges,
    resize::Resizer,
};
use crate::{Error, Format, container::Container};

/// The result, and the codec's own copy of a lossless picture.
const BYTES_PER_PIXEL: u64 = 8;

pub(super) fn decode(
    input: &mut dyn Input,
    len: u64,
    container: &Container,
    target: &Target,
) -> Result<Picture, Error> {
    let damaged = || Error::damaged(Format::WebP, "its picture data is invalid");
    let screen = Size::from(container.size.ok_or_else(damaged)?);
    let _memory = target.reserve(screen, screen.area().saturating_mul(BYTES_PER_PIXEL).saturating_add(len))?;
    let bytes = read_ranges(input, slice::from_ref(&(0..len)), Format::WebP)?;
    let file = File::new(up_to_first_frame(&bytes)).filter(|file| file.screen() == screen).ok_or_else(damaged)?;
    let frame = file.first_frame().ok_or(Error::Truncated(Format::WebP))?;

    let wanted = target.size_for(screen);
    let raster = if frame.size == screen {
        let layout = if frame.has_alpha { Layout::Rgba } else { Layout::Rgb };
        Resizer::whole(&frame.decode(layout).ok_or_else(damaged)?, screen, layout, wanted)
    } else {
        let rgba = frame.decode(Layout::Rgba).ok_or_else(damaged)?;
        Resizer::frame(&rgba, frame.size.width, frame.offset, screen, wanted)
    };
    let colour = Colour::from_icc(file.profile());
    Ok(Picture { raster, colour })
}

/// Leaves out the metadata and later frames, for a fault in which libwebp would refuse the whole file.
fn up_to_first_frame(file: &[u8]) -> &[u8] {
    let mut end = 12;
    while let Some(&[a, b, c, d, ref len @ ..]) = file.get(end..).and_then(<[u8]>::first_chunk::<8>) {
        end = end.saturating_add(8).saturating_add((u32::from_le_bytes(*len) as usize).saturating_add(1) & !1);
        if matches!(&[a, b, c, d], b"VP8 " | b"VP8L" | b"ANMF") {
            break;
        }
    }
    file.get(..end).unwrap_or(file)
}

/// libwebp's index of a file's chunks. It has checked that each frame lies within the screen.
struct File<'a> {
    demuxer: NonNull<WebPDemuxer>,
    bytes: PhantomData<&'a [u8]>,
}

struct Frame<'a> {
    data: &'a [u8],
    offset: Size,
    size: Size,
    has_alpha: bool,
}

impl<'a> File<'a> {
    /// A file whose tail is missing is taken as far as it goes.
    fn new(bytes: &'a [u8]) -> Option<Self> {
        let data = WebPData { bytes: bytes.as_ptr(), size: bytes.len() };
        let version = sys::WEBP_DEMUX_ABI_VERSION as _;
        // SAFETY: `data` describes `bytes`, which outlive the demuxer. The state pointer is optional.
        let demuxer = unsafe { sys::WebPDemuxInternal(&data, 1, ptr::null_mut(), version) };
        NonNull::new(demuxer).map(|demuxer| Self { demuxer, bytes: PhantomData })
    }

    fn screen(&self) -> Size {
        // SAFETY: the demuxer is live.
        let feature = |feature| unsafe { sys::WebPDemuxGetI(self.demuxer.as_ptr(), feature) };
        Size::new(feature(WebPFormatFeature::WEBP_FF_CANVAS_WIDTH), feature(WebPFormatFeature::WEBP_FF_CANVAS_HEIGHT))
    }

    /// `None` unless it is whole.
    fn first_frame(&self) -> Option<Frame<'a>> {
        // SAFETY: the demuxer is live, and zero is valid for each field of the iterator, which owns nothing. A frame
        // that is found is a part of the file's bytes.
        unsafe {
            let mut frame: WebPIterator = mem::zeroed();
            let found = sys::WebPDemuxGetFrame(self.demuxer.as_ptr(), 1, &mut frame) != 0;
            (found && frame.complete != 0).then(|| Frame {
                data: slice::from_raw_parts(frame.fragment.bytes, frame.fragment.size),
                offset: Size::new(frame.x_offset as u32, frame.y_offset as u32),
                size: Size::new(frame.width as u32, frame.height as u32),
                has_alpha: frame.has_alpha != 0,
            })
        }
    }

    fn profile(&self) -> Option<&'a [u8]> {
        // SAFETY: as for a frame.
        unsafe {
            let mut icc: WebPChunkIterator = mem::zeroed();
            let found = sys::WebPDemuxGetChunk(self.demuxer.as_ptr(), c"ICCP".as_ptr(), 1, &mut icc) != 0;
            found.then(|| slice::from_raw_parts(icc.chunk.bytes, icc.chunk.size))
        }
    }
}

impl Drop for File<'_> {
    fn drop(&mut self) {
        // SAFETY: the demuxer is live and is not used again.
        unsafe { sys::WebPDemuxDelete(self.demuxer.as_ptr()) }
    }
}

impl Frame<'_> {
    fn decode(&self, layout: Layout) -> Option<Vec<u8>> {
        let decode = if layout == Layout::Rgba { sys::WebPDecodeRGBAInto } else { sys::WebPDecodeRGBInto };
        let stride = self.size.width * layout.channels();
        let mut samples = vec![0; stride * self.size.height];
        // SAFETY: both pointers come with their lengths, and libwebp refuses a picture that does not fit.
        let written = unsafe {
            decode(self.data.as_ptr(), self.data.len(), samples.as_mut_ptr(), samples.len(), stride.try_into().ok()?)
        };
        (!written.is_null()).then_some(samples)
    }
}
