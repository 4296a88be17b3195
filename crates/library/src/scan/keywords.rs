//! Keeping up with a file's keywords, and noticing those that a person has removed.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::Connection;
use tagwright_photo::metadata::{Added, Metadata};

use crate::catalogue::Sql;
use crate::{Error, Standing, tags, write};

#[derive(Clone, PartialEq)]
struct Row {
    standing: Standing,
    spelling: String,
    places: i64,
    is_ours: bool,
}

/// Says whether anything has changed.
pub fn record(
    db: &Connection,
    file: i64,
    picture: i64,
    metadata: &Metadata,
    respelled: &mut BTreeSet<i64>,
) -> Result<bool, Error> {
    requeue_reverted(db, file, metadata)?;
    let rows = db.rows("SELECT tag, standing, spelling, places, is_ours FROM keywords WHERE file = ?", [file])?;
    let row = |(tag, standing, spelling, places, is_ours)| (tag, Row { standing, spelling, places, is_ours });
    let old: BTreeMap<i64, Row> = rows.into_iter().map(row).collect();
    let sql = "SELECT tag, spelling FROM assignments JOIN tags ON id = tag WHERE file = ? AND state = 'written'";
    let written: BTreeMap<i64, String> = db.rows(sql, [file])?.into_iter().collect();
    let has_lost_sidecar = metadata.sidecars.len() < db.count("SELECT sidecars FROM files WHERE id = ?", [file])?;

    let is_unseen = |tag: i64| {
        let sql = "SELECT count(*) FROM decisions JOIN files USING (picture) WHERE id = ? AND tag = ? AND standing = 'unseen'";
        db.value::<bool>(sql, [file, tag])
    };

    let mut new = BTreeMap::new();
    for found in &metadata.keywords {
        let ((tag, spelled), places) = (tags::id(db, &found.keyword)?, found.origins.len() as i64);
        // A removed keyword comes back when it is put somewhere anew, and not because an old copy of it was touched.
        let stays_removed = old.get(&tag).is_some_and(|old| old.standing == Standing::Removed && places <= old.places);
        // A program that removes a sidecar's last keyword drops the field with it.
        let was_dropped =
            found.perhaps_deleted && !has_lost_sidecar && old.get(&tag).is_some_and(|old| places < old.places);
        let standing = match found.added {
            _ if found.made_by_program => Standing::Program,
            _ if found.probably_deleted || stays_removed || was_dropped => Standing::Removed,
            Some(Added::Unseen) => Standing::Unseen,
            // Another program has dropped our note of it.
            None if written.contains_key(&tag) && is_unseen(tag)? => Standing::Unseen,
            _ => Standing::Keyword,
        };
        respelled.extend((spelled != found.keyword).then_some(tag));
        new.insert(tag, Row { standing, spelling: found.keyword.to_string(), places, is_ours: found.added.is_some() });
    }

    // The silence of a damaged sidecar proves nothing, nor that of one that was left behind in a move.
    let is_damaged = metadata.problems.iter().any(|problem| problem.part != "EXIF");
    let ours = written.iter().map(|(&tag, spelling)| (tag, spelling, Standing::Keyword));
    for (tag, spelling, was) in old.iter().map(|(&tag, old)| (tag, &old.spelling, old.standing)).chain(ours) {
        match was {
            _ if new.contains_key(&tag) => {}
            _ if is_damaged => new.extend(old.get(&tag).map(|old| (tag, old.clone()))),
            Standing::Program => {}
            Standing::Keyword | Standing::Unseen if has_lost_sidecar => {
                db.run(
                    "UPDATE assignments SET state = 'pending' WHERE file = ? AND tag = ? AND state = 'written'",
                    [file, tag],
                )?;
            }
            _ => {
                _ = new.insert(
                    tag,
                    Row { standing: Standing::Removed, spelling: spelling.clone(), places: 0, is_ours: false },
                )
            }
        }
    }
    // A decision that waits to be written is the later word, and a rejection says more than a removal.
    if new.values().any(|row| row.standing == Standing::Removed) {
        let sql = "SELECT tag FROM assignments WHERE file = ? AND state <> 'written'
                   UNION SELECT tag FROM decisions WHERE picture = ? AND standing = 'rejected'";
        let decided: Vec<i64> = db.column(sql, [file, picture])?;
        new.retain(|tag, row| row.standing != Standing::Removed || !decided.contains(tag));
    }

    if new == old {
        return Ok(false);
    }
    db.run("DELETE FROM keywords WHERE file = ?", [file])?;
    for (tag, Row { standing, spelling, places, is_ours }) in new {
        db.run("INSERT INTO keywords VALUES (?, ?, ?, ?, ?, ?)", (file, tag, standing, spelling, places, is_ours))?;
        if standing == Standing::Removed {
            db.run("DELETE FROM assignments WHERE file = ? AND tag = ? AND state = 'written'", [file, tag])?;
        }
    }
    Ok(true)
}

/// Restoring a file from a backup is no verdict on the tags that were written since, so they wait for the next write.
fn requeue_reverted(db: &Connection, file: i64, metadata: &Metadata) -> Result<(), Error> {
    let sql = "SELECT identity, tag FROM assignments JOIN tags ON id = tag WHERE file = ? AND state = 'written'";
    let mut lost: BTreeMap<String, i64> = db.rows(sql, [file])?.into_iter().collect();
    for found in metadata.keywords.iter().filter(|found| !found.probably_deleted) {
        lost.remove(&found.keyword.identity());
    }
    if !lost.is_empty() {
        for tag in write::reverted(db, file)?.iter().filter_map(|tag| lost.get(&tag.identity())) {
            db.run("UPDATE assignments SET state = 'pending' WHERE file = ? AND tag = ?", [file, *tag])?;
            write::forget_places(db, file)?;
        }
    }
    Ok(())
}
