//! Whether two class files give a method the same code, however they number their constants.
//!
//! An agent rewrites a whole file to change a method or two. The others then keep their compiled code and their
//! intrinsics. An answer of `false` costs only speed.

use std::mem::discriminant;

use rvm_classfile::{ClassFile, Code, Constant, ConstantPool, Instruction, attribute};

use crate::objects::metadata::Class;

/// Dynamic constants may name each other in a circle.
const MAX_DEPTH: u8 = 8;

/// As much of a class file as its code depends on.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pool: ConstantPool<'a>,
    attributes: u32,
    major_version: u16,
}

impl<'a> Context<'a> {
    pub fn of_class(class: &'a Class) -> Self {
        let (attributes, major_version) = (class.source.attributes_offset, class.source.major_version);
        Self { pool: class.pool(), attributes, major_version }
    }

    pub fn of_file(file: &'a ClassFile<'_>) -> Self {
        Self { pool: file.pool(), attributes: file.attributes, major_version: file.major_version }
    }

    fn attribute(self, name: &[u8]) -> Option<&'a [u8]> {
        self.pool.attributes(self.attributes).get(name)
    }

    fn source_file(self) -> Option<&'a [u8]> {
        self.attribute(b"SourceFile").map(|data| self.pool.utf8(attribute::index(data)))
    }

    /// The start, length, slot, name and descriptor of each.
    fn local_variables(self, code: Code<'a>) -> Vec<([u16; 3], [&'a [u8]; 2])> {
        let table = code.attributes(self.pool).get(b"LocalVariableTable").map_or(&[][..], |data| &data[2..]);
        let describe = |row: &[u8]| {
            let [start, length, name, descriptor, slot] =
                [0, 2, 4, 6, 8].map(|offset| u16::from_be_bytes([row[offset], row[offset + 1]]));
            ([start, length, slot], [name, descriptor].map(|index| self.pool.utf8(index)))
        };
        table.chunks_exact(10).map(describe).collect()
    }
}

pub struct Comparison<'a>(pub Context<'a>, pub Context<'a>);

impl Comparison<'_> {
    /// Takes the offset of each method's attributes. What stack traces and debuggers show must be the same too.
    pub fn has_same_code(&self, one: u32, other: u32) -> bool {
        let Self(first, second) = *self;
        let (one, other) = (first.pool.attributes(one).get(b"Code"), second.pool.attributes(other).get(b"Code"));
        let (Some(one), Some(other)) = (one.map(Code::parse), other.map(Code::parse)) else {
            return one.is_none() && other.is_none();
        };
        first.major_version == second.major_version
            && first.source_file() == second.source_file()
            && one.bytecode.len() == other.bytecode.len()
            && self.has_same_instructions(one, other)
            && self.has_same_handlers(one, other)
            && one.attributes(first.pool).get(b"LineNumberTable")
                == other.attributes(second.pool).get(b"LineNumberTable")
            && first.local_variables(one) == second.local_variables(other)
    }

    fn has_same_instructions(&self, one: Code<'_>, other: Code<'_>) -> bool {
        one.instructions().zip(other.instructions()).all(|((bci, first), (other_bci, second))| {
            bci == other_bci
                && match (first, second) {
                    (Instruction::Invoke(kind, _), Instruction::Invoke(other, _)) if kind != other => false,
                    (Instruction::NewMultiArray(_, rank), Instruction::NewMultiArray(_, other)) if rank != other => {
                        false
                    }
                    _ => match first.constant().zip(second.constant()) {
                        Some((one, other)) => {
                            discriminant(&first) == discriminant(&second) && self.is_same_constant(one, other, 0)
                        }
                        None => first == second,
                    },
                }
        })
    }

    fn has_same_handlers(&self, one: Code<'_>, other: Code<'_>) -> bool {
        one.handlers().len() == other.handlers().len()
            && one.handlers().zip(other.handlers()).all(|(one, other)| {
                (one.start, one.end, one.handler) == (other.start, other.end, other.handler)
                    && self.is_same_constant(one.catch_type, other.catch_type, 0)
            })
    }

    fn is_same_constant(&self, one: u16, other: u16, depth: u8) -> bool {
        use Constant::{Double, Dynamic, Field, Float, InvokeDynamic, Method, MethodHandle};
        let (Some(one), Some(other)) = (self.0.pool.get(one), self.1.pool.get(other)) else {
            return one == 0 && other == 0;
        };
        match (one, other) {
            (Float(one), Float(other)) => one.to_bits() == other.to_bits(),
            (Double(one), Double(other)) => one.to_bits() == other.to_bits(),
            (Field(one), Field(other)) | (Method(one), Method(other)) => {
                (one.name, one.descriptor, one.interface) == (other.name, other.descriptor, other.interface)
                    && self.is_same_constant(one.class, other.class, depth)
            }
            (MethodHandle { kind, member }, MethodHandle { kind: other_kind, member: other }) => {
                kind == other_kind && self.is_same_constant(member, other, depth)
            }
            (Dynamic { bootstrap, name, descriptor }, Dynamic { bootstrap: other, name: n, descriptor: d })
            | (
                InvokeDynamic { bootstrap, name, descriptor },
                InvokeDynamic { bootstrap: other, name: n, descriptor: d },
            ) => {
                (name, descriptor) == (n, d) && depth < MAX_DEPTH && self.is_same_bootstrap(bootstrap, other, depth + 1)
            }
            _ => one == other,
        }
    }

    fn is_same_bootstrap(&self, one: u16, other: u16, depth: u8) -> bool {
        let constants = |context: Context<'_>, index| {
            let method = attribute::bootstrap_method(context.attribute(b"BootstrapMethods")?, index);
            Some([&[method.handle], &method.arguments[..]].concat())
        };
        constants(self.0, one).zip(constants(self.1, other)).is_some_and(|(one, other)| {
            one.len() == other.len()
                && one.into_iter().zip(other).all(|(one, other)| self.is_same_constant(one, other, depth))
        })
    }
}
