//! Limits on one picture, and the memory that all threads' decoders share.

use std::sync::{Condvar, Mutex, PoisonError};

use super::raster::Size;
use crate::Error;

const MEGA: u64 = 1_000_000;
const MAX_FILE_MEGABYTES: u64 = 8_000;
const MAX_MEGAPIXELS: u64 = 1_000;
const MAX_SIDE: u64 = 250_000;
/// The most that decoding one picture may take. With the encoder, that stays under 2 GB.
const MAX_MEMORY_MEGABYTES: u64 = 1_200;

static SHARED: Budget = Budget::new(256 * MEGA);

pub(crate) fn check_file(bytes: u64) -> Result<(), Error> {
    within(bytes.div_ceil(MEGA), MAX_FILE_MEGABYTES, "MB")
}

pub(super) fn check_size(size: Size) -> Result<(), Error> {
    if size.area() == 0 {
        return Err(Error::NoPixels);
    }
    within(size.area().div_ceil(MEGA), MAX_MEGAPIXELS, "megapixels")?;
    within(size.width.max(size.height) as u64, MAX_SIDE, "pixels on a side")
}

/// Bounds the time that a picture of many frames takes. A small frame counts as a megapixel.
pub(super) fn check_frames(frames: u64, pixels: u64) -> Result<(), Error> {
    within(frames.saturating_mul(pixels.div_ceil(MEGA)), MAX_MEGAPIXELS, "megapixels of layers")
}

/// Waits until `bytes` of memory are free.
pub(super) fn reserve(bytes: u64) -> Result<Reservation<'static>, Error> {
    within(bytes.div_ceil(MEGA), MAX_MEMORY_MEGABYTES, "MB of memory to decode")?;
    Ok(SHARED.reserve(bytes))
}

fn within(found: u64, limit: u64, unit: &'static str) -> Result<(), Error> {
    if found > limit {
        return Err(Error::TooLarge { found, limit, unit });
    }
    Ok(())
}

/// Serves requests in order of arrival, so small pictures cannot starve a large one.
struct Budget {
    capacity: u64,
    queue: Mutex<Queue>,
    changed: Condvar,
}

struct Queue {
    reserved: u64,
    next_ticket: u64,
    serving: u64,
}

impl Budget {
    const fn new(capacity: u64) -> Self {
        let queue = Queue { reserved: 0, next_ticket: 0, serving: 0 };
        Self { capacity, queue: Mutex::new(queue), changed: Condvar::new() }
    }

    /// A request above the capacity runs alone.
    fn reserve(&self, bytes: u64) -> Reservation<'_> {
        let bytes = bytes.min(self.capacity);
        let mut queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let ticket = queue.next_ticket;
        queue.next_ticket += 1;
        let must_wait = |queue: &mut Queue| queue.serving != ticket || queue.reserved + bytes > self.capacity;
        let waited = self.changed.wait_while(queue, must_wait);
        let mut queue = waited.unwrap_or_else(PoisonError::into_inner);
        queue.serving += 1;
        queue.reserved += bytes;
        self.changed.notify_all();
        Reservation { budget: self, bytes }
    }
}

/// Memory that is given back on drop.
#[must_use]
pub(super) struct Reservation<'a> {
    budget: &'a Budget,
    bytes: u64,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let queue = self.budget.queue.lock();
        queue.unwrap_or_else(PoisonError::into_inner).reserved -= self.bytes;
        self.budget.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::{
        sync::atomic::{AtomicU64, Ordering::SeqCst},
        thread,
    };

    use super::Budget;

    #[test]
    fn threads_never_hold_more_than_the_capacity_and_all_finish() {
        let (budget, held) = (&Budget::new(100), &AtomicU64::new(0));
        thread::scope(|scope| {
            for bytes in [10, 40, 40, 70, 500] {
                scope.spawn(move || {
                    for _ in 0..50 {
                        let _memory = budget.reserve(bytes);
                        let others = held.fetch_add(bytes, SeqCst);
                        thread::yield_now();
                        held.fetch_sub(bytes, SeqCst);
                        assert!(others == 0 || others + bytes <= 100);
                    }
                });
            }
        });
    }
}
