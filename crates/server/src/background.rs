//! What goes on between requests.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use crate::Error;
use crate::http::problem::Problem;
use crate::queue::Queue;
use crate::service::Service;

/// What a crash may cost of the stream of uploads, and how soon another process's feedback is noticed.
const PERIOD: Duration = Duration::from_secs(5);
/// Lets a stream of feedback be learned in batches.
const REST: Duration = Duration::from_secs(1);
/// How often the library's model is saved, at most. What was not is learned again.
const UPKEEP: Duration = Duration::from_secs(60);
const AFTER_FAILURE: Duration = Duration::from_secs(60);

pub type Stop = Pin<Box<dyn Future<Output = ()>>>;

pub fn start(service: &Arc<Service>) -> Result<(), Error> {
    tokio::spawn(keep_learning(service.clone(), Queue::new("learning", 1, 1, 0)?));
    tokio::spawn(keep_up(service.clone(), Queue::new("upkeep", 1, 1, 0)?));
    tokio::spawn(keep_saving(service.clone()));
    if !service.folders.is_empty() {
        service.clone().start_scan().expect("no request has come that could have begun a job");
    }
    Ok(())
}

async fn keep_learning(service: Arc<Service>, queue: Queue) {
    loop {
        let shared = service.clone();
        let outcome = queue.run(move || shared.site.learn().map_err(log("cannot learn from feedback"))).await;
        sleep(REST).await;
        let _ = timeout(if outcome.is_ok() { PERIOD } else { AFTER_FAILURE }, service.news.notified()).await;
    }
}

async fn keep_up(service: Arc<Service>, queue: Queue) {
    loop {
        sleep(UPKEEP).await;
        let library = service.library.clone();
        let _ = queue.run(move || library.keep_up().map_err(log("cannot keep what the library has learned"))).await;
    }
}

async fn keep_saving(service: Arc<Service>) {
    loop {
        sleep(PERIOD).await;
        let save = |service: &Service| service.site.save_stream().map_err(log("cannot store the stream of uploads"));
        let _ = service.clone().run(|queues| &queues.site, save).await;
    }
}

fn log(what: &str) -> impl FnOnce(tagwright_library::Error) -> Problem {
    move |error| Problem::internal(format_args!("{what}: {error}"))
}

/// Ctrl-C, or what a service manager sends. It listens from now on, not from its first poll.
pub fn stop_signal() -> io::Result<Stop> {
    #[cfg(unix)]
    let (mut interrupt, mut end) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let (mut interrupt, mut end) = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?);
    Ok(Box::pin(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = end.recv() => {}
        }
    }))
}
