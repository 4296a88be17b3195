//! Finds the photos in folders.

use std::{
    collections::HashSet,
    ffi::OsStr,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use crate::{Error, Format, format::has_photo_extension};

/// One thing met on a [`walk`].
#[derive(Debug)]
pub enum Found {
    /// A file to read as a photo.
    Photo(PathBuf),
    /// A video, a sidecar or any other file in a folder that is no photo.
    Skipped(PathBuf),
    /// A path that could not be looked at.
    Failed(PathBuf, Error),
}

/// Thumbnails and deleted files, kept by NAS boxes and operating systems. In lower case.
const HOUSEKEEPING: &[&str] = &[
    "#recycle",
    "#snapshot",
    "$recycle.bin",
    "@eadir",
    "@recently-snapshot",
    "@recycle",
    "__macosx",
    "lost+found",
    "system volume information",
];

/// Lists `paths` in order, and each folder's content by name, depth first.
///
/// A file named in `paths` is always a [`Found::Photo`]. In a folder, a photo is a file with a photo's extension or
/// content; hidden entries, NAS housekeeping and Lightroom previews are left out. Links are followed, and no folder
/// is listed twice under one of `paths`.
pub fn walk(paths: &[PathBuf]) -> impl Iterator<Item = Found> + Send + use<> {
    Vec::from(paths).into_iter().flat_map(|root| Walk {
        root: Some(root),
        pending: Vec::new(),
        visited: HashSet::new(),
    })
}

struct Walk {
    root: Option<PathBuf>,
    /// The next path is the last.
    pending: Vec<PathBuf>,
    visited: HashSet<PathBuf>,
}

impl Iterator for Walk {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        loop {
            let named = self.root.is_some();
            let path = self.root.take().or_else(|| self.pending.pop())?;
            return Some(match fs::metadata(&path) {
                Ok(entry) if entry.is_dir() => match self.enter(&path) {
                    Ok(()) => continue,
                    Err(error) => Found::Failed(path, error),
                },
                Ok(entry) if named || entry.is_file() && is_photo(&path) => Found::Photo(path),
                Ok(_) => Found::Skipped(path),
                Err(_) if !named && path.is_symlink() && !has_photo_extension(&path) => Found::Skipped(path),
                Err(error) => Found::Failed(path, error.into()),
            });
        }
    }
}

impl Walk {
    fn enter(&mut self, folder: &Path) -> Result<(), Error> {
        // Some network drives can be listed but not canonicalised.
        let identity = fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        if self.visited.insert(identity) {
            let mut names = fs::read_dir(folder)?
                .map(|entry| entry.map(|entry| entry.file_name()))
                .collect::<Result<Vec<_>, _>>()?;
            names.retain(|name| !is_left_out(name));
            names.sort_unstable();
            let paths = names.iter().rev().map(|name| folder.join(name));
            self.pending.extend(paths);
        }
        Ok(())
    }
}

/// The leading dot also covers `.thumbnails` and AppleDouble's `._` files.
fn is_left_out(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_lowercase();
    name.starts_with('.') || name.ends_with(".lrdata") || HOUSEKEEPING.contains(&name.as_str())
}

fn is_photo(file: &Path) -> bool {
    has_photo_extension(file) || {
        let mut head = Vec::with_capacity(Format::SNIFF_LEN);
        File::open(file)
            .and_then(|file| file.take(Format::SNIFF_LEN as u64).read_to_end(&mut head))
            .is_ok_and(|_| Format::sniff(&head).is_some())
    }
}
