//! Tagged photos to learn from or to be scored on: a keyworded folder, MIRFLICKR, a manifest, or a table.

mod error;
mod folder;
mod limits;
mod manifest;
mod mirflickr;
mod rows;
mod split;
mod tags;
mod times;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use tagwright_photo::metadata::{CaptureTime, Exposure, Gps, Metadata};
use tagwright_photo::{Keyword, PhotoId};

use crate::{Error, Workbench};
pub use error::SourceError;
pub use limits::Excess;
pub use mirflickr::{LabelSet, Mirflickr};
pub use rows::Row;
pub use split::Split;
pub(crate) use split::groups;
pub use tags::TagCounts;

/// One photo, and what people said of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    /// Its file; of a RAW with a JPEG, the JPEG.
    pub path: PathBuf,
    /// Its picture.
    pub id: PhotoId,
    /// Each once, in the order in which they were given.
    pub keywords: Vec<Keyword>,
    /// Tags that somebody turned down for it, which says more than that it lacks them.
    pub rejected: Vec<Keyword>,
    /// Who took it, when and where.
    pub circumstances: Circumstances,
}

impl Example {
    /// That nobody has tagged a photo says nothing of what it shows.
    pub fn is_judged(&self) -> bool {
        !self.keywords.is_empty() || !self.rejected.is_empty()
    }

    /// Takes these tags, and all beneath them, off these photos.
    pub fn block(examples: &mut [Self], blocked: &[Keyword]) {
        let is_blocked = crate::covering(blocked);
        examples.iter_mut().for_each(|example| example.keywords.retain(|keyword| !is_blocked(keyword)));
    }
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
    /// The camera's model.
    pub camera: Option<String>,
    /// The camera's settings.
    pub exposure: Option<Exposure>,
}

impl Circumstances {
    /// What a photo's metadata says.
    pub fn of(metadata: &Metadata) -> Self {
        let camera = metadata.camera.as_ref().and_then(|camera| camera.model.clone());
        Self { user: None, taken: metadata.taken, gps: metadata.gps, camera, exposure: metadata.exposure }
    }
}

/// The keywords that a person gave a photo and still wants.
pub(crate) fn users_keywords(metadata: &Metadata) -> Vec<Keyword> {
    metadata.keywords.iter().filter(|found| found.is_users()).map(|found| found.keyword.clone()).collect()
}

/// A photo whose file has yet to be looked at.
#[derive(Debug, PartialEq)]
struct Listed {
    path: PathBuf,
    keywords: Vec<Keyword>,
    rejected: Vec<Keyword>,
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
    /// The same in memory.
    Table(Vec<Row>),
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

    /// Its file or folder, or the word "table".
    pub fn path(&self) -> &Path {
        match self {
            Self::Folder(path) | Self::Manifest(path) => path,
            Self::Mirflickr(mirflickr, _) => mirflickr.folder(),
            Self::Table(_) => Path::new("table"),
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
            Self::Manifest(path) => manifest::list(path, |warning| bench.warn(warning)).map_err(unusable)?,
            Self::Table(table) => rows::list((1..).zip(table.iter().cloned()).map(Ok)).map_err(unusable)?,
        };
        for Listed { path, keywords, rejected, .. } in &mut listed {
            let mut seen = HashSet::new();
            keywords.retain(|keyword| seen.insert(keyword.identity()));
            limits::check(keywords, rejected)
                .map_err(|excess| unusable(SourceError::Tags { photo: path.clone(), excess }))?;
        }
        if listed.iter().all(|photo| photo.keywords.is_empty() && photo.rejected.is_empty()) {
            return Err(unusable(SourceError::NoTags));
        }
        let found = bench.each_photo("photos found", listed, |photo| PhotoId::read(&photo.path))?;
        let example = |(Listed { path, keywords, rejected, circumstances }, id)| Example {
            path,
            id,
            keywords,
            rejected,
            circumstances,
        };
        Ok(found.into_iter().map(example).collect())
    }
}
