//! One photo of a library, and how each tag stands with it.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, params_from_iter};
use serde::{Deserialize, Serialize};
use tagwright_photo::Keyword;
use tagwright_photo::metadata::{CaptureTime, Exposure, Gps};
use tagwright_tagger::Circumstances;
use utoipa::ToSchema;

use crate::catalogue::{Sql, named_in_sql};
use crate::paths::{self, Stored};
use crate::tags::Spelled;
use crate::{Error, Filter, Library, Tag};

/// How a tag stands with a photo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// A person put it in the photo's files.
    Keyword,
    /// A person saw it and accepted it.
    Accepted,
    /// It was accepted in bulk. It is written, but not learned from.
    Unseen,
    /// A person turned it down.
    Rejected,
    /// A person took it out of the photo's files with another program.
    Removed,
    /// Another program made it up.
    Program,
}
named_in_sql!(Standing);

/// One tag of one photo.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Mark {
    /// The tag.
    #[serde(flatten)]
    pub tag: Tag,
    /// How it stands.
    pub status: Standing,
    /// Whether the next `write` will put it in this copy's files.
    pub unwritten: bool,
}

/// A photo in the catalogue.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Photo {
    /// Its number, which it keeps when it is moved.
    pub id: i64,
    /// Its file; of a RAW with a JPEG, the JPEG.
    #[serde(serialize_with = "paths::as_text")]
    #[schema(value_type = String)]
    pub path: PathBuf,
    /// When it was taken.
    pub taken: Option<String>,
    /// Where it was taken.
    pub place: Option<String>,
    /// The camera's make and model.
    pub camera: Option<String>,
    /// Whether its folder was out of reach at the last scan.
    pub offline: bool,
    /// Its keywords and decisions.
    pub marks: Vec<Mark>,
}

impl Library {
    /// The photo of this number.
    pub fn photo(&self, id: i64) -> Result<Photo, Error> {
        self.catalogue.read(|db| {
            let sql = "SELECT path, taken, place, camera, state = 'offline' FROM photos WHERE id = ?";
            let (Stored(path), taken, place, camera, offline) = db.first(sql, [id])?.ok_or(Error::NoPhoto(id))?;
            let pending: Vec<i64> =
                db.column("SELECT tag FROM assignments WHERE file = ? AND state = 'pending'", [id])?;
            let mark =
                |(tag, keyword, status)| Mark { tag: Tag::from(&keyword), status, unwritten: pending.contains(&tag) };
            Ok(Photo { id, path, taken, place, camera, offline, marks: marks(db, id)?.into_iter().map(mark).collect() })
        })
    }

    /// The number of the photo that has this file, be it the JPEG or its RAW.
    pub fn photo_at(&self, path: &Path) -> Result<i64, Error> {
        let own = self.locate(path)?;
        self.catalogue.read(|db| {
            if let Some(lead) = lead_at(db, &own)? {
                return Ok(lead);
            }
            let sql = "SELECT iif(state = 'failed', problem, NULL) FROM files WHERE path = ? AND state IN ('failed', 'missing')";
            Err(match db.column(sql, [paths::bytes(&own)])?.pop() {
                Some(Some(problem)) => Error::Failed { path: path.into(), problem },
                Some(None) if !path.exists() => Error::Missing(path.into()),
                _ => Error::unknown(path),
            })
        })
    }

    /// The numbers and files of the photos that pass a filter, in the order of their paths.
    pub fn photos(&self, filter: &Filter) -> Result<Vec<(i64, PathBuf)>, Error> {
        self.catalogue.read(|db| {
            let condition = filter.condition(db)?;
            let sql = format!("SELECT id, path FROM photos f WHERE {} ORDER BY path", condition.sql);
            let rows = db.rows(&sql, params_from_iter(condition.values))?;
            Ok(rows.into_iter().map(|(id, Stored(path))| (id, path)).collect())
        })
    }
}

/// The files of the same photo as the file `?1`.
pub(crate) const MEMBERS: &str = "SELECT member.id FROM files own JOIN files member USING (picture, photo) WHERE own.id = ?1 AND member.state <> 'replaced'";

pub(crate) fn lead_at(db: &Connection, path: &Path) -> Result<Option<i64>, Error> {
    let sql = "SELECT lead.id FROM files own JOIN photos lead USING (picture, photo) WHERE own.path = ? AND own.state <> 'replaced'";
    Ok(db.column(sql, [paths::bytes(path)])?.pop())
}

/// Each tag's number, spelling and standing.
pub(crate) fn marks(db: &Connection, file: i64) -> Result<Vec<(i64, Keyword, Standing)>, Error> {
    let sql = "SELECT tag, spelling, standing FROM marks JOIN tags ON tags.id = tag WHERE file = ? ORDER BY identity";
    Ok(db.rows(sql, [file])?.into_iter().map(|(id, Spelled(tag), standing)| (id, tag, standing)).collect())
}

pub(crate) fn circumstances(db: &Connection, file: i64) -> Result<Circumstances, Error> {
    let sql = "SELECT taken, latitude, longitude, model, seconds, focal_length FROM files WHERE id = ?";
    let (taken, latitude, longitude, camera, seconds, focal_length_mm): (Option<String>, Option<f64>, _, _, _, _) =
        db.one(sql, [file])?;
    Ok(Circumstances {
        user: None,
        taken: taken.as_deref().and_then(CaptureTime::parse),
        gps: latitude.zip(longitude).and_then(|(latitude, longitude)| Gps::new(latitude, longitude, None)),
        camera,
        exposure: Some(Exposure { seconds, focal_length_mm, ..Exposure::default() }),
    })
}
