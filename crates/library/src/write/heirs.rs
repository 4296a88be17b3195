//! A photo that was copied and has since been deleted has moved in two steps, so its copy gets its tags.
//!
//! That is settled only by a write. Until then the original may turn up again.

use std::collections::BTreeSet;

use rusqlite::Connection;

use crate::catalogue::{Catalogue, Sql};
use crate::{Error, Library, decisions};

pub struct Heirs<'a> {
    catalogue: &'a Catalogue,
    /// The copies and tags that a dry run only supposes.
    supposed: BTreeSet<(i64, i64)>,
}

impl<'a> Heirs<'a> {
    pub fn find(Library { catalogue, .. }: &'a Library, is_dry_run: bool) -> Result<Self, Error> {
        let sql = "SELECT DISTINCT file FROM assignments JOIN files ON id = file WHERE files.state IN ('missing', 'replaced')";
        let mut supposed = catalogue.read(|db| decisions::heirs(db, &db.column(sql, [])?))?;
        if !is_dry_run && !supposed.is_empty() {
            catalogue.change(|db| hand_on(db, &std::mem::take(&mut supposed)))?;
        }
        Ok(Self { catalogue, supposed })
    }

    /// Reads the catalogue as it is once these files, or all, have the tags that they take over.
    pub fn read<T>(
        &self,
        files: Option<&[i64]>,
        work: impl FnOnce(&Connection) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.supposed.is_empty() {
            return self.catalogue.read(work);
        }
        self.catalogue.rehearse(|db| {
            match files {
                Some(files) => {
                    hand_on(db, files.iter().flat_map(|&file| self.supposed.range((file, 0)..(file + 1, 0))))
                }
                None => hand_on(db, &self.supposed),
            }?;
            work(db)
        })
    }
}

fn hand_on<'a>(db: &Connection, heirs: impl IntoIterator<Item = &'a (i64, i64)>) -> Result<(), Error> {
    heirs.into_iter().try_for_each(|&(heir, tag)| decisions::assign(db, heir, tag))
}
