//! Array access. The checks come in this order: null array, bad index, wrong element class (JVMS §6.5).

use rvm_abi::layout::object::{ARRAY_ELEMENTS, ARRAY_LENGTH, CLASS};
use rvm_classfile::{FieldType, Kind};

use crate::compiler::Compilation;
use crate::compiler::cold::SlowAction;
use crate::compiler::safepoints::Fault;
use crate::compiler::value::{Facts, SlotIndex};
use crate::compiler::values::slots;
use crate::intrinsics::Ordering;
use crate::masm::Condition::{BelowOrEqual, NotEqual};
use crate::masm::Width::{W32, W64};
use crate::masm::{Address, Binary, MacroAssembler, Operand, Reg, Scalar, Test};
use crate::sequences::types::test_element;

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn array_length(&mut self) {
        let array = self.pop_non_null();
        self.push_loaded(FieldType::Int, Address::field(array, ARRAY_LENGTH), Ordering::Plain);
    }

    pub fn array_load(&mut self, ty: FieldType) {
        let (_, element) = self.checked_element(self.model.top - 2, ty);
        self.discard(2);
        self.push_loaded(ty, element, Ordering::Plain);
    }

    pub fn array_store(&mut self, ty: FieldType) {
        let (kind, slot) = (ty.kind(), self.top(ty.kind()));
        let (array, element) = self.checked_element(slot - 2, ty);
        if ty == FieldType::Reference {
            self.count_class(slot - 2);
        }
        let value = match (ty, self.constant_in(slot)) {
            (FieldType::Reference, Some(0)) => self.operand(slot, kind),
            (FieldType::Reference, _) => return self.store_reference_element(array, element),
            (FieldType::Byte, _) if self.model.facts(slot) != Facts::BOOLEAN => {
                self.mask_for_booleans(array, slot).into()
            }
            _ => self.operand(slot, kind),
        };
        self.store_in_heap(ty, element, value, Ordering::Plain);
        self.discard(2 + slots(kind));
    }

    /// Checks the array in `slot` and the index above it. Returns the array and the element's address.
    fn checked_element(&mut self, slot: SlotIndex, ty: FieldType) -> (Reg, Address) {
        let array = self.fetch_non_null(slot);
        let index = self.index_operand(slot + 1);
        let length = Address::field(array, ARRAY_LENGTH);
        self.trap_if(Test::Memory(BelowOrEqual, W32, length, index), Fault::Bounds { array, index });
        (array, element_address(array, index, ty))
    }

    /// An index, as a constant only if it makes a small offset.
    pub fn index_operand(&mut self, slot: SlotIndex) -> Operand {
        match self.constant_in(slot) {
            Some(index @ 0..0x10_0000) => Operand::Imm(index),
            _ => self.fetch(slot, Kind::Int).into(),
        }
    }

    /// `bastore` serves two classes of array, and a `boolean[]` takes only the lowest bit.
    fn mask_for_booleans(&mut self, array: Reg, slot: SlotIndex) -> Reg {
        let value = self.fetch(slot, Kind::Int);
        let bytes = self.masm.near_label();
        let booleans = Operand::Imm(self.host.boolean_array().0.into());
        self.masm.copy(W32, M::SCRATCH, value);
        self.masm.branch(Test::Memory(NotEqual, W32, Address::field(array, CLASS), booleans), bytes);
        self.masm.binary(Binary::And, W32, M::SCRATCH, M::SCRATCH, Operand::Imm(1));
        self.masm.bind(bytes);
        M::SCRATCH
    }

    fn store_reference_element(&mut self, array: Reg, element: Address) {
        let slot = self.top(Kind::Reference);
        let value = self.fetch(slot, Kind::Reference);
        let wanted = self.temporary(Kind::Int);
        let probe = self.temporary(Kind::Int);
        let slow = self.slow_path();
        let fits = self.masm.near_label();

        if !self.model.facts(slot).non_null() {
            self.masm.branch(Test::is_zero(W64, value), fits);
        }
        let is_subtype = test_element(self.masm, array, value, [wanted, probe], fits);
        self.masm.branch(is_subtype.negated(), slow.entry);
        self.masm.bind(fits);
        self.store_in_heap(FieldType::Reference, element, value.into(), Ordering::Plain);
        self.discard(3);
        self.rejoin(slow, SlowAction::Step);
    }
}

pub fn element_address(array: Reg, index: Operand, ty: FieldType) -> Address {
    let shift = Scalar::from(ty).size_log2();
    match index {
        Operand::Imm(index) => Address::field(array, ARRAY_ELEMENTS + ((index as usize) << shift)),
        Operand::Reg(index) => Address::Indexed { base: array, index, shift, offset: ARRAY_ELEMENTS as i8 },
    }
}
