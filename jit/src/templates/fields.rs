//! Field access, and the loads and stores of the heap that arrays and `Unsafe` share with it.

use rvm_abi::layout::object::REFERENCE_SHIFT;
use rvm_classfile::{FieldType, Instruction, Kind};

use crate::compiler::Compilation;
use crate::compiler::value::{Facts, Location};
use crate::intrinsics::Ordering;
use crate::masm::{Address, Binary, MacroAssembler, Operand, Reg, Scalar, Width};

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn get_field(&mut self, instruction: &Instruction) {
        let Some(field) = self.host.field(self.scope.method, instruction) else { return self.unresolved() };
        let address = match (instruction, field.constant) {
            (Instruction::GetStatic(_), Some(constant)) => return self.push_constant(field.ty.kind(), constant),
            _ => self.pop_field_address(instruction, field.offset),
        };
        self.push_loaded(field.ty, address, Ordering::of_field(field.volatile));
    }

    pub fn put_field(&mut self, instruction: &Instruction) {
        let Some(field) = self.host.field(self.scope.method, instruction) else { return self.unresolved() };
        if field.ty == FieldType::Boolean {
            self.narrow(field.ty);
        }
        let value = self.pop_operand(field.ty.kind());
        let address = self.pop_field_address(instruction, field.offset);
        self.store_in_heap(field.ty, address, value, Ordering::of_field(field.volatile));
    }

    fn pop_field_address(&mut self, instruction: &Instruction, offset: u32) -> Address {
        match instruction {
            Instruction::GetStatic(_) | Instruction::PutStatic(_) => Address::Absolute(offset),
            _ => Address::field(self.pop_non_null(), offset as usize),
        }
    }

    /// Loads from an address whose operands have been popped.
    pub fn push_loaded(&mut self, ty: FieldType, address: Address, ordering: Ordering) {
        let dst = match address {
            Address::Absolute(_) => self.temporary(ty.kind()),
            Address::Offset(base, _) => self.destination(ty.kind(), &[base.into()]),
            Address::Indexed { base, index, .. } => self.destination(ty.kind(), &[index.into(), base.into()]),
        };
        match ordering {
            Ordering::Plain => self.masm.load(Scalar::from(ty), dst, address),
            _ => self.masm.load_volatile(Scalar::from(ty), dst, address),
        }
        if ty == FieldType::Reference {
            self.decode_reference(dst);
        }
        self.push_value(
            ty.kind(),
            Location::Register(dst),
            if ty.size() < 4 { Facts::fitting(ty) } else { Facts::NONE },
        );
    }

    pub fn encode_reference(&mut self, dst: Reg, src: Reg) {
        self.masm.binary(Binary::UnsignedShiftRight, Width::W64, dst, src, Operand::Imm(REFERENCE_SHIFT.into()));
    }

    /// Clobbers `SCRATCH`. A constant mirror needs its card too, so that concurrent marking sees it.
    pub fn store_in_heap(&mut self, ty: FieldType, address: Address, value: Operand, ordering: Ordering) {
        let stored = match (ty.kind(), value) {
            (Kind::Reference, Operand::Imm(pinned)) => Operand::Imm(pinned >> REFERENCE_SHIFT),
            (Kind::Reference, Operand::Reg(reference)) => {
                self.encode_reference(M::SCRATCH, reference);
                M::SCRATCH.into()
            }
            _ => value,
        };
        match ordering {
            Ordering::Plain => self.masm.store(Scalar::from(ty), address, stored),
            Ordering::Release => self.masm.store_release(Scalar::from(ty), address, stored),
            Ordering::Volatile => self.masm.store_volatile(Scalar::from(ty), address, stored),
        }
        if ty == FieldType::Reference && value != Operand::Imm(0) {
            self.masm.mark_card(address);
        }
    }
}
