//! What the 1,000 outputs stand for. `data/imagenet` has the table and its credits.

use std::sync::LazyLock;

/// How many classes ImageNet's classifiers know.
pub const CLASSES: usize = 1000;

/// One of ImageNet's classes: a WordNet synset.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Class {
    /// WordNet 3.0's id, such as `n01440764`.
    pub synset: &'static str,
    /// Its names, the usual one first. Never empty.
    pub lemmas: Vec<&'static str>,
    /// The usual name of each synset that it is a kind of.
    pub parents: Vec<&'static str>,
}

impl Class {
    /// All of them, in the order of a classifier's outputs.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Class>> = LazyLock::new(|| {
            include_str!("../../data/imagenet/classes.tsv").lines().filter_map(Class::parse).collect()
        });
        &ALL
    }

    /// Its first lemma. Two classes are named `crane`, and two `maillot`.
    pub fn name(&self) -> &'static str {
        self.lemmas[0]
    }

    fn parse(row: &'static str) -> Option<Self> {
        let (synset, lists) = row.split_once('\t')?;
        let (lemmas, parents) = lists.split_once('\t')?;
        Some(Self { synset, lemmas: lemmas.split(';').collect(), parents: parents.split(';').collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_whole_and_in_the_order_of_the_outputs() {
        let all = Class::all();
        assert_eq!(all.len(), CLASSES);
        assert!(all.is_sorted_by(|a, b| a.synset < b.synset));
        assert!(all.iter().flat_map(|class| class.lemmas.iter().chain(&class.parents)).all(|name| !name.is_empty()));
        let tench = Class { synset: "n01440764", lemmas: vec!["tench", "Tinca tinca"], parents: vec!["cyprinid"] };
        assert_eq!(all[0], tench);
        assert_eq!(all[999].name(), "toilet tissue");
    }
}
