//! The meaning of EXIF's values.

use encoding_rs::UTF_16LE;

use super::camera::describe_lens;
use super::facts::{Facts, field_text, rating, unpadded};
use super::{Camera, CaptureTime, Exposure, Gps, KeywordField, gps};
use crate::container::{Exif, tag};

/// What the camera recorded.
pub(super) fn recorded(exif: &Exif) -> Facts {
    // The ISO field has 16 bits.
    let iso = match exif.number(tag::ISO) {
        Some(65535.0) | None => exif.number(tag::RECOMMENDED_EXPOSURE_INDEX),
        iso => iso,
    };
    let [seconds, f_number, focal_length] =
        [tag::EXPOSURE_TIME, tag::F_NUMBER, tag::FOCAL_LENGTH].map(|tag| exif.number(tag));
    Facts {
        taken: time(exif, [tag::DATE_TIME_ORIGINAL, tag::SUB_SEC_TIME_ORIGINAL, tag::OFFSET_TIME_ORIGINAL]),
        digitized: time(exif, [tag::DATE_TIME_DIGITIZED, tag::SUB_SEC_TIME_DIGITIZED, tag::OFFSET_TIME_DIGITIZED]),
        gps: position(exif),
        camera: Camera::new(text(exif, tag::MAKE), text(exif, tag::MODEL)),
        // Cameras write dashes for a lens that tells them nothing.
        lens: text(exif, tag::LENS_MODEL).filter(|name| !name.starts_with("--")),
        exposure: Exposure::new([seconds, f_number, iso, focal_length]),
        ..Facts::default()
    }
}

/// What XMP and IPTC say better where they say it: editors update those and leave EXIF.
pub(super) fn described(exif: &Exif) -> Facts {
    let keywords = windows_text(exif, tag::XP_KEYWORDS).unwrap_or_default();
    Facts {
        lens: exif.get(tag::LENS_SPECIFICATION).and_then(|value| describe_lens(value.numbers())),
        rating: exif.number(tag::RATING).and_then(rating),
        title: windows_text(exif, tag::XP_TITLE),
        caption: text(exif, tag::IMAGE_DESCRIPTION),
        keywords: keywords.split(';').filter_map(unpadded).map(|keyword| (KeywordField::XpKeywords, keyword)).collect(),
        ..Facts::default()
    }
}

fn text(exif: &Exif, tag: u16) -> Option<String> {
    field_text(&exif.get(tag)?.bytes)
}

/// Windows' own tags are UTF-16LE whatever the file's byte order.
fn windows_text(exif: &Exif, tag: u16) -> Option<String> {
    unpadded(&UTF_16LE.decode_with_bom_removal(&exif.get(tag)?.bytes).0)
}

fn time(exif: &Exif, tags: [u16; 3]) -> Option<CaptureTime> {
    let [time, fraction, offset] = tags.map(|tag| text(exif, tag).unwrap_or_default());
    let is_in_another_notation = time.len() != "YYYY:MM:DD HH:MM:SS".len();
    if is_in_another_notation {
        return CaptureTime::parse(&time);
    }
    CaptureTime::parse(&format!("{time}.{fraction} {offset}"))
}

fn position(exif: &Exif) -> Option<Gps> {
    let coordinate = |value, hemisphere| gps::coordinate(exif.get(value)?.numbers(), &text(exif, hemisphere)?);
    Gps::new(
        coordinate(tag::GPS_LATITUDE, tag::GPS_LATITUDE_REF)?,
        coordinate(tag::GPS_LONGITUDE, tag::GPS_LONGITUDE_REF)?,
        gps::altitude(exif.number(tag::GPS_ALTITUDE), exif.number(tag::GPS_ALTITUDE_REF)),
    )
}
