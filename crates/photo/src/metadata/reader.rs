//! Gathers the files that make up one photo: the picture, its RAW or JPEG twin, and their sidecars.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::document::{Document, Role, capture_time};
use super::listing::{Listing, Listings};
use super::xmp::Xmp;
use super::{CaptureTime, Metadata, Precision};
use crate::container::{Container, Fault, Problems, check_block_size};
use crate::{Error, Format};

/// Reads photos' metadata together with their sidecars.
///
/// It lists a folder once for all the photos in it, so share one reader between the threads of a
/// run, and make a new one to see sidecars that were created since.
#[derive(Default)]
pub struct MetadataReader {
    listings: Listings,
}

impl MetadataReader {
    /// The metadata of the photo at `path`. No pixel is decoded.
    ///
    /// # Errors
    ///
    /// Only if that file cannot be read or is in no known format. Anything else that is wrong with
    /// it or its sidecars is in [`Metadata::problems`].
    pub fn read(&self, path: &Path) -> Result<Metadata, Error> {
        let (container, photo) = PhotoFile::open(path)?;
        let mut problems = photo.problems.clone();
        let folder = path.parent().unwrap_or(Path::new(""));
        let listing = problems.check("the folder", self.listings.of(folder)).unwrap_or_default();

        // A namesake that cannot be read is reported when its own turn comes.
        let namesakes = listing.namesakes(photo.name()).filter_map(|name| PhotoFile::open(&folder.join(name)).ok());
        let namesakes = namesakes.map(|(_, file)| file).collect();
        let (members, strangers) = photo.with_twins(namesakes);

        let mut sidecars = Sidecars { folder, problems: &mut problems, found: Vec::new() };
        sidecars.gather(&listing, &members, &strangers);
        let mut documents = sidecars.found;
        documents.sort_by_key(|sidecar| (sidecar.role == Role::PartialSidecar, Reverse(sidecar.modified)));
        let sidecars = documents.iter().filter_map(|sidecar| sidecar.path.as_deref().map(Path::to_owned)).collect();

        let mut files: Vec<_> = members.iter().map(|file| (file.is_raw, file.path.clone())).collect();
        files.sort();
        let embedded = members.into_iter().enumerate();
        documents.extend(embedded.map(|(index, file)| Document { role: Role::Embedded(index), ..file.document }));
        let files = files.into_iter().map(|(_, path)| path).collect();
        Ok(Metadata { files, sidecars, ..Metadata::merge(&container, &documents, problems) })
    }
}

struct PhotoFile {
    path: PathBuf,
    is_raw: bool,
    /// The camera's own time, which no sidecar has corrected.
    taken: Option<CaptureTime>,
    document: Document,
    problems: Problems,
}

impl PhotoFile {
    fn open(path: &Path) -> Result<(Container, Self), Error> {
        let (file, status) = open_file(path)?;
        let container = Container::read(file)?;
        let mut problems = container.problems.clone();
        let document = Document {
            path: Some(path.into()),
            modified: status.modified().ok(),
            ..Document::embedded(&container, &mut problems)
        };
        let taken = capture_time(document.facts.iter()).filter(|time| time.precision == Precision::Second);
        let is_raw = container.format == Format::Raw;
        Ok((container, Self { path: path.to_owned(), is_raw, taken, document, problems }))
    }

    fn name(&self) -> &OsStr {
        self.path.file_name().unwrap_or_default()
    }

    fn was_taken_at(&self, time: Option<CaptureTime>) -> bool {
        self.taken.zip(time).is_some_and(|(own, other)| own.agrees_with(&other))
    }

    /// The files of this photo, this one first, and the namesakes that are other photos.
    fn with_twins(self, namesakes: Vec<Self>) -> (Vec<Self>, Vec<Self>) {
        let (mut members, mut strangers): (Vec<_>, Vec<_>) =
            namesakes.into_iter().partition(|file| file.was_taken_at(self.taken));
        if !self.is_raw && !members.iter().any(|file| file.is_raw) {
            strangers.append(&mut members);
        }
        members.insert(0, self);
        (members, strangers)
    }

    /// Whether a shared sidecar says that it is about this file.
    fn is_subject_of(&self, sidecar: &Xmp) -> bool {
        match sidecar.for_extension() {
            Some(extension) => self.path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)),
            None => self.was_taken_at(sidecar.taken()),
        }
    }
}

/// Opening a named pipe would wait for ever, so only plain files are opened.
fn open_file(path: &Path) -> io::Result<(File, fs::Metadata)> {
    let status = fs::metadata(path)?;
    if !status.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
    }
    Ok((File::open(path)?, status))
}

struct Sidecars<'a> {
    folder: &'a Path,
    problems: &'a mut Problems,
    found: Vec<Document>,
}

impl Sidecars<'_> {
    fn gather(&mut self, listing: &Listing, members: &[PhotoFile], strangers: &[PhotoFile]) {
        for (index, file) in members.iter().enumerate() {
            for name in listing.own_sidecars(file.name()) {
                self.add(name, Role::Sidecar(index), |_| true);
            }
            for name in listing.duplicate_sidecars(file.name()) {
                self.add(name, Role::PartialSidecar, Xmp::is_darktables);
            }
        }
        for name in listing.shared_sidecars(members[0].name()) {
            self.add(name, Role::SharedSidecar, |xmp| {
                let is_about = |files: &[PhotoFile]| files.iter().any(|file| file.is_subject_of(xmp));
                is_about(members) || !is_about(strangers)
            });
        }
    }

    fn add(&mut self, name: &OsStr, role: Role, belongs: impl Fn(&Xmp) -> bool) {
        let path = self.folder.join(name);
        let mut xmp = Xmp::default();
        let mut modified = None;
        let outcome = read_sidecar(&path).and_then(|(bytes, time)| {
            modified = time;
            xmp.add(&bytes)
        });
        if belongs(&xmp) {
            let is_whole = self.problems.check(&name.to_string_lossy(), outcome).is_some();
            let role = if is_whole { role } else { Role::PartialSidecar };
            self.found.push(Document { path: Some(path.into()), modified, role, facts: vec![xmp.into_facts()] });
        }
    }
}

fn read_sidecar(path: &Path) -> Result<(Vec<u8>, Option<SystemTime>), Fault> {
    let (file, status) = open_file(path).map_err(Fault::unreadable)?;
    check_block_size(status.len())?;
    let mut bytes = Vec::with_capacity(status.len() as usize);
    file.take(status.len()).read_to_end(&mut bytes).map_err(Fault::unreadable)?;
    Ok((bytes, status.modified().ok()))
}
