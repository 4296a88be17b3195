//! The meaning of XMP's properties.

use super::facts::{Facts, rating};
use super::ledger::{Claim, Ledger, TAGWRIGHT, fingerprint, property_key};
use super::rdf::{self, Namespace, Values, Wanted};
use super::{Camera, CaptureTime, Exposure, Gps, KeywordField, gps};
use crate::Keyword;
use crate::container::Fault;

const AUX: Namespace = ("aux", "http://ns.adobe.com/exif/1.0/aux");
pub(super) const DARKTABLE: Namespace = ("darktable", "http://darktable.sf.net");
pub(super) const DIGIKAM: Namespace = ("digiKam", "http://www.digikam.org/ns/1.0");
pub(super) const DUBLIN_CORE: Namespace = ("dc", "http://purl.org/dc/elements/1.1");
pub(super) const EXIF: Namespace = ("exif", "http://ns.adobe.com/exif/1.0");
const EXIF_EX: Namespace = ("exifEX", "http://cipa.jp/exif/1.0");
pub(super) const LIGHTROOM: Namespace = ("lr", "http://ns.adobe.com/lightroom/1.0");
pub(super) const PHOTOSHOP: Namespace = ("photoshop", "http://ns.adobe.com/photoshop/1.0");
pub(super) const TIFF: Namespace = ("tiff", "http://ns.adobe.com/tiff/1.0");
pub(super) const XMP: Namespace = ("xmp", "http://ns.adobe.com/xap/1.0");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Keywords(KeywordField),
    DateTimeOriginal,
    DateCreated,
    Digitized,
    Latitude,
    LatitudeRef,
    Longitude,
    LongitudeRef,
    Altitude,
    AltitudeRef,
    Make,
    Model,
    Lens,
    ExposureTime,
    FNumber,
    Iso,
    FocalLength,
    Rating,
    Title,
    Caption,
    SidecarForExtension,
    DarktableVersion,
    Listed(Claim),
    WroteTagsList,
    Created,
    Emptied,
    Copied,
}

const WANTED: &Wanted<Key> = &[
    (Key::Keywords(KeywordField::Subject), DUBLIN_CORE, "subject"),
    (Key::Keywords(KeywordField::HierarchicalSubject), LIGHTROOM, "hierarchicalSubject"),
    (Key::Keywords(KeywordField::TagsList), DIGIKAM, "TagsList"),
    (Key::DateTimeOriginal, EXIF, "DateTimeOriginal"),
    (Key::DateCreated, PHOTOSHOP, "DateCreated"),
    (Key::Digitized, XMP, "CreateDate"),
    (Key::Digitized, EXIF, "DateTimeDigitized"),
    (Key::Latitude, EXIF, "GPSLatitude"),
    (Key::LatitudeRef, EXIF, "GPSLatitudeRef"),
    (Key::Longitude, EXIF, "GPSLongitude"),
    (Key::LongitudeRef, EXIF, "GPSLongitudeRef"),
    (Key::Altitude, EXIF, "GPSAltitude"),
    (Key::AltitudeRef, EXIF, "GPSAltitudeRef"),
    (Key::Make, TIFF, "Make"),
    (Key::Model, TIFF, "Model"),
    (Key::Lens, EXIF_EX, "LensModel"),
    (Key::Lens, AUX, "Lens"),
    (Key::ExposureTime, EXIF, "ExposureTime"),
    (Key::FNumber, EXIF, "FNumber"),
    (Key::Iso, EXIF, "ISOSpeedRatings"),
    (Key::Iso, EXIF_EX, "PhotographicSensitivity"),
    (Key::FocalLength, EXIF, "FocalLength"),
    (Key::Rating, XMP, "Rating"),
    (Key::Title, DUBLIN_CORE, "title"),
    (Key::Caption, DUBLIN_CORE, "description"),
    (Key::SidecarForExtension, PHOTOSHOP, "SidecarForExtension"),
    (Key::DarktableVersion, DARKTABLE, "xmp_version"),
    (Key::Listed(Claim::Accepted), TAGWRIGHT, Claim::Accepted.list()),
    (Key::Listed(Claim::AcceptedUnseen), TAGWRIGHT, Claim::AcceptedUnseen.list()),
    (Key::Listed(Claim::FromPhoto), TAGWRIGHT, Claim::FromPhoto.list()),
    (Key::Listed(Claim::Repeated), TAGWRIGHT, Claim::Repeated.list()),
    (Key::WroteTagsList, TAGWRIGHT, Ledger::WROTE_TAGS_LIST),
    (Key::Created, TAGWRIGHT, Ledger::CREATED),
    (Key::Emptied, TAGWRIGHT, Ledger::EMPTIED),
    (Key::Copied, TAGWRIGHT, Ledger::COPIED),
];

/// The properties of a sidecar, or of all packets in a photo.
#[derive(Default)]
pub(super) struct Xmp(Values<Key>);

impl Xmp {
    /// Adds a packet; on a fault, as much of it as could be read.
    pub fn add(&mut self, packet: &[u8]) -> Result<(), Fault> {
        rdf::read(packet, WANTED, &mut self.0)
    }

    /// The extension of the file for which Adobe's programs wrote this sidecar.
    pub fn for_extension(&self) -> Option<&str> {
        self.text(Key::SidecarForExtension)
    }

    pub fn is_darktables(&self) -> bool {
        self.text(Key::DarktableVersion).is_some()
    }

    pub fn taken(&self) -> Option<CaptureTime> {
        let times = [Key::DateTimeOriginal, Key::DateCreated].map(|key| self.time(key));
        times.into_iter().flatten().reduce(CaptureTime::completed_by)
    }

    /// The keyword fields that are there, even if empty.
    pub fn fields(&self) -> Vec<KeywordField> {
        KeywordField::ALL.into_iter().filter(|&field| self.0.contains_key(&Key::Keywords(field))).collect()
    }

    pub fn ledger(&self) -> Ledger {
        let texts = |key| self.0.get(&key).into_iter().flatten();
        let copied = texts(Key::Copied).filter_map(|entry| entry.split_once(' '));
        let mut ledger = Ledger {
            wrote_tags_list: self.text(Key::WroteTagsList).is_some(),
            created: self.text(Key::Created).is_some(),
            emptied: self.text(Key::Emptied).is_some(),
            copied: copied.map(|(key, fingerprint)| (key.to_owned(), fingerprint.to_owned())).collect(),
            ..Ledger::default()
        };
        for claim in Claim::ALL {
            for keyword in texts(Key::Listed(claim)).filter_map(|path| Keyword::parse(path)) {
                ledger.list(keyword, claim);
            }
        }
        ledger
    }

    /// Takes out the properties that are still as we copied them from the photo.
    pub fn split_off_copies(&mut self, ledger: &Ledger) -> Option<Self> {
        if ledger.copied.is_empty() {
            return None;
        }
        let is_copy = |key: &Key, texts: &mut Vec<String>| {
            let names = WANTED.iter().filter(|wanted| wanted.0 == *key);
            let mut copies =
                names.filter_map(|&(_, (_, address), name)| ledger.copied.get(&property_key(address, name)));
            copies.any(|copy| *copy == fingerprint(texts.iter().map(|text| ("", text.as_str()))))
        };
        Some(Self(self.0.extract_if(.., is_copy).collect()))
    }

    pub fn into_facts(self) -> Facts {
        let text = |key| self.text(key).map(str::to_owned);
        let settings = [Key::ExposureTime, Key::FNumber, Key::Iso, Key::FocalLength];
        let mut facts = Facts {
            taken: self.taken(),
            digitized: self.time(Key::Digitized),
            gps: self.position(),
            camera: Camera::new(text(Key::Make), text(Key::Model)),
            lens: text(Key::Lens),
            exposure: Exposure::new(settings.map(|key| self.number(key))),
            rating: self.number(Key::Rating).and_then(rating),
            title: text(Key::Title),
            caption: text(Key::Caption),
            keywords: Vec::new(),
        };
        for (key, texts) in self.0 {
            if let Key::Keywords(field) = key {
                facts.keywords.extend(texts.into_iter().map(|text| (field, text)));
            }
        }
        facts
    }

    fn text(&self, key: Key) -> Option<&str> {
        self.0.get(&key)?.first().map(String::as_str)
    }

    fn time(&self, key: Key) -> Option<CaptureTime> {
        CaptureTime::parse(self.text(key)?)
    }

    fn number(&self, key: Key) -> Option<f64> {
        number(self.text(key)?)
    }

    fn position(&self) -> Option<Gps> {
        Gps::new(
            self.coordinate(Key::Latitude, Key::LatitudeRef)?,
            self.coordinate(Key::Longitude, Key::LongitudeRef)?,
            gps::altitude(self.number(Key::Altitude), self.number(Key::AltitudeRef)),
        )
    }

    /// XMP's `52,31.5N` or `52,31,30N`; or decimal degrees, which Apple's programs write with the
    /// hemisphere in a property of its own.
    fn coordinate(&self, value: Key, hemisphere: Key) -> Option<f64> {
        let text = self.text(value)?;
        let (parts, letter) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        let parts: Option<Vec<_>> = parts.splitn(3, ',').map(number).collect();
        let parts = parts.filter(|parts| parts[1..].iter().all(|&part| part <= 60.0))?;
        let hemisphere = if letter.is_empty() { self.text(hemisphere).unwrap_or("N") } else { letter };
        gps::coordinate(parts, hemisphere)
    }
}

/// A decimal number or a fraction.
fn number(text: &str) -> Option<f64> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let number = above.trim().parse::<f64>().ok()? / below.trim().parse::<f64>().ok()?;
    number.is_finite().then_some(number)
}
