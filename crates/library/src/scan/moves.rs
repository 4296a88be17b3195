//! Telling a move from a copy. A moved file keeps the tags that wait to be written to it, and a copy gets none.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use rusqlite::Connection;
use tagwright_photo::{PhotoId, Stamp, device_of};

use super::survey::Survey;
use crate::Error;
use crate::catalogue::Sql;
use crate::paths::Stored;

pub struct Moves<'a> {
    /// The paths that may hold another picture by now.
    changed: HashSet<&'a Path>,
    /// The same by their inodes, each of which may be the very file that has moved.
    inodes: HashMap<i64, &'a Path>,
    /// Looked for once for each picture, however many copies it has.
    vacated: HashMap<PhotoId, Vacated>,
    pub moved: HashSet<i64>,
}

/// The catalogue's files of one picture that are no longer at their paths.
#[derive(Default)]
struct Vacated {
    /// Those whose drive is there.
    by_inode: HashMap<i64, i64>,
    /// The others, by inode and stamp, since a backup drive may have the same inodes.
    away: HashMap<(i64, Option<i64>), i64>,
    /// The first kind again, each with its inode, in case that is gone: saving or a move to another drive does so.
    spare: BTreeMap<i64, i64>,
}

impl<'a> Moves<'a> {
    pub fn new(survey: &'a Survey) -> Self {
        let changed = survey.changed.iter().map(|file| file.path.as_path()).collect();
        let inodes =
            survey.changed.iter().filter_map(|file| Some((file.stamp?.inode as i64, file.path.as_path()))).collect();
        Self { changed, inodes, vacated: HashMap::new(), moved: HashSet::new() }
    }

    /// The file in the catalogue that has moved to where this picture was just found.
    pub fn origin(&mut self, db: &Connection, identity: PhotoId, stamp: Option<Stamp>) -> Result<Option<i64>, Error> {
        let vacated = match self.vacated.entry(identity) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Vacated::find(db, identity, &self.changed)?),
        };
        let same_inode = stamp.and_then(|stamp| {
            let by_stamp = || vacated.away.remove(&(stamp.inode as i64, Some(stamp.hash as i64)));
            vacated.by_inode.remove(&(stamp.inode as i64)).or_else(by_stamp)
        });
        // A file system gives a freed inode to the next file, so the number alone proves nothing.
        let lives_on = |inode| self.inodes.get(&inode).is_some_and(|path| PhotoId::read(path).ok() == Some(identity));
        let spare = std::iter::from_fn(|| vacated.spare.pop_first());
        let mut origins = same_inode.into_iter().chain(spare.filter(|&(_, inode)| !lives_on(inode)).map(|(id, _)| id));
        Ok(origins.find(|&id| self.moved.insert(id)))
    }
}

impl Vacated {
    fn find(db: &Connection, identity: PhotoId, changed: &HashSet<&Path>) -> Result<Self, Error> {
        let sql =
            "SELECT id, path, state = 'replaced', device, coalesce(inode, 0), stamp FROM files WHERE identity = ?";
        let rows: Vec<(_, _, bool, _, _, _)> = db.rows(sql, [identity.to_bytes()])?;
        let mut vacated = Self::default();
        for (id, Stored(path), is_replaced, device, inode, stamp) in rows {
            let holds_another = || changed.contains(&*path) && PhotoId::read(&path).is_ok_and(|now| now != identity);
            if !is_replaced && path.exists() && !holds_another() {
                continue;
            }
            if drive_at(&path) == device {
                vacated.by_inode.insert(inode, id);
                vacated.spare.insert(id, inode);
            } else {
                vacated.away.insert((inode, stamp), id);
            }
        }
        Ok(vacated)
    }
}

/// The drive that has this path, or else the nearest folder above it.
fn drive_at(path: &Path) -> Option<i64> {
    path.ancestors().find_map(|folder| Some(device_of(folder).ok()? as i64))
}
