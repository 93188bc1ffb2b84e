//! The members that reflection's objects stand for. Each names its member by class and position.

use rvm_classfile::access;
use rvm_classfile::attribute::{self, InnerClass};

use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::jdk::reflect::{METHOD, constructor, field, method};
use crate::objects::metadata::{ClassRef, FieldRef, MethodRef};

/// The method that a `Method` or `Constructor` stands for.
pub fn method_of(executable: Ref) -> MethodRef {
    let (class, slot) = if METHOD.find() == Some(executable.class()) {
        (&method::CLASS, &method::SLOT)
    } else {
        (&constructor::CLASS, &constructor::SLOT)
    };
    declaring_class(executable.get(class)).methods.pointer(executable.get(slot) as usize)
}

pub fn field_of(object: Ref) -> FieldRef {
    declaring_class(object.get(&field::CLASS)).fields.pointer(object.get(&field::SLOT) as usize)
}

fn declaring_class(mirror: Option<Ref>) -> ClassRef {
    ClassRef::from_mirror(mirror.expect("every member has a class"))
}

impl FieldRef {
    /// Whether not even `setAccessible` lets reflection assign to the field.
    pub fn is_trusted_final(self) -> bool {
        self.is(access::FINAL) && (self.is_static() || self.class.hidden || self.class.is_record())
    }
}

impl ClassRef {
    /// What a nested class's `InnerClasses` says of the class itself.
    pub fn own_inner_class_row(self) -> Option<InnerClass> {
        let mut rows = self.attribute(b"InnerClasses").into_iter().flat_map(attribute::inner_classes);
        rows.find(|row| {
            row.inner != 0 && self.pool().class_name(row.inner) == self.pool().class_name(self.source.this_class)
        })
    }

    /// As the source declared them, which for a nested class only `InnerClasses` records.
    pub fn modifiers(self) -> u16 {
        let innermost = self.innermost();
        let declared = innermost.own_inner_class_row().map_or(innermost.access, |row| row.access);
        if self.is_array() {
            let visibility = declared & (access::PUBLIC | access::PRIVATE | access::PROTECTED);
            visibility | access::ABSTRACT | access::FINAL
        } else {
            declared & !(access::SUPER | access::MODULE)
        }
    }

    pub fn is_record(self) -> bool {
        let extends_record =
            self.superclass.is_some_and(|parent| parent.name() == jdk::reflect::RECORD.name.as_bytes());
        extends_record && self.is(access::FINAL) && self.attribute(b"Record").is_some()
    }
}

/// Whether a method only passes on a reflective or method-handle call, and so does not count as a caller.
pub fn is_relay(method: MethodRef) -> bool {
    method.has(crate::objects::metadata::traits::LAMBDA_FORM)
        || crate::objects::jdk::reflect::method::INVOKE.is(method)
        || crate::objects::jdk::reflect::METHOD_ACCESSOR.is_supertype_of(method.class)
}
