//! The collections that no allocation asks for: those that carry a cycle on, and those of a program that has gone idle.
//!
//! The JDK's reference handler runs them while it waits for work, so they need no thread of their own.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Cause, critical, cycle, policy};
use crate::base::counters;
use crate::objects::thread::Thread;

/// A program is idle once it has gone this long without a collection. The time doubles while it stays so.
const PATIENCE: RangeInclusive<Duration> = Duration::from_secs(5)..=Duration::from_secs(320);
/// How often a cycle is looked at. It gets a pause of its own after this long without one,
const CYCLE_CHECK: Duration = Duration::from_millis(20);
/// and this many times the length of the last.
const CYCLE_SPACING: u32 = 4;
const SHORTEST_WAIT: Duration = Duration::from_millis(5);

static WATCH: Mutex<Watch> = Mutex::new(Watch { last_pause: None, patience: *PATIENCE.start() });

struct Watch {
    /// When it began and ended.
    last_pause: Option<(Instant, Instant)>,
    patience: Duration,
}

pub(super) fn note_pause(cause: Cause, started: Instant) {
    let mut watch = WATCH.lock();
    watch.last_pause = Some((started, Instant::now()));
    watch.patience = match cause {
        Cause::Idle => (watch.patience * 2).min(*PATIENCE.end()),
        Cause::Marking => watch.patience,
        _ => *PATIENCE.start(),
    };
}

/// The time until a collection is due, if nothing else causes one.
fn time_left() -> Duration {
    let least_interval = policy::idle_interval();
    let watch = WATCH.lock();
    let (started, ended) = watch.last_pause.unwrap_or((*counters::STARTED, *counters::STARTED));
    let interval = if cycle::awaits_pause() {
        CYCLE_CHECK.max((ended - started) * CYCLE_SPACING)
    } else if cycle::is_marking() {
        return CYCLE_CHECK;
    } else {
        watch.patience.max(least_interval)
    };
    interval.saturating_sub(ended.elapsed())
}

/// No wait is longer than this, since a collection meanwhile may bring the next one forward.
pub(super) fn next_check() -> Duration {
    time_left().clamp(SHORTEST_WAIT, *PATIENCE.start())
}

pub(super) fn collect_if_due(thread: &Thread) {
    // Waiting for a critical region would keep other threads out of theirs, for a collection that nobody needs.
    if time_left().is_zero() && !critical::is_any_thread_inside() {
        super::collect(thread, if cycle::is_marking() { Cause::Marking } else { Cause::Idle });
    }
}
