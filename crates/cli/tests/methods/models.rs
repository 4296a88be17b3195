//! Training each method, and using its model.

use super::*;

fn sorted(mut tags: Vec<String>) -> Vec<String> {
    tags.sort();
    tags
}

#[test]
fn gist_fisher_tags_new_photos_in_every_way_of_looking() {
    let lab = Lab::new();
    for quadrants in ["none", "separate"] {
        lab.run(&format!("train train.csv --method gist-fisher --output model {SMALL} --set quadrants={quadrants}"))
            .ok();
        let tags = lab.run("tag photos/60.png --model model --format jsonl --top 3").tags();
        assert_eq!(sorted(tags), ["Upright", "fence", "wood"], "{quadrants}");
    }
    let all = lab.run("tag photos/61.png --model model --format jsonl --min-confidence 0 --given SEA --explain").json();
    let all = all["tags"].as_array().unwrap();
    assert_eq!(all.len(), 10);
    assert!(all.is_sorted_by(|a, b| a["confidence"].as_f64() >= b["confidence"].as_f64()));
    assert!(all.iter().all(|tag| tag["tag"] != "sea" && tag["reasons"][0].is_string()));
    assert!(all[..2].iter().any(|tag| tag["hierarchy"] == serde_json::json!(["Lines", "Level"])));
    assert_eq!(lab.run("tag photos/61.png --model model --format jsonl").tags().len(), 5);
    assert_eq!(sorted(lab.run("related dune --model model --format jsonl").tags()), ["sand", "waves"]);
}

#[test]
fn a_vocabulary_chooses_and_spells_a_models_tags() {
    let lab = Lab::new();
    lab.run(&format!("train train.csv --method gist-fisher --output model {SMALL}")).ok();
    lab.write("words.txt", "Garden|FENCE\nMeer {sea}\nPiano|Upright\nunicorn\n");
    let run = lab.run("tag photos/60.png --model model --vocabulary words.txt --format jsonl");
    assert!(run.stderr.contains("does not know Piano|Upright, unicorn"), "{run:?}");
    assert_eq!(run.tags(), ["FENCE", "Meer"]);
    lab.write("words.txt", "unicorn\n");
    lab.run("tag photos/60.png --model model --vocabulary words.txt").is_refused_with("none of the vocabulary's");
}

#[test]
fn tags_are_chosen_by_their_information_and_expanded_by_jaccard() {
    let lab = Lab::new();
    let visual = |number| {
        format!("{};{}", ["upright", "level", "slanted", "soft"][number % 4], ["2007", "2008"][number / 4 % 2])
    };
    lab.write("visual.csv", manifest(0..60, visual) + "photos/79.png,once\n");
    let train = format!("train visual.csv --method gist-fisher --output model {SMALL} --set tags.least_bits=0.3");
    assert!(lab.run(&train).ok().stderr.contains("left out: once"));
    let all = lab.run("tag photos/60.png --model model --format jsonl --min-confidence 0").tags();
    assert_eq!(sorted(all), ["level", "slanted", "soft", "upright"]);

    lab.run(&format!("{train} --expand all.csv")).ok();
    assert_eq!(
        sorted(lab.run("tag photos/63.png --model model --format jsonl --top 3").tags()),
        ["dune", "sand", "waves"]
    );
}

#[test]
fn cooccurrence_starts_from_given_tags_and_the_photos_own() {
    let lab = Lab::new();
    lab.run("train train.csv --method cooccurrence --output model").ok();
    assert_eq!(lab.run("related rain,slanted --model model --format jsonl").tags(), ["water"]);
    assert_eq!(
        sorted(lab.run("tag photos/0.png --model model --given upright --format jsonl").tags()),
        ["fence", "wood"]
    );
    assert!(lab.run("tag photos/0.png --model model --format jsonl").tags().is_empty());
    let sidecar = r#"<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" dc:subject="Dune"/></rdf:RDF>"#;
    lab.write("photos/0.png.xmp", sidecar);
    let run = lab.run("tag photos/0.png --model model --given sand --explain").ok();
    assert!(run.stdout.contains("waves  goes with dune, sand"), "{run:?}");

    let run = lab.run("related unicorn --model model --format jsonl");
    assert!(run.stderr.contains("does not know unicorn") && run.tags().is_empty());
}

#[test]
fn word_vectors_are_learned_saved_and_asked() {
    let lab = Lab::new();
    let train = "train all.csv --method inception-word2vec --set words.dimensions=16 --set words.subsampling=0";
    lab.run(&format!("{train} --output learned --save-words words.txt.gz")).ok();
    assert_eq!(sorted(lab.run("related Dune --top 2 --model learned --format jsonl").tags()), ["sand", "waves"]);

    lab.run(&format!("{train} --output given --words words.txt.gz")).ok();
    let related = |model| lab.run(&format!("related dune --model {model} --format jsonl")).json();
    assert_eq!(related("given"), related("learned"));

    lab.write("corpus.txt", "#Tea #cup\nsun sky\n".repeat(50));
    assert!(lab.run(&format!("{train} --output other --words corpus.txt")).ok().stdout.contains("4 word vectors"));
}

#[test]
fn without_a_model_related_tags_are_near_in_meaning() {
    let tags = Lab::new().run("related beach --format jsonl").tags();
    assert!(tags.len() == 10 && !tags.contains(&"beach".into()), "{tags:?}");
    assert!(tags.iter().any(|tag| ["sand", "sea", "coast"].contains(&tag.as_str())), "{tags:?}");
}

#[test]
fn a_model_is_repeatable_and_holds_no_paths() {
    let lab = Lab::new();
    let model = |arguments: &str| {
        let source = lab.path("train.csv");
        let mut command = lab.command(&format!("train --method gist-fisher --output model {SMALL} {arguments}"));
        Run::of(command.arg(source).env("TAGWRIGHT_CACHE", lab.path("cache"))).ok();
        fs::read(lab.path("model")).unwrap()
    };
    let first = model("--threads 1");
    assert_eq!(model("--threads 3"), first);
    assert_ne!(model("--seed 1"), first);
    let text = String::from_utf8_lossy(&first);
    assert!(!text.contains(".png") && !text.contains(lab.0.path().to_str().unwrap()));
}

#[test]
fn features_are_cached_by_content_and_checked() {
    let lab = Lab::new();
    let train = |source: &str| {
        lab.run(&format!("train {source} --method gist-fisher --output model {SMALL}")).ok();
        fs::read(lab.path("model")).unwrap()
    };
    let inside = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let cached = || {
        let files = inside(lab.path("cache/features")).flat_map(inside).flat_map(inside);
        std::collections::BTreeMap::from_iter(
            files.map(|path| (path.clone(), fs::metadata(path).unwrap().modified().unwrap())),
        )
    };
    let (first, files) = (train("train.csv"), cached());
    assert_eq!(files.len(), 60);

    fs::rename(lab.path("photos"), lab.path("moved")).unwrap();
    lab.write("moved.csv", lab.read("train.csv").replace("photos/", "moved\\"));
    assert_eq!((train("moved.csv"), cached()), (first.clone(), files.clone()));

    for path in files.keys() {
        fs::write(path, vec![0x3F; fs::metadata(path).unwrap().len() as usize]).unwrap();
    }
    assert_eq!(train("moved.csv"), first);
}

#[test]
fn a_model_that_cannot_be_used_is_refused() {
    let lab = Lab::new();
    lab.run("train train.csv --method cooccurrence --output model").ok();
    let whole = fs::read(lab.path("model")).unwrap();
    let changed = |at: usize| [&whole[..at], &[whole[at] + 1], &whole[at + 1..]].concat();
    let cases = [
        (whole[..whole.len() / 2].into(), "cut off"),
        (changed(16), "a newer Tagwright"),
        (changed(40), "damaged"),
        (picture(0), "not a Tagwright model"),
    ];
    for (bytes, message) in cases {
        lab.write("bad", bytes);
        for command in ["tag photos/0.png", "related sea", "evaluate test.csv"] {
            lab.run(&format!("{command} --model bad")).is_refused_with(message);
        }
    }
}

#[test]
#[ignore = "downloads Inception-v3"]
fn inception_word2vec_adds_the_neighbours_of_what_it_sees() {
    let lab = Lab::new();
    let train = "train all.csv --method inception-word2vec --output model --words words.txt";
    lab.write("words.txt", "1 2\nunused 1 0\n");
    lab.run(train).ok();
    let seen = lab.run_with_weights("tag photos/0.png --model model --format jsonl").tags();

    lab.write("words.txt", format!("3 2\n{} 1 0\nNear_by 1 0.1\nfar 0 1\n", seen[0]));
    lab.run(&format!("{train} --set neighbours=1")).ok();
    let tags = lab.run_with_weights("tag photos/0.png --model model --format jsonl").tags();
    assert_eq!(sorted(tags), sorted([seen.clone(), vec!["near by".into()]].concat()));

    lab.write("partial.csv", format!("path,tags\nphotos/0.png,Big {};absent\n", seen[0]));
    let found = lab.run_with_weights("evaluate partial.csv --model model --format jsonl").json();
    assert_eq!([&found["method"]["accuracy"]["value"], &found["method"]["recall"]["value"]], [1.0, 0.5]);
    assert_eq!(found["photos_in_training"], 0);
}
