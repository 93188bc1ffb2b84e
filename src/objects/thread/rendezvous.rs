//! The protocol by which one thread stops the others.
//!
//! That thread raises a flag and then reads each thread's state. A thread that wants to run sets its state and then
//! reads the flag. Both are sequentially consistent, so at least one of the two sees the other.

use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::time::Duration;

use super::sync::{AtomicBool, Condvar, Mutex};

/// How long a missed arrival can delay the stop.
const RECHECK: Duration = Duration::from_micros(500);

/// Each thread has a flag, `safe`, that says it is touching no objects.
pub struct Rendezvous {
    requested: AtomicBool,
    progress: Mutex<()>,
    arrived: Condvar,
    resumed: Condvar,
}

impl Rendezvous {
    pub const fn new() -> Self {
        Self {
            requested: AtomicBool::new(false),
            progress: Mutex::new(()),
            arrived: Condvar::new(),
            resumed: Condvar::new(),
        }
    }

    #[inline]
    pub fn become_safe(&self, safe: &AtomicBool) {
        // A fence would slow every JNI call. Without it the announcement can be missed, which `RECHECK` makes up for.
        safe.store(true, Release);
        if self.requested.load(Relaxed) {
            self.announce_arrival();
        }
    }

    /// If this fails, the thread must call `wait_while_stopped` before it touches an object.
    #[inline]
    pub fn try_resume(&self, safe: &AtomicBool) -> bool {
        safe.store(false, SeqCst);
        !self.requested.load(SeqCst)
    }

    pub fn wait_while_stopped(&self, safe: &AtomicBool) {
        while self.requested.load(SeqCst) {
            safe.store(true, SeqCst);
            self.announce_arrival();
            let mut progress = self.progress.lock();
            while self.requested.load(SeqCst) {
                self.resumed.wait(&mut progress);
            }
            drop(progress);
            safe.store(false, SeqCst);
        }
    }

    /// Returns once `check` has found every other thread safe. Only one thread at a time may stop the others.
    pub fn stop_others<R>(&self, mut check: impl FnMut() -> Option<R>) -> R {
        self.requested.store(true, SeqCst);
        let mut progress = self.progress.lock();
        loop {
            if let Some(stopped) = check() {
                return stopped;
            }
            self.arrived.wait_for(&mut progress, RECHECK);
        }
    }

    pub fn resume_others(&self) {
        let progress = self.progress.lock();
        self.requested.store(false, SeqCst);
        drop(progress);
        self.resumed.notify_all();
    }

    /// Has the stopping thread check again.
    #[cold]
    pub fn announce_arrival(&self) {
        drop(self.progress.lock());
        self.arrived.notify_one();
    }
}
