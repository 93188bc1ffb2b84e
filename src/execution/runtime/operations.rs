//! The checks and failures of single instructions, worded as HotSpot words them.

use rvm_abi::layout::FrameShape;

use super::{Thrown, Throws, new_multi_array, throw, throw_known};
use crate::execution::loading::access;
use crate::objects::heap::{Place, Ref};
use crate::objects::jdk::exceptions;
use crate::objects::metadata::ClassRef;
use crate::objects::thread::{FramePointer, Thread};

/// The JDK works out the message later, from the stack trace, if anyone asks.
#[cold]
pub fn throw_null_pointer(thread: &Thread) -> Thrown {
    throw_known(thread, &exceptions::NULL_POINTER, None)
}

#[cold]
pub fn throw_out_of_bounds(thread: &Thread, index: i32, length: usize) -> Thrown {
    throw_known(
        thread,
        &exceptions::ARRAY_INDEX_OUT_OF_BOUNDS,
        Some(&format!("Index {index} out of bounds for length {length}")),
    )
}

#[cold]
pub fn throw_division_by_zero(thread: &Thread) -> Thrown {
    throw_known(thread, &exceptions::ARITHMETIC, Some("/ by zero"))
}

#[cold]
pub fn throw_class_cast(thread: &Thread, class: ClassRef, target: ClassRef) -> Thrown {
    let message = format!("class {class} cannot be cast to class {target} ({})", access::whereabouts(class, target));
    throw_known(thread, &exceptions::CLASS_CAST, Some(&message))
}

#[inline]
pub fn non_null(thread: &Thread, object: Option<Ref>) -> Throws<Ref> {
    object.ok_or_else(|| throw_null_pointer(thread))
}

#[inline]
pub fn check_cast(thread: &Thread, object: Ref, target: ClassRef) -> Throws<()> {
    if object.is_instance_of(target) { Ok(()) } else { Err(throw_class_cast(thread, object.class(), target)) }
}

#[inline]
pub fn checked_element(thread: &Thread, array: Option<Ref>, index: i32) -> Throws<Place> {
    let array = non_null(thread, array)?;
    array.element(index as usize).ok_or_else(|| throw_out_of_bounds(thread, index, array.length()))
}

/// `multianewarray`, whose `rank` lengths are in the slots from `first`.
///
/// # Safety
/// Those slots must be in the frame.
pub unsafe fn new_multi_array_from(
    thread: &Thread,
    class: ClassRef,
    frame: FramePointer,
    first: i32,
    rank: i32,
) -> Throws<Ref> {
    // SAFETY: the caller vouches for it.
    unsafe {
        let lengths: Vec<i32> = (0..rank).map(|index| frame.get(first + index * FrameShape::SLOT)).collect();
        new_multi_array(thread, class, &lengths)
    }
}

/// `aastore`.
#[inline]
pub fn store_element(thread: &Thread, array: Option<Ref>, index: i32, value: Option<Ref>) -> Throws<()> {
    let place = checked_element(thread, array, index)?;
    if let Some((value, element)) = value.zip(array.and_then(|array| array.class().element()))
        && !value.is_instance_of(element)
    {
        throw!(thread, ARRAY_STORE, "{}", value.class());
    }
    place.store(value);
    Ok(())
}
