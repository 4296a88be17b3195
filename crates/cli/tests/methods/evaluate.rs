//! Scoring.

use super::*;

#[track_caller]
fn assert_figures(scores: &Value, expected: &[(&str, f64)]) {
    for (name, expected) in expected {
        let found = scores[name]["value"].as_f64().unwrap();
        assert!((found - expected).abs() < 1e-9, "{name} is {found}, not {expected}");
    }
}

#[test]
fn a_model_is_scored_beside_the_most_frequent_tags() {
    let lab = Lab::new();
    lab.run(&format!("train train.csv --method gist-fisher --output model {SMALL}")).ok();
    let run = lab.run("evaluate test.csv --model model --format json");
    assert_eq!(run.stderr, "");
    let found = run.json();
    let all_three_of_five = [("precision_at_5", 0.6), ("precision", 0.6), ("recall", 1.0), ("f", 0.75)];
    assert_figures(&found["method"], &[&all_three_of_five[..], &[("mrr", 1.0), ("map", 1.0)]].concat());
    // The baseline says water, dune, fence: first for two kinds, second for one, and third for one.
    let mrr = (1.0 + 1.0 + 1.0 / 2.0 + 1.0 / 3.0) / 4.0;
    assert_figures(&found["baseline"], &[("mrr", mrr), ("success_at_1", 0.5), ("map", (0.5 + 10.0 * 0.25) / 11.0)]);
    let interval = &found["baseline"]["mrr"];
    assert!(interval["low"].as_f64() < Some(mrr) && Some(mrr) < interval["high"].as_f64());
    assert_eq!(
        (&found["method"]["tags"][0]["tag"], &found["method"]["tags"][0]["relevant"]),
        (&"water".into(), &10.into())
    );

    let three = lab.run("evaluate test.csv --model model --format jsonl --top 3").json();
    assert_figures(&three["method"], &[("precision", 1.0), ("precision_at_5", 0.6)]);
    assert!(lab.run("evaluate test.csv --model model").ok().stdout.contains("Most frequent tags"));
    let csv = lab.run("evaluate test.csv --model model --format csv").ok().stdout;
    assert!(csv.contains("\nFigures,MRR,gist-fisher,1,1,1\n") && csv.contains("\nTags,water,Photos,10,,\n"), "{csv}");
}

#[test]
fn training_photos_are_noticed_under_another_name() {
    let lab = Lab::new();
    lab.run("train train.csv --method cooccurrence --output model").ok();
    lab.write("copy.png", picture(0));
    lab.write("leaky.csv", lab.read("test.csv") + "copy.png,fence;wood\n");
    let run = lab.run("evaluate leaky.csv --model model --format jsonl");
    assert!(run.stderr.contains("1 of the 21 test photos were in training"), "{run:?}");
    assert_eq!(run.json()["photos_in_training"], 1);
}

#[test]
fn a_split_is_seeded_and_keeps_copies_together() {
    let lab = Lab::new();
    (0..PHOTOS).for_each(|number| lab.write(&format!("copies/{number}.png"), picture(number)));
    lab.write("twice.csv", lab.read("all.csv") + &lab.read("all.csv").replace("photos/", "copies/"));
    let tested = |seed: u64, photos: usize| {
        let line = format!("evaluate twice.csv --method cooccurrence --seed {seed} --predictions out --format jsonl");
        let found = lab.run(&line).json();
        assert_eq!([&found["photos"], &found["photos_in_training"]], [photos, 0]);
        lab.read("out")
    };
    assert_eq!(tested(1, 48), tested(1, 48));
    // Stripes that look alike stay together too, and this seed's last group overshoots by a pair.
    assert_ne!(tested(1, 48), tested(2, 50));
    lab.run("evaluate all.csv --method cooccurrence --test-share 1").is_refused_with("leaves none");
}

#[test]
fn completion_gives_every_other_tag_in_alphabetical_order() {
    let lab = Lab::new();
    lab.run("train train.csv --method cooccurrence --output model").ok();
    lab.write("two.csv", "path,tags\nphotos/63.png,waves;Sand;dune\nphotos/62.png,rain;zebra\nphotos/61.png,sea\n");
    let found = lab.run("evaluate two.csv --model model --predictions out --format jsonl").json();
    assert_figures(&found["method"], &[("mrr", 0.5), ("success_at_5", 0.5)]);
    let first: Value = serde_json::from_str(lab.read("out").lines().next().unwrap()).unwrap();
    assert_eq!([&first["given"], &first["truth"]], [&Value::from(["dune", "waves"]), &Value::from(["Sand"])]);
    assert_eq!(found["photos"], 2);
}

#[test]
fn the_page_needs_no_other_file_and_keeps_tags_as_text() {
    let lab = Lab::new();
    lab.write("odd.csv", lab.read("all.csv").replace("water", "<b>R&D").replace("wood", "=1+1"));
    let run = lab.run(&format!("evaluate odd.csv --method gist-fisher {SMALL} --report page.html --format csv")).ok();
    assert!(run.stdout.contains("Tags,'=1+1,"), "{run:?}");
    let page = lab.read("page.html");
    assert!(
        page.contains("&lt;b&gt;R&amp;D")
            && !page.contains("<b>")
            && !page.split('"').filter(|part| !part.starts_with("data:")).any(|part| part.contains("NaN"))
    );
    assert_eq!(["<svg", "src=", "src=\"data:image/png", "href"].map(|text| page.matches(text).count()), [2, 12, 12, 0]);
}

#[test]
fn the_page_says_how_it_was_made() {
    let lab = Lab::new();
    lab.run(&format!("evaluate all.csv --method gist-fisher {SMALL} --seed 7 --speed fast --report page.html")).ok();
    assert_says_how_it_was_made(&lab, "page.html");
}

#[test]
#[ignore = "downloads SigLIP 2"]
fn without_a_model_the_sources_tags_are_the_vocabulary() {
    let lab = Lab::new();
    lab.write("words.csv", manifest(0..8, |number| ["stripes", "stripes;elephant"][usize::from(number == 0)].into()));
    let found = lab.run_with_weights("evaluate words.csv --format jsonl").json();
    assert_eq!(found["method"]["name"], "zero-shot");
    assert_figures(&found["method"], &[("success_at_1", 1.0), ("precision_at_5", 9.0 / 40.0)]);
}
