//! Finding out where time goes.
//!
//! A clock thread charges each running thread for the time since its last tick, and asks it for a sample. The thread
//! records its own stack at its next safepoint, so none waits for another. A thread that is blocked or in C code is not
//! charged.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::recording::{self, Activity};
use crate::base::output::note;
use crate::objects::thread::{THREADS, Thread};

const INTERVAL: Duration = Duration::from_millis(1);

/// Microseconds since the recording began.
static LAST_TICK: AtomicU64 = AtomicU64::new(0);

pub fn start(began: Instant) {
    crate::objects::thread::set_sampler(|thread| attend(thread, None));
    if let Err(error) = std::thread::Builder::new().name("rvm sampler".into()).spawn(move || tick(began)) {
        note!("cannot start the sampler: {error}");
    }
}

fn tick(began: Instant) {
    loop {
        std::thread::sleep(INTERVAL);
        let now = began.elapsed().as_micros() as u64;
        let micros = (now - LAST_TICK.swap(now, Relaxed)) as u32;
        let threads = THREADS.lock();
        for thread in &threads.attached {
            if !thread.is_safe() {
                thread.request_sample(micros);
            }
        }
    }
}

/// Records the thread's stack if it has been asked to, with the VM's own `work` on top.
pub fn attend(thread: &Thread, work: Option<Activity>) {
    if let Some(micros) = thread.take_sample_request() {
        let end = LAST_TICK.load(Relaxed);
        recording::with(|recording| recording.add_sample(thread.frames(), work, end, micros));
    }
}

/// The VM's own work has no polls, so the ticks that fell within it are charged to it when it ends.
pub fn finished(work: Activity) {
    if recording::is_on()
        && let Some(thread) = Thread::current()
    {
        attend(thread, Some(work));
    }
}
