//! Resolving an instruction when it is first reached, and rewriting it so that it need not be again.

use rvm_classfile::{FieldType, Instruction, access};

use super::op::OpPointer;
use super::op::Opcode::{self, *};
use crate::execution::loading::resolve::{self, Loadable, Resolved};
use crate::execution::runtime::Throws;
use crate::execution::runtime::slow_path::{self, Operands, Target};
use crate::objects::metadata::{Class, ClassRef, Field, FieldRef, Method, MethodRef};
use crate::objects::thread::{Frame, Thread};

#[derive(PartialEq, Eq)]
pub enum Progress {
    /// The instruction is ready to run.
    Rewritten,
    /// The instruction has been run as it is: it cannot be rewritten yet.
    Performed,
}

fn instruction_of(method: &Method, op: OpPointer) -> Instruction<'_> {
    Instruction::decode(method.code().expect("a prepared method").bytecode, op.bci).0
}

/// # Safety
/// The frame must be the newest, and be at `op`.
#[inline(never)]
pub unsafe fn resolve(thread: &Thread, frame: Frame, op: OpPointer) -> Throws<Progress> {
    let instruction = instruction_of(&frame.method, op);
    // Of the instructions that are ever performed here, a store has its operand in `a`, and a type test in `b`.
    let first = if matches!(instruction, Instruction::PutStatic(_)) { op.a } else { op.b };
    let operands = Operands { frame: frame.pointer, first, result: op.a };
    // SAFETY: those are its slots.
    if unsafe { slow_path::pass_null(&instruction, operands) } {
        return Ok(Progress::Performed);
    }
    let target = slow_path::resolve(thread, frame.method, &instruction)?;
    if rewrite(frame.method, op, &instruction, target) {
        return Ok(Progress::Rewritten);
    }
    // SAFETY: as above.
    unsafe { slow_path::perform(thread, &instruction, target, operands) }?;
    Ok(Progress::Performed)
}

impl MethodRef {
    /// Rewrites each instruction for which there is nothing left to load or initialise.
    pub fn quicken_resolved(self, thread: &Thread) -> Throws<()> {
        let ops = self.prepared().load().into_iter().flat_map(|prepared| prepared.usual.ops.pointers());
        for op in ops.filter(|op| op.opcode() == Unresolved) {
            let instruction = instruction_of(&self, op);
            if is_settled(self.class, &instruction) {
                rewrite(self, op, &instruction, slow_path::resolve(thread, self, &instruction)?);
            }
        }
        Ok(())
    }
}

fn is_settled(from: ClassRef, instruction: &Instruction<'_>) -> bool {
    match *instruction {
        Instruction::Ldc(index) | Instruction::Ldc2(index) => Loadable::known(from, index).is_some(),
        Instruction::CheckCast(index) | Instruction::InstanceOf(index) => resolve::is_resolved(from, index),
        Instruction::GetField(index) | Instruction::PutField(index) => resolve::is_resolved(from, index),
        Instruction::GetStatic(index) | Instruction::PutStatic(index) => {
            Field::known(from, index).is_some_and(|field| field.class.is_initialized())
        }
        Instruction::New(index) => Class::known(from, index).is_some_and(|class| class.is_initialized()),
        Instruction::NewReferenceArray(index) | Instruction::NewMultiArray(index, _) => {
            resolve::is_resolved(from, index)
        }
        _ => true,
    }
}

/// Fails for a dynamic number, and while other threads must still wait for a class to be initialised.
fn rewrite(method: MethodRef, op: OpPointer, instruction: &Instruction<'_>, target: Target) -> bool {
    let (opcode, operand) = match (target, instruction) {
        (Target::Constant(Loadable::Number(..)), _) => return false,
        (Target::Constant(Loadable::Class(class)), _) => (Mirror, class.address()),
        (Target::Constant(Loadable::Cell(cell)), _) => (GetStaticReference, cell.address() as u32),
        (Target::Field { field, .. }, _) if field.is_static() && !field.class.is_ready_for(method) => return false,
        (Target::Field { field, writes }, _) => field_form(field, writes),
        (Target::Class(class), Instruction::New(_)) if !class.is_ready_for(method) => return false,
        (Target::Class(class), Instruction::New(_)) => (New, class.address()),
        (Target::Class(class), Instruction::CheckCast(_)) => (CheckCast, class.address()),
        (Target::Class(class), Instruction::InstanceOf(_)) => (InstanceOf, class.address()),
        (Target::Class(class), Instruction::NewMultiArray(..)) => (NewMultiArray, class.address()),
        (Target::Class(class), _) => (NewArray, class.address()),
    };
    op.quicken(opcode, operand);
    true
}

fn field_form(field: FieldRef, writes: bool) -> (Opcode, u32) {
    use FieldType::{Boolean, Byte, Char, Double, Float, Int, Long, Reference, Short};
    let general = match (field.is_static(), writes) {
        (false, false) => GetField,
        (false, true) => PutField,
        (true, false) => GetStatic,
        (true, true) => PutStatic,
    };
    let opcode = match (general, field.ty) {
        _ if field.is(access::VOLATILE) => return (general, field.address()),
        (GetField, Boolean | Byte) => GetByte,
        (GetField, Char) => GetChar,
        (GetField, Short) => GetShort,
        (GetField, Int | Float) => GetInt,
        (GetField, Long | Double) => GetLong,
        (GetField, Reference) => GetReference,
        (PutField, Byte) => PutByte,
        (PutField, Char | Short) => PutShort,
        (PutField, Int | Float) => PutInt,
        (PutField, Long | Double) => PutLong,
        (PutField, Reference) => PutReference,
        (GetStatic, Int | Float) => GetStaticInt,
        (GetStatic, Long | Double) => GetStaticLong,
        (GetStatic, Reference) => GetStaticReference,
        (PutStatic, Int | Float) => PutStaticInt,
        _ => return (general, field.address()),
    };
    (opcode, if field.is_static() { field.static_place().address() as u32 } else { field.offset })
}
