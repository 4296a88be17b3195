//! Tags for an upload, with what its user has said.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use tagwright_photo::Keyword;
use tagwright_tagger::{Evidence, Features, Request, Settings, Suggestion, Upload, naming};
use tagwright_vision::{DIMENSIONS, ImageVectors, REGIONS, Speed, unit};

use super::Site;
use crate::{Error, TagUse};

impl Site {
    /// What the request's user has accepted for this photo comes first, and what they have rejected is left out.
    pub fn suggest(&self, upload: &Upload, request: &Request) -> Result<Vec<Suggestion>, Error> {
        let (mut request, mut accepted) =
            (request.about(upload.circumstances.clone(), upload.keywords.clone()), Vec::new());
        if let Some(user) = &request.circumstances.user {
            let ledger = self.ledger();
            request.blocked.extend(ledger.unwanted_by(user).cloned());
            if let Some(said) = ledger.example(user, upload.id) {
                request.blocked.extend(said.rejected.iter().cloned());
                accepted.clone_from(&said.keywords);
            }
        }
        let is_given = naming(request.given.iter());
        let own = accepted.iter().filter(|tag| !is_given(tag)).map(|tag| Suggestion {
            keyword: tag.clone(),
            confidence: 1.0,
            reasons: Vec::from_iter(request.explain.then(|| "you accepted it".into())),
        });
        let with_accepted = Request { given: [&request.given[..], &accepted].concat(), ..request.clone() };
        let others = self.rank(&upload.features, &with_accepted)?;
        Ok(own.chain(others).take(request.top.unwrap_or(usize::MAX)).collect())
    }

    fn rank(&self, features: &Features, request: &Request) -> Result<Vec<Suggestion>, Error> {
        let recommender = self.recommender();
        let mut list = recommender.suggest(features, request)?;
        if self.base.vocabulary.is_none() || Arc::ptr_eq(&recommender, &self.untaught) {
            return Ok(list);
        }
        // The model scores a vocabulary's tag from its first user on, but hides it from the others until the fifth.
        let untaught = self.untaught.suggest(features, request)?;
        let offered: HashSet<_> = untaught.iter().map(|found| Keyword::fold(found.keyword.name())).collect();
        let is_offered =
            |identity: &str| identity.rsplit(Keyword::SEPARATOR).next().is_some_and(|name| offered.contains(name));
        let shown = self.tags(request.circumstances.user.as_deref(), is_offered);
        let names = shown.iter().map(|shown| &*shown.tag.tag).chain(list.iter().map(|found| found.keyword.name()));
        let judged: HashSet<_> = names.map(Keyword::fold).collect();
        let most = list.len().max(untaught.len());
        list.extend(untaught.into_iter().filter(|found| !judged.contains(&Keyword::fold(found.keyword.name()))));
        list.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        list.truncate(most);
        Ok(list)
    }

    /// The tags that it offers to anybody before any feedback: the commonest first, and of those the shortest.
    pub fn base_tags(&self) -> &[TagUse] {
        &self.base_tags
    }

    pub(super) fn find_base_tags(&self) -> Result<Vec<TagUse>, Error> {
        let model = self.base.model.as_ref();
        let mut tags = match model {
            Some(model) if !matches!(model.settings(), Settings::Learned(_)) => model.training_tags().keywords(),
            // The plain ranking of any photo has every tag that a stranger may see, and no other.
            _ => {
                let whole = unit([1.0; DIMENSIONS]);
                let any = Evidence::new(&ImageVectors { whole, regions: [whole; REGIONS] }, Speed::default());
                let all = Request { min_confidence: Some(0.0), ..Request::default() };
                self.untaught
                    .suggest(&Features::Evidence(any.into()), &all)?
                    .into_iter()
                    .map(|tag| tag.keyword)
                    .collect()
            }
        };
        let counts =
            Vec::from_iter(model.iter().flat_map(|model| model.training_tags().iter()).map(|(_, count)| count));
        let photos =
            |tag: &Keyword| model.and_then(|model| model.training_tags().number(tag)).map_or(0, |at| counts[at]);
        tags.sort_by_cached_key(|tag| (Reverse(photos(tag)), tag.name().len(), tag.clone()));
        Ok(tags.iter().map(|tag| TagUse { tag: tag.into(), photos: photos(tag) }).collect())
    }
}
