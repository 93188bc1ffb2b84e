//! Throwing and catching. An exception travels by returning, with `Context::exception` set.
//!
//! Code that throws jumps to the landing pad of its region, which picks a handler or unwinds. A handler starts
//! with everything in memory, so the locals that it reads are kept stored throughout the code that it covers.

use std::collections::BTreeMap;
use std::mem::offset_of;

use rvm_abi::calls::Helper;
use rvm_abi::layout::{Context, SafepointKind};
use rvm_classfile::Kind;

use crate::compiler::Compilation;
use crate::compiler::value::{Facts, Location};
use crate::host::TypeTest;
use crate::masm::Scalar::B64;
use crate::masm::{Address, Label, MacroAssembler, Operand};
use crate::profile::Event;
use crate::sequences::switches::search;
use crate::sequences::types::{Probe, branch_on_subtype};
use crate::stubs::context;

/// A landing pad tests for this many handlers itself before it asks the VM.
const INLINE_TESTS: usize = 6;

pub struct Handlers {
    /// Leaves the method with the exception.
    pub unwind: Label,
    /// Hands the frame to the interpreter, with any exception.
    pub leave: Label,
    /// By region: the landing pad, and an instruction in the region.
    landing_pads: BTreeMap<u16, (Label, u16)>,
    /// By bytecode offset: the code that takes the exception and runs the handler.
    entries: BTreeMap<u16, Label>,
}

impl Handlers {
    pub fn new(masm: &mut impl MacroAssembler) -> Self {
        Self { unwind: masm.label(), leave: masm.label(), landing_pads: BTreeMap::new(), entries: BTreeMap::new() }
    }
}

impl<M: MacroAssembler> Compilation<'_, M> {
    fn pending_exception() -> Address {
        context::<M>(offset_of!(Context, exception))
    }

    pub fn throw(&mut self) {
        let exception = self.pop_non_null();
        self.masm.store(B64, Self::pending_exception(), exception.into());
        if self.region != 0 || self.scopes[0].shape.synchronized || self.host.interprets_exceptions() {
            self.record_position(SafepointKind::Throwing);
        }
        let landing_pad = self.landing_pad();
        self.masm.jump(landing_pad);
        self.reachable = false;
    }

    /// Where an exception at the current instruction goes. The frame's position must have been recorded.
    pub fn landing_pad(&mut self) -> Label {
        if self.host.interprets_exceptions() {
            return self.handlers.leave;
        }
        if self.region == 0 {
            return self.handlers.unwind;
        }
        let callers = std::iter::successors(self.scope.caller, |caller| self.scopes[caller.scope as usize].caller);
        let bci = callers.last().map_or(self.bci, |outermost| outermost.bci);
        let (label, _) = *self.handlers.landing_pads.entry(self.region).or_insert_with(|| (self.masm.label(), bci));
        label
    }

    pub fn enter_handler(&mut self, bci: u16) {
        let entry = self.masm.label();
        self.handlers.entries.insert(bci, entry);
        self.annotate("handler");
        self.masm.bind(entry);
        self.count(bci, Event::Handler, 0);
        self.model.clear();
        self.model.top = self.scope.stack_base();
        let exception = self.temporary(Kind::Reference);
        self.masm.load(B64, exception, Self::pending_exception());
        self.masm.store(B64, Self::pending_exception(), Operand::Imm(0));
        self.push_value(Kind::Reference, Location::Register(exception), Facts::NON_NULL);
    }

    pub fn emit_landing_pads(&mut self) {
        if self.handlers.landing_pads.is_empty() {
            return;
        }
        self.scope = self.scopes[0];
        let ask = self.masm.label();
        let mut asked = false;
        for (landing_pad, bci) in std::mem::take(&mut self.handlers.landing_pads).into_values() {
            self.bci = bci;
            self.annotate("find the handler");
            self.masm.bind(landing_pad);
            let otherwise = self.test_for_handlers(bci);
            asked |= otherwise.is_none();
            self.masm.jump(otherwise.unwrap_or(ask));
        }
        if asked {
            self.masm.bind(ask);
            self.masm.call_stub(self.stubs.helper(Helper::FindHandler));
            self.masm.branch_if_threw(self.handlers.unwind);
            let mut cases = Vec::new();
            for (index, row) in (0..).zip(self.host.code(self.scope.method).handlers()) {
                if let Some(&entry) = self.handlers.entries.get(&row.handler) {
                    cases.push((index, entry));
                }
            }
            search(self.masm, M::SCRATCH, &cases, self.handlers.unwind);
        }
    }

    /// Emits inline tests for the handlers that cover `bci`. Returns where an exception goes that passes none of
    /// them, or `None` if the VM must find its handler.
    fn test_for_handlers(&mut self, bci: u16) -> Option<Label> {
        let [object, temporary] = M::DETAILS;
        for (index, row) in self.host.code(self.scope.method).handlers().filter(|row| row.covers(bci)).enumerate() {
            // A jump backwards may form a loop, which needs the safepoint that calling the VM provides.
            if row.handler <= bci || index >= INLINE_TESTS {
                return None;
            }
            let entry = *self.handlers.entries.get(&row.handler)?;
            if row.catch_type == 0 {
                return Some(entry);
            }
            let test = self.host.type_test(self.scope.method, row.catch_type)?;
            if let TypeTest::Other { .. } = test {
                return None;
            }
            if index == 0 {
                self.masm.load(B64, object, Self::pending_exception());
            }
            branch_on_subtype(self.masm, Probe { test, object, temporary }, true, entry);
        }
        Some(self.handlers.unwind)
    }
}
