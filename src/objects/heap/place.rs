//! Java values, and the fields and array elements that hold them.
//!
//! Java threads may race on any field, so every access is atomic; a relaxed one is a plain instruction.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering};

use rvm_classfile::{FieldType, Kind};

use super::{Ref, cards};
use crate::objects::metadata::CellAddress;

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
    pub fn get<T: Stored>(self) -> T {
        T::from_slot(self)
    }
}

/// A value with its type, as an argument of a call into Java.
#[derive(Clone, Copy)]
pub struct Value {
    pub kind: Kind,
    pub slot: Slot,
}

impl<T: Stored> From<T> for Value {
    fn from(value: T) -> Self {
        Self { kind: T::TYPE.kind(), slot: value.to_slot() }
    }
}

impl From<Ref> for Value {
    fn from(object: Ref) -> Self {
        Some(object).into()
    }
}

/// A Rust type that stands for a Java field type.
pub trait Stored: Copy {
    const TYPE: FieldType;
    fn to_slot(self) -> Slot;
    fn from_slot(slot: Slot) -> Self;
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
            fn from_slot(slot: Slot) -> Self {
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
    fn from_slot(slot: Slot) -> Self {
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
    fn from_slot(slot: Slot) -> Self {
        // SAFETY: verified code reads a slot as a reference only if it holds one.
        unsafe { Ref::new(slot.0 as usize) }
    }
}

/// The address of a field, an array element or a constant cell. Like a `Ref`, it does not survive a
/// collection, unless it is in a pinned object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place(NonZeroUsize);

/// Runs `$body` with `$atomic` bound to the place as an atomic of the type's width.
macro_rules! with_atomic {
    ($place:expr, $ty:expr, |$atomic:ident| $body:expr) => {
        match $ty.size() {
            1 => with_atomic!(AtomicU8, $place, $atomic, $body),
            2 => with_atomic!(AtomicU16, $place, $atomic, $body),
            4 => with_atomic!(AtomicU32, $place, $atomic, $body),
            _ => with_atomic!(AtomicU64, $place, $atomic, $body),
        }
    };
    ($width:ty, $place:expr, $atomic:ident, $body:expr) => {{
        // SAFETY: whoever made the place vouched that it holds a value of this type.
        let $atomic = unsafe { &*($place.address() as *const $width) };
        $body
    }};
}

#[allow(clippy::useless_conversion, clippy::unnecessary_cast, reason = "one body serves every width")]
impl Place {
    /// # Safety
    /// `address` must be aligned memory holding a value of the type with which the place will be used.
    #[inline]
    pub unsafe fn at(address: usize) -> Self {
        // SAFETY: no value lives at address zero.
        Self(unsafe { NonZeroUsize::new_unchecked(address) })
    }

    pub fn of_cell(cell: CellAddress) -> Self {
        // SAFETY: a cell holds a reference.
        unsafe { Self::at(cell.address() as usize) }
    }

    #[inline]
    pub fn address(self) -> usize {
        self.0.get()
    }

    #[inline]
    pub fn load<T: Stored>(self) -> T {
        self.read(T::TYPE, false).get()
    }

    #[inline]
    pub fn store<T: Stored>(self, value: T) {
        self.write(T::TYPE, false, value.to_slot());
    }

    /// Reads a value as it would go on the operand stack.
    #[inline(always)]
    pub fn read(self, ty: FieldType, volatile: bool) -> Slot {
        let order = if volatile { Ordering::SeqCst } else { Ordering::Relaxed };
        widen(ty, with_atomic!(self, ty, |atomic| atomic.load(order).into()))
    }

    /// Writes a value from the operand stack, narrowing it to the type.
    #[inline(always)]
    pub fn write(self, ty: FieldType, volatile: bool, value: Slot) {
        let order = if volatile { Ordering::SeqCst } else { Ordering::Relaxed };
        with_atomic!(self, ty, |atomic| atomic.store(narrow(ty, value) as _, order));
        self.after_write(ty);
    }

    /// Stores `new` if the place holds `expected`, as a volatile access, and returns what it held.
    #[inline]
    pub fn compare_exchange(self, ty: FieldType, expected: Slot, new: Slot) -> Slot {
        let (expected, new) = (narrow(ty, expected), narrow(ty, new));
        let witness = with_atomic!(self, ty, |atomic| {
            let result = atomic.compare_exchange(expected as _, new as _, Ordering::SeqCst, Ordering::SeqCst);
            result.unwrap_or_else(|witness| witness).into()
        });
        self.after_write(ty);
        widen(ty, witness)
    }

    /// Stores a reference without the write barrier: for the collector, which keeps the cards itself.
    #[inline]
    pub fn redirect(self, object: Option<Ref>) {
        let bits = narrow(FieldType::Reference, object.to_slot());
        with_atomic!(AtomicU32, self, atomic, atomic.store(bits as u32, Ordering::Relaxed));
    }

    #[inline(always)]
    fn after_write(self, ty: FieldType) {
        if ty == FieldType::Reference {
            cards::mark(self.address());
        }
    }
}

#[inline(always)]
fn widen(ty: FieldType, bits: u64) -> Slot {
    Slot(match ty {
        FieldType::Byte | FieldType::Boolean => bits as i8 as u64,
        FieldType::Short => bits as i16 as u64,
        FieldType::Reference => bits << rvm_abi::layout::object::REFERENCE_SHIFT,
        _ => bits,
    })
}

#[inline(always)]
fn narrow(ty: FieldType, value: Slot) -> u64 {
    match ty {
        FieldType::Boolean => value.0 & 1,
        FieldType::Reference => value.0 >> rvm_abi::layout::object::REFERENCE_SHIFT,
        _ => value.0,
    }
}
