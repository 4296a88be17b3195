//! Tags for a library's photos, from what it has learned.

use std::sync::Arc;

use tagwright_photo::Keyword;
use tagwright_tagger::{Candidates, Features, Recommender, Request, Suggestion, covering, naming};

use crate::catalogue::Sql;
use crate::{Error, Library, Standing, photos, pictures};

/// A library has a vocabulary of its own once so many of its photos, or one in ten, have come with keywords.
const OWN_VOCABULARY: usize = 200;

impl Library {
    /// Suggests the library's own tags, and built-in ones too unless it has a vocabulary of its own.
    pub fn recommender(&self) -> Result<Arc<Recommender>, Error> {
        let learned = self.learned()?;
        if let Some(recommender) = learned.recommender.get() {
            return Ok(recommender.clone());
        }
        let candidates =
            Candidates { model: learned.model.clone(), vocabulary: None, fill: !self.has_own_vocabulary()? };
        let recommender = Recommender::load(&self.store, candidates)?;
        Ok(learned.recommender.get_or_init(|| Arc::new(recommender)).clone())
    }

    fn has_own_vocabulary(&self) -> Result<bool, Error> {
        self.catalogue.read(|db| {
            let sql = "SELECT count(*) FROM (SELECT DISTINCT file FROM keywords WHERE standing = 'keyword' AND NOT is_ours LIMIT ?)";
            let keyworded = db.count(sql, [OWN_VOCABULARY as i64])?;
            Ok(keyworded == OWN_VOCABULARY || keyworded > 0 && 10 * keyworded >= db.count("SELECT count(*) FROM photos", [])?)
        })
    }

    /// Tags for the photo of this number. None is one that was rejected for it or removed from it.
    pub fn suggest(&self, recommender: &Recommender, photo: i64, request: &Request) -> Result<Vec<Suggestion>, Error> {
        let (evidence, circumstances, marks) = self.catalogue.read(|db| {
            Ok((pictures::of_photo(db, photo)?, photos::circumstances(db, photo)?, photos::marks(db, photo)?))
        })?;
        let standing = |wanted: &[Standing]| -> Vec<Keyword> {
            marks.iter().filter(|mark| wanted.contains(&mark.2)).map(|mark| mark.1.clone()).collect()
        };
        // Unseen tags and those above them are taken out afterwards, since as given ones they would vouch for others.
        let is_plain = request.min_confidence == Some(0.0);
        let unseen = standing(if is_plain { &[] } else { &[Standing::Unseen] });
        let left_out = [standing(&[Standing::Removed]), unseen.clone()].concat();
        let mut own = request.about(circumstances, standing(&[Standing::Keyword, Standing::Accepted]));
        own.blocked.extend(standing(&[Standing::Rejected]));
        own.top = request.top.map(|top| top.saturating_add(left_out.iter().map(|tag| tag.levels().len()).sum()));

        let (list, is_left_out) = (recommender.suggest(&Features::Evidence(evidence.into()), &own)?, naming(&left_out));
        Ok(list
            .into_iter()
            .filter(|found| {
                !is_left_out(&found.keyword) && !unseen.iter().any(covering(std::slice::from_ref(&found.keyword)))
            })
            .take(request.top.unwrap_or(usize::MAX))
            .collect())
    }
}
