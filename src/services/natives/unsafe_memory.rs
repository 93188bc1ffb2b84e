//! `Unsafe`'s reads, writes and native memory. An address is a base object, or null, plus an offset.
//!
//! The Java caller vouches for every address, and nothing here reaches a safepoint while it holds one.

use std::ops::ControlFlow;
use std::sync::atomic::{Ordering, fence};

use rvm_classfile::FieldType;
use rvm_macros::native;

use crate::execution::runtime::bulk;
use crate::objects::heap::{self, Place, Ref, Stored};
use crate::objects::thread::Thread;

#[inline]
fn address(base: Option<Ref>, offset: i64) -> *mut u8 {
    base.map_or(0, Ref::address).wrapping_add(offset as usize) as *mut u8
}

#[inline]
fn place(base: Option<Ref>, offset: i64, ty: FieldType) -> Place {
    // SAFETY: `Unsafe` asks its caller for an aligned value in atomic and reference accesses.
    unsafe { Place::at(address(base, offset) as usize, ty) }
}

/// Plain accesses to numbers, which need not be aligned.
macro_rules! unaligned {
    ($($ty:ty: $($get:literal, $put:literal),*;)*) => {$(
        const _: () = {
            #[native($($get),*)]
            fn get(_: &Thread, _this: Option<Ref>, base: Option<Ref>, offset: i64) -> $ty {
                // SAFETY: the Java caller vouches for the address.
                unsafe { address(base, offset).cast::<$ty>().read_unaligned() }
            }

            #[native($($put),*)]
            fn put(_: &Thread, _this: Option<Ref>, base: Option<Ref>, offset: i64, value: $ty) {
                // SAFETY: the Java caller vouches for the address.
                unsafe { address(base, offset).cast::<$ty>().write_unaligned(value) }
            }
        };
    )*};
}

macro_rules! aligned {
    (volatile = $volatile:literal; $($ty:ty: $get:literal, $put:literal;)*) => {$(
        const _: () = {
            #[native($get)]
            fn get(_: &Thread, _this: Option<Ref>, base: Option<Ref>, offset: i64) -> $ty {
                place(base, offset, <$ty>::TYPE).read($volatile).get()
            }

            #[native($put)]
            fn put(_: &Thread, _this: Option<Ref>, base: Option<Ref>, offset: i64, value: $ty) {
                place(base, offset, <$ty>::TYPE).write($volatile, value.into());
            }
        };
    )*};
}

macro_rules! compare_and_set {
    ($($ty:ty: $set:literal, $exchange:literal;)*) => {$(
        const _: () = {
            #[native($exchange)]
            fn exchange(_: &Thread, _this: Option<Ref>, base: Option<Ref>, offset: i64, expected: $ty, new: $ty) -> $ty {
                place(base, offset, <$ty>::TYPE).compare_exchange(expected.into(), new.into()).get()
            }

            #[native($set)]
            fn set(thread: &Thread, this: Option<Ref>, base: Option<Ref>, offset: i64, expected: $ty, new: $ty) -> bool {
                exchange(thread, this, base, offset, expected, new) == expected
            }
        };
    )*};
}

unaligned! {
    i8:
        "jdk/internal/misc/Unsafe.getByte(Ljava/lang/Object;J)B",
        "jdk/internal/misc/Unsafe.putByte(Ljava/lang/Object;JB)V";
    i16:
        "jdk/internal/misc/Unsafe.getShort(Ljava/lang/Object;J)S",
        "jdk/internal/misc/Unsafe.putShort(Ljava/lang/Object;JS)V",
        "jdk/internal/misc/Unsafe.getShortUnaligned(Ljava/lang/Object;J)S",
        "jdk/internal/misc/Unsafe.putShortUnaligned(Ljava/lang/Object;JS)V";
    u16:
        "jdk/internal/misc/Unsafe.getChar(Ljava/lang/Object;J)C",
        "jdk/internal/misc/Unsafe.putChar(Ljava/lang/Object;JC)V",
        "jdk/internal/misc/Unsafe.getCharUnaligned(Ljava/lang/Object;J)C",
        "jdk/internal/misc/Unsafe.putCharUnaligned(Ljava/lang/Object;JC)V";
    i32:
        "jdk/internal/misc/Unsafe.getInt(Ljava/lang/Object;J)I",
        "jdk/internal/misc/Unsafe.putInt(Ljava/lang/Object;JI)V",
        "jdk/internal/misc/Unsafe.getIntUnaligned(Ljava/lang/Object;J)I",
        "jdk/internal/misc/Unsafe.putIntUnaligned(Ljava/lang/Object;JI)V";
    i64:
        "jdk/internal/misc/Unsafe.getLong(Ljava/lang/Object;J)J",
        "jdk/internal/misc/Unsafe.putLong(Ljava/lang/Object;JJ)V",
        "jdk/internal/misc/Unsafe.getLongUnaligned(Ljava/lang/Object;J)J",
        "jdk/internal/misc/Unsafe.putLongUnaligned(Ljava/lang/Object;JJ)V";
    f32:
        "jdk/internal/misc/Unsafe.getFloat(Ljava/lang/Object;J)F",
        "jdk/internal/misc/Unsafe.putFloat(Ljava/lang/Object;JF)V";
    f64:
        "jdk/internal/misc/Unsafe.getDouble(Ljava/lang/Object;J)D",
        "jdk/internal/misc/Unsafe.putDouble(Ljava/lang/Object;JD)V";
}

aligned! {
    volatile = false;
    bool:
        "jdk/internal/misc/Unsafe.getBoolean(Ljava/lang/Object;J)Z",
        "jdk/internal/misc/Unsafe.putBoolean(Ljava/lang/Object;JZ)V";
    Option<Ref>:
        "jdk/internal/misc/Unsafe.getReference(Ljava/lang/Object;J)Ljava/lang/Object;",
        "jdk/internal/misc/Unsafe.putReference(Ljava/lang/Object;JLjava/lang/Object;)V";
}

aligned! {
    volatile = true;
    i8:
        "jdk/internal/misc/Unsafe.getByteVolatile(Ljava/lang/Object;J)B",
        "jdk/internal/misc/Unsafe.putByteVolatile(Ljava/lang/Object;JB)V";
    i16:
        "jdk/internal/misc/Unsafe.getShortVolatile(Ljava/lang/Object;J)S",
        "jdk/internal/misc/Unsafe.putShortVolatile(Ljava/lang/Object;JS)V";
    u16:
        "jdk/internal/misc/Unsafe.getCharVolatile(Ljava/lang/Object;J)C",
        "jdk/internal/misc/Unsafe.putCharVolatile(Ljava/lang/Object;JC)V";
    i32:
        "jdk/internal/misc/Unsafe.getIntVolatile(Ljava/lang/Object;J)I",
        "jdk/internal/misc/Unsafe.putIntVolatile(Ljava/lang/Object;JI)V";
    i64:
        "jdk/internal/misc/Unsafe.getLongVolatile(Ljava/lang/Object;J)J",
        "jdk/internal/misc/Unsafe.putLongVolatile(Ljava/lang/Object;JJ)V";
    f32:
        "jdk/internal/misc/Unsafe.getFloatVolatile(Ljava/lang/Object;J)F",
        "jdk/internal/misc/Unsafe.putFloatVolatile(Ljava/lang/Object;JF)V";
    f64:
        "jdk/internal/misc/Unsafe.getDoubleVolatile(Ljava/lang/Object;J)D",
        "jdk/internal/misc/Unsafe.putDoubleVolatile(Ljava/lang/Object;JD)V";
    bool:
        "jdk/internal/misc/Unsafe.getBooleanVolatile(Ljava/lang/Object;J)Z",
        "jdk/internal/misc/Unsafe.putBooleanVolatile(Ljava/lang/Object;JZ)V";
    Option<Ref>:
        "jdk/internal/misc/Unsafe.getReferenceVolatile(Ljava/lang/Object;J)Ljava/lang/Object;",
        "jdk/internal/misc/Unsafe.putReferenceVolatile(Ljava/lang/Object;JLjava/lang/Object;)V";
}

compare_and_set! {
    i32:
        "jdk/internal/misc/Unsafe.compareAndSetInt(Ljava/lang/Object;JII)Z",
        "jdk/internal/misc/Unsafe.compareAndExchangeInt(Ljava/lang/Object;JII)I";
    i64:
        "jdk/internal/misc/Unsafe.compareAndSetLong(Ljava/lang/Object;JJJ)Z",
        "jdk/internal/misc/Unsafe.compareAndExchangeLong(Ljava/lang/Object;JJJ)J";
    Option<Ref>:
        "jdk/internal/misc/Unsafe.compareAndSetReference(Ljava/lang/Object;JLjava/lang/Object;Ljava/lang/Object;)Z",
        "jdk/internal/misc/Unsafe.compareAndExchangeReference(Ljava/lang/Object;JLjava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
}

#[native("jdk/internal/misc/Unsafe.getUncompressedObject(J)Ljava/lang/Object;")]
fn get_uncompressed_object(_: &Thread, _this: Ref, address: i64) -> Option<Ref> {
    // SAFETY: the Java caller vouches that the word there is the address of an object.
    unsafe { Ref::new(place(None, address, FieldType::Long).load::<i64>() as usize) }
}

#[native("jdk/internal/misc/Unsafe.loadFence()V")]
fn load_fence(_: &Thread, _this: Ref) {
    fence(Ordering::Acquire);
}

#[native("jdk/internal/misc/Unsafe.storeFence()V")]
fn store_fence(_: &Thread, _this: Ref) {
    fence(Ordering::Release);
}

#[native("jdk/internal/misc/Unsafe.fullFence()V")]
fn full_fence(_: &Thread, _this: Ref) {
    fence(Ordering::SeqCst);
}

/// C libraries may free what Java allocated, and the reverse, so these three use the C allocator.
#[native("jdk/internal/misc/Unsafe.allocateMemory0(J)J")]
fn allocate_memory(_: &Thread, _this: Ref, size: i64) -> i64 {
    // SAFETY: any size may be asked for.
    unsafe { libc::malloc(size as usize) as i64 }
}

#[native("jdk/internal/misc/Unsafe.reallocateMemory0(JJ)J")]
fn reallocate_memory(_: &Thread, _this: Ref, block: i64, size: i64) -> i64 {
    // SAFETY: the Java caller vouches for the block.
    unsafe { libc::realloc(block as *mut _, size as usize) as i64 }
}

#[native("jdk/internal/misc/Unsafe.freeMemory0(J)V")]
fn free_memory(_: &Thread, _this: Ref, block: i64) {
    // SAFETY: the Java caller vouches for the block.
    unsafe { libc::free(block as *mut _) }
}

#[native("jdk/internal/misc/Unsafe.setMemory0(Ljava/lang/Object;JJB)V")]
fn set_memory(thread: &Thread, _this: Ref, base: Option<Ref>, offset: i64, size: i64, value: i8) {
    _ = bulk::in_pieces(thread, [base], size as usize, false, |[base], piece| {
        // SAFETY: the Java caller vouches for the range.
        unsafe { address(base, offset).add(piece.start).write_bytes(value as u8, piece.len()) };
        ControlFlow::Continue(())
    });
}

#[native("jdk/internal/misc/Unsafe.copyMemory0(Ljava/lang/Object;JLjava/lang/Object;JJ)V")]
fn copy_memory(thread: &Thread, _this: Ref, source: Option<Ref>, from: i64, target: Option<Ref>, to: i64, size: i64) {
    copy_in_pieces(thread, [(source, from), (target, to)], size, |_| {});
}

/// `finish` is given each piece of the copy.
#[inline]
fn copy_in_pieces(thread: &Thread, ends: [(Option<Ref>, i64); 2], size: i64, finish: impl Fn(*mut [u8])) {
    let [(source, from), (target, to)] = ends;
    let backwards = address(target, to) > address(source, from);
    _ = bulk::in_pieces(thread, [source, target], size as usize, backwards, |[source, target], piece| {
        let [from, to] = [address(source, from), address(target, to)].map(|start| start.wrapping_add(piece.start));
        copy_units(from as usize, to as usize, piece.len());
        finish(std::ptr::slice_from_raw_parts_mut(to, piece.len()));
        ControlFlow::Continue(())
    });
}

#[inline]
fn copy_units(from: usize, to: usize, size: usize) {
    // The method promises to move the largest units to which both addresses and the size are aligned.
    let unit = match (from | to | size).trailing_zeros() {
        0 => FieldType::Byte,
        1 => FieldType::Short,
        2 => FieldType::Int,
        _ => FieldType::Long,
    };
    // SAFETY: the Java caller vouches for both ranges, which are whole, aligned units.
    unsafe { heap::copy::elements(unit, from, to, size) }
}

#[native("jdk/internal/misc/Unsafe.copySwapMemory0(Ljava/lang/Object;JLjava/lang/Object;JJJ)V")]
#[allow(clippy::too_many_arguments, reason = "the JDK's signature")]
fn copy_swap_memory(
    thread: &Thread,
    _this: Ref,
    source: Option<Ref>,
    from: i64,
    target: Option<Ref>,
    to: i64,
    size: i64,
    element_size: i64,
) {
    fn swap<const SIZE: usize>(bytes: &mut [u8]) {
        for element in bytes.as_chunks_mut::<SIZE>().0 {
            element.reverse();
        }
    }
    copy_in_pieces(thread, [(source, from), (target, to)], size, |piece| {
        // SAFETY: the Java caller vouches for the range.
        let copy = unsafe { &mut *piece };
        match element_size {
            2 => swap::<2>(copy),
            4 => swap::<4>(copy),
            _ => swap::<8>(copy),
        }
    });
}
