//! Worker threads behind a bounded queue.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};

use rayon::{ThreadPoolBuildError, ThreadPoolBuilder};
use tokio::sync::{Semaphore, oneshot};
use tokio::time::timeout;

use crate::http::problem::Problem;
use crate::limits;

type Work = Box<dyn FnOnce() + Send>;

/// Each kind of work has a queue of its own, so that quick work never waits behind slow.
pub struct Queue {
    pub name: &'static str,
    capacity: usize,
    places: Arc<Semaphore>,
    sender: mpsc::Sender<Work>,
}

impl Queue {
    /// Each worker has a rayon pool of `threads_each`. They end when the queue is dropped.
    pub fn new(
        name: &'static str,
        workers: usize,
        threads_each: usize,
        waiting: usize,
    ) -> Result<Self, ThreadPoolBuildError> {
        let (sender, receiver) = mpsc::channel::<Work>();
        let receiver = Arc::new(Mutex::new(receiver));
        for _ in 0..workers {
            let receiver = receiver.clone();
            let next = move || receiver.lock().ok()?.recv().ok();
            let pool = ThreadPoolBuilder::new().num_threads(threads_each).thread_name(move |_| name.into()).build()?;
            std::thread::spawn(move || std::iter::from_fn(next).for_each(|work| pool.install(work)));
        }
        let capacity = workers + waiting;
        Ok(Self { name, capacity, places: Arc::new(Semaphore::new(capacity)), sender })
    }

    /// How many requests wait or are being worked on.
    pub fn length(&self) -> usize {
        self.capacity - self.places.available_permits()
    }

    /// Refuses early what would probably be refused later. It holds no place.
    pub fn check_room(&self) -> Result<(), Problem> {
        if self.length() < self.capacity { Ok(()) } else { Err(Problem::busy()) }
    }

    /// Has a worker do this, unless the queue is full, the wait is too long or the caller leaves before its turn.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let place = self.places.clone().try_acquire_owned().map_err(|_| Problem::busy())?;
        let ((start, started), (answer, answered)) = (oneshot::channel(), oneshot::channel());
        let work = move || {
            let outcome = if start.send(()).is_err() {
                Err(Problem::busy())
            } else {
                catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Problem::internal("a worker panicked")))
            };
            drop(place);
            let _ = answer.send(outcome);
        };
        self.sender.send(Box::new(work)).map_err(Problem::internal)?;
        timeout(limits::QUEUE_TIME, started).await.map_err(|_| Problem::busy())?.map_err(Problem::internal)?;
        answered.await.map_err(Problem::internal)?
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::task::{Context, Waker};

    use super::*;

    #[tokio::test]
    async fn a_full_queue_refuses_and_abandoned_work_is_skipped() {
        static WAS_DONE: AtomicBool = AtomicBool::new(false);
        let (queue, (release, released)) = (Queue::new("test", 1, 1, 1).unwrap(), mpsc::channel());
        let mut first = Box::pin(queue.run(move || Ok(released.recv().unwrap())));
        let mut abandoned = Box::pin(queue.run(|| Ok(WAS_DONE.swap(true, Ordering::SeqCst))));
        let context = &mut Context::from_waker(Waker::noop());
        assert!(first.as_mut().poll(context).is_pending() && abandoned.as_mut().poll(context).is_pending());
        assert!(queue.check_room().is_err() && queue.run(|| Ok(())).await.is_err());

        drop(abandoned);
        release.send(7).unwrap();
        assert_eq!(first.await.unwrap(), 7);
        assert!(!queue.run(|| Ok(WAS_DONE.load(Ordering::SeqCst))).await.unwrap());
    }

    #[tokio::test]
    async fn a_worker_outlives_a_panic() {
        let queue = Queue::new("test", 1, 1, 0).unwrap();
        assert!(queue.run::<()>(|| panic!("on purpose")).await.is_err());
        assert_eq!(queue.run(|| Ok(7)).await.unwrap(), 7);
    }
}
