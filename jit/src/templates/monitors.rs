//! Thin locks. The inline code takes a lock that is free or is the newest that the thread holds, and releases the
//! newest if no thread is waiting for it. In any other case it changes nothing and calls the VM.

use std::mem::offset_of;

use rvm_abi::layout::Context;
use rvm_abi::layout::object::{CONTENDED, LOCKED, REENTERED, STATUS};
use rvm_classfile::Kind;

use crate::compiler::Compilation;
use crate::compiler::cold::SlowAction;
use crate::masm::Condition::{Above, BelowOrEqual, Equal, NotEqual};
use crate::masm::Operand::Imm;
use crate::masm::Scalar::{B32, B64};
use crate::masm::Width::{W32, W64};
use crate::masm::{Address, Atomic, Binary, Label, MacroAssembler, Reg, Test};
use crate::stubs::context;

const ENTRY_SIZE: i32 = size_of::<usize>() as i32;

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn monitor_enter(&mut self) {
        self.monitor(Self::lock);
    }

    pub fn monitor_exit(&mut self) {
        self.monitor(Self::unlock);
    }

    fn monitor(&mut self, emit: fn(&mut Self, Reg, [Reg; 3], Label)) {
        let object = self.fetch_non_null(self.top(Kind::Reference));
        let temporaries = std::array::from_fn(|_| self.temporary(Kind::Long));
        let slow = self.slow_path();
        emit(self, object, temporaries, slow.entry);
        self.discard(1);
        self.rejoin(slow, SlowAction::Step);
    }

    pub fn lock(&mut self, object: Reg, [top, status, entry]: [Reg; 3], slow: Label) {
        let (free, push) = (self.masm.near_label(), self.masm.near_label());
        let lock_top = context::<M>(offset_of!(Context, lock_top));
        self.masm.load(B64, top, lock_top);
        let lock_end = context::<M>(offset_of!(Context, lock_end));
        self.masm.branch(Test::Memory(BelowOrEqual, W64, lock_end, top.into()), slow);
        self.masm.load(B32, status, Address::field(object, STATUS));
        self.masm.branch(Test::Bits(Equal, status, LOCKED), free);

        self.masm.load(B64, status, Address::Offset(top, -ENTRY_SIZE));
        self.masm.binary(Binary::Or, W64, status, status, Imm(REENTERED as i64));
        self.masm.binary(Binary::Or, W64, entry, object, Imm(REENTERED as i64));
        self.masm.branch(Test::Compare(NotEqual, W64, status, entry.into()), slow);
        self.masm.jump(push);

        self.masm.bind(free);
        self.flip_lock_bit(object, status, entry, slow);
        self.masm.copy(W64, entry, object);

        self.masm.bind(push);
        self.masm.store(B64, Address::Offset(top, 0), entry.into());
        self.masm.address_of(top, Address::Offset(top, ENTRY_SIZE));
        self.masm.store(B64, lock_top, top.into());
    }

    pub fn unlock(&mut self, object: Reg, [top, status, flipped]: [Reg; 3], slow: Label) {
        let pop = self.masm.near_label();
        let lock_top = context::<M>(offset_of!(Context, lock_top));
        self.masm.load(B64, top, lock_top);
        self.masm.address_of(top, Address::Offset(top, -ENTRY_SIZE));
        self.masm.load(B64, status, Address::Offset(top, 0));
        self.masm.binary(Binary::Xor, W64, status, status, object.into());
        self.masm.branch(Test::Compare(Above, W64, status, Imm(REENTERED as i64)), slow);
        self.masm.branch(Test::is_zero(W32, status).negated(), pop);

        self.masm.load(B32, status, Address::field(object, STATUS));
        self.masm.branch(Test::Bits(NotEqual, status, CONTENDED), slow);
        self.flip_lock_bit(object, status, flipped, slow);

        self.masm.bind(pop);
        self.masm.store(B64, lock_top, top.into());
    }

    fn flip_lock_bit(&mut self, object: Reg, expected: Reg, new: Reg, changed: Label) {
        self.masm.binary(Binary::Xor, W32, new, expected, Imm(LOCKED.into()));
        self.masm.atomic(Atomic::CompareAndExchange { expected, new }, W32, Address::field(object, STATUS));
        self.masm.branch(Test::Compare(NotEqual, W32, M::SCRATCH, expected.into()), changed);
    }
}
