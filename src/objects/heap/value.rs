//! Java values in Rust: as the raw bits of a frame slot, and with their types.

use rvm_classfile::{FieldType, Kind};

use super::Ref;
use super::stamp::Stamp;

/// The bits of a frame slot. Its type is known only from the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Slot(pub u64);

impl Slot {
    #[inline]
    pub fn of<T: Stored>(value: T) -> Self {
        value.to_slot()
    }

    #[inline]
    pub fn get<T: Primitive>(self) -> T {
        // SAFETY: a primitive is no reference.
        unsafe { T::from_slot(self) }
    }
}

/// A value with its kind. If it is a reference, it is as short-lived as a [`Ref`].
#[derive(Clone, Copy)]
pub struct JavaValue {
    kind: Kind,
    slot: Slot,
    stamp: Stamp,
}

impl JavaValue {
    /// # Safety
    /// If the kind is `Reference`, the slot must hold one.
    #[inline(always)]
    pub unsafe fn from_slot(kind: Kind, slot: Slot) -> Self {
        Self { kind, slot, stamp: Stamp::now() }
    }

    /// A number of any kind, from its bits.
    #[inline]
    pub fn number(kind: Kind, slot: Slot) -> Self {
        assert_ne!(kind, Kind::Reference);
        Self { kind, slot, stamp: Stamp::now() }
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        self.kind
    }

    #[inline(always)]
    pub fn is_reference(self) -> bool {
        self.kind == Kind::Reference
    }

    #[inline(always)]
    pub fn slot(self) -> Slot {
        if self.is_reference() {
            self.stamp.check(self.slot.0 as usize);
        }
        self.slot
    }

    #[inline(always)]
    pub fn get<T: Stored>(self) -> T {
        assert!(self.is_reference() == (T::TYPE == FieldType::Reference), "a reference and a number are confused");
        // SAFETY: it is read as a reference only if it is one.
        unsafe { T::from_slot(self.slot()) }
    }
}

impl<T: Stored> From<T> for JavaValue {
    fn from(value: T) -> Self {
        Self { kind: T::TYPE.kind(), slot: value.to_slot(), stamp: Stamp::now() }
    }
}

impl From<Ref> for JavaValue {
    fn from(object: Ref) -> Self {
        Some(object).into()
    }
}

/// A Rust type that stands for a Java field type.
pub trait Stored: Copy {
    const TYPE: FieldType;
    fn to_slot(self) -> Slot;

    /// # Safety
    /// If the type is a reference, the slot must hold one.
    unsafe fn from_slot(slot: Slot) -> Self;
}

/// A stored type of which any bit pattern is a value, so that an array of it can be seen as a slice.
pub trait Primitive: Stored {}

macro_rules! primitives {
    ($($rust:ty: $java:ident, $to_bits:expr, $from_bits:expr;)*) => {$(
        impl Stored for $rust {
            const TYPE: FieldType = FieldType::$java;
            #[inline]
            fn to_slot(self) -> Slot {
                Slot($to_bits(self))
            }
            #[inline]
            unsafe fn from_slot(slot: Slot) -> Self {
                $from_bits(slot.0)
            }
        }
        impl Primitive for $rust {}
    )*};
}

primitives! {
    i8: Byte, |value| value as u64, |bits| bits as i8;
    u8: Byte, |value| value as i8 as u64, |bits| bits as u8;
    u16: Char, u64::from, |bits| bits as u16;
    i16: Short, |value| value as u64, |bits| bits as i16;
    i32: Int, |value| u64::from(value as u32), |bits| bits as i32;
    i64: Long, |value| value as u64, |bits| bits as i64;
    f32: Float, |value: f32| u64::from(value.to_bits()), |bits| f32::from_bits(bits as u32);
    f64: Double, f64::to_bits, f64::from_bits;
}

impl Stored for bool {
    const TYPE: FieldType = FieldType::Boolean;
    fn to_slot(self) -> Slot {
        Slot(self.into())
    }
    unsafe fn from_slot(slot: Slot) -> Self {
        slot.0 as u8 != 0
    }
}

impl Stored for Option<Ref> {
    const TYPE: FieldType = FieldType::Reference;
    #[inline]
    fn to_slot(self) -> Slot {
        Slot(self.map_or(0, Ref::address) as u64)
    }
    #[inline]
    unsafe fn from_slot(slot: Slot) -> Self {
        // SAFETY: the caller vouches for the slot.
        unsafe { Ref::new(slot.0 as usize) }
    }
}
