//! Continuations, as their thread sees them.
//!
//! A running continuation's newest frames lie on its carrier's Java stack, above its [`Mount`]. The rest are *frozen* in
//! its [`Chunk`], and are *thawed* one activation at a time, as control returns to them. No native stack is ever saved:
//! a yield keeps the return addresses of compiled code, and discards the interpreter's Rust frames.

mod chunk;
mod contender;
mod escape;

use std::cell::Cell;

use rvm_abi::layout::Context;

use super::{FramePointer, Thread};
use crate::objects::heap::{Handle, Ref};
use crate::objects::jdk::continuations::{continuation, virtual_thread};
use crate::objects::jdk::release;
pub use chunk::{Chunk, Extent, Kept, Piece};
pub(super) use chunk::{Frozen, follow_link};
pub use contender::{Contender, take_unblocked};

/// Why a continuation cannot yield, as `Continuation.pinnedReason` numbers it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pinned {
    CriticalSection = 2,
    Native = 3,
    Monitor = 4,
}

/// A continuation that is running, and the state of the thread when it was entered.
pub struct Mount<'t> {
    continuation: Handle<'t>,
    pub is_virtual_thread: bool,
    /// The end of the frame of the native that entered it.
    pub base: FramePointer,
    /// The continuation in which that frame runs.
    pub parent: Option<&'static Mount<'static>>,
    /// How many entries of the lock stack are not the continuation's.
    pub outer_locks: usize,
    /// Calls of `Continuation.pin` that have yet to be undone.
    pub pins: Cell<u32>,
    calls_from_vm: u32,
    frame_locks: usize,
    /// Where the native stack is cut back to.
    exit: Cell<usize>,
}

impl Mount<'_> {
    pub fn continuation(&self) -> Ref {
        self.continuation.load()
    }

    pub fn scope(&self) -> Option<Ref> {
        self.continuation.get(&continuation::SCOPE)
    }

    /// The end of the frame of `Continuation.run`. Walks leave out the native that it has called.
    pub(super) fn entering_frame(&self) -> FramePointer {
        // SAFETY: that native's frame ends at the base.
        unsafe { self.base.frame() }.caller()
    }

    /// Runs `action`, and returns `None` if that ends with [`Mount::escape`].
    pub fn run<R>(&self, thread: &Thread, action: impl FnOnce() -> R) -> Option<R> {
        let return_addresses = thread.context.return_addresses.get();
        let result = escape::catch(&self.exit, action);
        thread.context.return_addresses.set(return_addresses);
        thread.context.frame.set(self.base.address());
        result
    }

    /// Discards the frames above the mount, on both stacks.
    ///
    /// # Safety
    /// The thread must be in [`Mount::run`], and no Rust frame since then may have anything left to drop or undo.
    pub unsafe fn escape(&self) -> ! {
        // SAFETY: the caller vouches for it.
        unsafe { escape::throw(self.exit.get()) }
    }
}

impl Thread {
    /// Runs `action` with the continuation mounted above the newest frame.
    pub fn with_mount<R>(
        &self,
        continuation: Handle<'_>,
        is_virtual_thread: bool,
        action: impl FnOnce(&Mount<'_>) -> R,
    ) -> R {
        let mount = Mount {
            continuation,
            is_virtual_thread,
            base: self.frame_pointer(),
            parent: self.mount(),
            outer_locks: self.lock_depth(),
            pins: Cell::new(0),
            calls_from_vm: self.calls_from_vm.get(),
            frame_locks: self.frame_locks.borrow().len(),
            exit: Cell::new(0),
        };
        let outer = self.mount.replace(&raw const mount as usize);
        let result = action(&mount);
        self.mount.set(outer);
        result
    }

    /// The innermost continuation. Like a frame, it must not be used once it has returned or yielded. Another thread
    /// must stop the world to ask.
    #[inline]
    pub fn mount(&self) -> Option<&'static Mount<'static>> {
        // SAFETY: the field holds a mount only while `with_mount` does.
        unsafe { (self.mount.get() as *const Mount<'static>).as_ref() }
    }

    /// Innermost first.
    pub fn mounts(&self) -> impl Iterator<Item = &'static Mount<'static>> + use<> {
        std::iter::successors(self.mount(), |mount| mount.parent)
    }

    pub fn virtual_mount(&self) -> Option<&'static Mount<'static>> {
        self.mounts().find(|mount| mount.is_virtual_thread)
    }

    /// The thread on whose stack a virtual thread has its newest frames. The world must be stopped.
    pub fn carrying(virtual_thread: Ref) -> Option<&'static Self> {
        let carrier = Self::of_object(virtual_thread.get(&virtual_thread::CARRIER)?)?;
        (carrier.virtual_mount()?.continuation() == virtual_thread.get(&virtual_thread::CONTINUATION)?)
            .then_some(carrier)
    }

    /// Runs Java code on behalf of Rust code that has more to do afterwards, and so cannot be frozen.
    #[inline]
    pub fn pinning<R>(&self, call: impl FnOnce() -> R) -> R {
        self.calls_from_vm.update(|count| count + 1);
        let result = call();
        self.calls_from_vm.update(|count| count - 1);
        result
    }

    /// What keeps `mount`, and those inside it, from yielding.
    #[inline]
    pub fn pinned(&self, mount: &Mount<'_>) -> Option<Pinned> {
        let holds_monitor = self.lock_depth() > mount.outer_locks && !release().unmounts_in_monitors;
        if mount.pins.get() != 0 {
            Some(Pinned::CriticalSection)
        } else if holds_monitor || self.frame_locks.borrow().len() > mount.frame_locks {
            Some(Pinned::Monitor)
        } else if self.calls_from_vm.get() != mount.calls_from_vm {
            Some(Pinned::Native)
        } else {
            None
        }
    }

    /// For a helper that never returns to its caller, whose frame has become the interpreter's.
    pub fn drop_return_address(&self) {
        self.context.return_addresses.update(|address| address + Context::RETURN_ADDRESS_SIZE);
    }

    /// Where each activation of compiled code carries on, newest first. `is_stub` tells the ones that lead to the VM.
    ///
    /// # Safety
    /// No more may be taken than the thread has such activations above its innermost mount, which must not be pinned.
    pub unsafe fn return_addresses(&self, is_stub: impl Fn(usize) -> bool) -> impl FnMut() -> u32 {
        let mut next = self.context.return_addresses.get();
        // SAFETY: the chain is as `Context::return_addresses` says, and the caller vouches that it goes far enough.
        let read = |address: usize| unsafe { (address as *const usize).read() };
        move || {
            while is_stub(read(next)) {
                next = read(next + Context::RETURN_ADDRESS_SIZE);
            }
            next += Context::RETURN_ADDRESS_SIZE;
            read(next - Context::RETURN_ADDRESS_SIZE) as u32
        }
    }
}
