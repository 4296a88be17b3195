//! Photos from Python, a few at a time.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::mpsc;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyIterator;
use tagwright_photo::{Found, Pixels, Stamper};
use tagwright_tagger::{Error, map_in_order};

use crate::error::Failure;
use crate::job;

#[derive(FromPyObject)]
pub enum Photo {
    Bytes(PyBackedBytes),
    /// Width, height and RGB.
    Pixels(u32, u32, PyBackedBytes),
    Path(PathBuf),
}

pub fn pixels(width: u32, height: u32, rgb: &[u8]) -> Result<Pixels, tagwright_photo::Error> {
    Pixels::from_rgb(width, height, rgb.to_vec())
}

/// What `work` makes of each photo, in order. Unless it is to `keep_going`, it ends with the first failure.
///
/// The iterator runs on the calling thread, just ahead of the work, so a generator's photos are never all in memory.
pub fn map<T: Send + 'static>(
    mut photos: Bound<PyIterator>,
    threads: NonZeroUsize,
    keep_going: bool,
    work: impl Fn(&Photo) -> Result<T, Error> + Send + Sync + 'static,
) -> PyResult<Vec<Result<T, Failure>>> {
    let (py, (sender, queue)) = (photos.py(), mpsc::channel());
    let mut sender = Some(sender);
    let feed = move || {
        if let Some(open) = &sender {
            match photos.next() {
                Some(photo) => drop(open.send(photo?.extract::<Photo>()?)),
                None => sender = None,
            }
        }
        Ok(())
    };
    let work_through = move |caller: &job::Caller| {
        (0..threads.get()).for_each(|_| caller.ask());
        let photos = queue.into_iter().inspect(|_| caller.ask()).enumerate();
        let work = |(number, photo): (usize, Photo)| {
            work(&photo).map_err(|error| match &photo {
                Photo::Path(path) => Failure::from(error).about(path.display()),
                _ => Failure::from(error).about(format_args!("photo {number}")),
            })
        };
        map_in_order(threads, photos, work, |outcomes| match keep_going {
            true => Ok(outcomes.collect()),
            false => outcomes.map(|outcome| outcome.map(Ok)).collect(),
        })?
    };
    job::run_fed(py, NonZeroUsize::MIN, work_through, feed)
}

/// Each result, or the exception in its place.
pub fn to_python<'py, T: IntoPyObject<'py>>(
    py: Python<'py>,
    outcomes: Vec<Result<T, Failure>>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let convert = |outcome: Result<T, Failure>| match outcome {
        Ok(done) => done.into_bound_py_any(py),
        Err(failure) => PyErr::from(failure).into_value(py).into_bound_py_any(py),
    };
    outcomes.into_iter().map(convert).collect()
}

/// The photos in a folder, and the paths in it that could not be looked at.
#[pyfunction]
pub fn walk(py: Python, folder: PathBuf) -> PyResult<Vec<std::ffi::OsString>> {
    let (mut found, mut paths) = (tagwright_photo::walk(&[folder]), Vec::new());
    while let Some(next) = py.detach(|| found.next()) {
        if let Found::Photo(path) | Found::Failed(path, _) = next {
            paths.push(path.into());
        }
        py.check_signals()?;
    }
    Ok(paths)
}

/// For each photo that can be looked at, a number that changes when its file or a sidecar does.
#[pyfunction]
pub fn stamps(py: Python, paths: Vec<PathBuf>) -> PyResult<Vec<Option<i64>>> {
    let mut order = Vec::from_iter(0..paths.len());
    // So that each folder is listed once.
    py.detach(|| order.sort_by_key(|&index| paths[index].parent()));
    let (mut stamper, mut stamps) = (Stamper::default(), vec![None; paths.len()]);
    for index in order {
        stamps[index] = py.detach(|| stamper.of(&paths[index])).ok().map(|stamp| stamp.hash.cast_signed());
        py.check_signals()?;
    }
    Ok(stamps)
}
