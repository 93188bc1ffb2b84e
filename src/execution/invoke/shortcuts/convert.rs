//! The conversions that `LambdaMetafactory` applies to arguments and results.

use rvm_classfile::{FieldType, Instruction, InvokeKind};

use crate::execution::invoke::generator::Generator;
use crate::execution::runtime;
use crate::objects::jdk;
use crate::objects::metadata::{ClassRef, registry};
use crate::objects::thread::Thread;

/// The primitive type of a class; `None` for `void` and for references.
pub fn primitive(class: ClassRef) -> Option<FieldType> {
    class.field_type().filter(|_| class.is_primitive())
}

pub fn is_void(class: ClassRef) -> bool {
    class == registry().primitive(None)
}

fn wrapper(ty: FieldType) -> Option<ClassRef> {
    jdk::primitive(Some(ty)).wrapper.load(Thread::current()?).ok()
}

fn wrapped(class: ClassRef) -> Option<FieldType> {
    jdk::PRIMITIVES.iter().find(|primitive| primitive.wrapper.name.as_bytes() == class.name())?.ty
}

/// Whether every value of class `from` is one of class `to`.
pub fn is_assignable(from: ClassRef, to: ClassRef) -> bool {
    from == to || !from.is_primitive() && !to.is_primitive() && from.is_subtype_of(to)
}

/// Whether a value converts with no cast but of null. Neither class is `void`.
pub fn converts_safely(from: ClassRef, to: ClassRef) -> bool {
    match (primitive(from), primitive(to)) {
        (None, None) => from.is_subtype_of(to),
        (Some(from), None) => wrapper(from).is_some_and(|boxed| boxed.is_subtype_of(to)),
        (source, Some(to)) => source.or(wrapped(from)).and_then(|from| runtime::widen(from, 0i64.into(), to)).is_some(),
    }
}

/// Whether a value converts, given any cast that it needs. Neither class is `void`.
pub fn converts(from: ClassRef, to: ClassRef) -> bool {
    !from.is_primitive() && (!to.is_primitive() || wrapped(from).is_none()) || converts_safely(from, to)
}

impl Generator {
    /// Converts the value on the stack between classes for which `converts` holds.
    pub fn convert(&mut self, from: ClassRef, to: ClassRef) {
        match (primitive(from), primitive(to)) {
            (Some(from), Some(to)) => self.widen(from, to),
            (Some(from), None) => self.call_known(InvokeKind::Static, jdk::primitive(Some(from)).value_of),
            (None, Some(to)) => self.unbox(from, to),
            (None, None) if from.is_subtype_of(to) && !to.is_interface() || from == to => {}
            (None, None) => {
                let target = self.class_constant(to);
                self.emit(Instruction::CheckCast(target));
            }
        }
    }

    fn widen(&mut self, from: FieldType, to: FieldType) {
        if from.kind() != to.kind() {
            self.emit(Instruction::Convert(from.kind(), to.kind()));
        }
    }

    fn unbox(&mut self, from: ClassRef, to: FieldType) {
        let ty = wrapped(from).unwrap_or(to);
        let primitive = jdk::primitive(Some(ty));
        let is_any_number = wrapped(from).is_none() && !matches!(to, FieldType::Boolean | FieldType::Char);
        let holder = if is_any_number { jdk::invoke::NUMBER.name } else { primitive.wrapper.name };
        if holder.as_bytes() != from.name() {
            let holder = self.class(holder.as_bytes());
            self.emit(Instruction::CheckCast(holder));
        }
        let (name, descriptor) =
            (format!("{}Value", primitive.name), format!("(){}", char::from(primitive.descriptor)));
        self.call_named(InvokeKind::Virtual, holder, &name, &descriptor);
        self.widen(ty, to);
    }
}
