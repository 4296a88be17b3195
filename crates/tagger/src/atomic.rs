//! Files that appear only once they are whole.

use std::fs::File;
use std::io;
use std::path::Path;

/// Lets `fill` write a new file, which then takes the place of any at `path`.
pub fn write(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    // Made as any other file is, not for its owner alone.
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(path), |path| File::create_new(path))?;
    fill(file.as_file_mut())?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Like [`write`], for what cannot be made again in a moment: a power cut leaves the old file or the new.
pub fn write_durably(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    write(path, |file| fill(file).and_then(|()| file.sync_all()))
}
