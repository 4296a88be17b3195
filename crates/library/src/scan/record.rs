//! Putting what was read in the catalogue, so that each file keeps what was decided about it.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use rusqlite::{Connection, params};
use tagwright_photo::PhotoId;
use tagwright_photo::container::Fault;
use tagwright_tagger::Circumstances;
use tagwright_vision::dot;

use super::moves::Moves;
use super::read::{Read, Reading};
use super::survey::{Changed, Survey};
use super::{Scan, keywords};
use crate::catalogue::Sql;
use crate::filter::words;
use crate::period::day_number;
use crate::{Error, learning, paths, photos, pictures, tags};

/// From this cosine on, a new picture at an old one's path is an edit of it.
const EDITED: f32 = 0.9;

pub struct Recorder<'a> {
    scan: &'a mut Scan,
    moves: Moves<'a>,
    /// The replaced files whose decisions an edit has taken over.
    edited: Vec<i64>,
    /// The tags that were met in another spelling than the library's.
    respelled: BTreeSet<i64>,
}

impl<'a> Recorder<'a> {
    pub fn new(survey: &'a Survey, scan: &'a mut Scan) -> Self {
        Self { scan, moves: Moves::new(survey), edited: Vec::new(), respelled: BTreeSet::new() }
    }

    pub fn record_all<'f>(
        &mut self,
        db: &Connection,
        readings: impl Iterator<Item = Reading<'f>>,
    ) -> Result<(), Error> {
        for Reading { file, outcome } in readings {
            match outcome {
                Ok(read) => self.record(db, file, &read)?,
                Err(cause) => {
                    self.scan.failed += 1;
                    let sql = "INSERT INTO files (path, state, problem) VALUES (?1, 'failed', ?2)
                               ON CONFLICT DO UPDATE SET state = 'failed', problem = ?2, stamp = NULL";
                    db.run(sql, (paths::bytes(&file.path), cause.to_string()))?;
                }
            }
        }
        Ok(())
    }

    /// Drops the replaced files that hold no decision any more. Gives the files that have moved.
    pub fn finish(self, db: &Connection) -> Result<HashSet<i64>, Error> {
        let sql = "DELETE FROM files WHERE state = 'replaced' AND (id IN (SELECT value FROM json_each(?))
                   OR NOT EXISTS (SELECT 1 FROM decisions WHERE picture = files.picture)) RETURNING picture";
        let pictures =
            Vec::from_iter(db.column::<Option<i64>>(sql, [format!("{:?}", self.edited)])?.into_iter().flatten());
        pictures.iter().try_for_each(|&picture| learning::note_change(db, picture))?;
        pictures::remove_unused(db, &pictures)?;
        for tag in self.respelled {
            if tags::respell(db, tag)? {
                learning::start_over(db)?;
            }
        }
        Ok(self.moves.moved)
    }

    fn record(&mut self, db: &Connection, file: &Changed, read: &Read) -> Result<(), Error> {
        let picture = pictures::id(db, read.picture)?;
        if let Some(sighting) = &read.sighting {
            sighting.save(db, picture)?;
            self.scan.encoded += 1;
        }
        let id = self.place(db, file, read, picture)?;
        let (earlier, circumstances) =
            (db.value("SELECT picture FROM files WHERE id = ?", [id])?, photos::circumstances(db, id)?);
        // A RAW has met its JPEG, or lost it.
        if let Some(earlier) = Option::filter(earlier, |&earlier| earlier != picture) {
            if read.picture == read.identity {
                // What was decided while they were one photo is the later word.
                db.run(
                    "DELETE FROM decisions WHERE picture = ? AND tag IN (SELECT tag FROM decisions WHERE picture = ?)",
                    [picture, earlier],
                )?;
            }
            inherit_decisions(db, earlier, picture)?;
        }
        let has_new_keywords = keywords::record(db, id, picture, &read.metadata, &mut self.respelled)?;
        record_facts(db, id, file, read, picture)?;
        let is_taught = || db.value("SELECT EXISTS (SELECT 1 FROM marks WHERE file = ?)", [id]);
        if has_new_keywords
            || (earlier != Some(picture) || circumstances != photos::circumstances(db, id)?) && is_taught()?
        {
            learning::note_change(db, picture)?;
        }
        Ok(())
    }

    /// The catalogue's file for this path: the one that was there, one that has moved there, or a new one.
    fn place(&mut self, db: &Connection, file: &Changed, read: &Read, picture: i64) -> Result<i64, Error> {
        let path = paths::bytes(&file.path);
        let sql = "SELECT id, identity, picture FROM files WHERE path = ? AND state <> 'replaced'";
        let there = db.first::<(i64, Option<_>, Option<i64>)>(sql, [path])?;
        let there = there.map(|(id, identity, picture)| (id, identity.map(PhotoId::from_bytes), picture));
        if let Some((id, Some(identity), _)) = there
            && identity == read.identity
        {
            self.scan.changed += 1;
            return Ok(id);
        }
        if let Some((id, ..)) = there {
            db.run("UPDATE files SET state = 'replaced' WHERE id = ?", [id])?;
        }
        if let Some(id) = self.moves.origin(db, read.identity, file.stamp)? {
            self.scan.moved += 1;
            return Ok(id);
        }
        let id = db.value("INSERT INTO files (path, state) VALUES (?, 'online') RETURNING id", [path])?;
        match there {
            Some((old, Some(identity), Some(earlier)))
                if identity.has_pixels_of(read.identity) || is_edit(db, earlier, picture)? =>
            {
                self.scan.changed += 1;
                self.edited.push(old);
                inherit_decisions(db, earlier, picture)?;
                db.run("INSERT INTO assignments SELECT ?, tag, state FROM assignments WHERE file = ?", [id, old])?;
                let sql = "INSERT INTO keywords SELECT ?, tag, standing, spelling, places, is_ours FROM keywords WHERE file = ? AND standing = 'removed'";
                db.run(sql, [id, old])?;
                // An editor that drops our keywords as it saves has not been told to.
                db.run("UPDATE assignments SET state = 'pending' WHERE file = ? AND state = 'written'", [id])?;
            }
            _ => self.scan.new += 1,
        }
        Ok(id)
    }
}

fn is_edit(db: &Connection, earlier: i64, later: i64) -> Result<bool, Error> {
    let both = pictures::evidence(db, earlier)?.zip(pictures::evidence(db, later)?);
    Ok(both.is_some_and(|((earlier, _), (later, _))| dot(&earlier.whole(), &later.whole()) >= EDITED))
}

fn inherit_decisions(db: &Connection, from: i64, to: i64) -> Result<(), Error> {
    db.run("INSERT OR IGNORE INTO decisions SELECT ?, tag, standing FROM decisions WHERE picture = ?", [to, from])?;
    learning::note_change(db, from)
}

fn record_facts(db: &Connection, id: i64, file: &Changed, read: &Read, picture: i64) -> Result<(), Error> {
    let (Read { metadata, identity, .. }, Changed { path, stamp }) = (read, file);
    let Circumstances { taken, gps, camera: model, exposure, .. } = Circumstances::of(metadata);
    let lead = metadata.files.first().unwrap_or(path);
    let (place, camera) =
        (metadata.place().map(|place| place.to_string()), metadata.camera.as_ref().map(ToString::to_string));
    let problems = Vec::from_iter(metadata.problems.iter().map(ToString::to_string));
    // What could not be read is tried again.
    let is_whole = !metadata.problems.iter().any(|problem| matches!(problem.fault, Fault::Unreadable(_)));
    let sql = "UPDATE files SET path = ?, state = 'online', problem = ?, identity = ?, picture = ?, photo = ?, is_lead = ?,
                   stamp = ?, device = ?, inode = ?, sidecars = ?, taken = ?, day = ?, latitude = ?, longitude = ?, place = ?,
                   place_words = ?, camera = ?, camera_words = ?, model = ?, seconds = ?, focal_length = ?,
                   due = due + EXISTS (SELECT 1 FROM assignments WHERE file = files.id
                                       UNION ALL SELECT 1 FROM keywords WHERE file = files.id AND is_ours)
               WHERE id = ?";
    let values = params![
        paths::bytes(path),
        (!problems.is_empty()).then(|| problems.join("; ")),
        identity.to_bytes(),
        picture,
        photo_key(lead),
        lead == path,
        stamp.filter(|_| is_whole).map(|stamp| stamp.hash as i64),
        stamp.map(|stamp| stamp.device as i64),
        stamp.map(|stamp| stamp.inode as i64),
        metadata.sidecars.len() as i64,
        taken.map(|taken| taken.to_string()),
        taken.map(|taken| day_number(taken.local.date())),
        gps.map(|gps| gps.latitude),
        gps.map(|gps| gps.longitude),
        place,
        place.as_deref().map(words),
        camera,
        camera.as_deref().map(words),
        model,
        exposure.and_then(|exposure| exposure.seconds),
        exposure.and_then(|exposure| exposure.focal_length_mm),
        id,
    ];
    db.run(sql, values).map(drop)
}

/// What the files of one photo share, whichever is recorded first.
fn photo_key(lead: &Path) -> i64 {
    let hash = blake3::hash(paths::bytes(lead));
    i64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at]))
}
