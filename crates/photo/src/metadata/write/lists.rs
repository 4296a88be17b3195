//! Brings one file's keyword fields, and our notes on them, to what they should hold.

use std::collections::HashSet;

use super::WriteError;
use super::editor::Editor;
use super::render::Name;
use crate::Keyword;
use crate::metadata::KeywordField::{self, HierarchicalSubject, Subject, TagsList};
use crate::metadata::keywords::check_size;
use crate::metadata::ledger::{Claim, Ledger, TAGWRIGHT};
use crate::metadata::withdrawn::Spellings;
use crate::metadata::xmp::{DIGIKAM, DUBLIN_CORE, LIGHTROOM};

/// The fields that we write, each with its property and its kind of list.
pub(super) const FIELDS: [(KeywordField, Name, &str); 3] = [
    (Subject, Name(DUBLIN_CORE, "subject"), "Bag"),
    (HierarchicalSubject, Name(LIGHTROOM, "hierarchicalSubject"), "Bag"),
    (TagsList, Name(DIGIKAM, "TagsList"), "Seq"),
];

/// What one file should hold. Keywords that are named nowhere here stay as they are.
#[derive(Default)]
pub(super) struct Goal {
    /// For every field.
    pub keywords: Vec<Keyword>,
    /// Parent levels, for the flat field only.
    pub parents: Vec<Keyword>,
    /// To go from every field, unless the same text stands for a keyword that stays.
    pub gone: Vec<Keyword>,
    /// To stay where they are, and be added nowhere.
    pub spared: Vec<Keyword>,
    pub has_tags_list: bool,
    pub ledger: Ledger,
}

impl Goal {
    pub fn edit(&self, editor: &mut Editor) -> Result<(), WriteError> {
        let gone = Spellings::of(&self.gone);
        for (field, name, kind) in FIELDS {
            let parents = self.parents.iter().filter(|_| field == Subject);
            let wanted: Vec<_> = self.keywords.iter().chain(parents).collect();
            let staying = Spellings::of(wanted.iter().copied().chain(&self.spared));
            let mut present: HashSet<_> = editor.texts(name).into_iter().map(|text| field.normalize(text)).collect();
            let mut new = Vec::new();
            for keyword in wanted.into_iter().filter(|_| field != TagsList || self.has_tags_list) {
                let text = field.spell(keyword);
                if !present.contains(&field.normalize(&keyword.to_string())) && present.insert(field.normalize(&text)) {
                    check_tag(keyword)?;
                    new.push(text);
                }
            }
            editor.edit_list(name, kind, |text| gone.has_text(field, text) && !staying.has_text(field, text), &new);
        }
        self.edit_ledger(editor);
        Ok(())
    }

    fn edit_ledger(&self, editor: &mut Editor) {
        let ledger = &self.ledger;
        for claim in Claim::ALL {
            let listed = ledger.listed.values().filter(|listed| listed.1 == claim);
            set_list(editor, claim.list(), listed.map(|(keyword, _)| keyword.to_string()).collect());
        }
        let copied = ledger.copied.iter().map(|(key, fingerprint)| format!("{key} {fingerprint}"));
        set_list(editor, Ledger::COPIED, copied.collect());
        let wrote_tags_list = self.has_tags_list && !ledger.listed.is_empty();
        for (name, is_set) in [
            (Ledger::WROTE_TAGS_LIST, wrote_tags_list),
            (Ledger::CREATED, ledger.created),
            (Ledger::EMPTIED, ledger.emptied),
        ] {
            let name = Name(TAGWRIGHT, name);
            if is_set { editor.put(name.with_text("True")) } else { editor.remove(&name.key()) }
        }
    }
}

fn set_list(editor: &mut Editor, name: &'static str, texts: Vec<String>) {
    let name = Name(TAGWRIGHT, name);
    let old: HashSet<_> = editor.texts(name).into_iter().collect();
    let new: Vec<_> = texts.iter().filter(|text| !old.contains(text.as_str())).cloned().collect();
    let texts: HashSet<_> = texts.iter().map(String::as_str).collect();
    editor.edit_list(name, "Bag", |text| !texts.contains(text), &new);
}

/// Refuses a tag that could not be read back. U+FFFD marks text that was already misread.
pub(super) fn check_tag(keyword: &Keyword) -> Result<(), WriteError> {
    let tag = keyword.to_string();
    let is_unfit = |character: &char| character.is_control() || ('\u{FFFD}'..='\u{FFFF}').contains(character);
    let reason = match (tag.chars().find(is_unfit), check_size(TagsList, &tag)) {
        (Some(character), _) => format!("has the character U+{:04X}, which XMP cannot hold", u32::from(character)),
        (None, Err(fault)) => fault.to_string(),
        (None, Ok(())) => return Ok(()),
    };
    Err(WriteError::BadTag { tag: tag.chars().take(100).collect(), reason })
}
