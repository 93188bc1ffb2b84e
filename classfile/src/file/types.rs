//! The types of stored values, and the coarser kinds that instructions compute with (JVMS §2.11.1).

/// The type of a field or an array element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum FieldType {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Reference,
}

impl FieldType {
    pub const ALL: [FieldType; 9] = {
        use FieldType::*;
        [Boolean, Byte, Char, Short, Int, Long, Float, Double, Reference]
    };

    /// The type that `descriptor` begins with; `None` for `V`.
    #[inline]
    pub fn of(descriptor: &[u8]) -> Option<FieldType> {
        Some(match descriptor.first()? {
            b'Z' => Self::Boolean,
            b'B' => Self::Byte,
            b'C' => Self::Char,
            b'S' => Self::Short,
            b'I' => Self::Int,
            b'J' => Self::Long,
            b'F' => Self::Float,
            b'D' => Self::Double,
            b'L' | b'[' => Self::Reference,
            _ => return None,
        })
    }

    /// Bytes taken in an object or an array.
    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Self::Boolean | Self::Byte => 1,
            Self::Char | Self::Short => 2,
            Self::Int | Self::Float | Self::Reference => 4,
            Self::Long | Self::Double => 8,
        }
    }

    #[inline]
    pub const fn kind(self) -> Kind {
        match self {
            Self::Boolean | Self::Byte | Self::Char | Self::Short | Self::Int => Kind::Int,
            Self::Long => Kind::Long,
            Self::Float => Kind::Float,
            Self::Double => Kind::Double,
            Self::Reference => Kind::Reference,
        }
    }

    /// The name of a primitive type in Java source, or `object`.
    pub const fn name(self) -> &'static str {
        ["boolean", "byte", "char", "short", "int", "long", "float", "double", "object"][self as usize]
    }
}

/// The type of a local variable or an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Reference,
}

impl Kind {
    pub const ALL: [Kind; 5] = [Self::Int, Self::Long, Self::Float, Self::Double, Self::Reference];

    /// The kind that `descriptor` begins with; `None` for `V`.
    #[inline]
    pub fn of(descriptor: &[u8]) -> Option<Kind> {
        FieldType::of(descriptor).map(FieldType::kind)
    }

    #[inline]
    pub const fn slots(self) -> u16 {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }
}
