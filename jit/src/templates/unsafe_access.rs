//! The memory operations of `jdk.internal.misc.Unsafe`, on which var handles and `java.util.concurrent` rest.
//!
//! The address is `base + offset`. A null base is zero, which makes the offset absolute.

use rvm_classfile::{FieldType, Kind};

use super::calls::Signature;

use crate::compiler::Compilation;
use crate::intrinsics::{UnsafeAccess, Update};
use crate::masm::{Address, Atomic, Condition, MacroAssembler, Operand, Reg, Width};

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn unsafe_access(&mut self, access: UnsafeAccess, signature: Signature) {
        match access {
            UnsafeAccess::Fence(fence) => {
                self.discard(self.model.top - signature.first);
                self.masm.fence(fence);
            }
            UnsafeAccess::Get(ty, ordering) => {
                let address = self.pop_unsafe_address();
                self.push_loaded(ty, address, ordering);
                if ty == FieldType::Boolean {
                    self.map_top(Kind::Int, Kind::Int, |masm, dst, byte| {
                        masm.set_if(Condition::NotEqual, Width::W32, dst, byte, Operand::Imm(0));
                    });
                }
            }
            UnsafeAccess::Put(ty, ordering) => {
                let value = self.pop_operand(ty.kind());
                let address = self.pop_unsafe_address();
                self.store_in_heap(ty, address, value, ordering);
            }
            UnsafeAccess::Update(ty, update) => self.atomic_update(ty, update),
        }
    }

    /// Pops the offset, the base and the receiver.
    fn pop_unsafe_address(&mut self) -> Address {
        let address = match self.constant_in(self.top(Kind::Long)).map(i32::try_from) {
            Some(Ok(offset)) => {
                self.discard(2);
                Address::Offset(self.pop(Kind::Reference), offset)
            }
            _ => {
                let index = self.pop(Kind::Long);
                let base = self.pop(Kind::Reference);
                Address::Indexed { base, index, shift: 0, offset: 0 }
            }
        };
        self.discard(1);
        address
    }

    /// Pops a value in the form that memory holds it.
    fn pop_encoded(&mut self, kind: Kind) -> Reg {
        let value = self.pop(kind);
        if kind != Kind::Reference {
            return value;
        }
        let encoded = self.temporary(kind);
        self.encode_reference(encoded, value);
        encoded
    }

    fn atomic_update(&mut self, ty: FieldType, update: Update) {
        let (kind, size) = (ty.kind(), if ty == FieldType::Long { Width::W64 } else { Width::W32 });
        let new = self.pop_encoded(kind);
        let op = match update {
            Update::GetAndAdd => Atomic::Add(new),
            Update::GetAndSet => Atomic::Exchange(new),
            _ => Atomic::CompareAndExchange { expected: self.pop_encoded(kind), new },
        };
        let address = self.pop_unsafe_address();
        let dst = self.destination(kind, &[new.into()]);
        self.masm.atomic(op, size, address);
        if kind == Kind::Reference {
            self.masm.mark_card(address);
        }
        if let (Update::CompareAndSet, Atomic::CompareAndExchange { expected, .. }) = (update, op) {
            self.masm.set_if(Condition::Equal, size, dst, M::SCRATCH, expected.into());
            return self.push(Kind::Int, dst);
        }
        self.masm.copy(size, dst, M::SCRATCH);
        if kind == Kind::Reference {
            self.decode_reference(dst);
        }
        self.push(kind, dst);
    }
}
