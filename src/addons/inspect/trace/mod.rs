//! `--trace`: each bytecode of the chosen methods, with the frame that it leaves.
//!
//! The interpreter calls this module at a safepoint *before* each bytecode, so an instruction's line is printed at the
//! frame's next safepoint, when its effect is known. A call is shown at once, so that it precedes the callee's output,
//! and so is a return, after which the frame is gone.

mod calls;
mod slots;
mod step;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use rvm_classfile::{Body, Flow, Instruction, descriptor, spell};

use super::{is_watching, patterns, recording};
use crate::base::output::{self, note};
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::metadata::MethodRef;
use crate::objects::thread::{Frame, Thread};
use slots::Slots;
pub use slots::describe_exception;
use step::{Event, Step};

static SHOWN_ANY: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The thread's traced frames, oldest first.
    static ACTIVATIONS: RefCell<Vec<Activation>> = const { RefCell::new(Vec::new()) };
}
/// The same for each continuation that has any, by its identity hash.
static IN_CONTINUATIONS: Mutex<BTreeMap<i32, Vec<Activation>>> = Mutex::new(BTreeMap::new());

/// Gives `action` the traced frames, and the height of the newest frame.
fn with_activations(thread: &Thread, action: impl FnOnce(&mut Vec<Activation>, usize)) {
    let Some(mount) = thread.mount() else {
        return ACTIVATIONS.with_borrow_mut(|activations| action(activations, thread.frame_pointer().address()));
    };
    let key = thread.identity_hash(mount.continuation());
    let mut activations = IN_CONTINUATIONS.lock().remove(&key).unwrap_or_default();
    action(&mut activations, thread.frames().through(Some(mount)).count());
    if !activations.is_empty() {
        IN_CONTINUATIONS.lock().insert(key, activations);
    }
}

struct Activation {
    frame: Frame,
    /// Tells it from the frames below. In a continuation, whose frames move, it is their number.
    height: usize,
    flow: Flow,
    /// The instruction at the frame's last safepoint.
    bci: u16,
    waiting: Waiting,
}

fn body_of(frame: &Frame) -> Body<'_> {
    frame.method.body().expect("a traced method has bytecode")
}

/// What the frame has begun, and the trace has yet to show.
#[derive(Clone, Copy, PartialEq)]
enum Waiting {
    Entry,
    Instruction,
    /// A call's target, and then its result.
    Target,
    Result,
    Handler,
}

/// The newest traced frame of a thread.
struct Tracer<'a> {
    thread: &'a Thread,
    depth: usize,
    top: &'a mut Activation,
}

pub fn step(thread: &Thread, frame: Frame) {
    if !is_watching() || output::is_closed() && !recording::is_on() {
        return;
    }
    with_activations(thread, |activations, height| {
        if activations.last().is_none_or(|top| top.height != height) {
            let body = body_of(&frame);
            activations.push(Activation { frame, height, flow: Flow::of(&body), bci: 0, waiting: Waiting::Entry });
        }
    });
    with_tracer(thread, frame, |tracer| tracer.step());
}

pub fn call(thread: &Thread, frame: Frame, target: MethodRef) {
    with_tracer(thread, frame, |tracer| {
        if tracer.top.waiting == Waiting::Target {
            // SAFETY: the frame is making this call, and `describe` reads the receiver only if there is one.
            let receiver = unsafe { calls::outgoing_receiver(frame) };
            tracer.show_target(calls::describe(frame, receiver, target));
        }
        Outcome::Stays
    });
}

pub fn exception(thread: &Thread, frame: Frame, handler: Option<usize>) {
    with_tracer(thread, frame, |tracer| tracer.exception(handler));
}

/// Says why a trace was empty.
pub fn finish() {
    if !super::views().trace.is_empty() && !SHOWN_ANY.load(Relaxed) {
        match patterns::TRACED.methods().next() {
            Some(method) => note!("--trace showed nothing: no bytecode of {method} ran after the boot"),
            None => note!("--trace showed nothing: no loaded method matches; patterns begin with the package"),
        }
    }
}

#[derive(PartialEq)]
enum Outcome {
    Stays,
    Popped,
}

/// Runs `action` if `frame` is being traced.
fn with_tracer(thread: &Thread, frame: Frame, action: impl FnOnce(&mut Tracer<'_>) -> Outcome) {
    with_activations(thread, |activations, height| {
        let depth = activations.len().saturating_sub(1);
        let Some(top) = activations.last_mut() else { return };
        if top.height != height {
            return;
        }
        top.frame = frame;
        if action(&mut Tracer { thread, depth, top }) == Outcome::Popped {
            activations.pop();
        }
    });
}

impl Tracer<'_> {
    fn step(&mut self) -> Outcome {
        let frame = self.top.frame;
        let body = body_of(&frame);
        let slots = Slots::read(frame, &body, &self.top.flow);
        self.show_finished(&slots);

        let (instruction, _) = Instruction::decode(body.code.bytecode, frame.bci());
        self.top.bci = frame.bci();
        self.top.waiting = Waiting::Instruction;
        if !matches!(instruction, Instruction::Invoke(..) | Instruction::Return(_)) {
            return Outcome::Stays;
        }
        let depth = slots.stack.len() - usize::from(instruction.stack_effect(body.pool).0);
        let mut rest = slots;
        let operands = rest.stack.split_off(depth);
        self.show_instruction(Some(&rest));
        if let Instruction::Return(_) = instruction {
            let result = operands.into_iter().flatten().next();
            self.show(Event::Popped, result.map_or("returns".into(), |value| format!("returns {value}")), None);
            return Outcome::Popped;
        }
        self.top.waiting = Waiting::Target;
        // SAFETY: it is asked only if the call has a receiver, which a traced frame has in that slot.
        let receiver = || unsafe { frame.pointer.get(frame.method.frame_shape().operand(depth as u16)) };
        if let Some(text) = calls::describe_if_linked(frame, receiver) {
            self.show_target(text);
        }
        Outcome::Stays
    }

    /// Shows what the frame has done since its last safepoint.
    fn show_finished(&mut self, slots: &Slots) {
        let Activation { frame, bci, waiting, .. } = *self.top;
        let body = body_of(&frame);
        match waiting {
            Waiting::Entry => {
                SHOWN_ANY.store(true, Relaxed);
                self.show(Event::Pushed, frame.method.to_string(), Some(slots));
            }
            Waiting::Instruction => self.show_instruction(Some(slots)),
            Waiting::Target | Waiting::Result => {
                if let (Instruction::Invoke(_, index), _) = Instruction::decode(body.code.bytecode, bci)
                    && descriptor::result(body.pool.descriptor_of(index)) != b"V"
                {
                    self.show(Event::Received, "result".into(), Some(slots));
                }
            }
            Waiting::Handler => {
                self.top.bci = frame.bci();
                self.show(Event::Received, format!("caught at {}", frame.bci()), Some(slots));
            }
        }
    }

    fn exception(&mut self, handler: Option<usize>) -> Outcome {
        let Some(exception) = self.thread.exception() else { return Outcome::Stays };
        if self.top.waiting == Waiting::Instruction {
            self.show_instruction(None);
        }
        self.show(Event::Threw, format!("throws {}", describe_exception(exception)), None);
        self.top.waiting = Waiting::Handler;
        if handler.is_some() {
            return Outcome::Stays;
        }
        self.show(Event::Popped, "unwinds: no handler in this frame".into(), None);
        Outcome::Popped
    }

    fn show_instruction(&self, slots: Option<&Slots>) {
        self.show(Event::Ran, spell(&body_of(&self.top.frame), self.top.bci), slots);
    }

    fn show_target(&mut self, text: String) {
        self.top.waiting = Waiting::Result;
        self.show(Event::Calls, text, None);
    }

    fn show(&self, event: Event, text: String, slots: Option<&Slots>) {
        let name = self.thread.current_object().and_then(|object| object.get(&jdk::thread::NAME)).map(Ref::to_text);
        let thread = name.unwrap_or_else(|| "main".into());
        let method = self.top.frame.method;
        let step = Step { thread, depth: self.depth, method, bci: self.top.bci, event, text, slots };
        output::print(&step.lines());
        recording::with(|recording| step.record(recording, self.thread, &body_of(&self.top.frame)));
    }
}
