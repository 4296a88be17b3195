//! `write` and `undo`.

use crate::*;

#[test]
fn a_dry_run_shows_the_change_and_a_second_write_makes_none() {
    let home = Home::scanned(&["cat", "coffee"]);
    home.ok("accept p/cat.jpg Pets|Bella");
    let before = home.files();
    assert!(home.ok("write --dry-run").stdout.contains("create cat.jpg.xmp  +Pets|Bella"));
    assert_eq!(home.files(), before);
    home.ok("write");
    let after = home.files();
    assert!(after.len() == 3 && before.iter().all(|(path, bytes)| after[path] == *bytes));
    for command in ["write", "scan p", "write"] {
        home.ok(command);
        assert_eq!(home.files(), after);
    }
    assert_eq!(home.object("status")["writes"].as_array().unwrap().len(), 1);
}

#[test]
fn a_rejection_takes_out_our_tag_and_leaves_the_users() {
    let home = Home::with(&["cat"]);
    home.put("p/cat.xmp", flat(&["own"]));
    home.all(&["scan p", "accept p/cat.jpg ours kept", "write"]);
    assert!(home.ok("reject p/cat.jpg ours own").stdout.contains("stay in the files: own"));
    assert_eq!(home.object("status")["unwritten"], 1);
    home.ok("write");
    assert_eq!(home.keywords("p/cat.jpg"), ["kept", "own"]);
    home.ok("undo");
    assert_eq!(home.keywords("p/cat.jpg"), ["kept", "ours", "own"]);
    home.all(&["scan p", "write"]);
    assert_eq!(home.keywords("p/cat.jpg"), ["kept", "own"]);
}

#[test]
fn undo_follows_a_move_takes_writes_in_any_order_and_keeps_later_edits() {
    let home = Home::scanned(&["cat"]);
    home.all(&["accept p/cat.jpg first", "write", "accept p/cat.jpg second", "write"]);
    home.edit("p/cat.jpg.xmp", "<rdf:li>second</rdf:li>", "<rdf:li>second</rdf:li><!-- later -->");
    home.rename("p/cat.jpg", "q/Bella.jpg");
    home.rename("p/cat.jpg.xmp", "q/Bella.jpg.xmp");
    home.all(&["scan q", "undo 1"]);
    assert_eq!(home.keywords("q/Bella.jpg"), ["second"]);
    assert!(home.read("q/Bella.jpg.xmp").contains("<!-- later -->"));
    home.fails("undo 1", 2, "no write 1");
    home.all(&["scan q", "write"]);
    assert_eq!(home.keywords("q/Bella.jpg"), ["first", "second"]);
}

#[test]
fn undoing_out_of_order_removes_our_sidecar_unless_it_hides_a_deleted_keyword() {
    for is_deleted in [false, true] {
        let home = Home::with(&[]);
        home.put("p/cat.jpg", embedding(&example("cat"), &flat(&["own"])));
        home.all(&["scan p", "accept p/cat.jpg first", "write", "accept p/cat.jpg second", "write"]);
        if is_deleted {
            home.edit("p/cat.jpg.xmp", "<rdf:li>own</rdf:li>", "");
        }
        home.all(&["undo 1", "undo 2"]);
        assert_eq!(home.path("p/cat.jpg.xmp").exists(), is_deleted);
        assert_eq!(home.keywords("p/cat.jpg"), if is_deleted { &NONE[..] } else { &["own"] });
    }
}

#[test]
fn for_lightroom_embeds_names_the_raws_sidecar_and_counts_the_rest() {
    let home = with_twins();
    home.put("p/card.png", fixture("crates/photo/tests/pictures/cards/plain.png"));
    home.all(&["scan p", "accept p/shot.jpg Bella", "accept p/card.png card"]);
    let before = home.files();
    let said = home.ok("write --for lightroom").stderr;
    assert!(said.starts_with("In Lightroom") && said.contains("keywords of 1 photo"), "{said}");
    assert!(home.read("p/shot.xmp").contains("Bella"));
    home.put("alone.jpg", &home.files()[&home.path("p/shot.jpg")]);
    assert_eq!(home.keywords("alone.jpg"), ["Bella"]);
    assert_eq!(home.counts("scan p"), "changed 3");
    home.ok("undo");
    assert_eq!(home.files(), before);
}

#[test]
fn a_write_in_another_style_reaches_the_tags_that_were_written_before() {
    let home = Home::scanned(&["cat"]);
    home.all(&["accept p/cat.jpg Bella", "write", "write --embed"]);
    home.rename("p/cat.jpg", "alone.jpg");
    assert_eq!(home.keywords("alone.jpg"), ["Bella"]);
}

#[test]
fn undo_waits_for_a_drive_and_brings_back_no_removed_tag() {
    let home = Home::scanned(&["cat"]);
    home.all(&["accept p/cat.jpg first second", "write"]);
    home.put("old.jsonl", home.ok("export").stdout);
    home.edit("p/cat.jpg.xmp", "<rdf:li>first</rdf:li>", "");
    home.rename("p", "away");
    std::fs::create_dir(home.path("p")).unwrap();
    home.fails("undo", 1, "Plug in its drive");
    std::fs::remove_dir(home.path("p")).unwrap();
    home.rename("away", "p");
    home.ok("undo");
    assert_eq!(home.keywords("p/cat.jpg"), NONE);
    home.all(&["scan p", "import old.jsonl", "write"]);
    assert_eq!(home.keywords("p/cat.jpg"), ["second"]);
}

#[test]
fn a_sidecar_that_is_deleted_before_any_scan_has_seen_it_is_made_again() {
    let home = Home::scanned(&["cat"]);
    home.all(&["accept p/cat.jpg Bella", "write"]);
    std::fs::remove_file(home.path("p/cat.jpg.xmp")).unwrap();
    assert_eq!(home.counts("scan"), "changed 1");
    home.ok("write");
    assert_eq!(home.keywords("p/cat.jpg"), ["Bella"]);
    home.all(&["scan", "write"]);
    assert_eq!(home.counts("scan"), "unchanged 1");
}

#[test]
fn a_file_that_is_restored_from_a_backup_gets_its_tags_again() {
    for (write, file, backup) in
        [("write", "p/cat.xmp", flat(&[]).into_bytes()), ("write --embed", "p/cat.jpg", example("cat"))]
    {
        let home = Home::with(&["cat"]);
        home.put(file, &backup);
        home.all(&["scan p", "accept p/cat.jpg first", write, "scan", "accept p/cat.jpg second", write]);
        home.put(file, &backup);
        home.all(&["scan", write]);
        assert_eq!(home.keywords("p/cat.jpg"), ["first", "second"], "{write}");
    }
}

#[test]
fn a_rejected_tag_inside_a_jpeg_stays_rejected_and_is_told_of_until_it_is_taken_out() {
    for between in ["status", "scan"] {
        let home = Home::scanned(&["cat"]);
        home.all(&["accept p/cat.jpg Bella", "write --for lightroom", between, "reject p/cat.jpg Bella"]);
        let jpeg = || home.files().remove(&home.path("p/cat.jpg")).unwrap();
        let embedded = jpeg();
        for next in ["status", "scan", "scan"] {
            let said = home.ok("write").stderr;
            assert!(["inside 1 JPEG", "--for lightroom", "cat.jpg"].iter().all(|part| said.contains(part)), "{said}");
            home.ok(next);
            assert_eq!(home.marks("p/cat.jpg"), ["Bella rejected"]);
            assert_eq!(home.object("status")["unwritten"], 1);
        }
        assert!(jpeg() == embedded);
        home.all(&["write --for lightroom", "scan"]);
        assert!(!String::from_utf8_lossy(&jpeg()).contains("Bella") && !home.ok("write").stderr.contains("JPEG"));
        assert_eq!(home.marks("p/cat.jpg"), ["Bella rejected"]);
        assert_eq!(home.object("status")["unwritten"], 0);
    }
}

#[test]
fn undo_takes_back_a_sidecar_that_was_left_behind_unless_another_photo_has_it_now() {
    for is_taken in [false, true] {
        let home = Home::scanned(&["cat"]);
        home.all(&["accept p/cat.jpg Bella", "write"]);
        home.rename("p/cat.jpg", "p/renamed.jpg");
        if is_taken {
            home.put("p/cat.jpg", example("rocket"));
        }
        home.ok("scan");
        assert_eq!(home.ok("undo").stdout.contains("remove cat.jpg.xmp"), !is_taken);
        assert_eq!(home.path("p/cat.jpg.xmp").exists(), is_taken);
    }
}

#[test]
fn the_photos_that_a_write_leaves_are_named() {
    let home = Home::scanned(&["cat", "coffee"]);
    home.all(&["accept p/cat.jpg Bella", "accept p/coffee.jpg cup"]);
    home.rename("p/cat.jpg", "cat.jpg");
    home.ok("scan");
    home.rename("p", "away");
    home.ok("scan");
    let said = home.ok("write").stderr;
    let after = |sentence: &str| said.lines().skip_while(|line| !line.starts_with(sentence)).nth(1).unwrap();
    assert!(
        after("Left 1 offline photo").ends_with("coffee.jpg") && after("Left 1 photo").ends_with("cat.jpg"),
        "{said}"
    );
}

#[test]
fn a_sidecar_that_is_put_back_without_keywords_removes_none_of_the_photos() {
    let rating = xmp("other:rating='3'", "other:albums", &[]);
    for is_undone in [true, false] {
        let home = Home::with(&[]);
        home.put("p/cat.jpg", embedding(&example("cat"), &flat(&["own"])));
        home.ok("scan p");
        home.put("p/cat.xmp", &rating);
        home.all(&["accept p/cat.jpg Bella", "write", "scan"]);
        if is_undone {
            home.ok("undo");
        } else {
            home.put("p/cat.xmp", &rating);
        }
        home.ok("scan");
        assert_eq!(home.marks("p/cat.jpg"), ["Bella accepted", "own keyword"]);
    }
}

#[test]
fn a_rejected_tag_that_an_undo_puts_back_inside_a_jpeg_is_told_of() {
    let home = Home::scanned(&["cat"]);
    home.all(&["accept p/cat.jpg Bella", "write --embed", "reject p/cat.jpg Bella", "write --embed", "undo", "scan"]);
    assert!(home.ok("write").stderr.contains("inside 1 JPEG"));
}
