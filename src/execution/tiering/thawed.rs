//! Going back into compiled code whose frame a continuation has thawed.
//!
//! Optimised code that was invalidated meanwhile has been patched, and deoptimises as it would have on the stack.
//! Template code has not, so each return address is looked for among the method's valid versions.

use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::calls::{EnterFn, Outcome, Status};
use rvm_abi::layout::{FrameShape, map};
use rvm_classfile::Instruction;

use super::{history, invalidation, jit, optimising};
use crate::execution::runtime::{Thrown, Throws};
use crate::objects::heap::Slot;
use crate::objects::metadata::MethodRef;
use crate::objects::thread::{Activation, Frame, Thread};

/// Whether this address of code lies in one of the shared stubs.
#[inline]
pub fn is_stub(address: usize) -> bool {
    address <= map::CODE.start + jit().stubs_len
}

/// A frame of the method's template code is being frozen.
pub fn note_frozen(method: MethodRef) {
    let was_frozen = &history(&method).was_frozen;
    if !was_frozen.load(Relaxed) {
        was_frozen.store(true, Relaxed);
    }
}

/// Finishes the newest activation, whose call has had this result. It is popped.
///
/// # Safety
/// It must have been frozen at a call, with this return address.
#[inline]
pub unsafe fn resume_after_call(thread: &Thread, return_address: u32, result: Throws<Slot>) -> Throws<Slot> {
    let (stubs, value) = (&jit().stubs, result.unwrap_or(Slot(0)));
    let stub = if result.is_ok() { stubs.resume_returned } else { stubs.resume_threw };
    // SAFETY: the caller vouches for it, and the headroom has room for the slot.
    unsafe {
        if frame_to_interpret(thread, return_address).is_some() {
            return finish(thread, invalidation::leave(thread, value));
        }
        thread.frame_pointer().set_slot(FrameShape::argument(0), value);
        finish(thread, enter(thread, stub as usize, return_address))
    }
}

/// Finishes the newest activation, which has the lock that it was waiting for. It is popped.
///
/// # Safety
/// It must have been frozen while it took that lock, with this return address.
pub unsafe fn resume_after_lock(thread: &Thread, return_address: u32) -> Throws<Slot> {
    // SAFETY: the caller vouches for it.
    unsafe {
        if let Activation::Optimised(_) = thread.frame_pointer().activation() {
            let mut outcome = optimising::finish_locking(thread);
            if outcome.status == Status::Returned {
                outcome = enter(thread, jit().stubs.resume_attended as usize, return_address);
            }
            return finish(thread, outcome);
        }
        let Some(frame) = frame_to_interpret(thread, return_address) else {
            return finish(thread, enter(thread, jit().stubs.resume_returned as usize, return_address));
        };
        // The interpreter must not take the lock again. That of a synchronized method is not an instruction.
        if let (Instruction::MonitorEnter, next) =
            Instruction::decode(frame.method.code().expect("a compiled method").bytecode, frame.bci())
        {
            frame.pointer.set_position(frame.position().before(next));
        }
        finish(thread, invalidation::leave(thread, Slot(0)))
    }
}

/// The newest frame, if it is one of template code that is invalid, or that has been superseded and may loop for long.
/// Thousands of virtual threads may be in the same old loop, and the clock finds too few of them to move them on.
///
/// # Safety
/// It must be one of compiled code.
#[inline]
unsafe fn frame_to_interpret(thread: &Thread, return_address: u32) -> Option<Frame> {
    // SAFETY: the caller vouches for it.
    let Activation::Plain(frame) = (unsafe { thread.frame_pointer().activation() }) else { return None };
    let outermost = thread.frames().find(|frame| !frame.position().is_inlined())?;
    let history = history(&outermost.method);
    let code = history.versions().find(|code| (code.address + 1..=code.address + code.len).contains(&return_address));
    let is_fit = code.is_some_and(|code| code.loops.is_empty() || history.current.load() == Some(code));
    (!is_fit || frame.position().is_stale()).then_some(frame)
}

/// # Safety
/// `code` must be able to take over the newest frame, given `argument` in place of a method.
#[inline]
unsafe fn enter(thread: &Thread, code: usize, argument: u32) -> Outcome {
    // SAFETY: the stub has this signature, and the caller vouches for the rest.
    unsafe {
        let enter = std::mem::transmute::<usize, EnterFn>(jit().stubs.enter);
        enter(thread.context(), thread.frame_pointer().address(), argument as usize, code)
    }
}

/// Does what a helper's stub would.
///
/// # Safety
/// The outcome must be that of finishing the newest activation.
#[inline]
unsafe fn finish(thread: &Thread, mut outcome: Outcome) -> Throws<Slot> {
    if outcome.status == Status::Transfer {
        // SAFETY: that is a loop entry for the newest frame.
        outcome = unsafe { enter(thread, outcome.value as usize, thread.top_frame().method.address()) };
    }
    if matches!(outcome.status, Status::Returned | Status::FrameReturned) {
        Ok(Slot(outcome.value))
    } else {
        Err(Thrown)
    }
}
