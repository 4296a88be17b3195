//! The bytes of a text file as lines.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

/// All of `input`, which is the content of the file at `path`, unless it has more than `most_bytes`.
pub fn read_at_most(path: &Path, mut input: impl Read, most_bytes: u64) -> io::Result<Option<Vec<u8>>> {
    if path.metadata()?.len() > most_bytes {
        return Ok(None);
    }
    // A packed file or a pipe shows its length only when it is read.
    let mut bytes = Vec::new();
    input.by_ref().take(most_bytes).read_to_end(&mut bytes)?;
    // One more byte in the same vector would double its size.
    Ok((input.read(&mut [0])? == 0).then_some(bytes))
}

/// Reads UTF-8, or UTF-16 with its mark, and ends each line with `\n`. The error is the first line that is not text.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, usize> {
    let (mut text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    match text.find(|letter| letter == '\0' || damaged && letter == char::REPLACEMENT_CHARACTER) {
        Some(at) => Err(text[..at].matches('\n').count() + 1),
        None => Ok(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_file_is_refused_unread_and_a_packed_one_once_it_shows_its_length() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "four").unwrap();
        let mut input = &b"four"[..];
        assert_eq!(read_at_most(file.path(), &mut input, 3).unwrap(), None);
        assert_eq!(read_at_most(file.path(), &mut input, 4).unwrap().unwrap(), b"four");
        assert_eq!(read_at_most(file.path(), io::repeat(0), 4).unwrap(), None);
    }
}
