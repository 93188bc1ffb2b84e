//! Loops of the JDK that run faster as Rust, which can use vector instructions and wide multiplication.
//!
//! Each replaces an internal method whose callers have checked its arguments. They are checked again, since a race
//! in Java code must end in an exception and never in a wild access.

mod big_integer;
mod checksums;
mod digests;
mod math;
mod search;
mod strings;

use crate::execution::runtime::{self, Throws};
use crate::objects::heap::{Primitive, Ref};
use crate::objects::jdk::exceptions;
use crate::objects::thread::Thread;

/// `length` elements from `start`.
#[inline]
fn part<'a, T>(thread: &Thread, elements: &'a mut [T], start: i32, length: i32) -> Throws<&'a mut [T]> {
    let (start, size) = (start as u32 as usize, elements.len());
    let found = elements.get_mut(start..start + length as u32 as usize);
    found.ok_or_else(|| refuse_range(thread, start as i32, length, size))
}

#[cold]
fn refuse_range(thread: &Thread, start: i32, length: i32, size: usize) -> crate::execution::runtime::Thrown {
    let message = format!("Range [{start}, {start} + {length}) out of bounds for length {size}");
    runtime::throw_known(thread, &exceptions::ARRAY_INDEX_OUT_OF_BOUNDS, Some(&message))
}

/// `length` elements of an array, from `start`, until the next collection.
#[inline]
fn slice<'a, T: Primitive + 'a>(thread: &Thread, array: Ref, start: i32, length: i32) -> Throws<&'a mut [T]> {
    part(thread, array.elements(), start, length)
}

/// Memory that Java code vouches for, until the next collection if `base` is not null.
fn raw_bytes<'a>(base: Option<Ref>, offset: i64, length: usize) -> &'a [u8] {
    let address = base.map_or(0, Ref::address).wrapping_add(offset as usize);
    // SAFETY: only the JDK calls the methods that take addresses, and it checks their ranges.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(address as *const u8, length) } }
}
