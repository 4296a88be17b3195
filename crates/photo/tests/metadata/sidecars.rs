//! Which files make up a photo, and which of them is believed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use tagwright_photo::container::MAX_BLOCK_BYTES;
use tagwright_photo::metadata::{Metadata, MetadataReader};
use tempfile::TempDir;

use crate::build::*;
use crate::{paths, problems, shown};

const NOON: &str = "2021:03:24 12:00:00";

/// A folder of these files, each a minute newer than the one before.
fn folder(files: &[(impl AsRef<Path>, Vec<u8>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (minute, (name, bytes)) in (1..).zip(files) {
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        let file = File::options().write(true).open(path).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(1_600_000_000 + 60 * minute)).unwrap();
    }
    folder
}

fn read(folder: &TempDir, name: impl AsRef<Path>) -> Metadata {
    MetadataReader::default().read(&folder.path().join(name)).unwrap()
}

fn names(paths: &[PathBuf]) -> Vec<&str> {
    paths.iter().map(|path| path.file_name().unwrap().to_str().unwrap()).collect()
}

fn deleted(metadata: &Metadata) -> Vec<&str> {
    let deleted = metadata.keywords.iter().filter(|found| found.probably_deleted);
    deleted.map(|found| found.keyword.name()).collect()
}

fn shot(time: &'static str, keywords: &[&str]) -> Vec<u8> {
    jpeg(&[exif_segment(&[taken_at(time)]), xmp_segment(&subjects(keywords))])
}

#[test]
fn sidecars_of_both_styles_are_read_in_any_case() {
    let edit = xmp(&(property("darktable:xmp_version", "5") + &bag("dc:subject", &["second edit"])));
    let folder = folder(&[
        ("a.b.JPG", shot(NOON, &["inside"])),
        ("a.b.XMP", subjects(&["by stem"])),
        ("a.b.jpg.xmp", subjects(&["by name"])),
        ("a.b_01.JPG.xmp", edit.clone()),
        ("a.b_02.JPG", jpeg(&[])),
        ("a.b_02.JPG.xmp", edit),
        ("a.b_03.JPG.xmp", subjects(&["of a deleted photo"])),
        ("a.b.png.xmp", subjects(&["of another format"])),
        ("a.xmp", subjects(&["of another stem"])),
    ]);
    let photo = read(&folder, "a.b.JPG");
    assert_eq!(paths(&photo), ["by name", "by stem", "second edit", "inside"]);
    assert_eq!(names(&photo.sidecars), ["a.b.jpg.xmp", "a.b.XMP", "a.b_01.JPG.xmp"]);
    assert_eq!(photo.keywords[1].origins[0].file.as_deref(), Some(&*photo.sidecars[1]));
}

#[test]
fn what_a_newer_sidecar_lacks_was_probably_deleted() {
    let photo = ("a.jpg", shot(NOON, &["Kiwi", "blurry"]));
    let sidecar = ("a.jpg.xmp", xmp(&bag("lr:hierarchicalSubject", &["Birds|Kiwi"])));
    assert_eq!(deleted(&read(&folder(&[photo.clone(), sidecar.clone()]), "a.jpg")), ["blurry"]);
    assert_eq!(deleted(&read(&folder(&[sidecar, photo]), "a.jpg")), [""; 0]);
}

#[test]
fn a_sidecar_without_a_keyword_field_deletes_nothing_and_one_with_an_empty_field_does() {
    for (sidecar, has_field) in [(xmp(&property("xmp:Rating", "3")), false), (subjects(&[]), true)] {
        let photo = read(&folder(&[("a.jpg", shot(NOON, &["Wedding"])), ("a.xmp", sidecar)]), "a.jpg");
        assert_eq!((photo.keywords[0].probably_deleted, photo.keywords[0].perhaps_deleted), (has_field, !has_field));
    }
}

#[test]
fn a_programs_tag_in_a_sidecar_does_not_claim_the_users_word() {
    let sidecar = xmp(&bag("digiKam:TagsList", &["auto/dog"]));
    let photo = read(&folder(&[("a.jpg.xmp", sidecar), ("a.jpg", shot(NOON, &["dog"]))]), "a.jpg");
    assert_eq!(paths(&photo), ["auto|dog", "dog"]);
    assert!(photo.keywords[1].is_users());
}

#[test]
fn a_sidecar_corrects_the_time_and_the_rating() {
    let inside = xmp_segment(&xmp(&property("xmp:Rating", "3")));
    let corrected = property("photoshop:DateCreated", "2021-03-24T18:00:00+06:00") + &property("xmp:Rating", "0");
    let folder = folder(&[("a.jpg", jpeg(&[exif_segment(&[taken_at(NOON)]), inside])), ("a.xmp", xmp(&corrected))]);
    let photo = read(&folder, "a.jpg");
    assert_eq!((shown(photo.taken), photo.rating), ("2021-03-24T18:00:00+06:00".into(), Some(0)));
}

#[test]
fn a_raw_its_jpeg_and_their_sidecar_are_one_photo() {
    let folder = folder(&[
        ("IMG.xmp", subjects(&["shared"])),
        ("IMG.JPG", shot(NOON, &["in the JPEG"])),
        ("IMG.DNG", dng(taken_at(NOON))),
        ("IMG.DNG.xmp", subjects(&["shared", "of the RAW"])),
        ("IMG.DNG.jpg", shot(NOON, &["export"])),
    ]);
    for name in ["IMG.JPG", "IMG.DNG"] {
        let photo = read(&folder, name);
        assert_eq!(names(&photo.files), ["IMG.JPG", "IMG.DNG"]);
        assert_eq!(paths(&photo), ["shared", "of the RAW", "in the JPEG"]);
        assert_eq!(deleted(&photo), [""; 0]);
    }
    assert_eq!(paths(&read(&folder, "IMG.DNG.jpg")), ["export"]);
}

#[test]
fn namesakes_are_separate_without_a_raw_or_with_another_time() {
    for (name, other) in [("IMG.dng", dng(taken_at("2021:03:24 12:00:01"))), ("IMG.jpeg", shot(NOON, &[]))] {
        let folder = folder(&[("IMG.jpg", shot(NOON, &[])), (name, other)]);
        assert_eq!(names(&read(&folder, "IMG.jpg").files), ["IMG.jpg"]);
    }
}

#[test]
fn a_shared_sidecar_goes_to_the_namesake_that_it_is_about() {
    let cases = [
        (property("photoshop:SidecarForExtension", "DNG"), 0),
        (property("exif:DateTimeOriginal", "2015-01-01T08:00:00"), 0),
        (String::new(), 1),
    ];
    for (hint, sidecars_of_jpeg) in cases {
        let folder = folder(&[
            ("IMG.jpg", shot(NOON, &[])),
            ("IMG.dng", dng(taken_at("2015:01:01 08:00:00"))),
            ("IMG.xmp", xmp(&hint)),
        ]);
        assert_eq!(read(&folder, "IMG.jpg").sidecars.len(), sidecars_of_jpeg, "{hint}");
        assert_eq!(read(&folder, "IMG.dng").sidecars.len(), 1, "{hint}");
    }
}

#[test]
fn a_bad_sidecar_is_named_and_deletes_nothing() {
    let mut cut = subjects(&["first", "second"]);
    cut.truncate(cut.windows(6).position(|bytes| bytes == b"second").unwrap() + 3);
    let folder = folder(&[("a.jpg", shot(NOON, &["inside"])), ("a.xmp", vec![]), ("a.jpg.xmp", cut)]);
    let photo = read(&folder, "a.jpg");
    assert_eq!(problems(&photo), ["a.jpg.xmp is cut short", "a.xmp is damaged: it holds no XMP"]);
    assert_eq!((paths(&photo), deleted(&photo)), (vec!["first".into(), "inside".into()], vec![]));

    File::create(folder.path().join("a.jpg.xmp")).unwrap().set_len(MAX_BLOCK_BYTES + 1).unwrap();
    assert_eq!(problems(&read(&folder, "a.jpg"))[0], "a.jpg.xmp exceeds the limit of 128 MiB");
}

#[test]
fn one_reader_serves_more_folders_than_it_remembers() {
    let reader = MetadataReader::default();
    let words: Vec<_> = (0..200).map(|number| format!("word{number}")).collect();
    let folders: Vec<_> =
        words.iter().map(|word| folder(&[("a.jpg", jpeg(&[])), ("a.xmp", subjects(&[word]))])).collect();
    for (folder, word) in folders.iter().zip(&words).cycle().take(400) {
        assert_eq!(paths(&reader.read(&folder.path().join("a.jpg")).unwrap()), [word.as_str()]);
    }
}

/// Other systems refuse such names.
#[cfg(target_os = "linux")]
#[test]
fn names_that_differ_only_in_case_or_are_no_text_keep_their_own_sidecars() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    for [first, second] in [[&b"\xE8.jpg"[..], b"\xE9.jpg"], [b"a.jpg", b"A.JPG"]] {
        let sidecar = [second, b".xmp"].concat();
        let [first, second, sidecar] = [first, second, &sidecar].map(OsStr::from_bytes);
        let folder = folder(&[(first, jpeg(&[])), (second, jpeg(&[])), (sidecar, subjects(&["heron"]))]);
        assert_eq!(paths(&read(&folder, first)), [""; 0]);
        assert_eq!(paths(&read(&folder, second)), ["heron"]);
    }
}

#[test]
fn a_watching_reader_sees_sidecars_come_and_go() {
    let folder = folder(&[("a.jpg", shot(NOON, &[]))]);
    let (reader, sidecar) = (MetadataReader::watching(), folder.path().join("a.jpg.xmp"));
    let keywords = || paths(&reader.read(&folder.path().join("a.jpg")).unwrap());
    assert!(keywords().is_empty());
    fs::write(&sidecar, subjects(&["new"])).unwrap();
    assert_eq!(keywords(), ["new"]);
    fs::remove_file(&sidecar).unwrap();
    assert!(keywords().is_empty());
}
