//! What instructions do: conditions, arithmetic, atomics, fences and exits.

use rvm_classfile::BinaryOp;

use super::{Address, Operand, Reg, Width};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    GreaterOrEqual,
    Greater,
    LessOrEqual,
    Below,
    AboveOrEqual,
    Above,
    BelowOrEqual,
}

impl Condition {
    pub const fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::GreaterOrEqual => Self::Less,
            Self::Greater => Self::LessOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Below => Self::AboveOrEqual,
            Self::AboveOrEqual => Self::Below,
            Self::Above => Self::BelowOrEqual,
            Self::BelowOrEqual => Self::Above,
        }
    }

    /// The same test with its operands exchanged.
    pub const fn swapped(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less => Self::Greater,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Greater => Self::Less,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Below => Self::Above,
            Self::AboveOrEqual => Self::BelowOrEqual,
            Self::Above => Self::Below,
            Self::BelowOrEqual => Self::AboveOrEqual,
        }
    }

    pub const fn holds(self, lhs: i64, rhs: i64) -> bool {
        match self {
            Self::Equal => lhs == rhs,
            Self::Less => lhs < rhs,
            Self::Greater => lhs > rhs,
            Self::Below => (lhs as u64) < rhs as u64,
            Self::Above => lhs as u64 > rhs as u64,
            _ => !self.negated().holds(lhs, rhs),
        }
    }
}

/// The condition of a branch, with its operands.
#[derive(Clone, Copy, Debug)]
pub enum Test {
    Compare(Condition, Width, Reg, Operand),
    /// As `Compare`, with the left operand in memory.
    Memory(Condition, Width, Address, Operand),
    /// Compares the register's low half, masked, with zero: `Equal` or `NotEqual`.
    Bits(Condition, Reg, u32),
    /// A signed condition on floating-point registers. `if_nan` is the answer when they are unordered,
    /// which is never that they are equal.
    Float {
        condition: Condition,
        width: Width,
        lhs: Reg,
        rhs: Reg,
        if_nan: bool,
    },
}

impl Test {
    pub const fn is_zero(width: Width, reg: Reg) -> Self {
        Self::Compare(Condition::Equal, width, reg, Operand::Imm(0))
    }

    pub const fn negated(self) -> Self {
        match self {
            Self::Compare(condition, width, lhs, rhs) => Self::Compare(condition.negated(), width, lhs, rhs),
            Self::Memory(condition, width, lhs, rhs) => Self::Memory(condition.negated(), width, lhs, rhs),
            Self::Bits(condition, reg, mask) => Self::Bits(condition.negated(), reg, mask),
            Self::Float { condition, width, lhs, rhs, if_nan } => {
                Self::Float { condition: condition.negated(), width, lhs, rhs, if_nan: !if_nan }
            }
        }
    }
}

/// Integer operations, as Java defines them: they wrap, and distances are taken modulo the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    UnsignedShiftRight,
    RotateLeft,
    RotateRight,
    Min,
    Max,
    /// The upper half of a signed 128-bit product. Clobbers `SCRATCH`.
    MultiplyHigh,
    /// The divisor is not zero; `MIN / -1` is `MIN`. Clobbers `SCRATCH`.
    Divide,
    /// As `Divide`.
    Remainder,
}

impl Binary {
    /// Whether the right operand is a distance, and so always an `int`.
    pub const fn is_shift(self) -> bool {
        use Binary::*;
        matches!(self, ShiftLeft | ShiftRight | UnsignedShiftRight | RotateLeft | RotateRight)
    }

    pub const fn is_commutative(self) -> bool {
        use Binary::*;
        matches!(self, Add | Multiply | And | Or | Xor | Min | Max | MultiplyHigh)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    Abs,
    ReverseBytes,
    /// This and the two that follow need [`MacroAssembler::has_extensions`].
    CountOnes,
    LeadingZeros,
    TrailingZeros,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatBinary {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatUnary {
    Negate,
    Abs,
    SquareRoot,
    /// This and the two that follow need [`MacroAssembler::has_extensions`].
    Floor,
    Ceiling,
    RoundToEven,
}

/// A read-modify-write with the ordering of a volatile read and write.
#[derive(Clone, Copy, Debug)]
pub enum Atomic {
    Add(Reg),
    Exchange(Reg),
    CompareAndExchange { expected: Reg, new: Reg },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fence {
    /// Earlier loads precede later loads and stores.
    Acquire,
    /// Earlier loads and stores precede later stores.
    Release,
    /// Earlier stores precede later stores: enough to publish a new object.
    Publish,
    Full,
    /// Orders nothing, but tells the CPU that the thread is waiting for another.
    SpinWait,
}

/// How a method or a stub ends. The caller asks with [`Control::branch_if_threw`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exit {
    Returned,
    Threw,
}

impl From<rvm_classfile::Condition> for Condition {
    fn from(relation: rvm_classfile::Condition) -> Self {
        use rvm_classfile::Condition::*;
        match relation {
            Eq => Self::Equal,
            Ne => Self::NotEqual,
            Lt => Self::Less,
            Ge => Self::GreaterOrEqual,
            Gt => Self::Greater,
            Le => Self::LessOrEqual,
        }
    }
}

impl From<BinaryOp> for Binary {
    fn from(op: BinaryOp) -> Self {
        match op {
            BinaryOp::Add => Self::Add,
            BinaryOp::Sub => Self::Subtract,
            BinaryOp::Mul => Self::Multiply,
            BinaryOp::Div => Self::Divide,
            BinaryOp::Rem => Self::Remainder,
            BinaryOp::Shl => Self::ShiftLeft,
            BinaryOp::Shr => Self::ShiftRight,
            BinaryOp::Ushr => Self::UnsignedShiftRight,
            BinaryOp::And => Self::And,
            BinaryOp::Or => Self::Or,
            BinaryOp::Xor => Self::Xor,
        }
    }
}

impl FloatBinary {
    /// `None` for the remainder, which no CPU has.
    pub fn of(op: BinaryOp) -> Option<Self> {
        match op {
            BinaryOp::Add => Some(Self::Add),
            BinaryOp::Sub => Some(Self::Subtract),
            BinaryOp::Mul => Some(Self::Multiply),
            BinaryOp::Div => Some(Self::Divide),
            _ => None,
        }
    }
}
