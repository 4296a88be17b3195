//! Whatever is wrong is named, and nothing is lost.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::*;

#[test]
fn a_file_that_is_no_catalogue_or_a_newer_one_is_refused_untouched() {
    let home = Home::scanned(&["cat"]);
    rusqlite::Connection::open(home.path("catalog")).unwrap().pragma_update(None, "user_version", 99).unwrap();
    rusqlite::Connection::open(home.path("other")).unwrap().execute_batch("CREATE TABLE notes (text)").unwrap();
    home.put("short", "x");
    for (file, message) in [
        ("catalog", "a newer Tagwright"),
        ("other", "not a Tagwright"),
        ("short", "not a Tagwright"),
        ("p/cat.jpg", "not a Tagwright"),
    ] {
        let before = fs::read(home.path(file)).unwrap();
        home.fails(&format!("scan p --catalog {file}"), 2, message);
        assert_eq!(fs::read(home.path(file)).unwrap(), before);
    }
    home.fails("search cat --catalog absent", 2, "there is no catalogue");
    assert!(!home.path("absent").exists());
}

#[test]
fn a_bad_photo_or_sidecar_fails_alone_and_status_says_why() {
    let home = Home::with(&["cat", "coffee"]);
    home.put("p/broken.jpg", "no photo");
    home.put("p/cat.jpg.xmp", &flat(&["own"])[..300]);
    home.fails("scan p", 1, "broken.jpg: not a photo");
    let status = home.ok("status").stdout;
    assert!(status.contains("broken.jpg: not a photo") && status.contains("cat.jpg.xmp is"), "{status}");
    home.all(&["accept p/cat.jpg Bella", "accept p/coffee.jpg cup"]);
    home.fails("write", 1, "cat.jpg");
    assert_eq!(
        (home.read("p/cat.jpg.xmp"), home.keywords("p/coffee.jpg")),
        (flat(&["own"])[..300].into(), vec!["cup".into()])
    );
    home.put("p/cat.jpg.xmp", flat(&["own"]));
    home.ok("write");
    assert_eq!(home.keywords("p/cat.jpg"), ["Bella", "own"]);
}

#[test]
fn a_read_only_folder_fails_its_photos_until_it_can_be_written() {
    let home = Home::scanned(&["cat"]);
    home.ok("accept p/cat.jpg Bella");
    let (before, usual) = (home.files(), fs::metadata(home.path("p")).unwrap().permissions());
    let mut locked = usual.clone();
    locked.set_readonly(true);
    fs::set_permissions(home.path("p"), locked).unwrap();
    home.fails("write", 1, "read-only");
    assert_eq!(home.files(), before);
    fs::set_permissions(home.path("p"), usual).unwrap();
    home.ok("write");
    assert_eq!(home.keywords("p/cat.jpg"), ["Bella"]);
}

#[test]
fn slips_of_the_hand_are_refused() {
    let home = Home::scanned(&["cat", "coffee"]);
    let cases = [
        ("accept p/cat.jpg dog p/coffee.jpg", "not a tag"),
        ("accept p/cat.jpg p/coffee.jpg", "at least one tag"),
        ("accept p/cat.jpg p/cofee.JPG dog", "does not exist"),
        ("accept --untagged p/cat.jpg dog", "not a tag"),
        ("accept --min-confidence 0.9 p/cat.jpg People", "--only People"),
        ("clear", "or --unseen"),
        ("clear --folder p dog", "filters need --unseen"),
        ("accept --search cat ./p dog", "not a tag"),
        ("accept p/cat.jpg", "at least one tag"),
        ("accept p dog", "is a folder"),
        ("accept absent.jpg dog", "does not exist"),
        ("accept p/cat.jpg a\u{7}b", "control character"),
        ("accept --min-confidence 0", "every tag there is"),
        ("search", "give words"),
        ("search --date 03/06/2024", "is not a period"),
        ("trends", "has a date"),
        ("forget elsewhere", "does not exist"),
    ];
    cases.into_iter().for_each(|(line, message)| home.fails(line, 2, message));
    assert_eq!(home.object("status")["accepted"], 0);
}

#[test]
fn a_scan_is_advised_only_where_it_would_help() {
    let home = Home::scanned(&["cat", "coffee"]);
    home.put("p/broken.jpg", "no photo");
    fs::remove_file(home.path("p/coffee.jpg")).unwrap();
    home.fails("scan p", 1, "broken.jpg");
    home.put("p/new.png", example("rocket"));
    let cases = [
        ("accept p/cat.jpg p/new.png dog", "`tagwright scan` adds"),
        ("accept p/coffee.jpg dog", "is missing"),
        ("accept p/broken.jpg dog", "failed at the last scan: not a photo"),
        ("suggest p/broken.jpg", "failed at the last scan: not a photo"),
        ("suggest p/absent.jpg", "does not exist"),
        ("search --like p/absent.jpg", "does not exist"),
    ];
    cases.into_iter().for_each(|(line, message)| home.fails(line, 2, message));
}

#[test]
fn a_tag_that_exists_nowhere_is_pointed_out() {
    let home = Home::scanned(&["cat"]);
    home.ok("accept p/cat.jpg Nature|Zorblax Gérard");
    let cases = [
        ("search --tag nature", false),
        ("search --tag Natur", true),
        ("reject p/cat.jpg Indor", true),
        ("search --tag Indor", true),
        ("reject p/cat.jpg Gerard", true),
        ("reject p/cat.jpg dog zorblax", false),
    ];
    for (line, is_unknown) in cases {
        assert_eq!(home.ok(line).stderr.contains("the library has no tag"), is_unknown, "{line}");
    }
}

#[test]
fn a_second_process_waits_and_says_so() {
    let home = Home::scanned(&["cat"]);
    let lock = File::open(home.path("catalog-lock")).unwrap();
    lock.lock().unwrap();
    let mut second = home.command("scan p").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let said = BufReader::new(second.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(said.starts_with("Waiting for another process"), "{said}");
    home.ok("accept p/cat.jpg Bella");
    lock.unlock().unwrap();
    assert!(second.wait().unwrap().success());
}
