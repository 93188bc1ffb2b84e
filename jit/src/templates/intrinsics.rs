//! Methods of the JDK that compile to a few instructions.

use std::mem::offset_of;

use rvm_abi::layout::object::{CLASS, HASH_SHIFT, STATUS};
use rvm_abi::layout::{ClassHeader, Context};
use rvm_classfile::{FieldType, Kind};

use super::arrays::element_address;
use super::calls::Signature;

use crate::compiler::Compilation;
use crate::compiler::cold::SlowAction;
use crate::compiler::value::{Facts, Location};
use crate::intrinsics::{Intrinsic, Ordering};
use crate::masm::Operand::Imm;
use crate::masm::Scalar::{B32, B64};
use crate::masm::Width::{W32, W64};
use crate::masm::{Address, Binary, Condition, Fence, MacroAssembler, Test, Width};
use crate::stubs::context;

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, signature: Signature) {
        let result = signature.result.unwrap_or(Kind::Int);
        match intrinsic {
            Intrinsic::Binary(kind, op) => self.integer_binary(kind, op),
            Intrinsic::Unary(kind, op) => {
                self.map_top(kind, result, |masm, dst, src| masm.unary(op, Width::from(kind), dst, src))
            }
            Intrinsic::FloatUnary(kind, op) => {
                self.map_top(kind, kind, |masm, dst, src| masm.float_unary(op, Width::from(kind), dst, src));
            }
            Intrinsic::FusedMultiplyAdd(kind) => {
                let c = self.pop(kind);
                let b = self.pop(kind);
                let a = self.pop(kind);
                let dst = self.destination(kind, &[c.into(), a.into(), b.into()]);
                self.masm.fused_multiply_add(Width::from(kind), dst, a, b, c);
                self.push(kind, dst);
            }
            Intrinsic::Reinterpret(kind) => {
                self.map_top(kind, result, |masm, dst, src| masm.copy(Width::from(kind), dst, src))
            }
            Intrinsic::Construct => self.construct(signature),
            Intrinsic::GetClass => {
                self.map_top(result, result, |masm, dst, object| {
                    masm.load(B32, dst, Address::field(object, CLASS));
                    masm.load(B32, dst, Address::field(dst, offset_of!(ClassHeader, mirror)));
                });
                self.model.set_facts(signature.first, Facts::NON_NULL);
            }
            Intrinsic::IdentityHash => self.identity_hash(),
            Intrinsic::CurrentThread => {
                let thread = self.temporary(result);
                self.masm.load(B64, thread, context::<M>(offset_of!(Context, thread_object)));
                self.push_value(result, Location::Register(thread), Facts::NON_NULL);
            }
            Intrinsic::SpinWait => self.masm.fence(Fence::SpinWait),
            Intrinsic::CheckIndex => self.check_index(signature),
            Intrinsic::GetChar => {
                let address = self.pop_char_address();
                self.push_loaded(FieldType::Char, address, Ordering::Plain);
            }
            Intrinsic::PutChar => {
                let value = self.pop_operand(Kind::Int);
                let address = self.pop_char_address();
                self.store_in_heap(FieldType::Char, address, value, Ordering::Plain);
            }
            Intrinsic::Unsafe(access) => self.unsafe_access(access, signature),
        }
    }

    /// The constructor does nothing but register an object that has a finalizer.
    fn construct(&mut self, signature: Signature) {
        if self.model.facts(signature.first).class().is_some_and(|class| !self.host.has_finalizer(class)) {
            return self.discard(1);
        }
        let object = self.fetch(signature.first, Kind::Reference);
        let slow = self.slow_path();
        self.masm.load(B32, M::SCRATCH, Address::field(object, CLASS));
        let has_finalizer = Address::field(M::SCRATCH, offset_of!(ClassHeader, has_finalizer));
        self.masm.branch(Test::Memory(Condition::NotEqual, W32, has_finalizer, Imm(0)), slow.entry);
        self.discard(1);
        self.rejoin(slow, SlowAction::Call);
    }

    fn identity_hash(&mut self) {
        let slot = self.top(Kind::Reference);
        let object = self.fetch(slot, Kind::Reference);
        let hash = self.temporary(Kind::Int);
        let slow = self.slow_path();
        if !self.model.facts(slot).non_null() {
            self.masm.branch(Test::is_zero(W64, object), slow.entry);
        }
        self.masm.load(B32, hash, Address::field(object, STATUS));
        self.masm.binary(Binary::UnsignedShiftRight, W32, hash, hash, Imm(HASH_SHIFT.into()));
        self.masm.branch(Test::is_zero(W32, hash), slow.entry);
        self.discard(1);
        self.push(Kind::Int, hash);
        self.rejoin(slow, SlowAction::Call);
    }

    fn check_index(&mut self, signature: Signature) {
        let index = self.fetch(signature.first, Kind::Int);
        let length = self.operand(signature.first + 1, Kind::Int);
        let slow = self.slow_path();
        self.masm.branch(Test::Compare(Condition::Less, W32, index, Imm(0)), slow.entry);
        self.masm.branch(Test::Compare(Condition::GreaterOrEqual, W32, index, length), slow.entry);
        self.discard(2);
        self.rejoin(slow, SlowAction::Call);
    }

    fn pop_char_address(&mut self) -> Address {
        let index = self.index_operand(self.top(Kind::Int));
        self.discard(1);
        element_address(self.pop(Kind::Reference), index, FieldType::Char)
    }
}
