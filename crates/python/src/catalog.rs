//! Searching a catalogue.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use tagwright_library::{Filter, Library, Query, Sought};

use crate::arguments::{Request, all_cores};
use crate::error::Failure;
use crate::job;

#[pyclass(frozen, module = "tagwright._native")]
pub struct Catalog(Arc<Library>);

#[pymethods]
impl Catalog {
    #[new]
    fn new(py: Python, path: Option<PathBuf>) -> PyResult<Self> {
        job::run(py, all_cores(), move |caller| {
            let path = path.map_or_else(Library::default_path, Ok).map_err(Failure::of_library)?;
            Ok(Self(Library::open(&path, &caller.store_keeping_text_tower()?).map_err(Failure::of_library)?.into()))
        })
    }

    /// The request's given tags are those that a photo must have.
    fn search(
        &self,
        py: Python,
        words: Option<String>,
        like: Option<PathBuf>,
        request: &Request,
        filter: (Option<String>, Option<String>, Option<String>),
    ) -> PyResult<Vec<(OsString, f32)>> {
        let sought = match (words, like) {
            (Some(words), None) => Sought::Words(words),
            (None, Some(photo)) => Sought::LikeFile(photo),
            (None, None) => Sought::Everything,
            (Some(_), Some(_)) => return Err(PyValueError::new_err("give words or a photo to search for, not both")),
        };
        let ((date, place, camera), Request(request), library) = (filter, request, self.0.clone());
        let date = date.map(|date| date.parse()).transpose().map_err(Failure::of_library)?;
        let filter = Filter { tags: request.given.clone(), date, place, camera, ..Filter::default() };
        let query = Query { sought, filter, min_confidence: request.min_confidence, skip: 0, top: request.top };
        job::run(py, all_cores(), move |_| {
            let hits = library.search(&query).map_err(Failure::of_library)?.hits;
            Ok(hits.into_iter().map(|hit| (hit.path.into(), hit.score)).collect())
        })
    }
}
