//! Test photos with their right answers, and how a method does on them.

use std::collections::HashMap;
use std::io::{self, Write};

use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;
use tagwright_learn::Labels;
use tagwright_learn::metrics::{Bootstrap, Figures, Interval, Outcome, TagFigures, TagRankings, per_tag};
use tagwright_learn::ndarray::Array2;
use tagwright_photo::Keyword;

use crate::features::{Features, Seen};
use crate::words::word_of_tag;
use crate::{Error, Example, Request, Suggestion, TagCounts, thesis};

/// Figures of single tags need a score for every photo, so only this many of the commonest get them.
pub const MOST_TAGS: usize = 2000;

/// When a suggestion is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    /// When it is one of the photo's tags.
    Exact,
    /// Also when it is a word of one, as in the thesis.
    Partial,
}

/// One test photo.
pub struct Case {
    /// With only the keywords that are to be found.
    pub example: Example,
    pub given: Vec<Keyword>,
    pub features: Features,
}

pub struct Exam {
    pub cases: Vec<Case>,
    /// The commonest of the tags to be found.
    pub tags: TagCounts,
    bootstrap: Bootstrap,
}

/// How one method did.
#[derive(Clone, Debug, Serialize)]
pub struct Scores {
    /// The method.
    pub name: String,
    /// Means over the photos.
    #[serde(flatten)]
    pub figures: Figures,
    /// The mean of the tags' average precisions.
    pub map: Interval,
    /// How many tags it predicted for a photo, on average.
    pub tags_a_photo: f64,
    /// The commonest first.
    pub tags: Vec<TagScores>,
    /// For each case.
    #[serde(skip)]
    pub(crate) answers: Vec<Answer>,
}

/// How one method did on one tag.
#[derive(Clone, Debug, Serialize)]
pub struct TagScores {
    /// With its levels.
    pub tag: String,
    /// Of the photos in order of their score for it.
    pub average_precision: f64,
    /// Of the predictions.
    #[serde(flatten)]
    pub figures: TagFigures,
}

#[derive(Clone, Debug)]
pub struct Answer {
    /// Each with whether it is right.
    pub predicted: Vec<(Suggestion, bool)>,
    /// How many tags of the whole ranking come before the first right one.
    pub before_hit: Option<usize>,
    ranking: Outcome,
    prediction: Outcome,
}

impl Exam {
    /// Every tag of every photo is to be found.
    pub fn new(seen: Vec<Seen>, seed: u64) -> Result<Self, Error> {
        let case = |(example, features): Seen| Case { example: example.clone(), given: Vec::new(), features };
        Self::of(seen.into_iter().map(case).collect(), seed).ok_or(Error::NothingToFind("has a tag"))
    }

    /// Of a photo's tags in alphabetical order, the first, third, fifth and so on are given, and the rest to be found.
    pub fn completion(seen: Vec<Seen>, seed: u64) -> Result<Self, Error> {
        let cases = seen.into_iter().filter(|(example, _)| example.keywords.len() > 1).map(|(example, features)| {
            let mut keywords = example.keywords.clone();
            keywords.sort_by_cached_key(Keyword::identity);
            let every_other = |first| keywords.iter().skip(first).step_by(2).cloned().collect();
            Case { example: Example { keywords: every_other(1), ..example.clone() }, given: every_other(0), features }
        });
        Self::of(cases.collect(), seed).ok_or(Error::NothingToFind("has the two tags that completion needs"))
    }

    fn of(cases: Vec<Case>, seed: u64) -> Option<Self> {
        let tags = TagCounts::of(cases.iter().map(|case| &case.example)).only(|number, _| number < MOST_TAGS);
        (!tags.is_empty()).then_some(Self { cases, tags, bootstrap: Bootstrap { seed, ..Default::default() } })
    }

    /// Asks `suggest` for each photo's whole ranking, and for its prediction as `request` describes it.
    pub fn score(
        &self,
        name: impl ToString,
        matching: Matching,
        request: &Request,
        suggest: impl Fn(&Features, &Request) -> Result<Vec<Suggestion>, Error> + Sync,
    ) -> Result<Scores, Error> {
        let words: HashMap<_, _> =
            (0..self.tags.len()).rev().map(|tag| (word_of_tag(self.tags.keyword(tag).name()), tag)).collect();
        let number = |suggestion: &Suggestion| match matching {
            Matching::Exact => self.tags.number(&suggestion.keyword),
            Matching::Partial => words.get(&word_of_tag(suggestion.keyword.name())).copied(),
        };
        let mut confidences = Array2::from_elem((self.cases.len(), self.tags.len()), f32::MIN);
        let answers = confidences.outer_iter_mut().into_par_iter().zip(&self.cases).map(|(mut row, case)| {
            let request = Request {
                given: case.given.clone(),
                circumstances: case.example.circumstances.clone(),
                unfiltered: true,
                ..request.clone()
            };
            let everything = Request { top: Some(usize::MAX), min_confidence: Some(0.0), ..request.clone() };
            let ranked = suggest(&case.features, &everything)?;
            for (tag, confidence) in ranked.iter().filter_map(|found| Some((number(found)?, found.confidence))) {
                row[tag] = row[tag].max(confidence);
            }
            Ok(Answer::judge(&ranked, suggest(&case.features, &request)?, &case.example.keywords, matching))
        });
        let answers = answers.collect::<Result<Vec<_>, Error>>()?;

        let truth = self.tags.labels(self.cases.iter().map(|case| &case.example));
        let numbers = |answer: &Answer| answer.predicted.iter().filter_map(|(found, _)| number(found)).collect();
        let each = per_tag(&Labels::new(self.tags.len(), answers.iter().map(numbers))?, &truth)?;
        let rankings = TagRankings::new(confidences.view(), &truth)?;
        let tags =
            self.tags.iter().zip(rankings.average_precisions()).zip(each).map(|(((tag, _), precision), figures)| {
                TagScores { tag: tag.to_string(), average_precision: precision.unwrap_or_default(), figures }
            });
        Ok(Scores {
            name: name.to_string(),
            figures: self.figures(&answers)?,
            map: rankings.mean_average_precision(&self.bootstrap)?,
            tags_a_photo: answers.iter().map(|answer| answer.predicted.len() as f64).sum::<f64>()
                / answers.len() as f64,
            tags: tags.collect(),
            answers,
        })
    }

    /// The default list is thinned, so it need not be the start of the ranking: each gives its own figures.
    fn figures(&self, answers: &[Answer]) -> Result<Figures, Error> {
        let of = |outcome: fn(&Answer) -> Outcome| {
            Figures::of(&Vec::from_iter(answers.iter().map(outcome)), &self.bootstrap)
        };
        let Figures { mrr, success_at_1, success_at_5, precision_at_5, .. } = of(|answer| answer.ranking)?;
        Ok(Figures { mrr, success_at_1, success_at_5, precision_at_5, ..of(|answer| answer.prediction)? })
    }

    /// Always answers with the commonest of `known`, and predicts `top` of them.
    pub fn baseline(&self, known: &TagCounts, top: usize) -> Result<Scores, Error> {
        let most = known.iter().next().map_or(1, |(_, count)| count.max(1)) as f32;
        self.score(
            "Most frequent tags",
            Matching::Exact,
            &Request { top: Some(top), ..Default::default() },
            |_, request| {
                let given: Vec<_> = request.given.iter().filter_map(|tag| known.number(tag)).collect();
                let others = known.iter().enumerate().filter(|(number, _)| !given.contains(number));
                let suggestions =
                    others.take(request.top.unwrap_or(top).min(MOST_TAGS)).map(|(_, (keyword, count))| Suggestion {
                        keyword: keyword.clone(),
                        confidence: count as f32 / most,
                        reasons: Vec::new(),
                    });
                Ok(suggestions.collect())
            },
        )
    }

    /// One line of JSON for each photo.
    pub fn write_predictions(&self, scores: &Scores, output: &mut impl Write) -> io::Result<()> {
        let names = |keywords: &[Keyword]| Vec::from_iter(keywords.iter().map(Keyword::to_string));
        self.cases.iter().zip(&scores.answers).try_for_each(|(case, answer)| {
            let object = json!({
                "method": scores.name,
                "path": case.example.path.to_string_lossy(),
                "given": names(&case.given),
                "truth": names(&case.example.keywords),
                "tags": Vec::from_iter(answer.predicted.iter().map(|(suggestion, _)| suggestion)),
                "rank_of_first_hit": answer.before_hit.map(|before| before + 1),
            });
            writeln!(output, "{object}")
        })
    }
}

impl Answer {
    fn judge(ranked: &[Suggestion], predicted: Vec<Suggestion>, truth: &[Keyword], matching: Matching) -> Self {
        let (in_ranking, in_prediction) = (matching.hits(ranked, truth), matching.hits(&predicted, truth));
        Self {
            before_hit: in_ranking.iter().position(|&hit| hit),
            ranking: Outcome::new(&in_ranking, 0, truth.len()),
            prediction: Outcome::new(&in_prediction, predicted.len(), truth.len()),
            predicted: predicted.into_iter().zip(in_prediction).collect(),
        }
    }
}

impl Matching {
    fn hits(self, suggestions: &[Suggestion], truth: &[Keyword]) -> Vec<bool> {
        let suggested = suggestions.iter().map(|suggestion| &suggestion.keyword);
        match self {
            Self::Exact => {
                let truth: Vec<_> = truth.iter().map(Keyword::identity).collect();
                suggested.map(|keyword| truth.contains(&keyword.identity())).collect()
            }
            Self::Partial => {
                let truth: Vec<_> = truth.iter().map(Keyword::name).collect();
                thesis::matches(&Vec::from_iter(suggested.map(Keyword::name)), &truth)
                    .iter()
                    .map(Option::is_some)
                    .collect()
            }
        }
    }
}
