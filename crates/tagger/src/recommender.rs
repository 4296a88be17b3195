//! From what an encoder saw to suggestions.

use std::collections::{HashMap, HashSet};

use tagwright_photo::Keyword;
use tagwright_vision::{Store, Vector};

use crate::features::Sight;
use crate::lexicon::Lexicon;
use crate::model::{Anchor, Respelling};
use crate::selection::SHORT_LIST;
use crate::words::word_of_tag;
use crate::zero_shot::ZeroShot;
use crate::{Error, Features, Model, Request, Suggestion, Vocabulary};

/// Suggests tags for photos that are encoded already. Threads may share it.
pub struct Recommender {
    lexicon: Lexicon,
    model: Option<Model>,
    /// From the model's tags to the vocabulary's.
    respelling: Option<Respelling>,
    /// For the tags that no model knows, each with its hold on those that the model has only begun to learn.
    by_meaning: Vec<(ZeroShot, Vec<Anchor>)>,
    is_filled: bool,
}

/// Where a tagger's tags come from. By default they are the built-in ones.
#[derive(Clone, Default)]
pub struct Candidates {
    /// The tags that it knows.
    pub model: Option<Model>,
    /// Only these, scored by the model as far as it can.
    pub vocabulary: Option<Vocabulary>,
    /// Whether built-in tags are added, where none of the others says the same.
    pub fill: bool,
}

impl Recommender {
    /// A vocabulary's new words need the text tower, which is downloaded on first use.
    pub fn load(store: &Store, candidates: Candidates) -> Result<Self, Error> {
        Self::with(store, candidates, false)
    }

    /// For a model that grows from feedback: a vocabulary's tag is not made rarer by its first examples.
    pub fn growing(store: &Store, candidates: Candidates) -> Result<Self, Error> {
        Self::with(store, candidates, true)
    }

    fn with(store: &Store, candidates: Candidates, is_growing: bool) -> Result<Self, Error> {
        let (Candidates { model, vocabulary, fill }, mut lexicon) = (candidates, Lexicon::new(store)?);
        let method = model.as_ref().map(Model::method);
        let respelling = method.zip(vocabulary.as_ref()).map(|(method, words)| Respelling::new(method, words));
        let sight = method.map_or(Sight::Siglip, |method| method.sight());

        let mut by_meaning = Vec::new();
        if sight == Sight::Siglip {
            let learned = method.and_then(|method| method.as_learned());
            let mut own = learned.map(|own| own.meanings()).unwrap_or_default();
            if let Some(vocabulary) = vocabulary {
                let scorer = ZeroShot::new(vocabulary, &lexicon.encoder)?;
                lexicon.add(scorer.vocabulary(), scorer.meanings().vectors());
                own = meanings_of(&scorer);
                let unknown: Option<HashSet<_>> = respelling.as_ref().map(|known| known.unknown.iter().collect());
                let numbers: HashMap<_, _> = own.iter().map(|(keyword, _)| keyword).zip(0..).collect();
                let same = |keyword: &Keyword, _| numbers.get(respelling.as_ref()?.of(keyword)?).copied();
                let anchors = learned.filter(|_| is_growing).map(|learned| learned.anchors(&scorer, same));
                let scorer = scorer.only(|_, keyword| unknown.as_ref().is_none_or(|all| all.contains(keyword)));
                by_meaning.push((scorer, anchors.unwrap_or_default()));
            }
            if fill || method.is_none() && by_meaning.is_empty() {
                let scorer = ZeroShot::built_in().without_twins_of(&own);
                let anchors = learned.map(|learned| learned.built_in_anchors(&scorer));
                by_meaning.push((scorer, anchors.unwrap_or_default()));
            }
        } else if fill {
            return Err(Error::NoFill);
        } else if respelling.as_ref().is_some_and(Respelling::is_empty) {
            return Err(Error::NoSharedTags);
        }
        Ok(Self { lexicon, model, respelling, by_meaning, is_filled: fill })
    }

    /// Tags a photo that is already encoded. The features of another encoder are an error.
    pub fn suggest(&self, features: &Features, request: &Request) -> Result<Vec<Suggestion>, Error> {
        let method = self.model.as_ref().map(Model::method);
        let (mut all_scores, mut floors) = (Vec::new(), Vec::new());
        for (scorer, anchors) in &self.by_meaning {
            let Features::Evidence(evidence) = features else { return Err(Error::ForeignEvidence) };
            let scores = scorer.score(evidence, &self.lexicon.meanings(request)?);
            floors.extend(anchors.iter().map(|anchor| anchor.floor(&scores)));
            all_scores.push((scorer, scores));
        }
        let is_wanted = |keyword: &Keyword| self.respelling.as_ref().is_none_or(|own| own.of(keyword).is_some());
        let mut list = match method.map(|method| (method, method.as_learned())) {
            None => Vec::new(),
            Some((_, Some(learned))) => learned.suggest_among(features, request, &floors, is_wanted)?,
            Some((method, None)) if self.respelling.is_some() => method.rank(features, request)?,
            Some((method, None)) => method.suggest(features, request)?,
        };
        if let Some(respelling) = &self.respelling {
            list = respelling.apply(list);
        }
        for (scorer, scores) in all_scores {
            let mut found = request.select(scorer.vocabulary(), &scores);
            // A user's own tag has no say in which built-in ones are offered to others, so it may be among them.
            let names: HashSet<_> = list.iter().map(|known| word_of_tag(known.keyword.name())).collect();
            found.retain(|new| !self.is_filled || !names.contains(&word_of_tag(new.keyword.name())));
            list.extend(found);
            list.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        }
        Ok(request.shorten(list, method.map_or(SHORT_LIST, |method| method.usual_top())))
    }

    /// Its model, if it has a trained one.
    pub fn model(&self) -> Option<&Model> {
        self.model.as_ref()
    }

    /// The tags of its vocabulary that its model cannot score.
    pub fn unscored(&self) -> &[Keyword] {
        self.respelling.as_ref().filter(|_| self.by_meaning.is_empty()).map_or(&[], |respelling| &respelling.unknown)
    }

    /// How it looks at photos.
    pub(crate) fn sight(&self) -> Sight {
        self.model.as_ref().map_or(Sight::Siglip, |model| model.method().sight())
    }
}

fn meanings_of(scorer: &ZeroShot) -> Vec<(Keyword, Vector)> {
    let keywords = scorer.vocabulary().tags().iter().map(|tag| tag.keyword.clone());
    keywords.zip(scorer.meanings().vectors().iter().copied()).collect()
}
