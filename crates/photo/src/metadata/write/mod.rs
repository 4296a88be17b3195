//! Writes keywords. A [`Wish`] becomes a [`Plan`] of [`Change`]s, which can be stored, applied and undone.
//!
//! `targets` chooses the files and `tags` what each should hold. `lists` and `copies` tell an `editor` what to splice
//! into a file's `packet`, `draft` makes a `change` of that, and `disk` carries it out.

mod change;
mod copies;
mod disk;
mod draft;
mod editor;
mod error;
mod lists;
mod packet;
mod render;
mod system;
mod tags;
mod targets;
mod times;
mod tree;
mod undo;

use std::path::Path;

pub use change::{Action, Change};
pub use disk::Batch;
pub use error::WriteError;

use super::document::{Document, Role};
use super::family::{Family, Purpose};
use super::{Added, MetadataReader};
use crate::{Format, Keyword};
use tags::Tags;
use targets::Targets;

/// Where keywords go, besides the sidecars that a photo already has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// Into a new `IMG.ext.xmp` for a file that has none. No photo is changed.
    #[default]
    Sidecars,
    /// Into a JPEG itself; other formats as with `Sidecars`.
    Embed,
    /// Where Lightroom looks: into a JPEG itself, and `IMG.xmp` for a proprietary RAW.
    Lightroom,
}

/// What should become of a photo's keywords.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wish {
    /// Tags to have. One that the user gave stays theirs, and one that was seen stays seen.
    pub add: Vec<(Keyword, Added)>,
    /// Tags to lose, if we added them.
    pub remove: Vec<Keyword>,
}

/// What it takes to grant a [`Wish`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    /// In the order in which to apply them.
    pub changes: Vec<Change>,
    /// How many sidecars the photo has afterwards.
    pub sidecars: usize,
    /// Whether the style is Lightroom's, and the photo has tags of ours where Lightroom will not look.
    pub is_unreachable: bool,
    /// The tags to lose that we had put inside a JPEG, which the style leaves as it is.
    pub stale: Vec<Keyword>,
}

impl MetadataReader {
    /// The changes that grant `wish` for `photo` and its twins. Nothing is written yet, and once they are applied the
    /// same wish needs none.
    ///
    /// # Errors
    ///
    /// If any file that would change is malformed, read-only or a JPEG that would be harmed, or a tag is unfit for XMP.
    pub fn plan(&self, photo: &Path, wish: &Wish, style: Style) -> Result<Plan, WriteError> {
        self.plan_knowing(photo, wish, &[], style)
    }

    /// [`plan`](Self::plan) for a caller that has seen keywords being `deleted`. Those that the files show as only
    /// [perhaps deleted](super::FoundKeyword::perhaps_deleted) are not copied back.
    ///
    /// # Errors
    ///
    /// As for [`plan`](Self::plan).
    pub fn plan_knowing(
        &self,
        photo: &Path,
        wish: &Wish,
        deleted: &[Keyword],
        style: Style,
    ) -> Result<Plan, WriteError> {
        wish.add.iter().try_for_each(|(keyword, _)| lists::check_tag(keyword))?;
        let mut family = Family::gather(&self.listings, photo, Purpose::Writing)?;
        if style != Style::Sidecars || family.sidecars.iter().any(|sidecar| !sidecar.is_doubtful) {
            for (sidecar, document) in family.sidecars.iter().zip(&mut family.documents) {
                document.role = if sidecar.is_doubtful { Role::DoubtfulSidecar } else { document.role };
            }
        }
        let tags = Tags::new(&family.documents, wish, deleted);
        if !tags.is_asked_for() && !family.documents.iter().any(Document::was_written_by_us) {
            return Ok(Plan {
                changes: Vec::new(),
                sidecars: family.sidecars.len(),
                is_unreachable: false,
                stale: Vec::new(),
            });
        }

        let targets = Targets::choose(&family, &tags, style)?;
        let changes = targets.changes(&family, &tags)?;
        changes.iter().try_for_each(disk::check_writable)?;
        let count = |action| changes.iter().filter(|change| change.action() == action).count();
        let sidecars = family.sidecars.len() + count(Action::Create) - count(Action::Remove);
        let photos = family.files.iter().zip(&family.documents[family.sidecars.len()..]);
        let spared = photos.filter(|(file, _)| style == Style::Sidecars && file.container.format == Format::Jpeg);
        let stale = spared.flat_map(|(_, document)| tags.removed_from(document)).collect();
        Ok(Plan { changes, sidecars, is_unreachable: targets.is_unreachable && tags.has_ours(), stale })
    }
}
