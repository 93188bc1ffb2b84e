//! Copying a few bytes, which would take less time than calling the VM does.

use crate::masm::Condition::{Above, Below, BelowOrEqual};
use crate::masm::Operand::Imm;
use crate::masm::Width::W64;
use crate::masm::{Address, Label, MacroAssembler, Reg, Scalar, Test};

const LONGEST: i64 = 64;

/// Copies `len` bytes and goes to `done`, or changes nothing and goes to `long`. All is read before anything is
/// written, so the ranges may overlap, and each access starts and ends between elements. It clobbers `values`.
pub fn short<M: MacroAssembler>(masm: &mut M, [from, to, len]: [Reg; 3], values: [Reg; 8], done: Label, long: Label) {
    // The bytes that are copied from each end, in pieces of this size.
    const STEPS: [(i64, Scalar); 6] =
        [(32, Scalar::B64), (16, Scalar::B64), (8, Scalar::B64), (4, Scalar::B32), (2, Scalar::U16), (1, Scalar::U8)];
    let (labels, tiny) = (STEPS.map(|_| masm.label()), masm.label());
    masm.branch(Test::Compare(BelowOrEqual, W64, len, Imm(16)), tiny);
    masm.branch(Test::Compare(Above, W64, len, Imm(LONGEST)), long);
    masm.branch(Test::Compare(BelowOrEqual, W64, len, Imm(32)), labels[1]);
    for (index, (reach, scalar)) in STEPS.into_iter().enumerate() {
        masm.bind(labels[index]);
        if reach == 8 {
            masm.bind(tiny);
        }
        if reach <= 8 {
            masm.branch(Test::Compare(Below, W64, len, Imm(reach)), labels.get(index + 1).copied().unwrap_or(done));
        }
        let offsets = (0..reach).step_by(1 << scalar.size_log2());
        let addresses = |base: Reg| {
            let from_end =
                move |offset: i64| Address::Indexed { base, index: len, shift: 0, offset: (offset - reach) as i8 };
            offsets.clone().flat_map(move |offset| [Address::Offset(base, offset as i32), from_end(offset)])
        };
        addresses(from).zip(values).for_each(|(address, value)| masm.load(scalar, value, address));
        addresses(to).zip(values).for_each(|(address, value)| masm.store(scalar, address, value.into()));
        masm.jump(done);
    }
}
