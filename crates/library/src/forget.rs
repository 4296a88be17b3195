//! Taking photos out of the catalogue. Their files are not touched.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use tagwright_photo::PhotoId;

use crate::catalogue::Sql;
use crate::paths::{self, WITHIN};
use crate::{Error, Library, decisions, exchange, learning, pictures};

/// What [`Library::forget`] did.
#[derive(Clone, Debug)]
pub struct Forgotten {
    /// How many files left the catalogue.
    pub files: usize,
    /// Their keywords and decisions, in a file that [`Library::import`] reads.
    pub backup: PathBuf,
}

impl Library {
    /// Removes the photos at or beneath these paths, after a backup of what was decided about them.
    pub fn forget(&self, paths: &[PathBuf]) -> Result<Forgotten, Error> {
        let _turn = self.take_turn()?;
        let paths = paths.iter().map(|path| self.locate(path)).collect::<Result<Vec<_>, _>>()?;
        let backup = self.catalogue.backup_path("forgotten.jsonl")?;
        let (files, gone) = self.catalogue.change(|db| {
            let mut files = BTreeSet::<(i64, Option<i64>)>::new();
            let replaced = WITHIN.replace("<>", "=");
            for bounds in paths.iter().map(|path| paths::bounds(path)) {
                let sql = format!(
                    "SELECT id, picture FROM files WHERE {WITHIN} UNION SELECT id, picture FROM files WHERE {replaced}
                     UNION SELECT id, picture FROM files WHERE (picture, photo) IN (SELECT picture, photo FROM files WHERE {WITHIN})"
                );
                files.extend(db.rows::<(i64, Option<i64>)>(&sql, bounds.clone())?);
                db.run("DELETE FROM folders WHERE path = ?1 OR path >= ?2 AND path < ?3", bounds)?;
            }
            let heirs = decisions::heirs(db, &Vec::from_iter(files.iter().map(|file| file.0)))?;
            heirs.into_iter().try_for_each(|(heir, tag)| decisions::assign(db, heir, tag))?;
            let mut saved = BufWriter::new(File::create_new(&backup).map_err(Error::writing(&backup))?);
            for &(file, _) in &files {
                if let Some(photo) = exchange::export(db, file)? {
                    writeln!(saved, "{}", serde_json::json!(photo)).map_err(Error::writing(&backup))?;
                }
                db.run("DELETE FROM files WHERE id = ?", [file])?;
            }
            saved.flush().and_then(|()| saved.get_ref().sync_all()).map_err(Error::writing(&backup))?;
            let held = Vec::from_iter(files.iter().filter_map(|file| file.1));
            pictures::remove_unused(db, &held)?;
            let sql = "SELECT identity FROM pictures WHERE id IN (SELECT value FROM json_each(?))
                       AND NOT EXISTS (SELECT 1 FROM files WHERE picture = pictures.id)";
            let gone = db.column(sql, [format!("{held:?}")])?;
            learning::start_over(db)?;
            Ok((files.len(), gone))
        })?;
        self.remove_models();
        gone.into_iter().for_each(|identity| self.remove_thumbnails(PhotoId::from_bytes(identity)));
        Ok(Forgotten { files, backup })
    }
}
