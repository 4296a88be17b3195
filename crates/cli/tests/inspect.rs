//! `tagwright inspect`, driven as a user would.

use std::fs::{self, File};
use std::process::Command;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};
use tempfile::TempDir;

const SIDECAR: &str = r#"xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/"
    exif:DateTimeOriginal="2021-03-24T13:07:29-03:00" exif:GPSLatitude="22,54S" exif:GPSLongitude="43,12W"
    exif:FNumber="28/10" lr:hierarchicalSubject="Birds|Kiwi" dc:subject="Kiwi""#;

fn xmp(attributes: &str) -> String {
    format!(
        r#"<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" {attributes}/></rdf:RDF>"#
    )
}

/// The headers of a JPEG of 40 × 30, without any pixels.
fn jpeg(attributes: &str) -> Vec<u8> {
    let segment = format!("http://ns.adobe.com/xap/1.0/\0{}", xmp(attributes));
    let len = (segment.len() as u16 + 2).to_be_bytes();
    [b"\xFF\xD8\xFF\xE1", &len[..], segment.as_bytes(), b"\xFF\xC0\0\x0B\x08\0\x1E\0\x28\x01\x01\x11\0\xFF\xDA"]
        .concat()
}

/// `a.jpg` with one keyword of its own, and a newer sidecar.
fn library(keyword: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let photo = folder.path().join("a.jpg");
    fs::write(&photo, jpeg(&format!(r#"dc:subject="{keyword}""#))).unwrap();
    let long_ago = UNIX_EPOCH + Duration::from_secs(1_600_000_000);
    File::options().write(true).open(photo).unwrap().set_modified(long_ago).unwrap();
    fs::write(folder.path().join("a.xmp"), xmp(SIDECAR)).unwrap();
    folder
}

/// The exit status, standard output and standard error.
fn inspect(folder: &TempDir, arguments: &[&str]) -> (Option<i32>, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tagwright"));
    let output = command.arg("inspect").args(arguments).current_dir(folder).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code(), stdout, stderr)
}

fn objects(jsonl: &str) -> Vec<Value> {
    jsonl.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn jsonl_has_flat_keywords_and_their_hierarchy_and_origins() {
    let (status, stdout, stderr) = inspect(&library("2007"), &["a.jpg", "--format", "jsonl"]);
    assert_eq!((status, stderr.as_str()), (Some(0), ""));
    let expected = json!({
        "path": "a.jpg",
        "format": "JPEG",
        "width": 40,
        "height": 30,
        "time": "2021-03-24T13:07:29-03:00",
        "gps": {"latitude": -22.9, "longitude": -43.2, "altitude": null},
        "keywords": ["Kiwi", "2007"],
        "hierarchy": [["Birds", "Kiwi"], ["2007"]],
        "sidecars": ["a.xmp"],
        "problems": [],
    });
    let photo = &objects(&stdout)[0];
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&photo[key], value, "{key}");
    }
    assert_eq!(photo["place"]["city"], "Rio de Janeiro");
    assert_eq!(photo["origins"][1]["found_in"], json!([{"file": "a.jpg", "field": "dc:subject"}]));
    assert_eq!(photo["origins"][1]["probably_deleted"], true);
}

#[test]
fn text_says_where_each_keyword_came_from_and_cannot_steer_the_terminal() {
    let (_, stdout, _) = inspect(&library("\x1B[2J"), &["a.jpg"]);
    let expected = [
        "a.jpg\n  format    JPEG, 40 × 30\n  time      2021-03-24T13:07:29-03:00\n",
        "Rio de Janeiro, Brazil\n            -22.90000, -43.20000\n  exposure  f/2.8\n",
        "  keywords  Birds|Kiwi  (a.xmp: dc:subject, lr:hierarchicalSubject)\n",
        "            \\u{1b}[2J  (probably deleted; a.jpg: dc:subject)\n",
    ];
    for part in expected {
        assert!(stdout.contains(part), "{part} is not in {stdout}");
    }
}

#[test]
fn csv_has_a_row_a_photo_in_which_text_stays_text_and_numbers_stay_numbers() {
    let folder = library("2007");
    fs::write(folder.path().join("b.jpg"), jpeg(r#"dc:subject="=1+1" dc:description="-a, b""#)).unwrap();
    let (_, stdout, _) = inspect(&folder, &[".", "--format", "csv"]);
    let mut reader = csv::Reader::from_reader(stdout.as_bytes());
    let header = reader.headers().unwrap().clone();
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    let column = |name| {
        let index = header.iter().position(|column| column == name).unwrap();
        Vec::from_iter(rows.iter().map(|row| &row[index]))
    };
    assert_eq!(column("latitude"), ["-22.9", ""]);
    assert_eq!(column("hierarchy"), ["Birds|Kiwi; 2007", "'=1+1"]);
    assert_eq!(column("caption"), ["", "'-a, b"]);
}

#[test]
fn a_broken_sidecar_is_a_problem_and_a_file_with_nothing_to_read_is_a_failure() {
    let folder = library("2007");
    for (name, bytes) in [("a.xmp", &b"<rdf:RDF>"[..]), ("b.jpg", b"\xFF\xD8\xFF\xE0"), ("c.jpg", b"text")] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let (status, stdout, stderr) = inspect(&folder, &["c.jpg", "a.jpg", "b.jpg", "--format", "jsonl"]);
    let photos = objects(&stdout);
    assert_eq!(status, Some(1));
    assert_eq!(photos[0], json!({"path": "c.jpg", "error": "not a photo in a known format"}));
    assert_eq!(photos[1]["keywords"], json!(["2007"]));
    assert_eq!(photos[1]["problems"], json!(["a.xmp is cut short"]));
    assert!(stderr.contains("b.jpg: damaged JPEG file: the file is cut short"), "{stderr}");
}
