//! Vectors against PyTorch's, which `reference.py` wrote down.

use serde_json::Value;
use tagwright_vision::InstructionSet;

use crate::{objects, tagwright};

fn reference(kind: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("reference.json")).unwrap()[kind].take()
}

fn cosine(a: &Value, b: &Value) -> f64 {
    let [a, b] = [a, b].map(|vector| serde_json::from_value::<Vec<f64>>(vector.clone()).unwrap());
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn each_speed_keeps_close_to_the_published_model_on_each_instruction_set() {
    let photos = reference("photos");
    for instructions in InstructionSet::available() {
        for (speed, least) in [("exact", 0.9999), ("balanced", 0.97), ("fast", 0.9)] {
            let mut command = tagwright(&format!("embed cat.jpg coffee.jpg --speed {speed}"));
            let answers = objects(command.env("TAGWRIGHT_ISA", instructions.name()));
            assert_eq!(answers.len(), 2);
            for answer in answers {
                let cosine = cosine(&answer["embedding"], &photos[answer["path"].as_str().unwrap()]);
                assert!((least..1.0001).contains(&cosine), "{speed} on {}: {cosine}", instructions.name());
            }
        }
    }
}

#[test]
fn a_vector_depends_neither_on_threads_nor_on_the_photo_before() {
    let alone = objects(&mut tagwright("embed rocket.jpg --threads 3"));
    assert_eq!(objects(&mut tagwright("embed cat.jpg rocket.jpg --threads 1"))[1], alone[0]);
}

#[test]
#[ignore = "downloads the text tower"]
fn texts_in_any_language_get_the_published_vectors() {
    let texts = reference("texts");
    let asked = texts.as_object().unwrap().keys().flat_map(|text| ["--text", text]);
    let answers = objects(tagwright("embed").args(asked));
    assert_eq!(answers.len(), 4);
    for answer in answers {
        let cosine = cosine(&answer["embedding"], &texts[answer["text"].as_str().unwrap()]);
        assert!(cosine >= 0.9999, "{}: {cosine}", answer["text"]);
    }
}
