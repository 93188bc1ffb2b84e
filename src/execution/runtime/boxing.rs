//! Wrapper objects, and widening conversions between primitives.

use rvm_classfile::FieldType;

use super::Throws;
use crate::objects::heap::{JavaValue, Ref};
use crate::objects::jdk;
use crate::objects::thread::Thread;

/// A value of any type as an object. A reference is returned as it is.
pub fn boxed(thread: &Thread, ty: FieldType, value: JavaValue) -> Throws<Option<Ref>> {
    if ty == FieldType::Reference {
        return Ok(value.get());
    }
    Ok(jdk::primitive(Some(ty)).value_of.call(thread, &[value])?.get())
}

impl Ref {
    /// The type and value in a wrapper; `None` for any other object.
    pub fn unbox(self) -> Option<(FieldType, JavaValue)> {
        let class = Some(self.class()).filter(|class| class.loader.is_boot())?;
        let name = class.name();
        let ty = jdk::PRIMITIVES.iter().find(|primitive| primitive.wrapper.name.as_bytes() == name)?.ty?;
        // SAFETY: each wrapper has its value there.
        Some((ty, unsafe { self.place(jdk::WRAPPER_VALUE_OFFSET, ty) }.read(false)))
    }
}

/// An identity or widening primitive conversion (JLS §5.1.2), if there is one.
pub fn widen(from: FieldType, value: JavaValue, to: FieldType) -> Option<JavaValue> {
    use FieldType::{Byte, Char, Double, Float, Int, Long, Short};
    let integer = if from == Long { value.get() } else { i64::from(value.get::<i32>()) };
    match (from, to) {
        _ if from == to => Some(value),
        (Byte, Short) | (Byte | Short | Char, Int) => Some(value),
        (Byte | Short | Char | Int, Long) => Some(JavaValue::from(integer)),
        (Byte | Short | Char | Int | Long, Float) => Some(JavaValue::from(integer as f32)),
        (Byte | Short | Char | Int | Long, Double) => Some(JavaValue::from(integer as f64)),
        (Float, Double) => Some(JavaValue::from(f64::from(value.get::<f32>()))),
        _ => None,
    }
}
