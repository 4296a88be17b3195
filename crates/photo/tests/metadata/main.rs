//! Metadata and file structure, on files that are put together here byte by byte.

mod build;
mod damage;
mod fields;
mod formats;
mod keywords;
mod raw;
mod sidecars;
mod syntax;

use std::io::Cursor;

use tagwright_photo::container::Container;
use tagwright_photo::metadata::Metadata;

fn container(file: &[u8]) -> Container {
    Container::read(Cursor::new(file)).unwrap()
}

fn metadata(file: &[u8]) -> Metadata {
    Metadata::embedded(&container(file))
}

/// The metadata of a JPEG with these XMP properties.
fn from_xmp(properties: &str) -> Metadata {
    metadata(&build::jpeg(&[build::xmp_segment(&build::xmp(properties))]))
}

/// Each keyword with its parents.
fn paths(metadata: &Metadata) -> Vec<String> {
    metadata.keywords.iter().map(|found| found.keyword.to_string()).collect()
}

fn problems(metadata: &Metadata) -> Vec<String> {
    metadata.problems.iter().map(ToString::to_string).collect()
}

fn shown(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
