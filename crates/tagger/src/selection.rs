//! From a score for every tag to the list that was asked for.

use tagwright_photo::Keyword;

use crate::naming::implied_by;
use crate::{Request, Suggestion, Vocabulary, covering, naming};

pub const SHORT_LIST: usize = 10;
const LIKELY: f32 = 0.5;
/// What a breed or a landmark needs, and a tag that narrows a near-synonym.
const SURE: f32 = 0.8;
/// From this likeness on, a tag only echoes a better one. A sure tag may come closer.
const ECHO: f32 = 0.6;
const SURE_ECHO: f32 = 0.7;
/// A tag owes its score to one beneath it that scores within this.
const OWED: f32 = 0.5;

/// What a method thinks of a vocabulary's tags for one photo.
pub trait Ranking {
    /// Each tag's score, by which they are ranked. A tag that cannot be scored has negative infinity.
    fn scores(&self) -> &[f32];

    /// The probability that a tag with this score fits. It rises with the score.
    fn confidence(&self, score: f32) -> f32;

    /// How nearly two tags say the same, from about 0 for unrelated ones to 1.
    fn likeness(&self, a: usize, b: usize) -> f32;

    /// Whether there is a ground for a tag, beyond that it is common.
    fn is_supported(&self, _tag: usize) -> bool {
        true
    }

    /// Why a tag has its score, in plain words.
    fn reasons(&self, tag: usize) -> Vec<String>;
}

impl Request {
    /// The list that this request makes of a ranking, best first.
    pub fn select(&self, vocabulary: &Vocabulary, ranking: &impl Ranking) -> Vec<Suggestion> {
        let (tags, scores) = (vocabulary.tags(), ranking.scores());
        let least = self.min_confidence.unwrap_or(LIKELY);
        let most = self.most(SHORT_LIST);
        let confidence = |tag: usize| ranking.confidence(scores[tag]);

        let mut ranked: Vec<_> =
            (0..tags.len()).filter(|&tag| scores[tag].is_finite() && confidence(tag) >= least).collect();
        ranked.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let existing = if least == 0.0 { &[][..] } else { &self.existing };
        let (is_given, is_blocked) = (naming(self.given.iter().chain(existing)), covering(&self.blocked));
        ranked.retain(|&tag| !is_blocked(&tags[tag].keyword));
        let (given, ranked): (Vec<_>, Vec<_>) = ranked.into_iter().partition(|&tag| is_given(&tags[tag].keyword));

        // A typed name stands for the whole paths that end in it.
        let is_typed = naming(&self.given);
        let typed = tags.iter().map(|tag| &tag.keyword).filter(|keyword| is_typed(keyword));
        let is_implied = implied_by(typed.chain(&self.given).chain(existing));

        let is_nameable =
            |tag: usize| (confidence(tag) >= SURE || !tags[tag].only_when_sure) && ranking.is_supported(tag);
        let explains = |tag: usize, above: usize| {
            scores[above] - scores[tag] <= OWED && vocabulary.ancestors(tag).any(|ancestor| ancestor == above)
        };
        let repeats = |tag: usize, better: usize| match confidence(tag) >= SURE {
            _ if tags[tag].keyword.name() == tags[better].keyword.name() => true,
            true => ranking.likeness(tag, better) >= SURE_ECHO && !explains(tag, better),
            false => ranking.likeness(tag, better) >= ECHO,
        };
        // `plant` says nothing beside `tree`, whose hierarchy holds it anyway.
        let is_filler = |tag: usize| {
            self.min_confidence.is_none()
                && vocabulary.is_broad(tag)
                && ranked.iter().any(|&other| is_nameable(other) && explains(other, tag))
        };

        let mut chosen = Vec::new();
        for &tag in &ranked {
            if chosen.len() == most {
                break;
            }
            let is_new = || !given.iter().chain(&chosen).any(|&better| repeats(tag, better));
            if least == 0.0 || (is_nameable(tag) && !is_implied(&tags[tag].keyword) && is_new() && !is_filler(tag)) {
                chosen.push(tag);
            }
        }
        let suggestion = |tag: usize| Suggestion {
            keyword: tags[tag].keyword.clone(),
            confidence: confidence(tag),
            reasons: if self.explain { ranking.reasons(tag) } else { Vec::new() },
        };
        chosen.into_iter().map(suggestion).collect()
    }

    /// The start of a list that is ranked already. The papers' methods have no threshold, and thin nothing out.
    pub(crate) fn shorten(&self, ranked: Vec<Suggestion>, usual_top: usize) -> Vec<Suggestion> {
        let (least, is_given, is_blocked) =
            (self.min_confidence.unwrap_or(0.0), naming(&self.given), covering(&self.blocked));
        let is_allowed = |keyword: &Keyword| !is_given(keyword) && !is_blocked(keyword);
        let wanted = ranked.into_iter().filter(|found| found.confidence >= least && is_allowed(&found.keyword));
        wanted.take(self.most(usual_top)).collect()
    }

    /// A suggestion whose reason is put into words only if it is asked for.
    pub(crate) fn suggestion(&self, keyword: Keyword, confidence: f32, reason: impl FnOnce() -> String) -> Suggestion {
        Suggestion { keyword, confidence, reasons: self.explain.then(reason).into_iter().collect() }
    }

    pub(crate) fn most(&self, usual_top: usize) -> usize {
        self.top.unwrap_or(if self.min_confidence.is_some() { usize::MAX } else { usual_top })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::split_tags;

    const TAGS: [(&str, f32); 9] = [
        ("sea", 0.9),
        ("ocean", 0.85),
        ("dog", 0.99),
        ("dog|puppy", 0.95),
        ("dog|pug {?}", 0.7),
        ("Birds|Kiwi", 0.6),
        ("Fruit|Kiwi", 0.55),
        ("cat", 0.2),
        ("unknown", f32::NEG_INFINITY),
    ];

    struct Fixed(Vec<f32>);

    impl Ranking for Fixed {
        fn scores(&self) -> &[f32] {
            &self.0
        }
        fn confidence(&self, score: f32) -> f32 {
            score.max(0.0)
        }
        fn likeness(&self, a: usize, b: usize) -> f32 {
            if a < 4 && a / 2 == b / 2 { 0.8 } else { 0.0 }
        }
        fn reasons(&self, _: usize) -> Vec<String> {
            Vec::new()
        }
    }

    #[test]
    fn each_request_gives_its_list() {
        let vocabulary = TAGS.map(|tag| tag.0).join("\n").parse().unwrap();
        let cases = [
            (None, None, "", "dog dog|puppy sea Birds|Kiwi"),
            (Some(2), None, "", "dog dog|puppy"),
            (Some(0), None, "", ""),
            (None, Some(0.1), "", "dog dog|puppy sea Birds|Kiwi cat"),
            (None, Some(0.0), "", "dog dog|puppy sea ocean dog|pug Birds|Kiwi Fruit|Kiwi cat"),
            (None, None, "SEA,kiwi", "dog dog|puppy"),
            (Some(5), Some(0.0), "birds|kiwi,uppy,pug", "dog dog|puppy sea ocean Fruit|Kiwi"),
            (Some(3), Some(0.0), "sea,dog", "dog|puppy ocean dog|pug"),
        ];
        for (top, min_confidence, given, wanted) in cases {
            let request = Request { top, min_confidence, given: split_tags(given), ..Default::default() };
            let list = request.select(&vocabulary, &Fixed(TAGS.map(|tag| tag.1).into()));
            let names: Vec<_> = list.iter().map(|suggestion| suggestion.keyword.to_string()).collect();
            assert_eq!(names.join(" "), wanted, "{request:?}");
        }
    }

    #[test]
    fn only_the_plain_ranking_has_the_ancestors_of_a_photos_tags() {
        let vocabulary = "sea\nocean\nsky\nair\nnature\nanimals\nNature|Animals|Dog".parse().unwrap();
        let ranking = Fixed(vec![0.0, 0.0, 0.0, 0.0, 0.9, 0.8, 0.1]);
        let cases = [
            ("", "", None, "nature animals"),
            ("", "Nature|Plants", None, "animals"),
            ("", "Nature|Animals|Cat", Some(0.5), ""),
            ("Nature|Plants", "", None, "animals"),
            ("dog", "", None, ""),
            ("dog", "Nature|Plants", Some(0.0), "nature animals"),
        ];
        for (given, existing, min_confidence, wanted) in cases {
            let (given, existing) = (split_tags(given), split_tags(existing));
            let request = Request { top: Some(2), min_confidence, given, existing, ..Default::default() };
            let list = request.select(&vocabulary, &ranking);
            assert_eq!(Vec::from_iter(list.iter().map(|found| found.keyword.name())).join(" "), wanted, "{request:?}");
        }
    }

    #[test]
    fn the_short_list_has_a_broad_tag_unless_one_beneath_explains_it() {
        let names = "sea\nocean\nsky\nair\nplant\n\ttree\n\t\toak {?}\nanimal\n\tdog\n\t\tpug";
        let ranking = Fixed(vec![0.0, 0.0, 0.0, 0.0, 0.9, 0.8, 0.6, 0.7, 0.2, 0.1]);
        let list = Request::default().select(&names.parse().unwrap(), &ranking);
        assert_eq!(list.iter().map(|suggestion| suggestion.keyword.name()).collect::<Vec<_>>(), ["tree", "animal"]);
    }
}
