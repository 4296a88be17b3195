//! All feedback but its vectors, in memory, so that a suggestion never waits for the catalogue.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::PoisonError;

use serde::{Deserialize, Serialize};
use tagwright_photo::{Keyword, PhotoId};
use tagwright_tagger::{Circumstances, Example};

use super::packing::{Occasion, keywords};
use super::{PUBLIC_FROM, Site};
use crate::catalogue::{Sql, setting};
use crate::{Error, TagUse};

/// The setting that counts deletions of users, which no revision shows.
pub const ERASURES: &str = "site erasures";
/// A user who has rejected a tag so often, and never accepted it, does not want it.
const UNWANTED_FROM: isize = 3;

/// What a user has said of a photo, as it is stored.
#[derive(Serialize, Deserialize)]
pub struct Said {
    pub accepted: Vec<String>,
    pub rejected: Vec<String>,
    pub occasion: Occasion,
}

impl Said {
    pub fn parse(json: &str) -> Result<Self, Error> {
        serde_json::from_str(json).map_err(|_| Error::Damaged("some feedback cannot be read".into()))
    }
}

#[derive(Default)]
pub struct Ledger {
    pub revision: i64,
    pub erasures: i64,
    users: HashMap<String, User>,
    /// By identity, the tags that somebody has accepted.
    tags: HashMap<String, Use>,
}

#[derive(Default)]
struct User {
    /// Each with its revision.
    photos: HashMap<PhotoId, (i64, Example)>,
    tags: HashMap<String, Tally>,
}

struct Tally {
    keyword: Keyword,
    accepted: isize,
    rejected: isize,
}

struct Use {
    keyword: Keyword,
    users: isize,
    photos: isize,
}

impl Ledger {
    fn enter(&mut self, revision: i64, user: String, id: PhotoId, said: Said) {
        let circumstances = Circumstances { user: Some(user.clone()), ..said.occasion.into() };
        let (keywords, rejected) = (keywords(&said.accepted), keywords(&said.rejected));
        let example = Example { path: PathBuf::new(), id, keywords, rejected, circumstances };
        let user = self.users.entry(user).or_default();
        user.count(&example, 1, &mut self.tags);
        if let Some((_, replaced)) = user.photos.insert(id, (revision, example)) {
            user.count(&replaced, -1, &mut self.tags);
        }
        self.revision = revision;
    }

    pub fn example(&self, user: &str, photo: PhotoId) -> Option<&Example> {
        self.users.get(user)?.photos.get(&photo).map(|(_, example)| example)
    }

    pub fn examples_of(&self, user: &str) -> impl Iterator<Item = &Example> {
        self.users.get(user).into_iter().flat_map(|user| user.photos.values()).map(|(_, example)| example)
    }

    /// Oldest first.
    pub fn examples_since(&self, revision: i64) -> Vec<Example> {
        let all = self.users.values().flat_map(|user| user.photos.values());
        let mut new = Vec::from_iter(all.filter(|(own, _)| *own > revision));
        new.sort_unstable_by_key(|(revision, _)| revision);
        new.into_iter().map(|(_, example)| example.clone()).collect()
    }

    /// The tags that this user has accepted or rejected.
    pub fn judged_by(&self, user: &str) -> impl Iterator<Item = &Keyword> {
        let tallies = self.users.get(user).into_iter().flat_map(|user| user.tags.values());
        tallies.filter(|tally| tally.accepted + tally.rejected > 0).map(|tally| &tally.keyword)
    }

    /// The tags of five users, each after its identity and before its number of photos.
    pub fn public(&self) -> impl Iterator<Item = (&str, &Keyword, isize)> {
        let public = self.tags.iter().filter(|(_, tag)| tag.users >= PUBLIC_FROM as isize);
        public.map(|(identity, tag)| (identity.as_str(), &tag.keyword, tag.photos))
    }

    pub fn unwanted_by(&self, user: &str) -> impl Iterator<Item = &Keyword> {
        let tallies = self.users.get(user).into_iter().flat_map(|user| user.tags.values());
        tallies.filter(|tally| tally.accepted == 0 && tally.rejected >= UNWANTED_FROM).map(|tally| &tally.keyword)
    }
}

impl User {
    fn count(&mut self, example: &Example, by: isize, everybodys: &mut HashMap<String, Use>) {
        for keyword in &example.rejected {
            self.tally(keyword).rejected += by;
        }
        for keyword in &example.keywords {
            let new = || Use { keyword: keyword.clone(), users: 0, photos: 0 };
            let (own, all) = (self.tally(keyword), everybodys.entry(keyword.identity()).or_insert_with(new));
            all.users += (own.accepted + by).signum() - own.accepted.signum();
            all.photos += by;
            own.accepted += by;
        }
    }

    fn tally(&mut self, keyword: &Keyword) -> &mut Tally {
        self.tags.entry(keyword.identity()).or_insert_with(|| Tally {
            keyword: keyword.clone(),
            accepted: 0,
            rejected: 0,
        })
    }
}

impl Site {
    /// Takes in what this process or another has stored.
    pub(super) fn catch_up(&self) -> Result<(), Error> {
        let _turn = self.reading.lock().unwrap_or_else(PoisonError::into_inner);
        let catalogue = &self.library.catalogue;
        let erasures = catalogue.read(|db| setting(db, ERASURES))?.unwrap_or(0);
        // After a deletion all is read again, while the old ledger goes on answering.
        let mut fresh = (erasures != self.ledger().erasures).then(|| Ledger { erasures, ..Ledger::default() });
        let held = || self.ledger.write().unwrap_or_else(PoisonError::into_inner);
        loop {
            let sql = "SELECT revision, user, picture, said FROM site_feedback
                       WHERE revision > ? ORDER BY revision LIMIT 1000";
            let known = fresh.as_ref().map_or_else(|| self.ledger().revision, |fresh| fresh.revision);
            let rows: Vec<(i64, String, [u8; 16], String)> = catalogue.read(|db| db.rows(sql, [known]))?;
            if rows.is_empty() {
                break;
            }
            for (revision, user, picture, said) in rows {
                let (id, said) = (PhotoId::from_bytes(picture), Said::parse(&said)?);
                match &mut fresh {
                    Some(fresh) => fresh.enter(revision, user, id, said),
                    None => held().enter(revision, user, id, said),
                }
            }
        }
        drop(fresh.map(|fresh| std::mem::replace(&mut *held(), fresh)));
        Ok(())
    }

    /// The tags that this user may see and whose identity is `wanted`: their own, in feedback or in the base model, and
    /// then those that five users have accepted.
    pub fn tags(&self, user: Option<&str>, wanted: impl Fn(&str) -> bool) -> Vec<TagUse> {
        let (trained, ledger) = (user.map(|user| self.in_base_model(user).1).unwrap_or_default(), self.ledger());
        let accepted = user.and_then(|user| ledger.users.get(user)).into_iter().flat_map(|user| &user.tags);
        let accepted = accepted.filter(|(identity, tally)| tally.accepted > 0 && wanted(identity));
        let accepted = accepted.map(|(_, tally)| (&tally.keyword, tally.accepted));
        let trained = trained.iter().filter(|(tag, _)| wanted(&tag.identity()));
        let mut own = HashMap::new();
        for (keyword, photos) in accepted.chain(trained.map(|(tag, photos)| (tag, photos as isize))) {
            own.entry(keyword.identity()).or_insert((0, 0, keyword)).1 -= photos;
        }
        let public = ledger.public().filter(|(identity, ..)| wanted(identity));
        let mut all = Vec::from_iter(own.into_values().chain(public.map(|(_, tag, photos)| (1, -photos, tag))));
        all.sort_unstable();
        all.into_iter()
            .map(|(_, photos, keyword)| TagUse { tag: keyword.into(), photos: photos.unsigned_abs() })
            .collect()
    }
}
