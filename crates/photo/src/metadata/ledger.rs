//! What we note in a file that we write, in a namespace of our own: who each keyword is from, and what we copied.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::rdf::Namespace;
use crate::Keyword;

pub(super) const TAGWRIGHT: Namespace = ("tagwright", "urn:tagwright:xmp/1.0");

/// How a tag that we added was accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Added {
    /// By a person who saw it.
    Seen,
    /// In bulk. Nothing may learn from it.
    Unseen,
}

impl Added {
    /// Once seen, always seen.
    pub(super) fn or(self, other: Self) -> Self {
        if self == Self::Seen { self } else { other }
    }
}

/// Why we put a keyword in a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Claim {
    Accepted,
    AcceptedUnseen,
    /// The photo has it, and its sidecar would hide it.
    FromPhoto,
    /// It is the user's, and some field lacked it.
    Repeated,
}

impl Claim {
    pub const ALL: [Self; 4] = [Self::Accepted, Self::AcceptedUnseen, Self::FromPhoto, Self::Repeated];

    pub fn added(self) -> Option<Added> {
        match self {
            Self::Accepted => Some(Added::Seen),
            Self::AcceptedUnseen => Some(Added::Unseen),
            Self::FromPhoto | Self::Repeated => None,
        }
    }

    /// The name of the property that lists such keywords.
    pub const fn list(self) -> &'static str {
        match self {
            Self::Accepted => "Accepted",
            Self::AcceptedUnseen => "AcceptedUnseen",
            Self::FromPhoto => "FromPhoto",
            Self::Repeated => "Repeated",
        }
    }
}

impl From<Added> for Claim {
    fn from(added: Added) -> Self {
        match added {
            Added::Seen => Self::Accepted,
            Added::Unseen => Self::AcceptedUnseen,
        }
    }
}

/// Our notes in one file.
#[derive(Clone, Default)]
pub(super) struct Ledger {
    /// By identity.
    pub listed: BTreeMap<String, (Keyword, Claim)>,
    /// Whether `digiKam:TagsList` had all listed keywords when we left it.
    pub wrote_tags_list: bool,
    /// Whether we made this sidecar.
    pub created: bool,
    /// Whether we left another program's sidecar without keywords, to overrule those of an older file.
    pub emptied: bool,
    /// The [`fingerprint`] of each property that we copied from the photo, by its [`property_key`].
    pub copied: BTreeMap<String, String>,
}

impl Ledger {
    pub const WROTE_TAGS_LIST: &str = "WroteTagsList";
    pub const CREATED: &str = "CreatedSidecar";
    pub const EMPTIED: &str = "Emptied";
    pub const COPIED: &str = "Copied";

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty() && !self.created
    }

    /// Of two claims to a keyword, the first counts.
    pub fn list(&mut self, keyword: Keyword, claim: Claim) {
        self.listed.entry(keyword.identity()).or_insert((keyword, claim));
    }

    pub fn claim(&self, identity: &str) -> Option<Claim> {
        self.listed.get(identity).map(|&(_, claim)| claim)
    }
}

/// A name for a property that does not depend on its prefix: `Rating#1f0c7a52`.
pub(super) fn property_key(address: &str, name: &str) -> String {
    format!("{name}#{}", &blake3::hash(address.trim_end_matches('/').as_bytes()).to_hex()[..8])
}

/// A digest of a property's texts, each after the fields that lead to it. Programs that rewrite a file change the
/// syntax and the order, so neither counts.
pub(super) fn fingerprint<'a>(leaves: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let mut leaves: Vec<_> = leaves.collect();
    leaves.sort_unstable();
    let mut hasher = blake3::Hasher::new();
    for (path, text) in leaves {
        hasher.update(path.as_bytes()).update(&[0]).update(text.as_bytes()).update(&[0]);
    }
    hasher.finalize().to_hex()[..16].to_owned()
}
