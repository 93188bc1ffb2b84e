//! The interpreter's side of debugging. In a debuggable VM each bytecode starts with a `Probe`, which comes here if it has
//! flags in `c`, or if the thread's poll is armed.
//!
//! # Safety
//! As in [`control`], these functions are parts of the dispatch loop. The frame that each is given must be the newest, and
//! be interpreted.

#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc, reason = "the module's comment serves every function")]

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::calls::{Outcome, Status};
use rvm_abi::layout::FrameShape;
use rvm_classfile::{FieldType, Flow, Instruction, InvokeKind, Kind, access};

use super::control::{self, Cursor};
use super::op::{OpPointer, Opcode};
use super::prepared::Prepared;
use crate::execution::debugging::{self, Event, EventKind, Point, Redirection, Saved, post, post_to, requests};
use crate::execution::loading::resolve;
use crate::execution::runtime::backtrace::Location;
use crate::execution::runtime::{self, Throws, native_table};
use crate::gc;
use crate::objects::heap::{JavaValue, Ref, Slot};
use crate::objects::metadata::MethodRef;
use crate::objects::thread::{Frame, FramePointer, Request, Thread, argument_offsets};

/// The instruction has a breakpoint.
pub const BREAK: i32 = 1;
/// It may read or write a watched field.
pub const WATCH: i32 = 2;
/// It returns, and somebody has waited for a frame of this method to be popped.
const RETURN: i32 = 4;

impl Prepared {
    fn probes(&self) -> impl Iterator<Item = (OpPointer, Instruction<'_>)> {
        let probes = self.usual.ops.pointers().filter(|op| op.opcode() == Opcode::Probe);
        probes.map(|op| (op, Instruction::decode(self.code().bytecode, op.bci).0))
    }

    /// Flags the probes at breakpoints and watchpoints, and returns whether there are any.
    pub fn arm_probes(&self, method: MethodRef) -> bool {
        let mut has_points = false;
        for (op, instruction) in self.probes() {
            let flags = debugging::probe_flags(method, op.bci, &instruction);
            op.set_c(op.c() & RETURN | flags);
            has_points |= flags != 0;
        }
        has_points
    }

    pub fn arm_return_probes(&self) {
        for (op, _) in self.probes().filter(|(_, instruction)| matches!(instruction, Instruction::Return(_))) {
            op.set_c(op.c() | RETURN);
        }
    }
}

/// A frame that is with the debugger. Each step says `Break` if control has gone elsewhere.
struct Visit<'t> {
    thread: &'t Thread,
    base: FramePointer,
    frame: Frame,
}

/// Performs a `Probe` or an `EntryProbe`.
#[cold]
#[inline(never)]
pub(super) unsafe fn attend(thread: &Thread, base: FramePointer, pointer: FramePointer, op: OpPointer) -> Cursor {
    control::save_position(thread, pointer, op);
    let visit = Visit { thread, base, frame: pointer.frame() };
    visit.probe(op).break_value().unwrap_or(Cursor { frame: pointer, op: Some(op.next()) })
}

/// The pending exception has reached the frame. Returns where to go instead of to its handler.
pub(super) unsafe fn exception_arrives(thread: &Thread, base: FramePointer, frame: Frame) -> Option<Cursor> {
    if debugging::is_wanted(EventKind::Exception) && debugging::is_first_report(thread, thread.exception()) {
        let exception = thread.root(thread.exception()?);
        let handler = thread.frames().find_map(|frame| {
            let index = runtime::find_handler(thread, frame);
            // A handler's class may have failed to resolve.
            thread.set_exception(exception.load());
            Some(Location { method: frame.method, bci: frame.method.code()?.handlers().nth(index?)?.handler })
        });
        post(thread, Event::Exception { at: location(frame), exception: exception.load(), handler });
    }
    Visit { thread, base, frame }.redirect().break_value()
}

/// The frame is about to run the handler at `op`, with the exception on its stack.
pub(super) unsafe fn exception_caught(thread: &Thread, frame: Frame, op: OpPointer) {
    if debugging::is_wanted(EventKind::Exception) {
        debugging::is_first_report(thread, None);
    }
    control::save_position(thread, frame.pointer, op);
    let exception = frame.pointer.get::<Option<Ref>>(frame.method.frame_shape().operand(0)).expect("an exception");
    post(thread, Event::ExceptionCatch { at: location(frame), exception });
}

/// The newest frame is about to return `result`, or to throw. Returns the result as it is afterwards.
pub(super) fn report_exit(thread: &Thread, method: MethodRef, result: Option<JavaValue>) -> Option<JavaValue> {
    let mut values = [result.unwrap_or(0.into())];
    runtime::preserving(thread, &mut values, || {
        if thread.is_asked_to(Request::Observe) {
            post(thread, Event::MethodExit { method, result });
        }
        for owner in debugging::take_frame_pops(thread) {
            post_to(thread, Event::FramePop { method, throws: result.is_none() }, Some(owner));
        }
    });
    result.map(|_| values[0])
}

/// Calls a native method, and reports its entry and its exit.
#[cold]
pub(super) unsafe fn call_native(thread: &Thread, caller: FramePointer, method: MethodRef) -> Outcome {
    control::push_native(thread, caller.above(method.header.frame_size.load(Relaxed)), method);
    post(thread, Event::MethodEntry(method));
    let outcome = native_table::entry(method.header.native.load(Relaxed))(thread.context(), caller.address());
    let kind = method.summary().result.map_or(Kind::Int, FieldType::kind);
    let result = (outcome.status == Status::Returned).then(|| JavaValue::from_slot(kind, Slot(outcome.value)));
    Outcome { value: report_exit(thread, method, result).map_or(0, |value| value.slot().0), ..outcome }
}

fn location(frame: Frame) -> Location {
    Location { method: frame.method, bci: frame.bci() }
}

impl Visit<'_> {
    unsafe fn probe(&self, op: OpPointer) -> ControlFlow<Cursor> {
        let (thread, method, at) = (self.thread, self.frame.method, location(self.frame));
        self.redirect()?;
        gc::poll(thread);
        // A step starts from the instruction at which the thread was suspended.
        let was_suspended = thread.is_asked_to(Request::Suspend);
        if op.opcode() == Opcode::EntryProbe {
            post(thread, Event::MethodEntry(method));
            return self.obey();
        }
        self.obey()?;
        if !was_suspended && debugging::reports_steps(thread) {
            post(thread, Event::SingleStep(at));
            self.obey()?;
        }
        if op.c() & BREAK != 0 {
            for owner in debugging::owners_of(Point::Break(method, op.bci)) {
                post_to(thread, Event::Breakpoint(at), Some(owner));
            }
            self.obey()?;
        }
        let (instruction, _) = Instruction::decode(method.code().expect("Java code").bytecode, op.bci);
        let is_observed = thread.is_asked_to(Request::Observe);
        if is_observed && debugging::is_wanted(EventKind::SingleStep) {
            self.check(self.link_unseen(op, &instruction))?;
        }
        if op.c() & WATCH != 0 {
            self.check(self.report_field(&instruction))?;
            self.obey()?;
        }
        if let Instruction::Return(kind) = instruction
            && (is_observed || op.c() & RETURN != 0)
        {
            let wants_value = is_observed && debugging::is_wanted(EventKind::MethodExit);
            let result = kind.filter(|_| wants_value).map_or(0.into(), |kind| self.operand(kind.slots(), kind));
            report_exit(thread, method, Some(result));
            thread.pause_if_suspended();
            self.redirect()?;
        }
        Continue(())
    }

    /// Does whatever has been asked of the thread meanwhile.
    unsafe fn obey(&self) -> ControlFlow<Cursor> {
        self.thread.pause_if_suspended();
        self.redirect()?;
        self.check(requests::throw_if_stopped(self.thread))
    }

    unsafe fn check(&self, result: Throws<()>) -> ControlFlow<Cursor> {
        match result {
            Ok(()) => Continue(()),
            Err(_) => Break(control::unwind(self.thread, self.base, self.frame.pointer)),
        }
    }

    /// The offset of the operand that starts this many slots down the stack, before the instruction at `bci`.
    fn operand_offset(&self, bci: u16, slots: u16) -> i32 {
        let body = self.frame.method.body().expect("Java code");
        let depth = Flow::of(&body).frame_at(&body, bci).stack.len() as u16;
        self.frame.method.frame_shape().operand(depth - slots)
    }

    unsafe fn operand(&self, slots: u16, kind: Kind) -> JavaValue {
        self.frame.pointer.value(self.operand_offset(self.frame.bci(), slots), kind)
    }

    /// As on `java`, a step does not lead into the loading and initialising that a call or a field's use sets off.
    fn link_unseen(&self, probe: OpPointer, instruction: &Instruction<'_>) -> Throws<()> {
        let (thread, method) = (self.thread, self.frame.method);
        let prepared = method.prepared().load().expect("a running method");
        let mut ops = prepared.usual.ops_from(probe.bci).take_while(|op| op.bci == probe.bci);
        if !ops.any(|op| matches!(op.opcode(), Opcode::Unresolved | Opcode::CallUnlinked)) {
            return Ok(());
        }
        debugging::hiding_steps(thread, || match (*instruction, resolve::field_access(instruction)) {
            (_, Some(access)) => resolve::field_for(thread, method, access).map(drop),
            (Instruction::Invoke(kind, index), _) if kind != InvokeKind::Dynamic => {
                let target = resolve::method(thread, method.class, index)?;
                if kind == InvokeKind::Static && target.is_static() { target.class.initialize(thread) } else { Ok(()) }
            }
            _ => Ok(()),
        })
    }

    unsafe fn report_field(&self, instruction: &Instruction<'_>) -> Throws<()> {
        let Some(access @ (_, is_static, writes)) = resolve::field_access(instruction) else { return Ok(()) };
        let (field, at) = (resolve::field_for(self.thread, self.frame.method, access)?, location(self.frame));
        let kind = field.ty.kind();
        let value_slots = if writes { kind.slots() } else { 0 };
        for owner in debugging::owners_of(Point::Watch { field, writes }) {
            let holder = if is_static { None } else { self.operand(value_slots + 1, Kind::Reference).get() };
            let event = match writes {
                _ if !is_static && holder.is_none() => break,
                true => Event::FieldModification { at, field, holder, value: self.operand(value_slots, kind) },
                false => Event::FieldAccess { at, field, holder },
            };
            post_to(self.thread, event, Some(owner));
        }
        Ok(())
    }

    unsafe fn redirect(&self) -> ControlFlow<Cursor> {
        let Self { thread, frame: Frame { pointer, method, .. }, .. } = *self;
        let Some((height, redirection)) = debugging::take_redirection(thread) else { return Continue(()) };
        if thread.take_exception().is_some() {
            debugging::is_first_report(thread, None);
        }
        Break(match redirection {
            Redirection::Return(value) => {
                report_exit(thread, method, Some(value.load()));
                self.leave(value.load().slot())
            }
            Redirection::Pop => {
                let arguments = argument_offsets(method.descriptor(), !method.is_static());
                let arguments = arguments.map(|(offset, kind)| Saved::new(self.frame.caller().value(offset, kind)));
                let bci = thread.frames().nth(1).expect("the frame has a caller").bci();
                // The caller may be in compiled code, which it leaves only by taking a result.
                Redirection::Repeat { bci, arguments: arguments.collect() }.schedule(thread, height - 1);
                debugging::take_frame_pops(thread);
                self.leave(Slot(0))
            }
            Redirection::Repeat { bci, arguments } => {
                let slots = arguments.iter().map(|argument| argument.load().kind().slots()).sum();
                let mut offset = self.operand_offset(bci, slots);
                for argument in arguments.iter().map(Saved::load) {
                    pointer.set_slot(offset, argument.slot());
                    offset += FrameShape::argument(argument.kind().slots());
                }
                let mut ops = method.prepared().load().expect("a running method").usual.ops_from(bci);
                Cursor { frame: pointer, op: ops.find(|op| op.opcode() == Opcode::Probe) }
            }
        })
    }

    /// Pops the frame, releasing its monitors, and runs none of its handlers.
    unsafe fn leave(&self, result: Slot) -> Cursor {
        let (thread, frame) = (self.thread, self.frame);
        let is_synchronized = usize::from(frame.method.is(access::SYNCHRONIZED));
        if frame.method.prepared().get().is_some_and(Prepared::is_compilable) {
            for _ in is_synchronized..debugging::monitors_entered(frame.method, frame.bci()) {
                if let Some(object) = thread.lock_history().next_back() {
                    _ = thread.unlock(object);
                }
            }
        }
        super::unstructured::release(thread, frame);
        control::complete(thread, self.base, frame.caller(), Outcome { value: result.0, status: Status::Returned })
    }
}
