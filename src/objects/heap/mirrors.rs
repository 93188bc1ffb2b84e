//! From metadata to the objects that stand for it and hold its values, and back.

use std::sync::atomic::Ordering;

use rvm_abi::layout::object::MIRRORED_CLASS;
use rvm_classfile::{FieldType, access};

use super::{JavaValue, Place, Ref};
use crate::base::memory::Ptr;
use crate::objects::metadata::{Class, ClassRef, Field, Loader, Module, Shape};

impl Class {
    #[inline]
    pub fn mirror(&self) -> Ref {
        // SAFETY: a class has a mirror before Java code or another thread can see it, and it never moves.
        unsafe { Ref::at(self.header.mirror.load(Ordering::Relaxed) as usize) }
    }

    /// An object that keeps the class loaded: its mirror, or for a version a mirror that no program sees.
    pub fn anchor(&self) -> Ref {
        let own = self.revision.load().filter(|_| self.is_version());
        own.and_then(|revision| Place::of_cell(revision.anchor).load()).unwrap_or_else(|| self.mirror())
    }
}

impl ClassRef {
    /// The class that a `java.lang.Class` stands for.
    #[inline]
    pub fn from_mirror(mirror: Ref) -> Self {
        assert!(mirror.class().shape == Shape::Mirror, "not a mirror");
        // SAFETY: the VM alone writes this field, when it makes the mirror.
        unsafe { Ptr::at(mirror.place(MIRRORED_CLASS as u32, FieldType::Int).load::<i32>() as u32) }
    }
}

impl Field {
    /// The field's value in `holder`, as it would go on the operand stack.
    pub fn read(&self, holder: Ref) -> JavaValue {
        self.place_in(holder).read(self.is(access::VOLATILE))
    }

    pub fn write(&self, holder: Ref, value: JavaValue) {
        self.place_in(holder).write(self.is(access::VOLATILE), value);
    }

    pub fn read_static(&self) -> JavaValue {
        self.read(self.class.mirror())
    }

    pub fn write_static(&self, value: JavaValue) {
        self.write(self.class.mirror(), value);
    }

    /// Where the field is in `holder`, which for a static field is its class's mirror.
    #[inline]
    pub fn place_in(&self, holder: Ref) -> Place {
        let has_field =
            if self.is_static() { holder == self.class.mirror() } else { holder.is_instance_of(self.class) };
        assert!(has_field, "the object has no such field");
        // SAFETY: the holder has the field.
        unsafe { holder.place(self.offset, self.ty) }
    }

    /// Where this static field is.
    pub fn static_place(&self) -> Place {
        self.place_in(self.class.mirror())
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
