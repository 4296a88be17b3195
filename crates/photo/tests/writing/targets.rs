//! Which files are written.

use tagwright_photo::metadata::{Action, Style, Wish};

use crate::build::*;
use crate::folder::*;

#[test]
fn each_style_has_its_files() {
    let photos = [("a.jpg", shot("")), ("a.RW2", raw()), ("a.dng", dng(taken_at(NOON))), ("a.png", png(&[]))];
    let cases: [(&[usize], _, &[&str], _); 9] = [
        (&[0], Style::Sidecars, &["a.jpg.xmp"], false),
        (&[0, 1], Style::Sidecars, &["a.RW2.xmp", "a.jpg.xmp"], false),
        (&[0, 1], Style::Embed, &["a.jpg", "a.RW2.xmp"], false),
        (&[3], Style::Embed, &["a.png.xmp"], false),
        (&[0], Style::Lightroom, &["a.jpg"], false),
        (&[1], Style::Lightroom, &["a.xmp"], false),
        (&[0, 1], Style::Lightroom, &["a.jpg", "a.xmp"], false),
        (&[2], Style::Lightroom, &["a.dng.xmp"], true),
        (&[3], Style::Lightroom, &["a.png.xmp"], true),
    ];
    for (files, style, written, is_unreachable) in cases {
        let folder = Folder::new(&files.iter().map(|&index| photos[index].clone()).collect::<Vec<_>>());
        let plan = folder.write_as(&add(&["dog"]), style);
        assert_eq!(plan.changes.iter().map(|change| change.path.file_name().unwrap()).collect::<Vec<_>>(), written);
        assert_eq!((plan.is_unreachable, folder.keywords()), (is_unreachable, vec!["dog+".into()]));
        if written.contains(&"a.xmp") {
            assert!(folder.text("a.xmp").contains(&property("photoshop:SidecarForExtension", "RW2")));
        }
    }
}

#[test]
fn every_sidecar_is_updated_and_deleted_keywords_stay_deleted() {
    for style in [Style::Sidecars, Style::Embed] {
        let folder = Folder::new(&[
            ("a.jpg", shot(&bag(SUBJECT, &["kept", "oldest"]))),
            ("a.jpg.xmp", subjects(&["kept", "older"])),
            ("a.xmp", subjects(&["kept"])),
        ]);
        folder.write_as(&add(&["dog"]), style);
        assert_eq!(folder.keywords(), ["dog+", "kept"]);
        assert_eq!(folder.items("a.jpg.xmp", SUBJECT), ["kept", "older", "dog"]);
        assert_eq!(folder.items("a.xmp", SUBJECT), ["kept", "dog"]);
    }
}

#[test]
fn a_sidecar_that_needs_no_edit_is_still_kept_newer_than_the_photo() {
    let folder = Folder::new(&[("a.jpg", shot(&bag(SUBJECT, &["deleted"]))), ("a.xmp", subjects(&[]))]);
    folder.write(&add(&["dog"]));
    let before = folder.snapshot();
    let changes = folder.write_as(&add(&["dog"]), Style::Embed).changes;
    assert_eq!((changes.len(), folder.keywords()), (2, vec!["dog+".into()]));
    undo(&changes);
    assert!(folder.snapshot() == before);
}

#[test]
fn darktables_duplicates_keep_their_own_keywords() {
    let version = |keyword| xmp(&(property("darktable:xmp_version", "5") + &bag(SUBJECT, &[keyword])));
    let folder =
        Folder::new(&[("a.jpg", shot("")), ("a.jpg.xmp", version("colour")), ("a_01.jpg.xmp", version("mono"))]);
    folder.write(&add(&["dog"]));
    assert_eq!(folder.items("a.jpg.xmp", SUBJECT), ["colour", "dog"]);
    assert_eq!(folder.items("a_01.jpg.xmp", SUBJECT), ["mono", "dog"]);
}

#[test]
fn a_sidecar_that_may_be_a_strangers_is_not_written() {
    let shared = subjects(&["whose"]);
    let folder = Folder::new(&[("a.RW2", raw()), ("a.png", png(&[])), ("a.xmp", shared.clone())]);
    assert!(folder.write_as(&add(&["dog"]), Style::Lightroom).is_unreachable);
    assert_eq!(folder.bytes("a.xmp"), shared);
    assert_eq!(folder.items("a.RW2.xmp", SUBJECT), ["whose", "dog"]);
}

#[test]
fn a_keyword_removed_from_one_twin_does_not_return_from_the_other() {
    let raws = xmp(&bag(HIERARCHY, &["mine", "darktable|format|rw2"]));
    for (gone, left) in [("dog", "mine"), ("mine", "dog")] {
        let folder = Folder::new(&[("a.jpg", shot("")), ("a.RW2", raw()), ("a.RW2.xmp", raws.clone())]);
        folder.write(&add(&["dog"]));
        assert_eq!(folder.items("a.jpg.xmp", SUBJECT), ["mine", "dog"]);
        folder.delete_item("a.RW2.xmp", SUBJECT, gone);
        folder.write(&Wish::default());
        assert_eq!(folder.items("a.jpg.xmp", SUBJECT), [left]);
    }
}

#[test]
fn a_sidecar_that_we_made_goes_with_our_last_tag() {
    let folder = Folder::new(&[("a.jpg", shot(&(bag(SUBJECT, &["mine"]) + &property("xmp:Rating", "3"))))]);
    folder.write(&add(&["dog"]));
    let before = folder.snapshot();
    let changes = folder.write(&remove(&["dog"]));
    assert_eq!((changes[0].action(), folder.names()), (Action::Remove, vec!["a.jpg".into()]));
    undo(&changes);
    assert!(folder.snapshot() == before);
}

#[test]
fn a_tag_that_was_embedded_is_removed_without_changing_the_photo() {
    let folder = Folder::new(&[("a.jpg", shot(""))]);
    folder.write_as(&add(&["dog"]), Style::Embed);
    let photo = folder.bytes("a.jpg");
    let wish = remove(&["dog"]);
    assert_eq!(folder.write_as(&wish, Style::Sidecars).stale, wish.remove);
    assert_eq!((folder.keywords(), folder.bytes("a.jpg")), (vec![], photo));
    assert!(folder.write_as(&wish, Style::Embed).stale.is_empty() && !folder.text("a.jpg").contains("dog"));
}

#[test]
fn a_sidecar_that_loses_its_last_keyword_to_us_goes_on_overruling_the_photo() {
    for (inside, style) in [(String::new(), Style::Embed), (bag(SUBJECT, &["deleted"]), Style::Sidecars)] {
        let folder = Folder::new(&[("a.jpg", shot(&inside)), ("a.xmp", subjects(&[]))]);
        folder.write_as(&add(&["dog"]), style);
        folder.write(&remove(&["dog"]));
        assert_eq!(folder.keywords(), [""; 0]);
    }
}

#[test]
fn a_sidecar_that_only_rates_gets_the_photos_keywords() {
    let rating = xmp(&property("xmp:Rating", "3"));
    let folder = Folder::new(&[("a.jpg", shot(&bag(SUBJECT, &["mine"]))), ("a.xmp", rating)]);
    folder.write(&add(&["dog"]));
    assert_eq!(folder.items("a.xmp", SUBJECT), ["mine", "dog"]);
}
