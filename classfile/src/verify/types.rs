//! Verification types (JVMS §4.10.1.2), packed so that frames copy and compare as plain words.

use crate::{FieldType, Kind};

/// Array dimensions in the top byte, over an element: a constant below, an offset in the code, or a class number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Type(u32);

const UNINITIALIZED: u32 = 0x1_0000;
const RETURN_ADDRESS: u32 = 0x2_0000;
const FIRST_CLASS: u32 = 0x3_0000;
const DIMENSION: u32 = 1 << 24;

/// The classes that the rules mention, in the order of their numbers.
pub(super) const KNOWN_CLASSES: [&[u8]; 8] = [
    b"java/lang/Object",
    b"java/lang/Cloneable",
    b"java/io/Serializable",
    b"java/lang/Throwable",
    b"java/lang/String",
    b"java/lang/Class",
    b"java/lang/invoke/MethodHandle",
    b"java/lang/invoke/MethodType",
];

impl Type {
    pub const INT: Type = Type::primitive(FieldType::Int);
    pub const LONG: Type = Type::primitive(FieldType::Long);
    pub const FLOAT: Type = Type::primitive(FieldType::Float);
    pub const DOUBLE: Type = Type::primitive(FieldType::Double);
    /// An unusable slot.
    pub const TOP: Type = Type(0x10);
    /// The second slot of a `long` or a `double`.
    pub const HALF: Type = Type(0x11);
    pub const NULL: Type = Type(0x12);
    pub const UNINITIALIZED_THIS: Type = Type(UNINITIALIZED - 1);
    pub const OBJECT: Type = Type::class(0);
    pub const CLONEABLE: Type = Type::class(1);
    pub const SERIALIZABLE: Type = Type::class(2);
    pub const THROWABLE: Type = Type::class(3);
    pub const STRING: Type = Type::class(4);
    pub const CLASS: Type = Type::class(5);
    pub const METHOD_HANDLE: Type = Type::class(6);
    pub const METHOD_TYPE: Type = Type::class(7);

    /// Types narrower than `int` occur only as array elements.
    pub const fn primitive(element: FieldType) -> Type {
        Type(element as u32)
    }

    pub const fn class(number: usize) -> Type {
        Type(FIRST_CLASS + number as u32)
    }

    /// The object made by the `new` at `bci`, before its constructor has run.
    pub const fn uninitialized(bci: u16) -> Type {
        Type(UNINITIALIZED + bci as u32)
    }

    /// The address pushed by a call of the subroutine at `entry`.
    pub const fn return_address(entry: u16) -> Type {
        Type(RETURN_ADDRESS + entry as u32)
    }

    /// The widest type of `kind`.
    #[inline]
    pub const fn of(kind: Kind) -> Type {
        [Type::INT, Type::LONG, Type::FLOAT, Type::DOUBLE, Type::OBJECT][kind as usize]
    }

    pub const fn dimensions(self) -> u8 {
        (self.0 / DIMENSION) as u8
    }

    /// The same element under another number of dimensions.
    pub const fn with_dimensions(self, dimensions: u8) -> Type {
        Type(self.0 % DIMENSION + dimensions as u32 * DIMENSION)
    }

    pub const fn element(self) -> Type {
        self.with_dimensions(0)
    }

    pub fn component(self) -> Option<Type> {
        self.0.checked_sub(DIMENSION).map(Type)
    }

    pub const fn is_array(self) -> bool {
        self.0 >= DIMENSION
    }

    pub const fn is_wide(self) -> bool {
        matches!(self, Type::LONG | Type::DOUBLE)
    }

    /// Whether this is null, a class or an array.
    pub const fn is_object(self) -> bool {
        self.0 >= FIRST_CLASS || matches!(self, Type::NULL)
    }

    pub const fn is_uninitialized(self) -> bool {
        self.0 >= Type::UNINITIALIZED_THIS.0 && self.0 < RETURN_ADDRESS
    }

    /// Whether this is one of the two interfaces that arrays implement.
    pub const fn is_array_interface(self) -> bool {
        matches!(self, Type::CLONEABLE | Type::SERIALIZABLE)
    }

    pub fn class_number(self) -> Option<usize> {
        (FIRST_CLASS..DIMENSION).contains(&self.0).then(|| (self.0 - FIRST_CLASS) as usize)
    }

    /// The offset of the `new` that made an uninitialised object.
    pub fn allocation(self) -> Option<u16> {
        self.0.wrapping_sub(UNINITIALIZED).try_into().ok()
    }

    /// The entry of the subroutine that a return address belongs to.
    pub fn subroutine(self) -> Option<u16> {
        self.0.wrapping_sub(RETURN_ADDRESS).try_into().ok()
    }

    /// Adds the one or two slots of a value to `slots`.
    #[inline]
    pub fn append_to(self, slots: &mut Vec<Type>) {
        slots.push(self);
        if self.is_wide() {
            slots.push(Type::HALF);
        }
    }

    /// What a message calls a type that is neither a class nor an array.
    pub fn title(self) -> &'static str {
        use FieldType::*;
        match self {
            Type::TOP => "top",
            Type::HALF => "half of a long or double",
            Type::NULL => "null",
            Type::UNINITIALIZED_THIS => "uninitializedThis",
            _ if self.is_uninitialized() => "uninitialized",
            _ => [Boolean, Byte, Char, Short, Int, Long, Float, Double]
                .get(self.0 as usize)
                .map_or("returnAddress", |primitive| primitive.name()),
        }
    }
}

/// The types in a frame. Locals past the end of `locals` are [`Type::TOP`].
#[derive(Clone, Default)]
pub(super) struct Frame {
    pub locals: Vec<Type>,
    pub stack: Vec<Type>,
    /// Whether a constructor has yet to call another.
    pub this_uninitialized: bool,
}
