//! `tagwright._native`. The package in `python/` gives it a signature that Python programmers expect.

mod arguments;
mod catalog;
mod embedding;
mod error;
mod job;
mod photos;
mod tagging;
mod training;

#[pyo3::pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        arguments::Request,
        catalog::Catalog,
        embedding::{Encoder, embed_text},
        photos::{stamps, walk},
        tagging::{Tagger, read_vocabulary, related},
        training::{Model, Training, columns, evaluate, train},
    };

    #[pymodule_export]
    const SPACE: &str = tagwright_vision::SPACE;
    #[pymodule_export]
    const DIMENSIONS: usize = tagwright_vision::DIMENSIONS;
    #[pymodule_export]
    const TEST_SHARE: f64 = tagwright_tagger::Split::TEST_SHARE;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs a command line, the program's name first, and gives its exit status.
    #[pyfunction]
    fn run(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| tagwright::run(arguments))
    }
}
