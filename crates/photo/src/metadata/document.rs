//! One file's metadata: a photo's own, or a sidecar's.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use super::facts::Facts;
use super::xmp::Xmp;
use super::{CaptureTime, exif, iptc};
use crate::container::{Container, Problems};

pub(super) struct Document {
    /// `None` for a photo that came as bytes.
    pub path: Option<Arc<Path>>,
    pub modified: Option<SystemTime>,
    pub role: Role,
    /// The most trusted first.
    pub facts: Vec<Facts>,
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
}

impl Document {
    pub fn embedded(container: &Container, problems: &mut Problems) -> Self {
        let mut xmp = Xmp::default();
        for packet in &container.xmp {
            problems.check("XMP", xmp.add(packet));
        }
        let facts = vec![
            exif::recorded(&container.exif),
            xmp.into_facts(),
            iptc::read(&container.iptc, problems),
            exif::described(&container.exif),
        ];
        Self { path: None, modified: None, role: Role::Embedded(0), facts }
    }

    /// Whether this is a newer sidecar, to which the program that wrote it copied `other`'s keywords.
    pub fn supersedes(&self, other: &Self) -> bool {
        let covers = match (self.role, other.role) {
            (Role::Sidecar(own), Role::Embedded(file) | Role::Sidecar(file)) => own == file,
            (Role::Sidecar(_), Role::SharedSidecar) => true,
            (Role::SharedSidecar, role) => role != Role::PartialSidecar,
            _ => false,
        };
        covers && self.modified.zip(other.modified).is_some_and(|(own, other)| own > other)
    }
}

/// The most trusted time, completed by those that agree with it.
pub(super) fn capture_time<'a>(facts: impl Iterator<Item = &'a Facts> + Clone) -> Option<CaptureTime> {
    let taken = facts.clone().filter_map(|facts| facts.taken).reduce(CaptureTime::completed_by);
    taken.or_else(|| facts.filter_map(|facts| facts.digitized).reduce(CaptureTime::completed_by))
}
