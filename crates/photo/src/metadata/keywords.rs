//! The union of a photo's keywords, from every field of every file.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::document::Document;
use super::ledger::{Added, Claim};
use super::withdrawn::{Spellings, Withdrawn};
use crate::Keyword;
use crate::container::{Fault, Problems};
use crate::keyword::fold;

/// The most keywords in one field. Stock agencies accept fifty.
const MAX_KEYWORDS: usize = 10_000;

/// The roots under which darktable, digiKam and other taggers file the tags that they make. They are
/// compared as spelled: `Auto|BMW` is a German speaker's own.
const PROGRAM_ROOTS: [&str; 3] = ["darktable", "auto", "st"];

/// Refuses to add to a field that already has `count` values, if that is the limit.
pub(super) fn check_count(count: usize) -> Result<(), Fault> {
    within(count + 1, MAX_KEYWORDS, "values in a field")
}

/// Refuses the text of a keyword that is too long or too deep.
pub(super) fn check_size(field: KeywordField, text: &str) -> Result<(), Fault> {
    within(text.len(), Keyword::MOST_BYTES, "bytes")?;
    within(text.split([Keyword::SEPARATOR, field.separator()]).count(), Keyword::MOST_LEVELS, "levels")
}

fn within(amount: usize, limit: usize, unit: &'static str) -> Result<(), Fault> {
    if amount > limit { Err(Fault::OverLimit { limit: limit as u64, unit }) } else { Ok(()) }
}

/// A field in which programs keep keywords. Displayed by its usual name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum KeywordField {
    /// XMP's `dc:subject`: flat.
    Subject,
    /// XMP's `lr:hierarchicalSubject`: `|` between levels.
    HierarchicalSubject,
    /// XMP's `digiKam:TagsList`: `/` between levels.
    TagsList,
    /// IPTC's Keywords: flat.
    Iptc,
    /// EXIF's XPKeywords, from Windows: flat.
    XpKeywords,
}

impl KeywordField {
    pub(super) const ALL: [Self; 5] =
        [Self::Subject, Self::HierarchicalSubject, Self::TagsList, Self::Iptc, Self::XpKeywords];

    /// How `keyword` is written in this field.
    pub(super) fn spell(self, keyword: &Keyword) -> String {
        match self {
            Self::HierarchicalSubject => keyword.to_string(),
            Self::TagsList => keyword.levels().join("/"),
            Self::Subject | Self::Iptc | Self::XpKeywords => keyword.name().to_owned(),
        }
    }

    /// A text of this field, in a form that is equal for all spellings of a keyword.
    pub(super) fn normalize(self, text: &str) -> String {
        Keyword::new(text.split(self.separator())).map_or_else(|| fold(text), |keyword| keyword.identity())
    }

    fn separator(self) -> char {
        if self == Self::TagsList { '/' } else { Keyword::SEPARATOR }
    }
}

impl fmt::Display for KeywordField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Subject => "dc:subject",
            Self::HierarchicalSubject => "lr:hierarchicalSubject",
            Self::TagsList => "digiKam:TagsList",
            Self::Iptc => "IPTC:Keywords",
            Self::XpKeywords => "EXIF:XPKeywords",
        })
    }
}

/// One place where a keyword stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The photo or sidecar; `None` for a photo that came as bytes.
    pub file: Option<Arc<Path>>,
    /// The field in that file.
    pub field: KeywordField,
}

/// A keyword that a photo has, and where it was found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FoundKeyword {
    /// The keyword. A flat one takes the parents that a hierarchical field gives it.
    pub keyword: Keyword,
    /// Every place where it stands.
    pub origins: Vec<Origin>,
    /// Whether a newer sidecar lacks it, or we wrote it and a field has lost it since.
    pub probably_deleted: bool,
    /// Whether it stands only because the newer sidecar has no keyword field. If that sidecar once had it, it was deleted.
    pub perhaps_deleted: bool,
    /// Whether it is under `darktable`, `auto` or `st`.
    pub made_by_program: bool,
    /// How it was accepted, if we added it.
    pub added: Option<Added>,
}

impl FoundKeyword {
    /// Whether a person gave this keyword and still wants it, so that it may be learned from.
    pub fn is_users(&self) -> bool {
        !self.probably_deleted && !self.made_by_program && self.added != Some(Added::Unseen)
    }
}

/// A keyword with what the writer needs to know of it. Documents are given by index.
pub(super) struct Kept {
    pub found: FoundKeyword,
    /// The documents that mention it.
    pub mentioned_in: Vec<usize>,
    /// Those of them in which it is not deleted.
    pub alive_in: Vec<usize>,
    /// If it only repeats flat a parent level of other keywords, the indices of those.
    pub parent_of: Vec<usize>,
}

/// A keyword as it stands in one field of one document.
struct Mention<'a> {
    document: usize,
    field: KeywordField,
    text: &'a str,
    is_deleted: bool,
}

impl Mention<'_> {
    fn is_flat(&self) -> bool {
        !matches!(self.field, KeywordField::HierarchicalSubject | KeywordField::TagsList)
            && !self.text.contains(Keyword::SEPARATOR)
    }
}

/// Each keyword of `documents` once, in the order and spelling in which it is first met.
pub(super) fn union(documents: &[Document], withdrawn: &[Withdrawn], problems: &mut Problems) -> Vec<Kept> {
    let mut mentions = Vec::new();
    for (index, (document, withdrawn)) in documents.iter().zip(withdrawn).enumerate() {
        let is_superseded = documents.iter().any(|new| new.supersedes(document));
        let leftovers = Spellings::of(withdrawn.values());
        for (field, text) in document.keywords() {
            if problems.check("a keyword", check_size(field, text)).is_some() {
                let is_deleted = is_superseded || leftovers.has_text(field, text);
                mentions.push(Mention { document: index, field, text, is_deleted });
            }
        }
    }
    // Lightroom's paths settle digiKam's slashes, and both give flat names their parents.
    let mut order: Vec<_> = mentions.iter().enumerate().collect();
    order.sort_by_key(|(_, mention)| (mention.is_flat(), mention.field == KeywordField::TagsList));
    let mut union = Union::default();
    let (paths, names) = order.split_at(order.partition_point(|(_, mention)| !mention.is_flat()));
    paths.iter().for_each(|&(rank, mention)| union.add(rank, mention));
    // An export may have our notes and no field with levels. Its flat names are still those of our tags.
    for (document, withdrawn) in documents.iter().zip(withdrawn) {
        let is_flattened = !document.fields.contains(&KeywordField::HierarchicalSubject);
        for (identity, (keyword, claim)) in document.ledger.listed.iter().filter(|_| is_flattened) {
            let is_sound = check_size(KeywordField::HierarchicalSubject, identity).is_ok();
            if is_sound && claim.added().is_some() && keyword.levels().len() > 1 && !withdrawn.contains_key(identity) {
                union.insert(keyword.clone());
            }
        }
    }
    names.iter().for_each(|&(rank, mention)| union.add(rank, mention));
    union.entries.retain(|entry| !entry.places.is_empty());
    union.entries.sort_by_key(|entry| entry.rank);
    let is_path: Vec<_> = union.entries.iter().map(|entry| entry.is_path).collect();
    let mut kept: Vec<_> = union.entries.into_iter().map(|entry| entry.finish(documents, withdrawn)).collect();
    link_parents(&mut kept, &is_path);
    kept
}

/// darktable and Lightroom repeat each level of a path flat. Those of an unseen path are unseen too.
fn link_parents(kept: &mut [Kept], is_path: &[bool]) {
    let is_flat = |&index: &usize| !is_path[index] && kept[index].found.added.is_none();
    let flat: HashMap<_, _> =
        (0..kept.len()).filter(is_flat).map(|index| (fold(kept[index].found.keyword.name()), index)).collect();
    let mut links = Vec::new();
    for (child, Kept { found, .. }) in kept.iter().enumerate() {
        let parents = found.keyword.levels().iter().rev().skip(1).filter_map(|level| flat.get(&fold(level)));
        // A parent is no reason for its own parents, but a path that was deleted is.
        if flat.get(&fold(found.keyword.name())) != Some(&child) || found.probably_deleted {
            links.extend(parents.filter(|&&parent| parent != child).map(|&parent| (parent, child)));
        }
    }
    for (parent, child) in links {
        kept[parent].parent_of.push(child);
    }
    let is_unseen: Vec<_> = kept.iter().map(|kept| kept.found.added == Some(Added::Unseen)).collect();
    for parent in kept.iter_mut().filter(|kept| !kept.parent_of.is_empty()) {
        parent.found.added = parent.parent_of.iter().all(|&child| is_unseen[child]).then_some(Added::Unseen);
    }
}

struct Entry {
    keyword: Keyword,
    /// The position of its first mention.
    rank: usize,
    /// Documents and fields.
    places: Vec<(usize, KeywordField)>,
    alive_in: Vec<usize>,
    /// Whether it is alive in a field that has levels.
    is_path: bool,
    made_by_program: bool,
}

impl Entry {
    fn finish(mut self, documents: &[Document], withdrawn: &[Withdrawn]) -> Kept {
        self.places.sort();
        let origin = |&(document, field): &(usize, _)| Origin { file: documents[document].path.clone(), field };
        let identity = self.keyword.identity();
        let probably_deleted = self.alive_in.is_empty();
        let listed = |index: usize| documents[index].ledger.claim(&identity).and_then(Claim::added);
        let stands = |&index: &usize| probably_deleted || !withdrawn[index].contains_key(&identity);
        // A program that copies our tag to a newer file may leave our note behind.
        let anywhere = || (0..documents.len()).filter(stands).filter_map(listed).reduce(Added::or);
        let added = self.alive_in.iter().copied().filter(stands).filter_map(listed).reduce(Added::or).or_else(anywhere);
        let is_followed = |&index: &usize| documents.iter().any(|new| new.follows(&documents[index]));
        let found = FoundKeyword {
            keyword: self.keyword,
            origins: self.places.iter().map(origin).collect(),
            probably_deleted,
            perhaps_deleted: !probably_deleted && self.alive_in.iter().all(is_followed),
            made_by_program: self.made_by_program,
            added,
        };
        let mentioned_in = self.places.iter().map(|place| place.0).collect();
        Kept { found, mentioned_in, alive_in: self.alive_in, parent_of: Vec::new() }
    }
}

/// The maps lead from folded text to indices of `entries`.
#[derive(Default)]
struct Union {
    entries: Vec<Entry>,
    by_identity: HashMap<String, usize>,
    /// Paths as digiKam writes them, in which a slash inside a level looks like a separator.
    by_slashed_path: HashMap<String, usize>,
    by_name: HashMap<String, Vec<usize>>,
    /// The first entry that has a parent of this name, and that parent's depth.
    by_parent_name: HashMap<String, (usize, usize)>,
    seen: HashSet<(usize, KeywordField, String)>,
}

impl Union {
    fn add(&mut self, rank: usize, mention: &Mention) {
        let folded = fold(mention.text);
        if !self.seen.insert((mention.document, mention.field, folded.clone())) {
            return;
        }
        let known = match mention.field {
            _ if mention.is_flat() => self.meanings(&folded, mention.document),
            KeywordField::TagsList => Vec::from_iter(self.by_slashed_path.get(&folded).copied()),
            _ => Vec::new(),
        };
        let spelled = || Keyword::new(mention.text.split(mention.field.separator()));
        let new = if known.is_empty() { spelled().map(|keyword| self.insert(keyword)) } else { None };
        for index in known.into_iter().chain(new) {
            let entry = &mut self.entries[index];
            entry.rank = entry.rank.min(rank);
            if !mention.is_deleted {
                entry.is_path |= !mention.is_flat();
                entry.alive_in.push(mention.document);
            }
            if !entry.places.contains(&(mention.document, mention.field)) {
                entry.places.push((mention.document, mention.field));
            }
        }
    }

    /// The entries that a flat name repeats: programs list a path's last level flat, and often its
    /// parents too. The document's own paths come before those of other documents.
    fn meanings(&mut self, name: &str, document: usize) -> Vec<usize> {
        if let Some(named) = self.by_name.get(name) {
            let is_own = |&index: &usize| self.entries[index].places.iter().any(|place| place.0 == document);
            let own: Vec<_> = named.iter().copied().filter(is_own).collect();
            if !own.is_empty() {
                return own;
            }
            // From elsewhere it vouches for one meaning only, and not for a program's.
            let is_persons = |&index: &usize| !self.entries[index].made_by_program;
            return Vec::from_iter(named.iter().copied().find(is_persons));
        }
        let parent = self.by_parent_name.get(name).and_then(|&(child, depth)| {
            let child = &self.entries[child];
            Some((Keyword::new(&child.keyword.levels()[..=depth])?, child.made_by_program))
        });
        Vec::from_iter(parent.map(|(keyword, made_by_program)| {
            let index = self.insert(keyword);
            self.entries[index].made_by_program = made_by_program;
            index
        }))
    }

    /// The index of `keyword`, which is added unless it is known.
    fn insert(&mut self, keyword: Keyword) -> usize {
        let identity = keyword.identity();
        if let Some(&known) = self.by_identity.get(&identity) {
            return known;
        }
        let index = self.entries.len();
        let parents = &keyword.levels()[..keyword.levels().len() - 1];
        for (depth, parent) in parents.iter().enumerate() {
            self.by_parent_name.entry(fold(parent)).or_insert((index, depth));
        }
        self.by_name.entry(fold(keyword.name())).or_default().push(index);
        self.by_slashed_path.entry(identity.replace(Keyword::SEPARATOR, "/")).or_insert(index);
        self.by_identity.insert(identity, index);
        let made_by_program = parents.first().is_some_and(|root| PROGRAM_ROOTS.contains(&root.as_str()));
        let (places, alive_in) = (Vec::new(), Vec::new());
        self.entries.push(Entry { keyword, rank: usize::MAX, places, alive_in, is_path: false, made_by_program });
        index
    }
}
