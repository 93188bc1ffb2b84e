//! Branches, guards and selects.

use std::mem::offset_of;

use rvm_abi::calls::Helper;
use rvm_abi::layout::Context;
use rvm_abi::layout::object::ARRAY_LENGTH;
use rvm_abi::sites::Reason;
use rvm_jit::host::TypeTest;
use rvm_jit::masm::Operand::{self, Imm};
use rvm_jit::masm::Width::{self, W32, W64};
use rvm_jit::masm::{self, Address, Binary, Condition, Label, MacroAssembler, Scalar};
use rvm_jit::sequences::types::{self, Probe};
use rvm_jit::stubs::context;

use super::Emitter;
use crate::backend::select::{self, Mode};
use crate::ir::Test;

impl<M: MacroAssembler> Emitter<'_, M> {
    fn tested_width(&self) -> Width {
        self.graph.kind(self.graph.argument(self.node(), 0)).into()
    }

    /// For a test that one comparison decides.
    fn comparison(&mut self, test: Test, mode: Mode) -> masm::Test {
        let (width, lhs) = (self.tested_width(), self.register(0));
        match (test, mode) {
            (_, Mode::Length(condition)) => {
                masm::Test::Memory(condition, W32, Address::field(lhs, ARRAY_LENGTH), self.operand(1))
            }
            (Test::Compare(condition), Mode::Bits(mask)) => masm::Test::Bits(condition, lhs, mask),
            (Test::Compare(condition), _) => masm::Test::Compare(condition, width, lhs, self.operand(1)),
            (Test::Float { condition, if_nan }, _) => {
                masm::Test::Float { condition, width, lhs, rhs: self.register(1), if_nan }
            }
            _ => unreachable!("{test:?} takes several"),
        }
    }

    /// Jumps if the test gives `when`.
    fn jump_if(&mut self, test: Test, mode: Mode, when: bool, target: Label) {
        let past = self.masm.label();
        let if_it_gives = |answer: bool| if answer == when { target } else { past };
        match test {
            Test::Instance { test, expected, if_null } => {
                let object = self.register(0);
                if let Some(answer) = if_null {
                    self.masm.branch(masm::Test::is_zero(W64, object), if_it_gives(answer));
                }
                let temporary =
                    if let TypeTest::Interface { .. } = test { self.temporaries::<1>()[0] } else { M::SCRATCH };
                let probe = Probe { test, object, temporary };
                if let TypeTest::Other { class, ancestor } = test {
                    types::branch_on_subtype(self.masm, probe, true, if_it_gives(expected));
                    let is_unrelated = types::is_unrelated(self.masm, object, ancestor);
                    self.masm.branch(is_unrelated, if_it_gives(!expected));
                    self.ask_if_subtype(Imm(class.0.into()), when == expected, target);
                } else {
                    types::branch_on_subtype(self.masm, probe, when == expected, target);
                }
            }
            Test::Subtype(expected) => {
                let (class, wanted) = (self.register(0), self.register(1));
                let [spare] = self.temporaries();
                types::branch_on_classes(
                    self.masm,
                    class,
                    wanted,
                    spare,
                    [if_it_gives(expected), if_it_gives(!expected)],
                );
                self.ask_if_subtype(wanted.into(), when == expected, target);
            }
            Test::Storable => {
                let (array, value, [wanted, class, spare]) = (self.register(0), self.register(1), self.temporaries());
                self.masm.branch(masm::Test::is_zero(W64, value), if_it_gives(true));
                let fits = types::test_element(self.masm, array, value, [wanted, spare], if_it_gives(true));
                self.masm.branch(fits, if_it_gives(true));
                self.masm.copy(W32, class, M::SCRATCH);
                types::search_supertypes(self.masm, class, wanted, spare, [if_it_gives(true), if_it_gives(false)]);
                self.ask_if_subtype(wanted.into(), when, target);
            }
            _ => {
                let comparison = self.comparison(test, mode);
                self.masm.branch(if when { comparison } else { comparison.negated() }, target);
            }
        }
        self.masm.bind(past);
    }

    /// Of the class in `SCRATCH`.
    fn ask_if_subtype(&mut self, wanted: Operand, when: bool, target: Label) {
        self.masm.binary(Binary::ShiftLeft, W64, M::SCRATCH, M::SCRATCH, Imm(32));
        self.masm.binary(Binary::Or, W64, M::SCRATCH, M::SCRATCH, wanted);
        self.masm.call_stub(self.job.stubs.helper(Helper::IsSubtype));
        let is_not = masm::Test::is_zero(W32, M::SCRATCH);
        self.masm.branch(if when { is_not.negated() } else { is_not }, target);
    }

    pub fn branch(&mut self, test: Test, mode: Mode) {
        let frequency =
            |way: usize| self.job.program.blocks[self.job.program.blocks[self.block].successors[way]].frequency;
        let falls = (0..2).find(|&way| self.next_block == Some(self.target_of(way)));
        // If neither way follows, the commoner should take only one jump.
        let last = falls.unwrap_or(usize::from(frequency(0) >= frequency(1)));
        self.jump_if(test, mode, last == 1, self.label_of(1 - last));
        self.go_to(last);
    }

    pub fn guard(&mut self, test: Test, mode: Mode, reason: Reason) {
        let exit = self.deoptimisation(reason);
        if self.job.request.stresses_guards {
            let counter = context::<M>(offset_of!(Context, guards_left));
            self.masm.load(Scalar::B32, M::SCRATCH, counter);
            self.masm.binary(Binary::Add, W32, M::SCRATCH, M::SCRATCH, Imm(-1));
            self.masm.store(Scalar::B32, counter, M::SCRATCH.into());
            self.masm.branch(masm::Test::Compare(Condition::LessOrEqual, W32, M::SCRATCH, Imm(0)), exit);
        }
        self.jump_if(test, mode, false, exit);
    }

    pub fn select(&mut self, test: Test) {
        let result = self.result();
        if let Some(condition) = select::as_flag(self.graph, self.node()) {
            let (lhs, rhs) = (self.register(0), self.operand(1));
            self.masm.set_if(condition, self.tested_width(), result, lhs, rhs);
        } else if select::needs_branch(test) {
            let done = self.masm.label();
            self.copy_input(result, 2);
            self.jump_if(test, Mode::Plain, true, done);
            self.copy_input(result, 3);
            self.masm.bind(done);
        } else {
            let (comparison, yes, no) = (self.comparison(test, Mode::Plain), self.register(2), self.register(3));
            self.masm.select(comparison, result, yes, no);
        }
    }
}
