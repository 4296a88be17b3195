//! Bringing the catalogue up to date with folders, which are only read.
//!
//! A [`survey`] finds what has changed without opening a photo. Workers [`read`] those files, and each
//! [`record`] is committed within seconds, so a scan that is interrupted goes on where it was.

mod keywords;
mod moves;
mod read;
mod record;
mod survey;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Serialize;
use tagwright_tagger::{Progress, map_in_order};
use tagwright_vision::Speed;
use utoipa::ToSchema;

use crate::catalogue::{self, Sql};
use crate::paths::{self, WITHIN};
use crate::{Error, Library};
use read::{Reader, Reading};
use record::Recorder;

/// What an interruption may cost, against how often the disk is waited for.
const COMMIT_EVERY: Duration = Duration::from_secs(1);

/// What a scan found, in files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Scan {
    /// Not in the catalogue before.
    pub new: usize,
    /// Known from another path, where they no longer are.
    pub moved: usize,
    /// Read again, since they or their sidecars have changed.
    pub changed: usize,
    /// Not opened.
    pub unchanged: usize,
    /// Could not be read.
    pub failed: usize,
    /// Out of reach, with their folder.
    pub offline: usize,
    /// Gone from their folder.
    pub missing: usize,
    /// No photos.
    pub skipped: usize,
    /// The pictures that had to be encoded.
    pub encoded: usize,
}

impl Library {
    /// Scans these folders or photos. The first scan decides the speed for good.
    pub fn scan(&self, paths: &[PathBuf], speed: Option<Speed>) -> Result<Scan, Error> {
        let _turn = self.take_turn()?;
        let speed = self.speed_for(speed)?;
        let (mut scan, known) = (Scan::default(), self.folders()?);
        let roots = self.catalogue.read(|db| {
            let root = |path: &PathBuf| Ok(paths::find(db, path)?.unwrap_or_else(|| paths::resolved(path)));
            Ok(paths::outermost(paths.iter().map(root).collect::<Result<Vec<_>, Error>>()?))
        })?;
        for folder in roots.iter().filter(|root| root.is_dir() && !known.iter().any(|known| root.starts_with(known))) {
            self.catalogue.change(|db| db.run("INSERT OR IGNORE INTO folders VALUES (?)", [paths::bytes(folder)]))?;
        }
        let leads = self.scan_roots(&roots, speed, &mut scan)?;
        // A RAW that was named by itself is seen through its JPEG.
        let others = Vec::from_iter(leads.into_iter().filter(|lead| roots.binary_search(lead).is_err()));
        self.scan_roots(&others, speed, &mut scan)?;
        self.drop_vacated(&known)?;
        Ok(scan)
    }

    /// A folder that is gone, and all of whose photos have turned up elsewhere, was moved.
    fn drop_vacated(&self, folders: &[PathBuf]) -> Result<(), Error> {
        let sql = format!("DELETE FROM folders WHERE path = ?1 AND NOT EXISTS (SELECT 1 FROM files WHERE {WITHIN})");
        for folder in folders.iter().filter(|folder| !folder.exists()) {
            self.catalogue.change(|db| db.run(&sql, paths::bounds(folder)))?;
        }
        Ok(())
    }

    /// Gives the first files of those roots that are twins.
    fn scan_roots(&self, roots: &[PathBuf], speed: Speed, scan: &mut Scan) -> Result<Vec<PathBuf>, Error> {
        let survey = self.survey(roots, scan)?;
        let (mut leads, total) = (Vec::new(), survey.changed.len());
        if total == 0 {
            survey.count_absent(scan, &Default::default());
            return Ok(leads);
        }
        let (reader, mut recorder) = (Reader::new(self, speed)?, Recorder::new(&survey, scan));
        let threads = NonZeroUsize::new(rayon::current_num_threads()).unwrap_or(NonZeroUsize::MIN);
        let read = |(turn, file)| reader.read(turn, file);
        map_in_order(threads, survey.changed.iter().enumerate(), read, |readings| {
            let (mut batch, mut since) = (Vec::new(), Instant::now());
            for (done, reading) in (1..).zip(readings) {
                let Some(reading) = reading else { break };
                self.tell(Progress::Counted { things: "photos", done, total });
                self.report(&reading);
                leads.extend(reading.lead().filter(|_| roots.binary_search(&reading.file.path).is_ok()));
                batch.push(reading);
                if since.elapsed() >= COMMIT_EVERY || done == total {
                    self.catalogue.change(|db| {
                        catalogue::set(db, "speed", speed.name())?;
                        recorder.record_all(db, batch.drain(..))
                    })?;
                    since = Instant::now();
                }
            }
            Ok::<_, Error>(())
        })??;
        reader.finish()?;
        let moved = self.catalogue.change(|db| recorder.finish(db))?;
        survey.count_absent(scan, &moved);
        Ok(leads)
    }

    fn report(&self, Reading { file, outcome }: &Reading) {
        match outcome {
            Ok(read) => read.metadata.problems.iter().for_each(|problem| {
                self.tell(Progress::Warning(&format!("{}: {problem}", file.path.display())));
            }),
            Err(cause) => self.tell(Progress::Skipped { path: &file.path, cause }),
        }
    }
}
