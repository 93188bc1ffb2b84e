//! The table of Rust natives, and how values pass between a frame and a Rust function.
//!
//! A parameter may be a primitive, a `Handle` (kept up to date across collections), a `Ref` (not kept) or a
//! `ClassRef` (for a `java.lang.Class`). Unless wrapped in `Option`, null throws `NullPointerException`.

use std::sync::LazyLock;

use hashbrown::HashTable;
use rvm_abi::calls::NativeFn;
use rvm_abi::layout::{FrameShape, map};

use crate::heap::{Handle, Ref, RootSlot, Slot};
use crate::memory::spread;
use crate::metadata::{ClassRef, MethodRef, Signature};
use crate::runtime::Throws;
use crate::thread::Thread;

pub struct Native {
    pub class: &'static str,
    pub name: &'static str,
    pub descriptor: &'static str,
    pub has_receiver: bool,
    pub entry: NativeFn,
}

#[linkme::distributed_slice]
pub static NATIVES: [Native];

/// The index of the native that calls a method's C function. Zero means no native, and Rust's follow.
pub const JNI_INDEX: u32 = 1;
const FIRST_INDEX: u32 = 2;

fn table_entry(index: u32) -> *mut NativeFn {
    assert!((index as usize) < map::NATIVES.len() / size_of::<NativeFn>());
    (map::NATIVES.start as *mut NativeFn).wrapping_add(index as usize)
}

/// Fills in the table through which both tiers call natives.
pub fn install() {
    let entries = [crate::jni::call as NativeFn].into_iter().chain(NATIVES.iter().map(|native| native.entry));
    // SAFETY: the table is reserved memory, and no Java code is running yet.
    (JNI_INDEX..).zip(entries).for_each(|(index, entry)| unsafe { table_entry(index).write(entry) });
}

#[inline]
pub fn entry(index: u32) -> NativeFn {
    // SAFETY: a method holds only indices that `install` has filled.
    unsafe { table_entry(index).read() }
}

/// The index of the Rust function that implements or replaces a method.
pub fn find(method: MethodRef) -> Option<u32> {
    static BY_KEY: LazyLock<HashTable<(u16, u16)>> = LazyLock::new(|| {
        let mut table = HashTable::with_capacity(NATIVES.len());
        for (index, native) in (0..).zip(NATIVES) {
            let key = Signature::new(native.name.as_bytes(), native.descriptor.as_bytes()).key;
            table.insert_unique(spread(key.into()), (key, index), |&(key, _)| spread(key.into()));
        }
        table
    });
    let binds = |&(key, index): &(u16, u16)| {
        let native = &NATIVES[usize::from(index)];
        key == method.key
            && [native.class, native.name, native.descriptor].map(str::as_bytes)
                == [method.class.name, method.name(), method.descriptor()]
    };
    let &(_, index) = method.class.trusted.then(|| BY_KEY.find(spread(method.key.into()), binds))??;
    assert_ne!(NATIVES[usize::from(index)].has_receiver, method.is_static(), "the receiver of {method}");
    Some(FIRST_INDEX + u32::from(index))
}

/// The index of a native that serves generated methods, whatever their descriptors.
pub fn find_by_class(class: &str) -> Option<u32> {
    (FIRST_INDEX..).zip(NATIVES).find(|(_, native)| native.class == class).map(|(index, _)| index)
}

pub trait Argument: Sized {
    /// The first letter of the descriptor.
    const TAG: u8;

    /// # Safety
    /// `arguments` must be the first local of the current frame, whose slot `index` holds a value of this type.
    unsafe fn read(thread: &Thread, arguments: usize, index: u16) -> Throws<Self>;
}

pub trait Returned {
    const TAG: u8;
    fn into_slot(self) -> Throws<Slot>;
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
            unsafe fn read(_: &Thread, arguments: usize, index: u16) -> Throws<Self> {
                // SAFETY: the value is in the first bytes of the slot.
                Ok(unsafe { (slot_address(arguments, index) as *const Self).read() })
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
primitives!(i8 = b'B', u16 = b'C', i16 = b'S', i32 = b'I', i64 = b'J', f32 = b'F', f64 = b'D', Option<Ref> = b'L');

impl Argument for bool {
    const TAG: u8 = b'Z';
    #[inline]
    unsafe fn read(thread: &Thread, arguments: usize, index: u16) -> Throws<Self> {
        // SAFETY: a boolean travels as an int.
        unsafe { i32::read(thread, arguments, index) }.map(|value| value != 0)
    }
}

impl Argument for Option<Handle<'_>> {
    const TAG: u8 = b'L';
    #[inline]
    unsafe fn read(_: &Thread, arguments: usize, index: u16) -> Throws<Self> {
        // SAFETY: the collector visits a native frame's reference arguments.
        Ok(Handle::new(unsafe { RootSlot::at(slot_address(arguments, index)) }))
    }
}

impl Argument for Option<ClassRef> {
    const TAG: u8 = b'L';
    #[inline]
    unsafe fn read(thread: &Thread, arguments: usize, index: u16) -> Throws<Self> {
        // SAFETY: the caller vouches for the slot, whose mirror keeps the class loaded.
        unsafe { Option::<Ref>::read(thread, arguments, index) }.map(|mirror| mirror.map(ClassRef::from_mirror))
    }
}

macro_rules! non_null {
    ($($ty:ty),*) => {$(
        impl Argument for $ty {
            const TAG: u8 = b'L';
            #[inline]
            unsafe fn read(thread: &Thread, arguments: usize, index: u16) -> Throws<Self> {
                // SAFETY: the caller vouches for the slot.
                unsafe { Option::<Self>::read(thread, arguments, index) }?.ok_or_else(|| thread.throw_null_pointer())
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
