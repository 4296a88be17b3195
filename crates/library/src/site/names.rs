//! Which tag a user means by a name without parents.

use std::collections::{HashMap, HashSet};

use tagwright_photo::{Keyword, PhotoId};

use super::Site;

/// Tags by their folded name, and then by their identity.
#[derive(Default)]
pub struct Namesakes(HashMap<String, HashMap<String, Keyword>>);

impl Namesakes {
    pub fn among(tags: impl IntoIterator<Item = Keyword>) -> Self {
        let mut all = Self::default();
        for tag in tags {
            all.0.entry(Keyword::fold(tag.name())).or_default().insert(tag.identity(), tag);
        }
        all
    }
}

impl Site {
    /// Gives each bare name the parents of the nearest tag of that name: the photo's, the user's or the vocabulary's, or
    /// one that all are offered. Where the nearest are several, it stays as it is.
    pub(super) fn meant(&self, user: &str, photo: PhotoId, typed: &[Keyword]) -> Vec<Keyword> {
        let bare: HashSet<_> = typed.iter().filter(|tag| tag.levels().len() == 1).map(Keyword::identity).collect();
        if bare.is_empty() {
            return typed.into();
        }
        let is_wanted = |tag: &&Keyword| bare.contains(&Keyword::fold(tag.name()));
        let (trained, ledger) = (self.in_base_model(user).1, self.ledger());
        let said = ledger.example(user, photo).into_iter().flat_map(|said| said.keywords.iter().chain(&said.rejected));
        let own = ledger.judged_by(user).chain(trained.iter().map(|(tag, _)| tag));
        let listed = bare.iter().filter_map(|name| self.base_names[0].0.get(name)).flat_map(HashMap::values);
        let nearest_first = [
            &Namesakes::among(said.cloned()),
            &Namesakes::among(own.filter(is_wanted).chain(listed).cloned()),
            &Namesakes::among(ledger.public().map(|(_, tag, _)| tag).filter(is_wanted).cloned()),
            &self.base_names[1],
        ];
        let meant = |typed: &Keyword| {
            let namesakes = nearest_first.iter().find_map(|tags| tags.0.get(&typed.identity()))?;
            let (_, parents) = namesakes.values().next().filter(|_| namesakes.len() == 1)?.levels().split_last()?;
            Keyword::new(parents.iter().chain(typed.levels()))
        };
        typed.iter().map(|tag| meant(tag).unwrap_or_else(|| tag.clone())).collect()
    }
}
