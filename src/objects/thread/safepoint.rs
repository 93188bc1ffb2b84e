//! Stopping every thread where its frames can be read.
//!
//! The thread that wants the world stopped raises a flag and then reads each thread's state; a thread that
//! wants to run sets its state and then reads the flag. Both are sequentially consistent, so at least one
//! of the two sees the other.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::{THREADS, Thread};
use crate::objects::heap::invalidate_references;

static REQUESTED: AtomicBool = AtomicBool::new(false);
/// Held by the thread that has stopped the world.
static OPERATION: Mutex<()> = Mutex::new(());
/// The thread that has stopped the world to end the process.
static EXITING: AtomicPtr<Thread> = AtomicPtr::new(std::ptr::null_mut());
static PROGRESS: Mutex<()> = Mutex::new(());
static ARRIVED: Condvar = Condvar::new();
static RESUMED: Condvar = Condvar::new();

static SAMPLER: OnceLock<fn(&Thread)> = OnceLock::new();

/// Has each thread call `sample` at the end of a poll, where its frames can be read.
pub fn set_sampler(sample: fn(&Thread)) {
    SAMPLER.get_or_init(|| sample);
}

/// Proof that the world is stopped.
pub struct World {
    pub threads: Vec<&'static Thread>,
}

impl Thread {
    /// Runs `action`, which must not touch objects, while other threads are free to collect garbage.
    #[inline]
    pub fn blocking<R>(&self, action: impl FnOnce() -> R) -> R {
        self.become_safe();
        let result = action();
        self.resume_running();
        result
    }

    #[inline]
    pub fn is_safe(&self) -> bool {
        self.safe.load(Ordering::SeqCst)
    }

    /// From here until `resume_running`, the thread must not touch objects.
    #[inline]
    pub fn become_safe(&self) {
        // Without a fence the wake-up can be missed, which the waiter's time-out makes up for.
        self.safe.store(true, Ordering::Release);
        if REQUESTED.load(Ordering::Relaxed) {
            announce_arrival();
        }
    }

    #[inline]
    pub fn resume_running(&self) {
        invalidate_references();
        self.safe.store(false, Ordering::SeqCst);
        if REQUESTED.load(Ordering::SeqCst) {
            self.poll();
        }
    }

    /// Stops here if another thread has asked for that.
    #[cold]
    pub fn poll(&self) {
        invalidate_references();
        while REQUESTED.load(Ordering::SeqCst) && !std::ptr::eq(self, EXITING.load(Ordering::Relaxed)) {
            self.safe.store(true, Ordering::SeqCst);
            announce_arrival();
            RESUMED.wait_while(&mut PROGRESS.lock(), |()| REQUESTED.load(Ordering::SeqCst));
            self.safe.store(false, Ordering::SeqCst);
        }
        if self.wants_poll.swap(false, Ordering::Relaxed) && !self.memory_fault.load(Ordering::Relaxed) {
            self.context.stack_limit.store(self.stack_limit.get(), Ordering::Relaxed);
        }
        if let Some(sample) = SAMPLER.get() {
            sample(self);
        }
    }

    /// Sends the thread's next poll through the VM, once.
    pub fn request_poll(&self) {
        self.wants_poll.store(true, Ordering::Relaxed);
        self.context.stack_limit.store(0, Ordering::Relaxed);
    }

    /// Has the thread alone stop at its next poll, to account for this much running.
    pub fn request_sample(&self, micros: u32) {
        self.unsampled.fetch_add(micros, Ordering::Relaxed);
        self.context.stack_limit.store(0, Ordering::Relaxed);
    }

    /// The microseconds to account for, if any. A safepoint request that this erases is soon made again.
    pub fn take_sample_request(&self) -> Option<u32> {
        (self.unsampled.load(Ordering::Relaxed) != 0).then(|| {
            self.context.stack_limit.store(self.stack_limit.get(), Ordering::Relaxed);
            self.unsampled.swap(0, Ordering::Relaxed)
        })
    }

    /// Runs `operation` while every other thread is safe.
    pub fn stop_the_world<R>(&self, operation: impl FnOnce(&World) -> R) -> R {
        invalidate_references();
        let _exclusive = OPERATION.try_lock().unwrap_or_else(|| self.blocking(|| OPERATION.lock()));
        REQUESTED.store(true, Ordering::SeqCst);
        let world = self.await_others();
        let result = operation(&world);
        for thread in world.threads.iter().filter(|thread| !thread.memory_fault.load(Ordering::Relaxed)) {
            thread.context.stack_limit.store(thread.stack_limit.get(), Ordering::Relaxed);
        }
        let progress = PROGRESS.lock();
        REQUESTED.store(false, Ordering::SeqCst);
        drop(progress);
        RESUMED.notify_all();
        result
    }

    /// Lets the thread that has stopped the world for good go on running Java code, without polls or collections.
    pub fn run_alone_until_exit(&self) {
        EXITING.store(std::ptr::from_ref(self).cast_mut(), Ordering::Relaxed);
        // A thread in a critical region allocates without collecting.
        self.critical_regions.update(|count| count + 1);
    }

    fn await_others(&self) -> World {
        let mut progress = PROGRESS.lock();
        loop {
            // A running thread may start or end others, so the list is held while it is checked.
            let list = THREADS.lock();
            let running = list.attached.iter().filter(|thread| **thread != self && !thread.is_safe());
            if running.inspect(|thread| thread.context.stack_limit.store(0, Ordering::Relaxed)).count() == 0 {
                return World { threads: list.attached.clone() };
            }
            drop(list);
            ARRIVED.wait_for(&mut progress, Duration::from_micros(500));
        }
    }
}

#[cold]
pub(super) fn announce_arrival() {
    drop(PROGRESS.lock());
    ARRIVED.notify_one();
}
