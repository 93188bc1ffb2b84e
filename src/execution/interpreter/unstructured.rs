//! Enforcing structured locking (JVMS §2.11.10) in a method whose monitors do not provably pair up.
//!
//! Compilers emit no such methods. They are only interpreted, and the thread lists what each of their frames has locked.

use rvm_abi::layout::FrameShape;
use rvm_classfile::access;

use super::control;
use crate::execution::runtime::{self, Throws, monitors, throw};
use crate::objects::heap::{Ref, RootSlot};
use crate::objects::jdk::exceptions;
use crate::objects::thread::{Frame, FrameLock, Thread};

fn own_lock(frame: Frame) -> Option<Ref> {
    // SAFETY: a synchronized method's frame holds its lock.
    if frame.method.is(access::SYNCHRONIZED) { unsafe { frame.pointer.get(FrameShape::LOCK) } } else { None }
}

/// Removes the frame's newest record of `object`, and says whether there was one.
fn remove(thread: &Thread, frame: Frame, object: Option<Ref>) -> bool {
    let mut locks = thread.frame_locks.borrow_mut();
    let is_match = |lock: &FrameLock| lock.frame == frame.pointer && lock.object.and_then(RootSlot::get) == object;
    let Some(index) = locks.iter().rposition(is_match) else { return false };
    if let Some(slot) = locks.remove(index).object {
        thread.roots.borrow_mut().remove(slot);
    }
    true
}

fn newest(thread: &Thread, frame: Frame) -> Option<FrameLock> {
    thread.frame_locks.borrow().last().copied().filter(|lock| lock.frame == frame.pointer)
}

pub fn enter(thread: &Thread, frame: Frame, object: Option<Ref>) -> Throws<()> {
    let object = thread.root(object);
    monitors::enter(thread, object.load())?;
    let regains_own_lock = object.load() == own_lock(frame) && remove(thread, frame, None);
    if !regains_own_lock {
        let slot = thread.roots.borrow_mut().add(object.load());
        thread.frame_locks.borrow_mut().push(FrameLock { frame: frame.pointer, object: Some(slot) });
    }
    Ok(())
}

pub fn exit(thread: &Thread, frame: Frame, object: Option<Ref>) -> Throws<()> {
    let object = runtime::non_null(thread, object)?;
    if !remove(thread, frame, Some(object)) {
        let is_released = |lock: &FrameLock| lock.frame == frame.pointer && lock.object.is_none();
        if Some(object) != own_lock(frame) || thread.frame_locks.borrow().iter().any(is_released) {
            throw!(thread, ILLEGAL_MONITOR_STATE);
        }
        thread.frame_locks.borrow_mut().push(FrameLock { frame: frame.pointer, object: None });
    }
    monitors::exit(thread, object)
}

pub fn check_return(thread: &Thread, frame: Frame) -> Throws<()> {
    if newest(thread, frame).is_some() {
        throw!(thread, ILLEGAL_MONITOR_STATE);
    }
    Ok(())
}

/// Releases the locks of a frame that an exception is leaving. If they were not those that it started with, an
/// `IllegalMonitorStateException` takes the place of the exception.
pub fn unwind(thread: &Thread, frame: Frame) {
    let is_balanced = newest(thread, frame).is_none();
    release(thread, frame);
    if !is_balanced {
        runtime::throw_known(thread, &exceptions::ILLEGAL_MONITOR_STATE, None);
    }
}

/// Releases the locks that the thread lists for a frame, and that of its synchronized method.
pub fn release(thread: &Thread, frame: Frame) {
    let mut holds_own_lock = frame.method.is(access::SYNCHRONIZED);
    while let Some(lock) = newest(thread, frame) {
        let object = lock.object.and_then(RootSlot::get);
        remove(thread, frame, object);
        match object {
            // `unwind` replaces a failure here.
            Some(object) => _ = monitors::exit(thread, object),
            None => holds_own_lock = false,
        }
    }
    if holds_own_lock {
        // A failure takes the place of the exception.
        // SAFETY: it is a synchronized method's frame.
        _ = unsafe { control::unlock_frame(thread, frame.pointer) };
    }
}
