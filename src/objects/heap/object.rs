//! A reference to an object, and its header, fields and elements.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::layout::object::{ALIGNMENT, ARRAY_ELEMENTS, ARRAY_LENGTH, CLASS, HEADER_SIZE, STATUS};
use rvm_classfile::FieldType;

use super::{Place, Primitive, cards, copy};
use crate::base::memory::Ptr;
use crate::objects::metadata::{ClassRef, Shape};

/// The address of an object, until the next collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Ref(NonZeroUsize);

#[inline]
pub fn array_size(element: FieldType, len: usize) -> usize {
    (ARRAY_ELEMENTS + len * element.size()).next_multiple_of(ALIGNMENT)
}

impl Ref {
    /// # Safety
    /// `address` must be zero or an object's.
    #[inline]
    pub unsafe fn new(address: usize) -> Option<Self> {
        NonZeroUsize::new(address).map(Self)
    }

    /// # Safety
    /// `address` must be an object's.
    #[inline]
    pub unsafe fn at(address: usize) -> Self {
        debug_assert_ne!(address, 0);
        // SAFETY: no object lives at address zero.
        Self(unsafe { NonZeroUsize::new_unchecked(address) })
    }

    #[inline]
    pub fn address(self) -> usize {
        self.0.get()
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

    /// The field at `offset`, which must come from the metadata of the object's class.
    #[inline]
    pub fn place(self, offset: u32) -> Place {
        // SAFETY: the offset lies in the object.
        unsafe { Place::at(self.address() + offset as usize) }
    }

    /// The type of the elements, if this is an array.
    #[inline]
    pub fn element_type(self) -> Option<FieldType> {
        if let Shape::Array(element) = self.class().shape { Some(element) } else { None }
    }

    /// The length of an array.
    #[inline]
    pub fn length(self) -> usize {
        self.place(ARRAY_LENGTH as u32).load::<i32>() as u32 as usize
    }

    /// Element `index` of an array whose elements are the size of `ty`, if it is in bounds.
    #[inline]
    pub fn element(self, ty: FieldType, index: usize) -> Option<Place> {
        // SAFETY: the index is in bounds.
        (index < self.length()).then(|| unsafe { Place::at(self.address() + ARRAY_ELEMENTS + index * ty.size()) })
    }

    /// Element `index` of an array of references.
    pub fn reference_at(self, index: usize) -> Option<Self> {
        self.element(FieldType::Reference, index).expect("an index in bounds").load()
    }

    /// The elements of an array of references, until the next collection.
    pub fn references(self) -> impl ExactSizeIterator<Item = Option<Self>> {
        (0..self.length()).map(move |index| self.reference_at(index))
    }

    /// Stores into an array of references, without checking the value's class.
    pub fn set_reference_at(self, index: usize, value: impl Into<Option<Self>>) {
        self.element(FieldType::Reference, index).expect("an index in bounds").store(value.into());
    }

    /// The elements of a primitive array, until the next collection. Java code may race with the borrower.
    #[inline]
    pub fn elements<'a, T: Primitive>(self) -> &'a mut [T] {
        let element = self.element_type().filter(|ty| *ty != FieldType::Reference && ty.size() == size_of::<T>());
        assert!(element.is_some(), "not an array of {:?}", T::TYPE);
        // SAFETY: the array holds that many values of that size, and any bits are a `T`.
        unsafe { std::slice::from_raw_parts_mut((self.address() + ARRAY_ELEMENTS) as *mut T, self.length()) }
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
        let class = self.class();
        match class.shape {
            Shape::Array(element) => array_size(element, self.length()),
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
            // SAFETY: these are the addresses of elements.
            return elements.step_by(size_of::<u32>()).for_each(|address| visit(unsafe { Place::at(address) }));
        }
        let mut fields = |offsets: &[u32]| {
            let places = offsets.iter().map(|&offset| self.place(offset));
            places.filter(|place| window.contains(&place.address())).for_each(&mut visit);
        };
        fields(&class.reference_offsets);
        if class.shape == Shape::Mirror {
            fields(&ClassRef::from_mirror(self).static_reference_offsets);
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
            object.place(ARRAY_LENGTH as u32).store(length as i32);
        }
        // No thread may see the reference before the header.
        std::sync::atomic::fence(std::sync::atomic::Ordering::Release);
        object
    }
}
