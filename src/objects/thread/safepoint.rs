//! Stopping every thread where its frames can be read.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use parking_lot::Mutex;

use super::rendezvous::Rendezvous;
use super::{THREADS, Thread};
use crate::objects::heap::invalidate_references;

pub(super) static RENDEZVOUS: Rendezvous = Rendezvous::new();
/// Held by the thread that has stopped the world.
static OPERATION: Mutex<()> = Mutex::new(());
/// The thread that has stopped the world to end the process.
static EXITING: AtomicPtr<Thread> = AtomicPtr::new(std::ptr::null_mut());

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
        RENDEZVOUS.become_safe(&self.safe);
    }

    #[inline]
    pub fn resume_running(&self) {
        invalidate_references();
        if !RENDEZVOUS.try_resume(&self.safe) {
            self.poll();
        }
    }

    /// Stops here if another thread has asked for that.
    #[cold]
    pub fn poll(&self) {
        invalidate_references();
        if !std::ptr::eq(self, EXITING.load(Ordering::Relaxed)) {
            RENDEZVOUS.wait_while_stopped(&self.safe);
        }
        if self.wants_poll.swap(false, Ordering::Relaxed) {
            self.disarm_poll();
        }
        if let Some(sample) = SAMPLER.get() {
            sample(self);
        }
    }

    /// Sends the thread's next poll through the VM, once.
    pub fn request_poll(&self) {
        self.wants_poll.store(true, Ordering::Relaxed);
        self.arm_poll();
    }

    /// Has the thread tell the optimiser where it is, at its next poll.
    pub fn request_tick(&self) {
        self.has_tick.store(true, Ordering::Relaxed);
        self.request_poll();
    }

    pub fn take_tick(&self) -> bool {
        self.has_tick.load(Ordering::Relaxed) && self.has_tick.swap(false, Ordering::Relaxed)
    }

    /// Has the thread alone stop at its next poll, to account for this much running.
    pub fn request_sample(&self, micros: u32) {
        self.unsampled.fetch_add(micros, Ordering::Relaxed);
        self.arm_poll();
    }

    /// The microseconds to account for, if any.
    pub fn take_sample_request(&self) -> Option<u32> {
        if self.unsampled.load(Ordering::Relaxed) == 0 {
            return None;
        }
        self.disarm_poll();
        Some(self.unsampled.swap(0, Ordering::Relaxed))
    }

    /// Runs `operation` while every other thread is safe.
    pub fn stop_the_world<R>(&self, operation: impl FnOnce(&World) -> R) -> R {
        invalidate_references();
        let _exclusive = OPERATION.try_lock().unwrap_or_else(|| self.blocking(|| OPERATION.lock()));
        let world = RENDEZVOUS.stop_others(|| self.world_if_stopped());
        let result = operation(&world);
        for thread in &world.threads {
            thread.disarm_poll();
        }
        RENDEZVOUS.resume_others();
        result
    }

    /// Arms the poll of each thread that is still running.
    fn world_if_stopped(&self) -> Option<World> {
        // A running thread may start or end others, so the list is held while it is checked.
        let list = THREADS.lock();
        let mut is_stopped = true;
        for thread in &list.attached {
            if *thread != self && !thread.is_safe() {
                thread.arm_poll();
                is_stopped = false;
            }
        }
        is_stopped.then(|| World { threads: list.attached.clone() })
    }

    /// No frame fits below a limit of zero, so the thread's next stack check fails, and calls the VM.
    pub(super) fn arm_poll(&self) {
        self.context.stack_limit.store(0, Ordering::Relaxed);
    }

    /// A thread that is stopping the world arms the poll again, so its request cannot be lost here.
    pub(super) fn disarm_poll(&self) {
        if !self.memory_fault.load(Ordering::Relaxed) {
            self.context.stack_limit.store(self.stack_limit.get(), Ordering::SeqCst);
        }
        if self.has_requests() {
            self.arm_poll();
        }
    }

    /// Lets the thread that has stopped the world for good go on running Java code, without polls or collections.
    pub fn run_alone_until_exit(&self) {
        EXITING.store(std::ptr::from_ref(self).cast_mut(), Ordering::Relaxed);
        // A thread in a critical region allocates without collecting.
        self.critical_regions.update(|count| count + 1);
    }
}
