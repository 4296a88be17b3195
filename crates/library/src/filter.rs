//! Which photos are looked at.

use std::path::PathBuf;

use rusqlite::Connection;
use rusqlite::types::Value;
use tagwright_photo::Keyword;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::period::day_number;
use crate::{Error, Period, paths, tags};

/// Whether the file `f` is in the view `tagged`, which SQLite would work out for every tag of every photo.
pub(crate) const IS_TAGGED: &str = "(
    EXISTS (SELECT 1 FROM keywords k WHERE k.file = f.id AND k.standing IN ('keyword', 'unseen') AND NOT EXISTS (
        SELECT 1 FROM decisions d WHERE d.picture = f.picture AND d.tag = k.tag AND d.standing = 'rejected'))
    OR EXISTS (SELECT 1 FROM decisions d WHERE d.picture = f.picture AND d.standing <> 'rejected' AND NOT EXISTS (
        SELECT 1 FROM keywords k WHERE k.file = f.id AND k.tag = d.tag AND k.standing = 'removed')))";

/// Conditions that a photo must all meet. The default has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// It has each of these, or one beneath it.
    pub tags: Vec<Keyword>,
    /// It has no tag of a person's.
    pub untagged: bool,
    /// It was taken then.
    pub date: Option<Period>,
    /// Its town, region or country has these words.
    pub place: Option<String>,
    /// Its camera's make and model have a word that begins so.
    pub camera: Option<String>,
    /// It is at or beneath one of these, as [`Library::locate`](crate::Library::locate) spells them.
    pub paths: Vec<PathBuf>,
    /// Its path has this text.
    pub in_path: Option<String>,
}

/// A condition on the file `f`, and its values.
pub(crate) struct Condition {
    pub sql: String,
    pub values: Vec<Value>,
}

impl Filter {
    pub(crate) fn condition(&self, db: &Connection) -> Result<Condition, Error> {
        let (mut parts, mut values) = (vec!["1".to_owned()], Vec::new());
        let mut add = |sql: &str, own: Vec<Value>| {
            parts.push(sql.into());
            values.extend(own);
        };
        for tag in &self.tags {
            let ids = Vec::from_iter(tags::meant_by(db, tag)?.into_iter().map(|(id, _)| id.to_string()));
            add(&format!("f.id IN (SELECT file FROM tagged WHERE tag IN ({}))", ids.join(",")), vec![]);
        }
        if self.untagged {
            add(&format!("NOT {IS_TAGGED}"), vec![]);
        }
        if let Some(Period { first, last }) = self.date {
            add(
                "f.day BETWEEN ? AND ?",
                vec![first.map_or(0, day_number).into(), last.map_or(i32::MAX, day_number).into()],
            );
        }
        for part in self.place.iter().flat_map(|place| place.split(',')) {
            add("instr(f.place_words, ?)", vec![words(part).into()]);
        }
        if let Some(camera) = &self.camera {
            add("instr(f.camera_words, ?)", vec![words(camera).trim_end().to_owned().into()]);
        }
        if !self.paths.is_empty() {
            // As a table, since a shell may give thousands. A RAW stands for its JPEG.
            let ranges = Vec::from_iter(self.paths.iter().map(|path| paths::bounds(path).map(hex::encode)));
            let within = (1..=3).fold(paths::WITHIN.replace("path", "files.path"), |sql, at| {
                sql.replace(&format!("?{at}"), &format!("unhex(value ->> {})", at - 1))
            });
            add(
                &format!("f.photo IN (SELECT photo FROM json_each(?) CROSS JOIN files WHERE {within})"),
                vec![format!("{ranges:?}").into()],
            );
        }
        if let Some(text) = &self.in_path {
            add("instr(lower(CAST(f.path AS TEXT)), lower(?))", vec![text.clone().into()]);
        }
        Ok(Condition { sql: parts.join(" AND "), values })
    }
}

/// The words of a name, without case or accents, each between spaces.
pub(crate) fn words(name: &str) -> String {
    let plain = String::from_iter(Keyword::fold(name).nfd().filter(|&letter| !is_combining_mark(letter)));
    let words = plain.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".into(), |all, word| all + word + " ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalogue::Sql;

    #[test]
    fn is_tagged_agrees_with_the_view_for_every_keyword_and_decision() {
        let db = Connection::open_in_memory().unwrap();
        db.execute_batch(include_str!("catalogue/schema.sql")).unwrap();
        let pairs = "PRAGMA foreign_keys = OFF;
            CREATE TABLE pairs AS SELECT k.value AS keyword, d.value AS decision
            FROM json_each('[null, \"keyword\", \"unseen\", \"program\", \"removed\"]') k,
                 json_each('[null, \"accepted\", \"unseen\", \"rejected\"]') d;
            INSERT INTO files (id, path, state, picture) SELECT rowid, rowid, 'online', rowid FROM pairs;
            INSERT INTO keywords SELECT rowid, 1, keyword, 'dog', 1, 0 FROM pairs WHERE keyword NOT NULL;
            INSERT INTO decisions SELECT rowid, 1, decision FROM pairs WHERE decision NOT NULL";
        db.execute_batch(pairs).unwrap();
        let files = |which| db.column::<i64>(&format!("SELECT id FROM files f WHERE {which} ORDER BY id"), []).unwrap();
        assert_eq!(files(IS_TAGGED).len(), 10);
        assert_eq!(files(IS_TAGGED), files("id IN (SELECT file FROM tagged)"));
    }
}
