//! The `Code` attribute (JVMS §4.7.3) and the instructions in it.

mod decode;
mod effect;
mod instruction;
pub(crate) mod opcode;

pub use decode::DecodeError;
pub(crate) use effect::{Effect, Shuffle};
pub use instruction::{BinaryOp, Condition, Instruction, InvokeKind, Switch};

use crate::file::bytes::{Reader, Truncated, u16_at};
use crate::{Attributes, ConstantPool, Kind, descriptor};

#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytecode: &'a [u8],
    handlers: &'a [[u8; 8]],
    pub(crate) attributes: &'a [u8],
}

/// A row of the exception table. It covers `start..end`; a `catch_type` of 0 catches everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    pub start: u16,
    pub end: u16,
    pub handler: u16,
    pub catch_type: u16,
}

impl Handler {
    #[inline]
    pub fn covers(&self, bci: u16) -> bool {
        (self.start..self.end).contains(&bci)
    }
}

impl<'a> Code<'a> {
    /// Splits the data of a checked `Code` attribute, in constant time.
    #[inline]
    pub fn parse(data: &'a [u8]) -> Self {
        Self::try_parse(data).expect("the Code attribute passed the format check")
    }

    #[inline]
    pub(crate) fn try_parse(data: &'a [u8]) -> Result<Self, Truncated> {
        let mut reader = Reader::new(data);
        let max_stack = reader.u16()?;
        let max_locals = reader.u16()?;
        let length = reader.u32()?;
        let bytecode = reader.take(length as usize)?;
        let handlers = reader.table()?;
        Ok(Code { max_stack, max_locals, bytecode, handlers, attributes: reader.rest() })
    }

    #[inline]
    pub fn handlers(&self) -> impl ExactSizeIterator<Item = Handler> + Clone + use<'a> {
        self.handlers.iter().map(|row| Handler {
            start: u16_at(row, 0),
            end: u16_at(row, 2),
            handler: u16_at(row, 4),
            catch_type: u16_at(row, 6),
        })
    }

    #[inline]
    pub fn attributes(&self, pool: ConstantPool<'a>) -> Attributes<'a> {
        Attributes::new(pool, self.attributes)
    }

    /// Every instruction with its offset, reachable or not.
    #[inline]
    pub fn instructions(&self) -> impl Iterator<Item = (u16, Instruction<'a>)> + use<'a> {
        Instructions { bytecode: self.bytecode, next: 0 }
    }

    /// The source line of the instruction at `bci`.
    pub fn line_number(&self, pool: ConstantPool<'a>, bci: u16) -> Option<u16> {
        // Among rows with one start, HotSpot takes the first for that very offset and the last for later ones.
        let mut best = None;
        for (start, line) in self.lines(pool) {
            if start == bci {
                return Some(line);
            }
            if start < bci && best.is_none_or(|(best, _)| start >= best) {
                best = Some((start, line));
            }
        }
        best.map(|(_, line)| line)
    }

    /// The start offset and line of each row of the line-number tables.
    pub fn lines(&self, pool: ConstantPool<'a>) -> impl Iterator<Item = (u16, u16)> + use<'a> {
        self.rows::<4>(pool, b"LineNumberTable").map(|row| (u16_at(row, 0), u16_at(row, 2)))
    }

    /// The name and descriptor of the variable in `slot` at `bci`, if the class has debugging information.
    pub fn local_variable(&self, pool: ConstantPool<'a>, slot: u16, bci: u16) -> Option<(&'a [u8], &'a [u8])> {
        let variable = self.local_variables(pool).find(|variable| {
            variable.slot == slot && bci.checked_sub(variable.start).is_some_and(|offset| offset < variable.length)
        })?;
        Some((pool.utf8(variable.name), pool.utf8(variable.descriptor)))
    }

    pub fn local_variables(&self, pool: ConstantPool<'a>) -> impl Iterator<Item = LocalVariable> + use<'a> {
        self.rows(pool, b"LocalVariableTable").map(LocalVariable::new)
    }

    /// The variables with generic types. Each has its signature in place of a descriptor.
    pub fn generic_variables(&self, pool: ConstantPool<'a>) -> impl Iterator<Item = LocalVariable> + use<'a> {
        self.rows(pool, b"LocalVariableTypeTable").map(LocalVariable::new)
    }

    fn rows<const N: usize>(
        &self,
        pool: ConstantPool<'a>,
        table: &'static [u8],
    ) -> impl Iterator<Item = &'a [u8; N]> + use<'a, N> {
        self.attributes(pool).named(table).flat_map(|data| Reader::new(data).table().unwrap_or_default())
    }
}

/// A closure would not be inlined, and then each instruction would be built in memory and matched twice.
struct Instructions<'a> {
    bytecode: &'a [u8],
    next: u16,
}

impl<'a> Iterator for Instructions<'a> {
    type Item = (u16, Instruction<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if usize::from(self.next) >= self.bytecode.len() {
            return None;
        }
        let bci = self.next;
        let (instruction, next) = Instruction::decode(self.bytecode, bci);
        self.next = next;
        Some((bci, instruction))
    }
}

/// A row of a `LocalVariableTable` or a `LocalVariableTypeTable`.
#[derive(Clone, Copy)]
pub struct LocalVariable {
    pub start: u16,
    pub length: u16,
    pub name: u16,
    pub descriptor: u16,
    pub slot: u16,
}

impl LocalVariable {
    pub fn new(row: &[u8; 10]) -> Self {
        let [start, length, name, descriptor, slot] = [0, 2, 4, 6, 8].map(|at| u16_at(row, at));
        LocalVariable { start, length, name, descriptor, slot }
    }
}

/// All that the analyses need to know of a method.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub pool: ConstantPool<'a>,
    pub code: Code<'a>,
    pub descriptor: &'a [u8],
    pub is_static: bool,
}

impl<'a> Body<'a> {
    /// The kinds of the receiver, if any, and the parameters.
    #[inline]
    pub fn arguments(&self) -> impl Iterator<Item = Kind> + use<'a> {
        let receiver = (!self.is_static).then_some(Kind::Reference);
        receiver.into_iter().chain(descriptor::parameters(self.descriptor).filter_map(Kind::of))
    }
}
