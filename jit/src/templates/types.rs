//! `checkcast` and `instanceof`.

use rvm_classfile::{Condition as Relation, Instruction, Kind};

use crate::compiler::Compilation;
use crate::compiler::cold::SlowAction;
use crate::compiler::safepoints::Fault;
use crate::compiler::value::{Facts, Location, SlotIndex};
use crate::host::{ClassId, TypeTest};
use crate::masm::Width::W64;
use crate::masm::{Label, MacroAssembler, Test};
use crate::sequences::types::{Probe, branch_on_subtype, is_unrelated};

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn check_cast(&mut self, index: u16) {
        self.count_class(self.top(Kind::Reference));
        if self.constant_in(self.top(Kind::Reference)) == Some(0) {
            return;
        }
        let Some(test) = self.host.type_test(self.scope.method, index) else { return self.unresolved_test(false) };
        let (slot, class) = (self.top(Kind::Reference), test.class());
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
        branch_on_subtype(self.masm, probe, false, failed);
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
        branch_on_subtype(
            self.masm,
            Probe { test: TypeTest::Interface { class, hash }, object, temporary },
            false,
            failed,
        );
    }

    pub fn instance_of(&mut self, index: u16) {
        self.count_class(self.top(Kind::Reference));
        let Some(test) = self.host.type_test(self.scope.method, index) else { return self.unresolved_test(true) };
        let slot = self.top(Kind::Reference);
        let facts = self.model.facts(slot);
        if facts == Facts::instance_of(test.class()) {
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
            self.take_in_branch(next);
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
            let unrelated = is_unrelated(self.masm, probe.object, ancestor);
            self.masm.branch(unrelated, done);
        }
        branch_on_subtype(self.masm, probe, false, slow.map_or(done, |slow| slow.entry));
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
        branch_on_subtype(self.masm, probe, when, target);
        self.masm.bind(past);
    }
}
