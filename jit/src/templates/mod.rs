//! The templates: how each instruction becomes machine code, written once for every CPU.

mod allocation;
mod arithmetic;
mod arrays;
pub(crate) mod branches;
pub(crate) mod calls;
mod division;
pub(crate) mod exceptions;
mod fields;
mod inlining;
mod intrinsics;
mod methods;
mod monitors;
pub(crate) mod profiling;
mod stack;
mod switches;
mod types;
mod unsafe_access;

use rvm_abi::calls::Helper;
use rvm_classfile::{Instruction, Kind};

use crate::compiler::Compilation;
use crate::masm::MacroAssembler;

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn template(&mut self, instruction: Instruction) {
        use Instruction::*;
        match instruction {
            Nop => {}
            Null => self.push_bits(Kind::Reference, 0),
            Int(value) => self.push_bits(Kind::Int, value.into()),
            Long(value) => self.push_bits(Kind::Long, value),
            Float(value) => self.push_bits(Kind::Float, value.to_bits().into()),
            Double(value) => self.push_bits(Kind::Double, value.to_bits() as i64),
            Ldc(index) | Ldc2(index) => self.load_constant(index),

            Load(kind, index) => self.load_local(kind, index),
            Store(kind, index) => self.store_local(kind, index),
            Increment(index, amount) => self.increment(index, amount),
            Pop => self.discard(1),
            Pop2 => self.discard(2),
            Dup => self.duplicate(1),
            Dup2 => self.duplicate(2),
            DupX1 => self.shuffle(2, &[1, 0, 1]),
            DupX2 => self.shuffle(3, &[2, 0, 1, 2]),
            Dup2X1 => self.shuffle(3, &[1, 2, 0, 1, 2]),
            Dup2X2 => self.shuffle(4, &[2, 3, 0, 1, 2, 3]),
            Swap => self.shuffle(2, &[1, 0]),

            Binary(kind, op) => self.arithmetic(kind, op),
            Negate(kind) => self.negate(kind),
            Convert(from, to) => self.convert(from, to),
            Narrow(ty) => self.narrow(ty),
            Compare(kind, if_nan) => self.compare(kind, if_nan),

            If(condition, target) => self.branch_on_zero(condition, target),
            IfCompare(condition, target) => self.branch_on_pair(Kind::Int, condition, target),
            IfSame(condition, target) => self.branch_on_pair(Kind::Reference, condition, target),
            IfNull(condition, target) => self.branch_on_null(condition, target),
            Goto(target) => self.goto(target),
            Switch(switch) => self.switch(switch),
            Jsr(_) | Ret(_) => unreachable!("subroutines are expanded when a class is linked"),

            GetField(_) | GetStatic(_) => self.get_field(&instruction),
            PutField(_) | PutStatic(_) => self.put_field(&instruction),
            ArrayLoad(ty) => self.array_load(ty),
            ArrayStore(ty) => self.array_store(ty),
            ArrayLength => self.array_length(),
            New(_) | NewArray(_) | NewReferenceArray(_) => self.allocate(&instruction),
            NewMultiArray(..) => self.step(Helper::Step),
            CheckCast(index) => self.check_cast(index),
            InstanceOf(index) => self.instance_of(index),
            MonitorEnter => self.monitor_enter(),
            MonitorExit => self.monitor_exit(),

            Invoke(kind, index) => self.invoke(kind, index),
            Return(kind) => self.return_value(kind),
            Throw => self.throw(),
        }
    }
}
