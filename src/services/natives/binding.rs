//! How values pass between a frame and a Rust function.
//!
//! A parameter may be a primitive, a `Handle` (kept up to date across collections), a `Ref` (not kept) or a
//! `ClassRef` (for a `java.lang.Class`). Unless wrapped in `Option`, null throws `NullPointerException`.

use rvm_abi::calls::{Outcome, Status};
use rvm_abi::layout::FrameShape;

use crate::execution::runtime::{self, Throws};
use crate::objects::heap::{Handle, Ref, RootSlot, Slot};
use crate::objects::metadata::ClassRef;
use crate::objects::thread::Thread;

pub trait Argument: Sized {
    /// The first letter of the descriptor.
    const TAG: u8;

    /// `None` for a null that the type cannot hold.
    ///
    /// # Safety
    /// `arguments` must be the first of a call's arguments, whose slot `index` holds a value of this type.
    unsafe fn read(arguments: usize, index: u16) -> Option<Self>;

    /// # Safety
    /// As for `read`.
    #[inline]
    unsafe fn read_or_throw(thread: &Thread, arguments: usize, index: u16) -> Throws<Self> {
        // SAFETY: the caller vouches for it.
        unsafe { Self::read(arguments, index) }.ok_or_else(|| runtime::throw_null_pointer(thread))
    }
}

pub trait Returned {
    const TAG: u8;
    fn into_slot(self) -> Throws<Slot>;
}

/// What a leaf may return. It cannot throw, as it has no frame.
pub trait LeafResult {
    fn success(self) -> Option<Slot>;
}

macro_rules! leaf_results {
    ($($ty:ty),*) => {$(
        impl LeafResult for $ty {
            #[inline]
            fn success(self) -> Option<Slot> {
                self.into_slot().ok()
            }
        }
    )*};
}
leaf_results!((), bool, i32, i64, f32, f64);

#[inline]
pub fn leaf_outcome(result: Option<Slot>) -> Outcome {
    match result {
        Some(value) => Outcome { value: value.0, status: Status::Returned },
        None => Outcome { value: 0, status: Status::Threw },
    }
}

#[inline]
fn slot_address(arguments: usize, index: u16) -> usize {
    arguments + FrameShape::argument(index) as usize
}

macro_rules! primitives {
    ($($ty:ty = $tag:literal),*) => {$(
        impl Argument for $ty {
            const TAG: u8 = $tag;
            #[inline]
            unsafe fn read(arguments: usize, index: u16) -> Option<Self> {
                // SAFETY: the value is in the first bytes of the slot.
                Some(unsafe { (slot_address(arguments, index) as *const Self).read() })
            }
        }
        impl Returned for $ty {
            const TAG: u8 = $tag;
            #[inline]
            fn into_slot(self) -> Throws<Slot> {
                Ok(Slot::of(self))
            }
        }
    )*};
}
primitives!(i8 = b'B', u16 = b'C', i16 = b'S', i32 = b'I', i64 = b'J', f32 = b'F', f64 = b'D');

impl Argument for Option<Ref> {
    const TAG: u8 = b'L';
    #[inline]
    unsafe fn read(arguments: usize, index: u16) -> Option<Self> {
        // SAFETY: the caller vouches that the slot holds a reference.
        Some(unsafe { RootSlot::at(slot_address(arguments, index)) }.get())
    }
}

impl Argument for bool {
    const TAG: u8 = b'Z';
    #[inline]
    unsafe fn read(arguments: usize, index: u16) -> Option<Self> {
        // SAFETY: a boolean travels as an int.
        unsafe { i32::read(arguments, index) }.map(|value| value != 0)
    }
}

impl Argument for Option<Handle<'_>> {
    const TAG: u8 = b'L';
    #[inline]
    unsafe fn read(arguments: usize, index: u16) -> Option<Self> {
        // SAFETY: the collector visits a native frame's reference arguments.
        Some(Handle::new(unsafe { RootSlot::at(slot_address(arguments, index)) }))
    }
}

impl Argument for Option<ClassRef> {
    const TAG: u8 = b'L';
    #[inline]
    unsafe fn read(arguments: usize, index: u16) -> Option<Self> {
        // SAFETY: the caller vouches for the slot, whose mirror keeps the class loaded.
        unsafe { Option::<Ref>::read(arguments, index) }.map(|mirror| mirror.map(ClassRef::from_mirror))
    }
}

macro_rules! non_null {
    ($($ty:ty),*) => {$(
        impl Argument for $ty {
            const TAG: u8 = b'L';
            #[inline]
            unsafe fn read(arguments: usize, index: u16) -> Option<Self> {
                // SAFETY: the caller vouches for the slot.
                unsafe { Option::<Self>::read(arguments, index) }?
            }
        }
    )*};
}
non_null!(Ref, Handle<'_>, ClassRef);

macro_rules! returned {
    ($($ty:ty = $tag:literal, $convert:expr;)*) => {$(
        impl Returned for $ty {
            const TAG: u8 = $tag;
            #[inline]
            fn into_slot(self) -> Throws<Slot> {
                Ok(Slot::of($convert(self)))
            }
        }
    )*};
}
returned! {
    () = b'V', |()| 0i64;
    bool = b'Z', std::convert::identity;
    Option<Ref> = b'L', std::convert::identity;
    Ref = b'L', Some;
    ClassRef = b'L', |class: ClassRef| Some(class.mirror());
    Option<ClassRef> = b'L', |class: Option<ClassRef>| class.map(|class| class.mirror());
}

impl<T: Returned> Returned for Throws<T> {
    const TAG: u8 = T::TAG;
    #[inline]
    fn into_slot(self) -> Throws<Slot> {
        self?.into_slot()
    }
}
