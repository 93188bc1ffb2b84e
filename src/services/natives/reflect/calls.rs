//! `Method.invoke` and `Constructor.newInstance`, where the JDK has no accessor of its own.

use rvm_classfile::{FieldType, access, descriptor, text};
use rvm_macros::native;
use smallvec::SmallVec;

use super::members::parameter_types;
use crate::execution::runtime::reflection::method_of;
use crate::execution::runtime::{self, Throws, throw, widen};
use crate::objects::heap::{Handle, JavaValue, Ref};
use crate::objects::jdk;
use crate::objects::jdk::exceptions::INVOCATION_TARGET;
use crate::objects::metadata::ClassRef;
use crate::objects::thread::Thread;

#[native(
    "jdk/internal/reflect/NativeMethodAccessorImpl.invoke0(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;" before 25,
    "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor.invoke0(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;" since 21
)]
fn invoke(
    thread: &Thread,
    executable: Handle<'_>,
    receiver: Option<Handle<'_>>,
    arguments: Option<Handle<'_>>,
) -> Throws<Option<Ref>> {
    let method = method_of(executable.load());
    method.class.initialize(thread)?;
    let receiver = if method.is_static() { None } else { Some(runtime::non_null(thread, receiver.map(Handle::load))?) };
    if receiver.is_some_and(|receiver| !receiver.is_instance_of(method.class)) {
        throw!(thread, ILLEGAL_ARGUMENT, "object is not an instance of declaring class");
    }
    let values = unpack(thread, executable.load(), receiver, arguments)?;
    let result = if method.is_static() {
        runtime::call(thread, method, &values)
    } else {
        runtime::call_virtual(thread, method, &values)
    };
    let result = result.map_err(|_| runtime::throw_wrapping(thread, &INVOCATION_TARGET))?;
    match FieldType::of(descriptor::result(method.descriptor())) {
        Some(ty) => runtime::boxed(thread, ty, result),
        None => Ok(None),
    }
}

#[native(
    "jdk/internal/reflect/NativeConstructorAccessorImpl.newInstance0(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;" before 25,
    "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor.newInstance0(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;" since 21
)]
fn construct(thread: &Thread, executable: Handle<'_>, arguments: Option<Handle<'_>>) -> Throws<Ref> {
    let constructor = method_of(executable.load());
    let class = constructor.class;
    class.initialize(thread)?;
    if class.is(access::ABSTRACT) {
        throw!(thread, INSTANTIATION_EXCEPTION, "{class}");
    }
    let object = thread.root(runtime::new_instance(thread, class)?);
    let values = unpack(thread, executable.load(), Some(object.load()), arguments)?;
    runtime::call(thread, constructor, &values).map_err(|_| runtime::throw_wrapping(thread, &INVOCATION_TARGET))?;
    Ok(object.load())
}

/// Reached only through reflection: a call site of these methods is linked to an adapter instead.
#[native(
    "java/lang/invoke/MethodHandle.invoke([Ljava/lang/Object;)Ljava/lang/Object;",
    "java/lang/invoke/MethodHandle.invokeExact([Ljava/lang/Object;)Ljava/lang/Object;"
)]
fn refuse_polymorphic(thread: &Thread, _this: Ref, _arguments: Option<Ref>) -> Throws<Ref> {
    let method = thread.top_frame().method;
    let name = text::display(method.name());
    throw!(thread, UNSUPPORTED_OPERATION, "MethodHandle.{name} cannot be invoked reflectively")
}

/// The values for a call. Collects garbage only if it fails.
fn unpack(
    thread: &Thread,
    executable: Ref,
    receiver: Option<Ref>,
    arguments: Option<Handle<'_>>,
) -> Throws<SmallVec<[JavaValue; 8]>> {
    let types = parameter_types(executable);
    let (expected, given) = (types.length(), arguments.map_or(0, |arguments| arguments.load().length()));
    if given != expected {
        if jdk::release().number >= 21 {
            throw!(thread, ILLEGAL_ARGUMENT, "wrong number of arguments: {given} expected: {expected}");
        }
        throw!(thread, ILLEGAL_ARGUMENT, "wrong number of arguments");
    }
    let mut values = SmallVec::new();
    if let Some(receiver) = receiver {
        values.push(receiver.into());
    }
    let Some(arguments) = arguments else { return Ok(values) };
    for (mirror, argument) in types.references().flatten().zip(arguments.load().references()) {
        let class = ClassRef::from_mirror(mirror);
        if class.is_primitive()
            && let Some(ty) = class.field_type()
        {
            values.push(unbox_as(thread, argument, ty)?);
        } else if argument.is_none_or(|argument| argument.is_instance_of(class)) {
            values.push(argument.into());
        } else {
            return refuse_type(thread);
        }
    }
    Ok(values)
}

/// The value in a wrapper, widened to `ty`.
pub(super) fn unbox_as(thread: &Thread, wrapper: Option<Ref>, ty: FieldType) -> Throws<JavaValue> {
    let Some(wrapper) = wrapper else { throw!(thread, ILLEGAL_ARGUMENT) };
    match wrapper.unbox().and_then(|(from, value)| widen(from, value, ty)) {
        Some(value) => Ok(value),
        None => refuse_type(thread),
    }
}

pub(super) fn refuse_type<T>(thread: &Thread) -> Throws<T> {
    throw!(thread, ILLEGAL_ARGUMENT, "argument type mismatch")
}
