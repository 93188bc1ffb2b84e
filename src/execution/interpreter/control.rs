//! Transfers of control that the dispatch loop leaves to others: into and out of other tiers, and to handlers.
//!
//! One run of the loop owns the frames above its `base`, all interpreted. It calls compiled and native code
//! as Rust functions, and compiled code starts another run to call back.
//!
//! # Safety
//! These functions are parts of that loop, and rely on what it does. The frame that each is given, or else the thread's
//! newest, must be in the state that its comment describes, with any arguments of a call in place above it.

#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc, reason = "the module's comment serves every function")]

use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use rvm_abi::calls::{Outcome, Status};
use rvm_abi::layout::{FrameShape, Position};

use super::execute::run;
use super::op::{OpPointer, Opcode};
use super::{probe, unstructured};
use crate::execution::debugging::{self, requests};
use crate::execution::runtime::{self, Thrown, Throws, call_site, monitors, native_table, throw};
use crate::execution::{hooks, tiering};
use crate::gc::{self, frame_maps};
use crate::objects::heap::{Ref, Slot, invalidate_references};
use crate::objects::metadata::MethodRef;
use crate::objects::thread::{Frame, FramePointer, Request, Thread, is_debuggable};

thread_local! {
    /// The base of the newest run that [`finish`] has started.
    static FINISHING: Cell<Option<FramePointer>> = const { Cell::new(None) };
    /// The frame with which that run has ended early, and the code that takes it over.
    static TRANSFER: Cell<Option<(FramePointer, usize)>> = const { Cell::new(None) };
}

/// Where to carry on. With no instruction the run is over, and [`result`] has its outcome.
pub struct Cursor {
    pub frame: FramePointer,
    pub op: Option<OpPointer>,
}

/// Runs a method in whichever tier it is in. Its arguments lie above the newest frame.
pub unsafe fn invoke(thread: &Thread, method: MethodRef) -> Throws<Slot> {
    runtime::check_native_stack(thread)?;
    invalidate_references();
    let base = thread.frame_pointer();
    run(thread, base, call(thread, base, base, method))
}

/// Finishes the newest frame, a compiled one that holds all its live values, in the interpreter. It is popped.
pub unsafe fn resume(thread: &Thread) -> Throws<Slot> {
    let frame = thread.top_frame();
    let (method, bci) = (frame.method, frame.bci());
    let prepared = method.prepared().load().expect("a compiled method");
    // The collector reads an interpreted frame's dead locals too, and compiled code has left rubbish there.
    frame_maps::clear_dead_locals(frame);
    let op = prepared.literal(method).ops_from(bci).find(|op| !op.is_prologue());
    run(thread, frame.caller(), Cursor { frame: frame.pointer, op })
}

/// Finishes the newest frame, which has been thawed at a call. It is popped.
pub unsafe fn resume_after_call(thread: &Thread, result: Throws<Slot>) -> Throws<Slot> {
    let frame = thread.frame_pointer();
    let base = frame.frame().caller();
    run(thread, base, complete(thread, base, frame, runtime::outcome(result)))
}

/// The same for one that was thawed at an instruction that takes a lock, and that has it.
pub unsafe fn resume_after_lock(thread: &Thread) -> Throws<Slot> {
    let frame = thread.frame_pointer();
    run(thread, frame.frame().caller(), Cursor { frame, op: Some(OpPointer::of(frame).next()) })
}

/// What a run of the loop would have restored, had a yield not discarded it.
pub struct Finishing(Option<FramePointer>);

pub fn suspend_finishing() -> Finishing {
    Finishing(FINISHING.take())
}

impl Finishing {
    pub fn restore(self) {
        FINISHING.set(self.0);
    }
}

/// Has a frame that has just been built stand at `bci`: at the call there if `is_calling`, and otherwise before it.
pub unsafe fn place(frame: Frame, bci: u16, is_calling: bool) {
    let prepared = frame.method.prepared().load().expect("a compiled method");
    let ops = || prepared.literal(frame.method).ops_from(bci).filter(|op| !op.is_prologue());
    let call = ops().take_while(|op| is_calling && op.bci == bci).find(|op| op.is_call());
    frame.pointer.set_position(call.or_else(|| ops().next()).expect("reachable code").position());
}

/// Runs the frames above `base`, which have been placed, for a helper that never returns to its caller. Any pending
/// exception is thrown first.
///
/// If the last frame comes to a hot loop, it is handed back for the helper's stub to transfer. Entering the code from
/// here would take more of the native stack each time that the loop was deoptimised.
pub unsafe fn finish(thread: &Thread, base: FramePointer) -> Outcome {
    thread.drop_return_address();
    let (frame, outer) = (thread.frame_pointer(), FINISHING.replace(Some(base)));
    let cursor = if thread.exception().is_some() {
        unwind(thread, base, frame)
    } else {
        // The frame must get further than where it was deoptimised before it goes back to the same code.
        let op = OpPointer::of(frame);
        Cursor { frame, op: Some(if op.opcode() == Opcode::Loop { op.next() } else { op }) }
    };
    let result = run(thread, base, cursor);
    FINISHING.set(outer);
    match (TRANSFER.take(), result) {
        (Some((frame, code)), _) => {
            thread.set_frame_pointer(frame);
            Outcome { value: code as u64, status: Status::Transfer }
        }
        (None, Ok(value)) => Outcome { value: value.0, status: Status::FrameReturned },
        (None, Err(Thrown)) => Outcome { value: 0, status: Status::FrameThrew },
    }
}

#[inline(always)]
pub(super) unsafe fn save_position(thread: &Thread, frame: FramePointer, op: OpPointer) {
    frame.set_position(op.position());
    thread.set_frame_pointer(frame);
}

#[inline]
pub(super) unsafe fn result(thread: &Thread, base: FramePointer) -> Throws<Slot> {
    thread.set_frame_pointer(base);
    if thread.exception().is_some() { Err(Thrown) } else { Ok(base.slot(FrameShape::argument(0))) }
}

#[inline(never)]
pub(super) unsafe fn link_and_call(thread: &Thread, base: FramePointer, caller: FramePointer) -> Cursor {
    thread.set_frame_pointer(caller);
    let (frame, op) = (caller.frame(), OpPointer::of(caller));
    let target = match op.link() {
        Some(link) => link.select(thread, frame),
        None => {
            let site = frame.method.prepared().load().expect("a running method").site_of(op);
            let target = call_site::link_site_and_select(thread, frame, site);
            if let Some(link) = site.link().filter(|_| site != op && target.is_ok()) {
                op.set_link(link);
            }
            target
        }
    };
    match target {
        Ok(target) => {
            if let Some(tracer) = hooks::tracer() {
                tracer.trace_call(thread, frame, target);
            }
            call(thread, base, caller, target)
        }
        Err(Thrown) => unwind(thread, base, caller),
    }
}

/// Starts a call in any tier. Only an interpreted method is still running when this returns.
#[inline(never)]
pub(super) unsafe fn call(thread: &Thread, base: FramePointer, caller: FramePointer, method: MethodRef) -> Cursor {
    thread.set_frame_pointer(caller);
    let method = method.replacement().unwrap_or(method);
    let frame_of = || caller.above(method.header.frame_size.load(Relaxed));
    if !(method.is_prepared() && thread.may_run_at(frame_of())) {
        if make_ready(thread, caller, method).is_err() {
            return unwind(thread, base, caller);
        }
        if method.runs_natively() && thread.is_asked_to(Request::Observe) {
            return complete(thread, base, caller, probe::call_native(thread, caller, method));
        }
    }
    let outcome = match method.header.native.load(Relaxed) {
        0 => {
            if method.header.entry.load(Acquire) == rvm_jit::INTERPRET_STUB && !method.count_invocation() {
                tiering::attend_call(method);
            }
            match method.header.entry.load(Acquire) {
                // If the code's own stack check failed, it would only come back here.
                code if code != rvm_jit::INTERPRET_STUB
                    && thread.may_run_at(frame_of())
                    && thread.has_native_stack() =>
                {
                    tiering::enter(thread, caller, method, code)
                }
                _ => {
                    frame_of().claim(method);
                    return Cursor {
                        frame: frame_of(),
                        op: method.prepared().load().map(|prepared| prepared.first_op()),
                    };
                }
            }
        }
        native => {
            push_native(thread, frame_of(), method);
            native_table::entry(native)(thread.context(), caller.address())
        }
    };
    complete(thread, base, caller, outcome)
}

#[inline(always)]
pub(super) unsafe fn push_native(thread: &Thread, frame: FramePointer, method: MethodRef) {
    frame.claim(method);
    frame.set_position(Position::NATIVE);
    thread.set_frame_pointer(frame);
}

/// Prepares the method, stops for a safepoint, and checks that its frame fits.
#[cold]
unsafe fn make_ready(thread: &Thread, caller: FramePointer, method: MethodRef) -> Throws<()> {
    if thread.take_memory_fault() {
        throw!(thread, INTERNAL, "a fault occurred in a recent unsafe memory access operation");
    }
    // A lambda form or an adapter may have no other anchor until its frame is pushed.
    let _keep_loaded = (!method.class.storage.permanent).then(|| thread.root(method.class.anchor()));
    runtime::preserving_arguments(thread, method.descriptor(), !method.is_static(), || {
        gc::poll(thread);
        // A debugger is better served at the callee's first probe, where it can change the frame.
        if !is_debuggable() || method.runs_natively() {
            requests::attend(thread)?;
        }
        if thread.take_tick() {
            tiering::optimising::sample(thread, Some(method));
        }
        if method.is_prepared() { Ok(()) } else { method.prepare(thread) }
    })?;
    let fits = thread.has_stack_for(caller.above(method.header.frame_size.load(Relaxed)));
    if fits { Ok(()) } else { Err(runtime::throw_stack_overflow(thread)) }
}

/// Hands the outcome of a call to the frame that made it.
#[inline]
pub(super) unsafe fn complete(thread: &Thread, base: FramePointer, caller: FramePointer, outcome: Outcome) -> Cursor {
    if outcome.status != Status::Returned {
        return unwind(thread, base, caller);
    }
    let call = (caller != base).then(|| OpPointer::of(caller));
    caller.set_slot(call.map_or(FrameShape::argument(0), |call| call.a), Slot(outcome.value));
    Cursor { frame: caller, op: call.map(|call| call.next()) }
}

/// A loop header has found that it is hot, or that a safepoint is wanted.
#[cold]
pub(super) unsafe fn attend_loop(
    thread: &Thread,
    base: FramePointer,
    pointer: FramePointer,
    header: OpPointer,
) -> Cursor {
    save_position(thread, pointer, header);
    gc::poll(thread);
    if is_debuggable() {
        // The probe that follows attends to requests.
        if thread.has_requests() || header.c() == 1 && debugging::has_frame_pop(thread) {
            return Cursor { frame: pointer, op: Some(header.next()) };
        }
    } else if requests::attend(thread).is_err() {
        return unwind(thread, base, pointer);
    }
    let frame = pointer.frame();
    // The counts see to an interpreted loop.
    thread.take_tick();
    // Deoptimisation may have left the frame beyond the limit of either stack.
    if header.c() == 1 && thread.has_stack_for(pointer) && thread.has_native_stack() {
        match tiering::loop_entry(thread, frame.method, header.bci) {
            Some(code) if frame.caller() == base && FINISHING.get() == Some(base) => {
                TRANSFER.set(Some((pointer, code)));
                return Cursor { frame: base, op: None };
            }
            Some(code) => {
                return complete(thread, base, frame.caller(), tiering::enter(thread, pointer, frame.method, code));
            }
            None => header.set_c(0),
        }
    }
    Cursor { frame: pointer, op: Some(header.next()) }
}

/// Takes the pending exception to its handler, in the frame `pointer` or one below.
#[cold]
pub(super) unsafe fn unwind(thread: &Thread, base: FramePointer, mut pointer: FramePointer) -> Cursor {
    while pointer != base {
        thread.set_frame_pointer(pointer);
        let frame = pointer.frame();
        if is_debuggable()
            && let Some(cursor) = probe::exception_arrives(thread, base, frame)
        {
            return cursor;
        }
        let handler = runtime::find_handler(thread, frame);
        if let Some(tracer) = hooks::tracer() {
            tracer.trace_exception(thread, frame, handler);
        }
        if let Some(index) = handler {
            let prepared = frame.method.prepared().load().expect("a running method");
            pointer.set(frame.method.frame_shape().operand(0), thread.take_exception());
            let op = prepared.translation_of(OpPointer::of(pointer)).handlers[index];
            let op = op.expect("the handler of reachable code");
            if is_debuggable() {
                probe::exception_caught(thread, frame, op);
            }
            return Cursor { frame: pointer, op: Some(op) };
        }
        if is_debuggable() {
            probe::report_exit(thread, frame.method, None);
        }
        unstructured::unwind(thread, frame);
        pointer = frame.caller();
    }
    Cursor { frame: base, op: None }
}

#[inline]
pub(super) unsafe fn lock_frame(thread: &Thread, pointer: FramePointer, op: OpPointer) {
    let Frame { method, .. } = pointer.frame();
    let object =
        if method.is_static() { method.class.mirror() } else { pointer.get::<Option<Ref>>(op.a).expect("a receiver") };
    pointer.set(FrameShape::LOCK, Some(object));
    save_position(thread, pointer, op);
    runtime::continuations::lock(thread, object);
}

#[inline]
pub unsafe fn unlock_frame(thread: &Thread, pointer: FramePointer) -> Throws<()> {
    monitors::exit(thread, pointer.get::<Option<Ref>>(FrameShape::LOCK).expect("a locked object"))
}
