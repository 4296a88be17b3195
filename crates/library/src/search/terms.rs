//! From a query's words to what a photo must show.
//!
//! Words that name a tag of the library are answered by its keywords, and by what was learned of it. The encoder
//! answers for the rest.

use std::collections::HashMap;

use rusqlite::Connection;
use tagwright_photo::Keyword;
use tagwright_tagger::Probe;
use tagwright_vision::{InstructionSet, TextEncoder};

use crate::catalogue::Sql;
use crate::{Error, Library, Standing, tags};

const MOST_LETTERS: usize = 500;
/// The most words in a tag that is found among others.
const LONGEST_NAME: usize = 4;
/// Words that only join others, in the commonest languages.
const JOINERS: &str = "a an and at by in of on the to with photo photos picture pictures \
    am an auf bei das dem den der die ein eine einem im mit und à au avec dans de du en et la le les sur un une \
    con el los y una il e com no na o";

/// One thing that a photo must show.
#[derive(Default)]
pub struct Term {
    /// The pictures that a person has judged: 1 or 0.
    pub judged: HashMap<i64, f32>,
    /// What some others score at least.
    pub floors: HashMap<i64, f32>,
    /// The best of these counts.
    pub probes: Vec<Probe>,
}

/// Some words of a query, and the library's tags that they name.
struct Named {
    name: Keyword,
    tags: Vec<(i64, Keyword)>,
}

impl Library {
    /// A photo is as good as the least of these.
    pub(super) fn terms(&self, query: &str) -> Result<Vec<Term>, Error> {
        let whole = Keyword::parse(query)
            .filter(|_| query.chars().count() <= MOST_LETTERS)
            .ok_or(Error::BadQuery(MOST_LETTERS))?;
        let parts = self.catalogue.read(|db| split(db, &whole))?;
        let is_content = |part: &Named| part.tags.is_empty() && !is_joiner(&part.name);
        if parts.iter().all(|part| part.tags.is_empty()) {
            return Ok(vec![self.term(&Named { name: whole, tags: Vec::new() })?]);
        } else if !parts.iter().any(is_content) {
            return parts.iter().filter(|part| !part.tags.is_empty()).map(|part| self.term(part)).collect();
        }
        // The encoder knows what a dog is, and so a hot dog, but not who Bella is.
        let (own, common): (Vec<_>, Vec<_>) =
            parts.iter().partition(|part| !part.tags.is_empty() && Probe::built_in(&part.name).is_none());
        let rest = Keyword::parse(&Vec::from_iter(common.iter().map(|part| part.name.name())).join(" "));
        let wordings = rest.filter(|_| !own.is_empty()).into_iter().chain([whole]);
        let pixels =
            Term { probes: wordings.map(|words| self.probe(&words)).collect::<Result<_, _>>()?, ..Term::default() };
        own.into_iter().map(|part| self.term(part)).chain([Ok(pixels)]).collect()
    }

    /// For the photos that nobody has judged for this tag.
    pub(super) fn proposals(&self, tag: &Keyword) -> Result<Term, Error> {
        let tags = self.catalogue.read(|db| tags::covered_by(db, tag))?;
        let mut term = self.term(&Named { name: tag.clone(), tags })?;
        term.judged.values_mut().for_each(|score| *score = 0.0);
        Ok(term)
    }

    fn term(&self, Named { name, tags }: &Named) -> Result<Term, Error> {
        let (mut term, built_in) = (Term::default(), Probe::built_in(name));
        let is_itself = |tag: &Keyword| tags::unaccented(tag.name()) == tags::unaccented(name.name());
        let mut is_taught = false;
        self.catalogue.read(|db| {
            for (id, tag) in tags {
                for (picture, standing) in db.rows("SELECT picture, standing FROM marks WHERE tag = ?", [id])? {
                    is_taught |= is_itself(tag) && matches!(standing, Standing::Keyword | Standing::Accepted);
                    match standing {
                        Standing::Rejected | Standing::Removed if is_itself(tag) => {
                            _ = term.judged.entry(picture).or_insert(0.0)
                        }
                        Standing::Rejected | Standing::Removed | Standing::Program => {}
                        _ => _ = term.judged.insert(picture, 1.0),
                    }
                }
            }
            if let Some(topic) = &built_in {
                let sql = "SELECT picture, percent / 100.0 FROM topics JOIN tags ON id = tag WHERE identity = ?";
                term.floors.extend(db.rows::<(i64, f32)>(sql, [topic.identity()])?);
            }
            Ok(())
        })?;
        if let Some(model) = is_taught.then(|| self.model()).transpose()?.flatten() {
            term.probes.extend(
                tags.iter().filter(|(_, tag)| is_itself(tag)).filter_map(|(_, tag)| Probe::of_tag(&model, tag)),
            );
        }
        if built_in.is_some() || !is_taught {
            term.probes.push(self.probe(name)?);
        }
        Ok(term)
    }

    fn probe(&self, words: &Keyword) -> Result<Probe, Error> {
        let encoder = TextEncoder::new(&self.store, InstructionSet::from_env()?).without_cache();
        Ok(Probe::of_words(words, &encoder, self.speed()?.unwrap_or_default())?)
    }
}

fn is_joiner(word: &Keyword) -> bool {
    JOINERS.split(' ').any(|joiner| joiner == word.identity())
}

/// The longest runs of words that name tags, and each other word by itself.
fn split(db: &Connection, whole: &Keyword) -> Result<Vec<Named>, Error> {
    let named = |text: &str| {
        for name in [Some(text), text.strip_suffix('s')].into_iter().flatten().filter_map(Keyword::parse) {
            // `the` is not the tag `Thé`.
            let mut tags = if is_joiner(&name) { tags::covered_by(db, &name) } else { tags::meant_by(db, &name) }?;
            let sql = "SELECT EXISTS (SELECT 1 FROM marks WHERE tag = ? AND standing <> 'program')";
            tags.retain(|(id, _)| db.value(sql, [id]).unwrap_or(true));
            if !tags.is_empty() {
                return Ok(Some(Named { name, tags }));
            }
        }
        Ok::<_, Error>(None)
    };
    let text = whole.to_string();
    if let Some(all) = named(&text)? {
        return Ok(vec![all]);
    } else if Probe::built_in(whole).is_some() {
        return Ok(Vec::new());
    }
    let words = Vec::from_iter(text.split([' ', ',']).filter(|word| !word.is_empty()));
    let (mut parts, mut rest) = (Vec::new(), &words[..]);
    while let Some(first) = rest.first() {
        let runs = (1..=rest.len().min(LONGEST_NAME))
            .rev()
            .map(|len| Ok(named(&rest[..len].join(" "))?.map(|part| (len, part))));
        let found: Option<(usize, Named)> = runs.filter_map(Result::<_, Error>::transpose).next().transpose()?;
        rest = &rest[found.as_ref().map_or(1, |found| found.0)..];
        parts.extend(
            found.map(|found| found.1).or_else(|| Some(Named { name: Keyword::parse(first)?, tags: Vec::new() })),
        );
    }
    Ok(parts)
}
