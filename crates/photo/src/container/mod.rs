//! The structure of a photo file: where its parts are, found without decoding a pixel.
//!
//! Only headers and metadata are read, by seeking, so the cost does not grow with the picture.
//! A damaged part becomes one of [`Container::problems`] and the other parts are still read.

mod boxes;
mod cr3;
mod embed;
mod exif;
mod fault;
mod geometry;
mod gif;
mod heif;
mod ifd;
mod items;
mod jpeg;
mod jxl;
mod maker_note;
mod photoshop;
mod picture;
mod png;
mod raf;
mod source;
mod tiff;
mod webp;

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

pub use embed::Obstacle;
pub use fault::{Fault, Problem, Problems};
pub use geometry::{Orientation, Size};
pub use items::{Item, Items};
pub use source::MAX_BLOCK_BYTES;

pub(crate) use embed::{Embedding, MAX_PACKET_BYTES};
pub(crate) use exif::{Exif, tag};
pub(crate) use jpeg::end_of_jpeg_metadata;
pub(crate) use picture::PictureData;
pub(crate) use source::{Fields, check_block_size};

use crate::{Error, Format};
use source::Source;

/// A RAW has up to four.
const MAX_PREVIEWS: usize = 16;

/// What a photo file holds besides its pixels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Container {
    /// The format. Unlike [`Format::sniff`], this tells NEF, ARW, PEF and DNG from TIFF.
    pub format: Format,
    /// The size before [`orientation`](Self::orientation) is applied: of a RAW's sensor, of a
    /// TIFF's first page, and of a HEIC or AVIF after its crop.
    pub size: Option<Size>,
    /// The one orientation that applies, to the previews too. HEIC, AVIF and JPEG XL have their
    /// own, which a decoder may already have applied; their EXIF counts only for a quarter turn that
    /// a HEIC or AVIF omits. For the other formats it is EXIF's.
    pub orientation: Orientation,
    /// The embedded copies of the picture that are whole, smallest first.
    pub previews: Vec<Preview>,
    /// The table of items of a HEIC or AVIF.
    pub items: Option<Items>,
    /// The XMP packets; a JPEG's Extended XMP follows its standard packet.
    pub xmp: Vec<Vec<u8>>,
    /// The blocks of IPTC IIM datasets.
    pub iptc: Vec<Vec<u8>>,
    /// The parts that could not be read.
    pub problems: Problems,
    pub(crate) exif: Exif,
    /// The image data of a PNG, WebP, GIF or JPEG XL, which is met on the way to their metadata.
    picture: Vec<Range<u64>>,
}

/// A file inside the file that shows the same picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preview {
    /// An 8-bit JPEG, or in a DNG also JPEG XL.
    pub format: Format,
    /// Where it is in the file.
    pub range: Range<u64>,
    /// Its size as stored. Cameras pad small previews with black bars, which shows in their shape.
    pub size: Size,
}

impl Container {
    /// Reads the photo that fills `reader`, whatever its position.
    ///
    /// # Errors
    ///
    /// Only if reading fails or the content is in no known format.
    pub fn read(mut reader: impl Read + Seek) -> Result<Self, Error> {
        let len = reader.seek(SeekFrom::End(0))?;
        let mut source = Source::new(&mut reader, len);
        let container = Self::from_source(&mut source);
        source.finish()?;
        container.ok_or(if len == 0 { Error::Empty } else { Error::NotAPhoto })
    }

    /// The size of the picture as a person sees it.
    pub fn upright_size(&self) -> Option<Size> {
        self.size.map(|size| self.orientation.upright(size))
    }

    fn empty(format: Format) -> Self {
        Self {
            format,
            size: None,
            orientation: Orientation::default(),
            previews: Vec::new(),
            items: None,
            xmp: Vec::new(),
            iptc: Vec::new(),
            problems: Problems::default(),
            exif: Exif::default(),
            picture: Vec::new(),
        }
    }

    fn from_source(source: &mut Source) -> Option<Self> {
        let head = source.head(&source.all(), Format::SNIFF_LEN as u64).ok()?;
        let format = Format::sniff(head)?;
        let read = match format {
            Format::Jpeg => |source: &mut Source, container: &mut Self| jpeg::read(source, source.all(), container),
            Format::Png => png::read,
            Format::WebP => webp::read,
            Format::Gif => gif::read,
            Format::Heif | Format::Avif => heif::read,
            Format::JpegXl => |source: &mut Source, container: &mut Self| jxl::read(source, source.all(), container),
            Format::Raw if head.starts_with(b"FUJIFILM") => raf::read,
            Format::Raw if head.get(4..8) == Some(b"ftyp") => cr3::read,
            Format::Raw | Format::Tiff => tiff::read,
        };
        let mut container = Self::empty(format);
        let outcome = read(source, &mut container);
        if container.problems.check("the file", outcome).is_none() {
            container.picture.clear();
        }
        if !matches!(format, Format::Heif | Format::Avif | Format::JpegXl) {
            container.orientation = container.exif.orientation();
        }
        container.previews.sort_by_key(|preview| preview.size.area());
        Some(container)
    }

    fn add_picture(&mut self, pieces: impl IntoIterator<Item = Range<u64>>) {
        self.picture.extend(pieces.into_iter().take(picture::MAX_PIECES - self.picture.len()));
    }

    fn add_xmp(&mut self, source: &mut Source, range: Range<u64>) {
        self.xmp.extend(self.problems.check("XMP", source.read(range)).map(<[u8]>::to_vec));
    }

    /// Adds what is in `range` if it proves to be a picture: pointers often outlive their previews.
    fn add_preview(&mut self, source: &mut Source, range: Range<u64>) {
        let is_new = self.previews.iter().all(|known| known.range != range);
        if is_new && self.previews.len() < MAX_PREVIEWS && range.end <= source.all().end {
            self.previews.extend(Preview::at(source, range));
        }
    }
}

impl Preview {
    fn at(source: &mut Source, range: Range<u64>) -> Option<Self> {
        let format = Format::sniff(source.head(&range, Format::SNIFF_LEN as u64).ok()?)?;
        let size = match format {
            Format::Jpeg => jpeg::preview_size(source, &range),
            Format::JpegXl => jxl::preview_size(source, &range),
            _ => return None,
        };
        Some(Self { format, size: size.ok()??, range })
    }
}
