//! Fitting a model, and adding examples to one.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use tagwright_learn::probability;
use tagwright_photo::{Keyword, PhotoId};
use tagwright_vision::{InstructionSet, Store, TextEncoder};

use super::audience::Audience;
use super::clues::Clue;
use super::look::Average;
use super::memory::{Memory, Photo};
use super::ranker::{Case, Plain, Ranker};
use super::scenes::folds;
use super::signals::Knowledge;
use super::tags::Tags;
use super::teaching::Teaching;
use super::{Learned, LearnedSettings, summary, tag_models};
use crate::lexicon::Lexicon;
use crate::report::Report;
use crate::zero_shot::{Meanings, ZeroShot};
use crate::{Error, Evidence, Example, Ranking, TagCounts, Vocabulary};

/// The ranker is fitted on at most this many photos, however many there are.
const SAMPLE: usize = 2_500;
/// Of which this many are tagged by meaning alone, to see how much people leave out.
const SAMPLE_BY_MEANING: usize = 400;
/// From this probability by its meaning alone, a tag plainly fits.
const PLAIN: f32 = 0.8;

impl Teaching<'_> {
    fn photos(
        &self,
        examples: &[&Example],
        tags: &Tags,
        average: &Average,
        settings: &LearnedSettings,
    ) -> Result<Vec<Arc<Photo>>, Error> {
        let photo = |example: &&Example| {
            let mut photo = remember(example, &(self.evidence)(example)?, tags, average);
            // Time and place can be guessed from their hashes, so a model that does not use them has none.
            photo.clues.retain(|_| settings.signals.circumstances);
            Ok(photo.into())
        };
        examples.par_iter().map(photo).collect()
    }
}

impl Learned {
    pub fn train(
        teaching: &Teaching,
        settings: LearnedSettings,
        store: &Store,
        report: &mut Report,
    ) -> Result<Self, Error> {
        if teaching.examples.iter().all(|example| example.keywords.is_empty()) {
            return Err(Error::NoTagToLearn("is left to learn".into()));
        }
        let (shown, average) =
            (Vec::from_iter(teaching.examples.iter().filter(|example| example.is_judged())), Average::shipped());
        let encoder = TextEncoder::new(store, InstructionSet::from_env()?);
        let tags = with_meanings(TagCounts::of(shown.iter().copied()), None, &encoder)?;
        let photos = teaching.photos(&shown, &tags, &average, &settings)?;
        let fit = |photos| {
            let (memory, all) = (Memory::new(photos, tags.counts.len()), Vec::from_iter(0..tags.counts.len()));
            let models = tag_models::fit(&memory, &tags.meanings, &all, settings.penalty)?;
            Ok::<_, Error>(Knowledge::new(memory, models))
        };

        // The ranker must see signals as they are for new photos, so each fold is left out of what it is judged by.
        let (mut cases, mut sampled) = ([Vec::new(), Vec::new()], 0);
        let folds = folds(&shown, &photos, settings.seed);
        for fold in folds.iter().filter(|fold| !fold.is_empty() && fold.len() < photos.len()) {
            if sampled > SAMPLE / 2 {
                break;
            }
            let left_out: HashSet<_> = fold.iter().map(|(number, _)| number).collect();
            let rest = photos.iter().enumerate().filter(|(number, _)| !left_out.contains(number));
            let (knowledge, sample) =
                (fit(rest.map(|(_, photo)| photo.clone()).collect())?, &fold[..SAMPLE.min(fold.len())]);
            let draw = |&(number, share): &(usize, f32)| {
                let (example, typed) = (shown[number], &photos[number].tags);
                let evidence = (teaching.evidence)(example)?;
                let mut random = fastrand::Rng::with_seed(settings.seed ^ number as u64);
                let signals = knowledge.signals(settings.signals).with_pixels(&evidence.vectors(), &average);
                let signals = signals.with_circumstances(&example.circumstances, &tags);
                let alone = Case::draw(&signals, typed, share, &mut random);
                if typed.len() < 2 {
                    return Ok([alone, Vec::new()]);
                }
                let count = random.usize(1..typed.len());
                let given = random.choose_multiple(typed.iter().copied(), count);
                Ok([alone, Case::draw(&signals.with_given(given, &tags), typed, share, &mut random)])
            };
            for drawn in sample.par_iter().map(draw).collect::<Result<Vec<_>, Error>>()? {
                cases.iter_mut().zip(drawn).for_each(|(cases, drawn)| cases.extend(drawn));
            }
            sampled += sample.len();
        }
        let sample = folds.iter().flatten().take(SAMPLE_BY_MEANING);
        let sample = sample.map(|&(number, _)| Ok(((teaching.evidence)(shown[number])?, &*photos[number])));
        let plain = plain(&tags, sample.collect::<Result<_, Error>>()?);
        let (ranker, knowledge) = (Ranker::fit(&cases, plain)?, fit(photos)?);
        let audiences = Audience::all(&knowledge.memory, &tags, settings.allow_sensitive, teaching.is_site, &encoder)?;
        let learned = Self { settings, average, tags, knowledge, ranker, audiences };
        summary::of_ranker(&learned.ranker, sampled, plain, report);
        summary::of_tags(&learned, 0..learned.tags.counts.len(), report);
        Ok(learned)
    }

    /// Takes in new photos, and new tags of known ones. Only the tags whose examples change are fitted again.
    pub fn updated(&self, teaching: &Teaching, store: &Store, report: &mut Report) -> Result<Self, Error> {
        let Self { settings, average, ranker, .. } = self;
        let shown = Vec::from_iter(teaching.examples.iter().filter(|example| example.is_judged()));
        let encoder = TextEncoder::new(store, InstructionSet::from_env()?);
        let (old, new) = (&self.tags.counts, TagCounts::of(shown.iter().copied()));
        let all = old.iter().chain(new.iter().filter(|(keyword, _)| old.number(keyword).is_none()));
        let tags = with_meanings(all.map(|(keyword, _)| (keyword.clone(), 0)).collect(), Some(&self.tags), &encoder)?;

        let key = |example: &Example| (example.id, example.circumstances.user.as_deref().map(Clue::of_user));
        let replaced: HashSet<_> = teaching.examples.iter().map(key).collect();
        let (before, mut photos): (Vec<_>, Vec<_>) =
            self.knowledge.memory.photos.iter().cloned().partition(|photo| replaced.contains(&(photo.id, photo.user)));
        let after = teaching.photos(&shown, &tags, average, settings)?;
        let changed: BTreeSet<_> =
            verdicts(&before).symmetric_difference(&verdicts(&after)).map(|verdict| verdict.0).collect();
        photos.extend(after);
        let (memory, changed) = (Memory::new(photos, tags.counts.len()), Vec::from_iter(changed));
        let mut models: Vec<_> = self.knowledge.models.iter().cloned().map(Some).collect();
        models.resize(tags.counts.len(), None);
        for (&tag, model) in changed.iter().zip(tag_models::fit(&memory, &tags.meanings, &changed, settings.penalty)?) {
            models[tag] = Some(model);
        }
        let models = models.into_iter().map(|model| model.expect("a new tag has a new example")).collect();
        let mut audiences = Audience::all(&memory, &tags, settings.allow_sensitive, teaching.is_site, &encoder)?;
        // A site's feedback hides nothing that its model showed to everybody.
        for (new, _) in
            audiences.iter_mut().zip(&self.audiences).filter(|(_, old)| teaching.is_site && old.includes(None))
        {
            new.users = None;
        }
        let (average, ranker, knowledge) = (average.clone(), ranker.clone(), Knowledge::new(memory, models));
        let learned = Self { settings: *settings, average, tags, knowledge, ranker, audiences };
        report.note(format!("Fitted {} of {} tags again.", changed.len(), learned.tags.counts.len()));
        summary::of_tags(&learned, changed.into_iter(), report);
        Ok(learned)
    }
}

/// Each tag that these photos have or were refused.
fn verdicts(photos: &[Arc<Photo>]) -> HashSet<(usize, bool, PhotoId, Option<Clue>)> {
    let mut all = HashSet::new();
    for Photo { id, tags, rejected, user, .. } in photos.iter().map(Arc::as_ref) {
        all.extend(tags.iter().map(|&tag| (tag, true, *id, *user)));
        all.extend(rejected.iter().map(|&tag| (tag, false, *id, *user)));
    }
    all
}

/// Only tags that `known` lacks are encoded, and of those none that is built in with these very parents.
fn with_meanings(counts: TagCounts, known: Option<&Tags>, encoder: &TextEncoder) -> Result<Tags, Error> {
    let known = known.map_or(&[][..], |known| known.meanings.vectors());
    let shipped = |tag: &Keyword| {
        let is_same = |&other: &usize| Lexicon::vocabulary().tags()[other].keyword.identity() == tag.identity();
        let number = Lexicon::built_in(tag).filter(|_| tag.levels().len() > 1).filter(is_same)?;
        Some(Meanings::built_in().vectors()[number])
    };
    let new = counts.keywords().split_off(known.len());
    let own = Vocabulary::of(new.iter().filter(|tag| shipped(tag).is_none()).cloned());
    let own = Meanings::of_own_words(own, encoder)?;
    let mut own = own.vectors().iter().copied();
    let new = new.iter().filter_map(|tag| shipped(tag).or_else(|| own.next()));
    let meanings = Meanings::new(known.iter().copied().chain(new).collect());
    Ok(Tags::new(counts, meanings))
}

fn remember(example: &Example, evidence: &Evidence, tags: &Tags, average: &Average) -> Photo {
    let (own, mut clues) = (tags.implied_by(&example.keywords), Clue::all(&example.circumstances).concat());
    clues.sort_unstable();
    let rejected = example.rejected.iter().filter_map(|keyword| tags.counts.number(keyword));
    Photo {
        id: example.id,
        look: average.look(&evidence.vectors()),
        rejected: BTreeSet::from_iter(rejected.filter(|tag| !own.contains(tag))).into_iter().collect(),
        tags: own,
        user: example.circumstances.user.as_deref().map(Clue::of_user),
        clues,
    }
}

fn plain(tags: &Tags, photos: Vec<(Evidence, &Photo)>) -> Plain {
    let by_meaning = ZeroShot::with(tags.vocabulary.clone(), Some(tags.meanings.clone()));
    let of_photo = |(evidence, photo): &(Evidence, &Photo)| {
        let fits =
            by_meaning.score(evidence, &[]).scores().iter().copied().map(probability).zip(0..).collect::<Vec<_>>();
        Vec::from_iter(fits.into_iter().filter(|fit| fit.0 >= PLAIN).map(|(fit, tag)| (fit, photo.tags.contains(&tag))))
    };
    let add =
        |sum: Plain, (fit, is_typed)| Plain { fitting: sum.fitting + fit, typed: sum.typed + f32::from(is_typed) };
    photos.par_iter().map(of_photo).collect::<Vec<_>>().concat().into_iter().fold(Plain::default(), add)
}
