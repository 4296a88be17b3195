//! Fitting a model, and adding examples to one.

use std::collections::{BTreeSet, HashMap, HashSet};

use rayon::prelude::*;
use tagwright_learn::{near_duplicates, probability};
use tagwright_vision::{InstructionSet, TextEncoder};

use super::audience::Audience;
use super::clues::Clue;
use super::look::Average;
use super::memory::{Memory, Photo};
use super::ranker::{Case, Plain, Ranker};
use super::signals::Knowledge;
use super::tags::Tags;
use super::{Learned, LearnedSettings, summary, tag_models};
use crate::features::{Features, Sight};
use crate::report::Report;
use crate::source::groups;
use crate::zero_shot::{Meanings, ZeroShot};
use crate::{Error, Evidence, Example, Ranking, TagCounts, Vocabulary, Workbench};

const FOLDS: usize = 5;
/// The ranker is fitted on at most this many photos, however many there are.
const SAMPLE: usize = 2_500;
/// Of which this many are tagged by meaning alone, to see how much people leave out.
const SAMPLE_BY_MEANING: usize = 400;
/// From this probability by its meaning alone, a tag plainly fits.
const PLAIN: f32 = 0.8;
/// From this cosine of their looks, two photos are of one burst.
const SAME_SCENE: f32 = 0.92;

/// A photo that somebody has tagged, and what the encoder saw.
type Shown<'a> = (&'a Example, Box<Evidence>);

impl Learned {
    pub fn train(
        examples: &[Example],
        settings: LearnedSettings,
        bench: Workbench,
        report: &mut Report,
    ) -> Result<Self, Error> {
        if examples.iter().all(|example| example.keywords.is_empty()) {
            return Err(Error::NoTagToLearn("is left to learn".into()));
        }
        let (shown, average) = (see(examples, bench)?, Average::shipped());
        let encoder = TextEncoder::new(bench.store, InstructionSet::from_env()?);
        let tags = with_meanings(TagCounts::of(shown.iter().map(|shown| shown.0)), None, &encoder)?;
        let photos: Vec<_> = shown.par_iter().map(|shown| remember(shown, &tags, &average)).collect();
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
                let ((example, evidence), typed) = (&shown[number], &photos[number].tags);
                let mut random = fastrand::Rng::with_seed(settings.seed ^ number as u64);
                let signals = knowledge.signals(settings.signals).with_pixels(&evidence.vectors(), &average);
                let signals = signals.with_circumstances(&example.circumstances, &tags);
                let alone = Case::draw(&signals, typed, share, &mut random);
                if typed.len() < 2 {
                    return [alone, Vec::new()];
                }
                let count = random.usize(1..typed.len());
                let given = random.choose_multiple(typed.iter().copied(), count);
                [alone, Case::draw(&signals.with_given(given, &tags), typed, share, &mut random)]
            };
            for drawn in sample.par_iter().map(draw).collect::<Vec<_>>() {
                cases.iter_mut().zip(drawn).for_each(|(cases, drawn)| cases.extend(drawn));
            }
            sampled += sample.len();
        }
        let sample = Vec::from_iter(folds.concat().into_iter().take(SAMPLE_BY_MEANING));
        let plain = plain(&tags, sample.iter().map(|&(number, _)| (&*shown[number].1, &photos[number])).collect());
        let (ranker, knowledge) = (Ranker::fit(&cases, plain)?, fit(photos)?);
        let audiences = Audience::all(&knowledge.memory, &tags, settings.allow_sensitive, &encoder)?;
        let learned = Self { settings, average, tags, knowledge, ranker, audiences };
        summary::of_ranker(&learned.ranker, sampled, plain, report);
        summary::of_tags(&learned, 0..learned.tags.counts.len(), report);
        Ok(learned)
    }

    /// Takes in new photos, and new tags of known ones. Only the tags whose examples change are fitted again.
    pub fn updated(&self, examples: &[Example], bench: Workbench, report: &mut Report) -> Result<Self, Error> {
        let (shown, Self { settings, average, ranker, .. }) = (see(examples, bench)?, self);
        let encoder = TextEncoder::new(bench.store, InstructionSet::from_env()?);
        let (old, new) = (&self.tags.counts, TagCounts::of(shown.iter().map(|shown| shown.0)));
        let all = old.iter().chain(new.iter().filter(|(keyword, _)| old.number(keyword).is_none()));
        let tags = with_meanings(all.map(|(keyword, _)| (keyword.clone(), 0)).collect(), Some(&self.tags), &encoder)?;

        let (mut photos, mut changed) = (self.knowledge.memory.photos.clone(), BTreeSet::new());
        let mut places: HashMap<_, _> = photos.iter().map(|photo| (photo.id, photo.user)).zip(0..).collect();
        for photo in shown.par_iter().map(|shown| remember(shown, &tags, average)).collect::<Vec<_>>() {
            let place = *places.entry((photo.id, photo.user)).or_insert(photos.len());
            let before = photos.get(place).map(|before| [&before.tags[..], &before.rejected]).unwrap_or_default();
            for (before, after) in before.into_iter().zip([&photo.tags, &photo.rejected]) {
                changed.extend(&BTreeSet::from_iter(before.iter().copied()) ^ &after.iter().copied().collect());
            }
            photos.splice(place..photos.len().min(place + 1), [photo]);
        }
        let (memory, changed) = (Memory::new(photos, tags.counts.len()), Vec::from_iter(changed));
        let mut models: Vec<_> = self.knowledge.models.iter().cloned().map(Some).collect();
        models.resize(tags.counts.len(), None);
        for (&tag, model) in changed.iter().zip(tag_models::fit(&memory, &tags.meanings, &changed, settings.penalty)?) {
            models[tag] = Some(model);
        }
        let models = models.into_iter().map(|model| model.expect("a new tag has a new example")).collect();
        let audiences = Audience::all(&memory, &tags, settings.allow_sensitive, &encoder)?;
        let (average, ranker, knowledge) = (average.clone(), ranker.clone(), Knowledge::new(memory, models));
        let learned = Self { settings: *settings, average, tags, knowledge, ranker, audiences };
        report.note(format!("Fitted {} of {} tags again.", changed.len(), learned.tags.counts.len()));
        summary::of_tags(&learned, changed.into_iter(), report);
        Ok(learned)
    }
}

/// That nobody has tagged a photo says nothing of what it shows.
fn see<'a>(examples: &'a [Example], bench: Workbench) -> Result<Vec<Shown<'a>>, Error> {
    let evidence = |(example, features)| match features {
        Features::Evidence(evidence) => Ok((example, evidence)),
        _ => Err(Error::ForeignEvidence),
    };
    let judged = examples.iter().filter(|example| !example.keywords.is_empty() || !example.rejected.is_empty());
    Sight::Siglip.see(judged, bench)?.into_iter().map(evidence).collect()
}

/// Only tags that `known` lacks are encoded.
fn with_meanings(counts: TagCounts, known: Option<&Tags>, encoder: &TextEncoder) -> Result<Tags, Error> {
    let known = known.map_or(&[][..], |known| known.meanings.vectors());
    let new = Vocabulary::of(counts.keywords().split_off(known.len()));
    let meanings = Meanings::new([known, Meanings::of_own_words(new, encoder)?.vectors()].concat());
    Ok(Tags::new(counts, meanings))
}

fn remember((example, evidence): &Shown, tags: &Tags, average: &Average) -> Photo {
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

/// The photos of each fold, in random order, each with its share of its burst.
///
/// Bursts and near-duplicates stay together, and count as one photo.
fn folds(shown: &[Shown], photos: &[Photo], seed: u64) -> [Vec<(usize, f32)>; FOLDS] {
    let looks = Vec::from_iter(photos.iter().map(|photo| photo.look.vector()));
    let examples = Vec::from_iter(shown.iter().map(|shown| shown.0));
    let mut folds: [Vec<_>; FOLDS] = Default::default();
    for group in groups(&examples, near_duplicates(looks[..].into(), SAME_SCENE), seed) {
        let shares = group.iter().map(|&photo| (photo, 1.0 / group.len() as f32));
        folds.iter_mut().min_by_key(|fold| fold.len()).expect("there are folds").extend(shares);
    }
    folds
}

/// Pairs of these photos that show one scene, by the encoder's eye.
pub fn same_scenes(examples: &[Example], bench: Workbench) -> Result<Vec<(usize, usize)>, Error> {
    let (shown, average) = (see(examples, bench)?, Average::shipped());
    let numbers: HashMap<_, _> = examples.iter().map(|example| example.id).zip(0..).collect();
    let looks: Vec<_> = shown.par_iter().map(|(_, evidence)| average.look(&evidence.vectors()).vector()).collect();
    let number = |at: usize| numbers[&shown[at].0.id];
    Ok(near_duplicates(looks[..].into(), SAME_SCENE).into_iter().map(|(a, b)| (number(a), number(b))).collect())
}

fn plain(tags: &Tags, photos: Vec<(&Evidence, &Photo)>) -> Plain {
    let by_meaning = ZeroShot::with(tags.vocabulary.clone(), Some(tags.meanings.clone()));
    let of_photo = |&(evidence, photo): &(&Evidence, &Photo)| {
        let fits =
            by_meaning.score(evidence, &[]).scores().iter().copied().map(probability).zip(0..).collect::<Vec<_>>();
        Vec::from_iter(fits.into_iter().filter(|fit| fit.0 >= PLAIN).map(|(fit, tag)| (fit, photo.tags.contains(&tag))))
    };
    let add =
        |sum: Plain, (fit, is_typed)| Plain { fitting: sum.fitting + fit, typed: sum.typed + f32::from(is_typed) };
    photos.par_iter().map(of_photo).collect::<Vec<_>>().concat().into_iter().fold(Plain::default(), add)
}
