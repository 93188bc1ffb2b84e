//! Loops of the JDK that run faster as Rust, which can use vector instructions and wide multiplication.
//!
//! Each replaces an internal method whose callers have checked its arguments. They are checked again, since a race
//! in Java code must end in an exception and never in a wild access.

mod base64;
mod big_integer;
mod checksums;
mod ciphers;
mod digests;
mod math;
mod pacer;
mod recoding;
mod search;
mod shifts;
mod strict_math;
mod strings;
mod wide;

use super::binding::{LeafResult, Returned};
use crate::execution::runtime::{self, Thrown, Throws};
use crate::objects::heap::{Elements, Primitive, Ref, Slot};
use crate::objects::jdk::exceptions;
use crate::objects::thread::Thread;

/// Throwing can collect garbage, so it waits until the native has dropped its `Elements`.
enum Refusal {
    BadRange {
        start: i32,
        length: i32,
        size: u32,
    },
    /// Only from a leaf, which is then called again.
    NeedsFrame,
}

type Checked<T> = Result<T, Refusal>;

impl<T: Returned> Returned for Checked<T> {
    const TAG: u8 = T::TAG;

    #[inline]
    fn into_slot(self) -> Throws<Slot> {
        self.map_err(refuse)?.into_slot()
    }
}

impl<T: LeafResult> LeafResult for Checked<T> {
    #[inline]
    fn success(self) -> Option<Slot> {
        self.ok()?.success()
    }
}

impl From<Refusal> for Thrown {
    fn from(refusal: Refusal) -> Self {
        refuse(refusal)
    }
}

#[cold]
fn refuse(refusal: Refusal) -> Thrown {
    let Refusal::BadRange { start, length, size } = refusal else { unreachable!("the native has a frame") };
    let message = format!("Range [{start}, {start} + {length}) out of bounds for length {size}");
    let thread = Thread::current().expect("a native runs on a Java thread");
    runtime::throw_known(thread, &exceptions::ARRAY_INDEX_OUT_OF_BOUNDS, Some(&message))
}

/// `length` elements from `start`.
#[inline]
fn part<T>(elements: Elements<T>, start: i32, length: i32) -> Checked<Elements<T>> {
    let first = start as u32 as usize;
    elements.region(first..first + length as u32 as usize).ok_or(Refusal::BadRange {
        start,
        length,
        size: elements.len() as u32,
    })
}

/// `length` elements of an array, from `start`.
#[inline]
fn slice<T: Primitive>(array: Ref, start: i32, length: i32) -> Checked<Elements<T>> {
    part(array.elements(), start, length)
}

/// Memory at an address that Java code has worked out.
///
/// # Safety
/// The memory must be readable, and the slice must be dropped before the next possible collection.
unsafe fn raw_bytes<'a>(base: Option<Ref>, offset: i64, length: usize) -> &'a [u8] {
    let address = base.map_or(0, Ref::address).wrapping_add(offset as usize);
    // SAFETY: the caller vouches for it.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(address as *const u8, length) } }
}
