//! The foreign linker: calls from method handles to C functions, and back.
//!
//! The JDK applies the C calling convention itself, and says which register or place on the stack each value takes. The
//! VM only moves the values, as a plan made once for each signature says, so it generates no code for either direction.

mod direct;
mod downcalls;
mod registers;
mod thunks;
mod upcalls;

use rvm_classfile::Kind;
use rvm_macros::native;

use crate::objects::heap::Ref;
use crate::objects::jdk::foreign::storage;
use crate::objects::jdk::invoke::method_type;
use crate::objects::metadata::ClassRef;
use crate::objects::thread::Thread;
use registers::Registers;

#[native("jdk/internal/vm/ForeignLinkerSupport.isSupported0()Z" since 21)]
fn is_supported(_: &Thread) -> bool {
    true
}

/// Where a value is when control passes between Java and C.
#[derive(Clone, Copy)]
enum Location {
    /// An index into [`Registers`].
    Register(usize),
    /// Bytes from the first argument on the stack.
    Stack { offset: usize, size: usize },
}

impl Location {
    /// From a `VMStorage`.
    fn of(object: Ref) -> Self {
        let index = object.get(&storage::INDEX) as usize;
        match (object.get(&storage::TYPE), index as i32) {
            (storage::INTEGER, _) => Self::Register(index),
            (storage::VECTOR, _) => Self::Register(Registers::FIRST_VECTOR + index),
            (storage::STACK, _) => {
                Self::Stack { offset: index, size: (object.get(&storage::SIZE) as usize).min(size_of::<u64>()) }
            }
            (_, storage::TARGET_ADDRESS) => Self::Register(Registers::FUNCTION),
            (_, storage::RETURN_BUFFER) => Self::Register(Registers::RETURN_BUFFER),
            _ => Self::Register(Registers::ERRNO_BUFFER),
        }
    }
}

/// The registers of a result, from a `VMStorage[]`, each with its offset in the return buffer that several need.
fn result_registers(storages: Ref) -> Box<[(usize, usize)]> {
    let mut end = 0;
    let with_offset = |storage: Ref| {
        let Location::Register(register) = Location::of(storage) else { unreachable!("a result is in registers") };
        let offset = end;
        end += if register < Registers::FIRST_VECTOR { storage::INTEGER_SIZE } else { storage::VECTOR_SIZE };
        (register, offset)
    };
    storages.references().flatten().map(with_offset).collect()
}

/// Of a `MethodType`.
fn parameter_kinds(ty: Ref) -> impl Iterator<Item = Kind> {
    let mirrors = ty.get(&method_type::PARAMETERS).expect("a method type has parameters").references().flatten();
    mirrors.map(|mirror| ClassRef::from_mirror(mirror).field_type().expect("no parameter is void").kind())
}
