//! The counting that a method's code does while the optimiser is waiting for its profile. Other code counts nothing.

use rvm_abi::calls::{Helper, Poll};
use rvm_abi::layout::SafepointKind;
use rvm_abi::layout::object::CLASS;
use rvm_classfile::Kind;

use crate::compiler::Compilation;
use crate::compiler::value::SlotIndex;
use crate::masm::Operand::Imm;
use crate::masm::Scalar::B32;
use crate::masm::Width::{W32, W64};
use crate::masm::{Address, Binary, Condition, Label, MacroAssembler, Test};
use crate::profile::{self, Event, Layout};

/// The counters of the method being compiled. Profiling code inlines no other.
pub struct Counters {
    pub address: u32,
    pub layout: Layout,
}

impl<M: MacroAssembler> Compilation<'_, M> {
    /// The address of a site's counter, in profiling code.
    pub fn counter(&self, bci: u16, event: Event, index: usize) -> Option<u32> {
        let counters = self.counters.as_ref()?;
        Some(counters.address + 4 * (counters.layout.find(bci, event)? + index) as u32)
    }

    /// Leaves the new count in `SCRATCH`.
    fn add_to(&mut self, counter: u32, amount: i64) {
        self.masm.load(B32, M::SCRATCH, Address::Absolute(counter));
        self.masm.binary(Binary::Add, W32, M::SCRATCH, M::SCRATCH, Imm(amount));
        self.masm.store(B32, Address::Absolute(counter), M::SCRATCH.into());
    }

    pub fn count(&mut self, bci: u16, event: Event, index: usize) {
        if let Some(counter) = self.counter(bci, event, index) {
            self.add_to(counter, 1);
        }
    }

    /// Returns the test that holds once the countdown has run out.
    fn count_down(&mut self, counters: u32, weight: u32) -> Test {
        self.add_to(counters + 4 * profile::COUNTDOWN as u32, -i64::from(weight));
        Test::Compare(Condition::Less, W32, M::SCRATCH, Imm(0))
    }

    /// At the end of the prologue, where every value is in its slot.
    pub fn count_invocation(&mut self) {
        let Some(&Counters { address, .. }) = self.counters.as_ref() else { return };
        let done = self.masm.near_label();
        self.add_to(address + 4 * profile::INVOCATIONS as u32, 1);
        let is_due = self.count_down(address, profile::CALL_WEIGHT);
        self.masm.branch(is_due.negated(), done);
        self.record_position(SafepointKind::Before);
        self.masm.constant(M::SCRATCH, Poll::ProfiledEntry as i64);
        self.masm.call_stub(self.stubs.helper(Helper::Poll));
        self.masm.bind(done);
    }

    /// At a back edge to the header at `bci`.
    pub fn count_iteration(&mut self, bci: u16, poll: Label) {
        let Some(&Counters { address, .. }) = self.counters.as_ref() else { return };
        self.count(bci, Event::Loop, 1);
        let is_due = self.count_down(address, 1);
        self.masm.branch(is_due, poll);
    }

    /// As `test(when, target)` for the branch at `bci`, counting both outcomes.
    pub fn branch_counting(&mut self, bci: u16, when: bool, target: Label, test: impl FnOnce(&mut Self, bool, Label)) {
        if self.counters.is_none() {
            return test(self, when, target);
        }
        let otherwise = self.masm.label();
        test(self, !when, otherwise);
        self.count(bci, Event::Branch, usize::from(!when));
        self.masm.jump(target);
        self.masm.bind(otherwise);
        self.count(bci, Event::Branch, usize::from(when));
    }

    /// Records the class of the reference in `slot` for the current instruction.
    pub fn count_class(&mut self, slot: SlotIndex) {
        let Some(rows) = self.counter(self.bci, Event::Classes, 0) else { return };
        let object = self.fetch(slot, Kind::Reference);
        let (is_object, done) = (self.masm.near_label(), self.masm.near_label());
        if !self.model.facts(slot).non_null() {
            self.masm.branch(Test::is_zero(W64, object).negated(), is_object);
            self.count(self.bci, Event::Classes, profile::NULLS);
            self.masm.jump(done);
        }
        self.masm.bind(is_object);
        self.masm.load(B32, M::SCRATCH, Address::field(object, CLASS));
        self.masm.binary(Binary::Or, W64, M::SCRATCH, M::SCRATCH, Imm(i64::from(rows) << 32));
        self.masm.call_stub(self.stubs.count_class);
        self.masm.bind(done);
    }
}
