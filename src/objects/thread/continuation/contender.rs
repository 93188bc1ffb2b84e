//! A virtual thread that sleeps for a monitor without a carrier, and how the JDK's scheduler hears of it.

use std::cell::Cell;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{Condvar, Mutex};

use crate::objects::heap::{GLOBALS, Ref, RootSlot};
use crate::objects::jdk::continuations::{state, virtual_thread};
use crate::objects::thread::Thread;
use crate::objects::thread::contention::{Ticket, unmounted};

/// The first of the virtual threads that have been woken, for the JDK's unblocking thread to take.
static UNBLOCKED: LazyLock<RootSlot> = LazyLock::new(|| GLOBALS.lock().add(None));
/// Whether there are any. It also guards the list.
static HAS_UNBLOCKED: Mutex<bool> = Mutex::new(false);
static LISTED: Condvar = Condvar::new();

pub struct Contender {
    thread: RootSlot,
    monitor: RootSlot,
    /// Its place among the monitor's sleepers, once it has one.
    pub(in crate::objects::thread) ticket: Cell<Option<Ticket>>,
    /// Whether it is in `Object.wait`, rather than entering the monitor.
    pub is_waiting: bool,
    is_notified: AtomicBool,
}

// SAFETY: only the thread that carries it uses the ticket.
unsafe impl Sync for Contender {}

impl Contender {
    /// For the current virtual thread. It lasts until [`Contender::finish`].
    pub fn new(thread: &Thread, monitor: Ref, is_waiting: bool) -> &'static Self {
        let mut globals = GLOBALS.lock();
        Box::leak(Box::new(Self {
            thread: globals.add(thread.current_object()),
            monitor: globals.add(Some(monitor)),
            ticket: Cell::new(None),
            is_waiting,
            is_notified: AtomicBool::new(false),
        }))
    }

    pub fn monitor(&self) -> Ref {
        self.monitor.get().expect("a strong root")
    }

    fn thread(&self) -> Ref {
        self.thread.get().expect("a strong root")
    }

    /// Releases the monitor, to wait for so many milliseconds, or without a limit for zero. The thread must then unmount.
    pub fn begin_waiting(&'static self, carrier: &Thread, millis: i64) {
        self.thread().set(&virtual_thread::IS_NOTIFIED, false);
        self.thread().set(&virtual_thread::TIMEOUT, millis);
        self.thread().set(&virtual_thread::STATE, if millis == 0 { state::WAITING } else { state::TIMED_WAITING });
        unmounted::wait(carrier, self);
    }

    /// Takes the monitor, or else joins the queue for it, after which the thread must unmount.
    pub fn try_to_acquire(&'static self, carrier: &Thread) -> bool {
        let is_acquired = unmounted::acquire_or_queue(carrier, self);
        if !is_acquired {
            self.thread().set(&virtual_thread::STATE, state::BLOCKING);
        }
        is_acquired
    }

    /// Returns whether the thread was notified.
    ///
    /// # Safety
    /// It must have acquired the monitor, and must not be used again.
    pub unsafe fn finish(&'static self) -> bool {
        // SAFETY: `new` made the box, and no queue holds it.
        let contender = unsafe { Box::from_raw(std::ptr::from_ref(self).cast_mut()) };
        let mut globals = GLOBALS.lock();
        globals.remove(contender.thread);
        globals.remove(contender.monitor);
        contender.is_notified.load(Relaxed)
    }

    /// A thread that has yet to unmount, or that is suspended, finds the flag instead of the state.
    pub(in crate::objects::thread) fn notify(&self) {
        self.is_notified.store(true, Relaxed);
        self.thread().set(&virtual_thread::IS_NOTIFIED, true);
        for waiting in [state::WAIT, state::TIMED_WAIT] {
            virtual_thread::STATE.place_in(self.thread()).compare_exchange(waiting.into(), state::BLOCKED.into());
        }
    }

    /// Has the JDK schedule the thread.
    pub(in crate::objects::thread) fn wake(&self) {
        let (thread, mut has_unblocked) = (self.thread(), HAS_UNBLOCKED.lock());
        if !thread.get(&virtual_thread::IS_LISTED) {
            thread.set(&virtual_thread::IS_LISTED, true);
            thread.set(&virtual_thread::NEXT, UNBLOCKED.get());
            UNBLOCKED.set(Some(thread));
            *has_unblocked = true;
            LISTED.notify_one();
        }
    }
}

/// Waits until some virtual thread has been woken, and returns the first of the list.
pub fn take_unblocked(thread: &Thread) -> Option<Ref> {
    thread.blocking(|| LISTED.wait_while(&mut HAS_UNBLOCKED.lock(), |has_unblocked| !*has_unblocked));
    let mut has_unblocked = HAS_UNBLOCKED.lock();
    *has_unblocked = false;
    let first = UNBLOCKED.get();
    UNBLOCKED.set(None);
    first
}
