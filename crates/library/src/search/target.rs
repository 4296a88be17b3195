//! How well a picture matches what is sought: roughly, and in full.

use rusqlite::Connection;
use tagwright_learn::log_odds;
use tagwright_tagger::{Estimate, PhotoEncoder};
use tagwright_vision::{Vector, dot};

use super::terms::Term;
use super::{Sketches, Sought};
use crate::{Error, Library, pictures};

pub const LIKELY: f32 = 0.5;
const POSSIBLE: f32 = 0.02;
/// Two photos of different things have a cosine of about 0.5.
const ALIKE: f32 = 0.7;

pub struct Target {
    kind: Kind,
    pub usual_least: f32,
    /// The photo that the others are to be like.
    pub itself: Option<i64>,
}

enum Kind {
    Terms(Vec<Term>),
    Like(Box<Vector>),
}

impl Library {
    pub(super) fn target(&self, sought: &Sought) -> Result<Target, Error> {
        let like = |whole: Vector, itself| Target { kind: Kind::Like(whole.into()), usual_least: ALIKE, itself };
        let terms = |terms, usual_least| Target { kind: Kind::Terms(terms), usual_least, itself: None };
        Ok(match sought {
            Sought::Everything => terms(Vec::new(), 0.0),
            Sought::Words(text) => terms(self.terms(text)?, LIKELY),
            Sought::Proposed(tag) => terms(vec![self.proposals(tag)?], POSSIBLE),
            &Sought::Like(photo) => like(self.catalogue.read(|db| pictures::of_photo(db, photo))?.whole(), Some(photo)),
            Sought::LikeFile(path) => match self.photo_at(path) {
                Ok(photo) => self.target(&Sought::Like(photo))?,
                Err(Error::NotScanned(_)) => {
                    let evidence = PhotoEncoder::load(&self.store, self.speed()?.unwrap_or_default())?.evidence(path);
                    like(evidence.map_err(|cause| Error::Photo { path: path.clone(), cause })?.whole(), None)
                }
                Err(other) => return Err(other),
            },
        })
    }
}

impl Target {
    /// Each picture that may match, after a number that rises with its promise.
    pub fn estimates(&self, sketches: &Sketches) -> Vec<(f32, i64)> {
        let pictures = || sketches.pictures.iter().copied();
        let terms = match &self.kind {
            Kind::Terms(terms) => terms,
            Kind::Like(whole) => {
                let cosines = sketches.estimates(&Estimate { direction: **whole, rivalry: 0.0, offset: 0.0 });
                return cosines.into_iter().zip(pictures()).collect();
            }
        };
        let mut all = Vec::from_iter(pictures().map(|picture| (f32::INFINITY, picture)));
        for term in terms {
            let mut best = vec![f32::NEG_INFINITY; all.len()];
            for probe in &term.probes {
                best.iter_mut()
                    .zip(sketches.estimates(&probe.estimate()))
                    .for_each(|(best, own)| *best = best.max(own));
            }
            for ((least, picture), best) in all.iter_mut().zip(best) {
                *least = least.min(match term.judged.get(picture) {
                    Some(&verdict) => (verdict - 0.5) * f32::INFINITY,
                    None => term.floors.get(picture).map_or(best, |&floor| best.max(log_odds(floor))),
                });
            }
        }
        all.retain(|&(estimate, _)| estimate > f32::NEG_INFINITY);
        all
    }

    /// `None` for a picture that has been forgotten.
    pub fn score(&self, db: &Connection, picture: i64) -> Result<Option<f32>, Error> {
        let terms = match &self.kind {
            Kind::Terms(terms) => terms,
            Kind::Like(whole) => {
                return Ok(pictures::evidence(db, picture)?.map(|(own, _)| dot(&own.whole(), whole).min(1.0)));
            }
        };
        // Pictures that a person has refused were left out before.
        let mut open = terms.iter().filter(|term| !term.judged.contains_key(&picture)).peekable();
        if open.peek().is_none() {
            return Ok(Some(1.0));
        }
        let Some((evidence, rivalry)) = pictures::evidence(db, picture)? else { return Ok(None) };
        let vectors = evidence.vectors();
        let of_term = |term: &Term| {
            let confidences = term.probes.iter().map(|probe| probe.confidence(&vectors, &rivalry, evidence.is_blank()));
            confidences.fold(term.floors.get(&picture).copied().unwrap_or(0.0), f32::max)
        };
        // What a person said comes first.
        Ok(Some(open.map(of_term).fold(1.0f32.next_down(), f32::min)))
    }
}
