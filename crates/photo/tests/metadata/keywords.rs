//! The union of the keyword fields inside one file.

use tagwright_photo::metadata::KeywordField::*;

use crate::build::*;
use crate::{from_xmp, metadata, paths};

#[test]
fn every_field_counts_and_each_keyword_remembers_its_fields() {
    let windows: Vec<u8> = "東京;zürich; 2007;\0".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let properties = bag("dc:subject", &["Zürich", "Kiwi"])
        + &bag("lr:hierarchicalSubject", &["Birds|Kiwi"])
        + &bag("digiKam:TagsList", &["Birds/Kiwi", "Trips/NZ"]);
    let read = metadata(&jpeg(&[
        exif_segment(&[(0x9C9E, Value::Bytes(windows))]),
        xmp_segment(&xmp(&properties)),
        iptc_segment(&[(2, 25, "ZU\u{308}RICH".as_bytes()), (2, 25, b"rain, heavy")]),
    ]));
    assert_eq!(paths(&read), ["Zürich", "Birds|Kiwi", "Trips|NZ", "rain, heavy", "東京", "2007"]);
    let fields = |index: usize| Vec::from_iter(read.keywords[index].origins.iter().map(|origin| origin.field));
    assert_eq!(fields(0), [Subject, Iptc, XpKeywords]);
    assert_eq!(fields(1), [Subject, HierarchicalSubject, TagsList]);
}

#[test]
fn flat_names_take_their_place_in_the_hierarchy() {
    // dc:subject, lr:hierarchicalSubject, digiKam:TagsList, and what they come to.
    let cases: [[&[&str]; 4]; 5] = [
        [&["Kiwi"], &["Birds|Kiwi", "Fruit|Kiwi"], &[], &["Birds|Kiwi", "Fruit|Kiwi"]],
        [
            &["Europe", "Nice", "Places"],
            &["Places|Europe|Nice"],
            &[],
            &["Places|Europe", "Places|Europe|Nice", "Places"],
        ],
        [&["AC/DC"], &["Music|AC/DC"], &["Music/AC/DC"], &["Music|AC/DC"]],
        [&["Kiwi", "Birds|Kiwi"], &[], &[], &["Birds|Kiwi"]],
        [&["dog", "Dog", " ", "|"], &[], &[], &["dog"]],
    ];
    for [flat, lightroom, digikam, expected] in cases {
        let properties =
            bag("dc:subject", flat) + &bag("lr:hierarchicalSubject", lightroom) + &bag("digiKam:TagsList", digikam);
        assert_eq!(paths(&from_xmp(&properties)), expected);
    }
}

#[test]
fn tags_that_programs_made_are_kept_but_are_not_the_users() {
    let flat = bag("dc:subject", &["darktable", "format", "cr2", "st"]);
    let read = from_xmp(&(flat + &bag("lr:hierarchicalSubject", &["darktable|format|cr2", "auto|dog", "Auto|BMW"])));
    let users = read.keywords.iter().filter(|found| found.is_users());
    assert_eq!(Vec::from_iter(users.map(|found| found.keyword.to_string())), ["st", "Auto|BMW"]);
    assert_eq!(read.keywords.len(), 6);
}

#[test]
fn iptc_is_utf8_or_latin1() {
    let keyword = |character_set: &[u8], bytes: &[u8]| {
        paths(&metadata(&jpeg(&[iptc_segment(&[(1, 90, character_set), (2, 25, bytes)])])))
    };
    assert_eq!(keyword(b"", b"caf\xE9"), ["café"]);
    assert_eq!(keyword(b"", "café".as_bytes()), ["café"]);
    assert_eq!(keyword(b"\x1B%G", &"東京".as_bytes()[..5]), ["東"]);
}
