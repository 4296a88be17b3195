//! The camera and its settings.

use std::fmt;

use serde::Serialize;

/// The camera, as it names itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Camera {
    /// The maker, such as `NIKON CORPORATION`.
    pub make: Option<String>,
    /// The model, such as `NIKON D750`.
    pub model: Option<String>,
}

impl Camera {
    pub(super) fn new(make: Option<String>, model: Option<String>) -> Option<Self> {
        (make.is_some() || model.is_some()).then_some(Self { make, model })
    }

    /// Whether `caption` is one that the camera puts on every photo: `OLYMPUS DIGITAL CAMERA`.
    pub(super) fn wrote(&self, caption: &str) -> bool {
        const FILLERS: [&str; 6] = ["camera", "default", "digital", "dsc", "pictures", "still"];
        let names = self.make.iter().chain(&self.model).flat_map(|name| words(name));
        let known: Vec<_> = names.take(16).chain(FILLERS).collect();
        words(caption).all(|word| known.iter().any(|known| known.eq_ignore_ascii_case(word)))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', ',']).filter(|word| !word.is_empty())
}

/// Make and model, without repeating a make that the model starts with.
impl fmt::Display for Camera {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [make, model] = [&self.make, &self.model].map(|name| name.as_deref().unwrap_or_default());
        let repeats = words(make).zip(words(model)).next().is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
        f.write_str(format!("{} {model}", if repeats { "" } else { make }).trim())
    }
}

/// The camera's settings. Displayed as `1/250 s, f/2.8, ISO 100, 50 mm`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Exposure {
    /// How long the shutter was open.
    pub seconds: Option<f64>,
    /// The aperture.
    pub f_number: Option<f64>,
    /// The sensitivity.
    pub iso: Option<u32>,
    /// The lens's real focal length.
    pub focal_length_mm: Option<f64>,
}

impl Exposure {
    /// From seconds, f-number, ISO and focal length. Zero is what a manual lens reports.
    pub(super) fn new(settings: [Option<f64>; 4]) -> Option<Self> {
        let [seconds, f_number, iso, focal_length_mm] = settings.map(|setting| setting.filter(is_known));
        let exposure = Self { seconds, f_number, iso: iso.map(|iso| iso as u32), focal_length_mm };
        (exposure != Self::default()).then_some(exposure)
    }

    /// These settings, and those of `other` where they are unknown.
    pub(super) fn completed_by(self, other: Self) -> Self {
        Self {
            seconds: self.seconds.or(other.seconds),
            f_number: self.f_number.or(other.f_number),
            iso: self.iso.or(other.iso),
            focal_length_mm: self.focal_length_mm.or(other.focal_length_mm),
        }
    }
}

impl fmt::Display for Exposure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shutter = |seconds: f64| match seconds {
            ..0.3 => format!("1/{:.0} s", seconds.recip()),
            _ => format!("{} s", rounded(seconds)),
        };
        let parts = [
            self.seconds.map(shutter),
            self.f_number.map(|number| format!("f/{}", rounded(number))),
            self.iso.map(|iso| format!("ISO {iso}")),
            self.focal_length_mm.map(|mm| format!("{} mm", rounded(mm))),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

/// `18-55mm f/3.5-5.6`, from the shortest and longest focal length and the aperture at each.
pub(super) fn describe_lens(mut specification: impl Iterator<Item = f64>) -> Option<String> {
    let mut range = || {
        let mut ends: Vec<_> = specification.by_ref().take(2).filter(is_known).map(rounded).collect();
        ends.dedup();
        (!ends.is_empty()).then(|| ends.join("-"))
    };
    let lengths = range()?;
    let apertures = range().map(|apertures| format!(" f/{apertures}"));
    Some(format!("{lengths}mm{}", apertures.unwrap_or_default()))
}

fn is_known(setting: &f64) -> bool {
    setting.is_finite() && *setting > 0.0
}

fn rounded(number: f64) -> String {
    ((number * 10.0).round() / 10.0).to_string()
}
