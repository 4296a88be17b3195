//! Text and tags as sentences of words.

use std::path::Path;

use tagwright_learn::Corpus;
use unicode_normalization::UnicodeNormalization;

use super::file::read_with;
use super::{Error, Problem};
use crate::text;

const MAX_GIBIBYTES: u64 = 1;
/// How many lines tell a corpus from word vectors.
const FIRST_LINES: usize = 20;

/// Reads one sentence, or one photo's tags, from each line of at most 1 GiB of text.
///
/// Spaces, commas and semicolons separate words. Letter case, a leading `#` and punctuation around a word are dropped.
pub fn read_corpus(path: &Path) -> Result<Corpus, Error> {
    read_with(path, |input| {
        let bytes = text::read_at_most(path, input, MAX_GIBIBYTES << 30)?;
        parse(&bytes.ok_or(Problem::TooMuchText { gibibytes: MAX_GIBIBYTES })?)
    })
}

/// A tag as one word, the way Flickr makes it: `Golden Gate` is `goldengate`.
pub fn word_of_tag(tag: &str) -> String {
    tag.to_lowercase().nfc().filter(|letter| !letter.is_whitespace()).collect()
}

fn parse(bytes: &[u8]) -> Result<Corpus, Problem> {
    let text = text::decode(bytes).map_err(|line| Problem::NotText { line })?;
    match text.lines().take(FIRST_LINES).position(is_word_vector) {
        Some(before) => Err(Problem::VectorInCorpus { line: before + 1 }),
        None => Ok(text.lines().map(words).collect()),
    }
}

/// A word and then only fractions. Vectors that lack their header, as GloVe's do, would make a senseless corpus.
fn is_word_vector(line: &str) -> bool {
    let numbers = || line.split_whitespace().skip(1);
    numbers().all(|field| field.parse::<f32>().is_ok()) && numbers().filter(|field| field.contains('.')).count() > 3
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
    fn what_is_not_a_corpus_is_refused_with_its_line() {
        assert!(matches!(parse(b"sea\nz\xFCrich"), Err(Problem::NotText { line: 2 })));
        assert!(matches!(parse(b"s\0e\0a\0"), Err(Problem::NotText { line: 1 })));
        assert!(matches!(
            parse(b"canon 1.8 2007\nsea 0.1 -0.2 1 0.3 4.5e-3"),
            Err(Problem::VectorInCorpus { line: 2 })
        ));
    }
}
