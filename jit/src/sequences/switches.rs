//! A binary search among the cases of a switch, whose dense runs are jump tables.

use crate::masm::Operand::Imm;
use crate::masm::Width::W32;
use crate::masm::{Binary, Condition, Label, MacroAssembler, Reg, Test};

/// Up to this many cases are tested one by one.
const FEW_CASES: usize = 4;
/// A table may have this many entries for each case.
const SPARSENESS: i64 = 4;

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
