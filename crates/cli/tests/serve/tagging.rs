//! Suggestions, handles and words.

use super::*;

#[test]
fn suggestions_are_those_of_tag_from_a_body_or_a_form() {
    let server = Server::start();
    let wanted = printed(&["tag", &example("cat"), "--top", "5", "--given", "pet,sofa", "--explain"]);
    assert!(has(&wanted, "cat"));
    let query = "top=5&given=pet,sofa&explain";
    for token in [OWNER, SITE] {
        assert_eq!(server.suggest(token, "cat", query)["tags"], wanted["tags"]);
    }

    let send_form = |fields: &[&str]| {
        let part = |field: &&str| {
            let opening = format!("--edge\r\nContent-Disposition: form-data; name=\"{field}\"\r\n\r\n");
            [opening.into_bytes(), if *field == "user" { b"ann".to_vec() } else { photo("cat") }, "\r\n".into()]
                .concat()
        };
        let form = Vec::from_iter(fields.iter().flat_map(part).chain(*b"--edge--\r\n"));
        let kind = "Content-Type: multipart/form-data; boundary=edge\r\n";
        Answer::read(
            server.begin([head(SITE, &format!("POST /v1/suggest?{query}"), form.len(), kind).into(), form].concat()),
        )
    };
    assert_eq!(send_form(&["photo"]).ok()["tags"], wanted["tags"]);
    send_form(&["picture"]).refuses(400, "`photo`");
    send_form(&["user", "photo"]).refuses(400, "also has `user`");
    send_form(&["photo", "user"]).refuses(400, "also has `user`");
    send_form(&["photo", "photo"]).refuses(400, "also has `photo`");
}

#[test]
fn a_handle_works_on_another_replica_but_not_altered_or_with_another_token() {
    let (first, second) = (Server::start(), Server::start());
    let (plain, typed) = (first.suggest(SITE, "rocket", ""), first.suggest(SITE, "rocket", "given=rocket"));
    assert!(has(&plain, "rocket") && !has(&typed, "rocket"));
    let handle = plain["handle"].as_str().unwrap();
    let rerank = |token, handle: &str| {
        second.send(token, "POST /v1/rerank", json!({"handle": handle, "given": ["rocket"]}).to_string())
    };
    assert_eq!(rerank(SITE, handle).ok()["tags"], typed["tags"]);

    rerank(OWNER, handle).refuses(400, "handle");
    let mut altered = handle.to_owned();
    altered.replace_range(1000..1001, if &handle[1000..1001] == "A" { "B" } else { "A" });
    rerank(SITE, &altered).refuses(400, "handle");
}

#[test]
fn words_are_related_and_completed() {
    let server = Server::start();
    assert_eq!(server.get(SITE, "/v1/related?given=beach&top=4"), printed(&["related", "beach", "--top", "4"]));
    assert_eq!(server.get(SITE, "/v1/related?given=qwzx")["tags"], json!([]));
    let completed = server.get(SITE, "/v1/complete?prefix=BEAC&top=3");
    assert!(names(&completed["tags"])[0] == "beach" && names(&completed["tags"]).len() <= 3, "{completed}");
}

fn assert_same_embedding(served: &Value, printed: &Value) {
    let numbers = |answer: &Value| serde_json::from_value::<Vec<f64>>(answer["embedding"].clone()).unwrap();
    assert!(numbers(served).iter().zip(numbers(printed)).map(|(a, b)| a * b).sum::<f64>() > 0.9999);
    assert_eq!(served["space"], printed["space"]);
}

#[test]
fn a_photos_embedding_is_that_of_embed() {
    let served = Server::start().send(SITE, "POST /v1/embed", photo("cat")).ok();
    assert_same_embedding(&served, &printed(&["embed", &example("cat")]));
}

#[test]
#[ignore = "needs the text tower"]
fn a_texts_embedding_is_that_of_embed() {
    let wanted = printed(&["embed", "--text", "eine Katze"]);
    assert_same_embedding(&Server::start().get(SITE, "/v1/embed?text=eine+Katze"), &wanted);
}

#[test]
fn a_model_file_is_served() {
    let server = Server::with(|command, home| {
        let rows = ["cat", "coffee", "rocket", "astronaut"].map(|name| format!("{},salt;pepper\n", example(name)));
        fs::write(home.join("photos.csv"), format!("path,tags\n{}", rows.concat())).unwrap();
        let train = ["train", "photos.csv", "--method", "cooccurrence", "--output", "words.model"];
        assert!(tagwright().args(train).current_dir(home).output().unwrap().status.success());
        command.args(["--model", "words.model"]);
    });
    for token in [OWNER, SITE] {
        let handle = &server.suggest(token, "cat", "")["handle"];
        assert_eq!(
            names(&server.post(token, "/v1/rerank", json!({"handle": handle, "given": ["salt"]}))["tags"]),
            ["pepper"]
        );
        assert_eq!(names(&server.get(token, "/v1/related?given=pepper")["tags"]), ["salt"]);
    }
    assert_eq!(names(&server.get(SITE, "/v1/complete?prefix=pe")["tags"]), ["pepper"]);
    server.send(SITE, "POST /v1/embed", photo("cat")).refuses(409, "`learned`");
}
