//! The fields and array elements that hold Java values.
//!
//! Java threads may race on any field, so every access is atomic; a relaxed one is a plain instruction.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering};

use rvm_abi::layout::object::REFERENCE_SHIFT;
use rvm_classfile::FieldType;

use super::stamp::Stamp;
use super::{JavaValue, Ref, Slot, Stored, cards};
use crate::objects::metadata::CellAddress;

/// The address of a field, an array element or a constant cell. Like a `Ref`, it does not survive a
/// collection, unless it is in a pinned object.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    address: NonZeroUsize,
    ty: FieldType,
    stamp: Stamp,
}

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
    /// `address` must be aligned memory that holds a value of this type until the next collection.
    #[inline(always)]
    pub unsafe fn at(address: usize, ty: FieldType) -> Self {
        // SAFETY: no value lives at address zero.
        Self { address: unsafe { NonZeroUsize::new_unchecked(address) }, ty, stamp: Stamp::now() }
    }

    pub fn of_cell(cell: CellAddress) -> Self {
        // SAFETY: a cell holds a reference.
        unsafe { Self::at(cell.address() as usize, FieldType::Reference) }
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.stamp.check(self.address.get());
        self.address.get()
    }

    #[inline(always)]
    pub fn load<T: Stored>(self) -> T {
        self.read(false).get()
    }

    #[inline(always)]
    pub fn store<T: Stored>(self, value: T) {
        self.write(false, value.into());
    }

    /// Reads a value as it would go on the operand stack.
    #[inline(always)]
    pub fn read(self, volatile: bool) -> JavaValue {
        let order = if volatile { Ordering::SeqCst } else { Ordering::Relaxed };
        self.widen(with_atomic!(self, self.ty, |atomic| atomic.load(order).into()))
    }

    /// Writes a value from the operand stack, narrowing it to the type.
    #[inline(always)]
    pub fn write(self, volatile: bool, value: JavaValue) {
        let order = if volatile { Ordering::SeqCst } else { Ordering::Relaxed };
        with_atomic!(self, self.ty, |atomic| atomic.store(self.narrow(value) as _, order));
        self.after_write();
    }

    /// Stores `new` if the place holds `expected`, as a volatile access, and returns what it held.
    #[inline]
    pub fn compare_exchange(self, expected: JavaValue, new: JavaValue) -> JavaValue {
        let (expected, new) = (self.narrow(expected), self.narrow(new));
        let found = with_atomic!(self, self.ty, |atomic| {
            let result = atomic.compare_exchange(expected as _, new as _, Ordering::SeqCst, Ordering::SeqCst);
            result.unwrap_or_else(|found| found).into()
        });
        self.after_write();
        self.widen(found)
    }

    /// Stores a reference without the write barrier: for the collector, which keeps the cards itself.
    #[inline(always)]
    pub fn redirect(self, object: Option<Ref>) {
        let bits = self.narrow(object.into());
        with_atomic!(AtomicU32, self, atomic, atomic.store(bits as u32, Ordering::Relaxed));
    }

    #[inline(always)]
    fn after_write(self) {
        if self.ty == FieldType::Reference {
            cards::mark(self.address());
        }
    }

    #[inline(always)]
    fn widen(self, bits: u64) -> JavaValue {
        let slot = Slot(match self.ty {
            FieldType::Byte | FieldType::Boolean => bits as i8 as u64,
            FieldType::Short => bits as i16 as u64,
            FieldType::Reference => bits << REFERENCE_SHIFT,
            _ => bits,
        });
        // SAFETY: the bits came from a place of this type.
        unsafe { JavaValue::from_slot(self.ty.kind(), slot) }
    }

    #[inline(always)]
    fn narrow(self, value: JavaValue) -> u64 {
        assert!(value.is_reference() == (self.ty == FieldType::Reference), "a reference and a number are confused");
        let Slot(bits) = value.slot();
        match self.ty {
            FieldType::Boolean => bits & 1,
            FieldType::Reference => bits >> REFERENCE_SHIFT,
            _ => bits,
        }
    }
}
