//! Feedback, and what one user's tags mean to the others.

use super::*;

fn rerank(server: &Server, handle: &Value, user: &str) -> Value {
    server.post(SITE, "/v1/rerank", json!({"handle": handle, "user": user}))
}

/// Asks again for as long as the model is being rebuilt, and gives the first answer.
fn delete(server: &Server, user: &str) -> Value {
    let ask = || server.send(SITE, &format!("DELETE /v1/users/{user}"), "");
    let first = ask();
    eventually(|| first.status != 202 || ask().status == 200);
    serde_json::from_slice(&first.body).unwrap()
}

#[test]
fn feedback_shows_at_once_for_its_user_alone_and_survives_a_crash() {
    let mut server = Server::start();
    let handle = &server.suggest(SITE, "cat", "")["handle"];
    server.feedback(handle, "ann", &["Pets|Bella"], &["cat"]);
    for _ in 0..2 {
        let (anns, bobs) = (server.suggest(SITE, "cat", "user=ann"), rerank(&server, handle, "bob"));
        assert!(anns["tags"][0]["hierarchy"] == json!(["Pets", "Bella"]) && !has(&anns, "cat"), "{anns}");
        assert!(has(&bobs, "cat") && !has(&bobs, "Bella"), "{bobs}");
        server.restart();
    }
    server.feedback(handle, "ann", &["cat"], &[]);
    assert_eq!(names(&rerank(&server, handle, "ann")["tags"])[..2], ["Bella", "cat"]);
}

#[test]
fn a_tag_that_a_user_keeps_rejecting_is_no_longer_offered_to_them() {
    let server = Server::start();
    for name in ["rocket", "coffee", "astronaut"] {
        assert!(has(&server.suggest(SITE, "cat", "user=ann"), "cat"));
        server.feedback(&server.suggest(SITE, name, "")["handle"], "ann", &[], &["cat"]);
    }
    assert!(!has(&server.suggest(SITE, "cat", "user=ann"), "cat"));
    assert!(has(&server.suggest(SITE, "cat", "user=bob"), "cat"));
}

#[test]
fn completion_names_a_tag_from_its_fifth_user_on() {
    let server = Server::start();
    let handle = &server.suggest(SITE, "cat", "")["handle"];
    let completes = |user: &str| has(&server.get(SITE, &format!("/v1/complete?prefix=zorb&user={user}")), "Zorblax");
    let trends = || server.get(SITE, "/v1/trends?period=7d");
    for user in ["ann", "ann", "bob", "cy", "di", "ed"] {
        assert!(!completes("zoe"));
        server.feedback(handle, user, &["Zorblax"], &[]);
        assert!(completes(user));
    }
    assert!(completes("zoe"));
    // Five users and one upload without a name.
    assert_eq!(trends()["photos"], 6);

    assert_eq!(delete(&server, "ann")["photos"], 1);
    assert!(!completes("zoe") && !completes("ann") && completes("bob"));
    assert!(!has(&rerank(&server, handle, "ann"), "Zorblax"));
    assert_eq!(trends()["photos"], 5);
}

#[test]
fn a_rise_in_the_stream_needs_five_users_however_often_they_upload() {
    let server = Server::start();
    let catalogue = rusqlite::Connection::open(server.home.path().join("catalogue.db")).unwrap();
    catalogue.execute("INSERT INTO site_sightings VALUES ('upload', '', 20200101, '', '', 5000)", []).unwrap();
    let rising = || server.get(SITE, "/v1/trends?period=week")["rising"].take();
    for user in ["ann", "ann", "ann", "bob", "cy", "di", "ed"] {
        assert_eq!(rising(), json!([]));
        server.suggest(SITE, "rocket", &format!("user={user}&given=Zorblax"));
    }
    let rising = rising();
    for (tag, kind) in [("Zorblax", "tag"), ("rocket", "topic")] {
        let is_it = |found: &Value| found["tag"] == tag && found["kind"] == kind && found["count"].as_u64() <= Some(6);
        assert!(rising.as_array().unwrap().iter().any(is_it), "{rising}");
    }
}

#[test]
fn a_user_searches_only_their_own_uploads() {
    let server = Server::start();
    let [cat, rocket] = ["cat", "rocket"].map(|name| server.suggest(SITE, name, ""));
    server.feedback(&cat["handle"], "ann", &["Bella", "Zorblax Miller"], &[]);
    server.feedback(&rocket["handle"], "ann", &["launch"], &[]);
    let search = |query: &str| server.get(SITE, &format!("/v1/search?{query}"))["hits"].clone();
    assert_eq!(search("q=rocket&user=ann")[0]["picture"], rocket["picture"]);
    assert_eq!(search("q=bella&user=ann")[0]["picture"], cat["picture"]);
    assert_eq!(search("q=rocket&user=bob"), json!([]));
    assert_eq!(search("q=zorblax&user=ann")[0]["picture"], cat["picture"]);
    for (query, hits) in [("q=cat", 1), ("q=pizza", 0), ("q=pizza&min_confidence=0", 2)] {
        assert_eq!(search(&format!("{query}&user=ann")).as_array().unwrap().len(), hits, "{query}");
    }
}

#[test]
fn a_bare_name_in_feedback_means_the_only_tag_of_that_name() {
    let server = Server::start();
    let [cat, rocket] = ["cat", "rocket"].map(|name| server.suggest(SITE, name, ""));
    let accepted = |upload: &Value, user: &str, name: &str| {
        server.feedback(&upload["handle"], user, &[name], &[]);
        rerank(&server, &upload["handle"], user)["tags"][0]["hierarchy"].take()
    };
    let built_in = &cat["tags"].as_array().unwrap().iter().find(|tag| tag["tag"] == "cat").unwrap()["hierarchy"];
    assert!(built_in.as_array().unwrap().len() > 1);
    assert_eq!(&accepted(&cat, "ann", "cat"), built_in);

    server.feedback(&cat["handle"], "bob", &["Pets|Zorblax"], &[]);
    assert_eq!(accepted(&rocket, "bob", "Zorblax"), json!(["Pets", "Zorblax"]));
    assert_eq!(accepted(&rocket, "cy", "Zorblax"), json!(["Zorblax"]));
    server.feedback(&cat["handle"], "di", &["Pets|Zorblax", "Toys|Zorblax"], &[]);
    assert_eq!(accepted(&rocket, "di", "Zorblax"), json!(["Zorblax"]));
}

#[test]
fn a_young_stream_is_compared_with_its_first_half() {
    let server = Server::start();
    let catalogue = rusqlite::Connection::open(server.home.path().join("catalogue.db")).unwrap();
    let sql = "INSERT INTO site_sightings VALUES ('upload', '', ?, '', '', 1)";
    for day in 20200101..=20200110 {
        catalogue.execute(sql, [day]).unwrap();
    }
    let trends = server.get(SITE, "/v1/trends");
    assert!(trends["from"] == "2020-01-06" && trends["earlier_photos"] == 5, "{trends}");
    assert_eq!(server.get(SITE, "/v1/trends?period=30d")["photos"], 10);
    catalogue.execute(sql, [20190101]).unwrap();
    assert_eq!(server.get(SITE, "/v1/trends")["from"], "2019-12-12");
}

#[test]
#[ignore = "needs the text tower"]
fn a_model_file_keeps_each_users_tags_for_them_and_a_deletion_says_so() {
    let server = Server::with(|command, home| {
        let rows = [("cat", "Pets|Zorblax,ann"), ("coffee", "Quux,ann"), ("rocket", "launch,bob")];
        let rows = rows.map(|(name, rest)| format!("{},{rest}\n", example(name)));
        fs::write(home.join("photos.csv"), format!("path,tags,user_id\n{}", rows.concat())).unwrap();
        let trained =
            tagwright().args(["train", "photos.csv", "--output", "model"]).current_dir(home).output().unwrap();
        assert!(trained.status.success(), "{trained:?}");
        command.args(["--model", "model"]).env_remove("HF_HUB_OFFLINE");
    });
    let completes = |user: &str| has(&server.get(SITE, &format!("/v1/complete?prefix=zorb&user={user}")), "Zorblax");
    assert!(completes("ann") && !completes("bob"));
    assert!(server.log().contains("Add --fill"), "{}", server.log());
    assert_eq!(delete(&server, "ann"), json!({"photos": 0, "photos_in_model": 2}));
    assert_eq!(delete(&server, "zoe")["photos_in_model"], 0);
}

#[test]
#[ignore = "needs the text tower"]
fn a_search_knows_nothing_of_another_users_private_tag() {
    let server = Server::with(|command, _| _ = command.env_remove("HF_HUB_OFFLINE"));
    let [cat, coffee] = ["cat", "coffee"].map(|name| server.suggest(SITE, name, "")["handle"].take());
    server.feedback(&coffee, "bob", &["Zorblax party"], &[]);
    server.feedback(&cat, "bob", &["Quux"], &[]);
    server.feedback(&cat, "ann", &["Zorblax"], &[]);
    let ask = json!({"handle": coffee, "user": "ann", "min_confidence": 0});
    eventually(|| has(&server.post(SITE, "/v1/rerank", ask.clone()), "Zorblax"));
    let hits = server.get(SITE, "/v1/search?q=zorblax&user=bob&min_confidence=0")["hits"].take();
    assert_eq!(hits.as_array().unwrap().len(), 1, "{hits}");
}

#[test]
fn nothing_of_a_deleted_user_or_of_any_pixels_stays_on_disk() {
    let (server, cat) = (Server::start(), photo("cat"));
    let is_stored = |wanted: &[u8]| {
        let mut files =
            fs::read_dir(server.home.path()).unwrap().filter_map(|file| fs::read(file.unwrap().path()).ok());
        files.any(|bytes| bytes.windows(wanted.len()).any(|window| window == wanted))
    };
    server.feedback(&server.suggest(SITE, "cat", "user=annabel")["handle"], "annabel", &["Zorblax"], &[]);
    assert!(is_stored(b"Zorblax") && is_stored(b"annabel") && !is_stored(&cat[cat.len() / 2..][..32]));
    delete(&server, "annabel");
    assert!(!is_stored(b"Zorblax") && !is_stored(b"annabel"));
}

#[test]
#[ignore = "needs the text tower"]
fn a_tag_is_learned_for_other_photos_and_shared_by_five_users() {
    let server = Server::with(|command, _| _ = command.env_remove("HF_HUB_OFFLINE"));
    let cat = &server.suggest(SITE, "cat", "")["handle"];
    // The same scene as another picture.
    let again = server.send(SITE, "POST /v1/suggest", [photo("cat"), vec![0]].concat()).ok();
    let offers = |user: &str, tag: &str| {
        let ask = json!({"handle": again["handle"], "user": user, "min_confidence": 0, "explain": true});
        let answer = server.post(SITE, "/v1/rerank", ask);
        assert!(!answer.to_string().contains("annabel"));
        has(&answer, tag)
    };
    let relates = |user: &str| has(&server.get(SITE, &format!("/v1/related?given=Quux&user={user}")), "Zorblax");
    for user in ["annabel", "bob", "cy", "di", "ed"] {
        assert!(!offers("zoe", "Zorblax") && !relates("zoe") && offers("zoe", "cat"));
        server.feedback(cat, user, &["Zorblax", "Quux", "cat"], &[]);
        eventually(|| offers(user, "Zorblax"));
        assert!(relates(user));
    }
    assert!(offers("zoe", "Zorblax") && relates("zoe"));
    assert!(!has(&server.suggest(OWNER, "cat", "min_confidence=0"), "Zorblax"));

    delete(&server, "annabel");
    assert!(!offers("zoe", "Zorblax") && !offers("annabel", "Zorblax") && offers("bob", "Zorblax"));
}

#[test]
#[ignore = "needs the text tower"]
fn one_users_feedback_takes_no_tag_of_a_vocabulary_from_the_others() {
    let server = Server::with(|command, home| {
        fs::write(home.join("words.txt"), "cat\nrocket\n").unwrap();
        command.args(["--vocabulary", "words.txt"]).env_remove("HF_HUB_OFFLINE");
    });
    server.feedback(&server.suggest(SITE, "cat", "")["handle"], "ann", &["cat", "Zorblax"], &[]);
    eventually(|| has(&server.get(SITE, "/v1/related?given=cat&user=ann"), "Zorblax"));
    assert_eq!(names(&server.suggest(SITE, "cat", "user=bob")["tags"]), ["cat"]);
    assert_eq!(names(&server.suggest(SITE, "cat", "user=bob&min_confidence=0")["tags"]), ["cat", "rocket"]);
}
