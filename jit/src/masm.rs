//! The macro-assembler: all that templates and stubs know of a CPU.
//!
//! Operations take three operands, and a destination may be any of the sources. Every immediate and offset
//! is accepted; a back end keeps private registers to build those that it cannot encode. A 32-bit result
//! clears the upper half of its register, so an `int` that is not negative is also a valid index.

use dynasmrt::relocations::Relocation;
use rvm_classfile::{BinaryOp, FieldType, Kind};

use crate::bit_set::BitSet;
pub use crate::buffer::{Buffer, Label, Reach};
pub use crate::vectors::{Lanes, VectorOp, Vectors};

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

/// Code depends on no address of its own, so it may be installed anywhere, at this alignment.
pub const CODE_ALIGNMENT: usize = 16;
/// About the size of an allocation buffer, and the furthest that AArch64 can encode.
pub const PREFETCH_DISTANCE: u32 = 32760;

/// A back end: its registers and its buffer. Its instructions are in the supertraits.
pub trait MacroAssembler: Memory + Integers + Floats + Control + Vectors {
    type Relocation: Relocation;

    /// The thread's `Context`.
    const CONTEXT: Reg;
    /// The frame pointer.
    const FRAME: Reg;
    /// Never holds a slot's value, so a template may use it at any time. It carries a result's bits, and the
    /// first argument of a helper. Only operations that say so clobber it.
    const SCRATCH: Reg;
    /// The method being called. Allocatable between calls.
    const METHOD: Reg;
    /// A helper's second and third arguments. Allocatable between calls.
    const DETAILS: [Reg; 2];
    /// The registers that may hold values, at least eight of each kind. No call preserves any.
    const GENERAL: u64;
    const FLOAT: u64;
    /// Whether an operation is shortest when its destination is its first source.
    const TWO_ADDRESS: bool;

    /// Whether the CPU has the operations that say they need this.
    fn has_extensions(&self) -> bool;

    fn buffer(&mut self) -> &mut Buffer;
    /// The code of a jump to this far from its own start. It is no longer than the code that sets up any call.
    fn jump_by(distance: i32) -> Vec<u8>;
    /// The shortest instruction that does nothing.
    const NO_OP: &[u8];
    /// Pads to a power of two with instructions that do nothing.
    fn align(&mut self, alignment: usize);

    /// The finished code, unless a branch is out of reach.
    fn finish(&mut self) -> Option<Vec<u8>> {
        self.buffer().finish::<Self::Relocation>()
    }

    fn offset(&mut self) -> usize {
        self.buffer().bytes.len()
    }

    fn bind(&mut self, label: Label) {
        self.buffer().dynamic_label(label);
    }

    fn label(&mut self) -> Label {
        self.buffer().label()
    }

    fn near_label(&mut self) -> Label {
        self.label().near()
    }
}

pub trait Memory {
    /// Copies bits between any two registers.
    fn copy(&mut self, width: Width, dst: Reg, src: Reg);
    /// Sets all 64 bits of any register.
    fn constant(&mut self, dst: Reg, bits: i64);
    fn load(&mut self, scalar: Scalar, dst: Reg, address: Address);
    fn store(&mut self, scalar: Scalar, address: Address, value: Operand);
    /// Computes an address. It may come between a call and `branch_if_threw`.
    fn address_of(&mut self, dst: Reg, address: Address);
    /// Starts to fetch the memory [`PREFETCH_DISTANCE`] beyond `base` into the second-level cache, if it exists.
    fn prefetch_ahead(&mut self, base: Reg);

    /// Marks the card of a reference that has just been stored.
    fn mark_card(&mut self, address: Address);
    fn branch_if_card_is_unmarked(&mut self, address: Address, target: Label);

    fn load_volatile(&mut self, scalar: Scalar, dst: Reg, address: Address);
    fn store_release(&mut self, scalar: Scalar, address: Address, value: Operand);
    fn store_volatile(&mut self, scalar: Scalar, address: Address, value: Operand);
    /// Leaves the old value in `SCRATCH`, which none of the operands may use.
    fn atomic(&mut self, op: Atomic, width: Width, address: Address);
    fn fence(&mut self, fence: Fence);
}

pub trait Integers {
    fn binary(&mut self, op: Binary, width: Width, dst: Reg, lhs: Reg, rhs: Operand);
    fn unary(&mut self, op: Unary, width: Width, dst: Reg, src: Reg);
    /// Extends a narrow value to 32 bits, or by its sign a `B32` to 64.
    fn extend(&mut self, from: Scalar, dst: Reg, src: Reg);
    /// 1 if the condition holds, otherwise 0.
    fn set_if(&mut self, condition: Condition, width: Width, dst: Reg, lhs: Reg, rhs: Operand);
    /// `yes` if the test holds, otherwise `no`. The test is not one of floats for equality, and takes no branch.
    fn select(&mut self, test: Test, dst: Reg, yes: Reg, no: Reg);
    /// `lcmp`.
    fn compare_longs(&mut self, dst: Reg, lhs: Reg, rhs: Reg);
}

pub trait Floats {
    fn float_binary(&mut self, op: FloatBinary, width: Width, dst: Reg, lhs: Reg, rhs: Reg);
    fn float_unary(&mut self, op: FloatUnary, width: Width, dst: Reg, src: Reg);
    /// `a * b + c`, rounded once. Needs `has_extensions`.
    fn fused_multiply_add(&mut self, width: Width, dst: Reg, a: Reg, b: Reg, c: Reg);
    /// `fcmpl`, `fcmpg`, `dcmpl` and `dcmpg`: `if_nan` is -1 or 1.
    fn compare_floats(&mut self, width: Width, dst: Reg, lhs: Reg, rhs: Reg, if_nan: i32);
    /// Java's conversion between two numeric types, of which at least one is in a floating-point register.
    fn convert(&mut self, to: Width, dst: Reg, from: Width, src: Reg);
}

pub trait Control {
    fn jump(&mut self, target: Label);
    fn branch(&mut self, test: Test, target: Label);
    /// Jumps to `targets[index]`, which exists. Clobbers `SCRATCH`, which may be the index.
    fn jump_table(&mut self, index: Reg, targets: &[Label]);

    /// Begins a method or a stub that will make calls, keeping its return address on the native stack.
    fn save_return_address(&mut self);
    /// Undoes `save_return_address`, before a jump to code that returns in this code's place.
    fn restore_return_address(&mut self);
    /// Forgets a stub's saved return address, so that `leave` returns from the method that called it.
    fn drop_return_address(&mut self);
    /// Lowers the frame pointer and returns to the saved return address.
    fn leave(&mut self, frame_size: i32, exit: Exit);
    /// Calls the entry of the method in `METHOD`.
    fn call_method(&mut self);
    fn jump_to_method(&mut self);
    fn call_register(&mut self, target: Reg);
    fn jump_to_register(&mut self, target: Reg);
    fn call_stub(&mut self, stub: u32);
    fn jump_to_stub(&mut self, stub: u32);
    /// Tests how the call just made ended.
    fn branch_if_threw(&mut self, target: Label);
    /// Calls the `HelperFn` or `NativeFn` in `METHOD`. Leaves the value in `SCRATCH` and the status in the
    /// first of `DETAILS`. It and `enter_from_vm` keep `Context::return_addresses`.
    fn call_vm(&mut self);
    /// Emits a whole `EnterFn`.
    fn enter_from_vm(&mut self);
}
