//! Searching one user's uploads.

use serde::Serialize;
use tagwright_photo::Keyword;
use tagwright_tagger::{Probe, covering, naming};
use tagwright_vision::{InstructionSet, Speed, TextEncoder};
use utoipa::ToSchema;

use super::Site;
use super::packing::texts;
use crate::Error;
use crate::search::LIKELY;

/// An upload that was found.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct UploadHit {
    /// What identifies its picture.
    pub picture: String,
    /// 1 if the query is one of its tags or words of one, or else the probability that the query fits.
    pub score: f32,
    /// The tags that its user accepted.
    pub accepted: Vec<String>,
}

impl Site {
    /// The best of the uploads for which this user has given feedback, which were encoded at this speed.
    ///
    /// Words that are neither a built-in tag nor one of the user's need the text tower.
    pub fn search(
        &self,
        user: &str,
        words: &Keyword,
        top: usize,
        min_confidence: Option<f32>,
        speed: Speed,
    ) -> Result<Vec<UploadHit>, Error> {
        let examples = Vec::from_iter(self.ledger().examples_of(user).cloned());
        let (is_covered, phrase) = (covering(std::slice::from_ref(words)), spaced(&words.to_string()));
        let is_sought = |tag: &Keyword| is_covered(tag) || spaced(tag.name()).contains(&phrase);
        let (own, is_named) = (|| examples.iter().flat_map(|example| &example.keywords), naming([words]));
        let probe = if Probe::built_in(words).is_none() && own().any(is_sought) || examples.is_empty() {
            // The model's tag of these words may be another user's.
            own().find(|tag| is_named(tag)).and_then(|tag| Probe::of_tag(self.recommender().model()?, tag))
        } else {
            let encoder = TextEncoder::new(&self.library.store, InstructionSet::from_env()?).without_cache();
            Some(Probe::of_words(words, &encoder, speed)?)
        };
        let mut hits = Vec::new();
        for example in examples.iter().filter(|example| !example.rejected.iter().any(&is_named)) {
            let score = match &probe {
                _ if example.keywords.iter().any(is_sought) => Some(1.0),
                Some(probe) => self
                    .evidence(user, example.id)?
                    .map(|(seen, rivalry)| probe.confidence(&seen.vectors(), &rivalry, seen.is_blank())),
                None => None,
            };
            hits.extend(score.filter(|&score| score >= min_confidence.unwrap_or(LIKELY)).map(|score| UploadHit {
                picture: example.id.to_string(),
                score,
                accepted: texts(&example.keywords),
            }));
        }
        hits.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.picture.cmp(&b.picture)));
        hits.truncate(top);
        Ok(hits)
    }
}

/// With a space on each side of each word, so that only whole words are found in it.
fn spaced(text: &str) -> String {
    format!(" {} ", Keyword::fold(text).replace([',', '-'], " "))
}
