//! The names in a folder, sorted so that a photo's relatives are found without asking the disk.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use crate::container::Fault;
use crate::format::has_photo_extension;
use crate::keyword::fold;

/// At this many folders, memory is freed by forgetting most of them.
const MAX_FOLDERS: usize = 128;

/// The largest folders are kept, because listing them again would cost the most.
const KEPT_FOLDERS: usize = 16;

/// The coarsest clock of a file system, FAT's. A second change within it leaves a folder's time as it was.
const TICK: Duration = Duration::from_secs(2);

/// The listings of the folders that were visited last.
#[derive(Default)]
pub(super) struct Listings {
    slots: Mutex<HashMap<PathBuf, Arc<Slot>>>,
    /// Whether a folder is listed again when it has changed.
    pub is_watching: bool,
}

struct Slot {
    listing: OnceLock<Result<Arc<Listing>, Fault>>,
    /// When a watched folder was last changed, unless that was just now.
    changed: Option<SystemTime>,
}

impl Listings {
    pub fn of(&self, folder: &Path) -> Result<Arc<Listing>, Fault> {
        let list = || {
            let entries = entries(folder).map_err(Fault::unreadable)?;
            Ok(Arc::new(Listing::new(entries.iter().map(fs::DirEntry::file_name).collect())))
        };
        self.slot(folder).listing.get_or_init(list).clone()
    }

    fn slot(&self, folder: &Path) -> Arc<Slot> {
        let changed = self.is_watching.then(|| last_change(folder)).flatten();
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        if self.is_watching && slots.get(folder).is_some_and(|slot| changed.is_none() || slot.changed != changed) {
            slots.remove(folder);
        }
        if slots.len() >= MAX_FOLDERS && !slots.contains_key(folder) {
            let mut sizes: Vec<_> = slots.drain().map(|(folder, slot)| (len(&slot), folder, slot)).collect();
            sizes.sort_by_key(|(len, ..)| Reverse(*len));
            slots.extend(sizes.into_iter().take(KEPT_FOLDERS).map(|(_, folder, slot)| (folder, slot)));
        }
        Arc::clone(slots.entry(folder.to_owned()).or_insert_with(|| Slot { listing: OnceLock::new(), changed }.into()))
    }
}

fn last_change(folder: &Path) -> Option<SystemTime> {
    let time = fs::metadata(folder.join(".")).ok()?.modified().ok()?;
    (time.elapsed().unwrap_or_else(|ahead| ahead.duration()) > TICK).then_some(time)
}

fn len(slot: &Slot) -> usize {
    slot.listing.get().and_then(|listing| listing.as_ref().ok()).map_or(0, |listing| listing.0.len())
}

/// Each name after its [`key`], in the order of the keys.
#[derive(Default)]
pub(crate) struct Listing(Vec<(Vec<u8>, OsString)>);

/// Names are compared as Windows and macOS do, so that a library reads the same everywhere.
fn key(name: &OsStr) -> Vec<u8> {
    name.to_str().map_or_else(|| name.as_encoded_bytes().to_ascii_lowercase(), |name| fold(name).into_bytes())
}

/// The name without its last extension.
fn stem(name: &OsStr) -> &OsStr {
    Path::new(name).file_stem().unwrap_or(name)
}

/// What is in `folder`, which is the current one if the path is empty.
pub(crate) fn entries(folder: &Path) -> io::Result<Vec<fs::DirEntry>> {
    fs::read_dir(if folder.as_os_str().is_empty() { Path::new(".") } else { folder })?.collect()
}

impl Listing {
    pub fn new(names: Vec<OsString>) -> Self {
        let mut names: Vec<_> = names.into_iter().map(|name| (key(&name), name)).collect();
        names.sort_unstable();
        Self(names)
    }

    /// Every other file that may be read for the metadata of `photo`.
    pub fn relatives(&self, photo: &OsStr) -> Vec<&OsStr> {
        // Their names all begin with its stem, which in most folders no other name does.
        if self.starting_with(key(stem(photo))).all(|(_, name)| name == photo) {
            return Vec::new();
        }
        let namesakes: Vec<_> = self.namesakes(photo).collect();
        let mut found = namesakes.clone();
        for file in [photo].into_iter().chain(namesakes) {
            found.extend(self.own_sidecars(file).chain(self.duplicate_sidecars(file)));
        }
        found.extend(self.shared_sidecars(photo));
        found
    }

    /// The other photos, by their extension, that have the stem of `photo`.
    pub fn namesakes(&self, photo: &OsStr) -> impl Iterator<Item = &OsStr> {
        let (own, own_stem) = (key(photo), key(stem(photo)));
        let found = self.starting_with([&own_stem, &b"."[..]].concat());
        let found = found.filter(move |(other, name)| *other != own && key(stem(name)) == own_stem);
        found.map(|(_, name)| name.as_os_str()).filter(|name| has_photo_extension(Path::new(name)))
    }

    /// `IMG.ext.xmp`, unless it is exactly that of a photo whose name differs only in case.
    pub fn own_sidecars(&self, photo: &OsStr) -> impl Iterator<Item = &OsStr> {
        let is_anothers = move |base: &OsStr| base != photo && self.has_exactly(photo) && self.has_exactly(base);
        self.sidecars_of(photo).filter(move |sidecar| !is_anothers(stem(sidecar)))
    }

    /// `IMG.xmp`. For `IMG.CR2.jpg` that would be `IMG.CR2.xmp`, which is the RAW's if there is one.
    pub fn shared_sidecars(&self, photo: &OsStr) -> impl Iterator<Item = &OsStr> {
        let base = stem(photo);
        let is_taken = base == photo || has_photo_extension(Path::new(base)) && self.has(base);
        self.sidecars_of(base).filter(move |_| !is_taken)
    }

    /// `IMG_01.ext.xmp`, where there is no `IMG_01.ext`: darktable's name for a second edit.
    pub fn duplicate_sidecars(&self, photo: &OsStr) -> impl Iterator<Item = &OsStr> {
        let (own, stem_len) = (key(photo), key(stem(photo)).len());
        let (own_stem, extension) = own.split_at(stem_len.min(own.len()));
        let ending = [extension, b".xmp"].concat();
        let found = self.starting_with([own_stem, b"_"].concat()).filter(move |(other, name)| {
            let number = other.get(stem_len + 1..).and_then(|rest| rest.strip_suffix(ending.as_slice()));
            matches!(number, Some([b'0'..=b'9', b'0'..=b'9'])) && !self.has(stem(name))
        });
        found.map(|(_, name)| name.as_os_str())
    }

    fn sidecars_of<'a>(&'a self, base: &OsStr) -> impl Iterator<Item = &'a OsStr> + use<'a> {
        self.named([&key(base), &b".xmp"[..]].concat())
    }

    fn has(&self, name: &OsStr) -> bool {
        self.named(key(name)).next().is_some()
    }

    fn has_exactly(&self, name: &OsStr) -> bool {
        self.named(key(name)).any(|other| other == name)
    }

    fn named(&self, key: Vec<u8>) -> impl Iterator<Item = &OsStr> {
        let len = key.len();
        self.starting_with(key).take_while(move |(other, _)| other.len() == len).map(|(_, name)| name.as_os_str())
    }

    fn starting_with(&self, prefix: Vec<u8>) -> impl Iterator<Item = &(Vec<u8>, OsString)> {
        let start = self.0.partition_point(|(key, _)| *key < prefix);
        self.0[start..].iter().take_while(move |(key, _)| key.starts_with(&prefix))
    }
}
