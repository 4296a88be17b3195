//! What comes out for good photos.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::{Answer, examples, names, objects, tagwright};

#[test]
fn the_examples_get_short_lists_that_name_their_subjects() {
    for speed in ["exact", "balanced", "fast"] {
        let photos = objects(&mut tagwright(&format!("tag . --speed {speed}")));
        assert_eq!(photos.len(), 4);
        for (photo, subject) in photos.iter().zip(["astronaut", "cat", "coffee", "rocket"]) {
            assert!(photo["path"].as_str().unwrap().ends_with(&format!("{subject}.jpg")));
            assert!(names(photo).contains(&subject) && names(photo).len() <= 10, "{speed}: {:?}", names(photo));
            let confidences = photo["tags"].as_array().unwrap().iter().map(|tag| tag["confidence"].as_f64().unwrap());
            assert!([1.0].into_iter().chain(confidences).chain([0.5]).is_sorted_by(|a, b| a >= b), "{photo}");
        }
    }
}

#[test]
fn a_given_tag_is_left_out_of_the_plain_ranking() {
    let plain = objects(&mut tagwright("tag cat.jpg --top 31 --min-confidence 0"));
    let given = objects(&mut tagwright("tag cat.jpg --top 30 --min-confidence 0 --given CAT"));
    assert_eq!(
        [&plain, &given].map(|list| (names(&list[0]).len(), names(&list[0]).contains(&"cat"))),
        [(31, true), (30, false)]
    );
}

/// By what factor a given tag raises another's confidence.
fn raise(given: &str, other: &str) -> f64 {
    let confidence = |options: &str| {
        let last = objects(&mut tagwright(&format!("tag cat.jpg coffee.jpg --min-confidence 0{options}"))).remove(1);
        last["tags"][names(&last).iter().position(|&name| name == other).unwrap()]["confidence"].as_f64().unwrap()
    };
    confidence(&format!(" --given {given}")) / confidence("")
}

#[test]
fn a_given_tag_raises_only_those_near_it_in_meaning() {
    assert!(raise("waffle", "pancakes") > 2.0);
    assert_eq!(raise("waffle", "glacier"), 1.0);
}

#[test]
#[ignore = "downloads the text tower"]
fn a_given_word_need_not_be_built_in() {
    assert!(raise("Hund", "dog") > 2.0);
}

#[test]
fn text_and_csv_show_the_same_tags() {
    let best = names(&objects(&mut tagwright("tag cat.jpg"))[0])[0].to_owned();
    let text = Answer::of(&mut tagwright("tag cat.jpg --top 1")).stdout;
    assert!(text.starts_with("cat.jpg\n  9") && text.ends_with(&format!("%  {best}\n")), "{text}");
    let csv = Answer::of(&mut tagwright("tag cat.jpg --top 1 --format csv")).stdout;
    assert!(csv.starts_with(&format!("path,tag,confidence,hierarchy,reasons,error\ncat.jpg,{best},0.9")), "{csv}");
}

#[test]
fn a_blank_frame_has_no_tags() {
    let folder = TempDir::new().unwrap();
    for level in [0, 128, 255] {
        let file = fs::File::create(folder.path().join(format!("{level}.png"))).unwrap();
        png::Encoder::new(file, 64, 48).write_header().unwrap().write_image_data(&[level; 64 * 48]).unwrap();
    }
    let lists: Vec<_> = objects(tagwright("tag").arg(folder.path())).iter().map(|photo| names(photo).len()).collect();
    assert_eq!(lists, [0; 3]);
}

#[test]
#[ignore = "downloads the text tower"]
fn a_vocabulary_is_answered_in_its_own_words() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("keywords.txt");
    fs::write(&file, "[Tiere]\r\n\tKatze\r\n\t\t{Mieze}\r\n\tHund\r\nRakete\r\nコーヒー\r\nFahrrad\r\n").unwrap();
    let photos = ["cat.jpg", "coffee.jpg", "rocket.jpg"].map(|name| examples().join(name));
    let answers = objects(tagwright("tag --vocabulary").arg(&file).args(photos));
    assert_eq!(answers.iter().map(names).collect::<Vec<_>>(), [["Katze"], ["コーヒー"], ["Rakete"]]);
    assert_eq!(answers[0]["tags"][0]["hierarchy"], json!(["Tiere", "Katze"]));

    fs::write(&file, "Katze").unwrap();
    assert_eq!(names(&objects(tagwright("tag cat.jpg --vocabulary").arg(file))[0]), ["Katze"]);
}
