//! Tells a file's format from its first bytes.

use std::{fmt, path::Path};

/// A kind of photo file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// JPEG, including motion photos and Ultra HDR.
    Jpeg,
    /// PNG and animated PNG.
    Png,
    /// WebP.
    WebP,
    /// GIF.
    Gif,
    /// TIFF and BigTIFF. NEF, ARW, PEF and DNG files begin as TIFF too.
    Tiff,
    /// HEIC and HEIF.
    Heif,
    /// AVIF.
    Avif,
    /// JPEG XL, bare or in its container.
    JpegXl,
    /// Camera RAW.
    Raw,
}

const PHOTO_EXTENSIONS: &[&str] = &[
    "apng", "arw", "avif", "cr2", "cr3", "dng", "gif", "heic", "heif", "hif", "jfif", "jpe", "jpeg", "jpg", "jxl",
    "mpo", "nef", "nrw", "orf", "pef", "png", "raf", "rw2", "rwl", "sr2", "srw", "tif", "tiff", "webp",
];

impl Format {
    /// How many of a file's first bytes [`Format::sniff`] looks at.
    pub const SNIFF_LEN: usize = 64;

    /// The format of a file that begins with `head`, or `None` for anything but a photo.
    pub fn sniff(head: &[u8]) -> Option<Self> {
        let at = |offset: usize, magic: &[u8]| head.get(offset..).is_some_and(|rest| rest.starts_with(magic));
        let any = |magics: &[&[u8]]| magics.iter().any(|magic| at(0, magic));
        let tiff = any(&[b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"]);
        Some(match () {
            () if at(0, b"\xFF\xD8\xFF") => Self::Jpeg,
            () if at(0, b"\x89PNG\r\n\x1A\n") => Self::Png,
            () if at(0, b"RIFF") && at(8, b"WEBP") => Self::WebP,
            () if any(&[b"GIF87a", b"GIF89a"]) => Self::Gif,
            () if any(&[b"\xFF\x0A", b"\0\0\0\x0CJXL \r\n\x87\n"]) => Self::JpegXl,
            () if any(&[b"FUJIFILMCCD-RAW", b"IIU\0", b"IIRO", b"IIRS", b"MMOR"]) => Self::Raw,
            () if tiff && at(8, b"CR\x02") => Self::Raw,
            () if tiff => Self::Tiff,
            () if at(4, b"ftyp") => return Self::from_brands(head),
            () => return None,
        })
    }

    /// Videos share this container, so only the brands of its first box tell a photo.
    fn from_brands(head: &[u8]) -> Option<Self> {
        let size = u32::from_be_bytes(*head.first_chunk()?) as usize;
        let brands = head.get(8..size.min(head.len()).min(Self::SNIFF_LEN))?;
        let has = |wanted: &[&[u8]]| brands.chunks(4).any(|brand| wanted.contains(&brand));
        match () {
            () if has(&[b"crx "]) => Some(Self::Raw),
            () if has(&[b"avif", b"avis"]) => Some(Self::Avif),
            () if has(&[b"heic", b"heix", b"heim", b"heis", b"mif1"]) => Some(Self::Heif),
            () => None,
        }
    }

    /// The format's usual name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Jpeg => "JPEG",
            Self::Png => "PNG",
            Self::WebP => "WebP",
            Self::Gif => "GIF",
            Self::Tiff => "TIFF",
            Self::Heif => "HEIF",
            Self::Avif => "AVIF",
            Self::JpegXl => "JPEG XL",
            Self::Raw => "RAW",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Whether the name of `path` promises a photo.
pub fn has_photo_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    PHOTO_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

#[cfg(test)]
mod tests {
    use super::Format::{self, *};

    #[test]
    fn content_tells_the_format() {
        let cases: &[(&[u8], Option<Format>)] = &[
            (b"\xFF\xD8\xFF\xE1", Some(Jpeg)),
            (b"RIFF\0\0\0\0WEBPVP8 ", Some(WebP)),
            (b"RIFF\0\0\0\0AVI LIST", None),
            (b"MM\0+\0\x08\0\0", Some(Tiff)),
            (b"II*\0\x10\0\0\0CR\x02\0", Some(Raw)),
            (b"IIRO\x08\0\0\0", Some(Raw)),
            (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", Some(Heif)),
            (b"\0\0\0\x18ftypmif1\0\0\0\0mif1avif", Some(Avif)),
            (b"\0\0\0\x18ftypcrx \0\0\0\x01crx isom", Some(Raw)),
            (b"\0\0\0\x14ftypqt  \0\0\0\0qt  heic", None),
            (b"\0\0\0\x01ftyp", None),
            (b"", None),
        ];
        for &(head, format) in cases {
            assert_eq!(Format::sniff(head), format, "{}", head.escape_ascii());
        }
    }
}
