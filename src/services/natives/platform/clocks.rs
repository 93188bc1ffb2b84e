//! The wall clock and the monotonic clock.

use rvm_macros::native;

use crate::objects::heap::Ref;

const NANOS_PER_SECOND: i64 = 1_000_000_000;

/// Seconds and nanoseconds.
fn read(clock: libc::clockid_t) -> (i64, i64) {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes only `time`.
    unsafe { libc::clock_gettime(clock, &raw mut time) };
    (time.tv_sec, time.tv_nsec)
}

pub fn nanos(clock: libc::clockid_t) -> i64 {
    let (seconds, nanos) = read(clock);
    seconds * NANOS_PER_SECOND + nanos
}

#[native("java/lang/System.nanoTime()J")]
fn monotonic_nanos() -> i64 {
    nanos(libc::CLOCK_MONOTONIC)
}

#[native("java/lang/System.currentTimeMillis()J")]
fn wall_millis() -> i64 {
    let (seconds, nanos) = read(libc::CLOCK_REALTIME);
    seconds * 1000 + nanos / 1_000_000
}

/// The nanoseconds since `epoch`, or -1 if that is 2³² seconds away or more.
#[native("jdk/internal/misc/VM.getNanoTimeAdjustment(J)J")]
fn wall_nanos_since(epoch: i64) -> i64 {
    let (seconds, nanos) = read(libc::CLOCK_REALTIME);
    if seconds.abs_diff(epoch) >> 32 == 0 { (seconds - epoch) * NANOS_PER_SECOND + nanos } else { -1 }
}

#[native("jdk/internal/perf/Perf.highResCounter()J")]
fn ticks(_this: Ref) -> i64 {
    monotonic_nanos()
}

#[native("jdk/internal/perf/Perf.highResFrequency()J")]
fn ticks_per_second(_this: Ref) -> i64 {
    NANOS_PER_SECOND
}
