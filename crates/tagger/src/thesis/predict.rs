//! From class probabilities to tags.

use std::collections::HashSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use tagwright_vision::Class;

use super::Neighbours;

/// A class below this probability is discarded (section 5.2.1).
const LEAST_PROBABILITY: f32 = 0.01;
/// Shorter words of a label are ignored (section 4.3.2).
const SHORTEST_WORD: usize = 3;
/// A parent scores this share of its class: it is as true, but a less likely choice of word.
const PARENT_SHARE: f32 = 0.5;

/// How many candidates each step takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// The most classes to take.
    pub classes: usize,
    /// How many nearest words join each word of a class's name.
    pub neighbours: usize,
    /// Whether the names of a class's WordNet parents are candidates too. The thesis has none.
    pub parents: bool,
}

impl Setup {
    /// The classifier alone.
    pub const BASELINE: Self = Self::new(5, 0);
    /// The baseline and the seven setups of section 5.2.1, in the order of the thesis's tables.
    pub const ALL: [Self; 8] = [
        Self::BASELINE,
        Self::new(1, 10),
        Self::new(2, 2),
        Self::new(2, 5),
        Self::new(3, 2),
        Self::new(3, 5),
        Self::new(5, 2),
        Self::new(5, 5),
    ];

    /// A setup without parents.
    pub const fn new(classes: usize, neighbours: usize) -> Self {
        Self { classes, neighbours, parents: false }
    }
}

/// The thesis's most accurate setup.
impl Default for Setup {
    fn default() -> Self {
        Self::new(5, 5)
    }
}

/// As the thesis's tables name it.
impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match *self {
            Self { classes: 5, neighbours: 0, .. } => "Baseline".into(),
            Self { classes, neighbours, .. } => format!("Top {classes} + {neighbours} nearest"),
        };
        f.pad(&(name + if self.parents { " + parents" } else { "" }))
    }
}

/// A predicted tag.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    /// In lower case.
    pub tag: String,
    /// From 0 to 1: its class's probability, times the cosine for a neighbour, or a half for a parent.
    pub score: f32,
    /// The class that led to it.
    pub class: &'static Class,
    /// How it did.
    pub origin: Origin,
}

/// The way from a class to a tag.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A word of the class's name.
    Name,
    /// A word of a parent's name.
    Parent,
    /// A neighbour of this word of the class's name.
    Neighbour(&'static str),
}

/// The `count` likeliest classes that reach 1%, best first, from the probability of each of [`Class::all`].
pub fn top_classes(probabilities: &[f32], count: usize) -> Vec<(&'static Class, f32)> {
    let all = Class::all().iter().zip(probabilities.iter().copied());
    let mut likely: Vec<_> = all.filter(|&(_, probability)| probability >= LEAST_PROBABILITY).collect();
    likely.sort_by(|a, b| b.1.total_cmp(&a.1));
    likely.truncate(count);
    likely
}

/// A label split at spaces, hyphens and apostrophes (section 4.2.2), without words of one or two letters.
pub fn label_words(label: &str) -> impl Iterator<Item = &str> {
    label.split([' ', '-', '\'']).filter(|word| word.len() >= SHORTEST_WORD)
}

/// A photo's tags, best first. Without `words`, or for a word that has no vector, there are no neighbours.
///
/// A tag that is reached twice, or in another letter case, keeps its best score. No further neighbour takes the
/// duplicate's place, as the thesis's Table 6.6 shows.
pub fn predict(probabilities: &[f32], setup: Setup, words: Option<&Neighbours>) -> Vec<Prediction> {
    let mut predictions = Vec::new();
    for (class, probability) in top_classes(probabilities, setup.classes) {
        let mut add = |word: &str, share: f32, origin| {
            // Google News joins the words of a phrase with underscores.
            let tag = word.to_lowercase().replace('_', " ").trim().to_owned();
            predictions.push(Prediction { tag, score: probability * share.max(0.0), class, origin });
        };
        for word in label_words(class.name()) {
            add(word, 1.0, Origin::Name);
            let nearest = words.filter(|_| setup.neighbours > 0).map(|words| words.of(word, setup.neighbours));
            for (neighbour, cosine) in nearest.unwrap_or_default() {
                add(&neighbour, cosine, Origin::Neighbour(word));
            }
        }
        if setup.parents {
            let parents = class.parents.iter().flat_map(|parent| label_words(parent));
            parents.for_each(|word| add(word, PARENT_SHARE, Origin::Parent));
        }
    }
    predictions.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut seen = HashSet::new();
    predictions.retain(|prediction| !prediction.tag.is_empty() && seen.insert(prediction.tag.clone()));
    predictions
}

#[cfg(test)]
mod tests {
    use tagwright_learn::WordVectors;

    use super::*;

    fn photo(classes: &[(&str, f32)]) -> Vec<f32> {
        let probability =
            |class: &Class| classes.iter().find(|known| known.0 == class.name()).map_or(0.0, |known| known.1);
        Class::all().iter().map(probability).collect()
    }

    /// Words on a circle, by their angles in degrees.
    fn circle(words: &[(&str, f32)]) -> Neighbours {
        let values = words.iter().flat_map(|word| <[f32; 2]>::from(word.1.to_radians().sin_cos())).collect();
        Neighbours::new(WordVectors::new(words.iter().map(|word| word.0.into()).collect(), 2, values).unwrap())
    }

    fn tags(predictions: &[Prediction]) -> String {
        predictions.iter().map(|prediction| &*prediction.tag).collect::<Vec<_>>().join(",")
    }

    #[test]
    fn the_baseline_gives_the_words_of_figure_4_2() {
        let classes =
            [("stage", 0.4), ("microphone", 0.2), ("electric guitar", 0.1), ("harmonica", 0.05), ("sax", 0.02)];
        let photo = photo(&[&classes[..], &[("banjo", 0.015)]].concat());
        assert_eq!(tags(&predict(&photo, Setup::BASELINE, None)), "stage,microphone,electric,guitar,harmonica,sax");
    }

    #[test]
    fn labels_are_cleaned_and_unlikely_classes_dropped() {
        let photo = photo(&[("yellow lady's slipper", 0.5), ("ox", 0.2), ("Shih-Tzu", 0.01), ("alp", 0.0099)]);
        assert_eq!(tags(&predict(&photo, Setup::BASELINE, None)), "yellow,lady,slipper,shih,tzu");
    }

    #[test]
    fn neighbours_rank_by_probability_times_cosine_and_duplicates_are_not_replaced() {
        let near_alp = [("alp", 0.0), ("Alp", 1.0), ("Mont_Blanc", 60.0), ("crag", -70.0)];
        let words = circle(&[near_alp, [("pekinese", 180.0), ("pug", 190.0), ("dog", 160.0), ("cat", 130.0)]].concat());
        let photo = photo(&[("alp", 0.5), ("Pekinese", 0.26), ("volcano", 0.1)]);
        // The second time, the neighbours are remembered.
        for _ in 0..2 {
            let predictions = predict(&photo, Setup::new(3, 2), Some(&words));
            assert_eq!(tags(&predictions), "alp,pekinese,pug,mont blanc,dog,volcano");
            assert!((predictions[3].score - 0.25).abs() < 1e-6 && predictions[3].origin == Origin::Neighbour("alp"));
        }
        assert_eq!(tags(&predict(&photo, Setup::new(1, 3), Some(&words))), "alp,mont blanc,crag");
    }

    #[test]
    fn parents_are_further_candidates() {
        let setup = Setup { parents: true, ..Setup::BASELINE };
        assert_eq!(tags(&predict(&photo(&[("alp", 0.6), ("daisy", 0.2)]), setup, None)), "alp,mountain,daisy,flower");
        assert_eq!([setup.to_string(), Setup::ALL[1].to_string()], ["Baseline + parents", "Top 1 + 10 nearest"]);
    }
}
