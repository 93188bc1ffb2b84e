//! `tableswitch` and `lookupswitch`: a binary search whose dense runs are jump tables.

use rvm_classfile::{Kind, Switch};

use crate::compiler::Compilation;
use crate::masm::Operand::{self, Imm};
use crate::masm::Width::W32;
use crate::masm::{Binary, Condition, Label, MacroAssembler, Reg, Test};

/// Up to this many cases are tested one by one.
const FEW_CASES: usize = 4;
/// A table may have this many entries for each case.
const SPARSENESS: i64 = 4;

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn switch(&mut self, switch: Switch) {
        let key = match self.pop_operand(Kind::Int) {
            Operand::Reg(key) => key,
            Imm(key) => {
                let case = switch.cases().find(|&(case, _)| i64::from(case) == key);
                return self.go_to(self.block_starting_at(case.map_or(switch.default(), |(_, target)| target)));
            }
        };
        let mut targets: Vec<u16> = switch.cases().map(|(_, target)| target).chain([switch.default()]).collect();
        targets.sort_unstable();
        targets.dedup();
        let join = |cx: &Self, target: u16| cx.scope.first_join + cx.block_starting_at(target);
        for &target in &targets {
            self.prepare_edge(join(self, target));
        }
        let labels: Vec<Label> = targets.iter().map(|&target| self.edge_label(join(self, target))).collect();
        let label = |target| labels[targets.partition_point(|&other| other < target)];

        let cases = switch.cases().filter(|&(_, target)| target != switch.default());
        let cases: Vec<(i32, Label)> = cases.map(|(case, target)| (case, label(target))).collect();
        search(self.masm, key, &cases, label(switch.default()));
        self.reachable = false;
    }
}

/// Jumps to the label of the case that equals `key`, or to `default`. The cases are in ascending order.
pub fn search<M: MacroAssembler>(masm: &mut M, key: Reg, cases: &[(i32, Label)], default: Label) {
    if cases.len() <= FEW_CASES {
        for &(case, label) in cases {
            masm.branch(Test::Compare(Condition::Equal, W32, key, Imm(case.into())), label);
        }
        return masm.jump(default);
    }
    let (low, high) = (i64::from(cases[0].0), i64::from(cases[cases.len() - 1].0));
    if high - low < SPARSENESS * cases.len() as i64 {
        let mut table = vec![default; (high - low + 1) as usize];
        for &(case, label) in cases {
            table[(i64::from(case) - low) as usize] = label;
        }
        let index = if low == 0 { key } else { M::SCRATCH };
        if low != 0 {
            masm.binary(Binary::Add, W32, index, key, Imm(-low));
        }
        masm.branch(Test::Compare(Condition::Above, W32, index, Imm(high - low)), default);
        return masm.jump_table(index, &table);
    }
    let (lower, upper) = cases.split_at(cases.len() / 2);
    let upper_half = masm.label();
    masm.branch(Test::Compare(Condition::GreaterOrEqual, W32, key, Imm(upper[0].0.into())), upper_half);
    search(masm, key, lower, default);
    masm.bind(upper_half);
    search(masm, key, upper, default);
}
