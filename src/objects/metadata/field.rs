//! A field of a loaded class.

use rvm_classfile::{Attributes, FieldType, access};

use super::ClassRef;
use crate::base::memory::Ptr;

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
    pub fn name(&self) -> &[u8] {
        self.class.pool().utf8(self.name_index)
    }

    pub fn descriptor(&self) -> &[u8] {
        self.class.pool().utf8(self.descriptor_index)
    }

    pub fn attributes(&self) -> Attributes<'_> {
        self.class.pool().attributes(self.attributes_offset)
    }

    /// Whether any of these access flags is set.
    pub fn is(&self, flags: u16) -> bool {
        self.access & flags != 0
    }

    pub fn is_static(&self) -> bool {
        self.is(access::STATIC)
    }
}

impl FieldRef {
    /// The field's position in its class file.
    pub fn index(self) -> usize {
        self.class.fields.index_of(self)
    }
}
