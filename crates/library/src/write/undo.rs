//! Taking a write back. Its tags stay accepted, and wait for the next.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rusqlite::Connection;
use tagwright_photo::metadata::{Batch, Change, MetadataReader, WriteError};
use tagwright_tagger::Progress;

use super::journal::{self, Noted};
use super::{ATTEMPTS, BATCH, Failure, PhotoChanges, Writing};
use crate::catalogue::Sql;
use crate::photos::MEMBERS;
use crate::{Error, Library, learning};

impl Library {
    /// Takes back the write of this number, or else the last that stands. `each` hears of every photo.
    pub fn undo(&self, number: Option<i64>, mut each: impl FnMut(PhotoChanges)) -> Result<Writing, Error> {
        let _turn = self.take_turn()?;
        self.recover()?;
        let sql = "UPDATE writes SET state = 'undoing' WHERE id = (
                       SELECT max(id) FROM writes WHERE state <> 'undone' AND id = coalesce(?, id)) RETURNING id";
        let Some(number) = self.catalogue.change(|db| db.column::<i64>(sql, [number]))?.pop() else {
            return number.map_or(Ok(Writing::default()), |number| Err(Error::NoWrite(number)));
        };
        let changes = self.catalogue.read(|db| journal::changes(db, "write = ?", [number]))?;
        let mut photos = BTreeMap::<PathBuf, Vec<Noted>>::new();
        changes.into_iter().for_each(|noted| photos.entry(noted.photo.clone()).or_default().push(noted));
        let (photos, mut writing) = (Vec::from_iter(photos), Writing { number: Some(number), ..Writing::default() });

        let reader = MetadataReader::default();
        for (batch, some) in photos.chunks(BATCH).enumerate() {
            // First, lest a scan after an interruption take the missing tags for a person's removals.
            let present: Vec<_> = some.par_iter().map(|(photo, _)| keywords_of(&reader, photo)).collect();
            self.catalogue.change(|db| {
                let of_photo = |((_, changes), own): (&(_, Vec<_>), &Option<_>)| {
                    changes.iter().try_for_each(|noted| mark_unwritten(db, noted, own.as_ref()))
                };
                some.iter().zip(&present).try_for_each(of_photo)
            })?;
            let files = Batch::default();
            let outcomes: Vec<_> = some.par_iter().map(|(_, changes)| take_back(&reader, &files, changes)).collect();
            // The files must be on disk before the journal lets go of them.
            drop(files);
            self.catalogue.change(|db| {
                let mut all = some
                    .iter()
                    .zip(&outcomes)
                    .flat_map(|((_, changes), outcome)| changes.iter().zip(std::iter::repeat(outcome)));
                all.try_for_each(|(noted, outcome)| journal::close(db, noted.id, outcome.is_err()))
            })?;
            some.iter()
                .zip(outcomes)
                .filter_map(|((path, _), outcome)| writing.count(path, outcome))
                .for_each(&mut each);
            self.tell(Progress::Counted { things: "photos", done: batch * BATCH + some.len(), total: photos.len() });
        }
        if writing.failed == 0 {
            self.catalogue.change(|db| db.run("UPDATE writes SET state = 'undone' WHERE id = ?", [number]))?;
        }
        Ok(writing)
    }
}

/// One at a time, since a write that was resumed may have changed a file twice.
fn take_back(reader: &MetadataReader, files: &Batch, changes: &[Noted]) -> Result<Vec<Change>, Failure> {
    let mut done = Vec::new();
    for Noted { file, photo, change, orphan, .. } in changes {
        if file.is_some() && !photo.exists() && !change.path.exists() {
            return Err(Failure::Absent);
        }
        let mut change = change.clone();
        for path in [change.path.clone()].into_iter().chain(orphan.clone()) {
            change.path = path;
            let attempt = || {
                let reverse = reader.undoing(photo, &change)?;
                files.apply(reverse.as_slice()).map(|()| reverse)
            };
            let settled =
                (1..ATTEMPTS).map(|_| attempt()).find(|outcome| !matches!(outcome, Err(WriteError::Changed { .. })));
            done.extend(settled.unwrap_or_else(attempt)?);
        }
    }
    Ok(done)
}

/// The identities of a photo's keywords, if all its files can be read.
fn keywords_of(reader: &MetadataReader, photo: &Path) -> Option<HashSet<String>> {
    let metadata = reader.read(photo).ok().filter(|metadata| metadata.problems.iter().next().is_none())?;
    Some(
        metadata
            .keywords
            .iter()
            .filter(|found| !found.probably_deleted)
            .map(|found| found.keyword.identity())
            .collect(),
    )
}

/// A tag that a person has removed since stays marked as written, so the next scan sees the removal.
fn mark_unwritten(
    db: &Connection,
    Noted { id, file, photo, change, .. }: &Noted,
    present: Option<&HashSet<String>>,
) -> Result<(), Error> {
    db.run("UPDATE changes SET is_open = 1 WHERE id = ?", [id])?;
    let Some(file) = file.filter(|_| photo.exists()) else { return Ok(()) };
    let own = format!("file IN ({MEMBERS}) AND tag IN (SELECT id FROM tags WHERE identity = ?2)");
    let present = present.filter(|_| change.path.exists());
    for tag in change.added.iter().filter(|tag| present.is_none_or(|present| present.contains(&tag.identity()))) {
        let values = (file, tag.identity());
        db.run(&format!("UPDATE assignments SET state = 'pending' WHERE state = 'written' AND {own}"), values.clone())?;
        if db.run(&format!("DELETE FROM keywords WHERE is_ours AND standing <> 'removed' AND {own}"), values)? > 0 {
            learning::note_file(db, file)?;
        }
    }
    forget_places(db, file)?;
    db.run(&format!("UPDATE files SET due = due + 1, stamp = NULL, sidecars = 0 WHERE id IN ({MEMBERS})"), [file])
        .map(drop)
}

/// A write repeats a photo's keywords in more places. When it is taken back, a scan must not see removals in that.
pub fn forget_places(db: &Connection, file: i64) -> Result<(), Error> {
    db.run(&format!("UPDATE keywords SET places = 0 WHERE standing <> 'removed' AND file IN ({MEMBERS})"), [file])
        .map(drop)
}
