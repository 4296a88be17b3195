//! Tagged photos to learn from or to be scored on: a keyworded folder, MIRFLICKR, or a manifest.

mod error;
mod folder;
mod manifest;
mod mirflickr;
mod tags;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use tagwright_photo::metadata::{CaptureTime, Gps};
use tagwright_photo::{Keyword, PhotoId};

use crate::{Error, Workbench};
pub use error::SourceError;
pub use mirflickr::{LabelSet, Mirflickr};
pub use tags::TagCounts;

/// Counting which tags go together takes time in the square of this.
const MOST_TAGS_A_PHOTO: usize = 1000;

/// One photo, and what people said of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    /// Its file; of a RAW with a JPEG, the JPEG.
    pub path: PathBuf,
    /// Its picture.
    pub id: PhotoId,
    /// Each once, in the order in which they were given.
    pub keywords: Vec<Keyword>,
    /// Who took it, when and where.
    pub circumstances: Circumstances,
}

/// What a SOURCE may say of a photo besides its tags.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Circumstances {
    /// Who tagged it.
    pub user: Option<String>,
    /// When it was taken.
    pub taken: Option<CaptureTime>,
    /// Where it was taken.
    pub gps: Option<Gps>,
}

/// A photo whose file has yet to be looked at.
#[derive(Debug, PartialEq)]
struct Listed {
    path: PathBuf,
    keywords: Vec<Keyword>,
    circumstances: Circumstances,
}

impl AsRef<Path> for Listed {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

impl AsRef<Path> for Example {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

/// Where tagged photos are.
#[derive(Clone, Debug)]
pub enum Source {
    /// Photos with keywords in them or in their sidecars.
    Folder(PathBuf),
    /// MIRFLICKR as its authors ship it, and which of its labels to take.
    Mirflickr(Mirflickr, LabelSet),
    /// A CSV file with the columns `path` and `tags`.
    Manifest(PathBuf),
}

impl Source {
    /// Tells which kind is at `path`. Of MIRFLICKR it takes these `labels`.
    pub fn at(path: &Path, labels: LabelSet) -> Self {
        match Mirflickr::find(path) {
            Some(mirflickr) => Self::Mirflickr(mirflickr, labels),
            None if path.is_dir() => Self::Folder(path.into()),
            None => Self::Manifest(path.into()),
        }
    }

    /// Its file or folder.
    pub fn path(&self) -> &Path {
        match self {
            Self::Folder(path) | Self::Manifest(path) => path,
            Self::Mirflickr(mirflickr, _) => mirflickr.folder(),
        }
    }

    /// The same photos with other labels, if it is MIRFLICKR.
    pub fn with_labels(&self, labels: LabelSet) -> Option<Self> {
        let Self::Mirflickr(mirflickr, _) = self else { return None };
        Some(Self::Mirflickr(mirflickr.clone(), labels))
    }

    /// The photos, of which at least one has a tag. Those that are missing or no photos are reported and left out.
    pub fn read(&self, bench: Workbench) -> Result<Vec<Example>, Error> {
        let unusable = |cause| Error::Source { path: self.path().into(), cause };
        let mut listed = match self {
            Self::Folder(path) => folder::list(path, bench)?,
            Self::Mirflickr(mirflickr, labels) => mirflickr.list(*labels).map_err(unusable)?,
            Self::Manifest(path) => manifest::list(path).map_err(unusable)?,
        };
        for Listed { path, keywords, .. } in &mut listed {
            let mut seen = HashSet::new();
            keywords.retain(|keyword| seen.insert(keyword.identity()));
            if keywords.len() > MOST_TAGS_A_PHOTO {
                return Err(unusable(SourceError::TooManyTags { photo: path.clone() }));
            }
        }
        if listed.iter().all(|photo| photo.keywords.is_empty()) {
            return Err(unusable(SourceError::NoTags));
        }
        let found = bench.each_photo("photos found", listed, |photo| PhotoId::read(&photo.path))?;
        let example = |(Listed { path, keywords, circumstances }, id)| Example { path, id, keywords, circumstances };
        Ok(found.into_iter().map(example).collect())
    }
}

/// Photos to learn from, and others to be scored on.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields are as named")]
pub struct Split {
    pub train: Vec<Example>,
    pub test: Vec<Example>,
}

impl Split {
    /// The part that Ramani, Batra and Assudani test on.
    pub const TEST_SHARE: f64 = 0.3;

    /// Draws this share of the pictures for the test, whatever their order. Copies of a picture stay together.
    pub fn draw(examples: Vec<Example>, test_share: f64, seed: u64) -> Result<Self, Error> {
        let mut ids: Vec<_> = examples.iter().map(|example| example.id).collect();
        ids.sort_unstable();
        ids.dedup();
        fastrand::Rng::with_seed(seed).shuffle(&mut ids);
        let count = (ids.len() as f64 * test_share).round() as usize;
        if !(1..ids.len()).contains(&count) {
            return Err(Error::Split { photos: ids.len(), test_share });
        }
        let drawn: HashSet<_> = ids.into_iter().take(count).collect();
        let (test, train) = examples.into_iter().partition(|example| drawn.contains(&example.id));
        Ok(Self { train, test })
    }
}
