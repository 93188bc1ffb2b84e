//! Finding, defining and comparing classes from C, and passing between IDs and `java.lang.reflect`.

use rvm_classfile::access;

use super::env::{Buffer, Env, Text};
use super::fields::FieldId;
use super::methods::{Id, MethodId};
use super::references::Object;
use crate::execution::loading::{self, Definition, Origin};
use crate::execution::runtime::{Throws, reflection, throw};
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::jdk::jni::{self as known, class_loader, native_libraries};
use crate::objects::metadata::{ClassRef, LoaderRef};
use crate::objects::thread::Thread;
use crate::services::natives::reflect;

pub extern "C" fn define(env: Env, name: Text, loader: Object, bytes: Buffer<u8>, len: i32) -> Object {
    env.attempt(|thread| {
        // SAFETY: C code passes that many bytes.
        let bytes = unsafe { bytes.slice(len.max(0) as usize) };
        let definition = Definition::new(loading::loader_of(loader.get()), bytes, Origin::Generated);
        let class = loading::define(thread, Definition { name: name.get().map(|name| name.to_bytes()), ..definition })?;
        Ok(Object::local(thread, class.mirror()))
    })
}

pub extern "C" fn find(env: Env, name: Text) -> Object {
    env.attempt(|thread| {
        let Some(name) = name.get() else { throw!(thread, NO_CLASS_DEF_FOUND, "No class name given") };
        let name = match name.to_bytes() {
            [b'L', inner @ .., b';'] => inner,
            name => name,
        };
        let class = loading::load(thread, calling_loader(thread)?, name)?;
        class.initialize(thread)?;
        Ok(Object::local(thread, class.mirror()))
    })
}

/// The loader of the native method that is running; for `JNI_OnLoad`, that of the class that asked for the
/// library; and failing those, the system class loader.
fn calling_loader(thread: &Thread) -> Throws<LoaderRef> {
    let caller = match thread.frames().next().map(|frame| frame.method.class) {
        Some(class) if known::NATIVE_LIBRARIES.find() == Some(class) => {
            native_libraries::GET_FROM_CLASS.call(thread, &[])?.get::<Option<Ref>>().map(ClassRef::from_mirror)
        }
        caller => caller,
    };
    match caller {
        Some(class) => Ok(class.loader),
        None => Ok(loading::loader_of(class_loader::GET_SYSTEM.call(thread, &[])?.get())),
    }
}

pub extern "C" fn superclass(env: Env, class: Object) -> Object {
    env.attempt(|thread| {
        let class = class.class(thread)?;
        let parent = if class.is(access::INTERFACE) { None } else { class.superclass };
        Ok(Object::local(thread, parent.map(|parent| parent.mirror())))
    })
}

pub extern "C" fn is_assignable(env: Env, from: Object, to: Object) -> bool {
    env.attempt(|thread| {
        let (from, to) = (from.class(thread)?, to.class(thread)?);
        Ok(if from.is_primitive() || to.is_primitive() { from == to } else { from.is_subtype_of(to) })
    })
}

pub extern "C" fn module(env: Env, class: Object) -> Object {
    env.attempt(|thread| Ok(Object::local(thread, class.class(thread)?.mirror().get(&jdk::class::MODULE))))
}

pub extern "C" fn from_reflected_method(env: Env, method: Object) -> MethodId {
    env.attempt(|thread| {
        let method = reflection::method_of(method.non_null(thread)?);
        method.class.initialize(thread)?;
        Ok(Id::of(method))
    })
}

pub extern "C" fn from_reflected_field(env: Env, field: Object) -> FieldId {
    env.attempt(|thread| {
        let field = reflection::field_of(field.non_null(thread)?);
        field.class.initialize(thread)?;
        Ok(Id::of(field))
    })
}

pub extern "C" fn to_reflected_method(env: Env, _: Object, method: MethodId) -> Object {
    env.attempt(|thread| Ok(Object::local(thread, reflect::new_executable(thread, method.get(thread)?)?)))
}

pub extern "C" fn to_reflected_field(env: Env, _: Object, field: FieldId) -> Object {
    env.attempt(|thread| Ok(Object::local(thread, reflect::new_field(thread, field.get(thread)?)?)))
}
