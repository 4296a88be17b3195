//! Work on other threads, while the calling thread lets go of the GIL and listens for Ctrl-C.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use tagwright_tagger::{Progress, Workbench};
use tagwright_vision::{Event, KeptTower, Speed, Store};

use crate::error::Failure;

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);

/// On their way to Python's log. A tagger's store outlives the call that made it, so any call delivers them.
static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

static TEXT_TOWER: LazyLock<KeptTower> = LazyLock::new(KeptTower::default);

pub fn warn(message: impl ToString) {
    WARNINGS.lock().unwrap_or_else(PoisonError::into_inner).push(message.to_string());
}

enum News {
    /// The work has taken one item of its input.
    Hungry,
    Ended,
}

/// What the work has of its caller.
#[derive(Clone)]
pub struct Caller {
    news: mpsc::Sender<News>,
    has_given_up: Arc<AtomicBool>,
}

impl Caller {
    /// Asks for one more item of input.
    pub fn ask(&self) {
        let _ = self.news.send(News::Hungry);
    }

    /// The libraries cannot be cancelled, but they report often, and unwinding from a report ends them cleanly.
    fn stop_if_unwanted(&self) {
        if self.has_given_up.load(Ordering::Relaxed) {
            panic::resume_unwind(Box::new("interrupted"));
        }
    }

    /// The store of weights, which announces a download.
    pub fn store(&self) -> Result<Store, Failure> {
        let (caller, announced) = (self.clone(), Mutex::new(HashSet::new()));
        let listener = move |event: Event| {
            caller.stop_if_unwanted();
            match event {
                Event::Downloading { model, .. } if announced.lock().is_ok_and(|mut all| all.insert(model.name)) => {
                    warn(format_args!("Downloading the {} model, once", model.name));
                }
                Event::NotCached(error) => warn(error),
                _ => {}
            }
        };
        Ok(Store { listener: Arc::new(listener), ..Store::from_env()? })
    }

    /// The same, for work that encodes texts call after call. The process has one text tower, which stays loaded.
    pub fn store_keeping_text_tower(&self) -> Result<Store, Failure> {
        Ok(Store { text_tower: Some(TEXT_TOWER.clone()), ..self.store()? })
    }

    /// Does `work` on a bench whose problems go to the log.
    pub fn at_bench<T>(&self, speed: Speed, work: impl FnOnce(Workbench) -> Result<T, Failure>) -> Result<T, Failure> {
        let listener = |progress: Progress| {
            self.stop_if_unwanted();
            match progress {
                Progress::Counted { .. } | Progress::Starting(_) => {}
                Progress::Skipped { path, cause } => warn(format_args!("{}: {cause}", path.display())),
                Progress::Warning(warning) => warn(warning),
            }
        };
        work(Workbench { store: &self.store()?, speed, listener: &listener })
    }
}

/// Does `work` in a rayon pool of its own. A shared pool would have no threads after a fork.
pub fn run<T: Send + 'static>(
    py: Python,
    threads: NonZeroUsize,
    work: impl FnOnce(&Caller) -> Result<T, Failure> + Send + 'static,
) -> PyResult<T> {
    run_fed(py, threads, work, || Ok(()))
}

/// Like [`run`], and calls `feed` on this thread whenever the work asks for input.
pub fn run_fed<T: Send + 'static>(
    py: Python,
    threads: NonZeroUsize,
    work: impl FnOnce(&Caller) -> Result<T, Failure> + Send + 'static,
    feed: impl FnMut() -> PyResult<()>,
) -> PyResult<T> {
    let ((news, inbox), has_given_up) = (mpsc::channel(), Arc::new(AtomicBool::new(false)));
    let caller = Caller { news, has_given_up: has_given_up.clone() };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build().map_err(Failure::from)?;
    let worker = thread::Builder::new().spawn(move || {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| pool.install(|| work(&caller))));
        let _ = caller.news.send(News::Ended);
        outcome
    })?;
    attend(py, inbox, feed).inspect_err(|_| has_given_up.store(true, Ordering::Relaxed))?;
    Ok(worker.join().flatten().unwrap_or_else(|panic| panic::resume_unwind(panic))?)
}

fn attend(py: Python, inbox: mpsc::Receiver<News>, mut feed: impl FnMut() -> PyResult<()>) -> PyResult<()> {
    let inbox = Mutex::new(inbox);
    loop {
        let news = py.detach(|| inbox.lock().ok()?.recv_timeout(BETWEEN_SIGNAL_CHECKS).ok());
        let warnings = std::mem::take(&mut *WARNINGS.lock().unwrap_or_else(PoisonError::into_inner));
        for warning in warnings {
            py.import("logging")?.call_method1("getLogger", ("tagwright",))?.call_method1("warning", (warning,))?;
        }
        py.check_signals()?;
        match news {
            Some(News::Ended) => return Ok(()),
            Some(News::Hungry) => feed()?,
            None => {}
        }
    }
}
