//! Text and tags as sentences of words.

use std::io::Read;
use std::path::Path;

use tagwright_learn::Corpus;
use unicode_normalization::UnicodeNormalization;

use super::file::read_with;
use super::{Error, Problem};

const MAX_GIBIBYTES: u64 = 1;

/// Reads one sentence, or one photo's tags, from each line of at most 1 GiB of text.
///
/// Spaces, commas and semicolons separate words. Letter case, a leading `#` and punctuation around a word are dropped.
pub fn read_corpus(path: &Path) -> Result<Corpus, Error> {
    read_with(path, |input| {
        let (mut bytes, limit) = (Vec::new(), MAX_GIBIBYTES << 30);
        if input.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            return Err(Problem::TooMuchText { gibibytes: MAX_GIBIBYTES });
        }
        parse(&bytes)
    })
}

/// A tag as one word, the way Flickr makes it: `Golden Gate` is `goldengate`.
pub fn word_of_tag(tag: &str) -> String {
    tag.to_lowercase().nfc().filter(|letter| !letter.is_whitespace()).collect()
}

fn parse(bytes: &[u8]) -> Result<Corpus, Problem> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    if let Some(at) = text.find(|letter| letter == '\0' || damaged && letter == char::REPLACEMENT_CHARACTER) {
        return Err(Problem::NotText { line: text[..at].matches('\n').count() + 1 });
    }
    Ok(text.split(['\n', '\r']).map(words).collect())
}

fn words(line: &str) -> impl Iterator<Item = String> {
    let pieces = line.split(|letter: char| letter.is_whitespace() || ",;".contains(letter));
    let words =
        pieces.map(|piece| piece.trim_matches(|letter| ".:!?()[]\"'“”‘’".contains(letter)).trim_start_matches('#'));
    words.filter(|word| !word.is_empty()).map(word_of_tag)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_as_people_save_it_gives_the_same_corpus() {
        let clean: Corpus = [&["sea", "zürich", "c#"][..], &["dog's", "f1.8"]].into_iter().collect();
        let utf16: Vec<_> = "\u{FEFF}sea zürich c#\ndog's f1.8".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for text in [
            "sea zürich c#\ndog's f1.8\n".as_bytes(),
            "\u{FEFF}Sea\tZU\u{308}RICH\u{A0}C# \r\n\r\ndog's  f1.8".as_bytes(),
            "#sea, \"zürich\";c#\rdog's (f1.8).".as_bytes(),
            &utf16,
        ] {
            assert_eq!(parse(text).unwrap(), clean, "{text:?}");
        }
    }

    #[test]
    fn what_is_not_text_is_refused_with_its_line() {
        assert!(matches!(parse(b"sea\nz\xFCrich"), Err(Problem::NotText { line: 2 })));
        assert!(matches!(parse(b"s\0e\0a\0"), Err(Problem::NotText { line: 1 })));
    }
}
