//! Inception-v3 with its real weights, against what `make.py` got from timm.

use std::path::Path;

use tagwright_photo::Decoding;
use tagwright_tagger::thesis::Classifier;
use tagwright_vision::{Inception, InstructionSet, Store};

#[test]
#[ignore = "downloads Inception-v3"]
fn files_get_the_probabilities_that_timm_gives() {
    let classifier = Classifier::load(&Store::from_env().unwrap(), Decoding::Full).unwrap();
    let pictures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../photo/tests/pictures");
    for row in include_str!("expected.txt").lines() {
        let (name, classes) = row.split_once(' ').unwrap();
        let probabilities = classifier.read(&pictures.join(name)).unwrap();
        for (class, expected) in classes.split(' ').map(|pair| pair.split_once(':').unwrap()) {
            let found = probabilities[class.parse::<usize>().unwrap()];
            assert!(
                (found - expected.parse::<f32>().unwrap()).abs() < 0.002,
                "{name}, {class}: {found}, not {expected}"
            );
        }
    }
}

#[test]
#[ignore = "downloads Inception-v3"]
fn every_instruction_set_gives_the_same_probabilities() {
    let (store, stripes) = (Store::from_env().unwrap(), std::array::from_fn(|at| (at % 251) as u8));
    let classify = |instructions| Inception::load(&store, instructions).unwrap().classify(&stripes);
    let all: Vec<_> = InstructionSet::available().into_iter().map(classify).collect();
    for probabilities in &all {
        assert!((probabilities.iter().sum::<f32>() - 1.0).abs() < 1e-4);
        assert!(probabilities.iter().zip(all[0]).all(|(a, b)| (a - b).abs() < 1e-4));
    }
}
