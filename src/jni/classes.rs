//! Finding, defining and comparing classes from C, and passing between IDs and `java.lang.reflect`.

use rvm_classfile::access;

use super::env::{Buffer, Env, Text};
use super::fields::FieldId;
use super::methods::{Id, MethodId};
use super::references::Object;
use crate::heap::Ref;
use crate::jdk::jni::{self as known, class_loader, native_libraries};
use crate::jdk::{self, KnownField, KnownMethod};
use crate::loading::{self, Definition, Origin};
use crate::metadata::{ClassRef, LoaderRef};
use crate::runtime::{Throws, throw};
use crate::thread::Thread;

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
        let name = match name.bytes() {
            _ if name.get().is_none() => throw!(thread, NO_CLASS_DEF_FOUND, "No class name given"),
            [b'L', name @ .., b';'] | name => name,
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
        let parent = class.superclass.filter(|_| !class.is(access::INTERFACE));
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

/// The class of a `Method`, `Constructor` or `Field`, initialised, and the member's position in it.
fn member(thread: &Thread, object: Ref) -> Throws<(ClassRef, usize)> {
    let (class, slot) = match object.class() {
        class if known::FIELD.is_supertype_of(class) => (&known::field::CLASS, &known::field::SLOT),
        class if known::METHOD.is_supertype_of(class) => (&known::method::CLASS, &known::method::SLOT),
        _ => (&known::constructor::CLASS, &known::constructor::SLOT),
    };
    let (class, slot) = (ClassRef::from_mirror(thread.non_null(object.get(class))?), object.get(slot));
    class.initialize(thread).map(|()| (class, slot as usize))
}

pub extern "C" fn from_reflected_method(env: Env, method: Object) -> MethodId {
    env.attempt(|thread| {
        member(thread, method.non_null(thread)?).map(|(class, slot)| Id::of(class.methods.pointer(slot)))
    })
}

pub extern "C" fn from_reflected_field(env: Env, field: Object) -> FieldId {
    env.attempt(|thread| {
        member(thread, field.non_null(thread)?).map(|(class, slot)| Id::of(class.fields.pointer(slot)))
    })
}

fn reflect(
    thread: &Thread,
    class: ClassRef,
    list: &KnownMethod,
    slot: &KnownField<i32>,
    index: usize,
) -> Throws<Object> {
    let members = thread.non_null(list.call(thread, &[class.mirror().into(), false.into()])?.get())?;
    let mut members = (0..members.length()).filter_map(|index| members.reference_at(index));
    Ok(Object::local(thread, members.find(|member| member.get(slot) as usize == index)))
}

pub extern "C" fn to_reflected_method(env: Env, _: Object, method: MethodId) -> Object {
    env.attempt(|thread| match method.get(thread)? {
        method if method.is_constructor() => {
            reflect(thread, method.class, &known::class::CONSTRUCTORS, &known::constructor::SLOT, method.index())
        }
        method => reflect(thread, method.class, &known::class::METHODS, &known::method::SLOT, method.index()),
    })
}

pub extern "C" fn to_reflected_field(env: Env, _: Object, field: FieldId) -> Object {
    env.attempt(|thread| {
        let field = field.get(thread)?;
        reflect(thread, field.class, &known::class::FIELDS, &known::field::SLOT, field.index())
    })
}
