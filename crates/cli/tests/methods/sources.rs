//! The three kinds of SOURCE.

use super::*;

/// Each tag with its number of photos, as training found them.
fn counts(lab: &Lab, source: &str) -> Vec<String> {
    let run = lab.run(&format!("train {source} --method gist-fisher --output model --format jsonl {SMALL}")).ok();
    let rows = table(&run, "Mutual information");
    let mut counts =
        Vec::from_iter(rows.iter().map(|row| format!("{} {}", row["Tag"].as_str().unwrap(), row["Photos"])));
    counts.sort();
    counts
}

fn xmp(attributes: &str, keywords: &[&str]) -> String {
    let items: String = keywords.iter().map(|keyword| format!("<rdf:li>{keyword}</rdf:li>")).collect();
    format!(
        r#"<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description {attributes}
        xmlns:lr="http://ns.adobe.com/lightroom/1.0/" xmlns:exif="http://ns.adobe.com/exif/1.0/">
        <lr:hierarchicalSubject><rdf:Bag>{items}</rdf:Bag></lr:hierarchicalSubject></rdf:Description></rdf:RDF>"#
    )
}

#[test]
fn a_folder_teaches_only_what_people_tagged() {
    let lab = Lab::new();
    for number in 0..40 {
        let own = [["Pets|Bella", "sea"], ["pets|bella", "Sea"], ["Pets|Bella", "2007"], ["sea", "2007"]][number % 4];
        lab.write(&format!("photos/{number}.png.xmp"), xmp("", &[own[0], own[1], "darktable|changed", "auto|dog"]));
    }
    assert_eq!(counts(&lab, "photos"), ["2007 20", "Pets|Bella 30", "sea 30"]);
    let run = lab.run("train photos --method cooccurrence --output model").ok();
    assert!(run.stdout.contains("on 40 photos with 3 tags"), "{run:?}");
}

#[test]
fn a_raw_and_its_jpeg_are_one_photo() {
    let lab = Lab::new();
    let jpeg = |keywords: &[&str]| {
        let packet = xmp(r#"exif:DateTimeOriginal="2021-03-24T13:07:29""#, keywords);
        let segment = format!("http://ns.adobe.com/xap/1.0/\0{packet}");
        let plain = include_bytes!("../../../photo/tests/pictures/cards/plain.jpg");
        [b"\xFF\xD8\xFF\xE1", &(segment.len() as u16 + 2).to_be_bytes()[..], segment.as_bytes(), &plain[2..]].concat()
    };
    let (preview, mut raw) = (jpeg(&["boat"]), b"FUJIFILMCCD-RAW ".to_vec());
    raw.resize(84, 0);
    raw.extend([128, preview.len() as u32].map(u32::to_be_bytes).concat());
    raw.resize(128, 0);
    lab.write("pair/a.raf", [raw, preview].concat());
    lab.write("pair/a.jpg", jpeg(&["sea"]));
    let run = lab.run("train pair --method cooccurrence --output model").ok();
    assert!(run.stdout.contains("on 1 photos with 2 tags"), "{run:?}");
}

#[test]
fn mirflickr_has_three_sets_of_labels() {
    let lab = Lab::new();
    mirflickr(&lab);
    assert_eq!(counts(&lab, "data"), ["indoor 20", "lake 20", "night 20", "plant life 20", "sky 40"]);
    assert_eq!(counts(&lab, "data/mirflickr --labels relevant"), ["sky 10"]);
    assert!(counts(&lab, "data --labels user").contains(&"water 40".into()));

    lab.write("data/annotations/sky.txt", "1\nim2\n");
    lab.run("evaluate data --method gist-fisher").is_refused_with("line 2 of");
    lab.run("evaluate all.csv --method gist-fisher --labels user").is_refused_with("--labels is for a MIRFLICKR");
}

#[test]
fn missing_and_damaged_photos_are_listed_and_skipped() {
    let lab = Lab::new();
    lab.run(&format!("train train.csv --method gist-fisher --output clean {SMALL}")).ok();
    lab.write("cut.png", &picture(99)[..60]);
    lab.write("more.csv", lab.read("train.csv") + "gone.png,water\ncut.png,water\n");
    let run = lab.run(&format!("train more.csv --method gist-fisher --output model {SMALL}"));
    assert!(run.status == 1 && run.stderr.contains("gone.png") && run.stderr.contains("cut.png"), "{run:?}");
    let tags = |model| lab.run(&format!("tag photos/70.png --model {model} --format jsonl")).json();
    assert_eq!(tags("model"), tags("clean"));
}

#[test]
fn the_columns_that_are_passed_over_are_named() {
    let lab = Lab::new();
    lab.write("site.csv", "file,keywords,user_id,views,Shot by\nphotos/0.png,a;b,ann,3,bob\n");
    let run = lab.run("train site.csv --method cooccurrence --output model").ok();
    assert!(run.stderr.contains("site.csv: columns passed over: `views`, `Shot by`."), "{run:?}");
    let run = lab.run("train train.csv --method cooccurrence --output model").ok();
    assert!(!run.stderr.contains("passed over"), "{run:?}");
}

#[test]
fn a_source_that_teaches_nothing_is_refused() {
    let lab = Lab::new();
    lab.write("lost.csv", "path,tags\ngone.png,a;b\n");
    lab.write("single.csv", manifest(0..PHOTOS, |number| format!("tag{number}")));
    lab.write("few.csv", manifest(0..10, |_| "a;b".into()));
    let cases = [
        ("nothing.csv --method cooccurrence", "cannot use the SOURCE nothing.csv"),
        ("photos --method cooccurrence", "no photo in it has a tag"),
        ("photos/1.png --method cooccurrence", "not UTF-8"),
        ("lost.csv --method cooccurrence", "no photo that can be read"),
        ("single.csv --method cooccurrence", "no photo has two tags"),
        ("single.csv --method gist-fisher", "no tag is on 2 photos"),
        ("few.csv --method gist-fisher", "10 photos are too few"),
        ("few.csv --method gist-fisher --set pca.dimensions=3", "10 photos are too few"),
        ("all.csv --method gist-fisher --set tags.least_bits=9", "tags.least_bits"),
        ("all.csv --method gist-fisher --set components=3", "mixture.components"),
        ("all.csv --method cooccurrence --words all.csv", "no use for word vectors"),
    ];
    for (arguments, message) in cases {
        lab.run(&format!("train {arguments} --output model")).is_refused_with(message);
    }
    assert!(!lab.path("model").exists());
}

#[test]
fn no_output_takes_the_place_of_another_file_of_the_run() {
    let lab = Lab::new();
    lab.run("train train.csv --method cooccurrence --output model").ok();
    for line in [
        "train all.csv --method cooccurrence --output ./all.csv",
        "train all.csv --method gist-fisher --expand test.csv --output photos/../test.csv",
        "train all.csv --method inception-word2vec --words test.csv --output test.csv",
        "train all.csv --method inception-word2vec --save-words new --output ./new",
        "evaluate all.csv --model model --report model",
        "evaluate all.csv --model model --report new --predictions new",
    ] {
        lab.run(line).is_refused_with("also reads it, or writes it twice");
    }
    lab.run("train all.csv --method cooccurrence --output photos").is_refused_with("it is a folder");
    lab.run("train all.csv --method cooccurrence --output no/model").is_refused_with("does not exist");
}
