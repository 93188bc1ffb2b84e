//! Platform threads, each an OS thread: their stacks, safepoints, monitors and parking, and the continuations they carry.
//!
//! A thread is either *running*, when it may touch objects and must reach a safepoint soon, or *safe*, when
//! it touches none and the collector need not wait for it. No VM lock is held across a safepoint.

mod buffer;
mod contention;
pub mod continuation;
mod frame;
mod identity;
mod jni_state;
mod lifecycle;
#[cfg(test)]
mod model;
pub mod monitor;
mod native;
mod optimised;
mod parker;
mod rendezvous;
mod requests;
mod safepoint;
pub mod stacks;
mod sync;
mod walk;

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering};

use memmap2::MmapMut;
use rvm_abi::layout::Context;

pub use buffer::{LARGEST_BUFFERED, allocated_by_all};
pub use frame::{Activation, Frame, FrameLock, FramePointer, OpHeader, argument_offsets};
pub use jni_state::JniState;
pub use lifecycle::{THREADS, attach, spawn, wait_for_non_daemons};
pub use native::{FAULTS, unblock};
pub use optimised::{OptimisedCode, OptimisedFrame};
pub use parker::Parker;
pub use requests::{Contention, Request, is_debuggable, make_debuggable, observe_contention};
pub use safepoint::{World, set_sampler};
pub use walk::Frames;

use self::continuation::Contender;
use crate::objects::heap::{Nullable, Ref, Root, RootPool, RootSlot};
use crate::objects::jdk;
use crate::objects::metadata::LoaderRef;

/// The VM's side of a thread. The records are reused but never freed, so a stale pointer to one can cause
/// no worse than a spurious wake-up.
#[repr(C)]
#[derive(Default)]
pub struct Thread {
    context: Context,
    pub jni: JniState,
    pub roots: RefCell<RootPool>,
    /// The size of the next allocation buffer.
    buffer_size: Cell<usize>,
    /// The bytes of its objects, and of what is left in its buffer.
    allocated: AtomicU64,
    /// JNI critical regions entered. Inside one the thread does not stop, so nothing moves.
    pub critical_regions: Cell<u32>,
    /// The classes whose supertypes this thread is loading, to detect a cycle.
    pub defining: RefCell<Vec<(LoaderRef, Vec<u8>)>>,

    /// Kept only for frames whose monitors do not provably pair up.
    pub frame_locks: RefCell<Vec<FrameLock>>,
    /// `LockSupport`'s permit.
    pub parker: Parker,
    /// Wakes the thread from `sleep`, `wait` or a contended lock.
    pub signal: Parker,
    /// Times that the thread has blocked on a lock, and has waited or slept.
    pub times_blocked: AtomicU64,
    pub times_waited: AtomicU64,
    /// The `pthread_t`.
    pub os_thread: AtomicUsize,
    pub daemon: AtomicBool,
    /// Its `java.lang.Thread` is still being constructed.
    pub is_attaching: AtomicBool,
    safe: AtomicBool,
    wants_poll: AtomicBool,
    requests: requests::Requests,
    /// The optimiser's clock has found the thread running.
    has_tick: AtomicBool,
    /// An access to a mapped file has failed, and the error is still to be thrown.
    memory_fault: AtomicBool,
    /// Microseconds of running that the sampler has counted, and that no stack has been charged with yet.
    unsampled: AtomicU32,
    /// The object whose monitor the thread is entering or waiting on.
    blocked_on: Cell<usize>,
    stack: RefCell<Option<MmapMut>>,
    stack_base: Cell<usize>,
    /// What `Context::stack_limit` holds when no safepoint is wanted.
    stack_limit: Cell<usize>,
    /// The lowest native stack address at which the thread may still call Java.
    native_stack_limit: Cell<usize>,
    lock_stack: RefCell<Vec<usize>>,
    random: AtomicU32,
    /// The address of the innermost continuation's `Mount`, or zero.
    mount: Cell<usize>,
    /// How many calls of Java code from Rust are under way.
    calls_from_vm: Cell<u32>,
}

// SAFETY: other threads use only the atomics and parkers, except while this one is safe and the world is
// stopped, or (for `blocked_on`) under the lock of the queue that it is on.
unsafe impl Sync for Thread {}

thread_local!(static CURRENT: Cell<Option<&'static Thread>> = const { Cell::new(None) });

/// Values of `Thread.threadStatus`, which are JVMTI's thread states.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Terminated = 0x2,
    Runnable = 0x5,
    Sleeping = 0xe1,
    Waiting = 0x191,
    WaitingTimed = 0x1a1,
    Parked = 0x291,
    ParkedTimed = 0x2a1,
    Blocked = 0x401,
}

impl Thread {
    /// The calling thread, if it is attached to the VM.
    pub fn current() -> Option<&'static Self> {
        CURRENT.get()
    }

    /// # Safety
    /// The context must be a thread's.
    #[inline]
    pub unsafe fn of(context: &Context) -> &'static Self {
        // SAFETY: it is the first field of a `Thread`, and those are never freed.
        unsafe { &*std::ptr::from_ref(context).cast() }
    }

    /// What compiled code and natives are given.
    ///
    /// # Safety
    /// Only they may write through it, as the calling contract allows.
    #[inline]
    pub unsafe fn context(&self) -> &Context {
        &self.context
    }

    fn as_static(&self) -> &'static Self {
        // SAFETY: this is a thread's context.
        unsafe { Self::of(&self.context) }
    }

    /// The VM's side of a `java.lang.Thread` that has started and not ended.
    pub fn of_object(object: Ref) -> Option<&'static Self> {
        // SAFETY: the VM alone writes this field, with zero or the address of a record that is never freed.
        unsafe { (object.get(&jdk::thread::EETOP) as *const Self).as_ref() }
    }

    /// The `java.lang.Thread` of the platform thread; `None` only while that is being attached.
    pub fn object(&self) -> Option<Ref> {
        // SAFETY: the word is a root.
        unsafe { Ref::new(self.context.platform_object.get()) }
    }

    /// What `Thread.currentThread` returns: a virtual thread, or else `object`.
    pub fn current_object(&self) -> Option<Ref> {
        // SAFETY: the word is a root.
        unsafe { Ref::new(self.context.thread_object.get()) }
    }

    pub fn set_current_object(&self, object: Option<Ref>) {
        self.context.thread_object.set(object.map_or(0, Ref::address));
    }

    fn set_object(&self, object: Option<Ref>) {
        self.context.platform_object.set(object.map_or(0, Ref::address));
        self.set_current_object(object);
    }

    /// The `java.lang.Thread`, once other threads may see it.
    pub fn published_object(&self) -> Option<Ref> {
        let object = self.object()?;
        (!self.is_attaching.load(Ordering::SeqCst)).then_some(object)
    }

    #[inline]
    pub fn root<T: Nullable>(&self, value: T) -> Root<'_, T> {
        Root::new(&self.roots, value)
    }

    /// The pending exception.
    #[inline]
    pub fn exception(&self) -> Option<Ref> {
        // SAFETY: the word is a root.
        unsafe { Ref::new(self.context.exception.get()) }
    }

    #[inline]
    pub fn set_exception(&self, exception: Ref) {
        self.context.exception.set(exception.address());
    }

    pub fn take_exception(&self) -> Option<Ref> {
        let exception = self.exception();
        self.context.exception.set(0);
        exception
    }

    /// The object whose monitor the thread is entering or waiting on. Another thread must stop the world to ask.
    pub fn blocked_on(&self) -> Option<Ref> {
        // SAFETY: the word is a root.
        unsafe { Ref::new(self.blocked_on.get()) }
    }

    fn set_blocked_on(&self, object: Option<Ref>) {
        self.blocked_on.set(object.map_or(0, Ref::address));
    }

    pub fn holds_critical_array(&self) -> bool {
        self.critical_regions.get() != 0
    }

    /// Shows `status` to Java code while `action` runs.
    pub fn with_status<R>(&self, status: Status, action: impl FnOnce() -> R) -> R {
        let counter = if status == Status::Blocked { &self.times_blocked } else { &self.times_waited };
        counter.fetch_add(1, Ordering::Relaxed);
        self.set_status(status);
        let result = action();
        self.set_status(Status::Runnable);
        result
    }

    fn set_status(&self, status: Status) {
        if let Some(object) = self.object() {
            object.set(&jdk::thread::STATUS, status as i32);
        }
    }

    /// The next value of a xorshift generator, for identity hashes.
    pub fn next_random(&self) -> u32 {
        let mut state = self.random.load(Ordering::Relaxed);
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        self.random.store(state, Ordering::Relaxed);
        state
    }

    /// Whether the native stack has room for the thread to enter Java code again.
    #[inline]
    pub fn has_native_stack(&self) -> bool {
        let marker = 0u8;
        &raw const marker as usize > self.native_stack_limit.get()
    }

    /// Whether a frame may end at `frame`, and no safepoint is wanted.
    #[inline(always)]
    pub fn may_run_at(&self, frame: FramePointer) -> bool {
        frame.address() <= self.context.stack_limit.load(Ordering::Relaxed)
    }

    /// Sends the thread's next call through the VM. A signal handler may do this.
    pub fn note_memory_fault(&self) {
        self.memory_fault.store(true, Ordering::Relaxed);
        self.arm_poll();
    }

    /// Whether there has been one since this was last asked.
    pub fn take_memory_fault(&self) -> bool {
        let faulted = self.memory_fault.swap(false, Ordering::Relaxed);
        if faulted {
            self.disarm_poll();
        }
        faulted
    }

    /// In bytes. Another thread must stop the world to ask.
    pub fn stack_in_use(&self) -> usize {
        self.context.frame.get() - self.stack_base.get()
    }

    /// Whether a frame may end at `frame`.
    pub fn has_stack_for(&self, frame: FramePointer) -> bool {
        frame.address() <= self.stack_limit.get()
    }

    /// Visits the references that the thread holds outside its frames, at a safepoint.
    pub fn for_each_root(&self, mut visit: impl FnMut(RootSlot)) {
        let context = &self.context;
        for word in [&context.exception, &context.thread_object, &context.platform_object, &self.blocked_on] {
            // SAFETY: each of these words holds a reference or null.
            visit(unsafe { RootSlot::at(word.as_ptr() as usize) });
        }
        self.roots.borrow().slots().for_each(&mut visit);
        self.for_each_lock_root(visit);
    }
}

impl PartialEq for Thread {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
