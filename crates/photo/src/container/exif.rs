//! The EXIF values of a file, wherever its format keeps them.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::ops::Range;

use super::ifd::{Directory, Tiff, Value};
use super::maker_note::MakerNote;
use super::source::{Source, after};
use super::{Container, Fault, Orientation, Size};

/// The numbers of the EXIF tags that are kept. Those of the GPS directory are below 0x20, where
/// the other directories have none.
pub(crate) mod tag {
    macro_rules! tags {
        ($($name:ident = $number:literal,)*) => {
            $(pub const $name: u16 = $number;)*
            pub(super) const KEPT: &[u16] = &[$($name),*];
        };
    }
    tags! {
        GPS_LATITUDE_REF = 0x0001,
        GPS_LATITUDE = 0x0002,
        GPS_LONGITUDE_REF = 0x0003,
        GPS_LONGITUDE = 0x0004,
        GPS_ALTITUDE_REF = 0x0005,
        GPS_ALTITUDE = 0x0006,
        IMAGE_DESCRIPTION = 0x010E,
        MAKE = 0x010F,
        MODEL = 0x0110,
        ORIENTATION = 0x0112,
        RATING = 0x4746,
        EXPOSURE_TIME = 0x829A,
        F_NUMBER = 0x829D,
        ISO = 0x8827,
        RECOMMENDED_EXPOSURE_INDEX = 0x8832,
        DATE_TIME_ORIGINAL = 0x9003,
        DATE_TIME_DIGITIZED = 0x9004,
        OFFSET_TIME_ORIGINAL = 0x9011,
        OFFSET_TIME_DIGITIZED = 0x9012,
        FOCAL_LENGTH = 0x920A,
        SUB_SEC_TIME_ORIGINAL = 0x9291,
        SUB_SEC_TIME_DIGITIZED = 0x9292,
        XP_TITLE = 0x9C9B,
        XP_KEYWORDS = 0x9C9E,
        PIXEL_X_DIMENSION = 0xA002,
        PIXEL_Y_DIMENSION = 0xA003,
        LENS_SPECIFICATION = 0xA432,
        LENS_MODEL = 0xA434,
    }
}

const XMP: u16 = 0x02BC;
const IPTC: u16 = 0x83BB;
const PHOTOSHOP_RESOURCES: u16 = 0x8649;
pub(super) const EXIF_DIRECTORY: u16 = 0x8769;
const GPS_DIRECTORY: u16 = 0x8825;

/// All of a JPEG's EXIF must fit in this.
const MAX_VALUE_BYTES: u64 = 64 << 10;

/// The values of the tags in [`tag`]. Where a file has one twice, the first counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Exif(BTreeMap<u16, Value>);

impl Exif {
    pub fn get(&self, tag: u16) -> Option<&Value> {
        self.0.get(&tag)
    }

    /// The first number of `tag`, if it is known.
    pub fn number(&self, tag: u16) -> Option<f64> {
        self.get(tag)?.numbers().next().filter(|number| number.is_finite())
    }

    pub(super) fn is_by(&self, maker: &[u8]) -> bool {
        self.get(tag::MAKE).is_some_and(|make| make.bytes.starts_with(maker))
    }

    pub(super) fn orientation(&self) -> Orientation {
        Orientation::from_exif(self.number(tag::ORIENTATION).unwrap_or_default() as u64)
    }

    /// The size that the camera stated; editors often leave it stale.
    pub(super) fn size(&self) -> Option<Size> {
        let side = |tag| self.number(tag).map(|pixels| pixels as u64);
        Size::new(side(tag::PIXEL_X_DIMENSION)?, side(tag::PIXEL_Y_DIMENSION)?)
    }
}

impl Container {
    /// Adds the TIFF structure in `range`, which may begin with JPEG's `Exif\0\0` in any format.
    pub(super) fn add_exif(&mut self, source: &mut Source, range: Range<u64>) {
        let outcome = first_directory(source, range).map(|(tiff, first)| self.add_directories(source, &tiff, &first));
        self.problems.check("EXIF", outcome);
    }

    /// Adds EXIF that had to be unpacked or put together first.
    pub(super) fn add_exif_bytes(&mut self, bytes: &[u8]) {
        let len = bytes.len() as u64;
        self.add_exif(&mut Source::new(&mut Cursor::new(bytes), len), 0..len);
    }

    /// Adds a picture's main directory and the EXIF and GPS directories under it.
    pub(super) fn add_directories(&mut self, source: &mut Source, tiff: &Tiff, main: &Directory) {
        self.add_values(source, main, false);
        for pointer in [EXIF_DIRECTORY, GPS_DIRECTORY] {
            if let Some(Some(child)) = self.problems.check("EXIF", tiff.child(source, main, pointer)) {
                self.add_values(source, &child, pointer == GPS_DIRECTORY);
            }
        }
        if self.exif.get(tag::LENS_MODEL).is_none()
            && let Some(note) = MakerNote::find(source, tiff, main, &self.exif)
            && let Some((tag, entry)) = note.lens()
            && let Ok(value) = entry.value(source, MAX_VALUE_BYTES)
        {
            self.exif.0.entry(tag).or_insert(value);
        }
        for (tag, part) in [(XMP, "XMP"), (IPTC, "IPTC"), (PHOTOSHOP_RESOURCES, "IPTC")] {
            let Some(entry) = main.entry(tag) else {
                continue;
            };
            match self.problems.check(part, source.read(entry.range.clone())) {
                Some(bytes) if tag == XMP => self.xmp.push(bytes.to_vec()),
                Some(bytes) => self.add_iptc(bytes),
                None => {}
            }
        }
    }

    pub(super) fn add_values(&mut self, source: &mut Source, directory: &Directory, is_gps: bool) {
        for entry in &directory.entries {
            // Panasonic's RAW directory uses the numbers of GPS tags for other things.
            let is_wanted = tag::KEPT.contains(&entry.tag) && is_gps == (entry.tag < 0x20);
            if is_wanted
                && self.exif.get(entry.tag).is_none()
                && let Some(value) = self.problems.check("EXIF", entry.value(source, MAX_VALUE_BYTES))
            {
                self.exif.0.insert(entry.tag, value);
            }
        }
    }
}

pub(super) fn first_directory(source: &mut Source, range: Range<u64>) -> Result<(Tiff, Directory), Fault> {
    let prefix_len = if source.head(&range, 5)? == b"Exif\0" { 6 } else { 0 };
    let (tiff, first) = Tiff::open(source, after(&range, prefix_len))?;
    Ok((tiff, tiff.directory(source, first)?))
}
