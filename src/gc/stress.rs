//! The points at which a thread may collect garbage, and `--gc-stress`, which makes it.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Cause;
use crate::base::config::config;
use crate::objects::heap::invalidate_references;
use crate::objects::thread::Thread;

/// One collection in this many is a full one.
const FULL_EVERY: u64 = 8;

static PERIOD: AtomicU64 = AtomicU64::new(0);
static POINTS_PASSED: AtomicU64 = AtomicU64::new(0);

/// Starts `--gc-stress`, if it was asked for. Every class must have its mirror.
pub fn start_stress(thread: &Thread) {
    if let Some(period) = config().gc_stress {
        PERIOD.store(period, Relaxed);
        super::collect(thread, Cause::Stress { full: false });
    }
}

#[inline]
pub fn is_stressing() -> bool {
    PERIOD.load(Relaxed) != 0
}

/// Marks a point where objects may move, though they seldom do: raw references end here.
#[inline]
pub fn may_collect(thread: &Thread) {
    invalidate_references();
    if is_stressing() {
        count_point(thread);
        // Polls cost nothing until one is asked for, so each of the other points asks for the next.
        thread.request_poll();
    }
}

/// A safepoint poll of Java code, in either tier.
pub fn poll(thread: &Thread) {
    thread.poll();
    if is_stressing() {
        count_point(thread);
    }
}

#[cold]
fn count_point(thread: &Thread) {
    let (period, count) = (PERIOD.load(Relaxed), POINTS_PASSED.fetch_add(1, Relaxed) + 1);
    if count.is_multiple_of(period) {
        super::collect(thread, Cause::Stress { full: (count / period).is_multiple_of(FULL_EVERY) });
    }
}
