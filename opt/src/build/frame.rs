//! The frame during translation, the states made from it, and the guards that use them.
//!
//! An instruction leaves its operands on the stack until it has made its checks, so that the frame is its state.

use rvm_abi::calls::Trap;
use rvm_abi::layout::FrameShape;
use rvm_abi::sites::{Reason, Resume};
use rvm_classfile::Kind;
use rvm_jit::masm::Condition;
use smallvec::SmallVec;

use super::Parser;
use crate::ir::{Op, Origin, Predicate, State, StateId, Value};
use crate::simplify::Answer;

/// The share of checks that pass, where some have failed.
const PASSING: f32 = 0.95;

#[derive(Clone)]
pub struct Frame {
    pub locals: SmallVec<[Value; 12]>,
    pub stack: SmallVec<[Value; 8]>,
    /// The object of a synchronized method.
    pub lock: Value,
    pub skipped_lock: bool,
    /// Objects that the thread is known to have locked, in this frame or one around it.
    pub locked: SmallVec<[Value; 2]>,
}

impl Frame {
    pub fn new(shape: FrameShape) -> Self {
        let locals = SmallVec::from_elem(Value::NONE, shape.max_locals.into());
        Self { locals, stack: SmallVec::new(), lock: Value::NONE, skipped_lock: false, locked: SmallVec::new() }
    }

    pub fn push(&mut self, kind: Kind, value: Value) {
        self.stack.push(value);
        if kind.slots() == 2 {
            self.stack.push(Value::NONE);
        }
    }

    pub fn pop(&mut self, kind: Kind) -> Value {
        let value = self.peek(kind.slots().into());
        self.discard(kind.slots().into());
        value
    }

    /// The value that starts this many slots down.
    pub fn peek(&self, slots: usize) -> Value {
        self.stack[self.stack.len() - slots]
    }

    pub fn discard(&mut self, slots: usize) {
        self.stack.truncate(self.stack.len() - slots);
    }
}

impl Parser<'_, '_> {
    pub fn push(&mut self, value: Value) {
        self.frame.push(self.ir.graph.kind(value), value);
    }

    /// Replaces the operands of the current instruction by its result.
    pub fn replace_top(&mut self, slots: usize, result: Value) {
        self.frame.discard(slots);
        self.push(result);
    }

    fn kept_locals(&self, bci: u16) -> u64 {
        if self.keeps_dead_references { self.plan.dead_references(bci) } else { 0 }
    }

    pub fn is_needed(&self, bci: u16, local: usize) -> bool {
        self.plan.is_live(bci, local) || self.kept_locals(bci).unbounded_shr(local as u32) & 1 != 0
    }

    pub fn state_of(&self, frame: &Frame, bci: u16, resume: Resume) -> State {
        let lock_slot = usize::from(self.code.max_locals + self.code.max_stack);
        let locals = frame.locals.iter().enumerate().filter(|&(local, _)| self.is_needed(bci, local));
        let slots = locals.chain((frame.locals.len()..).zip(&frame.stack)).chain([(lock_slot, &frame.lock)]);
        State {
            origin: Origin { scope: self.scope, bci },
            resume,
            caller: self.around.caller,
            values: slots
                .filter(|&(_, &value)| value != Value::NONE)
                .map(|(slot, &value)| (slot as u16, value))
                .collect(),
            depth: frame.stack.len() as u16,
            kept: self.kept_locals(bci),
            skipped_lock: frame.skipped_lock,
            objects: Vec::new(),
        }
    }

    pub fn state_at(&mut self, bci: u16, resume: Resume) -> StateId {
        self.ir.graph.add_state(self.state_of(&self.frame, bci, resume))
    }

    pub fn state_before(&mut self) -> StateId {
        let state = self.state.unwrap_or_else(|| self.state_at(self.bci, Resume::Before));
        *self.state.insert(state)
    }

    /// Lets escape analysis allocate objects here, before the current instruction has done anything.
    pub fn checkpoint(&mut self) {
        if self.may_have_objects() {
            let state = self.state_before();
            self.ir.emit(Op::Checkpoint, None, &[], Some(state));
        }
    }

    /// An object made later in a loop may reach an earlier instruction.
    pub fn may_have_objects(&self) -> bool {
        self.builder.has_objects || self.is_in_loop()
    }

    pub fn has_failed(&self, reason: Reason) -> bool {
        self.profile.has_failed(self.bci, reason)
    }

    /// Unless the predicate holds, the interpreter runs the current instruction.
    pub fn guard(&mut self, predicate: Predicate, reason: Reason) {
        self.guard_with(predicate, reason, Self::state_before);
    }

    pub fn guard_with(&mut self, predicate: Predicate, reason: Reason, state: impl FnOnce(&mut Self) -> StateId) {
        let Some(Predicate { test, lhs, rhs }) = self.ir.in_doubt(predicate) else { return };
        let state = state(self);
        self.ir.emit(Op::Guard(test, reason), None, &[lhs, rhs], Some(state));
    }

    /// Ends the block by handing the frame to the interpreter.
    pub fn deoptimise(&mut self, reason: Reason, state: StateId) {
        self.ir.emit(Op::Deoptimise(reason), None, &[], Some(state));
        self.is_reachable = false;
    }

    /// The current instruction has never run.
    pub fn unresolved(&mut self) {
        let state = self.state_before();
        self.deoptimise(Reason::Unresolved, state);
    }

    /// A check of the current instruction: a guard, or where that has failed a branch to code that throws.
    pub fn check(&mut self, predicate: Predicate, trap: Trap, details: impl FnOnce(&mut Self) -> [Value; 2]) {
        let reason = match trap {
            Trap::NullPointer => Reason::NullPointer,
            Trap::IndexOutOfBounds => Reason::Bounds,
            Trap::DivisionByZero => Reason::DivisionByZero,
            Trap::ClassCast => Reason::Cast,
        };
        if self.builder.request.annotates {
            self.note_check(predicate, reason);
        }
        if !self.has_failed(reason) {
            return self.guard(predicate, reason);
        }
        let Some(predicate) = self.ir.in_doubt(predicate) else { return };
        let [passed, failed] = self.fork(predicate, PASSING);
        self.resume(failed);
        let details = details(self);
        self.raise(trap, details);
        self.resume(passed);
    }

    fn note_check(&mut self, predicate: Predicate, reason: Reason) {
        if self.holds(predicate) {
            self.builder.unguarded.proven.push((self.ir.origin, reason));
        } else if self.has_failed(reason) {
            self.builder.unguarded.branches.push((self.ir.origin, reason));
        }
    }

    pub fn no_details(&mut self) -> [Value; 2] {
        [self.ir.graph.int(0); 2]
    }

    pub fn check_non_null(&mut self, object: Value) {
        if !self.ir.stamp(object).is_non_null() {
            let is_object = self.ir.compare_with(object, Condition::NotEqual, 0);
            self.check(is_object, Trap::NullPointer, Self::no_details);
        }
    }

    pub fn holds(&mut self, predicate: Predicate) -> bool {
        self.ir.decide(predicate) == Answer::Always(true)
    }
}
