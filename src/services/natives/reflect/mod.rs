//! Core reflection. A `Method`, `Constructor` or `Field` names its member by class and position.
//!
//! Annotations and generic signatures go to the JDK as the class file holds them, and it parses them.

mod annotations;
mod array;
mod calls;
mod class;
mod constant_pool;
mod members;
mod nesting;

use rvm_classfile::{Attributes, attribute};

pub use class::class_name;
pub use members::{new_executable, new_field};

use self::annotations::raw;
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::metadata::ClassRef;
use crate::objects::thread::Thread;

const ANNOTATIONS: &[u8] = b"RuntimeVisibleAnnotations";
const TYPE_ANNOTATIONS: &[u8] = b"RuntimeVisibleTypeAnnotations";

fn generic_signature<'a>(
    thread: &Thread,
    class: ClassRef,
    attributes: impl Into<Option<Attributes<'a>>>,
) -> Throws<Option<Ref>> {
    let Some(data) = attributes.into().and_then(|attributes| attributes.get(b"Signature")) else { return Ok(None) };
    runtime::new_string_from_utf8(thread, class.pool().utf8(attribute::index(data))).map(Some)
}

/// A `Class[]`. The caller must keep the classes loaded.
pub fn new_class_array(thread: &Thread, classes: &[ClassRef]) -> Throws<Ref> {
    runtime::new_array_with(thread, jdk::CLASS.get(), classes, |class| Ok(class.mirror()))
}
