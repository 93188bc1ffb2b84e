//! Resolving an instruction when it is first reached, and rewriting it so that it need not be again.

use rvm_classfile::{FieldType, Instruction, access};

use super::op::OpPointer;
use super::op::Opcode::{self, *};
use crate::heap::{Ref, Slot};
use crate::loading::resolve::{self, Loadable};
use crate::metadata::FieldRef;
use crate::runtime::Throws;
use crate::thread::{Frame, Thread};

#[derive(PartialEq, Eq)]
pub enum Progress {
    /// The instruction is ready to run.
    Rewritten,
    /// The instruction has been run as it is: it cannot be rewritten yet.
    Performed,
}

#[inline(never)]
pub fn resolve(thread: &Thread, frame: Frame, op: OpPointer) -> Throws<Progress> {
    let Frame { pointer, method } = frame;
    let performed = |value: Slot| {
        pointer.set_slot(op.a, value);
        Ok(Progress::Performed)
    };
    let (instruction, _) = Instruction::decode(method.code().expect("a running method").bytecode, op.bci);
    let (opcode, operand) = match instruction {
        Instruction::Ldc(index) | Instruction::Ldc2(index) => match resolve::constant(thread, method.class, index)? {
            Loadable::Number(_, bits) => return performed(bits),
            Loadable::Class(class) => (Mirror, class.address()),
            Loadable::Cell(cell) => (GetStaticReference, cell.address() as u32),
        },
        // Null passes without the class being resolved.
        Instruction::CheckCast(_) | Instruction::InstanceOf(_) if pointer.get::<Option<Ref>>(op.b).is_none() => {
            return performed(Slot(0));
        }
        Instruction::CheckCast(index) => (CheckCast, resolve::class(thread, method.class, index)?.address()),
        Instruction::InstanceOf(index) => (InstanceOf, resolve::class(thread, method.class, index)?.address()),
        Instruction::GetField(_) | Instruction::PutField(_) | Instruction::GetStatic(_) | Instruction::PutStatic(_) => {
            let access @ (_, is_static, writes) = resolve::field_access(&instruction).expect("a field instruction");
            let field = resolve::field_for(thread, method, access)?;
            match (is_static && !field.class.is_ready_for(method), writes) {
                (true, false) => return performed(field.read_static()),
                (true, true) => {
                    field.write_static(pointer.slot(op.a));
                    return Ok(Progress::Performed);
                }
                (false, _) => field_form(field, writes),
            }
        }
        _ => {
            let class = resolve::allocated_class(thread, method.class, &instruction)?;
            match instruction {
                Instruction::New(_) if !class.is_ready_for(method) => {
                    return performed(Slot::of(Some(thread.new_instance(class)?)));
                }
                Instruction::New(_) => (New, class.address()),
                Instruction::NewMultiArray(..) => (NewMultiArray, class.address()),
                _ => (NewArray, class.address()),
            }
        }
    };
    op.quicken(opcode, operand);
    Ok(Progress::Rewritten)
}

fn field_form(field: FieldRef, writes: bool) -> (Opcode, u32) {
    use FieldType::{Boolean, Byte, Char, Double, Float, Int, Long, Reference, Short};
    let general = [[GetField, PutField], [GetStatic, PutStatic]][usize::from(field.is_static())][usize::from(writes)];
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
