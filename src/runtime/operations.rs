//! The checks and failures of single instructions, worded as HotSpot words them.

use rvm_abi::layout::FrameShape;
use rvm_classfile::FieldType;

use super::{Thrown, Throws, throw};
use crate::heap::{Place, Ref};
use crate::jdk::exceptions;
use crate::loading::access;
use crate::metadata::ClassRef;
use crate::thread::{FramePointer, Thread};

impl Thread {
    /// The JDK works out the message later, from the stack trace, if anyone asks.
    #[cold]
    pub fn throw_null_pointer(&self) -> Thrown {
        self.throw(&exceptions::NULL_POINTER, None)
    }

    #[cold]
    pub fn throw_out_of_bounds(&self, index: i32, length: usize) -> Thrown {
        self.throw(
            &exceptions::ARRAY_INDEX_OUT_OF_BOUNDS,
            Some(&format!("Index {index} out of bounds for length {length}")),
        )
    }

    #[cold]
    pub fn throw_division_by_zero(&self) -> Thrown {
        self.throw(&exceptions::ARITHMETIC, Some("/ by zero"))
    }

    #[cold]
    pub fn throw_class_cast(&self, class: ClassRef, target: ClassRef) -> Thrown {
        let message =
            format!("class {class} cannot be cast to class {target} ({})", access::whereabouts(class, target));
        self.throw(&exceptions::CLASS_CAST, Some(&message))
    }

    #[inline]
    pub fn non_null(&self, object: Option<Ref>) -> Throws<Ref> {
        object.ok_or_else(|| self.throw_null_pointer())
    }

    #[inline]
    pub fn check_cast(&self, object: Ref, target: ClassRef) -> Throws<()> {
        if object.is_instance_of(target) { Ok(()) } else { Err(self.throw_class_cast(object.class(), target)) }
    }

    #[inline]
    pub fn checked_element(&self, array: Option<Ref>, ty: FieldType, index: i32) -> Throws<Place> {
        let array = self.non_null(array)?;
        array.element(ty, index as usize).ok_or_else(|| self.throw_out_of_bounds(index, array.length()))
    }

    /// `multianewarray`, whose `rank` lengths are in the slots from `first`.
    pub fn new_multi_array_from(&self, class: ClassRef, frame: FramePointer, first: i32, rank: i32) -> Throws<Ref> {
        let lengths: Vec<i32> = (0..rank).map(|index| frame.get(first + index * FrameShape::SLOT)).collect();
        self.new_multi_array(class, &lengths)
    }

    /// `aastore`.
    #[inline]
    pub fn store_element(&self, array: Option<Ref>, index: i32, value: Option<Ref>) -> Throws<()> {
        let place = self.checked_element(array, FieldType::Reference, index)?;
        if let Some((value, element)) = value.zip(array.and_then(|array| array.class().element()))
            && !value.is_instance_of(element)
        {
            throw!(self, ARRAY_STORE, "{}", value.class());
        }
        place.store(value);
        Ok(())
    }
}
