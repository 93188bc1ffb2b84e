//! Resolving and performing an instruction that has a symbolic reference, for either tier.

use rvm_abi::layout::FrameShape;
use rvm_classfile::{Instruction, Kind};

use super::{Throws, check_cast, new_array, new_instance, new_multi_array_from, non_null};
use crate::execution::loading::resolve::{self, Loadable};
use crate::objects::heap::{JavaValue, Slot};
use crate::objects::metadata::{ClassRef, FieldRef, MethodRef};
use crate::objects::thread::{FramePointer, Thread};

/// What an instruction's symbolic reference stands for.
#[derive(Clone, Copy)]
pub enum Target {
    Constant(Loadable),
    Class(ClassRef),
    Field { field: FieldRef, writes: bool },
}

pub fn resolve(thread: &Thread, method: MethodRef, instruction: &Instruction<'_>) -> Throws<Target> {
    match (*instruction, resolve::field_access(instruction)) {
        (_, Some(access @ (.., writes))) => {
            resolve::field_for(thread, method, access).map(|field| Target::Field { field, writes })
        }
        (Instruction::Ldc(index) | Instruction::Ldc2(index), _) => {
            resolve::constant(thread, method.class, index).map(Target::Constant)
        }
        (Instruction::CheckCast(index) | Instruction::InstanceOf(index), _) => {
            resolve::class(thread, method.class, index).map(Target::Class)
        }
        _ => resolve::allocated_class(thread, method.class, instruction).map(Target::Class),
    }
}

/// The slots of an instruction, as offsets from its frame's end.
#[derive(Clone, Copy)]
pub struct Operands {
    pub frame: FramePointer,
    /// Any others follow it.
    pub first: i32,
    pub result: i32,
}

/// Null passes a type test without the class being resolved. Returns whether that was all there was to do.
///
/// # Safety
/// `operands` must be those of the instruction, in the newest frame.
pub unsafe fn pass_null(instruction: &Instruction<'_>, operands: Operands) -> bool {
    let is_test = matches!(instruction, Instruction::CheckCast(_) | Instruction::InstanceOf(_));
    // SAFETY: the caller vouches for the slots. Zero is both null and false.
    unsafe {
        let passes = is_test && operands.frame.slot(operands.first) == Slot(0);
        if passes {
            operands.frame.set_slot(operands.result, Slot(0));
        }
        passes
    }
}

/// # Safety
/// As for [`pass_null`], which must have returned false, and `target` must be what the instruction resolved to.
pub unsafe fn perform(
    thread: &Thread,
    instruction: &Instruction<'_>,
    target: Target,
    operands: Operands,
) -> Throws<()> {
    let Operands { frame, first, result } = operands;
    // SAFETY: verified code has operands of the types that its instruction takes.
    let operand = |index: i32, kind: Kind| unsafe { frame.value(first + index * FrameShape::SLOT, kind) };
    let object = || non_null(thread, operand(0, Kind::Reference).get());
    let value: JavaValue = match (target, *instruction) {
        (Target::Constant(constant), _) => constant.value(),
        (Target::Field { field, .. }, Instruction::GetStatic(_)) => field.read_static(),
        (Target::Field { field, .. }, Instruction::GetField(_)) => field.read(object()?),
        (Target::Field { field, .. }, Instruction::PutStatic(_)) => {
            field.write_static(operand(0, field.ty.kind()));
            return Ok(());
        }
        (Target::Field { field, .. }, _) => {
            field.write(object()?, operand(1, field.ty.kind()));
            return Ok(());
        }
        (Target::Class(class), Instruction::New(_)) => new_instance(thread, class)?.into(),
        (Target::Class(class), Instruction::NewMultiArray(_, rank)) => {
            // SAFETY: the lengths are its operands.
            unsafe { new_multi_array_from(thread, class, frame, first, rank.into()) }?.into()
        }
        (Target::Class(class), Instruction::CheckCast(_)) => {
            check_cast(thread, object()?, class)?;
            object()?.into()
        }
        (Target::Class(class), Instruction::InstanceOf(_)) => object()?.is_instance_of(class).into(),
        (Target::Class(class), _) => new_array(thread, class, operand(0, Kind::Int).get())?.into(),
    };
    // SAFETY: that is where the instruction leaves a value of this type.
    unsafe { frame.set_slot(result, value.slot()) };
    Ok(())
}
