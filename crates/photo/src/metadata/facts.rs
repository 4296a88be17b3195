//! What one block of metadata says, in terms that all of them share.

use encoding_rs::WINDOWS_1252;

use super::{Camera, CaptureTime, Exposure, Gps, KeywordField};

#[derive(Default)]
pub(super) struct Facts {
    pub taken: Option<CaptureTime>,
    /// When the file was made, which for a scan or an export is later.
    pub digitized: Option<CaptureTime>,
    pub gps: Option<Gps>,
    pub camera: Option<Camera>,
    pub lens: Option<String>,
    pub exposure: Option<Exposure>,
    pub rating: Option<i8>,
    pub title: Option<String>,
    pub caption: Option<String>,
    pub keywords: Vec<(KeywordField, String)>,
}

/// Stars from 0 to 5, or -1 for "rejected".
pub(super) fn rating(number: f64) -> Option<i8> {
    (-1.0..=5.0).contains(&number).then_some(number.round() as i8)
}

/// `text` without the blanks and zeros that pad fixed-length fields, unless nothing is left.
pub(super) fn unpadded(text: &str) -> Option<String> {
    let text = text.split('\0').next()?.trim();
    (!text.is_empty()).then(|| text.to_owned())
}

/// The text of an EXIF or IPTC field. Both allow UTF-8, and without it hold Latin-1 as Windows has it.
pub(super) fn field_text(bytes: &[u8]) -> Option<String> {
    let bytes = bytes.split(|&byte| byte == 0).next()?;
    match str::from_utf8(bytes) {
        Ok(text) => unpadded(text),
        Err(_) => unpadded(&WINDOWS_1252.decode_without_bom_handling(bytes).0),
    }
}
