//! What the VM does for optimised code that has stopped at a site.

use rvm_abi::calls::Outcome;
use rvm_abi::sites::{Action, Reason, Resume, Source};

use super::STATE;
use super::deoptimise::deoptimise;
use crate::base::config::config;
use crate::base::counters;
use crate::base::memory::Ptr;
use crate::execution::debugging::requests;
use crate::execution::hooks::{self, Setback};
use crate::execution::runtime::{self, outcome};
use crate::execution::tiering::leaving;
use crate::gc;
use crate::objects::heap::{Ref, Slot, cards};
use crate::objects::metadata::{ClassRef, MethodRef};
use crate::objects::thread::{Activation, OptimisedFrame, Thread};

/// Code is replaced after this many failed guesses, by which time it may have shown several of them.
const TOLERANCE: u32 = 16;

/// # Safety
/// Optimised code must have called.
unsafe fn newest_frame(thread: &Thread) -> OptimisedFrame {
    // SAFETY: its frame ends there.
    let Activation::Optimised(frame) = (unsafe { thread.frame_pointer().activation() }) else {
        unreachable!("the caller is optimised")
    };
    frame
}

/// # Safety
/// As for `Helper::Attend`.
pub unsafe fn attend(thread: &Thread) -> Outcome {
    // SAFETY: the caller vouches for it.
    let frame = unsafe { newest_frame(thread) };
    let read = |source: Source| frame.read(source).expect("a real value");
    // SAFETY: a lock's object is a reference in the frame's map, and is not null.
    let object = |source: Source| unsafe { Ref::at(read(source).0 as usize) };
    let result = match frame.site.action {
        Action::Poll => {
            gc::poll(thread);
            thread.take_tick();
            requests::attend(thread).ok().map(|()| Slot(0))
        }
        Action::Deoptimise { reason, method, bci } => {
            if !is_stress(thread) {
                // SAFETY: valid code names only methods that are loaded.
                note_failure(frame, unsafe { Ptr::at(method) }, bci, reason);
            }
            None
        }
        Action::Allocate { class, length } => {
            // SAFETY: valid code names only classes that are loaded.
            allocate(thread, frame, unsafe { Ptr::at(class) }, length.map(|length| read(length).get()))
        }
        // The interpreter will throw.
        Action::Lock(_) if frame.site.resume != Resume::Unlocked && !thread.has_room_to_lock() => None,
        Action::Lock(source) => {
            // SAFETY: the frame has stopped for this, and nothing here needs dropping.
            return unsafe {
                runtime::continuations::lock(thread, object(source));
                finish_locking(thread)
            };
        }
        Action::Unlock(source) => thread.unlock(object(source)).ok().map(|()| Slot(0)),
        Action::Call => unreachable!("a call does not stop here"),
    };
    match result {
        Some(value) if frame.is_valid() => outcome(Ok(value)),
        // SAFETY: it is the newest frame, and the helper never returns to it.
        _ => unsafe { deoptimise(thread, frame, Slot(0)) },
    }
}

/// The rest of `attend`, once the thread has the lock that the site asks for.
///
/// # Safety
/// As for `attend`.
pub unsafe fn finish_locking(thread: &Thread) -> Outcome {
    // SAFETY: the caller vouches for the frame, and a lock's object is a reference in its map.
    unsafe {
        let frame = newest_frame(thread);
        if frame.is_valid() {
            return outcome(Ok(Slot(0)));
        }
        if let (Action::Lock(source), false) = (frame.site.action, frame.site.resume == Resume::Unlocked) {
            let object = Ref::at(frame.read(source).expect("a real value").0 as usize);
            thread.unlock(object).expect("it has just been locked");
        }
        deoptimise(thread, frame, Slot(0))
    }
}

/// # Safety
/// As for `Helper::Deoptimise`.
pub unsafe fn leave_after_call(thread: &Thread, result: Slot) -> Outcome {
    // SAFETY: the caller vouches for it.
    let frame = unsafe { newest_frame(thread) };
    if frame.is_valid() {
        note_failure_here(thread, frame, Reason::Exception);
    }
    // SAFETY: it is the newest frame, and the helper never returns to it.
    unsafe { deoptimise(thread, frame, result) }
}

/// `None` leaves the rest to the interpreter.
fn allocate(thread: &Thread, frame: OptimisedFrame, class: ClassRef, length: Option<i32>) -> Option<Slot> {
    let made = match length {
        Some(..0) => {
            note_failure_here(thread, frame, Reason::Unusual);
            return None;
        }
        Some(length) => runtime::new_array(thread, class, length),
        None => runtime::new_instance(thread, class),
    };
    let Ok(object) = made else {
        // Escape analysis may have moved the allocation away from its handlers. Other code will fail in the right place.
        thread.take_exception();
        STATE.lock().retire(frame.number, "running out of memory");
        return None;
    };
    // The code fills in a small object without marking cards.
    cards::mark_range(object.address()..object.address() + object.size().min(cards::SIZE));
    Some(Slot::of(Some(object)))
}

/// Whether the guard may have failed only because `--deopt-stress` said so.
fn is_stress(thread: &Thread) -> bool {
    let Some(period) = config().optimiser.as_ref().and_then(|optimiser| optimiser.deopt_stress) else { return false };
    // SAFETY: the count means nothing to anything else.
    let left = unsafe { &thread.context().guards_left };
    let has_run_out = left.get() <= 0;
    if has_run_out {
        left.set(period as i32);
    }
    has_run_out
}

fn note_failure_here(thread: &Thread, frame: OptimisedFrame, reason: Reason) {
    let innermost = thread.top_frame();
    note_failure(frame, innermost.method, innermost.bci(), reason);
}

fn note_failure(frame: OptimisedFrame, method: MethodRef, bci: u16, reason: Reason) {
    if reason == Reason::Exception && leaving::interprets_exceptions() {
        return;
    }
    counters::DEOPTIMISATIONS.add(1);
    // SAFETY: the methods of the frame's site are loaded.
    let outermost: Option<MethodRef> =
        frame.code.table.frames_at(frame.site).last().map(|record| unsafe { Ptr::at(record.method) });
    let (outermost, cause) = (outermost.expect("a site has a frame"), reason.description());
    tracing::info!(target: "jit", method = %outermost, at = %method, bci, reason = cause, "deoptimised {outermost} for {cause}, at {method}@{bci}");
    hooks::views().method_set_back(outermost, Setback::Deoptimised { reason, method, bci });
    let mut state = STATE.lock();
    state.progress(method).note_failure(bci, reason);
    let code = state.code.get(frame.number);
    code.deoptimisations += 1;
    if code.deoptimisations == TOLERANCE {
        state.retire(frame.number, "failing too often");
    }
}
