//! The elements of a primitive array, as a slice.
//!
//! Java threads may race with the borrower, as they may with each other. That can change the values that it sees, but
//! any bits are a valid element and the length is fixed.

use std::ops::{Deref, DerefMut, Range};
use std::ptr::NonNull;

use rvm_abi::layout::object::ARRAY_ELEMENTS;
use rvm_classfile::FieldType;

use super::stamp::Stamp;
use super::{Primitive, Ref};

/// It must be dropped before the next possible collection.
pub struct Elements<T> {
    slice: NonNull<[T]>,
    stamp: Stamp,
}

pub struct ElementsMut<T>(Elements<T>);

impl Ref {
    #[inline]
    pub fn elements<T: Primitive>(self) -> Elements<T> {
        let element = self.element_type().filter(|ty| *ty != FieldType::Reference && ty.size() == size_of::<T>());
        assert!(element.is_some(), "not an array of {:?}", T::TYPE);
        let first = NonNull::new((self.address() + ARRAY_ELEMENTS) as *mut T).expect("an object is not at zero");
        Elements { slice: NonNull::slice_from_raw_parts(first, self.length()), stamp: Stamp::now() }
    }

    /// The UTF-16 in a `char[]`, or in a string's `byte[]`.
    #[inline]
    pub fn code_units(self) -> Elements<u16> {
        if self.element_type() != Some(FieldType::Byte) {
            return self.elements();
        }
        // Elements start aligned, so only an odd last byte is left out.
        let bytes = self.elements::<u8>();
        Elements { slice: NonNull::slice_from_raw_parts(bytes.slice.cast(), bytes.len() / 2), stamp: bytes.stamp }
    }

    /// Overwrites the elements from index `start`.
    #[inline]
    pub fn write_elements<T: Primitive>(self, start: usize, values: &[T]) {
        let target = self.elements::<T>();
        assert!(start <= target.len() && values.len() <= target.len() - start, "elements out of bounds");
        // SAFETY: the range was just checked, and `copy` allows `values` to overlap it.
        unsafe { std::ptr::copy(values.as_ptr(), target.slice.cast::<T>().as_ptr().add(start), values.len()) };
    }
}

impl<T> Elements<T> {
    /// `None` if the range is out of bounds.
    #[inline]
    pub fn region(&self, range: Range<usize>) -> Option<Self> {
        let len = self.get(range.clone())?.len();
        // SAFETY: the range was just checked.
        let first = unsafe { self.slice.cast::<T>().add(range.start) };
        Some(Self { slice: NonNull::slice_from_raw_parts(first, len), stamp: self.stamp })
    }

    /// # Safety
    /// This thread must not otherwise read or write these elements while the result lives.
    #[inline]
    pub unsafe fn into_mut(self) -> ElementsMut<T> {
        ElementsMut(self)
    }
}

impl<T> Deref for Elements<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.stamp.check(self.slice.addr().get());
        // SAFETY: the array holds that many values of that size, and has not moved.
        unsafe { self.slice.as_ref() }
    }
}

/// This catches a slice that was borrowed before a possible collection and is still in scope after it.
impl<T> Drop for Elements<T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.stamp.check(self.slice.addr().get());
    }
}

impl<T> Deref for ElementsMut<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for ElementsMut<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        self.0.stamp.check(self.0.slice.addr().get());
        // SAFETY: whoever called `into_mut` vouched that this is the only borrow.
        unsafe { self.0.slice.as_mut() }
    }
}
