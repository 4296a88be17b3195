//! The way from a path to a photo's metadata.

use std::path::Path;

use super::Metadata;
use super::family::{Family, Purpose};
use super::listing::Listings;
use crate::{Error, Format};

/// Reads photos' metadata together with their sidecars.
///
/// It lists a folder once for all the photos in it, so share one reader between the threads of a
/// run, and make a new one to see sidecars that were created since.
#[derive(Default)]
pub struct MetadataReader {
    pub(super) listings: Listings,
}

impl MetadataReader {
    /// A reader for longer than a run: it lists a folder again when that has changed.
    pub fn watching() -> Self {
        let mut reader = Self::default();
        reader.listings.is_watching = true;
        reader
    }

    /// The metadata of the photo at `path`. No pixel is decoded.
    ///
    /// # Errors
    ///
    /// Only if that file cannot be read or is in no known format. Anything else that is wrong with
    /// it or its sidecars is in [`Metadata::problems`].
    pub fn read(&self, path: &Path) -> Result<Metadata, Error> {
        let Family { files, sidecars, documents, problems } = Family::gather(&self.listings, path, Purpose::Reading)?;
        let metadata = Metadata::merge(&files[0].container, &documents, problems);
        let mut files: Vec<_> =
            files.into_iter().map(|file| (file.container.format == Format::Raw, file.path)).collect();
        files.sort();
        Ok(Metadata {
            files: files.into_iter().map(|(_, path)| path).collect(),
            sidecars: sidecars.into_iter().map(|sidecar| sidecar.path).collect(),
            ..metadata
        })
    }
}
