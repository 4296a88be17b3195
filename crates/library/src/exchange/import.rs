//! Reading decisions from an export, or from a spreadsheet with the columns `path`, `tag` and `status`.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry as Slot;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde::Deserialize;
use tagwright_photo::{Keyword, PhotoId};
use tagwright_tagger::{Progress, table};

use super::{export, unguarded};
use crate::catalogue::Sql;
use crate::{Attention, Decision, Effect, Error, Library, Standing, Verdict, decisions, learning, paths, photos, tags};

const COLUMNS: [&str; 6] = ["path", "tag", "status", "hierarchy", "id", "inherited"];
/// How many of them, from the first, a table must have.
const REQUIRED: usize = 3;

/// What an import did.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Imported {
    /// The decisions that are now in the catalogue.
    pub decisions: usize,
    /// Those left out: keywords that were removed since, removals of tags that were decided on since, and unseen tags
    /// that a bulk decision could not make.
    pub overruled: usize,
    /// The photos that it does not have.
    pub unknown: usize,
    /// The decisions that replaced a person's opposite one.
    pub reversed: usize,
    /// If there are any, the file that brings the replaced ones back when it is imported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backup: Option<String>,
}

/// One photo's decisions in a file.
struct Entry {
    path: String,
    id: Option<PhotoId>,
    /// Each with whether it is inherited.
    tags: Vec<(String, Standing, bool)>,
}

impl Library {
    /// Takes in the decisions in a file of JSON Lines or CSV, all or none. Keywords are left to `scan`.
    pub fn import(&self, path: &Path) -> Result<Imported, Error> {
        let read = || {
            let text = table::read_text(path).map_err(|cause| cause.to_string())?;
            if text.trim_start().starts_with('{') { json_lines(&text) } else { spreadsheet(&text) }
        };
        let entries = read().map_err(|cause| Error::Import { path: path.into(), cause })?;
        let (folder, mut imported) = (path.parent().unwrap_or(path), Imported::default());
        self.catalogue.change(|db| {
            let mut replaced = BTreeMap::new();
            for entry in entries.iter().filter(|entry| !entry.tags.is_empty()) {
                let Some((file, picture, is_that_copy)) = entry.find(db, folder)? else {
                    imported.unknown += 1;
                    self.tell(Progress::Warning(&Error::NotScanned(PathBuf::from(&entry.path)).to_string()));
                    continue;
                };
                for &(ref tag, standing, is_inherited) in &entry.tags {
                    if reverses(db, file, picture, tag, standing)? {
                        imported.reversed += 1;
                        if let Slot::Vacant(slot) = replaced.entry(picture) {
                            slot.insert(exported_copies(db, picture)?);
                        }
                    }
                    let is_taken = take_in(db, file, picture, tag, standing, is_that_copy && !is_inherited)?;
                    *(if is_taken { &mut imported.decisions } else { &mut imported.overruled }) += 1;
                }
            }
            if !replaced.is_empty() {
                let backup = self.catalogue.backup_path("reversed.jsonl")?;
                let save = |mut file: File| {
                    file.write_all(String::from_iter(replaced.into_values()).as_bytes())?;
                    file.sync_all()
                };
                File::create_new(&backup).and_then(save).map_err(Error::writing(&backup))?;
                imported.backup = Some(backup.display().to_string());
            }
            Ok(())
        })?;
        Ok(imported)
    }
}

/// Whether taking this in would replace a person's opposite decision.
fn reverses(db: &Connection, photo: i64, picture: i64, tag: &str, standing: Standing) -> Result<bool, Error> {
    let opposite = match standing {
        Standing::Accepted => Standing::Rejected,
        Standing::Rejected => Standing::Accepted,
        _ => return Ok(false),
    };
    let sql =
        "SELECT count(*) FROM decisions d JOIN tags ON id = tag WHERE picture = ? AND identity = ? AND standing = ?
               AND NOT EXISTS (SELECT 1 FROM keywords k WHERE file = ? AND k.tag = d.tag AND k.standing = 'removed')";
    db.value(sql, (picture, tags::resolve(db, photo, tag)?.identity(), opposite, photo))
}

/// JSON Lines for every copy of a picture, since each says for itself which tags are written to it.
fn exported_copies(db: &Connection, picture: i64) -> Result<String, Error> {
    let files: Vec<i64> = db.column("SELECT id FROM photos WHERE picture = ?", [picture])?;
    let copies = files.into_iter().filter_map(|file| export(db, file).transpose());
    copies.map(|copy| Ok(format!("{}\n", serde_json::json!(copy?)))).collect()
}

/// Says whether it was taken. A file may be older than a removal, so it brings back no removed keyword. It may
/// be older than a decision, so it removes no tag that has one.
fn take_in(
    db: &Connection,
    photo: i64,
    picture: i64,
    tag: &str,
    standing: Standing,
    is_own: bool,
) -> Result<bool, Error> {
    let (id, keyword) = tags::id(db, &tags::resolve(db, photo, tag)?)?;
    let sql = "SELECT count(*) FROM keywords WHERE file = ? AND tag = ? AND standing = 'removed'";
    let is_decided = "SELECT EXISTS (SELECT 1 FROM assignments WHERE file = ?1 AND tag = ?2 AND state <> 'withdrawn')
                      OR EXISTS (SELECT 1 FROM decisions WHERE picture = ?3 AND tag = ?2 AND standing = 'rejected')";
    let (verdict, attention) = match standing {
        Standing::Removed if db.value(is_decided, [photo, id, picture])? => return Ok(false),
        Standing::Removed => {
            db.run(
                "INSERT OR IGNORE INTO keywords VALUES (?, ?, 'removed', ?, 0, 0)",
                (photo, id, keyword.to_string()),
            )?;
            return learning::note_change(db, picture).map(|()| true);
        }
        Standing::Rejected => (Verdict::Reject, Attention::Seen),
        _ if db.value(sql, [photo, id])? => return Ok(false),
        Standing::Unseen => (Verdict::Accept, Attention::Unseen),
        _ => (Verdict::Accept, Attention::Seen),
    };
    let decided =
        decisions::decide(db, &Decision { photo, tag: tag.into(), verdict: Some(verdict) }, attention, is_own)?;
    Ok(matches!(decided.effect, Effect::Made | Effect::KeywordStays))
}

impl Entry {
    /// Its file and picture, by path or else by content, and whether it is surely the copy that is meant.
    fn find(&self, db: &Connection, folder: &Path) -> Result<Option<(i64, i64, bool)>, Error> {
        let id = self.id.map(PhotoId::to_bytes);
        let paths = [folder.join(&self.path), folder.join(self.path.replace('\\', "/")), PathBuf::from(&self.path)];
        for path in paths.iter().flat_map(|path| paths::spellings(path)) {
            let sql = "SELECT id, picture, 1 FROM photos WHERE id = ? AND identity = coalesce(?, identity)";
            if let Some(found) = db.first(sql, (photos::lead_at(db, &path)?, id))? {
                return Ok(Some(found));
            }
        }
        // Of several copies, the one that has kept its name.
        let copies: Vec<(i64, i64, paths::Stored)> =
            db.rows("SELECT id, picture, path FROM photos WHERE identity = ? LIMIT 100", [id])?;
        let name = self.path.rsplit(['/', '\\']).next().map(std::ffi::OsStr::new);
        Ok(match Vec::from_iter(copies.iter().filter(|copy| copies.len() == 1 || copy.2.0.file_name() == name))[..] {
            [&(file, picture, _)] => Some((file, picture, true)),
            _ => copies.first().map(|&(file, picture, _)| (file, picture, false)),
        })
    }

    fn new(path: &str, id: &str) -> Result<Self, String> {
        let id = (!id.is_empty())
            .then(|| id.parse().map_err(|_| format!("has {id:?} as its id, not 32 hexadecimal digits")));
        Ok(Self { path: path.into(), id: id.transpose()?, tags: Vec::new() })
    }

    fn add(&mut self, tag: String, status: &str, is_inherited: bool) -> Result<(), String> {
        let standing = match status.to_lowercase().as_str() {
            "accept" => Standing::Accepted,
            "reject" => Standing::Rejected,
            other => other.parse().map_err(|_| format!("has {status:?} as its status. Write accepted or rejected"))?,
        };
        if !matches!(standing, Standing::Keyword | Standing::Program) {
            tags::parse(&tag).map_err(|error| format!("has a bad tag: {error}"))?;
            self.tags.push((tag, standing, is_inherited));
        }
        Ok(())
    }
}

fn json_lines(text: &str) -> Result<Vec<Entry>, String> {
    #[derive(Deserialize)]
    struct Photo {
        path: String,
        #[serde(default)]
        id: String,
        tags: Vec<Tag>,
    }
    #[derive(Deserialize)]
    struct Tag {
        tag: String,
        hierarchy: Option<Vec<String>>,
        status: String,
        #[serde(default)]
        inherited: bool,
    }
    let entry = |line: &str| {
        let photo: Photo =
            serde_json::from_str(line).map_err(|error| format!("is not a photo as `export` writes it: {error}"))?;
        let mut entry = Entry::new(&photo.path, &photo.id)?;
        for Tag { tag, hierarchy, status, inherited } in photo.tags {
            entry.add(hierarchy.map_or(tag, |levels| whole(&levels.join("|"))), &status, inherited)?;
        }
        Ok(entry)
    };
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    lines.map(|(number, line)| entry(line).map_err(|cause: String| format!("line {number} {cause}"))).collect()
}

fn spreadsheet(text: &str) -> Result<Vec<Entry>, String> {
    let mut entries = Vec::<Entry>::new();
    for row in table::rows(text, COLUMNS, REQUIRED).map_err(|cause| cause.to_string())? {
        let (line, cells) = row.map_err(|cause| cause.to_string())?;
        let [path, tag, status, hierarchy, id, inherited] = cells.each_ref().map(|cell| unguarded(cell));
        let mut add = || {
            let entry = Entry::new(path, id)?;
            if entries.last().is_none_or(|last| (&last.path, last.id) != (&entry.path, entry.id)) {
                entries.push(entry);
            }
            // A tag that was typed over its old path is what is meant.
            let is_its_path = Keyword::parse(hierarchy)
                .is_some_and(|path| tag.is_empty() || Keyword::fold(path.name()) == Keyword::fold(tag));
            let tag = if is_its_path { whole(hierarchy) } else { tag.into() };
            let entry = entries.last_mut().filter(|_| !(tag.is_empty() && status.is_empty()));
            entry.map_or(Ok(()), |entry| {
                entry.add(tag, status, ["yes", "true", "1"].contains(&&*inherited.to_lowercase()))
            })
        };
        add().map_err(|cause| format!("line {line} {cause}"))?;
    }
    Ok(entries)
}

/// A path that is taken as it stands, even if it has one level.
fn whole(path: &str) -> String {
    format!("{}{path}", Keyword::SEPARATOR)
}
