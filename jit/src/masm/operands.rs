//! What instructions work on: registers, immediates and addresses, and their sizes.

use rvm_classfile::{FieldType, Kind};

use crate::bit_set::BitSet;

/// A general register, or from [`Reg::FIRST_FLOAT`] up a floating-point one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg(pub u8);

impl Reg {
    pub const FIRST_FLOAT: u8 = 32;
    pub const COUNT: usize = 64;

    pub const fn is_float(self) -> bool {
        self.0 >= Self::FIRST_FLOAT
    }

    /// This register in a set of registers, which is a bit mask.
    pub const fn bit(self) -> u64 {
        1 << self.0
    }

    /// The members of a set, lowest first.
    pub fn all(set: u64) -> impl Iterator<Item = Self> {
        BitSet(set).map(|number| Self(number as u8))
    }
}

/// The number that an instruction encodes.
impl From<Reg> for u8 {
    fn from(reg: Reg) -> u8 {
        reg.0 % Reg::FIRST_FLOAT
    }
}

/// The size of an operation: `int` or `long` in general registers, `float` or `double` in the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    W32,
    W64,
}

impl Width {
    pub const fn bits(self) -> u32 {
        match self {
            Self::W32 => 32,
            Self::W64 => 64,
        }
    }
}

/// A value in memory. The narrow ones extend to 32 bits; the others suit either kind of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    B32,
    B64,
}

impl Scalar {
    pub const fn size_log2(self) -> u8 {
        match self {
            Self::I8 | Self::U8 => 0,
            Self::I16 | Self::U16 => 1,
            Self::B32 => 2,
            Self::B64 => 3,
        }
    }
}

impl From<FieldType> for Scalar {
    /// How a value of this type lies in an object.
    fn from(ty: FieldType) -> Self {
        match ty {
            FieldType::Boolean => Self::U8,
            FieldType::Byte => Self::I8,
            FieldType::Char => Self::U16,
            FieldType::Short => Self::I16,
            FieldType::Int | FieldType::Float | FieldType::Reference => Self::B32,
            FieldType::Long | FieldType::Double => Self::B64,
        }
    }
}

impl From<Kind> for Width {
    fn from(kind: Kind) -> Self {
        if matches!(kind, Kind::Int | Kind::Float) { Self::W32 } else { Self::W64 }
    }
}

impl From<Width> for Scalar {
    fn from(width: Width) -> Self {
        match width {
            Width::W32 => Self::B32,
            Width::W64 => Self::B64,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(Reg),
    /// A 32-bit operation uses the low half.
    Imm(i64),
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    Absolute(u32),
    Offset(Reg, i32),
    /// `base + (index << shift) + offset`, with a 64-bit index and a shift of at most 3.
    Indexed {
        base: Reg,
        index: Reg,
        shift: u8,
        offset: i8,
    },
}

impl Address {
    /// A field of the structure that `base` points at.
    pub const fn field(base: Reg, offset: usize) -> Self {
        Self::Offset(base, offset as i32)
    }
}
