//! The operations. Each comment gives the arguments in order. Classes and methods are `int`s: their addresses.

use rvm_abi::calls::{Helper, Trap};
use rvm_abi::sites::Reason;
use rvm_classfile::{FieldType, Kind};
use rvm_jit::host::{ClassId, MethodId, Table, TypeTest};
use rvm_jit::intrinsics::{Ordering, Update};
use rvm_jit::masm::{Binary, Condition, Fence, FloatBinary, FloatUnary, Lanes, Scalar, Unary, VectorOp};

use super::Value;
use crate::host::{Boxing, Object, Trust};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A primitive's bits, or null. An `int` is extended by its sign.
    Constant(i64),
    Object(Object),
    /// An object that escape analysis has removed. Only states refer to it.
    Virtual,
    /// A slot of the frame as the code finds it.
    Parameter(u16),
    /// A value for each predecessor.
    Phi,

    /// A divisor is not zero.
    Binary(Binary),
    Unary(Unary),
    FloatBinary(FloatBinary),
    FloatUnary(FloatUnary),
    FusedMultiplyAdd,
    /// Narrows an `int` and widens it again, or from `B32` makes a `long`.
    Extend(Scalar),
    Truncate,
    /// To or from a floating-point kind.
    Convert,
    Reinterpret,
    /// `lcmp` and its relatives, with the result for NaN.
    Compare(i8),
    /// The test's two, the value if it holds, and the value otherwise.
    Select(Test),
    /// An object that is not null.
    ClassOf,
    /// An array that is not null.
    Length,
    /// A class. The result is the word of its metadata at this offset, which never changes.
    Metadata(i32),
    CurrentThread,

    /// The base and the index, as [`Place`] has them.
    Load(Access),
    /// The same, and the value, which fits the type.
    Store(Access),
    /// The base, the offset, any expected value, and the new one.
    Atomic(Update, FieldType),
    Fence(Fence),
    /// An object whose constructor has set its final fields.
    Publish,
    /// Nothing, or a value for each field.
    New(ShapeId),
    /// The length.
    NewArray(ClassId, FieldType),
    Lock,
    Unlock,
    /// The source, its index, the target, its index, and the count. All have been checked.
    CopyElements(FieldType),
    /// An index into the graph's vector loops, which says what the arguments are.
    VectorLoop(u32),
    Call(Target, OnThrow),
    /// Takes the pending exception.
    Exception,

    /// Deoptimises unless the test holds.
    Guard(Test, Reason),
    Poll,
    /// Gives escape analysis a state in which to allocate. Any arguments must be real objects from here on.
    Checkpoint,
    /// Ends a preheader, with the state for checks that are hoisted there.
    LoopEntry,

    // Each of the rest ends a block.
    Jump,
    /// To the first successor if the test holds.
    Branch(Test),
    /// The key. It has an index into the graph's switches, and the last successor is the default.
    Switch(u32),
    /// Follows a call. To the second successor if that threw.
    Catch,
    Return,
    Throw,
    Deoptimise(Reason),
}

impl Op {
    /// Whether its result depends on its arguments alone, and it has no effect.
    pub fn is_pure(self) -> bool {
        use Op::*;
        matches!(
            self,
            Binary(_)
                | Unary(_)
                | FloatBinary(_)
                | FloatUnary(_)
                | FusedMultiplyAdd
                | Extend(_)
                | Truncate
                | Convert
                | Reinterpret
                | Compare(_)
                | Select(_)
                | ClassOf
                | Length
                | Metadata(_)
                | CurrentThread
        )
    }

    /// Whether it may also run where nothing has been checked.
    pub fn is_speculable(self) -> bool {
        match self {
            Self::Binary(Binary::Divide | Binary::Remainder) | Self::ClassOf | Self::Length | Self::Metadata(_) => {
                false
            }
            Self::Select(Test::Instance { if_null: None, .. } | Test::Subtype(_)) => false,
            _ => self.is_pure(),
        }
    }

    /// Whether it may go if nothing uses its result.
    pub fn is_removable(self) -> bool {
        match self {
            Self::Load(access) => {
                access.ordering == Ordering::Plain && !matches!(access.place, Place::Raw | Place::RawBytes)
            }
            Self::Phi | Self::Parameter(_) | Self::New(_) => true,
            _ => self.is_pure(),
        }
    }

    /// Whether the interpreter must not repeat it.
    pub fn has_effect(self) -> bool {
        use Op::*;
        matches!(self, Store(_) | Atomic(..) | Lock | Unlock | CopyElements(_) | VectorLoop(_) | Call(..) | Exception)
    }

    /// Whether it takes every register.
    pub fn is_call(self) -> bool {
        matches!(self, Self::Call(..) | Self::CopyElements(_))
    }

    pub fn ends_block(self) -> bool {
        use Op::*;
        matches!(self, Jump | Branch(_) | Switch(_) | Catch | Return | Throw | Deoptimise(_))
    }

    pub fn is_floating(self) -> bool {
        matches!(self, Self::Constant(_) | Self::Object(_) | Self::Virtual)
    }

    pub fn test(self) -> Option<Test> {
        if let Self::Select(test) | Self::Guard(test, _) | Self::Branch(test) = self { Some(test) } else { None }
    }

    pub fn with_test(self, test: Test) -> Self {
        match self {
            Self::Select(_) => Self::Select(test),
            Self::Guard(_, reason) => Self::Guard(test, reason),
            Self::Branch(_) => Self::Branch(test),
            _ => unreachable!("{self:?} has no test"),
        }
    }
}

/// A question about two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// Of integers or references.
    Compare(Condition),
    Float {
        condition: Condition,
        if_nan: bool,
    },
    /// Whether passing the test is `expected` of the first value. `if_null` is the answer for null, unless the value is
    /// known not to be. The second value is zero.
    Instance {
        test: TypeTest,
        expected: bool,
        if_null: Option<bool>,
    },
    /// Whether the first of two classes being a subtype of the second is as expected.
    Subtype(bool),
    /// Whether the second value may be stored in the first, an array. It is never negated.
    Storable,
}

impl Test {
    pub fn negated(self) -> Self {
        match self {
            Self::Compare(condition) => Self::Compare(condition.negated()),
            Self::Float { condition, if_nan } => Self::Float { condition: condition.negated(), if_nan: !if_nan },
            Self::Instance { test, expected, if_null } => {
                Self::Instance { test, expected: !expected, if_null: if_null.map(|answer| !answer) }
            }
            Self::Subtype(expected) => Self::Subtype(!expected),
            Self::Storable => unreachable!("only a guard has this test"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predicate {
    pub test: Test,
    pub lhs: Value,
    pub rhs: Value,
}

impl Predicate {
    pub fn compare(lhs: Value, condition: Condition, rhs: Value) -> Self {
        Self { test: Test::Compare(condition), lhs, rhs }
    }

    pub fn negated(self) -> Self {
        Self { test: self.test.negated(), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub place: Place,
    pub ty: FieldType,
    pub ordering: Ordering,
}

/// Where an access goes. An argument that it does not need is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Field {
        holder: ClassId,
        offset: u32,
        trust: Trust,
    },
    Static {
        address: u32,
    },
    /// The index is in bounds. `Byte` stands for `Boolean` too.
    Element,
    /// A `char` in a `byte[]`, which only the JDK's logic keeps in bounds.
    Char,
    /// Anywhere: a reference or null, plus a `long`.
    Raw,
    /// As `Raw`, in a `byte[]` or outside the heap.
    RawBytes,
}

impl Access {
    pub fn plain(place: Place, ty: FieldType) -> Self {
        Self { place, ty, ordering: Ordering::Plain }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Direct(MethodId),
    /// A method whose native is a [leaf](crate::host::Host::leaf). It is called in the usual way only if that fails.
    Native {
        method: MethodId,
        takes_objects: bool,
    },
    /// The first argument selects it.
    Table(Table),
    /// An index into the graph's linkers. From here on the arguments go above the frame, not in registers.
    Linked(u32),
    /// The VM links the call and selects the target.
    Selected,
    /// [`Helper::Perform`].
    Perform,
    /// It always throws. The arguments are the details.
    Trap(Trap),
    /// A helper of two arguments that needs no frame.
    Leaf(Helper),
}

/// What follows if a call throws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OnThrow {
    /// No frame has a handler or a lock, so the code returns.
    Unwind,
    Deoptimise,
    /// The next instruction sees to it, or it cannot happen.
    Continue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeId(pub u32);

/// An object of a fixed size: an instance or a short array.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub class: ClassId,
    pub size: u32,
    /// The offset and type of each field or element; `None` if the object must really be allocated.
    pub fields: Option<Vec<(u32, FieldType)>>,
    /// Of an array.
    pub element: Option<FieldType>,
    /// For a box, which may come from a cache and so has no identity of its own.
    pub boxing: Option<Boxing>,
}

impl Shape {
    pub fn fields(&self) -> &[(u32, FieldType)] {
        self.fields.as_deref().unwrap_or_default()
    }
}

/// A loop over whole vectors. Its first two arguments are the index to start at and the one to end before, and at least
/// one vector lies between them. Its result, if any, combines a value over all lanes and iterations.
#[derive(Clone, Debug)]
pub struct VectorLoop {
    pub lanes: Lanes,
    /// Each one's result is named by its position here.
    pub steps: Vec<Lane>,
    pub reduction: Option<(VectorOp, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// An argument in every lane.
    Splat(usize),
    /// The elements of the array in an argument, from the index plus a constant.
    Load {
        array: usize,
        offset: i8,
    },
    Store {
        array: usize,
        offset: i8,
        value: usize,
    },
    Compute(VectorOp, usize, usize),
}

impl VectorLoop {
    /// Both CPUs have this many vector registers to spare, after one for a reduction.
    pub const MOST_REGISTERS: usize = 14;
    /// So many arguments are sure to fit in registers.
    pub const MOST_ARGUMENTS: usize = 9;

    /// By step, the number of its register. They start from zero, and each is reused once its last reader has run.
    pub fn registers(&self) -> Vec<usize> {
        let reads = |step: &Lane, source: usize| match *step {
            Lane::Store { value, .. } => value == source,
            Lane::Compute(_, lhs, rhs) => lhs == source || rhs == source,
            _ => false,
        };
        let mut registers: Vec<usize> = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            // A splat is made before the loop, so it has its register throughout.
            let is_taken_by = |earlier: usize| {
                [step, &self.steps[earlier]].iter().any(|step| matches!(step, Lane::Splat(_)))
                    || self.reduction.is_some_and(|(_, combined)| combined == earlier)
                    || self.steps[index + 1..].iter().any(|later| reads(later, earlier))
            };
            let is_free =
                |register: &usize| !(0..index).any(|earlier| registers[earlier] == *register && is_taken_by(earlier));
            registers.push((0..=index).find(is_free).expect("one more register than steps so far"));
        }
        registers
    }

    pub fn register_count(&self) -> usize {
        self.registers().into_iter().max().map_or(0, |highest| highest + 1)
    }

    pub fn result_kind(&self) -> Option<Kind> {
        self.reduction.map(|_| if self.lanes == Lanes::I64 { Kind::Long } else { Kind::Int })
    }
}
