//! Accepting and rejecting, one by one and in bulk.

use crate::*;

#[test]
fn bulk_decisions_overrule_no_person_and_leave_out_places() {
    let home = Home::scanned(&["cat", "coffee"]);
    home.put("p/second.jpg", variant("cat", 0));
    home.ok("scan p");
    home.ok("reject p/second.jpg Bella");
    assert_eq!(home.counts("accept --search cat Bella Zürich"), "decisions 1, overruled 1, photos 1, place_names 2");
    assert_eq!([home.marks("p/cat.jpg"), home.marks("p/second.jpg")], [["Bella unseen"], ["Bella rejected"]]);
    home.ok("accept p/cat.jpg Zürich");
    assert_eq!(home.counts("reject --search cat Zürich"), "decisions 1, overruled 1, photos 1");
    home.ok("write");
    assert_eq!(home.keywords("p/cat.jpg"), ["Bella", "Zürich"]);
}

#[test]
fn unseen_tags_are_written_and_teach_no_catalogue_or_model() {
    let home = Home::scanned(&["coffee"]);
    let sure = home.suggested("--min-confidence 0.85");
    home.ok("accept --min-confidence 0.85");
    home.ok("write");
    assert!(!sure.is_empty() && sure.iter().all(|tag| home.keywords("p/coffee.jpg").contains(tag)));
    assert_eq!(home.suggested("--min-confidence 0.85"), NONE);
    assert!(!home.path("catalog-cache").exists());

    std::fs::remove_file(home.path("catalog")).unwrap();
    home.ok("scan p");
    assert!(home.marks("p/coffee.jpg").iter().all(|mark| mark.ends_with(" unseen")));
    home.fails("train p --output model", 2, "no photo in it has a tag");
}

#[test]
fn a_bare_name_that_has_two_meanings_is_asked_about() {
    let home = Home::with(&["cat", "coffee"]);
    home.put("p/coffee.xmp", tree(&["Birds|Kiwi", "Fruit|Kiwi"]));
    home.ok("scan p");
    home.fails("accept p/cat.jpg fine kiwi", 2, "Birds|Kiwi or Fruit|Kiwi");
    assert_eq!(home.marks("p/cat.jpg"), NONE);
    home.ok("accept p/cat.jpg birds|kiwi");
    home.ok("reject p/cat.jpg kiwi");
    assert_eq!(home.marks("p/cat.jpg"), ["Birds|Kiwi rejected"]);
}

#[test]
fn a_keyword_that_another_program_removes_stays_removed_until_it_is_accepted_again() {
    let home = Home::scanned(&["cat"]);
    home.ok("accept p/cat.jpg Bella sofa");
    home.ok("write");
    home.edit("p/cat.jpg.xmp", "<rdf:li>Bella</rdf:li>", "");
    home.ok("accept p/cat.jpg rug");
    for command in ["write", "scan p", "write", "accept --search whiskers --min-confidence 0 Bella", "write"] {
        home.ok(command);
        assert_eq!(home.keywords("p/cat.jpg"), ["rug", "sofa"], "{command}");
    }
    assert_eq!(home.marks("p/cat.jpg"), ["Bella removed", "rug accepted", "sofa accepted"]);
    home.all(&["accept p/cat.jpg Bella", "write", "scan p"]);
    assert_eq!(home.marks("p/cat.jpg")[0], "Bella accepted");
    assert_eq!(home.keywords("p/cat.jpg"), ["Bella", "rug", "sofa"]);
}

#[test]
#[ignore = "downloads the text tower"]
fn what_is_learned_follows_each_decision_and_forgets_with_the_photo() {
    let home = Home::with(&["cat", "coffee", "rocket"]);
    for (number, (name, tag)) in [("cat", "Katze"), ("coffee", "Kaffee")].into_iter().cycle().take(12).enumerate() {
        home.put(format!("p/{number}.jpg"), embedding(&variant(name, number), &flat(&[tag])));
    }
    home.ok("scan p");
    assert_eq!([home.suggested("p/cat.jpg"), home.suggested("p/coffee.jpg")], [["Katze"], ["Kaffee"]]);
    let known = || home.suggested("p/cat.jpg --min-confidence 0").len();
    home.ok("accept p/rocket.jpg Rakete");
    assert_eq!(known(), 3);
    home.ok("reject p/rocket.jpg Rakete");
    assert_eq!(known(), 2);
    home.ok("accept p/rocket.jpg Rakete");
    home.ok("forget p/rocket.jpg");
    assert_eq!(known(), 2);
}

#[test]
fn an_unseen_tag_stays_unseen_when_another_program_drops_our_note() {
    let home = Home::scanned(&["cat"]);
    home.all(&["accept --search cat Bella", "write"]);
    home.put("p/cat.jpg.xmp", flat(&["Bella"]));
    home.ok("scan p");
    assert_eq!(home.marks("p/cat.jpg"), ["Bella unseen"]);
}

#[test]
fn a_dry_run_lists_the_decisions_and_makes_none() {
    let home = Home::scanned(&["cat", "coffee"]);
    home.all(&["reject p/cat.jpg Bella", "accept --folder p/coffee.jpg Holiday"]);
    let before = home.ok("export").stdout;
    for (line, tag) in
        [("accept --folder p Bella", "Bella"), ("reject p/coffee.jpg x", "x"), ("clear --unseen", "Holiday")]
    {
        let [only] = &home.objects(&format!("{line} --dry-run"))[..] else { panic!("{line}") };
        assert!(only["path"].as_str().unwrap().ends_with("coffee.jpg"), "{line}");
        assert_eq!(only["tags"], serde_json::json!([tag]));
    }
    assert!(home.ok("accept --min-confidence 0.8 --dry-run").stderr.contains("Would accept"));
    assert_eq!(home.ok("export").stdout, before);
}

#[test]
fn a_bulk_accept_is_taken_back_also_from_the_files() {
    let home = Home::scanned(&["cat", "coffee"]);
    home.all(&["accept p/cat.jpg Bella", "reject p/cat.jpg dog"]);
    assert!(home.ok("accept --folder p Trips|Holiday sunny Bella").stdout.contains("tagwright clear --unseen"));
    home.all(&["write", "scan p"]);
    assert_eq!(home.counts("clear --unseen --folder p/cat.jpg trips"), "decisions 1, photos 1");
    assert_eq!(home.counts("clear --unseen"), "decisions 4, photos 2");
    home.all(&["write", "scan p"]);
    assert_eq!([home.keywords("p/cat.jpg"), home.keywords("p/coffee.jpg")], [&["Bella"][..], &NONE]);
    assert_eq!(home.marks("p/cat.jpg"), ["Bella accepted", "dog rejected"]);
}

#[test]
fn a_cleared_tag_is_suggested_again() {
    let home = Home::scanned(&["coffee"]);
    let before = home.suggested("p");
    home.all(&["reject p/coffee.jpg espresso", "accept p/coffee.jpg cup"]);
    assert_eq!(home.counts("clear p/coffee.jpg espresso cup undecided"), "decisions 2, photos 1");
    assert_eq!(home.objects("write --dry-run").len(), 0);
    assert_eq!(home.suggested("p"), before);
}

#[test]
fn named_photos_are_seen_and_those_of_a_filter_are_not() {
    let home = Home::scanned(&["cat", "coffee", "rocket"]);
    assert_eq!(home.counts("accept p/cat.jpg p/coffee.jpg ./p/cat.jpg Zürich"), "decisions 2, photos 2");
    home.ok("accept --tag Zürich Holiday");
    assert_eq!([home.marks("p/cat.jpg"), home.marks("p/coffee.jpg")], [["Holiday unseen", "Zürich accepted"]; 2]);
    assert_eq!(home.found("--untagged"), ["rocket.jpg"]);
}

#[test]
fn a_spelling_that_nothing_holds_gives_way() {
    let home = Home::scanned(&["cat", "coffee"]);
    home.all(&["accept p/cat.jpg bella Pets|tom", "reject p/cat.jpg bella tom", "accept p/cat.jpg Bella Tom"]);
    home.all(&["accept p/coffee.jpg BELLA TOM", "write"]);
    assert_eq!([home.keywords("p/cat.jpg"), home.keywords("p/coffee.jpg")], [["Bella", "Pets|Tom"]; 2]);
}

#[test]
fn a_tag_that_was_accepted_in_bulk_keeps_its_ancestors_out() {
    let home = Home::scanned(&["coffee"]);
    let has_coffee = |arguments| home.suggested(arguments).iter().any(|tag| tag.rsplit('|').next() == Some("coffee"));
    let tags = home.suggested("p");
    let coffee = tags.iter().find(|tag| tag.rsplit('|').next() == Some("coffee")).unwrap();
    assert!(home.command("accept --folder p").arg(format!("{coffee}|Ristretto")).output().unwrap().status.success());
    assert!(!has_coffee("p") && has_coffee("p --min-confidence 0"));
}

#[test]
fn bulk_tags_that_are_only_in_the_files_are_cleared_by_their_whole_name() {
    let home = Home::scanned(&["cat"]);
    home.all(&["accept --folder p Birds|Kiwi |Kiwi", "write"]);
    fs::remove_file(home.path("catalog")).unwrap();
    home.all(&["scan p", "clear --unseen |Kiwi", "write"]);
    assert_eq!(home.keywords("p/cat.jpg"), ["Birds|Kiwi"]);
    home.all(&["clear p/cat.jpg Birds|Kiwi", "write"]);
    assert_eq!(home.keywords("p/cat.jpg"), NONE);
}

#[test]
fn a_mistyped_photo_is_no_tag() {
    let home = Home::scanned(&["cat"]);
    home.fails("accept p/cat.jpg beach cofee.png", 2, "not a tag");
    home.fails("accept --folder p cta.jpg sun", 2, "not a tag");
}
