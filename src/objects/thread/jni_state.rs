//! A thread's JNI environment, and its scopes of local references.

use std::cell::{Cell, RefCell};

use super::{RootSlot, Thread};
use crate::objects::heap::Ref;

/// What a `JNIEnv *` points to.
#[repr(C)]
#[derive(Default)]
pub struct JniState {
    /// The address of the function table, which is set before C code gets the pointer.
    pub functions: Cell<usize>,
    pub locals: RefCell<Locals>,
    /// Whether the OS thread is somebody else's, and not one that the VM started.
    pub attached_by_c: Cell<bool>,
}

/// A thread's local references, in nested scopes: one for each native call and each `PushLocalFrame`.
#[derive(Default)]
pub struct Locals {
    /// Borrowed from the thread's roots until their scope ends.
    slots: Vec<RootSlot>,
    /// Those of `slots` that may be used again.
    deleted: Vec<RootSlot>,
    scopes: Vec<Scope>,
}

/// Where a scope's part of each list starts.
#[derive(Clone, Copy, Default)]
struct Scope {
    slots: usize,
    deleted: usize,
    is_call: bool,
}

impl Locals {
    /// Returns the depth at which to `leave` the new scope.
    #[inline]
    pub fn enter(&mut self, is_call: bool) -> usize {
        self.scopes.push(Scope { slots: self.slots.len(), deleted: self.deleted.len(), is_call });
        self.scopes.len() - 1
    }

    /// Ends the scope at `depth`, and any inside it.
    #[inline]
    pub fn leave(&mut self, thread: &Thread, depth: usize) {
        let scope = self.scopes[depth];
        self.scopes.truncate(depth);
        self.deleted.truncate(scope.deleted);
        if self.slots.len() > scope.slots {
            self.release(thread, scope.slots);
        }
    }

    pub fn clear(&mut self, thread: &Thread) {
        self.release(thread, 0);
        *self = Self::default();
    }

    fn release(&mut self, thread: &Thread, first: usize) {
        let mut roots = thread.roots.borrow_mut();
        for slot in self.slots.drain(first..).rev() {
            roots.remove(slot);
        }
    }

    pub fn add(&mut self, thread: &Thread, object: Ref) -> RootSlot {
        let can_reuse = self.deleted.len() > self.scopes.last().map_or(0, |scope| scope.deleted);
        let slot = self.deleted.pop_if(|_| can_reuse).unwrap_or_else(|| {
            let slot = thread.roots.borrow_mut().add(None);
            self.slots.push(slot);
            slot
        });
        slot.set(Some(object));
        slot
    }

    /// The depth of the innermost scope, if `PushLocalFrame` opened it.
    pub fn pushed_scope(&self) -> Option<usize> {
        self.scopes.last().filter(|scope| !scope.is_call).map(|_| self.scopes.len() - 1)
    }

    /// Nulls a local reference, and lets its scope use the slot again.
    pub fn delete(&mut self, slot: RootSlot) {
        slot.set(None);
        self.deleted.push(slot);
    }
}
