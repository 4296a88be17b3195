//! `learned`: the user's own tags, from pixels, given tags and circumstances.
//!
//! Each tag has a model of its own ([`tag_models`]). Those and the remembered photos ([`memory`]) give [`signals`],
//! which one [`ranker`] weighs into a [`verdict`].

mod anchors;
mod audience;
mod clues;
mod look;
mod memory;
mod probe;
mod ranker;
mod scenes;
mod settings;
mod signals;
mod summary;
mod tag_models;
mod tags;
mod teaching;
mod training;
mod verdict;

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use tagwright_photo::{Keyword, PhotoId};
use tagwright_vision::{DIMENSIONS, Vector};

use super::{Method, ModelError, Reader, Section, Writer};
use crate::features::{Features, Sight};
use crate::selection::SHORT_LIST;
use crate::zero_shot::{BLANK, Meanings};
use crate::{Error, Request, Suggestion, TagCounts};
pub use anchors::Anchor;
use anchors::Floor;
use audience::Audience;
pub use audience::PUBLIC_FROM;
use clues::Clue;
pub use look::Average;
use memory::{Memory, Photo};
pub use probe::TagProbe;
use ranker::Ranker;
pub use scenes::same_scenes;
pub use settings::{LearnedSettings, SignalChoice};
use signals::{Knowledge, Signals};
use tag_models::TagModel;
pub use tag_models::stretch_bytes;
use tags::Tags;
pub use teaching::{Teaching, with_evidence};
use verdict::Verdict;

const TAGS: Section = Section("learned tags", 1);
const PHOTOS: Section = Section("learned photos", 1);
const RANKER: Section = Section("ranker", 1);

pub struct Learned {
    settings: LearnedSettings,
    average: Average,
    tags: Tags,
    knowledge: Knowledge,
    ranker: Ranker,
    audiences: Vec<Audience>,
}

impl Learned {
    pub(super) fn load(file: &Reader, settings: LearnedSettings) -> Result<Self, ModelError> {
        let (counts, meanings, models, audiences): (TagCounts, Vec<f32>, Vec<TagModel>, Vec<Audience>) =
            file.get(TAGS)?;
        let ((average, photos), ranker): ((Average, Vec<Arc<Photo>>), Ranker) = (file.get(PHOTOS)?, file.get(RANKER)?);
        let (count, meanings) = (counts.len(), meanings.as_chunks::<DIMENSIONS>().0);
        let is_sound = |photo: &Arc<Photo>| {
            photo.look.is_sound() && photo.tags.iter().chain(&photo.rejected).all(|&tag| tag < count)
        };
        let is_whole = [meanings.len(), models.len(), audiences.len()] == [count; 3]
            && models.iter().all(|model| model.weights.len() == DIMENSIONS);
        if !(is_whole && average.is_sound() && ranker.is_sound() && photos.iter().all(is_sound)) {
            return Err(ModelError::Damaged);
        }
        let (tags, knowledge) =
            (Tags::new(counts, Meanings::new(meanings.into())), Knowledge::new(Memory::new(photos, count), models));
        Ok(Self { settings, average, tags, knowledge, ranker, audiences })
    }

    /// The tags that it suggests to everybody, and what each means.
    pub fn meanings(&self) -> Vec<(Keyword, Vector)> {
        let is_public = |&tag: &usize| self.has_examples(tag) && self.audiences[tag].includes(None);
        let public = (0..self.tags.counts.len()).filter(is_public);
        public.map(|tag| (self.tags.counts.keyword(tag).clone(), self.tags.meanings.vectors()[tag])).collect()
    }

    /// An update may have taken a tag's last one away.
    fn has_examples(&self, tag: usize) -> bool {
        !self.knowledge.memory.with_tag[tag].is_empty()
    }

    /// The photos that it remembers, and their tags, the commonest first.
    pub(super) fn experience(&self) -> (Vec<PhotoId>, TagCounts) {
        let Memory { photos, with_tag, .. } = &self.knowledge.memory;
        let mut tags = Vec::from_iter(self.tags().into_iter().zip(with_tag.iter().map(Vec::len)));
        tags.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        (photos.iter().map(|photo| photo.id).collect(), tags.into_iter().collect())
    }

    /// The list that `request` asks for, of those tags that are `wanted`.
    pub fn suggest_among(
        &self,
        features: &Features,
        request: &Request,
        floors: &[Floor],
        wanted: impl Fn(&Keyword) -> bool,
    ) -> Result<Vec<Suggestion>, Error> {
        let Features::Evidence(evidence) = features else { return Err(Error::ForeignEvidence) };
        let signals = self.knowledge.signals(self.settings.signals).with_pixels(&evidence.vectors(), &self.average);
        let is_offered = |tag: usize| {
            (request.unfiltered || !self.audiences[tag].is_sensitive) && wanted(self.tags.counts.keyword(tag))
        };
        Ok(self.list(signals, if evidence.is_blank() { -BLANK } else { 0.0 }, floors, request, is_offered))
    }

    fn list(
        &self,
        signals: Signals,
        shift: f32,
        floors: &[Floor],
        request: &Request,
        offered: impl Fn(usize) -> bool,
    ) -> Vec<Suggestion> {
        let given = self.heard(request, request.given.iter().chain(&request.existing));
        let signals = signals.with_circumstances(&request.circumstances, &self.tags).with_given(given, &self.tags);
        let is_heard = self.hearing(request);
        let offered = |tag: usize| self.has_examples(tag) && is_heard(tag) && offered(tag);
        request.select(&self.tags.vocabulary, &Verdict::new(self, signals, shift, floors, offered))
    }

    /// Whether a tag exists for this request's user.
    fn hearing(&self, request: &Request) -> impl Fn(usize) -> bool {
        let (user, unfiltered) = (request.circumstances.user.as_deref().map(Clue::of_user), request.unfiltered);
        move |tag| unfiltered || self.audiences[tag].includes(user)
    }

    /// Another user's private tag is an unknown word, or typing it would show that it exists, and what it goes with.
    pub(super) fn heard<'a>(&self, request: &Request, typed: impl IntoIterator<Item = &'a Keyword>) -> Vec<usize> {
        let is_heard = self.hearing(request);
        typed.into_iter().filter_map(|tag| self.tags.counts.find(tag)).filter(|&tag| is_heard(tag)).collect()
    }

    /// How many of its photos are this user's, and how many of those have each of the user's tags.
    pub(super) fn of_user(&self, user: &str) -> (usize, TagCounts) {
        let (user, mut counts) = (Some(Clue::of_user(user)), BTreeMap::new());
        let own = Vec::from_iter(self.knowledge.memory.photos.iter().filter(|photo| photo.user == user));
        own.iter().flat_map(|photo| &photo.tags).for_each(|&tag| *counts.entry(tag).or_default() += 1);
        (own.len(), counts.into_iter().map(|(tag, count)| (self.tags.counts.keyword(tag).clone(), count)).collect())
    }
}

impl Method for Learned {
    fn sight(&self) -> Sight {
        Sight::Siglip
    }

    fn rank(&self, features: &Features, request: &Request) -> Result<Vec<Suggestion>, Error> {
        self.suggest(features, &Request { top: None, min_confidence: Some(0.0), ..request.clone() })
    }

    fn suggest(&self, features: &Features, request: &Request) -> Result<Vec<Suggestion>, Error> {
        self.suggest_among(features, request, &[], |_| true)
    }

    fn tags(&self) -> Vec<Keyword> {
        self.tags.counts.keywords()
    }

    fn related(&self, request: &Request, count: usize) -> Result<Vec<Suggestion>, Error> {
        if self.heard(request, &request.given).is_empty() {
            return Ok(Vec::new());
        }
        let request = Request { top: Some(count), min_confidence: Some(0.0), ..request.clone() };
        Ok(self.list(self.knowledge.signals(self.settings.signals), 0.0, &[], &request, |_| true))
    }

    fn knows(&self, tag: &Keyword) -> bool {
        self.tags.counts.find(tag).is_some()
    }

    fn usual_top(&self) -> usize {
        SHORT_LIST
    }

    fn save(&self, file: &mut Writer) -> io::Result<()> {
        let Self { tags, knowledge, .. } = self;
        file.add(TAGS, &(&tags.counts, tags.meanings.vectors().as_flattened(), &knowledge.models, &self.audiences))?;
        file.add(PHOTOS, &(&self.average, &knowledge.memory.photos))?;
        file.add(RANKER, &self.ranker)
    }

    fn as_learned(&self) -> Option<&Learned> {
        Some(self)
    }
}
