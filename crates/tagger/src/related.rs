//! Tags that go with others, without a photo.

use tagwright_vision::{InstructionSet, Store, TextEncoder, Vector, dot, unit};

use crate::selection::SHORT_LIST;
use crate::zero_shot::Meanings;
use crate::{Error, Model, Request, Suggestion, TagCounts, Vocabulary};

impl Model {
    /// Ten tags that go with the request's given ones, unless it asks for another number.
    pub fn related(&self, request: &Request) -> Result<Vec<Suggestion>, Error> {
        Ok(request.shorten(self.method().related(request, request.most(SHORT_LIST))?, SHORT_LIST))
    }
}

/// Like [`Model::related`]: the built-in tags that are nearest in meaning. Each confidence is a cosine.
///
/// A given tag that is not built in needs the text tower, which is downloaded on first use.
pub fn related_in_meaning(store: &Store, request: &Request) -> Result<Vec<Suggestion>, Error> {
    let (vocabulary, meanings) = (Vocabulary::built_in(), Meanings::built_in());
    let (tags, vectors) = (vocabulary.tags(), meanings.vectors());
    let (mut given, mut others) = (Vec::new(), Vec::new());
    let built_in: TagCounts = tags.iter().map(|tag| (tag.keyword.clone(), 0)).collect();
    for keyword in &request.given {
        match built_in.find(keyword) {
            Some(tag) => given.push(vectors[tag]),
            None => others.push(keyword.name().to_owned()),
        }
    }
    if !others.is_empty() {
        given.extend(TextEncoder::new(store, InstructionSet::from_env()?).encode(&others)?);
    }

    // All words have much in common, which says nothing about any two.
    let common = mean(vectors);
    let centred = |vector: &Vector| unit(std::array::from_fn(|index| vector[index] - common[index]));
    let query = unit(mean(&Vec::from_iter(given.iter().map(centred))));
    let mut ranked: Vec<_> =
        tags.iter().zip(vectors).map(|(tag, vector)| (tag, dot(&query, &centred(vector)))).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let reason = || "is near in meaning".into();
    let ranked =
        ranked.into_iter().map(|(tag, cosine)| request.suggestion(tag.keyword.clone(), cosine.clamp(0.0, 1.0), reason));
    Ok(request.shorten(ranked.collect(), SHORT_LIST))
}

fn mean(vectors: &[Vector]) -> Vector {
    std::array::from_fn(|index| vectors.iter().map(|vector| vector[index] / vectors.len() as f32).sum())
}
