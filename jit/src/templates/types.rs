//! `checkcast` and `instanceof`.

use std::mem::offset_of;

use rvm_abi::layout::ClassHeader;
use rvm_abi::layout::object::CLASS;
use rvm_classfile::{Condition as Relation, Instruction, Kind};

use crate::compiler::Compilation;
use crate::compiler::cold::SlowAction;
use crate::compiler::safepoints::Fault;
use crate::compiler::value::{Facts, Location, SlotIndex};
use crate::host::{ClassId, TypeTest};
use crate::masm::Condition::{Equal, NotEqual};
use crate::masm::Operand::Imm;
use crate::masm::Scalar::B32;
use crate::masm::Width::{W32, W64};
use crate::masm::{Address, Label, MacroAssembler, Reg, Test};
use crate::stubs::find_interface;

/// A type test on an object, with the register that an interface search needs.
#[derive(Clone, Copy)]
pub struct Probe {
    pub test: TypeTest,
    pub object: Reg,
    pub temporary: Reg,
}

fn class_of(test: TypeTest) -> ClassId {
    let (TypeTest::Exact(class)
    | TypeTest::Display { class, .. }
    | TypeTest::Interface { class, .. }
    | TypeTest::Other { class, .. }) = test;
    class
}

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn check_cast(&mut self, index: u16) {
        if self.constant_in(self.top(Kind::Reference)) == Some(0) {
            return;
        }
        let Some(test) = self.host.type_test(self.scope.method, index) else { return self.unresolved_test(false) };
        let (slot, class) = (self.top(Kind::Reference), class_of(test));
        let facts = self.model.facts(slot);
        if facts.class() == Some(class) {
            return;
        }
        let probe = self.probe_top(test);
        let slow = matches!(test, TypeTest::Other { .. }).then(|| self.slow_path());
        let failed = match slow {
            Some(slow) => slow.entry,
            None => self.trap(Fault::ClassCast { object: probe.object, class }),
        };
        let passed = self.masm.near_label();
        if !facts.non_null() {
            self.masm.branch(Test::is_zero(W64, probe.object), passed);
        }
        self.branch_on_subtype(probe, false, failed);
        self.masm.bind(passed);
        if let Some(slow) = slow {
            self.rejoin(slow, SlowAction::Step);
        } else if let TypeTest::Exact(class) = test {
            self.model.set_facts(slot, facts.with_class(class));
        }
    }

    /// For a receiver that is not null.
    pub fn check_implements(&mut self, receiver: SlotIndex, class: ClassId, hash: u32) {
        let object = self.fetch(receiver, Kind::Reference);
        let temporary = self.temporary(Kind::Int);
        let failed = self.trap(Fault::ClassCast { object, class });
        self.branch_on_subtype(Probe { test: TypeTest::Interface { class, hash }, object, temporary }, false, failed);
    }

    pub fn instance_of(&mut self, index: u16) {
        let Some(test) = self.host.type_test(self.scope.method, index) else { return self.unresolved_test(true) };
        let slot = self.top(Kind::Reference);
        let facts = self.model.facts(slot);
        if facts == Facts::instance_of(class_of(test)) {
            self.discard(1);
            return self.push_bits(Kind::Int, 1);
        }
        let probe = self.probe_top(test);
        let is_other = matches!(test, TypeTest::Other { .. });
        if !is_other
            && let Some((Instruction::If(relation @ (Relation::Eq | Relation::Ne), target), next)) = self.following()
        {
            let taken_if_instance = relation == Relation::Ne;
            let proven = self.proves_non_null(slot, taken_if_instance);
            self.discard(1);
            self.next_bci = next;
            return self.branch_by(proven, target, |cx, when, label| {
                cx.branch_on_instance(probe, facts.non_null(), when == taken_if_instance, label);
            });
        }
        let result = self.temporary(Kind::Int);
        let done = self.masm.near_label();
        let slow = is_other.then(|| self.slow_path());
        self.masm.constant(result, 0);
        self.masm.branch(Test::is_zero(W64, probe.object), done);
        if let TypeTest::Other { ancestor, .. } = test {
            self.masm.load(B32, M::SCRATCH, Address::field(probe.object, CLASS));
            let (condition, offset, value) = match ancestor {
                Some(ancestor) => {
                    (NotEqual, offset_of!(ClassHeader, display) + 4 * (ClassHeader::DISPLAY_DEPTH - 1), ancestor.0)
                }
                None => (Equal, offset_of!(ClassHeader, element), 0),
            };
            let unrelated = Test::Memory(condition, W32, Address::field(M::SCRATCH, offset), Imm(value.into()));
            self.masm.branch(unrelated, done);
        }
        self.branch_on_subtype(probe, false, slow.map_or(done, |slow| slow.entry));
        self.masm.constant(result, 1);
        self.masm.bind(done);
        self.discard(1);
        self.push_value(Kind::Int, Location::Register(result), Facts::BOOLEAN);
        if let Some(slow) = slow {
            self.rejoin(slow, SlowAction::Step);
        }
    }

    /// Testing null never resolves the class, so a site that sees only null stays unresolved. It handles null inline.
    fn unresolved_test(&mut self, gives_boolean: bool) {
        if self.always_unwinds() {
            return self.unresolved();
        }
        let object = self.fetch(self.top(Kind::Reference), Kind::Reference);
        let result = gives_boolean.then(|| self.temporary(Kind::Int));
        let slow = self.slow_path();
        self.masm.branch(Test::is_zero(W64, object).negated(), slow.entry);
        if let Some(result) = result {
            self.masm.constant(result, 0);
            self.discard(1);
            self.push(Kind::Int, result);
        }
        match self.scope.caller {
            Some(_) => self.resumptions.push(slow),
            None => self.rejoin(slow, SlowAction::StepUnresolved),
        }
    }

    fn probe_top(&mut self, test: TypeTest) -> Probe {
        let object = self.fetch(self.top(Kind::Reference), Kind::Reference);
        let temporary = if let TypeTest::Interface { .. } = test { self.temporary(Kind::Int) } else { M::SCRATCH };
        Probe { test, object, temporary }
    }

    fn branch_on_instance(&mut self, probe: Probe, non_null: bool, when: bool, target: Label) {
        let past = self.masm.near_label();
        if !non_null {
            self.masm.branch(Test::is_zero(W64, probe.object), if when { past } else { target });
        }
        self.branch_on_subtype(probe, when, target);
        self.masm.bind(past);
    }

    /// Jumps if the test of an object that is not null gives `when`. For `Other`, a subtype may fail the test.
    pub fn branch_on_subtype(&mut self, Probe { test, object, temporary }: Probe, when: bool, target: Label) {
        let (wanted, class) = (Imm(class_of(test).0.into()), M::SCRATCH);
        let holds = |address| {
            let test = Test::Memory(Equal, W32, address, wanted);
            if when { test } else { test.negated() }
        };
        if let TypeTest::Exact(_) = test {
            return self.masm.branch(holds(Address::field(object, CLASS)), target);
        }
        self.masm.load(B32, class, Address::field(object, CLASS));
        if let TypeTest::Display { offset, .. } = test {
            return self.masm.branch(holds(Address::field(class, offset as usize)), target);
        }
        let past = self.masm.near_label();
        if let TypeTest::Interface { hash, .. } = test {
            find_interface(self.masm, temporary, class, (wanted, Imm(hash.into())), if when { past } else { target });
            if when {
                self.masm.jump(target);
            }
        } else {
            self.masm.branch(Test::Compare(Equal, W32, class, wanted), if when { target } else { past });
            self.masm.branch(holds(Address::field(class, offset_of!(ClassHeader, recent_supertype))), target);
        }
        self.masm.bind(past);
    }
}
