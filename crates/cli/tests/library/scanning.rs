//! A photo keeps its decisions wherever it goes.

use std::fs;

use crate::*;

#[test]
fn a_scan_only_reads_and_then_opens_only_what_has_changed() {
    let home = Home::with(&["cat", "coffee"]);
    let before = home.files();
    assert_eq!(home.counts("scan p"), "encoded 2, new 2");
    assert_eq!(home.counts("scan"), "unchanged 2");
    assert_eq!(home.files(), before);

    home.ok("accept p/cat.jpg Bella");
    home.put("p/cat.jpg", embedding(&example("cat"), &flat(&["inside"])));
    home.put("p/coffee.xmp", flat(&["beside"]));
    assert_eq!(home.counts("scan p"), "changed 2");
    assert_eq!(home.marks("p/cat.jpg"), ["Bella accepted", "inside keyword"]);
    assert_eq!(home.marks("p/coffee.jpg"), ["beside keyword"]);
    home.fails("scan p --speed fast", 2, "begun with --speed balanced");
}

#[test]
fn a_moved_photo_is_written_and_its_copy_is_not() {
    let home = Home::scanned(&["cat"]);
    home.ok("accept p/cat.jpg Bella");
    home.rename("p/cat.jpg", "p/z.jpg");
    home.put("p/a.jpg", example("cat"));
    home.put("p/b.jpg", example("cat"));
    assert_eq!(home.counts("scan p"), "moved 1, new 2");
    assert_eq!(home.marks("p/a.jpg"), ["Bella accepted"]);
    home.ok("write");
    assert_eq!(["p/a.jpg", "p/b.jpg", "p/z.jpg"].map(|photo| home.keywords(photo).len()), [0, 0, 1]);
}

#[test]
fn a_copy_gets_the_tags_when_its_original_goes_in_any_way() {
    let ways: [fn(&Home); 4] = [
        |home| fs::remove_file(home.path("p/cat.jpg")).unwrap(),
        |home| {
            fs::remove_dir_all(home.path("p")).unwrap();
            home.ok("forget p");
        },
        |home| home.put("p/cat.jpg", example("rocket")),
        |home| {
            home.ok("forget p/cat.jpg");
            fs::remove_file(home.path("p/cat.jpg")).unwrap();
        },
    ];
    for (way, remove) in ways.into_iter().enumerate() {
        let home = Home::scanned(&["cat", "coffee"]);
        home.all(&["accept p/cat.jpg written", "write", "accept p/cat.jpg pending"]);
        ["q/older.jpg", "r/newer.jpg"].into_iter().for_each(|copy| home.put(copy, example("cat")));
        home.all(&["scan q", "scan r"]);
        remove(&home);
        home.ok("scan");
        assert!(home.ok("write --dry-run").stdout.contains("newer.jpg.xmp"), "{way}");
        let said = home.ok("write").stderr;
        assert!(!said.contains("Left"), "{way}: {said}");
        assert_eq!([home.keywords("q/older.jpg"), home.keywords("r/newer.jpg")], [&NONE[..], &["pending", "written"]]);

        home.edit("r/newer.jpg.xmp", "<rdf:li>pending</rdf:li>", "");
        home.all(&["scan", "write"]);
        assert_eq!([home.keywords("q/older.jpg"), home.keywords("r/newer.jpg")], [&NONE[..], &["written"]], "{way}");

        home.put("r/other.jpg", example("astronaut"));
        fs::remove_file(home.path("r/newer.jpg")).unwrap();
        home.all(&["scan", "write"]);
        assert_eq!(home.keywords("q/older.jpg"), ["written"], "{way}");
    }
}

#[test]
fn a_backup_gets_nothing_while_its_original_is_only_away() {
    let home = Home::scanned(&["cat", "coffee"]);
    home.put("backup/cat.jpg", example("cat"));
    home.all(&["accept p/cat.jpg Secret", "scan backup"]);
    home.rename("p", "away");
    home.all(&["scan", "write"]);
    home.rename("away", "p");
    home.rename("p/cat.jpg", "elsewhere/cat.jpg");
    home.all(&["scan", "write --dry-run", "scan elsewhere", "write"]);
    assert_eq!([home.keywords("backup/cat.jpg"), home.keywords("elsewhere/cat.jpg")], [&NONE[..], &["Secret"]]);
}

#[test]
fn a_move_is_followed_when_another_photo_has_got_the_old_inode() {
    let home = Home::scanned(&["cat"]);
    home.ok("accept p/cat.jpg Bella");
    home.ok("write --embed");
    home.ok("scan p");
    home.put("q/cat.jpg", fs::read(home.path("p/cat.jpg")).unwrap());
    fs::write(home.path("p/cat.jpg"), example("coffee")).unwrap();
    home.rename("p/cat.jpg", "q/coffee.jpg");
    fs::remove_dir(home.path("p")).unwrap();
    assert_eq!(home.counts("scan q"), "encoded 1, moved 1, new 1");
    assert_eq!(home.object("status")["folders"].as_array().unwrap().len(), 1);
    home.ok("undo");
    assert_eq!(fs::read(home.path("q/cat.jpg")).unwrap(), example("cat"));
}

#[test]
fn photos_that_swap_names_keep_their_own_tags() {
    let home = Home::scanned(&["cat", "coffee"]);
    home.ok("accept p/cat.jpg Bella");
    [("cat", "x"), ("coffee", "cat"), ("x", "coffee")]
        .into_iter()
        .for_each(|(a, b)| home.rename(&format!("p/{a}.jpg"), &format!("p/{b}.jpg")));
    home.fails("write", 1, "another picture");
    assert_eq!(home.counts("scan p"), "moved 2");
    home.ok("write");
    assert_eq!([home.keywords("p/cat.jpg"), home.keywords("p/coffee.jpg")], [&NONE[..], &["Bella"]]);
}

#[test]
fn an_edit_keeps_the_decisions_and_another_photo_does_not_get_them() {
    let home = Home::scanned(&["cat"]);
    home.ok("accept p/cat.jpg Bella");
    home.put("p/cat.jpg", variant("cat", 0));
    assert_eq!(home.counts("scan p"), "changed 1, encoded 1");
    assert_eq!(home.object("status")["unwritten"], 1);
    home.put("p/cat.jpg", example("rocket"));
    assert_eq!(home.counts("scan p"), "encoded 1, new 1");
    assert_eq!(home.objects("write --dry-run").len(), 0);
    home.put("p/back.jpg", variant("cat", 0));
    assert_eq!(home.counts("scan p"), "moved 1, unchanged 1");
    assert_eq!(home.marks("p/back.jpg"), ["Bella accepted"]);
}

#[test]
fn a_sidecar_that_is_left_behind_removes_no_decision() {
    let home = Home::scanned(&["cat"]);
    home.ok("accept p/cat.jpg Bella");
    home.ok("write");
    home.rename("p/cat.jpg", "p/new/cat.jpg");
    home.ok("scan p");
    home.ok("write");
    assert_eq!(home.keywords("p/new/cat.jpg"), ["Bella"]);
}

#[test]
fn a_raw_keeps_the_decisions_when_its_jpeg_is_deleted() {
    let home = with_twins();
    assert_eq!(home.counts("scan p/shot.raf"), "encoded 1, new 2");
    home.ok("accept p/shot.raf Bella");
    fs::remove_file(home.path("p/shot.jpg")).unwrap();
    assert_eq!(home.counts("scan p"), "changed 1, encoded 1, missing 1");
    home.ok("write");
    assert_eq!(home.keywords("p/shot.raf"), ["Bella"]);
}

#[test]
fn only_forget_removes_and_its_backup_brings_the_decisions_back() {
    let home = Home::scanned(&["cat", "coffee"]);
    home.ok("accept p/cat.jpg Bella");
    home.rename("p/cat.jpg", "cat.jpg");
    assert_eq!(home.counts("scan p"), "missing 1, unchanged 1");
    assert_eq!(home.found("cat"), NONE);
    assert_eq!(home.marks("p/cat.jpg"), ["Bella accepted"]);

    home.ok("forget p/cat.jpg");
    assert_eq!(home.counts("scan cat.jpg"), "encoded 1, new 1");
    assert_eq!(home.marks("cat.jpg"), NONE);
    let backup = fs::read_dir(home.path("catalog-backups")).unwrap().next().unwrap().unwrap().file_name();
    home.ok(&format!("import catalog-backups/{}", backup.display()));
    home.ok("write");
    assert_eq!(home.keywords("cat.jpg"), ["Bella"]);
}

#[test]
fn suggest_agrees_with_tag_in_a_library_without_keywords() {
    let home = Home::scanned(&["cat", "coffee"]);
    for photo in ["p/cat.jpg", "p/coffee.jpg"] {
        assert_eq!(home.object(&format!("suggest {photo}"))["tags"], home.object(&format!("tag {photo}"))["tags"]);
    }
}

#[test]
fn a_photo_that_is_turned_keeps_its_decisions() {
    let exif = b"\xFF\xE1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x03\0\0\0\0\0\0";
    let home = Home::scanned(&["rocket"]);
    home.ok("accept p/rocket.jpg launch");
    home.put("p/rocket.jpg", [&example("rocket")[..2], exif, &example("rocket")[2..]].concat());
    assert_eq!(home.counts("scan p"), "changed 1, encoded 1");
    assert_eq!(home.marks("p/rocket.jpg"), ["launch accepted"]);
}

#[cfg(unix)]
#[test]
fn a_folder_that_leaves_a_link_behind_is_not_catalogued_twice() {
    let home = Home::scanned(&["cat"]);
    home.rename("p", "q");
    std::os::unix::fs::symlink("q", home.path("p")).unwrap();
    assert_eq!(home.counts("scan q"), "unchanged 1");
    home.ok("accept q/cat.jpg Bella");
}

#[test]
fn a_deleted_folder_is_missing_and_stays_so_while_its_drive_is_away() {
    let home = Home::with(&["coffee"]);
    home.put("p/old/cat.jpg", example("cat"));
    home.all(&["scan p", "accept p/old/cat.jpg Bella"]);
    home.rename("p/old", "trash");
    assert_eq!(home.counts("scan p"), "missing 1, unchanged 1");
    assert_eq!(home.found("cat"), NONE);
    home.rename("p", "away");
    assert_eq!(home.counts("scan p"), "missing 1, offline 1");
    assert_eq!(home.found("cat"), NONE);
    home.rename("away", "p");
    home.rename("trash", "p/old");
    home.all(&["scan p", "write"]);
    assert_eq!(home.keywords("p/old/cat.jpg"), ["Bella"]);
}

#[test]
fn a_folder_that_is_gone_is_offline_if_it_was_scanned_by_itself_or_on_another_drive() {
    let home = Home::with(&["coffee"]);
    home.put("p/usb/cat.jpg", example("cat"));
    home.put("q/rocket.jpg", example("rocket"));
    home.ok("scan p q");
    let sql = "UPDATE files SET device = device + 1 WHERE CAST(path AS TEXT) LIKE '%cat.jpg'";
    assert_eq!(rusqlite::Connection::open(home.path("catalog")).unwrap().execute(sql, []).unwrap(), 1);
    fs::remove_file(home.path("p/usb/cat.jpg")).unwrap();
    home.rename("q", "away");
    assert_eq!(home.counts("scan"), "offline 2, unchanged 1");
}

#[test]
fn a_catalogue_among_the_photos_is_not_scanned_nor_are_its_thumbnails() {
    let home = Home::scanned(&["cat"]);
    home.put("catalog-cache/thumbnails/a.jpg", example("coffee"));
    for line in ["scan .", "scan catalog catalog-cache p"] {
        assert_eq!(home.counts(line), "unchanged 1");
    }
}

#[test]
fn a_sidecar_without_a_keyword_field_removes_only_what_it_was_seen_to_have() {
    for (had_it, mark, keywords) in
        [(false, "Wedding keyword", &["Bella", "Wedding"][..]), (true, "Wedding removed", &["Bella"])]
    {
        let home = Home::with(&[]);
        home.put("p/cat.jpg", embedding(&example("cat"), &flat(&["Wedding"])));
        if had_it {
            home.put("p/cat.xmp", flat(&["Wedding"]));
        }
        home.ok("scan p");
        home.put("p/cat.xmp", xmp("other:favourite='1'", "other:albums", &[]));
        home.ok("scan");
        assert_eq!(home.marks("p/cat.jpg"), [mark]);
        home.all(&["accept p/cat.jpg Bella", "write", "scan"]);
        assert_eq!(home.marks("p/cat.jpg"), ["Bella accepted", mark]);
        assert_eq!(home.keywords("p/cat.jpg"), keywords);
    }
}

#[test]
fn a_keyword_that_was_rejected_and_then_deleted_is_not_copied_back() {
    let home = Home::with(&[]);
    home.put("p/cat.jpg", embedding(&example("cat"), &flat(&["Wedding"])));
    home.put("p/cat.xmp", flat(&["Wedding"]));
    home.all(&["scan p", "reject p/cat.jpg Wedding"]);
    home.put("p/cat.xmp", xmp("other:favourite='1'", "other:albums", &[]));
    home.all(&["scan", "accept p/cat.jpg Bella", "write"]);
    assert!(home.read("p/cat.xmp").contains("Bella") && !home.read("p/cat.xmp").contains("Wedding"));
}

#[test]
fn a_rejected_keyword_stays_rejected_when_another_program_takes_it_out() {
    let home = Home::with(&["cat"]);
    home.put("p/cat.xmp", flat(&["dog"]));
    home.all(&["scan p", "reject p/cat.jpg dog"]);
    home.put("p/cat.xmp", flat(&[]));
    home.ok("scan");
    assert_eq!(home.marks("p/cat.jpg"), ["dog rejected"]);
}
