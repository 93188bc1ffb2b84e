//! What is known of a value: a range of integers, or a reference's class.

use rvm_classfile::{FieldType, Kind};
use rvm_jit::host::ClassId;

/// A reference counts as an integer that is zero if it is null, and otherwise positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub low: i64,
    pub high: i64,
    /// Unless it is null, a reference is an instance of this.
    pub class: Option<ClassId>,
    /// And not of a subclass.
    pub exact: bool,
}

impl Stamp {
    pub const LENGTH: Self = Self::range(0, i32::MAX as i64);
    pub const NON_NULL: Self = Self::range(1, i64::MAX);

    pub const fn range(low: i64, high: i64) -> Self {
        Self { low, high, class: None, exact: false }
    }

    pub fn any(kind: Option<Kind>) -> Self {
        match kind {
            Some(Kind::Int) => Self::range(i32::MIN.into(), i32::MAX.into()),
            Some(Kind::Reference) => Self::range(0, i64::MAX),
            _ => Self::range(i64::MIN, i64::MAX),
        }
    }

    pub fn of_type(ty: FieldType) -> Self {
        match ty {
            FieldType::Boolean => Self::range(0, 1),
            FieldType::Byte => Self::range(i8::MIN.into(), i8::MAX.into()),
            FieldType::Char => Self::range(0, u16::MAX.into()),
            FieldType::Short => Self::range(i16::MIN.into(), i16::MAX.into()),
            _ => Self::any(Some(ty.kind())),
        }
    }

    pub fn instance_of(class: ClassId) -> Self {
        Self { class: Some(class), exact: true, ..Self::NON_NULL }
    }

    /// The range of a result, or any value if the operation may have wrapped.
    pub fn unless_wrapped(kind: Kind, low: i128, high: i128) -> Self {
        let any = Self::any(Some(kind));
        if low < any.low.into() || high > any.high.into() { any } else { Self::range(low as i64, high as i64) }
    }

    pub fn is_non_null(self) -> bool {
        self.low > 0
    }

    pub fn is_null(self) -> bool {
        self.high == 0
    }

    pub fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn exact_class(self) -> Option<ClassId> {
        self.class.filter(|_| self.exact)
    }

    /// Code that contradicts itself cannot run, and learns nothing.
    pub fn clamped(self, low: i64, high: i64) -> Self {
        let (low, high) = (self.low.max(low), self.high.min(high));
        if low <= high { Self { low, high, ..self } } else { self }
    }
}
