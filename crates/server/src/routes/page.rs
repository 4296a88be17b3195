//! The review page, whose files are part of the program.

use std::sync::LazyLock;

use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse};
use include_dir::{Dir, include_dir};

use crate::http::extract::Path;
use crate::http::problem::Problem;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/page");

/// It names every module, or a browser would learn of each only from the one that imports it.
static INDEX: LazyLock<String> = LazyLock::new(|| {
    let modules = FILES.files().map(|file| file.path()).filter(|name| name.extension() == Some("js".as_ref()));
    let links = modules.map(|name| format!(r#"<link rel="modulepreload" href="/page/{}" />"#, name.display()));
    include_str!("../../page/index.html").replace("</head>", &(String::from_iter(links) + "</head>"))
});

pub async fn index() -> Html<&'static str> {
    Html(&INDEX)
}

pub async fn file(Path(name): Path<String>) -> Result<impl IntoResponse, Problem> {
    let kind = match name.rsplit('.').next() {
        Some("js") => Some("text/javascript; charset=utf-8"),
        Some("css") => Some("text/css; charset=utf-8"),
        Some("svg") => Some("image/svg+xml"),
        _ => None,
    };
    let (kind, file) =
        kind.zip(FILES.get_file(&name)).ok_or_else(|| Problem::not_found("the page has no such file"))?;
    Ok(([(CONTENT_TYPE, kind)], file.contents()))
}
