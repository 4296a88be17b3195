//! `search` and `trends`.

use crate::*;

#[test]
fn filters_narrow_a_search_and_work_without_words() {
    let home = Home::with(&["cat", "coffee"]);
    let facts = r#"exif:DateTimeOriginal="2024-06-03T12:00:00" exif:GPSLatitude="47,22.3N" exif:GPSLongitude="8,32.5E"
        tiff:Make="NIKON" tiff:Model="D750""#;
    home.put("p/trip/far.jpg", embedding(&variant("cat", 0), &xmp(facts, "lr:hierarchicalSubject", &["Pets|Bella"])));
    home.ok("scan p");
    for filter in [
        "--tag pets",
        "--tag BELLA",
        "--date 2024-06",
        "--date 2020..",
        "--place zurich",
        "--place Zürich,Switzerland",
        "--camera d75",
        "--folder p/trip",
    ] {
        assert_eq!([home.found(filter), home.found(&format!("cat {filter}"))], [["far.jpg"]; 2], "{filter}");
    }
    for filter in ["--tag ella", "--date 2023", "--place rich", "--camera canon", "coffee --folder p/trip"] {
        assert_eq!(home.found(filter), NONE, "{filter}");
    }
    assert_eq!(home.found("cat --untagged"), ["cat.jpg"]);
    assert_eq!(home.found("--like p/cat.jpg"), ["far.jpg"]);
    home.put("outside.jpg", example("coffee"));
    assert_eq!(home.found("--like outside.jpg"), ["coffee.jpg"]);
    assert_eq!(
        home.ok("search coffee --print0").stdout,
        format!("{}\0", home.path("p/coffee.jpg").canonicalize().unwrap().display())
    );
    home.ok("reject p/coffee.jpg coffee");
    assert_eq!(home.found("coffee"), NONE);
}

#[test]
#[ignore = "downloads the text tower"]
fn words_in_any_language_find_photos_and_nonsense_finds_none() {
    let home = Home::scanned(&["astronaut", "cat", "coffee", "rocket"]);
    assert_eq!([home.found("eine_Tasse_Kaffee"), home.found("un gato")], [["coffee.jpg"], ["cat.jpg"]]);
    for query in ["xqzt_blorp", "asdfghjkl", "a_herd_of_zebras"] {
        assert_eq!(home.found(query), NONE, "{query}");
    }
}

#[test]
fn accents_count_only_where_a_tag_has_exactly_that_name() {
    let home = Home::scanned(&["cat", "coffee"]);
    home.all(&["accept p/cat.jpg People|Gérard Noel パン", "reject p/coffee.jpg Gerard"]);
    assert_eq!([home.found("--tag Gerard"), home.found("--tag Noël")], [["cat.jpg"]; 2]);
    assert_eq!(home.found("--tag ハン"), NONE);
    home.ok("accept p/coffee.jpg Gerard");
    assert_eq!([home.found("--tag Gérard"), home.found("--tag Gerard")], [["cat.jpg"], ["coffee.jpg"]]);
}

#[test]
#[ignore = "downloads the text tower"]
fn a_word_finds_its_tag_without_accents_unless_it_only_joins_others() {
    let home = Home::scanned(&["cat", "coffee"]);
    home.all(&["accept p/cat.jpg Gérard", "accept p/coffee.jpg Thé"]);
    assert_eq!([home.found("gerard"), home.found("the gerard")], [["cat.jpg"]; 2]);
}

#[test]
fn tags_lists_keywords_and_accepted_tags_the_commonest_first() {
    let home = Home::with(&["cat", "coffee"]);
    home.put("p/cat.xmp", flat(&["home"]));
    home.all(&["scan p", "accept p/coffee.jpg home Drinks|Mocha", "reject p/cat.jpg dog"]);
    assert_eq!(home.ok("tags").stdout, "      2  home\n      1  Drinks|Mocha\n");
    assert_eq!(home.ok("tags --format csv").stdout, "tag,hierarchy,photos\nhome,home,2\nMocha,Drinks|Mocha,1\n");
    assert_eq!(home.object("tags")["photos"], 2);
}

#[test]
fn status_lists_missing_photos_and_counts_each_decision_once() {
    let home = with_twins();
    home.all(&["scan p", "accept p/shot.jpg Bella", "reject p/shot.jpg dog"]);
    assert_eq!(home.ok("status --missing").stdout, "");
    std::fs::remove_file(home.path("p/shot.jpg")).unwrap();
    home.ok("scan p");
    let status = home.object("status");
    assert_eq!(["missing", "accepted", "rejected", "unwritten"].map(|name| status[name].as_u64()), [Some(1); 4]);
    let [only] = &home.objects("status --missing")[..] else { panic!("{status}") };
    assert!(only["path"].as_str().unwrap().ends_with("shot.jpg"));
}

/// Sixty photos over a year, and twenty more in its last month, which all have `planted` unless dates are shuffled.
/// Those are of so many `days`.
fn dated(is_shuffled: bool, days: usize) -> Home {
    let home = Home::with(&[]);
    let mut months = Vec::from_iter((0..80).map(|number| if number < 60 { 1 + number % 12 } else { 12 }));
    if is_shuffled {
        fastrand::Rng::with_seed(1).shuffle(&mut months);
    }
    let card = fixture("crates/photo/tests/pictures/cards/plain.jpg");
    for (number, month) in months.into_iter().enumerate() {
        let day = 2 + number % if number < 60 { 26 } else { days };
        let time = format!(r#"exif:DateTimeOriginal="2024-{month:02}-{day:02}""#);
        let tags = [["steady", "usual"][number % 2], if number >= 60 || number == 3 { "planted" } else { "other" }];
        home.put(
            format!("p/{number}.jpg"),
            embedding(&[&card, &vec![0; number][..]].concat(), &xmp(&time, "dc:subject", &tags)),
        );
    }
    home.ok("scan p --speed fast");
    home
}

#[test]
fn trends_finds_a_planted_rise_and_nothing_in_shuffled_dates() {
    let home = dated(false, 26);
    let rising = home.objects("trends");
    assert_eq!((rising.len(), &rising[0]["tag"], &rising[0]["count"]), (1, &"planted".into(), &20.into()));
    assert!(home.ok("trends --period 2024-12").stdout.contains("▁█"));
    assert_eq!(home.objects("trends --period 2024-06").len(), 0);
    assert_eq!(dated(true, 26).objects("trends").len(), 0);
}

#[test]
fn one_days_shoot_is_no_trend() {
    assert_eq!(dated(false, 1).objects("trends").len(), 0);
}
