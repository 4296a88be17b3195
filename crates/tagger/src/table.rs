//! A CSV file with named columns, as a script writes it or a spreadsheet saves it.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::text;

const MOST_BYTES: u64 = 256 << 20;
/// Room for a thousand of the longest tags. Each cell of a line costs some tens of bytes.
const MOST_LINE_BYTES: usize = 4 << 20;
/// How many rows of titles may stand above the header.
const MOST_TITLES: usize = 20;

/// Why a table, or one row of it, could not be read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum TableError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is larger than {} MiB", MOST_BYTES >> 20)]
    TooLarge,
    #[error("line {0} is longer than {most} MiB", most = MOST_LINE_BYTES >> 20)]
    LongLine(usize),
    #[error("line {0} is not UTF-8 text. Save the file as \"CSV UTF-8\"")]
    NotText(usize),
    #[error("it has no header in its first {} rows. Its first line should name the columns `{}`", MOST_TITLES + 1, .0.join("` and `"))]
    NoHeader(Vec<&'static str>),
    #[error("its header, in line {line}, has no column `{column}`")]
    NoColumn { line: usize, column: &'static str },
    #[error("{first:?} and {second:?} may each be the column `{column}`. Give that name to the one that is meant")]
    Ambiguous { column: &'static str, first: String, second: String },
    #[error("line {line} names the column `{column}` twice")]
    ColumnTwice { line: usize, column: &'static str },
    #[error(
        "line {line} has {found} columns, but the header has {expected}. \
         Put quotes around a value that has {delimiter:?} in it"
    )]
    Columns { line: usize, found: usize, expected: usize, delimiter: char },
    #[error("line {0} opens a quote that it does not close")]
    OpenQuote(usize),
    #[error("line {0} has a line break inside a quoted value. Write each value on one line")]
    LineBreak(usize),
}

/// Reads UTF-8, or UTF-16 with its mark, and ends each line with `\n`.
pub fn read_text(path: &Path) -> Result<String, TableError> {
    let bytes = text::read_at_most(path, File::open(path)?, MOST_BYTES)?.ok_or(TableError::TooLarge)?;
    let text = text::decode(&bytes).map_err(TableError::NotText)?;
    match text.lines().position(|line| line.len() > MOST_LINE_BYTES) {
        Some(index) => Err(TableError::LongLine(index + 1)),
        None => Ok(text.into_owned()),
    }
}

/// The line of each row, and its trimmed value for each of `columns`: empty where the table has none.
///
/// The header is the row that names the first `required` columns, in any order and case, between commas, semicolons
/// or tabs. Titles above it, blank rows and repeats of it are passed over. A value cannot span lines.
pub fn rows<const N: usize>(
    text: &str,
    columns: [&'static str; N],
    required: usize,
) -> Result<impl Iterator<Item = Result<(usize, [String; N]), TableError>>, TableError> {
    Ok(Header::find(text, columns.map(|name| Column { name, aliases: "" }), required)?.rows(text, None))
}

/// A column that is wanted.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    pub name: &'static str,
    /// Its other names, between spaces. Each has only the letters of what it stands for: `userid` for `User ID`.
    pub aliases: &'static str,
}

impl Column {
    /// The places of the titles that are its name or, if there is none, one of its aliases.
    fn places(&self, titles: &[String]) -> Vec<usize> {
        let all = |fits: &dyn Fn(&str) -> bool| Vec::from_iter((0..titles.len()).filter(|&at| fits(&titles[at])));
        let named = all(&|title| title.eq_ignore_ascii_case(self.name));
        if named.is_empty() { all(&|title| self.has_alias(title)) } else { named }
    }

    fn has_alias(&self, title: &str) -> bool {
        let letters = title.chars().filter(|letter| letter.is_alphanumeric()).map(|letter| letter.to_ascii_lowercase());
        self.aliases.split_whitespace().any(|alias| alias.chars().eq(letters.clone()))
    }

    /// Which of these titles is its own.
    fn place(&self, titles: &[String], line: usize) -> Result<Option<usize>, TableError> {
        let (places, column) = (self.places(titles), self.name);
        match places[..] {
            [] | [_] => Ok(places.first().copied()),
            [first, second, ..] if titles[first].eq_ignore_ascii_case(&titles[second]) => {
                Err(TableError::ColumnTwice { line, column })
            }
            [first, second, ..] => {
                Err(TableError::Ambiguous { column, first: titles[first].clone(), second: titles[second].clone() })
            }
        }
    }
}

/// A row that is not blank.
struct Row {
    line: usize,
    /// Trimmed, and without the empty ones at the end.
    cells: Vec<String>,
    has_open_quote: bool,
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let all = std::iter::from_fn(move || {
        let start = reader.position().clone();
        // Text in memory, with rows of any length, cannot fail to be read.
        reader.read_record(&mut record).ok().filter(|&found| found)?;
        let raw = &text[start.byte() as usize..reader.position().byte() as usize];
        let blank_lines = raw.len() - raw.trim_start_matches('\n').len();
        let mut cells: Vec<_> = record.iter().map(|cell| unquoted(cell).to_owned()).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        let has_open_quote = record.as_slice().contains('\n') && raw.matches('"').count() % 2 == 1;
        Some(Row { line: start.line() as usize + blank_lines, cells, has_open_quote })
    });
    all.filter(|row| !row.cells.is_empty())
}

/// A quote that follows a space is none to a CSV reader, but was one to the person who typed it.
pub(crate) fn unquoted(cell: &str) -> &str {
    let inside = cell.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inside.filter(|inside| cell.starts_with(' ') && !inside.contains('"')).unwrap_or(cell).trim()
}

pub(crate) struct Header<const N: usize> {
    line: usize,
    delimiter: u8,
    titles: Vec<String>,
    /// Of each wanted column.
    places: [Option<usize>; N],
    required: usize,
}

impl<const N: usize> Header<N> {
    /// The delimiter is the one that makes a header of one of the first rows.
    pub fn find(text: &str, columns: [Column; N], required: usize) -> Result<Self, TableError> {
        let needed = || columns.iter().take(required);
        let lacks = |row: &Row| needed().filter(|column| column.places(&row.cells).is_empty()).count();
        let first_rows =
            |delimiter: u8| records(text, delimiter).take(MOST_TITLES + 1).map(move |row| (delimiter, row));
        let best = (*b",;\t").into_iter().flat_map(first_rows).min_by_key(|(_, row)| lacks(row));
        let (delimiter, row) = best
            .filter(|(_, row)| lacks(row) < required)
            .ok_or_else(|| TableError::NoHeader(needed().map(|column| column.name).collect()))?;
        Ok(Self { delimiter, ..Self::of(row.cells, row.line, columns, required)? })
    }

    /// The header that has these titles.
    pub fn of(titles: Vec<String>, line: usize, columns: [Column; N], required: usize) -> Result<Self, TableError> {
        let mut places = [None; N];
        for (number, column) in columns.iter().enumerate() {
            places[number] = column.place(&titles, line)?;
            if number < required && places[number].is_none() {
                return Err(TableError::NoColumn { line, column: column.name });
            }
        }
        Ok(Self { line, delimiter: b',', titles, places, required })
    }

    /// The title of each wanted column.
    pub fn wanted(&self) -> [Option<String>; N] {
        self.places.map(|place| place.map(|place| self.titles[place].clone()))
    }

    /// The titles of the columns that are not read.
    pub fn passed_over(&self) -> impl Iterator<Item = &String> {
        let titles = self.titles.iter().enumerate();
        titles.filter(|(at, title)| !title.is_empty() && !self.places.contains(&Some(*at))).map(|(_, title)| title)
    }

    /// As [`rows`] gives them. The column with the index `list` holds items between semicolons.
    pub fn rows(
        self,
        text: &str,
        list: Option<usize>,
    ) -> impl Iterator<Item = Result<(usize, [String; N]), TableError>> {
        records(text, self.delimiter).filter_map(move |row| {
            let is_title =
                |&at: &usize| row.cells.get(at).is_some_and(|cell| cell.eq_ignore_ascii_case(&self.titles[at]));
            let is_repeat = self.places.iter().take(self.required).flatten().all(is_title);
            (row.line > self.line && !is_repeat).then(|| Ok((row.line, self.values(row, list)?)))
        })
    }

    fn values(&self, row: Row, list: Option<usize>) -> Result<[String; N], TableError> {
        let Row { line, mut cells, has_open_quote } = row;
        let (found, expected, delimiter) = (cells.len(), self.titles.len(), char::from(self.delimiter));
        if found > expected {
            // Semicolons after a last column that is a list can only stand between more of its items.
            if delimiter != ';' || list.and_then(|list| self.places[list]) != Some(expected - 1) {
                return Err(TableError::Columns { line, found, expected, delimiter });
            }
            let items = cells.split_off(expected - 1).join(";");
            cells.push(unquoted(&format!(" {items}")).into());
        }
        let values = self.places.map(|place| place.and_then(|place| cells.get(place).cloned()).unwrap_or_default());
        if has_open_quote {
            return Err(TableError::OpenQuote(line));
        }
        // Two stray quotes look the same, and would swallow the rows between them.
        if values.iter().any(|value| value.contains('\n')) {
            return Err(TableError::LineBreak(line));
        }
        Ok(values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_kept_as_written_and_a_bad_row_spoils_no_other() {
        let text = "Decisions\nID;Tag\n1; Zu\u{308}rich \n2;a;b\n\n3;\"=\"\"a;b\"\"\"\n";
        let rows = rows(text, ["tag", "id", "user"], 2).unwrap();
        let rows: Vec<_> = rows.map(|row| row.map_err(|error| error.to_string())).collect();
        assert_eq!(rows.len(), 3);
        assert_eq!(rows[0], Ok((3, ["Zu\u{308}rich", "1", ""].map(String::from))));
        assert!(rows[1].as_ref().unwrap_err().starts_with("line 4 has 3 columns"));
        assert_eq!(rows[2], Ok((6, ["=\"a;b\"", "3", ""].map(String::from))));
    }

    #[test]
    fn a_missing_header_is_described() {
        let error = |text| rows(text, ["id", "tag", "user"], 2).err().unwrap().to_string();
        assert!(error("1,dog\n").ends_with("the columns `id` and `tag`"));
        assert_eq!(error("Title\ntag;user\ndog;ann\n"), "its header, in line 2, has no column `id`");

        let below_titles = |count| rows(&("Title\n".repeat(count) + "tag\ndog\n"), ["tag"], 1).map(Iterator::count);
        assert_eq!(below_titles(20).unwrap(), 1);
        assert!(below_titles(21).unwrap_err().to_string().contains("no header in its first 21 rows"));
    }
}
