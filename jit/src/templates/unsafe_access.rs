//! The memory operations of `jdk.internal.misc.Unsafe`, on which var handles and `java.util.concurrent` rest.
//!
//! The address is `base + offset`. A null base is zero, which makes the offset absolute.

use rvm_classfile::{FieldType, Kind, descriptor};

use super::calls::Signature;
use super::fields::Ordering;
use crate::compiler::Compilation;
use crate::masm::{Address, Atomic, Condition, Fence, MacroAssembler, Operand, Reg, Width};

#[derive(Clone, Copy)]
pub enum UnsafeAccess {
    Fence(Fence),
    Get(FieldType, Ordering),
    Put(FieldType, Ordering),
    Update(FieldType, Update),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Update {
    GetAndAdd,
    GetAndSet,
    CompareAndSet,
    CompareAndExchange,
}

impl UnsafeAccess {
    /// Reads a name such as `getIntVolatile` as an operation, a type and an ordering.
    pub fn of(name: &[u8], descriptor: &[u8]) -> Option<Self> {
        match name {
            b"loadFence" | b"loadLoadFence" => return Some(Self::Fence(Fence::Acquire)),
            b"storeFence" | b"storeStoreFence" => return Some(Self::Fence(Fence::Release)),
            b"fullFence" => return Some(Self::Fence(Fence::Full)),
            _ => {}
        }
        if !descriptor.starts_with(b"(Ljava/lang/Object;J") {
            return None;
        }
        const UPDATES: [(&[u8], Update); 5] = [
            (b"getAndAdd", Update::GetAndAdd),
            (b"getAndSet", Update::GetAndSet),
            (b"compareAndSet", Update::CompareAndSet),
            (b"weakCompareAndSet", Update::CompareAndSet),
            (b"compareAndExchange", Update::CompareAndExchange),
        ];
        let value = descriptor::parameters(descriptor).nth(2).and_then(FieldType::of);
        if let Some(&(_, update)) = UPDATES.iter().find(|(prefix, _)| name.starts_with(prefix)) {
            let ty = value.filter(|ty| matches!(ty, FieldType::Int | FieldType::Long | FieldType::Reference))?;
            return Some(Self::Update(ty, update));
        }
        let (operation, rest) = name.split_at_checked(3)?;
        let type_name_end = rest.iter().skip(1).position(u8::is_ascii_uppercase).map_or(rest.len(), |end| end + 1);
        let ordering = match &rest[type_name_end..] {
            b"" | b"Unaligned" => Ordering::Plain,
            b"Release" | b"Opaque" => Ordering::Release,
            b"Volatile" | b"Acquire" => Ordering::Volatile,
            _ => return None,
        };
        match (operation, descriptor::parameters(descriptor).count()) {
            (b"get", 2) => Some(Self::Get(FieldType::of(descriptor::result(descriptor))?, ordering)),
            (b"put", 3) => Some(Self::Put(value?, ordering)),
            _ => None,
        }
    }
}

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
