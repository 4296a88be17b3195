//! Python's arguments, checked.

use std::num::NonZeroUsize;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use tagwright_photo::Keyword;
use tagwright_tagger::Circumstances;
use tagwright_vision::Speed;

const MOST_THREADS: usize = 1024;

/// Which tags to suggest.
#[pyclass(frozen, module = "tagwright._native")]
pub struct Request(pub tagwright_tagger::Request);

#[pymethods]
impl Request {
    #[new]
    fn new(
        top: Option<i64>,
        min_confidence: Option<f32>,
        given: Vec<String>,
        block: Vec<String>,
        user: Option<String>,
        explain: bool,
    ) -> PyResult<Self> {
        let top = top.map(usize::try_from).transpose().map_err(|_| PyValueError::new_err("top cannot be negative"))?;
        if min_confidence.is_some_and(|least| !(0.0..=1.0).contains(&least)) {
            return Err(PyValueError::new_err("min_confidence must be from 0 to 1, such as 0.8"));
        }
        let (given, blocked) = (keywords(&given), keywords(&block));
        let circumstances = Circumstances { user, ..Default::default() };
        let usual = tagwright_tagger::Request::default();
        let request =
            tagwright_tagger::Request { top, min_confidence, given, blocked, circumstances, explain, ..usual };
        request.check_given().map_err(|excess| PyValueError::new_err(format!("you gave {excess}")))?;
        Ok(Self(request))
    }
}

pub fn keywords(tags: &[String]) -> Vec<Keyword> {
    tags.iter().filter_map(|tag| Keyword::parse(tag)).collect()
}

pub fn all_cores() -> NonZeroUsize {
    std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

pub fn thread_count(asked: Option<i64>) -> PyResult<NonZeroUsize> {
    let Some(asked) = asked else { return Ok(all_cores()) };
    let count = usize::try_from(asked).ok().filter(|&count| count <= MOST_THREADS).and_then(NonZeroUsize::new);
    count.ok_or_else(|| PyValueError::new_err(format!("threads must be from 1 to {MOST_THREADS}")))
}

pub fn speed_named(name: &str) -> PyResult<Speed> {
    choose("speed", name, &Speed::ALL.map(|speed| (speed.name(), speed)))
}

/// The one of `choices` that has this name.
pub fn choose<T: Copy>(argument: &str, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().map(|choice| choice.0)).join(", ");
        PyValueError::new_err(format!("{argument} must be one of {names}, not {name:?}"))
    })
}
