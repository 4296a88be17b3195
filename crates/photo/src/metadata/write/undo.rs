//! Takes a change back, also when the file has been edited since.

use std::collections::HashSet;
use std::fs;
use std::io::Cursor;
use std::path::Path;
use std::slice;

use super::change::{Action, Change, Splice, State};
use super::draft::Draft;
use super::editor::Editor;
use super::lists::Goal;
use super::tags::Tags;
use super::{Style, Wish, WriteError, disk, times};
use crate::Keyword;
use crate::container::{Container, Problems};
use crate::metadata::MetadataReader;
use crate::metadata::document::Document;
use crate::metadata::xmp::Xmp;

impl MetadataReader {
    /// [`Change::undoing`] for a change to one of `photo`'s files, with regard to the others. When writes are undone out
    /// of order, a sidecar that an earlier one made goes with its last tag, unless the photo needs it.
    ///
    /// # Errors
    ///
    /// As for [`Change::undoing`].
    pub fn undoing(&self, photo: &Path, change: &Change) -> Result<Option<Change>, WriteError> {
        let Some(reverse) = change.undoing()? else { return Ok(None) };
        let is_exact = reverse == change.reversed();
        if is_exact || change.action() != Action::Update || !reverse.added.is_empty() {
            return Ok(Some(reverse));
        }
        let wish = Wish { add: Vec::new(), remove: reverse.removed.clone() };
        let mut planned = self.plan(photo, &wish, Style::Sidecars).into_iter().flat_map(|plan| plan.changes);
        let removal = planned.find(|other| other.path == change.path && other.action() == Action::Remove);
        Ok(removal.or(Some(reverse)))
    }
}

impl Change {
    /// The change that takes this one back, if one is needed. Nothing is written yet.
    ///
    /// A file that is as we left it gets back its bytes and its time, or goes if we made it. One that was edited since
    /// only loses the tags that this change added, and regains those that it removed.
    ///
    /// # Errors
    ///
    /// If the folder or the photo is gone, as on an unplugged drive, or the file cannot be edited any more.
    pub fn undoing(&self) -> Result<Option<Self>, WriteError> {
        let path = &self.path;
        let Some((content, modified)) = disk::read(path)? else {
            let needed = if self.record.is_photo { path } else { disk::folder(path) };
            fs::metadata(needed).map_err(WriteError::io(path))?;
            return Ok((self.action() == Action::Remove).then(|| self.reversed()));
        };
        let is_as_left = State::describes(self.record.after, Some(&content));
        if State::describes(self.record.before, Some(&content)) {
            let is_touched = is_as_left && self.record.before.and_then(|before| before.modified()) != modified;
            return Ok(is_touched.then(|| self.reversed()));
        } else if is_as_left {
            return Ok(Some(self.reversed()));
        }

        let (draft, document) = if self.record.is_photo {
            let container = Container::read(Cursor::new(content))?;
            (Draft::of_jpeg(path, &container)?, Document::embedded(&container, &mut Problems::default()))
        } else {
            let draft = Draft::of_sidecar(path, Some(content), modified)?;
            let document = draft.document()?;
            (draft, document)
        };
        let Some(goal) = self.opposite(&document) else {
            return Ok(None);
        };
        let mut editor = Editor::new(&draft.packet);
        goal.edit(&mut editor)?;
        let change = draft.finish(editor, self.made_all_of(&goal))?;
        Ok(change.map(|change| match modified {
            Some(time) => change.at(times::soon_after(time)),
            None => change,
        }))
    }

    /// Whether the file is there and holds what it did before this change, as after a backup was restored.
    pub fn is_reverted(&self) -> bool {
        disk::read(&self.path)
            .ok()
            .flatten()
            .is_some_and(|(content, _)| State::describes(self.record.before, Some(&content)))
    }

    /// Whether this change made the sidecar, with the very keywords of the user's that `goal` lists.
    fn made_all_of(&self, goal: &Goal) -> bool {
        let content = Splice::apply(&self.record.splices, &[]).filter(|_| self.action() == Action::Create);
        let mut xmp = Xmp::default();
        content.is_some_and(|content| xmp.add(&content).is_ok()) && {
            let mut listed = xmp.ledger().listed;
            listed.retain(|_, (_, claim)| claim.added().is_none());
            listed.keys().eq(goal.ledger.listed.keys())
        }
    }

    /// What `document` should hold without this change's tags, unless there is nothing to do.
    fn opposite(&self, document: &Document) -> Option<Goal> {
        let removed = self.record.removed.iter().filter_map(|(tag, added)| Some((Keyword::parse(tag)?, *added)));
        let wish = Wish { add: removed.collect(), remove: self.added.clone() };
        let is_listed = |keyword: &Keyword| document.ledger.claim(&keyword.identity()).is_some();
        if wish.add.is_empty() && !wish.remove.iter().any(is_listed) {
            return None;
        }
        let mut goal = Tags::new(slice::from_ref(document), &wish, &[]).goals(&[(document, Some(0))]).pop()?;
        // What the user has added since is not repeated in other fields: an undo adds nothing of its own.
        let restored: HashSet<_> = wish.add.iter().map(|(keyword, _)| keyword.identity()).collect();
        let is_known = |identity: &String| restored.contains(identity) || document.ledger.claim(identity).is_some();
        goal.ledger.listed.retain(|identity, _| is_known(identity));
        (goal.keywords, goal.spared) = goal.keywords.into_iter().partition(|keyword| is_known(&keyword.identity()));
        Some(goal)
    }
}
