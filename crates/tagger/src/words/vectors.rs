//! word2vec's two formats, which gensim and fastText (`.vec`) use too.
//!
//! Both begin with a line of the number of words and of dimensions. Then comes each word, a space, and its vector: as
//! little-endian f32, with or without a line break after it, or as a line of decimal numbers.

use std::io::{self, BufRead, BufWriter, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use tagwright_learn::WordVectors;

use super::file::read_with;
use super::{Error, Problem};
use crate::atomic;

/// 8 GiB of them. The whole of Google News has 0.9 billion.
pub(super) const MAX_VALUES: usize = 1 << 31;
/// In bytes, as all lengths here.
const LONGEST_WORD: u64 = 1 << 16;
const LONGEST_LINE: u64 = 1 << 20;
/// How much of a file tells its format.
const SAMPLE: u64 = 4096;

/// How the numbers are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Four bytes each.
    Binary,
    /// As decimals, with the digits that it takes to read the same number back.
    Text,
}

/// Loads a file of either format, whatever its name.
pub fn load_vectors(path: &Path) -> Result<WordVectors, Error> {
    read_with(path, |input| read_vectors(input))
}

/// Reads either format. Bytes in a word that are not UTF-8, as word2vec leaves when it shortens one, become `�`.
pub fn read_vectors(mut input: impl BufRead) -> Result<WordVectors, Problem> {
    let (promised, dimensions) = read_header(&mut input)?;
    let mut values = Vec::new();
    let len =
        promised.checked_mul(dimensions).filter(|&len| len <= MAX_VALUES && dimensions <= WordVectors::MAX_DIMENSIONS);
    let len = len.ok_or(Problem::TooManyVectors { words: promised, dimensions })?;
    values.try_reserve_exact(len).map_err(|_| Problem::NoMemory { words: promised, dimensions })?;

    let mut sample = Vec::new();
    input.by_ref().take(SAMPLE).read_to_end(&mut sample)?;
    let format = format_of(&sample);
    let mut entries =
        Entries { input: sample.chain(input), buffer: Vec::new(), dimensions, words: Vec::new(), values, line: 1 };
    while entries.find_next()? {
        let found = entries.words.len();
        if found == promised {
            return Err(Problem::MoreWords { promised });
        }
        match if format == Format::Binary { entries.read_binary() } else { entries.read_text() } {
            Err(Problem::CutOff) => return Err(Problem::FewerWords { found, promised }),
            outcome => outcome?,
        }
    }
    match entries.words.len() {
        found if found < promised => Err(Problem::FewerWords { found, promised }),
        _ => Ok(WordVectors::new(entries.words, dimensions, entries.values)?),
    }
}

fn read_header(input: &mut impl BufRead) -> Result<(usize, usize), Problem> {
    let mut line = Vec::new();
    input.take(100).read_until(b'\n', &mut line)?;
    let (line, _) = encoding_rs::UTF_8.decode_with_bom_removal(&line);
    match line.split_whitespace().map(str::parse).collect::<Result<Vec<_>, _>>().as_deref() {
        Ok(&[words, dimensions @ (1..)]) => Ok((words, dimensions)),
        _ => Err(Problem::NoHeader),
    }
}

/// Text has no control codes, and only ASCII after its first word. A few binary numbers soon break both rules.
fn format_of(sample: &[u8]) -> Format {
    let after_word = sample.trim_ascii_start().iter().skip_while(|byte| !byte.is_ascii_whitespace());
    let is_text = after_word.take_while(|&&byte| byte != b'\n').all(u8::is_ascii)
        && !sample.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    if is_text { Format::Text } else { Format::Binary }
}

struct Entries<R> {
    input: R,
    buffer: Vec<u8>,
    dimensions: usize,
    words: Vec<String>,
    values: Vec<f32>,
    /// How many lines of text lie behind.
    line: usize,
}

impl<R: BufRead> Entries<R> {
    /// Skips white space, and says whether anything follows.
    fn find_next(&mut self) -> io::Result<bool> {
        while let Some(&byte) = self.input.fill_buf()?.first() {
            if !byte.is_ascii_whitespace() {
                return Ok(true);
            }
            self.line += usize::from(byte == b'\n');
            self.input.consume(1);
        }
        Ok(false)
    }

    /// Fills the buffer with a `part` of an entry and its `end`, and says whether that came before the end of the file.
    fn read_until(&mut self, end: u8, part: &'static str, longest: u64) -> Result<bool, Problem> {
        self.buffer.clear();
        let len = self.input.by_ref().take(longest + 1).read_until(end, &mut self.buffer)?;
        let is_ended = self.buffer.ends_with(&[end]);
        if !is_ended && len as u64 > longest {
            return Err(Problem::TooLong { entry: self.words.len() + 1, part, bytes: longest });
        }
        Ok(is_ended)
    }

    fn read_binary(&mut self) -> Result<(), Problem> {
        self.read_until(b' ', "word", LONGEST_WORD)?;
        let word = self.buffer.strip_suffix(b" ").ok_or(Problem::CutOff)?;
        // With the wrong number of dimensions, the reading soon falls out of step and takes numbers for words.
        if word.contains(&b'\n') || word.contains(&0) {
            return Err(Problem::NoWord { entry: self.words.len() + 1 });
        }
        let word = String::from_utf8_lossy(word).into_owned();
        self.buffer.resize(self.dimensions * size_of::<f32>(), 0);
        self.input.read_exact(&mut self.buffer)?;
        self.values.extend(self.buffer.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
        self.words.push(word);
        Ok(())
    }

    fn read_text(&mut self) -> Result<(), Problem> {
        let is_ended = self.read_until(b'\n', "line", LONGEST_LINE)?;
        self.line += 1;
        let (line, text, before) = (self.line, String::from_utf8_lossy(&self.buffer), self.values.len());
        // Other white space, such as a no-break space, can be part of a word.
        let mut fields = text.split_ascii_whitespace();
        let word = fields.next().unwrap_or_default().into();
        let numbers =
            fields.try_for_each(|field| field.parse().map(|value| self.values.push(value)).map_err(|_| field));
        let (found, promised) = (self.values.len() - before, self.dimensions);
        match numbers {
            _ if found < promised && !is_ended => return Err(Problem::CutOff),
            Err(field) => return Err(Problem::NotANumber { line, field: field.chars().take(40).collect() }),
            Ok(()) if found != promised => return Err(Problem::WrongLength { line, found, promised }),
            Ok(()) => self.words.push(word),
        }
        Ok(())
    }
}

/// Saves as text if the name ends in `.txt` or `.vec`, and else as binary. A further `.gz` gzips the file.
///
/// The file appears only once it is whole.
pub fn save_vectors(vectors: &WordVectors, path: &Path) -> Result<(), Error> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let unpacked = name.strip_suffix(".gz");
    let is_text = [".txt", ".vec"].iter().any(|ending| unpacked.unwrap_or(&name).ends_with(ending));
    let format = if is_text { Format::Text } else { Format::Binary };
    let saved = atomic::write_durably(path, |file| match unpacked {
        Some(_) => {
            let mut packer = GzEncoder::new(file, Compression::default());
            write_vectors(vectors, format, &mut packer).and_then(|()| packer.try_finish())
        }
        None => write_vectors(vectors, format, file),
    });
    saved.map_err(|cause| Error { path: path.into(), problem: Problem::Io(cause) })
}

/// Writes what [`read_vectors`] reads. Neither format has room for spaces or control codes in a word: they become `_`.
pub fn write_vectors(vectors: &WordVectors, format: Format, output: impl Write) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(1 << 18, output);
    writeln!(output, "{} {}", vectors.words().len(), vectors.dimensions())?;
    for (word, vector) in vectors.iter() {
        let word = word.replace(|letter: char| letter == ' ' || letter.is_ascii_control(), "_");
        output.write_all(if word.is_empty() { b"_" } else { word.as_bytes() })?;
        match format {
            Format::Binary => {
                output.write_all(b" ")?;
                vector.iter().try_for_each(|value| output.write_all(&value.to_le_bytes()))?;
            }
            Format::Text => vector.iter().try_for_each(|value| write!(output, " {value}"))?,
        }
        output.write_all(b"\n")?;
    }
    output.flush()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn two_words() -> WordVectors {
        WordVectors::new(vec!["sea".into(), "Zü\u{A0}rich".into()], 2, vec![1.0, -0.5, 0.1, 2e-5]).unwrap()
    }

    fn many_words() -> WordVectors {
        let mut random = fastrand::Rng::with_seed(1);
        let values = (0..50 * 30).map(|_| random.f32() - 0.5).collect();
        WordVectors::new((0..50).map(|row| format!("wörd{row}")).collect(), 30, values).unwrap()
    }

    fn written(vectors: &WordVectors, format: Format) -> Vec<u8> {
        let mut bytes = Vec::new();
        write_vectors(vectors, format, &mut bytes).unwrap();
        bytes
    }

    #[test]
    fn the_formats_are_word2vecs() {
        let binary = b"2 2\nsea \0\0\x80\x3F\0\0\0\xBF\nZ\xC3\xBC\xC2\xA0rich \xCD\xCC\xCC\x3D\xAC\xC5\xA7\x37\n";
        let text = "2 2\nsea 1 -0.5\nZü\u{A0}rich 0.1 0.00002\n".as_bytes();
        assert_eq!(written(&two_words(), Format::Binary), binary);
        assert_eq!(written(&two_words(), Format::Text), text);
        let as_gensim_writes = [&binary[..16], &binary[17..binary.len() - 1]].concat();
        let from_windows = "\u{FEFF}2 2 \r\nsea\t1.000\t-.5 \r\n\r\nZü\u{A0}rich  +0.1 2E-05".as_bytes();
        for bytes in [binary, text, &as_gensim_writes, from_windows] {
            assert_eq!(read_vectors(bytes).unwrap(), two_words());
        }
        let spaced = WordVectors::new(vec!["new york".into()], 1, vec![1.0]).unwrap();
        assert_eq!(written(&spaced, Format::Text), b"1 1\nnew_york 1\n");
    }

    #[test]
    fn the_name_picks_the_format_and_every_cut_is_noticed() {
        let (folder, vectors) = (tempfile::tempdir().unwrap(), many_words());
        let [binary, text] = [Format::Binary, Format::Text].map(|format| written(&vectors, format));
        for (name, content) in [("a.bin", &binary), ("a.TXT", &text), ("a.bin.gz", &binary), ("a.vec.gz", &text)] {
            let path = folder.path().join(name);
            save_vectors(&vectors, &path).unwrap();
            assert_eq!(load_vectors(&path).unwrap(), vectors);
            let (bytes, mut unpacked) = (fs::read(&path).unwrap(), Vec::new());
            read_with(&path, |input| Ok(input.read_to_end(&mut unpacked)?)).unwrap();
            assert!(&unpacked == content && (bytes != unpacked) == name.ends_with(".gz"), "{name}");
            // A cut within the last number of a text looks like a missing line break.
            let last = bytes.len() - if name == "a.TXT" { 20 } else { 2 };
            for len in (5..last).step_by(97).chain([last]) {
                fs::write(&path, &bytes[..len]).unwrap();
                let message = load_vectors(&path).unwrap_err().to_string();
                assert!(message.contains(name) && message.contains("is cut off"), "{len}: {message}");
            }
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
    }

    #[test]
    fn wrong_files_fail_with_their_cause() {
        let out_of_step = [b"50 29", &written(&many_words(), Format::Binary)[5..]].concat();
        for (bytes, cause) in [
            (&b""[..], "not word vectors"),
            (b"sea 0.1 0.2\n", "not word vectors"),
            (b"\xFF\xD8\xFF\xE0", "not word vectors"),
            (b"1 0\nsea\n", "not word vectors"),
            (b"99999999999 300\n", "the limit is 2147483648 numbers"),
            (b"1 10001\n", "and 10000 dimensions"),
            (b"3 1\na 1\n", "after 1 of its 3 words"),
            (b"1 1\na 1\nb 2\n", "goes on after the 1 words"),
            (b"2 2\na 1 2\n\nb 1\n", "line 4 has 1 numbers"),
            (b"1 2\na 0,5 1\n", "line 2 has \"0,5\""),
            (b"1 2\na nan 1\n", "vector of \"a\""),
            (&out_of_step, "entry 2 does not begin with a word"),
        ] {
            let message = read_vectors(bytes).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn a_word_and_a_line_are_read_up_to_their_limits() {
        let cases = [
            (" \0\0\0?", LONGEST_WORD, "the word of entry 1 is longer than 64 KiB"),
            (" 1\n", LONGEST_LINE - 2, "the line of entry 1 is longer than 1024 KiB"),
        ];
        for (vector, longest, cause) in cases {
            // Of so long a word only a control code can tell that the file is binary.
            let first = if vector.contains('\0') { '\u{1}' } else { 'a' };
            let read = |len| read_vectors(format!("1 1\n{first}{}{vector}", "a".repeat(len as usize - 1)).as_bytes());
            assert_eq!(read(longest).unwrap().words()[0].len() as u64, longest);
            assert!(read(longest + 1).unwrap_err().to_string().contains(cause));
        }
    }

    #[test]
    fn random_damage_gives_finite_neighbours_or_an_error() {
        let mut random = fastrand::Rng::with_seed(1);
        for format in [Format::Binary, Format::Text] {
            let whole = written(&many_words(), format);
            for _ in 0..500 {
                let mut bytes = whole.clone();
                let reach = if random.bool() { 20 } else { bytes.len() };
                bytes[random.usize(..reach)] = random.u8(..);
                if let Ok(vectors) = read_vectors(&bytes[..]) {
                    let nearest = vectors.nearest(&vectors.words()[0], 50).unwrap();
                    assert!(nearest.iter().all(|neighbour| neighbour.cosine.is_finite()));
                }
            }
        }
    }
}
