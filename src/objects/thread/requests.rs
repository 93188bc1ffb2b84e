//! What one thread can ask of another: to be suspended, to throw, or to let a debugger see each instruction.
//!
//! A request keeps the thread's poll armed. So running code tests nothing more for it, and enters no compiled method.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::{Status, THREADS, Thread, contention};
use crate::objects::heap::{GLOBALS, Ref, Root, RootSlot};

static DEBUGGABLE: AtomicBool = AtomicBool::new(false);
static CONTENTION_OBSERVER: OnceLock<fn(&Thread, Ref, Contention)> = OnceLock::new();
static RESUMING: Mutex<()> = Mutex::new(());
static RESUMED: Condvar = Condvar::new();

/// Whether the frames of every tier keep all their locals, and can go back to the interpreter at any safepoint.
#[inline]
pub fn is_debuggable() -> bool {
    DEBUGGABLE.load(Relaxed)
}

/// Must come before any method is prepared.
pub fn make_debuggable() {
    DEBUGGABLE.store(true, Relaxed);
}

#[derive(Clone, Copy)]
pub enum Contention {
    Begins,
    Ends,
}

/// Has each thread call `observer`, which may run Java code, before and after it waits to enter a monitor.
pub fn observe_contention(observer: fn(&Thread, Ref, Contention)) {
    CONTENTION_OBSERVER.get_or_init(|| observer);
}

#[derive(Clone, Copy)]
pub enum Request {
    Suspend = 1,
    /// Throw an exception that another thread has chosen.
    Stop = 2,
    /// Report instructions, or calls and returns.
    Observe = 4,
    /// Leave a frame early.
    Redirect = 8,
}

#[derive(Default)]
pub(super) struct Requests {
    bits: AtomicU8,
    /// For [`Request::Stop`]: a global root.
    exception: Mutex<Option<RootSlot>>,
}

impl Thread {
    #[inline]
    pub fn has_requests(&self) -> bool {
        self.requests.bits.load(SeqCst) != 0
    }

    #[inline]
    pub fn is_asked_to(&self, request: Request) -> bool {
        self.requests.bits.load(SeqCst) & request as u8 != 0
    }

    /// Returns whether the request is new.
    pub fn ask_to(&self, request: Request) -> bool {
        let before = self.requests.bits.fetch_or(request as u8, SeqCst);
        self.arm_poll();
        before & request as u8 == 0
    }

    /// Returns whether the request stood.
    pub fn withdraw(&self, request: Request) -> bool {
        let before = self.requests.bits.fetch_and(!(request as u8), SeqCst);
        // The thread disarms its poll itself, since it may have other reasons to keep it.
        self.request_poll();
        before & request as u8 != 0
    }

    pub(super) fn forget_requests(&self) {
        self.take_stop();
        self.requests.bits.store(0, SeqCst);
    }

    /// Runs `action` on the thread of a `java.lang.Thread`, if that is alive. It does not end meanwhile.
    pub fn if_alive<R>(object: Ref, action: impl FnOnce(&'static Self) -> R) -> Option<R> {
        let _listed = THREADS.lock();
        Self::of_object(object).map(action)
    }

    /// Waits until `other`, which has been asked to suspend itself, runs no more Java code.
    pub fn await_suspension(&self, other: &Self) {
        const PAUSE: Duration = Duration::from_micros(50);
        self.blocking(|| {
            while other.is_asked_to(Request::Suspend) && !other.is_safe() {
                other.arm_poll();
                std::thread::sleep(PAUSE);
            }
        });
    }

    /// Returns whether the thread was suspended.
    pub fn end_suspension(&self) -> bool {
        let _resuming = RESUMING.lock();
        RESUMED.notify_all();
        self.withdraw(Request::Suspend)
    }

    /// A point where the thread holds no lock of the VM's, and so may stay for as long as it is suspended.
    #[inline]
    pub fn pause_if_suspended(&self) {
        if self.is_asked_to(Request::Suspend) {
            self.pause();
        }
    }

    #[cold]
    fn pause(&self) {
        while self.is_asked_to(Request::Suspend) && !self.holds_critical_array() {
            self.blocking(|| self.sleep_while_suspended());
        }
    }

    /// For a thread that is safe.
    pub fn sleep_while_suspended(&self) {
        RESUMED.wait_while(&mut RESUMING.lock(), |()| self.is_asked_to(Request::Suspend));
    }

    /// Has the thread throw `exception` at its next poll.
    pub fn ask_to_stop(&self, exception: Ref) {
        let mut pending = self.requests.exception.lock();
        pending.get_or_insert_with(|| GLOBALS.lock().add(None)).set(Some(exception));
        self.ask_to(Request::Stop);
    }

    pub fn take_stop(&self) -> Option<Ref> {
        let mut pending = self.requests.exception.lock();
        let slot = pending.take()?;
        let exception = slot.get();
        GLOBALS.lock().remove(slot);
        self.withdraw(Request::Stop);
        exception
    }

    #[cold]
    pub(super) fn lock_contended(&self, object: Ref) {
        let object = self.root(object);
        let report = |stage| {
            if let Some(observer) = CONTENTION_OBSERVER.get() {
                observer(self, object.load(), stage);
            }
        };
        report(Contention::Begins);
        contention::acquire_contended(self, object.load());
        self.pause_without_lock(&object);
        self.push_lock(object.load().address());
        report(Contention::Ends);
    }

    /// A thread that was suspended while it waited for a lock must not keep it from the others.
    pub(super) fn pause_without_lock(&self, object: &Root<'_>) {
        while self.is_asked_to(Request::Suspend) && !self.holds_critical_array() {
            contention::release(self, object.load());
            self.set_blocked_on(Some(object.load()));
            self.with_status(Status::Blocked, || self.pause());
            self.set_blocked_on(None);
            contention::acquire_contended(self, object.load());
        }
    }
}
