//! Storing what users say, and deleting it.

use std::collections::HashSet;

use tagwright_photo::{Keyword, PhotoId};
use tagwright_tagger::zero_shot::Rivalry;
use tagwright_tagger::{Evidence, Features, Upload};

use super::Site;
use super::ledger::{ERASURES, Said};
use super::packing::{keywords, texts};
use super::stream::Sightings;
use crate::catalogue::{Sql, set, setting};
use crate::{Error, pictures, tags};

/// Learning takes time in the square of a photo's tags.
const MOST_TAGS: usize = 200;

impl Site {
    /// Adds to what this user has said of a photo. When it returns, that is on disk.
    pub fn feedback(
        &self,
        upload: &Upload,
        user: &str,
        accepted: &[Keyword],
        rejected: &[Keyword],
    ) -> Result<(), Error> {
        let [accepted, rejected] = &[accepted, rejected].map(|typed| self.meant(user, upload.id, typed));
        accepted.iter().chain(rejected).try_for_each(|tag| tags::parse(&tag.to_string()).map(drop))?;
        let refused: HashSet<_> = rejected.iter().map(Keyword::identity).collect();
        let refuse = |tag: &Keyword, cause| Err(Error::BadTag { tag: tag.to_string(), cause });
        if let Some(both) = accepted.iter().find(|tag| refused.contains(&tag.identity())) {
            return refuse(both, "it is both accepted and rejected");
        }
        let (rivalry, vectors) = match &upload.features {
            Features::Evidence(evidence) => {
                Some((self.built_in.score(evidence, &[]).rivalry, evidence.to_bytes())).unzip()
            }
            _ => (None, None),
        };
        let mut sightings = Sightings::default();
        sightings.add(Some(user), accepted, &[]);

        self.change(|db| {
            let picture = upload.id.to_bytes();
            let before =
                db.column("SELECT said FROM site_feedback WHERE user = ? AND picture = ?", (user, picture))?.pop();
            let before = before.map(|said: String| Said::parse(&said)).transpose()?;
            let (was_accepted, was_rejected) = before.map(|said| (said.accepted, said.rejected)).unwrap_or_default();
            let (accepted, rejected) =
                (merged(&was_accepted, accepted, rejected), merged(&was_rejected, rejected, accepted));
            if let Some(extra) = accepted.get(MOST_TAGS).or(rejected.get(MOST_TAGS)) {
                return refuse(extra, "the photo has 200 tags already");
            }
            let said = Said {
                accepted: texts(&accepted),
                rejected: texts(&rejected),
                occasion: (&upload.circumstances).into(),
            };
            let values =
                (user, picture, serde_json::json!(said).to_string(), rivalry.as_ref().map(bytemuck::bytes_of), vectors);
            db.run("INSERT OR REPLACE INTO site_feedback VALUES (NULL, ?, ?, ?, ?, ?)", values)?;
            sightings.save(db)
        })?;
        self.catch_up()
    }

    /// Deletes all that the catalogue has of a user, and says for how many photos they had given feedback.
    ///
    /// The model has it until [`Site::learn`] has run, and [`Site::in_base_model`] stays.
    pub fn forget(&self, user: &str) -> Result<usize, Error> {
        let photos = self.change(|db| {
            self.unsaved().forget(user);
            db.run("DELETE FROM site_sightings WHERE user = ?", [user])?;
            let photos = db.run("DELETE FROM site_feedback WHERE user = ?", [user])?;
            if photos > 0 {
                set(db, ERASURES, setting(db, ERASURES)?.unwrap_or(0) + 1)?;
            }
            Ok(photos)
        })?;
        self.catch_up().map(|()| photos)
    }

    /// What the encoder saw of a user's photo, if it is still there and a `learned` model can use it.
    pub(super) fn evidence(&self, user: &str, photo: PhotoId) -> Result<Option<(Evidence, Rivalry)>, Error> {
        let sql = "SELECT vectors, rivalry FROM site_feedback WHERE user = ? AND picture = ? AND vectors NOT NULL";
        let row: Option<(Vec<u8>, Vec<u8>)> =
            self.library.catalogue.read(|db| db.first(sql, (user, photo.to_bytes())))?;
        row.map(|(vectors, rivalry)| pictures::unpack(&vectors, &rivalry)).transpose()
    }
}

/// The tags of `before` and `added`, each once, but for those that are `overruled`.
fn merged(before: &[String], added: &[Keyword], overruled: &[Keyword]) -> Vec<Keyword> {
    let mut seen: HashSet<_> = overruled.iter().map(Keyword::identity).collect();
    keywords(before).into_iter().chain(added.iter().cloned()).filter(|tag| seen.insert(tag.identity())).collect()
}
