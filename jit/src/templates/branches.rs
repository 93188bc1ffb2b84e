//! Conditional branches. One whose outcome is known becomes a `goto`, and the code it skips is never compiled.

use std::ops::Range;

use rvm_classfile::{Condition as Relation, Instruction, Kind};

use crate::compiler::Compilation;
use crate::compiler::value::{Facts, Location, SlotIndex};
use crate::compiler::values::slots;
use crate::masm::{Condition, Label, MacroAssembler, Operand, Reg, Test, Width};

use crate::profile::Event;

/// A reference that is not null on one side of a branch.
#[derive(Clone, Copy)]
pub struct NonNull {
    pub slot: SlotIndex,
    pub when_taken: bool,
}

/// A test, and the code that put its outcome in a register.
pub struct Comparison {
    test: Test,
    result: Reg,
    code: Range<usize>,
}

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn branch_on_zero(&mut self, relation: Relation, target: u16) {
        let test = match self.pop_operand(Kind::Int) {
            Operand::Imm(value) => return self.branch_known(Condition::from(relation).holds(value, 0), target),
            Operand::Reg(reg) => match self.retract_comparison(reg, relation) {
                Some(test) if relation == Relation::Ne => test,
                Some(test) => test.negated(),
                None => Test::Compare(Condition::from(relation), Width::W32, reg, Operand::Imm(0)),
            },
        };
        self.branch_if(test, None, target);
    }

    /// If the last code emitted turned a test into the boolean in `reg`, as an inlined predicate does, and nothing
    /// else uses the boolean, takes the code back and returns the test.
    fn retract_comparison(&mut self, reg: Reg, relation: Relation) -> Option<Test> {
        let Comparison { test, result, code } = self.comparison.take()?;
        let Test::Compare(_, _, lhs, rhs) = test else { return None };
        let is_only_use = result == reg && self.model.owner(reg).is_none() && code.end == self.masm.offset();
        if !is_only_use || !matches!(relation, Relation::Eq | Relation::Ne) || !self.retract(code.start) {
            return None;
        }
        self.reserved |= lhs.bit();
        if let Operand::Reg(rhs) = rhs {
            self.reserved |= rhs.bit();
        }
        Some(test)
    }

    pub fn branch_on_pair(&mut self, kind: Kind, relation: Relation, target: u16) {
        let rhs = self.pop_operand(kind);
        let lhs = self.pop_operand(kind);
        let condition = Condition::from(relation);
        let test = match (lhs, rhs) {
            (Operand::Imm(lhs), Operand::Imm(rhs)) => return self.branch_known(condition.holds(lhs, rhs), target),
            (Operand::Reg(lhs), _) => Test::Compare(condition, Width::from(kind), lhs, rhs),
            (_, Operand::Reg(rhs)) => Test::Compare(condition.swapped(), Width::from(kind), rhs, lhs),
        };
        self.branch_if(test, None, target);
    }

    pub fn branch_on_floats(&mut self, kind: Kind, relation: Relation, if_nan: i8, target: u16) {
        let rhs = self.pop(kind);
        let lhs = self.pop(kind);
        let condition = Condition::from(relation);
        let if_nan = condition.holds(if_nan.into(), 0);
        self.branch_if(Test::Float { condition, width: Width::from(kind), lhs, rhs, if_nan }, None, target);
    }

    pub fn branch_on_null(&mut self, relation: Relation, target: u16) {
        let slot = self.top(Kind::Reference);
        let non_null = self.model.facts(slot).non_null();
        if non_null || self.constant_in(slot) == Some(0) {
            self.discard(slots(Kind::Reference));
            return self.branch_known(non_null == (relation == Relation::Ne), target);
        }
        let proven = self.proves_non_null(slot, relation == Relation::Ne);
        let reg = self.pop(Kind::Reference);
        self.branch_if(Test::Compare(Condition::from(relation), Width::W64, reg, Operand::Imm(0)), proven, target);
    }

    /// The slot that a test of the reference in `slot` proves non-null: the one that it is an alias of.
    pub fn proves_non_null(&self, slot: SlotIndex, when_taken: bool) -> Option<NonNull> {
        let value = self.model.get(slot)?;
        (value.root() != slot && !value.facts().non_null()).then_some(NonNull { slot: value.root(), when_taken })
    }

    /// A jump to a return instruction is compiled as that return, so the two paths need no join.
    pub fn goto(&mut self, target: u16) {
        match Instruction::decode(&self.scope.plan.bytecode, target).0 {
            Instruction::Return(kind) => self.return_value(kind),
            _ => self.go_to(self.block_starting_at(target)),
        }
    }

    /// Makes the branch that follows the current instruction part of it. `next` is the offset after the branch.
    pub fn take_in_branch(&mut self, next: u16) {
        if self.counters.is_some() {
            self.bci = self.next_bci;
        }
        self.next_bci = next;
    }

    pub fn branch_known(&mut self, taken: bool, target: u16) {
        self.count(self.bci, Event::Branch, usize::from(!taken));
        self.go_to(self.block_starting_at(if taken { target } else { self.next_bci }));
    }

    /// If the current branch starts `cond ? 1 : 0` or its opposite: the offset after that expression, and its value
    /// when the branch is not taken.
    fn boolean_ahead(&self, target: u16) -> Option<(u16, bool)> {
        let decode = |bci| Instruction::decode(&self.scope.plan.bytecode, bci);
        let (Instruction::Int(first @ (0 | 1)), goto) = decode(self.next_bci) else { return None };
        let (Instruction::Goto(end), other) = decode(goto) else { return None };
        (other == target && decode(other) == (Instruction::Int(1 - first), end)).then_some((end, first == 1))
    }

    fn branch_if(&mut self, test: Test, proven: Option<NonNull>, target: u16) {
        if let Test::Compare(condition, width, lhs, rhs) = test
            && self.counters.is_none()
            && let Some((end, when_not_taken)) = self.boolean_ahead(target)
        {
            let condition = if when_not_taken { condition.negated() } else { condition };
            let result = self.temporary(Kind::Int);
            let start = self.masm.offset();
            self.masm.set_if(condition, width, result, lhs, rhs);
            let test = Test::Compare(condition, width, lhs, rhs);
            self.comparison = Some(Comparison { test, result, code: start..self.masm.offset() });
            self.push_value(Kind::Int, Location::Register(result), Facts::BOOLEAN);
            return self.go_to(self.block_starting_at(end));
        }
        self.branch_by(proven, target, |cx, when, label| {
            cx.masm.branch(if when { test } else { test.negated() }, label)
        });
    }

    /// A two-way branch. `test` must jump to the label if the condition has the given value, and otherwise fall
    /// through, without changing the model.
    pub fn branch_by(&mut self, proven: Option<NonNull>, target: u16, test: impl FnOnce(&mut Self, bool, Label)) {
        let (target, next) = (self.block_starting_at(target), self.block + 1);
        let (backwards, next_is_rare) = (target <= self.block, self.block_plan(next).rare);
        if backwards {
            // The moves and the poll of a back edge stay in line.
            let is_short = self.model.values().len() < 8 && self.counters.is_none();
            let leave = if is_short { self.masm.near_label() } else { self.masm.label() };
            self.branch_counting(self.bci, false, leave, test);
            self.jump_to(self.scope.first_join + target);
            return self.masm.bind(leave);
        }
        let (when, jumped_to) = if next_is_rare { (false, next) } else { (true, target) };
        let join = self.scope.first_join + jumped_to;
        self.prepare_edge(join);
        self.assume(proven, when);
        let label = self.edge_label(join);
        self.assume(proven, !when);
        self.branch_counting(self.bci, when, label, test);
        if next_is_rare {
            self.go_to(target);
        }
    }

    fn assume(&mut self, proven: Option<NonNull>, taken: bool) {
        if let Some(NonNull { slot, when_taken }) = proven {
            self.model.set_facts(slot, self.model.facts(slot).with_non_null(taken == when_taken));
        }
    }
}
