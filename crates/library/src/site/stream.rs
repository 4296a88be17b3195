//! The stream of uploads, counted by day for trends.
//!
//! A user's day counts as one photo that has all their tags of that day, so that nobody can make a trend alone.

use std::collections::{HashMap, HashSet};

use std::sync::{MutexGuard, PoisonError};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rusqlite::Connection;
use tagwright_photo::Keyword;
use tagwright_tagger::{Features, Request, Upload};

use super::{PUBLIC_FROM, Site};
use crate::catalogue::Sql;
use crate::period::{day_number, day_of};
use crate::tags::{self, Spelled};
use crate::trends::{Days, Series};
use crate::{Error, Span, TrendKind, Trends};

/// Counts that are not in the catalogue yet, by day, user (empty for none), kind and tag.
#[derive(Default)]
pub struct Sightings(HashMap<(Date, String, &'static str, Option<Keyword>), i64>);

impl Sightings {
    /// One upload. Without a user its tags are not kept, since nobody could tell whether five users gave them.
    pub fn add(&mut self, user: Option<&str>, tags: &[Keyword], topics: &[Keyword]) {
        let tags = tags.iter().filter(|_| user.is_some()).map(|tag| ("tag", Some(tag.clone())));
        let topics = topics.iter().flat_map(tags::lineage).map(|topic| ("topic", Some(topic)));
        let (day, user) = (today(), user.unwrap_or_default());
        for (kind, tag) in tags.chain(topics).chain([("upload", None)]).collect::<HashSet<_>>() {
            *self.0.entry((day, user.into(), kind, tag)).or_default() += 1;
        }
    }

    pub fn forget(&mut self, user: &str) {
        self.0.retain(|key, _| key.1 != user);
    }

    pub fn save(&self, db: &Connection) -> Result<(), Error> {
        let sql = "INSERT INTO site_sightings VALUES (?1, ?2, ?3, ?4, ?5, iif(?4 = '', ?6, 1))
                   ON CONFLICT DO UPDATE SET count = count + ?6 WHERE user = ''";
        for ((day, user, kind, tag), count) in &self.0 {
            let (identity, spelling) = tag.as_ref().map(|tag| (tag.identity(), tag.to_string())).unwrap_or_default();
            db.run(sql, (kind, identity, day_number(*day), user, spelling, count))?;
        }
        Ok(())
    }
}

fn today() -> Date {
    TimeZone::UTC.to_datetime(Timestamp::now()).date()
}

impl Site {
    /// Counts an upload, its given tags and keywords, and the built-in tags that it shows. See [`Site::save_stream`].
    pub fn note(&self, upload: &Upload, request: &Request) {
        let topics = match &upload.features {
            Features::Evidence(seen) => {
                Request::default().select(self.built_in.vocabulary(), &self.built_in.score(seen, &[]))
            }
            _ => Vec::new(),
        };
        let topics = Vec::from_iter(topics.into_iter().map(|topic| topic.keyword));
        let user = request.circumstances.user.as_deref();
        let tags = user.map(|user| self.meant(user, upload.id, &[&request.given[..], &upload.keywords].concat()));
        self.unsaved().add(user, &tags.unwrap_or_default(), &topics);
    }

    /// Stores the uploads that have been noted since it was last called.
    pub fn save_stream(&self) -> Result<(), Error> {
        if self.unsaved().0.is_empty() {
            return Ok(());
        }
        // Taken within the transaction, so that no deletion can come between.
        self.change(|db| {
            let sightings = std::mem::take(&mut *self.unsaved());
            sightings.save(db)
        })
    }

    /// What rises in the stream, by the day of upload in UTC. A tag of fewer than five users has no part in it.
    ///
    /// The default span is the latest 30 days, or the later half of a stream of under 60.
    pub fn trends(&self, span: Option<Span>) -> Result<Trends, Error> {
        self.save_stream()?;
        let days = |kind: &str, identity: &str| {
            let sql = "SELECT day, sum(count) FROM site_sightings WHERE kind = ? AND identity = ? GROUP BY day";
            let counts: Vec<(i32, u32)> = self.library.catalogue.read(|db| db.rows(sql, [kind, identity]))?;
            let dated = counts.into_iter().filter_map(|(day, count)| Some((day_of(day)?, count as usize)));
            Ok::<Box<Days>, Error>(dated.collect())
        };
        let mut series = Vec::new();
        for (kind, name) in [(TrendKind::Tag, "tag"), (TrendKind::Topic, "topic")] {
            let sql = "SELECT identity, min(spelling) FROM site_sightings WHERE kind = ? GROUP BY identity
                       HAVING count(DISTINCT nullif(user, '')) + sum(count * (user = '')) >= ?";
            let public: Vec<(String, Spelled)> =
                self.library.catalogue.read(|db| db.rows(sql, (name, PUBLIC_FROM as i64)))?;
            for (identity, Spelled(tag)) in public {
                series.push(Series { tag, kind, days: days(name, &identity)? });
            }
        }
        let uploads = days("upload", "")?;
        let ends = uploads.iter().min().zip(uploads.iter().max());
        let span = span.or(ends.map(|(oldest, newest)| Span::usual_within(oldest.0, newest.0))).unwrap_or_default();
        match Trends::of(span, &uploads, &series) {
            Err(Error::NoDates) => {
                let (first, last) = span.days(today(), today());
                Ok(Trends {
                    from: first.to_string(),
                    to: last.to_string(),
                    photos: 0,
                    earlier_photos: 0,
                    rising: Vec::new(),
                })
            }
            trends => trends,
        }
    }

    pub(super) fn unsaved(&self) -> MutexGuard<'_, Sightings> {
        self.unsaved.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
