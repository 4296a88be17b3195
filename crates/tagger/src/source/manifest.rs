//! A CSV file of photos and their tags, as a script writes it or a spreadsheet saves it.

use std::path::{Path, PathBuf};

use super::{Listed, Row, SourceError, rows};
use crate::table::{self, Column, Header};

const COLUMNS: [Column; 7] = [
    Column { name: "path", aliases: "file filename filepath sourcefile image imagepath photo photopath" },
    Column { name: "tags", aliases: "tag keywords keyword labels label" },
    Column {
        name: "user",
        aliases: "userid username uid owner ownerid ownername author authorid uploader uploaderid uploadedby \
                  photographer photographerid creator creatorid createdby member memberid account accountid",
    },
    Column { name: "time", aliases: "taken takenat datetaken date datetime datetimeoriginal timestamp createdat" },
    Column { name: "latitude", aliases: "lat" },
    Column { name: "longitude", aliases: "lon lng long" },
    Column { name: "rejected", aliases: "rejectedtags" },
];
/// What databases write for an empty cell.
const NOTHING: [&str; 3] = ["NULL", "\\N", "NaN"];

pub(super) fn list(manifest: &Path, warn: impl FnOnce(String)) -> Result<Vec<Listed>, SourceError> {
    let (text, folder) = (table::read_text(manifest)?, manifest.parent().unwrap_or(manifest));
    let header = Header::find(&text, COLUMNS, 2)?;
    if let Some(warning) = unread(&header) {
        warn(format!("{}: {warning}", manifest.display()));
    }
    rows::list(header.rows(&text, Some(1)).map(|row| {
        let (line, cells) = row?;
        let [path, tags, user, time, latitude, longitude, rejected] =
            cells.map(|cell| if NOTHING.contains(&&*cell) { String::new() } else { cell });
        let path = if path.is_empty() { PathBuf::new() } else { resolve(folder, &path) };
        Ok((line, Row { path, tags, rejected, user, time, latitude, longitude }))
    }))
}

impl Row {
    /// Which of a table's titles are a manifest's `path`, `tags`, `user`, `time`, `latitude`, `longitude` and `rejected`.
    /// `warn` hears of the others.
    pub fn columns(titles: Vec<String>, warn: impl FnOnce(String)) -> Result<[Option<String>; 7], SourceError> {
        let header = Header::of(titles, 1, COLUMNS, 2)?;
        if let Some(warning) = unread(&header) {
            warn(warning);
        }
        Ok(header.wanted())
    }
}

fn unread(header: &Header<7>) -> Option<String> {
    let titles = Vec::from_iter(header.passed_over().map(|title| format!("`{title:.60}`"))).join(", ");
    let known = COLUMNS.map(|column| column.name).join(", ");
    (!titles.is_empty()).then(|| format!("columns passed over: {titles:.1000}. Those that are read are {known}"))
}

/// A backslash separates folders, unless a file really has it in its name.
fn resolve(folder: &Path, path: &str) -> PathBuf {
    let literal = folder.join(path);
    if path.contains('\\') && !literal.exists() { folder.join(path.replace('\\', "/")) } else { literal }
}

#[cfg(test)]
mod tests {
    use tagwright_photo::Keyword;
    use tagwright_photo::metadata::Gps;

    use super::*;
    use crate::Circumstances;

    fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Listed>, SourceError> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        list(file.path(), drop)
    }

    #[test]
    fn a_manifest_reads_the_same_however_it_was_saved() {
        let clean = read("path,tags\nx/a.jpg,Zürich;Birds|Kiwi\nb.jpg,2007\nc.jpg,\n").unwrap();
        let tags: Vec<Vec<_>> = clean.iter().map(|photo| photo.keywords.iter().map(Keyword::name).collect()).collect();
        assert_eq!(tags, [&["Zürich", "Kiwi"][..], &["2007"], &[]]);
        assert_eq!(clean[0].path, std::env::temp_dir().join("x/a.jpg"));

        let saved = [
            "\u{FEFF}path,tags\r\nx\\a.jpg,Zürich;Birds|Kiwi\r\nb.jpg,2007\r\nc.jpg\r\n",
            "path;tags\rx/a.jpg;\"Zürich;Birds|Kiwi\"\rb.jpg;2007\r;\rc.jpg;",
            "sep=;\npath;tags;;\nx/a.jpg;Zürich;Birds|Kiwi\nb.jpg;2007;;\nc.jpg;;;\n",
            "My photos\n\n TAGS \tnote\tPath\nZürich; Birds | Kiwi;\t\"two\nlines\"\tx/a.jpg\n2007\t\tb.jpg\n\t\tc.jpg",
            "\"path\", \"tags\"\n\"x/a.jpg\", \"Zürich;Birds|Kiwi\"\n\n,\npath,tags\nb.jpg , 2007\nc.jpg, \"\"\n",
            "path; tags\nx/a.jpg; \"Zürich;Birds|Kiwi\"\nb.jpg; 2007\nc.jpg\n",
            "path,tags\nx/a.jpg,Zu\u{308}rich\nb.jpg,2007\nx/a.jpg,Birds|Kiwi\nc.jpg,\n",
        ];
        for text in saved {
            assert_eq!(read(text).unwrap(), clean, "{text:?}");
        }
        assert_eq!(read(Vec::from_iter(saved[0].encode_utf16().flat_map(u16::to_le_bytes))).unwrap(), clean);
    }

    #[test]
    fn a_list_that_a_program_wrote_is_a_list() {
        let cases: [(_, &[&str]); 8] = [
            (r#"['Paris, France', "it's", 'a;b']"#, &["Paris, France", "it's", "a;b"]),
            (r#"["Z\u00fcrich","\"a\""]"#, &["Zürich", "\"a\""]),
            ("['dog' 'cat']", &["dog", "cat"]),
            ("('dog',)", &["dog"]),
            ("{'dog', 'cat'}", &["dog", "cat"]),
            ("[]", &[]),
            ("[draft]", &["[draft]"]),
            ("(a);(b)", &["(a)", "(b)"]),
        ];
        for (cell, expected) in cases {
            let photos = read(format!("path,tags\na.jpg,\"{}\"\n", cell.replace('"', "\"\""))).unwrap();
            assert_eq!(Vec::from_iter(photos[0].keywords.iter().map(Keyword::name)), expected, "{cell}");
        }
    }

    #[test]
    fn the_optional_columns_are_read() {
        let photos = read("path;user;time;latitude;longitude;tags\na.jpg;ann;2024-12-31 18:30;-33,5;151.25;a, b;c\n");
        let Listed { keywords, circumstances: Circumstances { user, taken, gps, .. }, .. } = photos.unwrap().remove(0);
        assert_eq!(keywords.iter().map(Keyword::name).collect::<Vec<_>>(), ["a, b", "c"]);
        assert_eq!((user.unwrap(), taken.unwrap().to_string()), ("ann".into(), "2024-12-31T18:30:00".into()));
        assert_eq!(gps, Gps::new(-33.5, 151.25, None));
    }

    #[test]
    fn columns_are_known_by_their_usual_names() {
        let below = |header: &str| read(format!("{header}\na.jpg,dog,ann,2024-12-31,1,2\n")).unwrap();
        let documented = below("path,tags,user,time,latitude,longitude");
        for header in ["file,keywords,user_id,taken_at,lat,lng", "File Name,Labels,Owner,Date,Lat,Lon"] {
            assert_eq!(below(header), documented, "{header}");
        }
        let titles = ["keywords", "file", "User ID"].map(String::from);
        let [path, tags, user, time, ..] = Row::columns(titles.to_vec(), drop).unwrap();
        assert_eq!(([tags, path, user], time), (titles.map(Some), None));
        let both = read("path,tags,owner,user,author\na.jpg,dog,bob,ann,cy\n").unwrap();
        assert_eq!(both[0].circumstances.user.as_deref(), Some("ann"));
        assert_eq!(read("file,label,kind\na.jpg,label,photo\n").unwrap().len(), 1);
    }

    #[test]
    fn what_a_database_writes_for_nothing_is_nothing() {
        let with = |cell: &str| {
            let cells = [cell; 6].join(",");
            read(format!("path,tags,user,time,latitude,longitude,rejected\na.jpg,{cells}\n")).unwrap()
        };
        for cell in ["NULL", "\\N", "NaN"] {
            assert_eq!(with(cell), with(""), "{cell}");
        }
    }

    #[test]
    fn times_are_read_as_spreadsheets_and_databases_write_them() {
        let cases = [
            (["01.02.2024 14:51", "1.2.2024"], ["2024-02-01T14:51:00", "2024-02-01"]),
            (["2/1/2024 5:12", "2/26/2025 17:02"], ["2024-02-01T05:12:00", "2025-02-26T17:02:00"]),
            (["2/1/2024", "26-02-2025"], ["2024-01-02", "2025-02-26"]),
            (["2.1.2024", "2/26/2025"], ["2024-01-02", "2025-02-26"]),
            (["3/3/2024 12:05:09 AM", "2024-01-02 3:04 pm"], ["2024-03-03T00:05:09", "2024-01-02T15:04:00"]),
            (["1740589379", "20240102"], ["2025-02-26T17:02:59+00:00", "2024-01-02"]),
            (["2025-02-26 17:02:59 UTC", "2025-02-26T17:02:59.0Z"], ["2025-02-26T17:02:59+00:00"; 2]),
            (["1740589379.0", "1740589379000"], ["2025-02-26T17:02:59+00:00"; 2]),
        ];
        for ([first, second], wanted) in cases {
            let photos = read(format!("path,tags,time\na.jpg,dog,{first}\nb.jpg,dog,{second}\n")).unwrap();
            let times = Vec::from_iter(photos.iter().map(|photo| photo.circumstances.taken.unwrap().to_string()));
            assert_eq!(times, wanted);
        }
    }

    #[test]
    fn what_is_ambiguous_is_refused_with_its_line() {
        let cases: [(&[u8], _); 19] = [
            (b"", "it has no header"),
            (b"a.jpg,dog\n", "it has no header"),
            (b"path;user\na.jpg;ann\n", "has no column `tags`"),
            (b"path,tags,owner,author\n", "\"owner\" and \"author\" may each be the column `user`"),
            (b"path,tags,time\na,b,13/1/2024\nc,d,1/13/2024\n", "line 3 has \"1/13/2024\" as its time"),
            (b"\npath,tags,Tags\n", "line 2 names the column `tags` twice"),
            (b"path,tags\r\n\r\n\r\na.jpg,dog,cat\r\n", "line 4 has 3 columns, but the header has 2"),
            (b"path;tags;user\na.jpg;dog;cat;ann\n", "line 2 has 4 columns"),
            (b"path,tags\na.jpg,\"dog, cat\"\n", "line 2 has the tags \"dog, cat\""),
            (b"path,tags\na.jpg,\"dog\nb.jpg,cat\n", "line 2 opens a quote"),
            (b"path,tags,note\na.jpg,dog,\"so\nb.jpg,cat,\n", "line 2 opens a quote"),
            (b"path,tags\na.jpg,\"dog\ncat\"\n", "line 2 has a line break"),
            (b"path,tags,rejected\na.jpg,cow,\"dog, cat\"\n", "line 2 has the tags \"dog, cat\""),
            (b"path,tags\na.jpg,['a\\xa0b']\n", "line 2 has the tags"),
            (b"path,tags\n,dog\n", "line 2 has no path"),
            (b"path,tags\na.jpg,dog\nb.jpg,Z\xFCrich\n", "line 3 is not UTF-8"),
            (b"path,tags,time\na.jpg,dog,01/02/2024\n", "line 2 has \"01/02/2024\" as its time, and no row"),
            (b"path,tags,time\na.jpg,dog,2024-01-02 15:04 PM\n", "as its time"),
            (b"path,tags,latitude,longitude\na.jpg,dog,inf,1\n", "line 2 has \"inf\" as its latitude"),
        ];
        for (bytes, expected) in cases {
            let message = read(bytes).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
