//! Limits on one picture, and the memory that all threads' decoders share.

use std::sync::{Condvar, Mutex, PoisonError};

use super::raster::Size;
use crate::Error;

const MEGA: u64 = 1_000_000;
const MAX_MEGAPIXELS: u64 = 1_000;
/// The most that decoding one picture may take.
const MAX_MEGABYTES: u64 = 1_200;

static SHARED: Budget = Budget::new(256 * MEGA);

/// Checks a picture against the limits, then waits until `bytes` of memory are free to decode it.
///
/// A thread must drop its reservation before it asks for another.
pub(super) fn reserve(size: Size, bytes: u64) -> Result<Reservation<'static>, Error> {
    within(size.area(), MAX_MEGAPIXELS, "megapixels")?;
    within(bytes, MAX_MEGABYTES, "MB of memory to decode")?;
    Ok(SHARED.reserve(bytes))
}

fn within(amount: u64, limit: u64, unit: &'static str) -> Result<(), Error> {
    match amount.div_ceil(MEGA) {
        found if found > limit => Err(Error::TooLarge { found, limit, unit }),
        _ => Ok(()),
    }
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
        let queue = Queue {
            reserved: 0,
            next_ticket: 0,
            serving: 0,
        };
        Self {
            capacity,
            queue: Mutex::new(queue),
            changed: Condvar::new(),
        }
    }

    /// A request above the capacity runs alone.
    fn reserve(&self, bytes: u64) -> Reservation<'_> {
        let bytes = bytes.min(self.capacity);
        let mut queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let ticket = queue.next_ticket;
        queue.next_ticket += 1;
        let must_wait =
            |queue: &mut Queue| queue.serving != ticket || queue.reserved + bytes > self.capacity;
        let waited = self.changed.wait_while(queue, must_wait);
        let mut queue = waited.unwrap_or_else(PoisonError::into_inner);
        queue.serving += 1;
        queue.reserved += bytes;
        self.changed.notify_all();
        Reservation {
            budget: self,
            bytes,
        }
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
