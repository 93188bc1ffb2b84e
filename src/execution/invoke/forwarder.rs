//! Real methods that stand in for `invokeBasic` and `linkTo*`, which are otherwise only kinds of call site.
//! The JDK calls one when it interprets a lambda form rather than compiling it.

use rvm_classfile::{Instruction, InvokeKind, Kind, access, descriptor};

use super::generator::{self, basic_letter};
use crate::execution::runtime::{Throws, native_table};
use crate::objects::jdk::foreign::{DOWNCALL_CLASS_PREFIX, LINK_TO_NATIVE};
use crate::objects::metadata::MethodRef;
use crate::objects::thread::Thread;

/// A static method that takes the arguments of a call of `polymorphic`, and makes that call.
pub fn get(thread: &Thread, polymorphic: MethodRef, descriptor: &[u8]) -> Throws<MethodRef> {
    let parameters: Vec<u8> = descriptor::parameters(descriptor).map(basic_letter).collect();
    let result = basic_letter(descriptor::result(descriptor));
    let name = [polymorphic.class.name(), b"$", polymorphic.name(), b"_", &parameters, b"_", &[result]].concat();
    generator::shared(thread, &name, |class| {
        let (kind, receiver) =
            if polymorphic.is_static() { (InvokeKind::Static, "") } else { (InvokeKind::Virtual, "L") };
        let own = generator::erased_descriptor(&[receiver.as_bytes(), &parameters].concat(), result);
        class.method(access::STATIC, polymorphic.name(), &own);
        class.load_arguments(&own, 0);
        class.call_as(kind, polymorphic.class, polymorphic, &generator::erased_descriptor(&parameters, result));
        class.emit(Instruction::Return(Kind::of(&[result])));
    })
    .map(|class| class.methods.pointer(0))
}

/// The native method that makes the C calls of a `linkToNative` with this descriptor.
pub fn downcall(thread: &Thread, descriptor: &[u8]) -> Throws<MethodRef> {
    let parameters: Vec<u8> = descriptor::parameters(descriptor).map(basic_letter).collect();
    let result = basic_letter(descriptor::result(descriptor));
    let name = [DOWNCALL_CLASS_PREFIX.as_bytes(), &parameters, b"_", &[result]].concat();
    let class = generator::shared(thread, &name, |class| {
        class.method(
            access::STATIC | access::NATIVE,
            LINK_TO_NATIVE,
            &generator::erased_descriptor(&parameters, result),
        );
    })?;
    let method = class.methods.pointer(0);
    method.bind_native(native_table::find_by_class(DOWNCALL_CLASS_PREFIX).expect("a native for downcalls"));
    Ok(method)
}
