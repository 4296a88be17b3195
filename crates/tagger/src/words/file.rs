//! Opening files that may be gzipped.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::{Error, Problem};

const BUFFER: usize = 1 << 18;

/// Gives `read` the file's content, unpacked if its first bytes are gzip's.
pub fn read_with<T>(path: &Path, read: impl FnOnce(&mut dyn BufRead) -> Result<T, Problem>) -> Result<T, Error> {
    let open_and_read = || {
        let mut file = BufReader::with_capacity(BUFFER, File::open(path)?);
        match file.fill_buf()? {
            [0x1F, 0x8B, ..] => read(&mut BufReader::with_capacity(BUFFER, MultiGzDecoder::new(file))),
            _ => read(&mut file),
        }
    };
    open_and_read().map_err(|problem| Error { path: path.into(), problem })
}
