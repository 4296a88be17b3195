//! One file's metadata: a photo's own, or a sidecar's.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use super::facts::Facts;
use super::ledger::Ledger;
use super::xmp::Xmp;
use super::{CaptureTime, KeywordField, exif, iptc};
use crate::container::{Container, Exif, Problems};

pub(super) struct Document {
    /// `None` for a photo that came as bytes.
    pub path: Option<Arc<Path>>,
    pub modified: Option<SystemTime>,
    pub role: Role,
    /// The most trusted first.
    pub facts: Vec<Facts>,
    /// What we copied from the photo, which may since have changed there, so it is trusted last.
    pub copied: Option<Facts>,
    /// The keyword fields of its XMP, even empty ones.
    pub fields: Vec<KeywordField>,
    pub ledger: Ledger,
    /// Whether a part that may hold keywords could not be read.
    pub is_damaged: bool,
    /// Whether it is a photo with no metadata at all.
    is_bare: bool,
    /// Whether it is a photo into which another program copied a sidecar of ours, notes and all.
    is_export: bool,
}

/// How a document belongs to a photo. The numbers tell a RAW from its JPEG.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Embedded(usize),
    /// `IMG.ext.xmp`.
    Sidecar(usize),
    /// `IMG.xmp`.
    SharedSidecar,
    /// A sidecar whose silence proves nothing: a damaged one, or one of darktable's duplicates.
    PartialSidecar,
    /// While writing, an `IMG.xmp` that may be another photo's. Its silence is no reason to change a file.
    DoubtfulSidecar,
}

impl Role {
    /// Whether a program that writes such a file copies the keywords of `other` to it.
    pub fn covers(self, other: Self) -> bool {
        match (self, other) {
            (Self::Sidecar(own), Self::Embedded(file) | Self::Sidecar(file)) => own == file,
            (Self::Sidecar(_), Self::SharedSidecar | Self::DoubtfulSidecar) => true,
            (Self::SharedSidecar, role) => role != Self::PartialSidecar,
            _ => false,
        }
    }
}

impl Document {
    pub fn new(role: Role, mut xmp: Xmp) -> Self {
        let mut ledger = xmp.ledger();
        let is_export = matches!(role, Role::Embedded(_)) && std::mem::take(&mut ledger.created);
        if is_export {
            ledger.copied.clear();
        }
        Self {
            path: None,
            modified: None,
            role,
            copied: xmp.split_off_copies(&ledger).map(Xmp::into_facts),
            fields: xmp.fields(),
            facts: vec![xmp.into_facts()],
            ledger,
            is_damaged: false,
            is_bare: false,
            is_export,
        }
    }

    pub fn embedded(container: &Container, problems: &mut Problems) -> Self {
        let mut xmp = Xmp::default();
        for packet in &container.xmp {
            problems.check("XMP", xmp.add(packet));
        }
        let mut document = Self::new(Role::Embedded(0), xmp);
        document.facts.insert(0, exif::recorded(&container.exif));
        document.facts.extend([iptc::read(&container.iptc, problems), exif::described(&container.exif)]);
        document.is_damaged = problems.iter().any(|problem| problem.part != "EXIF");
        document.is_bare = container.xmp.is_empty() && container.iptc.is_empty() && container.exif == Exif::default();
        document
    }

    pub fn at(self, path: &Path, modified: Option<SystemTime>) -> Self {
        Self { path: Some(path.into()), modified, ..self }
    }

    pub fn was_written_by_us(&self) -> bool {
        !self.ledger.is_empty() && !self.is_export
    }

    pub fn keywords(&self) -> impl Iterator<Item = (KeywordField, &str)> {
        self.facts.iter().flat_map(|facts| &facts.keywords).map(|(field, text)| (*field, text.as_str()))
    }

    /// Whether this is a newer sidecar, to which the program that wrote it copied `other`'s keywords. One with no trace
    /// of keywords may be from a program that only rates.
    pub fn supersedes(&self, other: &Self) -> bool {
        (!self.fields.is_empty() || !self.ledger.is_empty() || self.ledger.emptied) && self.follows(other)
    }

    /// Whether this is a newer sidecar that stands for `other`.
    pub fn follows(&self, other: &Self) -> bool {
        self.role.covers(other.role) && self.modified.zip(other.modified).is_some_and(|(own, other)| own > other)
    }

    /// The photo file that this sidecar describes, unless it describes several.
    pub fn original<'a>(&self, documents: &'a [Self]) -> Option<&'a Self> {
        let is_described = |other: &&Self| matches!(other.role, Role::Embedded(_)) && self.role.covers(other.role);
        let mut photos = documents.iter().filter(is_described);
        photos.next().filter(|_| photos.next().is_none())
    }

    /// Whether what a photo lacks was removed on purpose, and not lost to damage or stripped with all the rest.
    pub fn is_informative(&self) -> bool {
        !self.is_damaged && !self.is_bare
    }
}

/// The most trusted time, completed by those that agree with it.
pub(super) fn capture_time<'a>(facts: impl Iterator<Item = &'a Facts> + Clone) -> Option<CaptureTime> {
    let taken = facts.clone().filter_map(|facts| facts.taken).reduce(CaptureTime::completed_by);
    taken.or_else(|| facts.filter_map(|facts| facts.digitized).reduce(CaptureTime::completed_by))
}
