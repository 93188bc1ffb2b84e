//! Sleeping until woken: parking, `Thread.sleep` and interrupts.

use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::{Status, Thread};
use crate::objects::jdk;

/// The thread's interrupt flag was set, and has been cleared.
pub struct Interrupted;

/// A permit that one thread waits for and any may grant.
#[derive(Default)]
pub struct Parker {
    permit: Mutex<bool>,
    granted: Condvar,
}

impl Parker {
    pub fn unpark(&self) {
        *self.permit.lock() = true;
        self.granted.notify_one();
    }

    pub(super) fn take_permit(&self) -> bool {
        std::mem::take(&mut self.permit.lock())
    }

    pub fn park(&self, deadline: Option<Instant>) {
        let mut permit = self.permit.lock();
        match deadline {
            Some(deadline) => _ = self.granted.wait_while_until(&mut permit, |permit| !*permit, deadline),
            None => self.granted.wait_while(&mut permit, |permit| !*permit),
        }
        *permit = false;
    }
}

/// `None` for no time limit, or one too distant to represent.
pub(super) fn deadline(timeout: Option<Duration>) -> Option<Instant> {
    Instant::now().checked_add(timeout?)
}

impl Thread {
    pub fn is_interrupted(&self) -> bool {
        self.object().is_some_and(|object| object.get(&jdk::thread::INTERRUPTED))
    }

    /// Clears the interrupt flag, and says whether it was set.
    pub fn take_interrupt(&self) -> bool {
        let interrupted = self.is_interrupted();
        if let Some(object) = self.object()
            && interrupted
        {
            object.set(&jdk::thread::INTERRUPTED, false);
        }
        interrupted
    }

    /// Wakes the thread to notice its interrupt flag, which Java code has set.
    pub fn interrupt(&self) {
        self.parker.unpark();
        self.signal.unpark();
    }

    /// `LockSupport.park`.
    pub fn park(&self, timeout: Option<Duration>) {
        if !self.parker.take_permit() && !self.is_interrupted() {
            let status = if timeout.is_some() { Status::ParkedTimed } else { Status::Parked };
            self.with_status(status, || {
                self.blocking(|| self.parker.park(deadline(timeout)));
                self.pause_if_suspended();
            });
        }
    }

    pub fn sleep(&self, duration: Duration) -> Result<(), Interrupted> {
        let deadline = deadline(Some(duration));
        self.with_status(Status::Sleeping, || {
            while !self.should_stop_waiting(deadline) {
                self.await_signal(deadline);
            }
            self.pause_if_suspended();
        });
        if self.take_interrupt() {
            return Err(Interrupted);
        }
        Ok(())
    }

    pub(super) fn should_stop_waiting(&self, deadline: Option<Instant>) -> bool {
        self.is_interrupted() || deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// May return early.
    pub(super) fn await_signal(&self, deadline: Option<Instant>) {
        self.blocking(|| self.signal.park(deadline));
    }
}
