//! Where the camera stood.

use serde::Serialize;

/// A position on the earth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Gps {
    /// Degrees north; south is negative.
    pub latitude: f64,
    /// Degrees east; west is negative.
    pub longitude: f64,
    /// Metres above sea level.
    pub altitude: Option<f64>,
}

impl Gps {
    /// `None` if out of range, or at exactly 0°, 0°, which is what a camera without a fix records.
    pub fn new(latitude: f64, longitude: f64, altitude: Option<f64>) -> Option<Self> {
        let is_on_earth = latitude.abs() <= 90.0 && longitude.abs() <= 180.0;
        (is_on_earth && (latitude, longitude) != (0.0, 0.0)).then_some(Self { latitude, longitude, altitude })
    }
}

/// Signed degrees from degrees, minutes and seconds, and the letter of the hemisphere.
pub(super) fn coordinate(parts: impl IntoIterator<Item = f64>, hemisphere: &str) -> Option<f64> {
    let mut parts = parts.into_iter();
    let degrees = parts.next()?;
    // Cameras that record fractional minutes may give the seconds as 0/0.
    let fractions = parts.zip([60.0, 3600.0]).filter(|(part, _)| part.is_finite());
    let magnitude = degrees.abs() + fractions.map(|(part, scale)| part.abs() / scale).sum::<f64>();
    match hemisphere.as_bytes().first()?.to_ascii_uppercase() {
        b'N' | b'E' => Some(magnitude.copysign(degrees)),
        b'S' | b'W' => Some(-magnitude),
        _ => None,
    }
}

/// Metres from a height and EXIF's flag, in which 1 and 3 mean "below".
pub(super) fn altitude(metres: Option<f64>, reference: Option<f64>) -> Option<f64> {
    let is_below = reference == Some(1.0) || reference == Some(3.0);
    metres.map(|metres| if is_below { -metres.abs() } else { metres })
}
