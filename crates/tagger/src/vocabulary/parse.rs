//! The vocabulary file: `Birds|Kiwi` lines, Lightroom's indented keyword list, or a mixture.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::str::FromStr;

use tagwright_photo::Keyword;

use super::{MOST_BYTES, Tag, Vocabulary};

const MOST_TAGS: usize = 100_000;
const MOST_LEVELS: usize = Keyword::MOST_LEVELS;
const LONGEST_PATH: usize = Keyword::MOST_BYTES;

/// Why a vocabulary could not be read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum VocabularyError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is larger than {} MiB", MOST_BYTES >> 20)]
    TooLarge,
    #[error("it has more than {MOST_TAGS} tags and synonyms")]
    TooMany,
    #[error("it has no tags")]
    Empty,
    #[error("line {0} is not UTF-8 text; save the file as plain text in UTF-8")]
    NotText(usize),
    #[error("line {0} has a tab inside a tag; give one tag per line, with | between its levels")]
    Columns(usize),
    #[error("line {0} has more than {MOST_LEVELS} levels or {LONGEST_PATH} bytes; give one tag per line")]
    TooLong(usize),
    #[error("line {0} is a {{synonym}} with no tag above it")]
    LoneSynonym(usize),
}

impl Vocabulary {
    /// Like [`Vocabulary::linked`], for a list that has to keep to the limits of a file. An entry counts as a line.
    pub fn checked(tags: Vec<Tag>) -> Result<Self, VocabularyError> {
        let mut tally = Tally::default();
        (1..).zip(&tags).try_for_each(|(line, tag)| tally.add(line, Some(&tag.keyword), tag.synonyms.len()))?;
        Self::unless_empty(tags)
    }

    fn unless_empty(tags: Vec<Tag>) -> Result<Self, VocabularyError> {
        if tags.is_empty() { Err(VocabularyError::Empty) } else { Ok(Self::linked(tags)) }
    }
}

/// Checks the limits line by line, so that what is past them never fills the memory.
#[derive(Default)]
struct Tally {
    words: usize,
}

impl Tally {
    fn add(&mut self, line: usize, keyword: Option<&Keyword>, notes: usize) -> Result<(), VocabularyError> {
        self.words += usize::from(keyword.is_some()) + notes;
        if self.words > MOST_TAGS {
            Err(VocabularyError::TooMany)
        } else if keyword.is_some_and(Keyword::is_too_large) {
            Err(VocabularyError::TooLong(line))
        } else {
            Ok(())
        }
    }
}

/// A line that the next ones may be indented under.
struct Open {
    indent: usize,
    keyword: Keyword,
    only_when_sure: bool,
    /// `None` for a `[heading]`.
    tag: Option<usize>,
}

impl FromStr for Vocabulary {
    type Err = VocabularyError;

    fn from_str(text: &str) -> Result<Self, VocabularyError> {
        let (mut tags, mut positions, mut open) = (Vec::<Tag>::new(), HashMap::new(), Vec::<Open>::new());
        let mut tally = Tally::default();
        for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
            let (name, notes) = split_notes(checked(line.trim(), number)?);
            let indent = indent(line);
            let heading = name.strip_prefix('[').and_then(|name| name.strip_suffix(']'));
            let keyword = Keyword::parse(heading.unwrap_or(name)).map(|own| {
                open.retain(|above| above.indent < indent);
                let above = open.last().map_or(&[][..], |above| above.keyword.levels());
                Keyword::new(above.iter().chain(own.levels())).unwrap_or(own)
            });
            tally.add(number, keyword.as_ref(), notes.len())?;
            if let Some(keyword) = keyword {
                let only_when_sure = open.last().is_some_and(|above| above.only_when_sure);
                let tag = heading.is_none().then(|| match positions.entry(keyword.identity()) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        let keyword = keyword.clone();
                        tags.push(Tag {
                            keyword,
                            synonyms: Vec::new(),
                            description: None,
                            only_when_sure,
                            parent: None,
                        });
                        *new.insert(tags.len() - 1)
                    }
                });
                open.push(Open { indent, keyword, only_when_sure, tag });
            } else if !notes.is_empty() && open.len() > 1 {
                // A synonym on a line of its own may follow the children of its tag.
                let owner = open.iter().rposition(|above| above.indent < indent);
                open.truncate(owner.map_or(open.len(), |owner| owner + 1));
            }
            for note in notes {
                let owner = open.last_mut().ok_or(VocabularyError::LoneSynonym(number))?;
                owner.only_when_sure |= note == "?";
                if let Some(tag) = owner.tag {
                    annotate(&mut tags[tag], note);
                }
            }
        }
        Self::unless_empty(tags)
    }
}

fn checked(line: &str, number: usize) -> Result<&str, VocabularyError> {
    if line.contains(|letter: char| letter == char::REPLACEMENT_CHARACTER || (letter.is_control() && letter != '\t')) {
        Err(VocabularyError::NotText(number))
    } else if line.len() > LONGEST_PATH {
        Err(VocabularyError::TooLong(number))
    } else if line.contains('\t') {
        Err(VocabularyError::Columns(number))
    } else {
        Ok(line)
    }
}

/// Editors turn tabs into spaces, but a single space is a slip.
fn indent(line: &str) -> usize {
    let blanks = line.chars().take_while(|letter| letter.is_whitespace());
    blanks.map(|blank| if blank == '\t' { 4 } else { 1 }).sum::<usize>() / 2
}

/// `dog {hound} {?}` is the name `dog` with two notes.
fn split_notes(mut line: &str) -> (&str, Vec<&str>) {
    let mut notes = Vec::new();
    while let Some((rest, note)) = line.strip_suffix('}').and_then(|line| line.rsplit_once('{')) {
        notes.extend(Some(note.trim()).filter(|note| !note.is_empty()));
        line = rest.trim_end();
    }
    notes.reverse();
    (line, notes)
}

fn annotate(tag: &mut Tag, note: &str) {
    match note.strip_prefix('=') {
        Some(description) => tag.description = Some(description.trim().into()),
        None if note == "?" => tag.only_when_sure = true,
        None => tag.synonyms.push(note.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each tag as `path {synonyms} <parent`.
    fn outline(text: &str) -> Vec<String> {
        let vocabulary: Vocabulary = text.parse().unwrap();
        let describe = |tag: &Tag| {
            let synonyms: String = tag.synonyms.iter().map(|synonym| format!(" {{{synonym}}}")).collect();
            let parent = tag.parent.map(|parent| format!(" <{}", vocabulary.tags[parent].keyword.name()));
            format!("{}{synonyms}{}", tag.keyword, parent.unwrap_or_default())
        };
        vocabulary.tags.iter().map(describe).collect()
    }

    #[test]
    fn a_lightroom_export_reads_the_same_however_it_was_saved() {
        let export =
            "[What]\n\t{things}\n\tAnimals\n\t\t{fauna}\n\t\tDog\n\t\t\t{hound}\n\t\t{beasts}\n\t\tCat\n2007\n";
        let wanted =
            ["What|Animals {fauna} {beasts}", "What|Animals|Dog {hound} <Animals", "What|Animals|Cat <Animals", "2007"];
        for (from, to) in [("", ""), ("\n", "\r\n"), ("\n", "\r"), ("\n", " \t\n\n"), ("\t", "  "), ("\t", "    ")] {
            assert_eq!(outline(&export.replace(from, to)), wanted, "{to:?}");
        }
    }

    #[test]
    fn a_tag_is_its_whole_path_and_the_first_spelling_wins() {
        let text = "Birds | Kiwi\nFruit|Kiwi\n birds|KIWI {apteryx}\nBirds\n#sunset\nZürich, CH\n=1+1";
        assert_eq!(
            outline(text),
            ["Birds|Kiwi {apteryx} <Birds", "Fruit|Kiwi", "Birds", "#sunset", "Zürich, CH", "=1+1"]
        );
    }

    #[test]
    fn the_encoder_reads_descriptions_and_the_parents_of_twins() {
        let vocabulary: Vocabulary = "Birds|Kiwi\nFruit|kiwi\nBirds|Owl\ncrane {=crane bird} {Grus}".parse().unwrap();
        let wanted: [&[_]; 4] = [&["Kiwi (Birds)"], &["kiwi (Fruit)"], &["Owl"], &["crane bird", "Grus"]];
        assert_eq!(vocabulary.texts(), wanted);
    }

    #[test]
    fn a_question_mark_holds_for_all_beneath() {
        let vocabulary: Vocabulary = "dog\n\t[breeds] {?}\n\t\tpug\n\tpuppy\nParis {?}".parse().unwrap();
        let marks: Vec<_> = vocabulary.tags.iter().map(|tag| tag.only_when_sure).collect();
        assert_eq!(marks, [false, true, false, true]);
    }

    #[test]
    fn refusals_name_the_line_and_the_cause() {
        let many: String = (0..=MOST_TAGS).map(|number| format!("{number}\n")).collect();
        let cases = [
            ("\n[heading]\n", "no tags"),
            ("dog\n\ncaf\u{fffd}", "line 3 is not UTF-8"),
            ("d\0o\0g\0", "line 1 is not UTF-8"),
            ("dog\t12", "line 1 has a tab"),
            ("{hound}\ndog", "line 1 is a {synonym}"),
            (&"a|".repeat(MOST_LEVELS + 1), "line 1 has more than 32 levels"),
            (&many, "more than 100000"),
        ];
        for (text, wanted) in cases {
            let message = text.parse::<Vocabulary>().unwrap_err().to_string();
            assert!(message.contains(wanted), "{message}");
        }
    }

    #[test]
    fn a_list_has_the_limits_of_a_file() {
        let checked = |path: &str, synonyms| {
            let mut tags = Vocabulary::of(["dog", path].into_iter().filter_map(Keyword::parse)).tags;
            tags[0].synonyms = vec!["hound".into(); synonyms];
            Vocabulary::checked(tags)
        };
        assert_eq!(checked("cat", MOST_TAGS - 2).unwrap().tags.len(), 2);
        assert!(matches!(checked("cat", MOST_TAGS - 1), Err(VocabularyError::TooMany)));
        assert!(matches!(checked(&"a|".repeat(MOST_LEVELS + 1), 0), Err(VocabularyError::TooLong(2))));
        assert!(matches!(Vocabulary::checked(Vec::new()), Err(VocabularyError::Empty)));
    }

    #[test]
    fn any_text_gives_an_error_or_distinct_tags_under_their_parents() {
        let pieces = ["a", "B", "é", "\t", "  ", "\n", "\n", "\n\t", "\r", "|", "[", "]", "{", "}", "?", "="];
        let (mut random, mut parsed) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..5_000 {
            let text: String = (0..random.usize(..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let Ok(Vocabulary { tags, .. }) = text.parse() else { continue };
            parsed += 1;
            for (index, tag) in tags.iter().enumerate() {
                let identity = tag.keyword.identity();
                assert!(tags[..index].iter().all(|other| other.keyword.identity() != identity), "{text:?}");
                let above = tag.parent.map(|parent| tags[parent].keyword.identity() + "|");
                assert!(identity.starts_with(&above.unwrap_or_default()), "{text:?}");
            }
        }
        assert!(parsed > 1_000);
    }
}
