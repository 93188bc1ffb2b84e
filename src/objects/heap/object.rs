//! A reference to an object, and its header, fields and elements.

use std::hash::{Hash, Hasher};
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::layout::object::{ALIGNMENT, ARRAY_ELEMENTS, ARRAY_LENGTH, CLASS, HEADER_SIZE, STATUS};
use rvm_classfile::FieldType;

use super::stamp::Stamp;
use super::{Place, cards, copy};
use crate::base::memory::Ptr;
use crate::objects::metadata::{ClassRef, Shape};

/// The address of an object, until the next possible collection.
#[derive(Clone, Copy, Debug)]
pub struct Ref {
    address: NonZeroUsize,
    stamp: Stamp,
}

impl PartialEq for Ref {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl Eq for Ref {}

impl Hash for Ref {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address().hash(state);
    }
}

#[inline]
pub fn array_size(element: FieldType, len: usize) -> usize {
    (ARRAY_ELEMENTS + len * element.size()).next_multiple_of(ALIGNMENT)
}

impl Ref {
    /// # Safety
    /// `address` must be zero or an object's.
    #[inline]
    pub unsafe fn new(address: usize) -> Option<Self> {
        NonZeroUsize::new(address).map(|address| Self { address, stamp: Stamp::now() })
    }

    /// # Safety
    /// `address` must be an object's.
    #[inline]
    pub unsafe fn at(address: usize) -> Self {
        debug_assert_ne!(address, 0);
        // SAFETY: no object lives at address zero.
        Self { address: unsafe { NonZeroUsize::new_unchecked(address) }, stamp: Stamp::now() }
    }

    #[inline]
    pub fn address(self) -> usize {
        self.stamp.check(self.address.get());
        self.address.get()
    }

    #[inline]
    pub fn class(self) -> ClassRef {
        // SAFETY: every object starts with the address of its class.
        unsafe { Ptr::at(((self.address() + CLASS) as *const u32).read()) }
    }

    #[inline]
    pub fn is_instance_of(self, class: ClassRef) -> bool {
        self.class().is_subtype_of(class)
    }

    /// The lock bits and identity hash.
    #[inline]
    pub fn status(&self) -> &AtomicU32 {
        // SAFETY: every object has this word, and every access to it is atomic.
        unsafe { &*((self.address() + STATUS) as *const AtomicU32) }
    }

    /// # Safety
    /// The object must have a field of this type at `offset`.
    #[inline(always)]
    pub unsafe fn place(self, offset: u32, ty: FieldType) -> Place {
        // SAFETY: the caller vouches for the field.
        unsafe { Place::at(self.address() + offset as usize, ty) }
    }

    /// The type of the elements, if this is an array.
    #[inline]
    pub fn element_type(self) -> Option<FieldType> {
        if let Shape::Array(element) = self.class().shape { Some(element) } else { None }
    }

    /// The length of an array.
    #[inline]
    pub fn length(self) -> usize {
        assert!(self.class().is_array(), "not an array");
        // SAFETY: it is an array.
        unsafe { self.length_unchecked() }
    }

    /// # Safety
    /// The object must be an array.
    #[inline(always)]
    pub unsafe fn length_unchecked(self) -> usize {
        // SAFETY: an array has its length there.
        unsafe { self.place(ARRAY_LENGTH as u32, FieldType::Int) }.load::<i32>() as u32 as usize
    }

    /// Element `index` of an array, if it is in bounds.
    #[inline]
    pub fn element(self, index: usize) -> Option<Place> {
        let ty = self.element_type().expect("an array");
        // SAFETY: that is the type of its elements.
        unsafe { self.element_as(ty, index) }
    }

    /// As `element`, for a caller that knows the type.
    ///
    /// # Safety
    /// The object must be an array of references if `ty` is, or else of primitives of that size.
    #[inline(always)]
    pub unsafe fn element_as(self, ty: FieldType, index: usize) -> Option<Place> {
        // SAFETY: the caller vouches for the type, and the index is checked.
        unsafe {
            (index < self.length_unchecked())
                .then(|| Place::at(self.address() + ARRAY_ELEMENTS + index * ty.size(), ty))
        }
    }

    #[inline]
    fn reference_element(self, index: usize) -> Place {
        assert!(self.element_type() == Some(FieldType::Reference), "not an array of references");
        // SAFETY: the type was just checked.
        unsafe { self.element_as(FieldType::Reference, index) }.expect("an index in bounds")
    }

    /// Element `index` of an array of references.
    pub fn reference_at(self, index: usize) -> Option<Self> {
        self.reference_element(index).load()
    }

    /// The elements of an array of references, until the next collection.
    pub fn references(self) -> impl ExactSizeIterator<Item = Option<Self>> {
        (0..self.length()).map(move |index| self.reference_at(index))
    }

    /// Stores into an array of references, without checking the value's class.
    pub fn set_reference_at(self, index: usize, value: impl Into<Option<Self>>) {
        self.reference_element(index).store(value.into());
    }

    /// Copies elements between arrays of the same element type, each one whole, without checking the classes of
    /// references. The ranges may overlap.
    #[inline]
    pub fn copy_elements(self, from: Range<usize>, target: Self, to: usize) {
        let ty = self.element_type().expect("an array");
        assert!(target.element_type() == Some(ty) && from.end <= self.length() && to + from.len() <= target.length());
        let start = |array: Self, index: usize| array.address() + ARRAY_ELEMENTS + index * ty.size();
        let (destination, len) = (start(target, to), from.len() * ty.size());
        // SAFETY: both ranges were just checked.
        unsafe { copy::elements(ty, start(self, from.start), destination, len) };
        if ty == FieldType::Reference {
            cards::mark_range(destination..destination + len);
        }
    }

    /// Copies all but the header of an object of the same class and size.
    pub fn copy_from(self, original: Self) {
        let size = original.size();
        assert!(self.class() == original.class() && self.size() == size);
        let body = |object: Self| object.address() + HEADER_SIZE;
        // SAFETY: the objects are the same size, and are whole words. No field or element spans two words.
        unsafe { copy::elements(FieldType::Long, body(original), body(self), size - HEADER_SIZE) };
        cards::mark_range(self.address()..self.address() + size);
    }

    /// The bytes that the object occupies.
    #[inline]
    pub fn size(self) -> usize {
        // SAFETY: that is its class.
        unsafe { self.size_as(self.class()) }
    }

    /// The same, without reading the header of a movable object.
    ///
    /// # Safety
    /// `class` must be the object's.
    #[inline]
    pub unsafe fn size_as(self, class: ClassRef) -> usize {
        match class.shape {
            // SAFETY: it is an array.
            Shape::Array(element) => array_size(element, unsafe { self.length_unchecked() }),
            Shape::Mirror => ClassRef::from_mirror(self).mirror_size as usize,
            _ => class.instance_size as usize,
        }
    }

    /// Visits each strong reference that the object holds within `window`, a range of addresses.
    #[inline(always)]
    pub fn for_each_reference_in(self, window: Range<usize>, mut visit: impl FnMut(Place)) {
        let class = self.class();
        if class.shape == Shape::Array(FieldType::Reference) {
            let first = self.address() + ARRAY_ELEMENTS;
            let elements = first.max(window.start)..(first + self.length() * size_of::<u32>()).min(window.end);
            for address in elements.step_by(size_of::<u32>()) {
                // SAFETY: that is the address of an element.
                visit(unsafe { Place::at(address, FieldType::Reference) });
            }
            return;
        }
        let statics = (class.shape == Shape::Mirror).then(|| ClassRef::from_mirror(self));
        let (mut offsets, mut later) = (&*class.reference_offsets, statics.as_ref());
        // One loop serves both lists, so that `visit` is inlined there only once.
        loop {
            for &offset in offsets {
                // SAFETY: the class lists the offsets of its references.
                let place = unsafe { self.place(offset, FieldType::Reference) };
                if window.contains(&place.address()) {
                    visit(place);
                }
            }
            let Some(mirrored) = later.take() else { return };
            offsets = &mirrored.static_reference_offsets;
        }
    }

    #[inline(always)]
    pub fn for_each_reference(self, visit: impl FnMut(Place)) {
        self.for_each_reference_in(0..usize::MAX, visit);
    }

    /// Makes zeroed memory into an object.
    ///
    /// # Safety
    /// `address` must be zeroed memory of the right size, in a space that the collector scans.
    #[inline]
    pub unsafe fn initialize(address: usize, class: ClassRef, length: Option<usize>) -> Self {
        // SAFETY: the caller provides the memory.
        let object = unsafe {
            (*((address + CLASS) as *const AtomicU32)).store(class.address(), Relaxed);
            Self::at(address)
        };
        if let Some(length) = length {
            // SAFETY: an array has its length there.
            unsafe { object.place(ARRAY_LENGTH as u32, FieldType::Int) }.store(length as i32);
        }
        // No thread may see the reference before the header.
        std::sync::atomic::fence(std::sync::atomic::Ordering::Release);
        object
    }
}
