//! The vector instructions of the macro-assembler. A vector lies in a floating-point register, and only between
//! [`Vectors::splat`] or [`Vectors::load_vector`] and [`Vectors::end_vectors`], with no safepoint in between.

use crate::masm::{Address, Reg};

/// The type of a vector's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lanes {
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Lanes {
    pub const fn size_log2(self) -> u8 {
        match self {
            Self::I8 => 0,
            Self::I16 => 1,
            Self::I32 | Self::F32 => 2,
            Self::I64 | Self::F64 => 3,
        }
    }
}

/// An operation on each lane. A shift ignores its right operand, as `SquareRoot` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    And,
    Or,
    Xor,
    Min,
    Max,
    SquareRoot,
    ShiftLeft(u8),
    ShiftRight(u8),
    UnsignedShiftRight(u8),
}

impl VectorOp {
    /// Whether every CPU with vectors has it.
    pub fn suits(self, lanes: Lanes) -> bool {
        use Lanes::*;
        match self {
            Self::Add | Self::Subtract | Self::And | Self::Or | Self::Xor => true,
            Self::Multiply => !matches!(lanes, I8 | I64),
            Self::Divide | Self::SquareRoot => matches!(lanes, F32 | F64),
            Self::Min | Self::Max | Self::ShiftRight(_) => lanes == I32,
            Self::ShiftLeft(_) | Self::UnsignedShiftRight(_) => matches!(lanes, I32 | I64),
        }
    }
}

pub trait Vectors {
    /// The size of a vector in bytes, if the CPU has them.
    fn vector_size(&self) -> Option<u32>;
    fn load_vector(&mut self, dst: Reg, address: Address);
    fn store_vector(&mut self, address: Address, src: Reg);
    /// Copies the low bits of any register to every lane.
    fn splat(&mut self, lanes: Lanes, dst: Reg, src: Reg);
    /// A shift is by at least one, and less than the size of a lane.
    fn vector(&mut self, op: VectorOp, lanes: Lanes, dst: Reg, lhs: Reg, rhs: Reg);
    /// Combines the `I32` or `I64` lanes of `src`, which it clobbers, into a general register.
    fn reduce(&mut self, op: VectorOp, lanes: Lanes, dst: Reg, src: Reg);
    fn end_vectors(&mut self);
}
