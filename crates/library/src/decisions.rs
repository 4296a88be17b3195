//! Accepting and rejecting tags.

use std::collections::BTreeSet;

use rusqlite::{Connection, params_from_iter};
use serde::{Deserialize, Serialize};
use tagwright_photo::Keyword;
use utoipa::ToSchema;

use crate::catalogue::Sql;
use crate::photos::MEMBERS;
use crate::places::is_place_name;
use crate::tags::Spelled;
use crate::{Error, Filter, Library, Standing, learning, tags};

/// What a person says of a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It fits, and is to be written.
    Accept,
    /// It does not fit, and is not to be suggested again.
    Reject,
}

/// Whether a person looked at each photo that they decide on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attention {
    /// They did, so their decisions are learned from.
    Seen,
    /// They decided in bulk, which overrules nothing that they said before.
    Unseen,
}

/// A verdict on one tag of one photo.
#[derive(Clone, Debug, Deserialize, ToSchema)]
pub struct Decision {
    /// The photo's number.
    pub photo: i64,
    /// The tag, with `|` between its levels. A bare name means the photo's or the library's tag of that name.
    pub tag: String,
    /// `None` takes an earlier one back.
    pub verdict: Option<Verdict>,
}

/// A decision that was made.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Decided {
    /// The photo's number.
    pub photo: i64,
    /// The whole tag, as the library spells it.
    pub tag: String,
    /// The verdict that was given.
    pub verdict: Option<Verdict>,
    /// The verdict that it had.
    pub previous: Option<Verdict>,
    /// What came of it.
    pub effect: Effect,
}

/// What came of a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// It is kept.
    Made,
    /// It is kept, but the rejected tag is a person's own keyword, which stays in the files.
    KeywordStays,
    /// It was made in bulk, and a person had decided already.
    Overruled,
    /// It was made in bulk, and names a place.
    PlaceName,
}

impl Library {
    /// Makes all these decisions or none. When it returns they are on disk.
    pub fn decide(&self, decisions: &[Decision], attention: Attention) -> Result<Vec<Decided>, Error> {
        self.catalogue.change(|db| decide_all(db, decisions, attention))
    }

    /// What [`Library::decide`] would give. Nothing is kept.
    pub fn preview(&self, decisions: &[Decision], attention: Attention) -> Result<Vec<Decided>, Error> {
        self.catalogue.rehearse(|db| decide_all(db, decisions, attention))
    }

    /// The tags that were accepted in bulk for the photos that pass a filter, each with one of its photo's copies.
    pub fn unseen(&self, filter: &Filter) -> Result<Vec<(i64, Keyword)>, Error> {
        self.catalogue.read(|db| {
            let condition = filter.condition(db)?;
            let sql = format!(
                "SELECT f.id, spelling, min(f.path) AS first_path
                 FROM photos f JOIN decisions bulk USING (picture) JOIN tags ON tags.id = bulk.tag
                 WHERE bulk.standing = 'unseen' AND {} GROUP BY f.picture, bulk.tag ORDER BY first_path, spelling",
                condition.sql
            );
            let mut rows = db.rows(&sql, params_from_iter(&condition.values))?;
            // Those that are only in the files, as after an undo or in a new catalogue.
            let sql = format!(
                "SELECT f.id, own.spelling FROM keywords own JOIN photos f ON f.id = own.file
                 WHERE own.standing = 'unseen' AND own.is_ours AND {}
                     AND NOT EXISTS (SELECT 1 FROM decisions WHERE picture = f.picture AND tag = own.tag)
                     AND NOT EXISTS (SELECT 1 FROM assignments WHERE file = f.id AND tag = own.tag) ORDER BY f.path",
                condition.sql
            );
            rows.extend(db.rows::<(i64, Spelled)>(&sql, params_from_iter(&condition.values))?);
            Ok(rows.into_iter().map(|(photo, Spelled(tag))| (photo, tag)).collect())
        })
    }
}

fn decide_all(db: &Connection, decisions: &[Decision], attention: Attention) -> Result<Vec<Decided>, Error> {
    decisions.iter().map(|decision| decide(db, decision, attention, true)).collect()
}

/// An accepted tag is written only if it `is_for_this_copy`.
pub(crate) fn decide(
    db: &Connection,
    &Decision { photo, ref tag, verdict }: &Decision,
    attention: Attention,
    is_for_this_copy: bool,
) -> Result<Decided, Error> {
    let found = db.first("SELECT picture, place FROM photos WHERE id = ?", [photo])?;
    let (picture, place): (i64, Option<String>) = found.ok_or(Error::NoPhoto(photo))?;
    let typed = tags::resolve(db, photo, tag)?;
    let (tag, mut keyword) = tags::id(db, &typed)?;
    let decided: Option<Standing> =
        db.column("SELECT standing FROM decisions WHERE picture = ? AND tag = ?", [picture, tag])?.pop();
    let in_file: Option<(Standing, bool)> =
        db.first("SELECT standing, is_ours FROM keywords WHERE file = ? AND tag = ?", [photo, tag])?;

    // A tag that was written under a decision that is no longer here can be cleared too.
    let decided = match (verdict, decided, in_file) {
        (None, None, Some((Standing::Unseen, true))) => withdraw(db, photo, tag)?.then_some(Standing::Unseen),
        _ => decided,
    };

    let (in_bulk, is_rejected) = (attention == Attention::Unseen, decided == Some(Standing::Rejected));
    let is_vouched = matches!(in_file, Some((Standing::Keyword, _))) || decided == Some(Standing::Accepted);
    let effect = match (verdict, in_file) {
        (Some(Verdict::Accept), Some((Standing::Keyword | Standing::Removed, _))) if in_bulk => Effect::Overruled,
        (Some(Verdict::Accept), _) if in_bulk && is_rejected => Effect::Overruled,
        (Some(Verdict::Accept), _) if in_bulk && is_place_name(&keyword, place.as_deref()) => Effect::PlaceName,
        (Some(Verdict::Reject), _) if in_bulk && is_vouched => Effect::Overruled,
        (Some(Verdict::Reject), Some((Standing::Keyword | Standing::Unseen, false))) => Effect::KeywordStays,
        (None, _) if in_bulk && decided != Some(Standing::Unseen) => Effect::Overruled,
        _ => Effect::Made,
    };
    if matches!(effect, Effect::Made | Effect::KeywordStays) {
        if verdict == Some(Verdict::Accept) {
            keyword = tags::renew_spelling(db, tag, keyword, typed)?;
        }
        let standing = verdict.map(|verdict| match verdict {
            Verdict::Accept if in_bulk && decided != Some(Standing::Accepted) => Standing::Unseen,
            Verdict::Accept => Standing::Accepted,
            Verdict::Reject => Standing::Rejected,
        });
        record(db, picture, tag, standing)?;
        if verdict == Some(Verdict::Accept) && is_for_this_copy {
            assign(db, photo, tag)?;
        }
    }
    let previous = decided.map(|was| if was == Standing::Rejected { Verdict::Reject } else { Verdict::Accept });
    Ok(Decided { photo, tag: Keyword::to_string(&keyword), verdict, previous, effect })
}

/// Keeps a decision on a picture, or takes it back, and tells the copies that have had the tag written.
fn record(db: &Connection, picture: i64, tag: i64, standing: Option<Standing>) -> Result<(), Error> {
    let before =
        db.column("DELETE FROM decisions WHERE picture = ? AND tag = ? RETURNING standing", [picture, tag])?.pop();
    if let Some(standing) = standing {
        db.run("INSERT INTO decisions VALUES (?, ?, ?)", (picture, tag, standing))?;
    }
    if before == standing {
        return Ok(());
    }
    let state = if matches!(standing, Some(Standing::Accepted | Standing::Unseen)) { "pending" } else { "withdrawn" };
    let sql = "UPDATE assignments SET state = ?3 WHERE tag = ?2 AND state <> 'withdrawn' AND file IN (SELECT id FROM files WHERE picture = ?1)";
    db.run(sql, (picture, tag, state))?;
    let sql = "UPDATE files SET due = due + 1 WHERE picture = ?1 AND (
                   EXISTS (SELECT 1 FROM assignments WHERE file = files.id AND tag = ?2)
                   OR EXISTS (SELECT 1 FROM keywords WHERE file = files.id AND tag = ?2 AND is_ours))";
    db.run(sql, [picture, tag])?;
    let teaches = [before, standing].iter().any(|side| matches!(side, Some(Standing::Accepted | Standing::Rejected)));
    if teaches { learning::note_change(db, picture) } else { Ok(()) }
}

/// Has a tag taken out of this copy, and says whether that is news.
fn withdraw(db: &Connection, file: i64, tag: i64) -> Result<bool, Error> {
    db.run(&format!("UPDATE files SET due = due + 1 WHERE id IN ({MEMBERS})"), [file])?;
    Ok(db
        .run(&format!("INSERT OR IGNORE INTO assignments SELECT id, ?2, 'withdrawn' FROM ({MEMBERS})"), [file, tag])?
        > 0)
}

/// For each tag that was accepted on these files, the newest online copy that can take it over, and the tag. Left out
/// are those that another copy has, is to get, or had removed.
pub(crate) fn heirs(db: &Connection, gone: &[i64]) -> Result<BTreeSet<(i64, i64)>, Error> {
    let sql = "WITH gone AS (SELECT value FROM json_each(?))
        SELECT DISTINCT
            (SELECT max(id) FROM photos WHERE picture = f.picture AND state = 'online' AND id NOT IN gone) AS heir, tag
        FROM files f JOIN assignments a ON file = f.id
        WHERE f.id IN gone AND is_lead AND a.state <> 'withdrawn' AND heir NOT NULL AND NOT EXISTS (
            SELECT 1 FROM photos copy WHERE picture = f.picture AND id NOT IN gone AND (
                EXISTS (SELECT 1 FROM assignments WHERE file = copy.id AND tag = a.tag AND state <> 'withdrawn')
                OR EXISTS (SELECT 1 FROM keywords WHERE file = copy.id AND tag = a.tag))
        ) AND NOT EXISTS (
            SELECT 1 FROM files copy JOIN keywords ON file = copy.id
            WHERE copy.picture = f.picture AND tag = a.tag AND standing = 'removed')";
    Ok(db.rows(sql, [format!("{gone:?}")])?.into_iter().collect())
}

/// Has an accepted tag written to this copy, even if it was removed there before.
pub(crate) fn assign(db: &Connection, file: i64, tag: i64) -> Result<(), Error> {
    let sql = format!("DELETE FROM keywords WHERE tag = ?2 AND standing = 'removed' AND file IN ({MEMBERS})");
    if db.run(&sql, [file, tag])? > 0 {
        learning::note_file(db, file)?;
    }
    let sql = format!(
        "INSERT INTO assignments SELECT id, ?2, 'pending' FROM ({MEMBERS}) WHERE true
         ON CONFLICT DO UPDATE SET state = 'pending' WHERE state = 'withdrawn'"
    );
    if db.run(&sql, [file, tag])? > 0 {
        db.run(&format!("UPDATE files SET due = due + 1 WHERE id IN ({MEMBERS})"), [file])?;
    }
    Ok(())
}
