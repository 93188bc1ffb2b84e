//! Thin locks. The inline code takes a lock that is free or that the thread holds, and releases the
//! newest if no thread is waiting for it. In any other case it changes nothing and takes the slow path.

use std::mem::offset_of;

use rvm_abi::layout::Context;
use rvm_abi::layout::object::{CONTENDED, LOCKED, REENTERED, STATUS};

use crate::masm::Condition::{Above, BelowOrEqual, Equal, NotEqual};
use crate::masm::Operand::Imm;
use crate::masm::Scalar::{B32, B64};
use crate::masm::Width::{W32, W64};
use crate::masm::{Address, Atomic, Binary, Label, MacroAssembler, Reg, Test};
use crate::stubs::context;

const ENTRY_SIZE: i32 = size_of::<usize>() as i32;

pub fn lock<M: MacroAssembler>(masm: &mut M, object: Reg, [top, status, entry]: [Reg; 3], slow: Label) {
    let (search, free, push) = (masm.near_label(), masm.near_label(), masm.near_label());
    let lock_top = context::<M>(offset_of!(Context, lock_top));
    masm.load(B64, top, lock_top);
    let lock_end = context::<M>(offset_of!(Context, lock_end));
    masm.branch(Test::Memory(BelowOrEqual, W64, lock_end, top.into()), slow);
    masm.load(B32, status, Address::field(object, STATUS));
    masm.branch(Test::Bits(Equal, status, LOCKED), free);

    masm.binary(Binary::Or, W64, entry, object, Imm(REENTERED as i64));
    // Which of two nested locks is entered again is often unpredictable, so that takes no branch.
    masm.load(B64, status, Address::Offset(top, -ENTRY_SIZE));
    masm.load(B64, M::SCRATCH, Address::Offset(top, -2 * ENTRY_SIZE));
    masm.select(Test::Compare(Equal, W64, M::SCRATCH, object.into()), status, M::SCRATCH, status);
    masm.branch(Test::Compare(Equal, W64, status, object.into()), push);
    masm.copy(W64, M::SCRATCH, top);
    masm.bind(search);
    masm.address_of(M::SCRATCH, Address::Offset(M::SCRATCH, -ENTRY_SIZE));
    masm.load(B64, status, Address::Offset(M::SCRATCH, 0));
    masm.branch(Test::is_zero(W64, status), slow);
    masm.binary(Binary::Or, W64, status, status, Imm(REENTERED as i64));
    masm.branch(Test::Compare(NotEqual, W64, status, entry.into()), search);
    masm.jump(push);

    masm.bind(free);
    flip_lock_bit(masm, object, status, entry, slow);
    masm.copy(W64, entry, object);

    masm.bind(push);
    masm.store(B64, Address::Offset(top, 0), entry.into());
    masm.address_of(top, Address::Offset(top, ENTRY_SIZE));
    masm.store(B64, lock_top, top.into());
}

pub fn unlock<M: MacroAssembler>(masm: &mut M, object: Reg, [top, status, flipped]: [Reg; 3], slow: Label) {
    let pop = masm.near_label();
    let lock_top = context::<M>(offset_of!(Context, lock_top));
    masm.load(B64, top, lock_top);
    masm.address_of(top, Address::Offset(top, -ENTRY_SIZE));
    masm.load(B64, status, Address::Offset(top, 0));
    masm.binary(Binary::Xor, W64, status, status, object.into());
    masm.branch(Test::Compare(Above, W64, status, Imm(REENTERED as i64)), slow);
    masm.branch(Test::is_zero(W32, status).negated(), pop);

    masm.load(B32, status, Address::field(object, STATUS));
    masm.branch(Test::Bits(NotEqual, status, CONTENDED), slow);
    flip_lock_bit(masm, object, status, flipped, slow);

    masm.bind(pop);
    masm.store(B64, lock_top, top.into());
}

fn flip_lock_bit<M: MacroAssembler>(masm: &mut M, object: Reg, expected: Reg, new: Reg, changed: Label) {
    masm.binary(Binary::Xor, W32, new, expected, Imm(LOCKED.into()));
    masm.atomic(Atomic::CompareAndExchange { expected, new }, W32, Address::field(object, STATUS));
    masm.branch(Test::Compare(NotEqual, W32, M::SCRATCH, expected.into()), changed);
}
