//! Decides which keywords a photo has once a wish is granted, and which of them each file gets.

use std::collections::{HashMap, HashSet};

use super::Wish;
use super::lists::Goal;
use crate::Keyword;
use crate::container::Problems;
use crate::metadata::KeywordField::{HierarchicalSubject, Subject, TagsList};
use crate::metadata::document::{Document, Role};
use crate::metadata::keywords::{Kept, union};
use crate::metadata::ledger::{Added, Claim, Ledger};
use crate::metadata::withdrawn::{Spellings, Withdrawn, withdrawn};

/// The keywords of one photo. Documents are given by index.
pub(super) struct Tags<'a> {
    documents: &'a [Document],
    withdrawn: Vec<Withdrawn>,
    tags: Vec<Tag>,
}

struct Tag {
    keyword: Keyword,
    identity: String,
    added: Option<Added>,
    state: State,
    made_by_program: bool,
    mentioned_in: Vec<usize>,
    alive_in: Vec<usize>,
    /// If it only repeats a parent level, the indices of the tags below it.
    parent_of: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// The photo has it.
    Present,
    /// The photo has it, and the wish names it too.
    Confirmed,
    /// The wish adds it.
    New,
    /// The wish removes it.
    Removed,
    /// The user did.
    Deleted,
}

impl Tag {
    fn is_wanted(&self) -> bool {
        !matches!(self.state, State::Removed | State::Deleted)
    }
}

impl From<Kept> for Tag {
    fn from(Kept { found, mentioned_in, alive_in, parent_of }: Kept) -> Self {
        Self {
            identity: found.keyword.identity(),
            keyword: found.keyword,
            added: found.added,
            state: if found.probably_deleted { State::Deleted } else { State::Present },
            made_by_program: found.made_by_program,
            mentioned_in,
            alive_in,
            parent_of,
        }
    }
}

impl<'a> Tags<'a> {
    pub fn new(documents: &'a [Document], wish: &Wish, deleted: &[Keyword]) -> Self {
        let withdrawn = withdrawn(documents);
        let deleted: HashSet<_> = deleted.iter().map(Keyword::identity).collect();
        let mut kept = union(documents, &withdrawn, &mut Problems::default());
        for Kept { found, .. } in &mut kept {
            found.probably_deleted |= found.perhaps_deleted && deleted.contains(&found.keyword.identity());
        }
        let mut tags = Self { documents, withdrawn, tags: kept.into_iter().map(Tag::from).collect() };
        tags.grant(wish);
        tags.settle_parents();
        tags
    }

    /// A tag that the wish both adds and removes is removed.
    fn grant(&mut self, wish: &Wish) {
        let removed: HashSet<_> = wish.remove.iter().map(Keyword::identity).collect();
        let mut indices: HashMap<_, _> = self.tags.iter().map(|tag| tag.identity.clone()).zip(0..).collect();
        for (keyword, added) in wish.add.iter().filter(|(keyword, _)| !removed.contains(&keyword.identity())) {
            let index = *indices.entry(keyword.identity()).or_insert_with_key(|identity| {
                self.tags.push(Tag {
                    keyword: keyword.clone(),
                    identity: identity.clone(),
                    added: None,
                    state: State::Deleted,
                    made_by_program: false,
                    mentioned_in: Vec::new(),
                    alive_in: Vec::new(),
                    parent_of: Vec::new(),
                });
                self.tags.len() - 1
            });
            let tag = &mut self.tags[index];
            match tag.state {
                State::Deleted => (tag.state, tag.added) = (State::New, Some(*added)),
                State::Present => tag.state = State::Confirmed,
                _ => {}
            }
            if let Some(old) = tag.added {
                tag.added = Some(old.or(*added));
                tag.parent_of.clear();
            }
        }
        for tag in self.tags.iter_mut().filter(|tag| removed.contains(&tag.identity)) {
            if tag.added.is_some() && tag.parent_of.is_empty() {
                tag.state = State::Removed;
            }
        }
    }

    /// A flat parent that came from unseen tags goes with the last of them. Any other that would seem to have come
    /// from them, or has no child left, is a keyword in its own right.
    fn settle_parents(&mut self) {
        let is_wanted: Vec<_> = self.tags.iter().map(Tag::is_wanted).collect();
        let vouches: Vec<_> = self.tags.iter().map(|tag| tag.is_wanted() && tag.added != Some(Added::Unseen)).collect();
        for tag in self.tags.iter_mut().filter(|tag| !tag.parent_of.is_empty()) {
            let is_derived = tag.added.take().is_some();
            tag.parent_of.retain(|&child| if is_derived { is_wanted[child] } else { vouches[child] });
            if is_derived && tag.parent_of.is_empty() {
                tag.state = State::Removed;
            }
        }
    }

    /// Whether the wish concerns a tag of ours.
    pub fn is_asked_for(&self) -> bool {
        self.tags.iter().any(|tag| tag.added.is_some() && !matches!(tag.state, State::Present | State::Deleted))
    }

    /// Whether the photo has a tag of ours.
    pub fn has_ours(&self) -> bool {
        self.tags.iter().any(|tag| tag.is_wanted() && tag.added.is_some())
    }

    /// Whether a sidecar in `role` is needed to hide a keyword that stays in a file that it covers.
    pub fn needs_hiding(&self, role: Role, own: Option<usize>) -> bool {
        let is_covered = |&index: &usize| Some(index) != own && role.covers(self.documents[index].role);
        self.tags.iter().any(|tag| !tag.is_wanted() && tag.mentioned_in.iter().any(is_covered))
    }

    /// The tags that the wish removes, and that we had put in this document.
    pub fn removed_from(&self, document: &Document) -> Vec<Keyword> {
        let spellings = Spellings::in_document(document);
        let is_ours = |tag: &Tag| document.ledger.claim(&tag.identity).and_then(Claim::added).is_some();
        let removed = self.tags.iter().filter(|tag| tag.state == State::Removed && is_ours(tag));
        removed.map(|tag| &tag.keyword).filter(|keyword| spellings.has(Subject, keyword)).cloned().collect()
    }

    /// What each file should hold. A file is given by its document, and that document's index unless it is new.
    pub fn goals(&self, files: &[(&Document, Option<usize>)]) -> Vec<Goal> {
        let files: Vec<_> = files.iter().map(|&(document, index)| self.file(document, index)).collect();
        let repeated = files.iter().flat_map(|file| file.wanted.iter().filter(|tag| file.lacks(tag)));
        let repeated = repeated.map(|tag| tag.identity.as_str()).collect();
        files.iter().map(|file| self.goal(file, &repeated)).collect()
    }

    fn file<'s>(&'s self, document: &'s Document, index: Option<usize>) -> File<'s> {
        let is_duplicate = |document: &Document| document.role == Role::PartialSidecar;
        let role = |&index: &usize| self.documents[index].role;
        let gets = |tag: &&Tag| match tag.state {
            State::Removed | State::Deleted => false,
            State::New => true,
            _ if index.is_some_and(|index| tag.alive_in.contains(&index)) => true,
            _ if is_duplicate(document) => false,
            // `darktable|format|cr2` is not true of the JPEG beside it.
            _ if tag.made_by_program => tag.alive_in.iter().any(|other| document.role.covers(role(other))),
            state => state == State::Confirmed || tag.alive_in.iter().any(|other| role(other) != Role::PartialSidecar),
        };
        let others = self.documents.iter().filter(|other| !is_duplicate(document) && !is_duplicate(other));
        File {
            document,
            index,
            spellings: Spellings::in_document(document),
            has_tags_list: others.chain([document]).any(|document| document.fields.contains(&TagsList)),
            wanted: self.tags.iter().filter(gets).collect(),
        }
    }

    fn goal(&self, file: &File, repeated: &HashSet<&str>) -> Goal {
        let old = &file.document.ledger;
        let is_withdrawn = |identity: &str| file.index.is_some_and(|own| self.withdrawn[own].contains_key(identity));
        let original = file.document.original(self.documents).map(Spellings::in_document).unwrap_or_default();
        let hides = || old.emptied || self.needs_hiding(file.document.role, file.index);
        let emptied = file.wanted.is_empty() && !old.created && hides();
        let ledger = Ledger { created: old.created, emptied, copied: old.copied.clone(), ..Ledger::default() };
        let mut goal = Goal { has_tags_list: file.has_tags_list, ledger, ..Goal::default() };
        for tag in &file.wanted {
            if !tag.parent_of.is_empty() {
                goal.parents.push(tag.keyword.clone());
                continue;
            }
            let is_new_here = file.index.is_none_or(|own| !tag.alive_in.contains(&own));
            let claim = (tag.added.map(Claim::from))
                .or(old.claim(&tag.identity).filter(|_| !is_withdrawn(&tag.identity)))
                .or((is_new_here && original.has_whole(&tag.keyword)).then_some(Claim::FromPhoto))
                .or(repeated.contains(tag.identity.as_str()).then_some(Claim::Repeated));
            if let Some(claim) = claim {
                let spelled = old.listed.get(&tag.identity).map_or(&tag.keyword, |(keyword, _)| keyword);
                goal.ledger.list(spelled.clone(), claim);
            }
            goal.keywords.push(tag.keyword.clone());
        }

        goal.gone.extend(self.tags.iter().filter(|tag| tag.state == State::Removed).map(|tag| tag.keyword.clone()));
        let staying = Spellings::of(goal.keywords.iter().chain(&goal.parents));
        for (identity, (keyword, claim)) in &old.listed {
            // A repeated keyword that is only superseded is the user's own text.
            if *claim != Claim::Repeated || is_withdrawn(identity) {
                goal.gone.push(keyword.clone());
            }
            // We cannot take it out of IPTC, and only its note tells that it is deleted.
            if file.spellings.has_outside_xmp(keyword) && !staying.has(Subject, keyword) {
                goal.ledger.list(keyword.clone(), *claim);
                goal.gone.push(keyword.clone());
            }
        }
        goal
    }
}

struct File<'a> {
    document: &'a Document,
    index: Option<usize>,
    spellings: Spellings,
    has_tags_list: bool,
    wanted: Vec<&'a Tag>,
}

impl File<'_> {
    fn lacks(&self, tag: &Tag) -> bool {
        let mut fields = [Subject, HierarchicalSubject].into_iter().chain(self.has_tags_list.then_some(TagsList));
        fields.any(|field| !self.spellings.has(field, &tag.keyword))
    }
}
