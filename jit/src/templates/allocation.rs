//! Allocation of objects and arrays: bumps the thread's buffer, which is already zeroed, and writes a header.

use std::mem::offset_of;

use rvm_abi::calls::Helper;
use rvm_abi::layout::Context;
use rvm_abi::layout::object::{ALIGNMENT, ARRAY_ELEMENTS, ARRAY_LENGTH, CLASS};
use rvm_classfile::{FieldType, Instruction, Kind};

use crate::compiler::Compilation;
use crate::compiler::cold::SlowAction;
use crate::compiler::value::{Facts, Location};
use crate::compiler::values::{Flush, scalar};
use crate::host::{Allocation, ClassId};
use crate::masm::Operand::{self, Imm};
use crate::masm::Scalar::{B32, B64};
use crate::masm::Width::{W32, W64};
use crate::masm::{Address, Binary, Condition, Fence, Label, MacroAssembler, Reg, Test};
use crate::stubs::context;

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn allocate(&mut self, instruction: &Instruction) {
        match self.host.allocation(self.scope.method, instruction) {
            Some(Allocation::Instance { class, size }) => self.new_instance(class, size),
            Some(Allocation::Array { class, element }) => self.new_array(class, element),
            Some(Allocation::Slow) => self.step(Helper::Step, Flush::References),
            None => self.unresolved(),
        }
    }

    fn new_instance(&mut self, class: ClassId, size: u32) {
        let object = self.temporary(Kind::Reference);
        let slow = self.slow_path();
        self.masm.load(B64, object, context::<M>(offset_of!(Context, allocation_top)));
        self.masm.address_of(M::SCRATCH, Address::field(object, (size as usize).next_multiple_of(ALIGNMENT)));
        self.claim(object, class, slow.entry);
        self.publish(object, class);
        self.rejoin(slow, SlowAction::Step);
    }

    fn new_array(&mut self, class: ClassId, element: FieldType) {
        let length = self.index_operand(self.top(Kind::Int));
        let shift = scalar(element).size_log2();
        let array = self.temporary(Kind::Reference);
        let slow = self.slow_path();
        self.masm.load(B64, array, context::<M>(offset_of!(Context, allocation_top)));
        match length {
            Imm(length) => {
                let size = (ARRAY_ELEMENTS + ((length as usize) << shift)).next_multiple_of(ALIGNMENT);
                self.masm.address_of(M::SCRATCH, Address::field(array, size));
            }
            Operand::Reg(index) => {
                self.masm.branch(Test::Compare(Condition::Less, W32, index, Imm(0)), slow.entry);
                let offset = (ARRAY_ELEMENTS + ALIGNMENT - 1) as i8;
                self.masm.address_of(M::SCRATCH, Address::Indexed { base: array, index, shift, offset });
                self.masm.binary(Binary::And, W64, M::SCRATCH, M::SCRATCH, Imm(-(ALIGNMENT as i64)));
            }
        }
        self.claim(array, class, slow.entry);
        self.masm.store(B32, Address::field(array, ARRAY_LENGTH), length);
        self.discard(1);
        self.publish(array, class);
        self.rejoin(slow, SlowAction::Step);
    }

    /// Allocates from `object` up to the address in `SCRATCH`, or branches to `full` if the buffer is too small.
    fn claim(&mut self, object: Reg, class: ClassId, full: Label) {
        let end = context::<M>(offset_of!(Context, allocation_end));
        self.masm.branch(Test::Memory(Condition::Below, W64, end, M::SCRATCH.into()), full);
        self.masm.store(B64, context::<M>(offset_of!(Context, allocation_top)), M::SCRATCH.into());
        self.masm.store(B32, Address::field(object, CLASS), Imm(class.0.into()));
    }

    /// Even a thread that gets the object through a race must see its header.
    fn publish(&mut self, object: Reg, class: ClassId) {
        self.masm.fence(Fence::Publish);
        self.push_value(Kind::Reference, Location::Register(object), Facts::instance_of(class));
    }
}
