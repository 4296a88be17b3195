//! Vectors, as bytes for NumPy to view.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyIterator};
use tagwright_tagger::PhotoEncoder;
use tagwright_vision::{InstructionSet, TextEncoder};

use crate::arguments::{all_cores, speed_named, thread_count};
use crate::job;
use crate::photos::{self, Photo};

#[pyclass(frozen, module = "tagwright._native")]
pub struct Encoder(Arc<PhotoEncoder>);

#[pymethods]
impl Encoder {
    #[new]
    fn new(py: Python, speed: &str) -> PyResult<Self> {
        let speed = speed_named(speed)?;
        job::run(py, all_cores(), move |caller| Ok(Self(PhotoEncoder::load(&caller.store()?, speed)?.into())))
    }

    fn embed<'py>(&self, photos: Bound<'py, PyIterator>, threads: Option<i64>) -> PyResult<Bound<'py, PyByteArray>> {
        let (py, encoder) = (photos.py(), self.0.clone());
        let vectors = photos::map(photos, thread_count(threads)?, false, move |photo| {
            let vectors = match photo {
                Photo::Path(path) => encoder.read(path),
                Photo::Bytes(bytes) => encoder.decode(bytes),
                Photo::Pixels(width, height, rgb) => encoder.encode_pixels(&photos::pixels(*width, *height, rgb)?),
            };
            Ok(vectors?.whole)
        })?;
        let vectors = vectors.into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(PyByteArray::new(py, bytemuck::cast_slice(&vectors)))
    }
}

#[pyfunction]
pub fn embed_text(py: Python<'_>, texts: Vec<String>, threads: Option<i64>) -> PyResult<Bound<'_, PyByteArray>> {
    let vectors = job::run(py, thread_count(threads)?, move |caller| {
        Ok(TextEncoder::new(&caller.store_keeping_text_tower()?, InstructionSet::from_env()?).encode(&texts)?)
    })?;
    Ok(PyByteArray::new(py, bytemuck::cast_slice(&vectors)))
}
