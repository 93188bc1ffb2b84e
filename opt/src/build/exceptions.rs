//! The ways out of a method: returning, throwing to a handler or a caller, and the locks released on the way.

use rvm_abi::calls::Trap;
use rvm_abi::sites::{Reason, Resume};
use rvm_classfile::{Handler, Kind};

use super::Parser;
use crate::ir::{OnThrow, Op, Stamp, StateId, Target, Value};

/// The share of calls that throw, where some have.
const THROWING: f32 = 0.03;

impl<'a> Parser<'_, 'a> {
    fn handlers(&self) -> impl Iterator<Item = Handler> + use<'a> {
        let bci = self.bci;
        self.code.handlers().filter(move |row| row.covers(bci))
    }

    /// Whether an exception at the current instruction is likely enough to have its path compiled.
    pub fn catches(&self) -> bool {
        self.around.catches || self.handlers().any(|row| self.profile.is_handler_used(row.handler))
    }

    /// Whether an exception at the current instruction needs more than a return.
    pub fn intercepts(&self) -> bool {
        self.around.intercepts
            || self.plan.shape.synchronized
            || self.handlers().next().is_some()
            || self.host.interprets_exceptions()
    }

    /// Makes a call whose arguments have been popped, and carries on where it returns.
    pub fn emit_call(&mut self, target: Target, result: Option<Kind>, arguments: &[Value]) -> Value {
        let on_throw = match self.intercepts() {
            false => OnThrow::Unwind,
            true if matches!(target, Target::Native { .. }) => OnThrow::Deoptimise,
            true if self.catches() || self.has_failed(Reason::Exception) => OnThrow::Continue,
            true => OnThrow::Deoptimise,
        };
        let state = self.state_at(self.bci, Resume::Calling);
        let call = self.ir.emit(Op::Call(target, on_throw), result, arguments, Some(state));
        if on_throw == OnThrow::Continue {
            let from = self.ir.block;
            self.ir.emit(Op::Catch, None, &[], None);
            let returned = self.add_successor(from, 1.0 - THROWING);
            let threw = self.add_successor(from, THROWING);
            self.resume(threw);
            self.throw_pending();
            self.resume(returned);
        }
        call
    }

    pub fn raise(&mut self, trap: Trap, details: [Value; 2]) {
        self.frame.stack.clear();
        let state = self.state_at(self.bci, Resume::Calling);
        self.ir.emit(Op::Call(Target::Trap(trap), OnThrow::Continue), None, &details, Some(state));
        self.throw_pending();
    }

    fn throw_pending(&mut self) {
        let exception = self.ir.emit(Op::Exception, Some(Kind::Reference), &[], None);
        self.ir.graph[exception].stamp = Stamp::NON_NULL;
        self.throw(exception);
    }

    /// Takes an exception from the current instruction to its handler, or out of the method.
    pub fn throw(&mut self, exception: Value) {
        let bci = self.bci;
        self.frame.stack.clear();
        self.push(exception);
        if self.host.interprets_exceptions() {
            let state = self.state_at(bci, Resume::Throwing);
            return self.deoptimise(Reason::Exception, state);
        }
        for row in self.handlers() {
            let (caught, passed) = match (row.catch_type, self.host.type_test(self.method, row.catch_type)) {
                (0, _) => (Some(self.leave_block()), None),
                (_, Some(test)) => {
                    let is_caught = self.ir.is_instance(exception, test, false);
                    let share = if self.profile.is_handler_used(row.handler) { 0.5 } else { 0.0 };
                    self.split(is_caught, share).into()
                }
                (_, None) => {
                    let state = self.state_at(bci, Resume::Throwing);
                    return self.deoptimise(Reason::Unresolved, state);
                }
            };
            if let Some(edge) = caught {
                self.resume(edge);
                self.enter_handler(row.handler);
                self.move_to(bci);
            }
            let Some(edge) = passed else { return };
            self.resume(edge);
        }
        let state = self.state_at(bci, Resume::Throwing);
        self.leave(Op::Throw, Some(exception), |_| state);
    }

    fn enter_handler(&mut self, handler: u16) {
        if self.profile.is_handler_used(handler) {
            return self.go_to(handler);
        }
        self.move_to(handler);
        let state = self.state_before();
        self.deoptimise(Reason::UntakenBranch, state);
    }

    pub fn return_value(&mut self, kind: Option<Kind>) {
        let result =
            kind.zip(self.plan.info.result).map(|(kind, ty)| self.narrowed(self.frame.peek(kind.slots().into()), ty));
        if self.plan.info.freezes_fields {
            self.ir.emit(Op::Publish, None, &[self.receiver], None);
        }
        self.leave(Op::Return, result, Self::state_before);
    }

    /// `op` is `Return` or `Throw`.
    fn leave(&mut self, op: Op, value: Option<Value>, state: impl Fn(&mut Self) -> StateId) {
        let is_outermost = self.around.caller.is_none();
        if let Some(object) = value.filter(|&value| self.ir.graph.kind(value) == Kind::Reference)
            && is_outermost
            && self.may_have_objects()
        {
            let state = state(self);
            self.ir.emit(Op::Checkpoint, None, &[object], Some(state));
        }
        if self.frame.lock != Value::NONE && !self.frame.skipped_lock {
            let state = state(self);
            self.ir.emit(Op::Unlock, None, &[self.frame.lock], Some(state));
        }
        if is_outermost {
            self.ir.emit(op, None, value.as_slice(), None);
            self.is_reachable = false;
        } else {
            let exit = self.leave_method(value);
            if op == Op::Return { self.returns.push(exit) } else { self.throws.push(exit) }
        }
    }

    /// Begins a method whose arguments are in its locals.
    pub fn lock_frame(&mut self) {
        self.move_to(0);
        if !self.plan.info.is_static {
            self.receiver = self.frame.locals[0];
        }
        if !self.plan.shape.synchronized {
            return;
        }
        let mirror = self.host.class(self.host.holder(self.method)).mirror;
        self.frame.lock = if self.plan.info.is_static { self.ir.object(mirror) } else { self.receiver };
        self.frame.skipped_lock = self.frame.locked.contains(&self.frame.lock);
        if !self.frame.skipped_lock {
            let state = self.state_at(0, Resume::Unlocked);
            self.ir.emit(Op::Lock, None, &[self.frame.lock], Some(state));
            self.frame.locked.push(self.frame.lock);
        }
    }

    pub fn monitor_enter(&mut self) {
        let object = self.monitor(Op::Lock);
        self.frame.locked.push(object);
    }

    pub fn monitor_exit(&mut self) {
        let object = self.monitor(Op::Unlock);
        // Another value may be the same object, so one that is not listed leaves nothing known.
        match self.frame.locked.iter().rposition(|&locked| locked == object) {
            Some(index) => _ = self.frame.locked.remove(index),
            None => self.frame.locked.clear(),
        }
    }

    fn monitor(&mut self, op: Op) -> Value {
        let object = self.frame.peek(1);
        self.check_non_null(object);
        let state = self.state_before();
        self.ir.emit(op, None, &[object], Some(state));
        self.frame.pop(Kind::Reference)
    }
}
