//! The points at which a thread may collect garbage, and `--gc-stress`, which makes it. Under `--mark-stress` a
//! cycle starts as soon as the last has ended, and every collection uses several threads.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::Cause;
use crate::base::config::config;
use crate::objects::heap::invalidate_references;
use crate::objects::thread::Thread;

/// One collection in this many is a full one.
const FULL_EVERY: u64 = 8;

static PERIOD: AtomicU64 = AtomicU64::new(0);
static ALWAYS_MARKING: AtomicBool = AtomicBool::new(false);
static POINTS_PASSED: AtomicU64 = AtomicU64::new(0);

/// Starts the stress that was asked for. Every class must have its mirror.
pub fn start_stress(thread: &Thread) {
    PERIOD.store(config().gc_stress.unwrap_or(0), Relaxed);
    ALWAYS_MARKING.store(config().mark_stress, Relaxed);
    if is_checking() {
        super::collect(thread, Cause::Stress { full: false });
    }
}

pub(super) fn is_always_marking() -> bool {
    ALWAYS_MARKING.load(Relaxed)
}

/// Whether the heap is checked after each collection.
pub(super) fn is_checking() -> bool {
    is_stressing() || is_always_marking()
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
