//! From metadata to the objects that stand for it and hold its values, and back.

use std::sync::atomic::Ordering;

use rvm_abi::layout::object::HEADER_SIZE;
use rvm_classfile::access;

use super::{Place, Ref, Slot};
use crate::base::memory::Ptr;
use crate::objects::metadata::{Class, ClassRef, Field, Loader, Module, Shape};

/// Where a mirror holds the address of its class: the first of its injected fields.
pub const MIRROR_CLASS_OFFSET: u32 = HEADER_SIZE as u32;

impl Class {
    #[inline]
    pub fn mirror(&self) -> Ref {
        // SAFETY: a class has a mirror before Java code or another thread can see it, and it never moves.
        unsafe { Ref::at(self.header.mirror.load(Ordering::Relaxed) as usize) }
    }
}

impl ClassRef {
    /// The class that a `java.lang.Class` stands for.
    #[inline]
    pub fn from_mirror(mirror: Ref) -> Self {
        debug_assert_eq!(mirror.class().shape, Shape::Mirror);
        // SAFETY: the VM alone writes this field, when it makes the mirror.
        unsafe { Ptr::at(mirror.place(MIRROR_CLASS_OFFSET).load::<i32>() as u32) }
    }
}

impl Field {
    /// The field's value in `holder`, as it would go on the operand stack.
    pub fn read(&self, holder: Ref) -> Slot {
        self.place_in(holder).read(self.ty, self.is(access::VOLATILE))
    }

    pub fn write(&self, holder: Ref, value: Slot) {
        self.place_in(holder).write(self.ty, self.is(access::VOLATILE), value);
    }

    pub fn read_static(&self) -> Slot {
        self.read(self.class.mirror())
    }

    pub fn write_static(&self, value: Slot) {
        self.write(self.class.mirror(), value);
    }

    /// Where this instance field of `object` is.
    pub fn place_in(&self, object: Ref) -> Place {
        object.place(self.offset)
    }

    /// Where this static field is.
    pub fn static_place(&self) -> Place {
        self.class.mirror().place(self.offset)
    }
}

impl Loader {
    /// The `java.lang.ClassLoader`.
    pub fn object(&self) -> Option<Ref> {
        Place::of_cell(self.cell?).load()
    }
}

impl Module {
    /// The `java.lang.Module`. `None` until the JDK has made it, early in its boot.
    pub fn object(&self) -> Option<Ref> {
        Place::of_cell((*self.cell.lock())?).load()
    }
}
