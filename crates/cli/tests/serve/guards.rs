//! Tokens, other sites, bad input, and what the logs keep.

use super::*;

#[test]
fn every_documented_route_needs_the_right_token() {
    let server = Server::start();
    let document = server.get("", "/openapi.json");
    let paths = document["paths"].as_object().unwrap();
    assert!(paths.len() >= 19);
    for (path, methods) in paths.iter().filter(|(path, _)| *path != "/healthz") {
        for method in methods.as_object().unwrap().keys() {
            let line = format!("{} {}", method.to_uppercase(), path.replace(['{', '}'], ""));
            server.send("", &line, "").refuses(401, "Bearer");
            server.send("guess", &line, "").refuses(401, "wrong");
            assert_eq!(server.send(SITE, &line, "").status == 403, path.starts_with("/v1/library"), "{line}");
        }
    }
    assert_eq!(server.get("", "/healthz")["status"], "ok");
}

#[test]
fn the_link_carries_a_generated_token() {
    let servers = [(); 2].map(|()| Server::with(|command, _| _ = command.env_remove("TAGWRIGHT_TOKEN")));
    let [first, second] = servers.each_ref().map(|server| server.link.split_once("/#token=").unwrap().1);
    assert_eq!(servers[0].get(first, "/v1/library")["photos"], 0);
    servers[0].send(second, "GET /v1/library", "").refuses(401, "wrong");
}

#[test]
fn a_site_cannot_be_given_the_owners_token() {
    let home = TempDir::new().unwrap();
    let output = serve(home.path()).env("TAGWRIGHT_SITE_TOKEN", OWNER).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("must differ"));
}

#[test]
fn other_hosts_and_origins_are_refused_unless_admitted() {
    let server = Server::with(|command, _| _ = command.args(["--allow-host", "photos.example"]));
    let ask =
        |headers: &str| Answer::read(server.begin(format!("GET / HTTP/1.1\r\nConnection: close\r\n{headers}\r\n\r\n")));
    ask("Host: other.example").refuses(403, "--allow-host");
    ask("Host: localhost\r\nOrigin: https://other.example").refuses(403, "another site");
    let page = ask("Host: photos.example\r\nOrigin: https://photos.example");
    assert!(page.status == 200 && page.head.contains("content-type: text/html"));
    assert!(page.head.contains("content-security-policy: default-src 'none'") && !page.head.contains("unsafe"));
}

#[test]
fn every_refusal_is_json_with_its_cause() {
    let (server, cat) = (Server::start(), photo("cat"));
    let many_tags = format!("GET /v1/related?given={}", "a,".repeat(201));
    let long_name = format!("POST /v1/suggest?user={}", "a".repeat(501));
    let cases: [(&str, &[u8], u16, &str); 16] = [
        ("GET /nowhere", b"", 404, "/openapi.json"),
        ("GET /page/..%2FCargo.toml", b"", 404, "no such"),
        ("PUT /v1/suggest", b"", 405, "method"),
        ("POST /v1/suggest", b"", 422, "empty"),
        ("POST /v1/suggest", b"just some words, and no picture", 422, "not a photo"),
        ("POST /v1/suggest", &cat[..cat.len() / 10], 422, "cut off"),
        ("POST /v1/suggest?top=many", &cat, 400, "top"),
        ("POST /v1/suggest?min_confidence=NaN", &cat, 400, "from 0 to 1"),
        ("POST /v1/suggest?users=ann", &cat, 400, "unknown field"),
        ("POST /v1/suggest?user=", &cat, 400, "blank"),
        (&long_name, &cat, 400, "500 characters"),
        (&many_tags, b"", 400, "200 tags"),
        ("POST /v1/rerank", b"{", 400, "JSON"),
        ("POST /v1/rerank", br#"{"handle": "AAAA"}"#, 400, "handle"),
        ("GET /v1/trends?period=soon", b"", 400, "week, month, year"),
        ("GET /v1/library/photos/404", b"", 404, "photo"),
    ];
    for (line, body, status, cause) in cases {
        server.send(OWNER, line, body).refuses(status, cause);
    }
}

#[test]
fn logs_and_metrics_hold_no_token_and_nothing_that_a_user_wrote() {
    let server = Server::start();
    server.suggest(SITE, "cat", "user=secret-name&given=secret-tag");
    server.send(SITE, "DELETE /v1/users/secret-name", "").ok();
    server.send(OWNER, "SECRET /secret-path", "").refuses(404, "");
    let (metrics, log) = (server.send(SITE, "GET /metrics", "").text(), server.log());
    assert!(metrics.contains(r#"tagwright_requests_total{route="/v1/suggest",status="200"} 1"#), "{metrics}");
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["route"] == "/v1/users/{user}" && line["status"] == 200), "{log}");
    for secret in ["secret", "SECRET", OWNER, SITE] {
        assert!(!log.contains(secret) && !metrics.contains(secret), "{secret}");
    }
}
