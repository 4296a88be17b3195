//! What a photo and its sidecars say about it: time, place, camera, caption and keywords. Also the writing of
//! keywords, which begins at [`MetadataReader::plan`].
//!
//! ```no_run
//! use tagwright_photo::metadata::MetadataReader;
//!
//! let metadata = MetadataReader::default().read("IMG_0001.CR3".as_ref())?;
//! for found in metadata.keywords.iter().filter(|found| found.is_users()) {
//!     println!("{}", found.keyword);
//! }
//! # Ok::<(), tagwright_photo::Error>(())
//! ```

mod camera;
mod document;
mod exif;
mod facts;
mod family;
mod gps;
mod iptc;
mod keywords;
mod ledger;
pub(crate) mod listing;
mod place;
mod rdf;
mod reader;
mod time;
mod withdrawn;
mod write;
mod xmp;

use std::path::PathBuf;

pub use camera::{Camera, Exposure};
pub use gps::Gps;
pub use keywords::{FoundKeyword, KeywordField, Origin};
pub use ledger::Added;
pub use place::Place;
pub use reader::MetadataReader;
pub use time::{CaptureTime, Precision};
pub use write::{Action, Batch, Change, Plan, Style, Wish, WriteError};

use crate::Format;
use crate::container::{Container, Orientation, Problems, Size};
use document::Document;

/// Everything known about a photo without looking at it.
///
/// Where sources disagree, the newest sidecar wins, then the file itself, then its twin.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Metadata {
    /// The file's format.
    pub format: Format,
    /// The upright size; of a RAW, the sensor's.
    pub size: Option<Size>,
    /// What makes the stored pixels upright.
    pub orientation: Orientation,
    /// When the photo was taken or, failing that, digitized.
    pub taken: Option<CaptureTime>,
    /// Where it was taken.
    pub gps: Option<Gps>,
    /// The camera.
    pub camera: Option<Camera>,
    /// The lens's name, or else its focal lengths and apertures.
    pub lens: Option<String>,
    /// The camera's settings.
    pub exposure: Option<Exposure>,
    /// Stars from 0 to 5, or -1 for "rejected".
    pub rating: Option<i8>,
    /// The title.
    pub title: Option<String>,
    /// The caption, unless it is one that the camera puts on every photo.
    pub caption: Option<String>,
    /// The keywords of every field of every file, each once.
    pub keywords: Vec<FoundKeyword>,
    /// The picture files that are this photo, such as a JPEG and its RAW. RAWs come last, and each
    /// of the files gives the same list, so its first path stands for the photo.
    pub files: Vec<PathBuf>,
    /// The sidecars of those files, the most trusted first.
    pub sidecars: Vec<PathBuf>,
    /// The parts that could not be read.
    pub problems: Problems,
}

impl Metadata {
    /// What is inside one file, for a photo that has no path and so no sidecars.
    pub fn embedded(container: &Container) -> Self {
        let mut problems = container.problems.clone();
        let document = Document::embedded(container, &mut problems);
        Self::merge(container, &[document], problems)
    }

    /// The place at [`gps`](Self::gps), looked up when asked for.
    pub fn place(&self) -> Option<Place> {
        Place::near(self.gps.as_ref()?)
    }

    /// From `documents`, the most trusted first.
    fn merge(container: &Container, documents: &[Document], mut problems: Problems) -> Self {
        let copies = || documents.iter().flat_map(|document| &document.copied);
        let facts = || documents.iter().flat_map(|document| &document.facts).chain(copies());
        let camera = facts().find_map(|facts| facts.camera.clone());
        let is_persons = |caption: &String| !camera.as_ref().is_some_and(|camera| camera.wrote(caption));
        let keywords = keywords::union(documents, &withdrawn::withdrawn(documents), &mut problems);
        Self {
            format: container.format,
            size: container.upright_size(),
            orientation: container.orientation,
            taken: document::capture_time(facts()),
            gps: facts().find_map(|facts| facts.gps),
            lens: facts().find_map(|facts| facts.lens.clone()),
            exposure: facts().filter_map(|facts| facts.exposure).reduce(Exposure::completed_by),
            rating: facts().find_map(|facts| facts.rating),
            title: facts().find_map(|facts| facts.title.clone()),
            caption: facts().find_map(|facts| facts.caption.clone().filter(is_persons)),
            camera,
            keywords: keywords.into_iter().map(|kept| kept.found).collect(),
            files: Vec::new(),
            sidecars: Vec::new(),
            problems,
        }
    }
}
