//! `new`, and the instructions that make arrays.

use rvm_abi::calls::Helper;
use rvm_classfile::{FieldType, Instruction, Kind};

use crate::compiler::Compilation;
use crate::compiler::cold::SlowAction;
use crate::compiler::value::{Facts, Location};
use crate::host::{Allocation, ClassId};
use crate::masm::{Fence, MacroAssembler, Reg};
use crate::sequences::allocation;

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn allocate(&mut self, instruction: &Instruction) {
        match self.host.allocation(self.scope.method, instruction) {
            Some(Allocation::Instance { class, size }) => self.new_instance(class, size),
            Some(Allocation::Array { class, element }) => self.new_array(class, element),
            Some(Allocation::Slow) => self.step(Helper::Step),
            None => self.unresolved(),
        }
    }

    fn new_instance(&mut self, class: ClassId, size: u32) {
        let object = self.temporary(Kind::Reference);
        let slow = self.slow_path();
        allocation::instance(self.masm, object, class, size, slow.entry);
        self.publish(object, class);
        self.rejoin(slow, SlowAction::Step);
    }

    fn new_array(&mut self, class: ClassId, element: FieldType) {
        let length = self.index_operand(self.top(Kind::Int));

        let array = self.temporary(Kind::Reference);
        let slow = self.slow_path();
        allocation::array(self.masm, array, class, element, length, slow.entry);
        self.discard(1);
        self.publish(array, class);
        self.rejoin(slow, SlowAction::Step);
    }

    /// Even a thread that gets the object through a race must see its header.
    fn publish(&mut self, object: Reg, class: ClassId) {
        self.masm.fence(Fence::Publish);
        self.push_value(Kind::Reference, Location::Register(object), Facts::instance_of(class));
    }
}
