//! Allocation: bumps the thread's buffer, which is already zeroed, and writes a header. Each sequence goes to `slow` if
//! it cannot, and clobbers `SCRATCH`.

use std::mem::offset_of;

use rvm_abi::layout::Context;
use rvm_abi::layout::object::{ALIGNMENT, ARRAY_ELEMENTS, ARRAY_LENGTH, CLASS};
use rvm_classfile::FieldType;

use crate::host::ClassId;
use crate::masm::Operand::{self, Imm};
use crate::masm::Scalar::{self, B32, B64};
use crate::masm::Width::{W32, W64};
use crate::masm::{Address, Binary, Condition, Label, MacroAssembler, Reg, Test};
use crate::stubs::context;

pub fn instance<M: MacroAssembler>(masm: &mut M, object: Reg, class: ClassId, size: u32, slow: Label) {
    masm.load(B64, object, context::<M>(offset_of!(Context, allocation_top)));
    masm.address_of(M::SCRATCH, Address::field(object, (size as usize).next_multiple_of(ALIGNMENT)));
    claim(masm, object, class, slow);
}

/// A constant length must be small, and not negative.
pub fn array<M: MacroAssembler>(
    masm: &mut M,
    array: Reg,
    class: ClassId,
    element: FieldType,
    length: Operand,
    slow: Label,
) {
    let shift = Scalar::from(element).size_log2();
    masm.load(B64, array, context::<M>(offset_of!(Context, allocation_top)));
    match length {
        Imm(length) => {
            let size = (ARRAY_ELEMENTS + ((length as usize) << shift)).next_multiple_of(ALIGNMENT);
            masm.address_of(M::SCRATCH, Address::field(array, size));
        }
        Operand::Reg(index) => {
            masm.branch(Test::Compare(Condition::Less, W32, index, Imm(0)), slow);
            let offset = (ARRAY_ELEMENTS + ALIGNMENT - 1) as i8;
            masm.address_of(M::SCRATCH, Address::Indexed { base: array, index, shift, offset });
            masm.binary(Binary::And, W64, M::SCRATCH, M::SCRATCH, Imm(-(ALIGNMENT as i64)));
        }
    }
    claim(masm, array, class, slow);
    masm.store(B32, Address::field(array, ARRAY_LENGTH), length);
}

/// Allocates from `object` up to the address in `SCRATCH`, or branches to `full` if the buffer is too small.
fn claim<M: MacroAssembler>(masm: &mut M, object: Reg, class: ClassId, full: Label) {
    let end = context::<M>(offset_of!(Context, allocation_end));
    masm.branch(Test::Memory(Condition::Below, W64, end, M::SCRATCH.into()), full);
    masm.store(B64, context::<M>(offset_of!(Context, allocation_top)), M::SCRATCH.into());
    masm.store(B32, Address::field(object, CLASS), Imm(class.0.into()));
}
