//! The tags of a library, each in one spelling.

use std::cmp::Reverse;

use rusqlite::Connection;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use serde::Serialize;
use tagwright_photo::Keyword;
use unicode_normalization::UnicodeNormalization;
use utoipa::ToSchema;

use crate::catalogue::{IN_FILE_ORDER, Sql};
use crate::{Error, Library, learning};

/// A tag as the user spelled it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Tag {
    /// The last level.
    pub tag: String,
    /// All levels, root first.
    pub hierarchy: Vec<String>,
}

impl From<&Keyword> for Tag {
    fn from(keyword: &Keyword) -> Self {
        Self { tag: keyword.name().into(), hierarchy: keyword.levels().into() }
    }
}

impl Tag {
    /// All levels, with `|` between them.
    pub fn path(&self) -> String {
        self.hierarchy.join("|")
    }
}

/// A tag, and how many photos have it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TagUse {
    /// The tag.
    #[serde(flatten)]
    pub tag: Tag,
    /// Copies count once.
    pub photos: usize,
}

/// The tags of a library, the commonest first.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TagsInUse {
    /// Keywords and accepted tags.
    pub tags: Vec<TagUse>,
    /// The built-in tags that its photos are likely to show.
    pub topics: Vec<TagUse>,
}

impl Library {
    /// Its tags and topics.
    pub fn tags(&self) -> Result<TagsInUse, Error> {
        let of = |counts: &str| {
            let sql = format!(
                "WITH counts (tag, photos) AS MATERIALIZED ({counts})
                 SELECT spelling, photos FROM counts JOIN tags ON id = tag WHERE photos ORDER BY photos DESC, identity"
            );
            let rows: Vec<(Spelled, u32)> = self.catalogue.read(|db| db.rows(&sql, []))?;
            Ok::<_, Error>(
                rows.iter().map(|(tag, photos)| TagUse { tag: (&tag.0).into(), photos: *photos as _ }).collect(),
            )
        };
        Ok(TagsInUse {
            tags: of(&format!(
                "SELECT tag, count(DISTINCT picture) FROM tagged WHERE file {IN_FILE_ORDER} GROUP BY tag"
            ))?,
            topics: of("SELECT id, (SELECT count(*) FROM topics WHERE tag = id) FROM tags")?,
        })
    }

    /// Those of its tags whose identity is `wanted`, the commonest first. Only their photos are counted.
    pub fn tags_where(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<TagUse>, Error> {
        self.catalogue.read(|db| {
            let all: Vec<(i64, String, Spelled)> =
                db.rows("SELECT id, identity, spelling FROM tags WHERE is_spelled ORDER BY identity", [])?;
            let mut found = Vec::new();
            for (id, _, Spelled(tag)) in all.into_iter().filter(|(_, identity, _)| wanted(identity)) {
                let photos = db.count("SELECT count(DISTINCT picture) FROM tagged WHERE tag = ?", [id])?;
                found.extend((photos > 0).then(|| TagUse { tag: (&tag).into(), photos }));
            }
            found.sort_by_key(|tag| Reverse(tag.photos));
            Ok(found)
        })
    }

    /// Its keywords and accepted tags that a [`Filter`](crate::Filter) finds by this name.
    pub fn tags_meant_by(&self, name: &Keyword) -> Result<Vec<Keyword>, Error> {
        self.catalogue.read(|db| in_use(db, &meant_by(db, name)?))
    }
}

/// A keyword from a column.
pub(crate) struct Spelled(pub Keyword);

impl FromSql for Spelled {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Keyword::parse(value.as_str()?).map(Self).ok_or(FromSqlError::InvalidType)
    }
}

/// A tag that somebody typed, if it can be written to a file.
pub(crate) fn parse(text: &str) -> Result<Keyword, Error> {
    let refuse = |cause| Err(Error::BadTag { tag: text.chars().take(60).collect(), cause });
    let is_unwritable = |letter: char| letter.is_control() || ('\u{FFFD}'..='\u{FFFF}').contains(&letter);
    match Keyword::parse(text) {
        None => refuse("it is blank"),
        Some(tag) if tag.is_too_large() => refuse("it has more than 2,000 bytes or 32 levels"),
        Some(tag) if tag.to_string().contains(is_unwritable) => refuse("it has a control character or is not Unicode"),
        Some(tag) => Ok(tag),
    }
}

/// The tags above this one, root first, and then itself.
pub(crate) fn lineage(tag: &Keyword) -> impl Iterator<Item = Keyword> {
    (1..=tag.levels().len()).filter_map(|depth| Keyword::new(&tag.levels()[..depth]))
}

/// The number of a person's tag, which is added if it is new, and the library's spelling of it.
pub(crate) fn id(db: &Connection, tag: &Keyword) -> Result<(i64, Keyword), Error> {
    let (id, is_spelled, Spelled(known)) = entry(db, tag)?;
    if is_spelled {
        return Ok((id, known));
    }
    db.run("UPDATE tags SET spelling = ?, is_spelled = 1 WHERE id = ?", (tag.to_string(), id))?;
    Ok((id, tag.clone()))
}

/// Gives a tag the spelling that is typed now, unless a file or an accepted decision holds it. Gives its spelling.
pub(crate) fn renew_spelling(db: &Connection, tag: i64, known: Keyword, typed: Keyword) -> Result<Keyword, Error> {
    if typed == known || is_in_use(db, tag)? {
        return Ok(known);
    }
    db.run("UPDATE tags SET spelling = ? WHERE id = ?", (typed.to_string(), tag))?;
    learning::start_over(db)?;
    Ok(typed)
}

fn is_in_use(db: &Connection, tag: i64) -> Result<bool, Error> {
    let sql = "SELECT EXISTS (SELECT 1 FROM keywords WHERE tag = ?1 AND standing IN ('keyword', 'unseen', 'program'))
                   OR EXISTS (SELECT 1 FROM decisions WHERE tag = ?1 AND standing IN ('accepted', 'unseen'))";
    db.value(sql, [tag])
}

fn in_use(db: &Connection, tags: &[(i64, Keyword)]) -> Result<Vec<Keyword>, Error> {
    tags.iter().filter_map(|(id, tag)| is_in_use(db, *id).map(|is| is.then(|| tag.clone())).transpose()).collect()
}

pub(crate) fn topic_id(db: &Connection, topic: &Keyword) -> Result<i64, Error> {
    Ok(entry(db, topic)?.0)
}

fn entry(db: &Connection, tag: &Keyword) -> Result<(i64, bool, Spelled), Error> {
    match db.first("SELECT id, is_spelled, spelling FROM tags WHERE identity = ?", [tag.identity()])? {
        Some(known) => Ok(known),
        None => db.one(
            "INSERT INTO tags VALUES (NULL, ?, ?, ?, 0) RETURNING id, is_spelled, spelling",
            (tag.identity(), Keyword::fold(tag.name()), tag.to_string()),
        ),
    }
}

/// Gives a tag the spelling that most files have. Says whether that is another than it had.
pub(crate) fn respell(db: &Connection, tag: i64) -> Result<bool, Error> {
    let sql = "UPDATE tags SET spelling = commonest FROM (
                   SELECT spelling AS commonest FROM keywords WHERE tag = ?1 AND standing = 'keyword'
                   GROUP BY spelling ORDER BY count(*) DESC, spelling LIMIT 1
               ) WHERE id = ?1 AND spelling <> commonest";
    Ok(db.run(sql, [tag])? > 0)
}

/// The tags of people, kept or refused, that are this one or beneath it. `Kiwi` is any tag of that name.
pub(crate) fn covered_by(db: &Connection, tag: &Keyword) -> Result<Vec<(i64, Keyword)>, Error> {
    let sql = "SELECT id, spelling FROM tags WHERE is_spelled AND instr('|' || identity || '|', '|' || ? || '|')";
    Ok(db.rows(sql, [tag.identity()])?.into_iter().map(|(id, Spelled(tag))| (id, tag)).collect())
}

/// The tags that a name covers or, if none of them is in use, those that it covers but for accents.
pub(crate) fn meant_by(db: &Connection, name: &Keyword) -> Result<Vec<(i64, Keyword)>, Error> {
    let exact = covered_by(db, name)?;
    if !in_use(db, &exact)?.is_empty() {
        return Ok(exact);
    }
    let path = |tag: &Keyword| format!("|{}|", unaccented(&tag.to_string()));
    let sql = "SELECT id, spelling FROM tags WHERE is_spelled
               AND (octet_length(identity) > length(identity) OR instr('|' || identity || '|', ?))";
    let wanted = path(name);
    let candidates = db.rows(sql, [&wanted])?.into_iter().map(|(id, Spelled(tag))| (id, tag));
    Ok(candidates.filter(|(_, tag)| path(tag).contains(&wanted)).collect())
}

/// Without case or accents. The marks of scripts such as Devanagari and kana make other letters, and stay.
pub(crate) fn unaccented(text: &str) -> String {
    Keyword::fold(text).nfd().filter(|mark| !('\u{300}'..='\u{36F}').contains(mark)).collect()
}

/// The tag that somebody means who types `text` for this file: its own of that name, or else the library's.
/// What they typed keeps their spelling.
pub(crate) fn resolve(db: &Connection, file: i64, text: &str) -> Result<Keyword, Error> {
    const ON_THE_PHOTO: &str = "SELECT spelling FROM tags t WHERE name = ?1 AND EXISTS (
        SELECT 1 FROM marks WHERE file = ?2 AND tag = t.id AND standing <> 'program')";
    const IN_THE_LIBRARY: &str = "SELECT spelling FROM tags t WHERE name = ?1 AND ?2 AND (
        EXISTS (SELECT 1 FROM keywords WHERE tag = t.id AND standing IN ('keyword', 'unseen'))
        OR EXISTS (SELECT 1 FROM decisions WHERE tag = t.id AND standing IN ('accepted', 'unseen')))";
    let typed = parse(text)?;
    for sql in [ON_THE_PHOTO, IN_THE_LIBRARY].into_iter().filter(|_| !text.contains(Keyword::SEPARATOR)) {
        let mut namesakes: Vec<Spelled> = db.column(sql, (typed.identity(), file))?;
        if namesakes.iter().any(|known| known.0.levels().len() == 1) {
            break;
        } else if namesakes.len() > 1 {
            let meanings = namesakes.iter().map(|known| known.0.to_string()).collect();
            return Err(Error::AmbiguousTag { tag: typed.to_string(), meanings });
        } else if let Some(Spelled(only)) = namesakes.pop() {
            let parents = only.levels().iter().rev().skip(1).rev().map(String::as_str);
            return Ok(Keyword::new(parents.chain([typed.name()])).unwrap_or(typed));
        }
    }
    Ok(typed)
}
