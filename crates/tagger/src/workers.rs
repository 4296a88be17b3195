//! One photo per core, with results in input order.

use std::num::NonZeroUsize;
use std::sync::{Mutex, mpsc};

use rayon::{ThreadPoolBuildError, ThreadPoolBuilder};

/// How far each worker may run ahead of a slow item or a slow consumer.
const LOOK_AHEAD: usize = 32;

/// Does `work` on every item with `threads` threads, and hands the results to `consume` as an iterator, in order.
///
/// Each worker has a rayon pool of its own. With fewer items than threads the pools are larger, so
/// that a single photo gets every core. Work stops when `consume` returns.
pub fn map_in_order<Item: Send, Done: Send, Outcome>(
    threads: NonZeroUsize,
    mut items: impl Iterator<Item = Item> + Send,
    work: impl Fn(Item) -> Done + Sync,
    consume: impl FnOnce(&mut dyn Iterator<Item = Done>) -> Outcome,
) -> Result<Outcome, ThreadPoolBuildError> {
    let first: Vec<_> = items.by_ref().take(threads.get()).collect();
    let workers = first.len();
    let pool = |_| ThreadPoolBuilder::new().num_threads(threads.get() / workers).build();
    let pools = (0..workers).map(pool).collect::<Result<Vec<_>, _>>()?;
    let items = Mutex::new(first.into_iter().chain(items));

    Ok(std::thread::scope(|scope| {
        let (tickets, queue) = mpsc::sync_channel(LOOK_AHEAD * workers);
        for pool in &pools {
            let (tickets, items, work) = (tickets.clone(), &items, &work);
            // An item and its place in the queue are taken under one lock.
            let take = move || {
                let mut items = items.lock().ok()?;
                let (item, (answer, ticket)) = (items.next()?, mpsc::sync_channel(1));
                tickets.send(ticket).ok().map(|()| (item, answer))
            };
            scope.spawn(move || {
                pool.install(|| {
                    while let Some((item, answer)) = take() {
                        // Nobody listens once the consumer has stopped.
                        let _ = answer.send(work(item));
                    }
                });
            });
        }
        drop(tickets);
        consume(&mut queue.into_iter().map_while(|ticket| ticket.recv().ok()))
    }))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::time::Duration;

    use super::*;

    const FOUR: NonZeroUsize = NonZeroUsize::new(4).unwrap();

    #[test]
    fn results_keep_input_order_however_long_each_takes() {
        for count in [0, 1, 3, 200] {
            let work = |item: u64| {
                std::thread::sleep(Duration::from_micros(item * 37 % 11 * 100));
                2 * item
            };
            let results: Vec<_> = map_in_order(FOUR, 0..count, work, |results| results.collect()).unwrap();
            assert_eq!(results, (0..count).map(|item| 2 * item).collect::<Vec<_>>());
        }
    }

    #[test]
    fn work_stops_soon_after_the_consumer_does() {
        let started = AtomicUsize::new(0);
        let work = |_| started.fetch_add(1, Ordering::Relaxed);
        assert_eq!(map_in_order(FOUR, 0..1_000_000, work, |results| results.take(5).count()).unwrap(), 5);
        assert!(started.into_inner() <= 5 + 4 * LOOK_AHEAD + 4);
    }

    #[test]
    fn few_items_share_out_all_threads() {
        for (items, threads_each) in [(1, 4), (2, 2), (9, 1)] {
            let threads = map_in_order(FOUR, 0..items, |_| rayon::current_num_threads(), |results| results.max());
            assert_eq!(threads.unwrap(), Some(threads_each));
        }
    }
}
