//! `--method learned`, on crops of the example photos.

use std::path::Path;

use serde_json::Value;
use tagwright_photo::{Decoding, Framing, Need, Pixels};

use crate::{Lab, Run};

const SUBJECTS: [&str; 4] = ["astronaut", "cat", "coffee", "rocket"];
/// Only names that say nothing, or are in another language.
const TAGS: [&str; 4] = ["Family|Eileen", "Tiere|Bella", "Kaffee;Küche", "client: Acme"];

/// `N.png` shows the subject `N % 4`, each time in another crop.
fn lab(photos: usize) -> Lab {
    let lab = Lab(tempfile::TempDir::new().unwrap());
    for number in 0..photos {
        let file = format!("{}/../../examples/photos/{}.jpg", env!("CARGO_MANIFEST_DIR"), SUBJECTS[number % 4]);
        let framing = Framing::Centre { side: 160 + 12 * (number / 4) as u32 };
        let pixels =
            Pixels::read(Path::new(&file), Need { width: 160, height: 160, decoding: Decoding::Full, framing });
        save(&lab.path(&format!("{number}.png")), &pixels.unwrap());
    }
    lab
}

fn save(path: &Path, pixels: &Pixels) {
    let mut encoder = png::Encoder::new(std::fs::File::create(path).unwrap(), pixels.width(), pixels.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(pixels.rgb()).unwrap();
}

impl Lab {
    /// Trains `model` on the photos with these numbers, whose columns after `path` are as `row` says.
    fn learn(
        &self,
        options: &str,
        header: &str,
        numbers: std::ops::Range<usize>,
        row: impl Fn(usize) -> String,
    ) -> Run {
        let rows = numbers.map(|number| format!("{number}.png,{}\n", row(number)));
        self.write("train.csv", format!("path,{header}\n{}", String::from_iter(rows)));
        self.run_with_weights(&format!("train train.csv --output model {options}")).ok()
    }

    fn suggested(&self, arguments: &str) -> Vec<String> {
        self.run_with_weights(&format!("tag --model model --format jsonl {arguments}")).tags()
    }

    fn suggestion(&self, tag: &str, arguments: &str) -> Value {
        let line = format!("tag --model model --format jsonl --explain --min-confidence 0 {arguments}");
        let answer = self.run_with_weights(&line).json();
        answer["tags"].as_array().unwrap().iter().find(|found| found["tag"] == tag).unwrap().clone()
    }

    fn confidence(&self, tag: &str, arguments: &str) -> f64 {
        self.suggestion(tag, arguments)["confidence"].as_f64().unwrap()
    }
}

fn sidecar(attributes: &str) -> String {
    format!(
        r#"<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description {attributes}
        xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:exif="http://ns.adobe.com/exif/1.0/"/></rdf:RDF>"#
    )
}

#[test]
#[ignore = "downloads the text tower"]
fn three_examples_teach_a_name_and_built_in_tags_fill_the_gaps() {
    let lab = lab(16);
    let said = lab.learn("", "tags", 0..12, |number| TAGS[number % 4].into()).stdout;
    assert!(said.contains("Need more examples") && said.contains("Tiere|Bella (3)"), "{said}");
    assert_eq!([13, 15].map(|number| lab.suggested(&format!("{number}.png"))), [["Bella"], ["client: Acme"]]);
    let bella = lab.suggestion("Bella", "13.png");
    assert_eq!(
        (&bella["hierarchy"][0], &bella["reasons"][0]),
        (&"Tiere".into(), &"looks like 3 photos that have it".into())
    );

    let filled = lab.suggested("14.png --fill");
    let has = |tag: &str| filled.iter().any(|own| own == tag);
    assert!(has("Kaffee") && has("cup") && !has("coffee"), "{filled:?}");
    lab.write("words.txt", "kaffee\nTasse\nFahrrad");
    let mut own = lab.suggested("14.png --vocabulary words.txt");
    own.sort();
    assert_eq!(own, ["Tasse", "kaffee"]);
    assert!(!String::from_utf8_lossy(&std::fs::read(lab.path("model")).unwrap()).contains(".png"));
}

#[test]
#[ignore = "downloads the text tower"]
fn one_tag_on_three_photos_does_not_fit_everything() {
    let lab = lab(16);
    lab.write("train.csv", "path,tags\n1.png,Bella\n5.png,Bella\n9.png,Bella\n");
    lab.run_with_weights("train train.csv --output model").ok();
    assert_eq!([12, 13, 14, 15].map(|number| lab.suggested(&format!("{number}.png")).len()), [0, 1, 0, 0]);
}

#[test]
#[ignore = "downloads the text tower"]
fn a_first_example_does_not_make_a_built_in_tag_rarer_and_rejections_do() {
    let lab = lab(20);
    // A rocket named Cup is no cup.
    lab.write("train.csv", "path,tags\n2.png,Espresso\n3.png,Rockets|Cup\n");
    lab.run_with_weights("train train.csv --output model").ok();
    let espresso = || lab.confidence("Espresso", "18.png --fill");
    let untrained = lab.run_with_weights("tag 18.png --min-confidence 0 --format jsonl").json();
    let untrained = untrained["tags"].as_array().unwrap().iter().find(|found| found["tag"] == "espresso").unwrap();
    assert!(espresso() >= 0.99 * untrained["confidence"].as_f64().unwrap());
    assert_eq!(lab.confidence("Cup", "18.png --fill"), lab.confidence("Cup", "18.png"));

    lab.write("train.csv", "path,tags,rejected\n6.png,,Espresso\n10.png,,Espresso\n14.png,,Espresso\n");
    lab.run_with_weights("train train.csv --update model --output model").ok();
    assert!(espresso() < 0.52);
}

#[test]
#[ignore = "downloads the text tower"]
fn given_and_existing_tags_bring_their_companions() {
    let lab = lab(16);
    lab.learn("", "tags", 0..12, |number| TAGS[number % 4].into());
    let alone = lab.confidence("Küche", "15.png");
    assert!(lab.confidence("Küche", "15.png --given kaffee") > 2.0 * alone);
    assert_eq!(lab.run_with_weights("related Kaffee --model model --top 1 --format jsonl").tags(), ["Küche"]);

    lab.write("14.xmp", sidecar(r#"dc:subject="Kaffee""#));
    assert_eq!(lab.suggested("14.png"), ["Küche"]);
    assert!(lab.suggestion("Küche", "14.png")["reasons"].to_string().contains("usually goes with Kaffee"));
    assert!(lab.confidence("Kaffee", "14.png") > 0.5);
}

#[test]
#[ignore = "downloads the text tower"]
fn an_update_fits_only_what_changed_and_a_rejection_outweighs_a_missing_tag() {
    let lab = lab(20);
    let after = |rejected: &str| {
        lab.learn("", "tags", 0..12, |number| TAGS[number % 4].into());
        let said = lab.learn("--update model", "tags,rejected", 13..14, |_| format!("Tiere|Luna,{rejected}")).stdout;
        assert!(said.contains(&format!("Fitted {} of 6 tags", 1 + usize::from(!rejected.is_empty()))), "{said}");
        lab.confidence("Bella", "17.png")
    };
    assert!(after("Tiere|Bella") < 0.7 * after(""));
    let again = lab.run_with_weights("train train.csv --update model --output model").ok().stdout;
    assert!(again.contains("Fitted 0 of 6 tags"), "{again}");
    lab.write("block.txt", "Tiere");
    lab.run_with_weights("train train.csv --output other --block block.txt").is_refused_with("no tag is left to learn");
    assert!(lab.confidence("Luna", "17.png") > 10.0 * lab.confidence("Luna", "18.png"));
}

#[test]
#[ignore = "downloads the text tower"]
fn a_tag_that_pixels_do_not_show_needs_the_time_or_the_place() {
    let lab = lab(52);
    let occasions = ["Lisbon;2019,2019-05-04,38.72,-9.14", "Oslo;2021,2021-11-20,59.91,10.75"];
    let row =
        |number: usize| format!("{};{}", TAGS[number % 4], occasions[usize::from((number / 4).is_multiple_of(3))]);
    lab.learn("", "tags,time,latitude,longitude", 0..48, row);
    assert_eq!(lab.suggested("49.png"), ["Bella"]);
    let there = r#"exif:DateTimeOriginal="2021-11-20T10:00:00" exif:GPSLatitude="59,55N" exif:GPSLongitude="10,45E""#;
    lab.write("49.xmp", sidecar(there));
    let mut tags = lab.suggested("49.png");
    tags.sort();
    assert_eq!(tags, ["2021", "Bella", "Oslo"]);
    assert!(lab.suggestion("Oslo", "49.png")["reasons"].to_string().contains("taken at the place of that name"));
}

#[test]
#[ignore = "downloads the text tower"]
fn a_model_of_several_users_keeps_private_sensitive_and_blocked_tags_back() {
    let lab = lab(24);
    let tags = |number: usize| match (number % 4, number / 4) {
        (0, _) => "astronaut;woman;Frau",
        (1, 0 | 1) => "cat;Bella",
        (1, _) => "cat",
        _ => "thing",
    };
    let row = |number: usize| format!("{},user{}", tags(number), number / 4);
    let offered = |options: &str| {
        let mut tags = lab.suggested(&format!("0.png --min-confidence 0 {options}"));
        tags.sort();
        tags.join(" ")
    };
    lab.learn("", "tags,user", 0..24, row);
    assert_eq!([offered(""), offered("--user user2")], ["astronaut cat thing"; 2]);
    assert_eq!(offered("--user USER1"), "Bella astronaut cat thing");
    assert!(!lab.run_with_weights("related cat --model model").ok().stdout.contains("Bella"));
    let beside_bella = |user: &str| lab.confidence("cat", &format!("2.png --given Bella --user {user}"));
    assert_eq!(beside_bella("user2"), lab.confidence("cat", "2.png --user user2"));
    assert!(beside_bella("user1") > lab.confidence("cat", "2.png --user user1"));
    let scored = lab.run_with_weights("evaluate train.csv --model model --format jsonl").json();
    assert!(scored["method"]["recall"]["value"].as_f64().unwrap() > 0.6, "{scored}");

    lab.write("block.txt", "Thing");
    assert_eq!(offered("--block block.txt"), "astronaut cat");
    lab.learn("--set allow_sensitive=true --block block.txt", "tags,user", 0..24, row);
    assert_eq!(offered(""), "Frau astronaut cat woman");
}

#[test]
fn no_burst_or_near_duplicate_straddles_a_split() {
    let lab = lab(4);
    // Each photo has a smaller copy, and the first two subjects share a burst.
    let row = |number: usize| format!("{number}.png,a;b,2020-01-01 10:{:02}:0{number}\n", number.max(1));
    let need = Need { width: 90, height: 90, decoding: Decoding::Full, framing: Framing::Whole };
    (0..4).for_each(|number| {
        save(
            &lab.path(&format!("{}.png", number + 4)),
            &Pixels::read(&lab.path(&format!("{number}.png")), need).unwrap(),
        )
    });
    lab.write("all.csv", format!("path,tags,time\n{}", String::from_iter((0..8).map(row))));
    for seed in 0..6 {
        let line =
            format!("evaluate all.csv --method cooccurrence --test-share 0.5 --predictions tested --seed {seed}");
        lab.run(&line).ok();
        let tested = Vec::from_iter((0..8).filter(|number| lab.read("tested").contains(&format!("{number}.png"))));
        assert!(tested == [0, 1, 4, 5] || tested == [2, 3, 6, 7], "{tested:?}");
    }
}

#[test]
#[ignore = "downloads the text tower"]
fn every_method_is_tested_on_the_same_photos_and_their_scenes_are_not_learned() {
    let lab = lab(4);
    // A mirror image has another thumbnail, but shows the same scene.
    let need = Need { width: 160, height: 160, decoding: Decoding::Full, framing: Framing::Whole };
    for number in 0..4 {
        let pixels = Pixels::read(&lab.path(&format!("{number}.png")), need).unwrap();
        let mirrored = pixels.rgb().chunks(3 * 160).flat_map(|row| row.rchunks(3).flatten().copied());
        let mut png = Vec::new();
        let mut encoder = png::Encoder::new(&mut png, 160, 160);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header().unwrap().write_image_data(&Vec::from_iter(mirrored)).unwrap();
        lab.write(&format!("{}.png", number + 4), png);
    }
    let rows = (0..8).map(|number| format!("{number}.png,photo;{}\n", SUBJECTS[number % 4]));
    lab.write("all.csv", format!("path,tags\n{}", String::from_iter(rows)));
    let [(shared, _), (own, run)] = ["cooccurrence", "learned"].map(|method| {
        let line = format!("evaluate all.csv --method {method} --test-share 0.125 --predictions tested");
        let run = lab.run_with_weights(&line).ok();
        (serde_json::from_str::<Value>(&lab.read("tested")).unwrap()["path"].clone(), run)
    });
    assert_eq!(own, shared);
    let said = "1 of the 7 training photos show a test photo's scene";
    assert!(run.stderr.contains(said) && run.stdout.contains(said), "{run:?}");
}
