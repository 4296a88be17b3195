//! The papers' tables.

use super::*;

#[test]
fn ramani_runs_every_table_on_mirflickr() {
    let lab = Lab::new();
    mirflickr(&lab);
    let run = lab.run(&format!("reproduce ramani data --format jsonl {SMALL}")).ok();
    let results = table(&run, "Sections 4 and 5");
    assert_eq!((results.len(), &results[0]["MRR"], &results[1]["MRR"]["value"]), (6, &0.67.into(), &1.0.into()));
    assert_eq!(table(&run, "Section 4: the reference").len(), 10);
    assert_eq!(table(&run, "Section 4: the same model").len(), 3);
    let larger = table(&run, "Section 5");
    assert!(larger[0]["MRR"]["value"] == 0.0 && larger[1]["MRR"]["value"] == 1.0, "{larger:?}");
    assert!(!run.stdout.contains("Not run"), "{run:?}");

    let split = lab.read("reproduced-ramani/split.csv");
    assert_eq!([",train\n", ",test\n"].map(|part| split.matches(part).count()), [56, 24]);
    assert_eq!(lab.read("reproduced-ramani/predictions.jsonl").matches(r#""method":"gist-fisher","#).count(), 24);
    assert!(lab.read("reproduced-ramani/report.html").contains("Published"));
}

#[test]
fn what_is_missing_is_named_and_test_photos_are_not_trained_on() {
    let lab = Lab::new();
    let run = lab.run(&format!("reproduce ramani all.csv --test test.csv -o out --seed 7 --speed fast {SMALL}")).ok();
    assert_says_how_it_was_made(&lab, "out/report.html");
    assert!(run.stdout.contains("Trained on 60 photos and tested on 20"), "{run:?}");
    assert!(run.stdout.contains("Not run: the expansion") && run.stdout.contains("--expand"), "{run:?}");
}

#[test]
#[ignore = "downloads Inception-v3"]
fn glad_orbak_runs_every_setup_for_each_word_model() {
    let lab = Lab::new();
    lab.write("vectors.txt", "2 2\nsun 1 0\nsky 1 1\n");
    lab.write("im1807.png", picture(1807));
    lab.write("few.csv", manifest(60..64, |_| "sea;sun".into()) + "im1807.png,alp\n");
    let line =
        "reproduce glad-orbak train.csv --test few.csv --words vectors.txt --set words.dimensions=8 --format jsonl";
    let run = lab.run_with_weights(line).ok();
    for title in
        ["Table 4.1", "Table 6.1: vectors.txt", "Table 6.2: SOURCE's tags, without", "Table 6.2: SOURCE's tags, with "]
    {
        assert_eq!(table(&run, title).len(), 8, "{title}");
    }
    assert_eq!(table(&run, "Table 6.1")[7]["Thesis accuracy"], 19.57);
    assert!(table(&run, "Table 4.2").iter().any(|row| row["Word"] == "sun" && row["Nearest"] == "sky"));
    assert_eq!(table(&run, "Table 5.1")[0]["Tag"], "water");
    assert_eq!(table(&run, "Table 6.4")[0]["Tags"], "alp");
    assert!(run.stdout.contains("Not run: Table 6.3") && run.stdout.contains("Not run: Table 6.5"), "{run:?}");
    assert_eq!(table(&run, "Without word vectors")[1]["Setup"], "Five most frequent tags of the training photos");

    // Each plot holds one of the thesis's word models, and ours that stand beside it.
    let page = lab.read("reproduced-glad-orbak/report.html");
    let legends = page.split("<ul class=legend>").skip(1).map(|rest| rest.split("</ul>").next().unwrap());
    let names = ["GoogleNews-SLIM", "vectors.txt", "Flickr25K", "SOURCE's tags", "Flickr368K"];
    let counts = Vec::from_iter(legends.map(|legend| names.map(|name| legend.matches(name).count())));
    assert_eq!(counts, [[1, 1, 0, 0, 0], [0, 0, 1, 2, 0]]);
}

#[test]
#[ignore = "downloads Inception-v3"]
fn no_words_are_learned_from_the_test_photos_alone() {
    let run = Lab::new().run_with_weights("reproduce glad-orbak test.csv --format jsonl").ok();
    assert!(!run.stdout.contains("SOURCE's tags") && run.stdout.contains("Not run: Table 6.2"), "{run:?}");
    assert_eq!(table(&run, "Without word vectors")[1]["Setup"], "Five most frequent tags of the test photos");
}
