//! Finding the target of a call. Each sequence leaves it in `METHOD`, or goes to `missing` if only the VM can select it.

use rvm_abi::layout::object::{CLASS, REFERENCE_SHIFT};
use rvm_abi::layout::{ClassHeader, FrameShape};

use super::types::find_interface;
use crate::host::{ClassId, Linker, Receiver};
use crate::masm::Condition::Equal;
use crate::masm::Operand::Imm;
use crate::masm::Scalar::{B32, B64};
use crate::masm::Width::{W32, W64};
use crate::masm::{Address, Binary, Label, MacroAssembler, Test};

/// The receiver's class is in `SCRATCH`.
pub fn find_virtual<M: MacroAssembler>(masm: &mut M, index: u32) {
    masm.load(B32, M::METHOD, Address::Offset(M::SCRATCH, ClassHeader::vtable_offset(index)));
}

/// The receiver's class is in `SCRATCH`.
pub fn find_by_interface<M: MacroAssembler>(masm: &mut M, interface: ClassId, hash: u32, index: u32, missing: Label) {
    let wanted = (Imm(interface.0.into()), Imm(hash.into()));
    let methods = find_interface(masm, M::METHOD, M::SCRATCH, wanted, missing);
    masm.load(B32, M::METHOD, methods);
    masm.load(B32, M::METHOD, Address::field(M::METHOD, 4 * index as usize));
    masm.branch(Test::is_zero(W32, M::METHOD), missing);
}

/// The arguments lie above the frame. A null reference or an unlinked target is left to the VM.
pub fn find_linked<M: MacroAssembler>(masm: &mut M, linker: &Linker, missing: Label) {
    let &Linker { argument, ref path, target, receiver } = linker;
    if !matches!(receiver, Receiver::Ignored) {
        masm.load(B64, M::SCRATCH, Address::Offset(M::FRAME, FrameShape::argument(0)));
        masm.branch(Test::is_zero(W64, M::SCRATCH), missing);
    }
    masm.load(B64, M::METHOD, Address::Offset(M::FRAME, FrameShape::argument(argument)));
    for &offset in path {
        masm.branch(Test::is_zero(W64, M::METHOD), missing);
        masm.load(B32, M::METHOD, Address::field(M::METHOD, offset as usize));
        masm.binary(Binary::ShiftLeft, W64, M::METHOD, M::METHOD, Imm(REFERENCE_SHIFT.into()));
    }
    masm.branch(Test::is_zero(W64, M::METHOD), missing);
    masm.load(B32, M::METHOD, Address::field(M::METHOD, target as usize));
    masm.branch(Test::is_zero(W32, M::METHOD), missing);
    if let Receiver::Selects { index } = receiver {
        masm.load(B32, M::METHOD, Address::field(M::METHOD, index as usize));
        masm.branch(Test::Compare(Equal, W32, M::METHOD, Imm(-1)), missing);
        masm.binary(Binary::ShiftLeft, W32, M::METHOD, M::METHOD, Imm(2));
        masm.load(B32, M::SCRATCH, Address::field(M::SCRATCH, CLASS));
        masm.binary(Binary::Subtract, W32, M::SCRATCH, M::SCRATCH, M::METHOD.into());
        masm.load(B32, M::METHOD, Address::Offset(M::SCRATCH, ClassHeader::vtable_offset(0)));
    }
}
