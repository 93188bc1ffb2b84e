//! Monitors: two bits in the object, a stack of held locks in each thread, and queues for those that sleep.
//!
//! An uncontended lock is one compare-and-swap. Ownership and recursion are read from the owner's lock
//! stack, so nothing is ever inflated or deflated, and the identity hash stays in place. Sleeping threads
//! queue in a table keyed by that hash, which does not change when the object moves.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use rvm_abi::layout::object::{HASH_SHIFT, REENTERED};

use super::contention::{self, Sleepers};
use super::parker::deadline;
use super::{Status, Thread};
use crate::objects::heap::{Ref, RootSlot, invalidate_references};

const ENTRY: usize = size_of::<usize>();

static SLEEPERS: [Mutex<Sleepers>; 64] = [const { Mutex::new(Sleepers::new()) }; 64];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    NotOwner,
    Interrupted,
}

impl Thread {
    #[inline]
    pub fn lock(&self, object: Ref) {
        let entry = if contention::try_acquire(object) {
            object.address()
        } else if self.holds_lock(object) {
            object.address() | REENTERED
        } else {
            return self.lock_contended(object);
        };
        self.push_lock(entry);
        // It might have had to wait.
        invalidate_references();
    }

    /// Locks the object, unless that would take more than a spin.
    #[inline]
    pub fn try_lock(&self, object: Ref) -> bool {
        let is_free = contention::try_acquire(object);
        if !is_free && self.holds_lock(object) {
            self.push_lock(object.address() | REENTERED);
        } else if is_free || contention::spin_to_acquire(object) {
            self.push_lock(object.address());
        } else {
            return false;
        }
        true
    }

    /// The number of entries in the lock stack.
    #[inline]
    pub fn lock_depth(&self) -> usize {
        self.lock_entries().len()
    }

    /// Pops the entries above `depth`, and returns their objects, oldest first, still locked. They must be read before the
    /// thread next takes a lock.
    #[inline]
    pub fn surrender_locks(&self, depth: usize) -> impl Iterator<Item = Ref> {
        let entries = self.lock_entries().get(depth..).unwrap_or_default();
        self.context.lock_top.update(|top| top - size_of_val(entries));
        // SAFETY: without its mark, an entry is an object's address.
        entries.iter().map(|entry| unsafe { Ref::at(entry & !REENTERED) })
    }

    /// Pushes an entry for a lock that has been taken, or surrendered, on behalf of the current continuation.
    pub fn adopt_lock(&self, object: Ref) {
        self.push_lock(object.address() | if self.holds_lock(object) { REENTERED } else { 0 });
    }

    /// Whether the lock stack may take another entry. It is allowed as many as the Java stack has bytes.
    #[inline]
    pub fn has_room_to_lock(&self) -> bool {
        self.context.lock_top.get() != self.context.lock_end.get()
            || self.lock_entries().len() < self.stack_limit.get() - self.stack_base.get()
    }

    #[inline]
    pub fn unlock(&self, object: Ref) -> Result<(), Refusal> {
        let entries = self.lock_entries();
        let Some(index) = entries.iter().rposition(|entry| entry & !REENTERED == object.address()) else {
            return Err(Refusal::NotOwner);
        };
        let entry = entries[index];
        if index + 1 < entries.len() {
            entries.copy_within(index + 1.., index);
        }
        self.context.lock_top.set(self.context.lock_top.get() - ENTRY);
        if entry & REENTERED == 0 {
            contention::release(self, object);
        }
        Ok(())
    }

    /// Another thread must stop the world to ask.
    pub fn holds_lock(&self, object: Ref) -> bool {
        self.lock_entries().iter().rev().any(|entry| entry & !REENTERED == object.address())
    }

    /// The objects that the thread has locked, oldest first, once each. One that it is waiting on is among
    /// them. Another thread must stop the world to ask.
    pub fn held_locks(&self) -> Vec<Ref> {
        let first_entries = self.lock_entries().iter().filter(|entry| **entry & REENTERED == 0);
        // SAFETY: such an entry is an object's address.
        first_entries.map(|&entry| unsafe { Ref::at(entry) }).collect()
    }

    /// As `held_locks`, with an object listed each time that it was locked.
    pub fn lock_history(&self) -> impl DoubleEndedIterator<Item = Ref> {
        // SAFETY: without its mark, an entry is an object's address.
        self.lock_entries().iter().map(|entry| unsafe { Ref::at(entry & !REENTERED) })
    }

    /// `Object.wait`.
    pub fn wait(&self, object: Ref, timeout: Option<Duration>) -> Result<(), Refusal> {
        if !self.holds_lock(object) {
            return Err(Refusal::NotOwner);
        }
        if self.take_interrupt() {
            return Err(Refusal::Interrupted);
        }
        let status = if timeout.is_some() { Status::WaitingTimed } else { Status::Waiting };
        let object = self.root(object);
        let notified = contention::wait(self, object.load(), status, deadline(timeout));
        self.pause_without_lock(&object);
        if !notified && self.take_interrupt() {
            return Err(Refusal::Interrupted);
        }
        Ok(())
    }

    /// `Object.notify`, or `notifyAll`.
    pub fn notify(&self, object: Ref, all: bool) -> Result<(), Refusal> {
        if !self.holds_lock(object) {
            return Err(Refusal::NotOwner);
        }
        // Waiting gives an object its hash, so one without a hash has no waiters.
        if object.status().load(Relaxed) >> HASH_SHIFT != 0 {
            contention::notify(self, object, all);
        }
        Ok(())
    }

    pub(super) fn sleepers(&self, hash: i32) -> MutexGuard<'static, Sleepers> {
        SLEEPERS[hash as usize % SLEEPERS.len()].lock()
    }

    #[inline]
    #[expect(clippy::mut_from_ref, reason = "compiled code shares the stack, so no borrow can track it")]
    fn lock_entries(&self) -> &mut [usize] {
        // SAFETY: the entries run from the buffer's third word to `lock_top`. Only this thread uses them, or
        // one that has stopped it, and no caller keeps the slice across a call that could use them too.
        unsafe {
            let first = (*self.lock_stack.as_ptr()).as_mut_ptr().add(2);
            std::slice::from_raw_parts_mut(first, (self.context.lock_top.get() - first as usize) / ENTRY)
        }
    }

    #[inline]
    pub(super) fn push_lock(&self, entry: usize) {
        if self.context.lock_top.get() == self.context.lock_end.get() {
            self.resize_lock_stack(self.lock_entries().len());
        }
        self.context.lock_top.set(self.context.lock_top.get() + ENTRY);
        *self.lock_entries().last_mut().expect("just pushed") = entry;
    }

    /// Makes room above the first `len` entries.
    #[cold]
    pub(super) fn resize_lock_stack(&self, len: usize) {
        let mut stack = self.lock_stack.borrow_mut();
        stack.resize((len * 2).max(16), 0);
        let words = stack.as_mut_ptr_range();
        self.context.lock_top.set(words.start as usize + (len + 2) * ENTRY);
        self.context.lock_end.set(words.end as usize);
    }

    pub(super) fn for_each_lock_root(&self, mut visit: impl FnMut(RootSlot)) {
        for entry in self.lock_entries() {
            let mark = *entry & REENTERED;
            *entry -= mark;
            // SAFETY: without its mark, an entry is a reference.
            visit(unsafe { RootSlot::at(std::ptr::from_mut(entry) as usize) });
            *entry |= mark;
        }
    }

    /// Releases whatever an ending thread or continuation still holds.
    pub fn release_locks_above(&self, depth: usize) {
        while let Some(&entry) = self.lock_entries().get(depth..).and_then(<[usize]>::last) {
            // SAFETY: without its mark, an entry is an object's address.
            self.unlock(unsafe { Ref::at(entry & !REENTERED) }).expect("it is on the lock stack");
        }
    }
}
