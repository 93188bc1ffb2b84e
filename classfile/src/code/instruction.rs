//! Instructions by meaning: the short, wide and typed encodings of one operation share a variant.

use std::convert::Infallible;

use crate::file::bytes::i32_at;
use crate::{FieldType, Kind};

/// Branch targets are absolute offsets; other `u16` operands are local slots or constant-pool indices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction<'a> {
    Nop,
    Null,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Ldc(u16),
    Ldc2(u16),
    Load(Kind, u16),
    Store(Kind, u16),
    Increment(u16, i16),
    /// `Byte` also stands for `boolean`, here and in `ArrayStore`.
    ArrayLoad(FieldType),
    ArrayStore(FieldType),
    ArrayLength,
    Pop,
    Pop2,
    Dup,
    DupX1,
    DupX2,
    Dup2,
    Dup2X1,
    Dup2X2,
    Swap,
    Binary(Kind, BinaryOp),
    Negate(Kind),
    /// From the first kind to the second.
    Convert(Kind, Kind),
    /// `i2b`, `i2c` and `i2s`.
    Narrow(FieldType),
    /// A three-way comparison, with its result for NaN (0 for `lcmp`).
    Compare(Kind, i8),
    /// Compares an `int` with zero.
    If(Condition, u16),
    /// Compares two `int`s.
    IfCompare(Condition, u16),
    /// `Eq` is `ifnull` and `Ne` is `ifnonnull`.
    IfNull(Condition, u16),
    /// Compares two references, by `Eq` or `Ne`.
    IfSame(Condition, u16),
    Goto(u16),
    Jsr(u16),
    Ret(u16),
    Switch(Switch<'a>),
    Return(Option<Kind>),
    GetStatic(u16),
    PutStatic(u16),
    GetField(u16),
    PutField(u16),
    Invoke(InvokeKind, u16),
    New(u16),
    NewArray(FieldType),
    NewReferenceArray(u16),
    /// The array class and the number of dimensions to create.
    NewMultiArray(u16, u8),
    Throw,
    CheckCast(u16),
    InstanceOf(u16),
    MonitorEnter,
    MonitorExit,
}

impl Instruction<'_> {
    /// Whether the next instruction can run straight after this one.
    #[inline]
    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Goto(_) | Self::Jsr(_) | Self::Ret(_) | Self::Switch(_) | Self::Return(_) | Self::Throw)
    }

    /// The kind and slot of the local variable that the instruction reads or writes.
    #[inline]
    pub fn local(&self) -> Option<(Kind, u16)> {
        match *self {
            Self::Load(kind, slot) | Self::Store(kind, slot) => Some((kind, slot)),
            Self::Increment(slot, _) => Some((Kind::Int, slot)),
            Self::Ret(slot) => Some((Kind::Reference, slot)),
            _ => None,
        }
    }

    /// The constant-pool entry that the instruction names.
    pub fn constant(&self) -> Option<u16> {
        match *self {
            Self::Ldc(index)
            | Self::Ldc2(index)
            | Self::GetStatic(index)
            | Self::PutStatic(index)
            | Self::GetField(index)
            | Self::PutField(index)
            | Self::Invoke(_, index)
            | Self::New(index)
            | Self::NewReferenceArray(index)
            | Self::NewMultiArray(index, _)
            | Self::CheckCast(index)
            | Self::InstanceOf(index) => Some(index),
            _ => None,
        }
    }

    /// Whether the instruction is a branch, a switch or a `jsr`.
    #[inline]
    pub(crate) fn has_targets(&self) -> bool {
        use Instruction::*;
        matches!(self, If(..) | IfCompare(..) | IfNull(..) | IfSame(..) | Goto(_) | Jsr(_) | Switch(_))
    }

    /// Visits each branch target, once for every time the instruction names it.
    #[inline]
    pub fn for_each_target(&self, mut visit: impl FnMut(u16)) {
        let Ok(()) = self.try_for_each_target(|target| {
            visit(target);
            Ok::<(), Infallible>(())
        });
    }

    #[inline(always)]
    pub(crate) fn try_for_each_target<E>(&self, mut visit: impl FnMut(u16) -> Result<(), E>) -> Result<(), E> {
        match *self {
            Self::If(_, target)
            | Self::IfCompare(_, target)
            | Self::IfNull(_, target)
            | Self::IfSame(_, target)
            | Self::Goto(target)
            | Self::Jsr(target) => visit(target),
            Self::Switch(switch) => {
                visit(switch.default())?;
                switch.cases().try_for_each(|(_, target)| visit(target))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Ushr,
    And,
    Or,
    Xor,
}

impl BinaryOp {
    /// The kind of the right operand when the left is `left`: a shift count is always an `int`.
    #[inline]
    pub fn right_operand(self, left: Kind) -> Kind {
        if matches!(self, Self::Shl | Self::Shr | Self::Ushr) { Kind::Int } else { left }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

impl Condition {
    /// The condition that holds exactly when this one does not.
    #[inline]
    pub const fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Ge => Self::Lt,
            Self::Gt => Self::Le,
            Self::Le => Self::Gt,
        }
    }

    /// The same test with its operands exchanged.
    #[inline]
    pub const fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Lt => Self::Gt,
            Self::Ge => Self::Le,
            Self::Gt => Self::Lt,
            Self::Le => Self::Ge,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InvokeKind {
    Virtual,
    Special,
    Static,
    Interface,
    Dynamic,
}

impl InvokeKind {
    #[inline]
    pub const fn has_receiver(self) -> bool {
        !matches!(self, Self::Static | Self::Dynamic)
    }
}

/// A `tableswitch` or a `lookupswitch`, read in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch<'a> {
    pub(super) rows: &'a [u8],
    /// The first key of a table; its rows hold only offsets.
    pub(super) low: i32,
    pub(super) bci: u16,
    pub(super) default: u16,
    pub(super) is_table: bool,
}

impl<'a> Switch<'a> {
    #[inline]
    pub fn default(&self) -> u16 {
        self.default
    }

    /// Whether the keys are consecutive and there is at least one.
    #[inline]
    pub fn is_table(&self) -> bool {
        self.is_table
    }

    /// Keys and targets, in ascending order of key.
    #[inline]
    pub fn cases(&self) -> impl ExactSizeIterator<Item = (i32, u16)> + DoubleEndedIterator + Clone + use<'a> {
        let bci = self.bci;
        self.offsets().map(move |(key, offset)| (key, bci.wrapping_add(offset as u16)))
    }

    #[inline]
    pub(super) fn offsets(&self) -> impl ExactSizeIterator<Item = (i32, i32)> + DoubleEndedIterator + Clone + use<'a> {
        let Switch { rows, low, is_table, .. } = *self;
        rows.chunks_exact(if is_table { 4 } else { 8 }).enumerate().map(move |(index, row)| {
            if is_table { (low + index as i32, i32_at(row, 0)) } else { (i32_at(row, 0), i32_at(row, 4)) }
        })
    }
}
