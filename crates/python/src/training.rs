//! Models: their training, their scores and their files.

use std::path::PathBuf;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyDict;
use tagwright_tagger::{Entrant, Evaluation, Example, LabelSet, Protocol, Row, Settings, Source};

use crate::arguments::{Request, all_cores, choose, keywords, speed_named, thread_count};
use crate::error::Failure;
use crate::job;

const LABELS: [(&str, LabelSet); 3] =
    [("potential", LabelSet::Potential), ("relevant", LabelSet::Relevant), ("user", LabelSet::User)];

/// A trained method. It holds no paths, and can be pickled.
#[pyclass(frozen, module = "tagwright")]
pub struct Model(pub tagwright_tagger::Model);

#[pymethods]
impl Model {
    /// The model whose file has this content.
    #[new]
    fn new(py: Python, content: &Bound<PyAny>) -> PyResult<Self> {
        let misused = |_| PyTypeError::new_err("Model() takes a file's bytes. Read a file with Model.load(path)");
        let content = content.extract::<PyBackedBytes>().map_err(misused)?;
        let unusable = |cause| Failure::value(cause).about("cannot use the model");
        job::run(py, all_cores(), move |_| tagwright_tagger::Model::from_bytes(&content).map(Self).map_err(unusable))
    }

    /// Reads a model file.
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        job::run(py, all_cores(), move |_| Ok(Self(tagwright_tagger::Model::load(&path)?)))
    }

    /// Writes a model file, which appears only once it is whole.
    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        Ok(py.detach(|| self.0.save(&path)).map_err(Failure::from)?)
    }

    /// The name of its method.
    #[getter]
    fn method(&self) -> &'static str {
        self.0.settings().method()
    }

    /// The settings that it was trained with, by name.
    #[getter]
    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (settings, json) = (PyDict::new(py), py.import("json")?);
        for (name, text) in self.0.settings().list() {
            match json.call_method1("loads", (&text,)) {
                Ok(value) => settings.set_item(name, value)?,
                Err(_) => settings.set_item(name, text)?,
            }
        }
        Ok(settings)
    }

    /// The tags of its training photos, each with their number, the commonest first.
    #[getter]
    fn tags(&self) -> Vec<(String, usize)> {
        self.0.training_tags().clone().into()
    }

    fn __getnewargs__(&self, py: Python) -> PyResult<(Vec<u8>,)> {
        let mut content = Vec::new();
        py.detach(|| self.0.write(&mut content))?;
        Ok((content,))
    }

    fn __repr__(&self) -> String {
        format!("<tagwright.Model: {}, {} tags>", self.method(), self.0.training_tags().len())
    }
}

/// A method and its settings.
#[pyclass(frozen, module = "tagwright._native")]
pub struct Training(tagwright_tagger::Training);

#[pymethods]
impl Training {
    #[new]
    fn new(method: &str, changes: Vec<(String, String)>, seed: u64, words: Option<PathBuf>) -> PyResult<Self> {
        let defaults = choose("method", method, &Settings::all().map(|settings| (settings.method(), settings)))?;
        defaults.check_material(words.is_some(), false).map_err(Failure::from)?;
        let settings =
            changes.iter().try_fold(defaults.seeded(seed), |settings, (name, text)| settings.set(name, text));
        Ok(Self(tagwright_tagger::Training { words, ..settings.map_err(Failure::from)?.into() }))
    }
}

#[derive(FromPyObject)]
pub enum ModelOrTraining {
    Model(Py<Model>),
    Training(Py<Training>),
}

/// The fields of a [`Row`].
type Cells = (PathBuf, String, String, String, String, String, String);

#[derive(FromPyObject)]
pub enum PathOrRows {
    Path(PathBuf),
    Rows(Vec<Cells>),
}

impl PathOrRows {
    fn source(self, labels: Option<&str>, usual: LabelSet) -> PyResult<Source> {
        let asked = labels.map(|name| choose("labels", name, &LABELS)).transpose()?;
        let row = |(path, tags, rejected, user, time, latitude, longitude)| Row {
            path,
            tags,
            rejected,
            user,
            time,
            latitude,
            longitude,
        };
        let source = match self {
            Self::Path(path) => Source::at(&path, asked.unwrap_or(usual)),
            Self::Rows(rows) => Source::Table(rows.into_iter().map(row).collect()),
        };
        if asked.is_some() && !matches!(source, Source::Mirflickr(..)) {
            return Err(PyValueError::new_err("labels is for a MIRFLICKR folder, which has meta/tags in it"));
        }
        Ok(source)
    }
}

/// Which of a table's titles are a manifest's columns. The others are logged with the work that follows.
#[pyfunction]
pub fn columns(titles: Vec<String>) -> PyResult<Vec<Option<String>>> {
    let found = Row::columns(titles, job::warn);
    found.map(Vec::from).map_err(|cause| PyValueError::new_err(format!("cannot use the table: {cause}")))
}

/// Trains a method, or updates a model.
#[pyfunction]
pub fn train(
    py: Python,
    source: PathOrRows,
    labels: Option<&str>,
    start: ModelOrTraining,
    block: Vec<String>,
    speed: &str,
    threads: Option<i64>,
) -> PyResult<Model> {
    let usual = match &start {
        ModelOrTraining::Model(model) => model.get().0.settings().labels(),
        ModelOrTraining::Training(training) => training.get().0.settings.labels(),
    };
    let (source, speed) = (source.source(labels, usual)?, speed_named(speed)?);
    job::run(py, thread_count(threads)?, move |caller| {
        caller.at_bench(speed, |bench| {
            let mut examples = source.read(bench)?;
            Example::block(&mut examples, &keywords(&block));
            let (model, _) = match &start {
                ModelOrTraining::Model(model) => model.get().0.updated(&examples, bench)?,
                ModelOrTraining::Training(how) => tagwright_tagger::Model::train(&examples, &how.get().0, bench)?,
            };
            Ok(Model(model))
        })
    })
}

/// The figures, as JSON. The last part of `protocol` is a file for the predictions.
#[pyfunction]
pub fn evaluate(
    py: Python,
    source: PathOrRows,
    labels: Option<&str>,
    entrant: Option<ModelOrTraining>,
    protocol: (Py<Request>, bool, u64, f64, Option<PathBuf>),
    speed: &str,
    threads: Option<i64>,
) -> PyResult<String> {
    let (request, completion, seed, test_share, predictions) = protocol;
    let protocol = Protocol { request: request.get().0.clone(), completion, seed };
    let entrant = match entrant {
        Some(ModelOrTraining::Model(model)) => Entrant::Model(model.get().0.clone()),
        Some(ModelOrTraining::Training(training)) => Entrant::Method { training: training.get().0.clone(), test_share },
        None => Entrant::Untrained,
    };
    let (source, speed) = (source.source(labels, entrant.labels())?, speed_named(speed)?);
    job::run(py, thread_count(threads)?, move |caller| {
        let evaluation = caller.at_bench(speed, |bench| Ok(Evaluation::of(entrant, &source, &protocol, bench)?))?;
        predictions.iter().try_for_each(|path| evaluation.save_predictions(path))?;
        serde_json::to_string(&evaluation).map_err(Failure::value)
    })
}
