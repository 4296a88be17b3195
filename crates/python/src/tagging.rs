//! Tags for photos, and for other tags.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyIterator;
use tagwright_photo::Keyword;
use tagwright_tagger::report::some_of;
use tagwright_tagger::{Candidates, Features, Suggestion, Tag, Vocabulary, related_in_meaning};

use crate::arguments::{Request, all_cores, speed_named, thread_count};
use crate::error::Failure;
use crate::job;
use crate::photos::{self, Photo};
use crate::training::Model;

/// A vocabulary's [`Tag`] in a form that can be pickled.
type Entry = (String, Vec<String>, Option<String>, bool);
/// Levels, confidence and reasons.
type Suggested = (Vec<String>, f32, Vec<String>);

#[pyclass(frozen, module = "tagwright._native")]
pub struct Tagger(Arc<tagwright_tagger::Tagger>);

#[pymethods]
impl Tagger {
    #[new]
    fn new(py: Python, model: Option<&Model>, entries: Option<Vec<Entry>>, speed: &str, fill: bool) -> PyResult<Self> {
        let (model, speed) = (model.map(|model| model.0.clone()), speed_named(speed)?);
        let candidates = Candidates { model, vocabulary: entries.map(vocabulary).transpose()?, fill };
        job::run(py, all_cores(), move |caller| {
            let tagger = tagwright_tagger::Tagger::load(&caller.store()?, speed, candidates)?;
            warn_of_unknown(tagger.recommender().unscored());
            Ok(Self(tagger.into()))
        })
    }

    fn tag<'py>(
        &self,
        photos: Bound<'py, PyIterator>,
        request: &Request,
        threads: Option<i64>,
        keep_going: bool,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (py, tagger, request) = (photos.py(), self.0.clone(), request.0.clone());
        let tag = move |photo: &Photo| {
            let tags = match photo {
                Photo::Path(path) => tagger.tag(path, &request),
                Photo::Bytes(bytes) => tagger.tag_bytes(bytes, &request),
                Photo::Pixels(width, height, rgb) => {
                    tagger.tag_pixels(&photos::pixels(*width, *height, rgb)?, &request)
                }
            };
            tags.map(suggested)
        };
        photos::to_python(py, photos::map(photos, thread_count(threads)?, keep_going, tag)?)
    }

    fn describe<'py>(
        &self,
        photos: Bound<'py, PyIterator>,
        request: &Request,
        threads: Option<i64>,
        keep_going: bool,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (py, tagger, request) = (photos.py(), self.0.clone(), request.0.clone());
        let describe = move |photo: &Photo| {
            let seen = match photo {
                Photo::Path(path) => tagger.look_at(path)?,
                Photo::Bytes(bytes) => tagger.look(bytes)?,
                Photo::Pixels(..) => return Err(tagwright_photo::Error::NotAFile.into()),
            };
            let vector = match &seen.features {
                Features::Evidence(evidence) => Some(bytemuck::bytes_of(&evidence.vectors().whole).to_vec()),
                _ => None,
            };
            Ok((seen.id.to_string(), suggested(tagger.tag_seen(&seen, &request)?), vector))
        };
        photos::to_python(py, photos::map(photos, thread_count(threads)?, keep_going, describe)?)
    }
}

#[pyfunction]
pub fn related(py: Python, request: &Request, model: Option<&Model>) -> PyResult<Vec<Suggested>> {
    let (request, model) = (request.0.clone(), model.map(|model| model.0.clone()));
    if request.given.is_empty() {
        return Err(PyValueError::new_err("give at least one tag"));
    }
    job::run(py, all_cores(), move |caller| {
        let Some(model) = model else { return Ok(suggested(related_in_meaning(&caller.store()?, &request)?)) };
        warn_of_unknown(model.unused(&request));
        Ok(suggested(model.related(&request)?))
    })
}

#[pyfunction]
pub fn read_vocabulary(py: Python, path: PathBuf) -> PyResult<Vec<Entry>> {
    let vocabulary = py.detach(|| Vocabulary::read(&path)).map_err(Failure::from)?;
    let entry = |tag: Tag| (tag.keyword.to_string(), tag.synonyms, tag.description, tag.only_when_sure);
    Ok(vocabulary.tags().iter().cloned().map(entry).collect())
}

fn vocabulary(entries: Vec<Entry>) -> PyResult<Vocabulary> {
    let (mut seen, tag) = (HashSet::new(), |(path, synonyms, description, only_when_sure): Entry| {
        Some(Tag { keyword: Keyword::parse(&path)?, synonyms, description, only_when_sure, parent: None })
    });
    let tags = Vec::from_iter(entries.into_iter().filter_map(tag).filter(|tag| seen.insert(tag.keyword.identity())));
    Vocabulary::checked(tags).map_err(|cause| PyValueError::new_err(format!("cannot use the vocabulary: {cause}")))
}

fn suggested(tags: Vec<Suggestion>) -> Vec<Suggested> {
    tags.into_iter().map(|tag| (tag.keyword.levels().into(), tag.confidence, tag.reasons)).collect()
}

fn warn_of_unknown<'a>(tags: impl IntoIterator<Item = &'a Keyword>) {
    let names = some_of(tags);
    if !names.is_empty() {
        job::warn(format_args!("the model does not know {names}"));
    }
}
