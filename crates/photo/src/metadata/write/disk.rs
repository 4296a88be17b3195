//! Carries out changes so that a failure or a kill leaves every file whole.
//!
//! Each new content is first written in full beside its file, which is where a full disk shows. Only then are the
//! files replaced. A sidecar that a rename would harm is overwritten, with that copy as the record to finish from.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use super::change::{Action, Change, Splice, State};
use super::{WriteError, system};
use crate::container::Obstacle;
use crate::metadata::family::{is_absent, open_file};

/// A file is held in memory to be changed.
const MAX_FILE_BYTES: u64 = 512 << 20;

/// Changes to many photos. Dropping it flushes each of their folders once, and only then do they outlast a power cut.
#[derive(Debug, Default)]
pub struct Batch {
    folders: Mutex<BTreeSet<PathBuf>>,
}

impl Batch {
    /// [`Change::apply`], except for flushing the folders.
    ///
    /// # Errors
    ///
    /// The same.
    pub fn apply(&self, changes: &[Change]) -> Result<(), WriteError> {
        let staged: Vec<_> = changes.iter().map(Staged::new).collect::<Result<_, _>>()?;
        changes.iter().try_for_each(|change| change.current().map(drop))?;
        for (done, file) in staged.iter().enumerate() {
            if let Err(error) = file.commit() {
                drop(staged);
                for change in changes[..done].iter().rev() {
                    // The first failure is the one to report, and what cannot be taken back here can be undone later.
                    let _ = Change::apply(slice::from_ref(&change.reversed()));
                }
                return Err(error);
            }
        }
        let folders = staged.iter().map(|file| folder(&file.target).to_owned());
        self.folders.lock().unwrap_or_else(PoisonError::into_inner).extend(folders);
        Ok(())
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.folders
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .for_each(|path| system::sync_folder(path));
    }
}

impl Change {
    /// Makes all of one photo's `changes`, in order, or none of them.
    ///
    /// # Errors
    ///
    /// [`WriteError::Changed`] if a file is no longer as it was read, and others if one cannot be written.
    pub fn apply(changes: &[Self]) -> Result<(), WriteError> {
        Batch::default().apply(changes)
    }

    /// Clears up after a kill during [`apply`](Self::apply). The file is then wholly as before or as after.
    ///
    /// # Errors
    ///
    /// If the temporary file cannot be read or removed, or the file cannot be finished.
    pub fn settle(&self) -> Result<(), WriteError> {
        let target = resolve(&self.path);
        let temporary = temporary(&target);
        if is_absent(&temporary) {
            return Ok(());
        }
        if !self.record.is_photo
            && let Some((new, _)) = read(&temporary)?
            && State::describes(self.record.after, Some(&new))
            && let Some(old) = Splice::apply(&self.reversed().record.splices, &new)
            && let Some((present, _)) = read(&target)?
            && is_torn(&present, &old, &new)
        {
            overwrite(&target, &new, self.new_time()).map_err(WriteError::io(&self.path))?;
        }
        fs::remove_file(temporary).map_err(WriteError::io(&self.path))
    }

    /// The file's content, which must be as when this change was planned.
    fn current(&self) -> Result<Vec<u8>, WriteError> {
        let content = read(&self.path)?.map(|(content, _)| content);
        let is_as_planned = State::describes(self.record.before, content.as_deref());
        is_as_planned.then(|| content.unwrap_or_default()).ok_or_else(|| WriteError::changed(&self.path))
    }

    fn new_time(&self) -> Option<SystemTime> {
        self.record.after?.modified()
    }
}

/// Whether `present` is what overwriting `old` with `new` leaves when it stops early, and so no one's edit.
fn is_torn(present: &[u8], old: &[u8], new: &[u8]) -> bool {
    let is_either = |(at, byte)| [old.get(at), new.get(at)].contains(&Some(byte)) || *byte == 0 && at >= old.len();
    present != old && present.len() >= old.len().min(new.len()) && present.iter().enumerate().all(is_either)
}

/// A change whose new content is safely on disk. Dropping it removes what is left of that.
struct Staged<'a> {
    change: &'a Change,
    /// The file, at the end of any links.
    target: PathBuf,
    temporary: PathBuf,
    /// The old and the new content, if the file must be overwritten and not replaced.
    in_place: Option<[Vec<u8>; 2]>,
}

impl<'a> Staged<'a> {
    fn new(change: &'a Change) -> Result<Self, WriteError> {
        let path = &change.path;
        let old = change.current()?;
        check_writable(change)?;
        let target = resolve(path);
        let mut staged = Self { change, temporary: temporary(&target), target, in_place: None };
        if change.action() == Action::Remove {
            return Ok(staged);
        }
        let new = Splice::apply(&change.record.splices, &old);
        let new = new.filter(|new| State::describes(change.record.after, Some(new)));
        let new = new.ok_or_else(|| WriteError::unverified(path))?;
        match staged.write(&new).map_err(WriteError::io(path))? {
            Some(obstacle) if change.record.is_photo => return Err(WriteError::unembeddable(path)(obstacle)),
            Some(_) => staged.in_place = Some([old, new]),
            None => {}
        }
        Ok(staged)
    }

    /// Writes the temporary file, and tells what forbids putting it in the file's place.
    fn write(&self, content: &[u8]) -> io::Result<Option<Obstacle>> {
        let is_new = self.change.action() == Action::Create;
        let _ = fs::remove_file(&self.temporary);
        let mut file = system::create(&self.temporary, (!is_new).then_some(&self.target))?;
        file.write_all(content)?;
        let mut obstacle = None;
        if is_new {
            self.change.record.access.inspect(|access| access.offer(&file));
        } else if system::identify(&self.target)?.links > 1 {
            obstacle = Some(Obstacle::HardLinks);
        } else if let Err(error) = system::inherit(&file, &self.target) {
            let is_refusal = matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::Unsupported);
            obstacle = Some(is_refusal.then_some(Obstacle::Ownership).ok_or(error)?);
        }
        set_time(&file, self.change.new_time());
        file.sync_all()?;
        Ok(obstacle)
    }

    fn commit(&self) -> Result<(), WriteError> {
        let Self { change, target, temporary, .. } = self;
        let outcome = match (change.action(), &self.in_place) {
            (Action::Remove, _) => fs::remove_file(&change.path),
            // Unlike a rename, a link never replaces a file. Not every file system has links.
            (Action::Create, _) => match fs::hard_link(temporary, target) {
                Err(_) if is_absent(target) => fs::rename(temporary, target),
                Err(_) => return Err(WriteError::changed(&change.path)),
                Ok(()) => fs::remove_file(temporary).or(Ok(())),
            },
            (Action::Update, None) => fs::rename(temporary, target),
            (Action::Update, Some([old, new])) => {
                system::sync_folder(folder(temporary));
                overwrite(target, new, change.new_time()).inspect_err(|_| {
                    let _ = overwrite(target, old, change.reversed().new_time());
                })
            }
        };
        outcome.map_err(WriteError::io(&change.path))
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.temporary);
    }
}

/// The file grows first, so that a full disk stops this before an old byte is lost.
fn overwrite(path: &Path, content: &[u8], modified: Option<SystemTime>) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    let (head, tail) = content.split_at(content.len().min(file.seek(SeekFrom::End(0))? as usize));
    file.write_all(tail)?;
    file.sync_data()?;
    file.rewind()?;
    file.write_all(head)?;
    file.set_len(content.len() as u64)?;
    set_time(&file, modified);
    file.sync_all()
}

/// Only a file's owner may choose its time. For others it is the time of writing, which keeps the order too.
fn set_time(file: &File, modified: Option<SystemTime>) {
    let _ = modified.map(|time| file.set_modified(time));
}

/// A file's content and modification time.
type Reading = (Vec<u8>, Option<SystemTime>);

/// `None` if there is no file.
pub(super) fn read(path: &Path) -> Result<Option<Reading>, WriteError> {
    let read = || {
        let (mut file, status) = match open_file(path) {
            Err(_) if is_absent(path) => return Ok(None),
            opened => opened?,
        };
        if status.len() > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("it exceeds the limit of {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let mut content = Vec::new();
        file.read_to_end(&mut content)?;
        Ok(Some((content, status.modified().ok())))
    };
    read().map_err(WriteError::io(path))
}

/// A rename ignores a file's own permissions, and root ignores all, but the user set them for a reason.
pub(super) fn check_writable(change: &Change) -> Result<(), WriteError> {
    let target = resolve(&change.path);
    // On Windows a folder's read-only flag only means that it has its own look.
    let folder = cfg!(unix).then(|| folder(&target));
    let is_read_only = |path: &&Path| fs::metadata(path).is_ok_and(|status| status.permissions().readonly());
    let found = [target.as_path()].into_iter().chain(folder).find(is_read_only);
    found.map_or(Ok(()), |path| Err(WriteError::ReadOnly { path: path.to_owned() }))
}

pub(super) fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn resolve(path: &Path) -> PathBuf {
    path.is_symlink().then(|| fs::canonicalize(path).ok()).flatten().unwrap_or_else(|| path.to_owned())
}

/// Hidden, short whatever the file's name, and the same each time so that it can be found after a kill.
fn temporary(target: &Path) -> PathBuf {
    let name = blake3::hash(target.file_name().unwrap_or_default().as_encoded_bytes());
    target.with_file_name(format!(".tagwright-{}.tmp", &name.to_hex()[..16]))
}
