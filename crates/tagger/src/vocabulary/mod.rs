//! The tags that may be suggested.

mod parse;

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::Path;

pub use parse::VocabularyError;
use tagwright_photo::Keyword;

use crate::{Error, text};

const BUILT_IN: &str = include_str!("../../data/vocabulary.txt");
const MOST_BYTES: u64 = 16 << 20;

/// Words for what must never be guessed from a photo: gender, sexuality, race, religion, politics, health and looks.
/// Then the primates, whose names taggers have put on people.
pub(crate) const SENSITIVE: &str = "\
    man men woman women boy boys girl girls male female lady ladies gentleman bride groom mother father \
    transgender gay lesbian bisexual queer lgbt lgbtq homosexual pride \
    caucasian asian ethnic tribal gypsy latino latina hispanic arabs negro immigrant refugee \
    muslim islam jew jewish christian catholic hindu buddhist sikh atheist priest nun monk rabbi imam hijab turban \
    veil prayer baptism \
    protest protester election politician democrat republican communist nazi terrorist criminal \
    homeless disabled wheelchair autism autistic cancer pregnant pregnancy patient sick addict drunk obese fat thin \
    elderly beautiful handsome pretty ugly sexy nude naked blonde \
    ape apes monkey monkeys gorilla chimpanzee chimp orangutan baboon bonobo gibbon lemur macaque mandrill marmoset \
    primate primates";

/// Just enough to rank a tag above one that implies it.
const IMPLIED: f32 = 1e-3;

pub(crate) fn has_sensitive_word(text: &str) -> bool {
    let is_sensitive = |word: &str| SENSITIVE.split_whitespace().any(|sensitive| sensitive == word);
    text.to_lowercase().split(|letter: char| !letter.is_alphabetic()).any(is_sensitive)
}

/// A tag that may be suggested.
#[derive(Clone, Debug, PartialEq)]
pub struct Tag {
    /// Its name and the levels above it, as spelled.
    pub keyword: Keyword,
    /// Other words for the same thing.
    pub synonyms: Vec<String>,
    /// What the encoder reads instead of an ambiguous name.
    pub description: Option<String>,
    /// A breed, a landmark or the like, which the default list names only when sure.
    pub only_when_sure: bool,
    /// The position of the nearest tag above it, which it implies.
    pub parent: Option<usize>,
}

/// Tags in the order of their file, each once.
#[derive(Clone, Debug, PartialEq)]
pub struct Vocabulary {
    tags: Vec<Tag>,
    /// The positions of the tags that have two levels beneath them.
    grandparents: HashSet<usize>,
}

impl Vocabulary {
    /// About 3,000 tags that photographers use.
    pub fn built_in() -> Self {
        BUILT_IN.parse().expect("a test parses the built-in vocabulary")
    }

    /// Reads one tag per line with `|` between levels, or a Lightroom keyword export.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let read = || {
            let bytes = text::read_at_most(path, File::open(path)?, MOST_BYTES)?.ok_or(VocabularyError::TooLarge)?;
            text::decode(&bytes).map_err(VocabularyError::NotText)?.parse()
        };
        read().map_err(|cause| Error::Vocabulary { path: path.into(), cause })
    }

    /// These tags, which are all different.
    pub fn of(keywords: impl IntoIterator<Item = Keyword>) -> Self {
        let tag =
            |keyword| Tag { keyword, synonyms: Vec::new(), description: None, only_when_sure: false, parent: None };
        Self::linked(keywords.into_iter().map(tag).collect())
    }

    /// Like [`Vocabulary::of`], with synonyms and descriptions. Gives each tag its parent.
    pub fn linked(mut tags: Vec<Tag>) -> Self {
        let positions: HashMap<_, _> = tags.iter().map(|tag| tag.keyword.identity()).zip(0..).collect();
        for tag in &mut tags {
            let levels = tag.keyword.levels();
            let mut above = (1..levels.len()).rev().filter_map(|depth| Keyword::new(&levels[..depth]));
            tag.parent = above.find_map(|keyword| positions.get(&keyword.identity()).copied());
        }
        Self { grandparents: tags.iter().filter_map(|tag| tags[tag.parent?].parent).collect(), tags }
    }

    /// All tags.
    pub fn tags(&self) -> &[Tag] {
        &self.tags
    }

    /// The positions of the tags that this one implies, nearest first.
    pub fn ancestors(&self, tag: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.tags[tag].parent, |&parent| self.tags[parent].parent)
    }

    /// Raises each score to those of the tags beneath it: where a puppy is, a dog is. Also gives each score's source.
    pub(crate) fn implied(&self, own: Vec<f32>) -> (Vec<f32>, Vec<usize>) {
        let (mut scores, mut sources) = (own.clone(), Vec::from_iter(0..own.len()));
        for (tag, mut score) in own.into_iter().enumerate() {
            for ancestor in self.ancestors(tag) {
                score += IMPLIED;
                if score > scores[ancestor] {
                    (scores[ancestor], sources[ancestor]) = (score, tag);
                }
            }
        }
        (scores, sources)
    }

    /// Lets each tag's parent add to its meaning, so that `Dogs|Bella` is a dog.
    pub(crate) fn explained_by_parents(mut self) -> Self {
        for Tag { keyword, synonyms, .. } in self.tags.iter_mut().filter(|tag| tag.description.is_none()) {
            if let [.., parent, name] = keyword.levels() {
                synonyms.push(format!("{name} ({parent})"));
            }
        }
        self
    }

    /// Whether a tag is the top of a hierarchy of three levels or more, such as `animal`.
    pub fn is_broad(&self, tag: usize) -> bool {
        self.tags[tag].parent.is_none() && self.grandparents.contains(&tag)
    }

    /// For each tag, what the encoder reads: its name or description, then its synonyms.
    pub(crate) fn texts(&self) -> Vec<Vec<String>> {
        let mut uses = HashMap::<_, usize>::new();
        for tag in &self.tags {
            *uses.entry(tag.keyword.name().to_lowercase()).or_default() += 1;
        }
        let texts = self.tags.iter().map(|tag| {
            let main = match (&tag.description, tag.keyword.levels()) {
                (Some(description), _) => description.clone(),
                // Only the parent tells `Birds|Kiwi` from `Fruit|Kiwi`.
                (None, [.., parent, name]) if uses[&name.to_lowercase()] > 1 => format!("{name} ({parent})"),
                (None, _) => tag.keyword.name().into(),
            };
            std::iter::once(main).chain(tag.synonyms.iter().cloned()).collect()
        });
        texts.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_vocabulary_guesses_nothing_sensitive_and_has_no_primates() {
        let vocabulary = Vocabulary::built_in();
        assert!((2_800..3_200).contains(&vocabulary.tags.len()));
        for tag in &vocabulary.tags {
            let text = [tag.keyword.levels(), &tag.synonyms, tag.description.as_slice()].concat().join(" ");
            assert!(!has_sensitive_word(&text), "{}", tag.keyword);
        }
    }
}
