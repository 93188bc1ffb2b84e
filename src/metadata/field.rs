//! A field of a loaded class.

use rvm_classfile::{Attributes, FieldType, access};

use super::ClassRef;
use crate::heap::{Place, Ref, Slot};
use crate::memory::Ptr;

pub type FieldRef = Ptr<Field>;

pub struct Field {
    pub class: ClassRef,
    pub name_index: u16,
    pub descriptor_index: u16,
    pub access: u16,
    pub ty: FieldType,
    /// In the instance, or in the class's mirror for a static field.
    pub offset: u32,
    pub attributes_offset: u32,
}

impl Field {
    pub fn name(&self) -> &'static [u8] {
        self.class.pool().utf8(self.name_index)
    }

    pub fn descriptor(&self) -> &'static [u8] {
        self.class.pool().utf8(self.descriptor_index)
    }

    pub fn attributes(&self) -> Attributes<'static> {
        self.class.pool().attributes(self.attributes_offset)
    }

    /// Whether any of these access flags is set.
    pub fn is(&self, flags: u16) -> bool {
        self.access & flags != 0
    }

    pub fn is_static(&self) -> bool {
        self.is(access::STATIC)
    }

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

impl FieldRef {
    /// The field's position in its class file.
    pub fn index(self) -> usize {
        self.class.fields.index_of(self)
    }
}
