//! Allocating, testing and locking objects from C, and direct buffers.

use super::env::Env;
use super::references::Object;
use crate::execution::runtime::{self, monitors, throw};
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::jdk::jni::DIRECT_BUFFER;
use crate::objects::jdk::library::buffer;

pub extern "C" fn alloc(env: Env, class: Object) -> Object {
    env.attempt(|thread| Ok(Object::local(thread, runtime::instantiate(thread, class.class(thread)?)?)))
}

pub extern "C" fn class(env: Env, object: Object) -> Object {
    env.attempt(|thread| Ok(Object::local(thread, object.non_null(thread)?.class().mirror())))
}

pub extern "C" fn is_instance(env: Env, object: Object, class: Object) -> bool {
    env.attempt(|thread| match object.get() {
        Some(object) => Ok(object.is_instance_of(class.class(thread)?)),
        None => Ok(true),
    })
}

pub extern "C" fn is_virtual_thread(env: Env, object: Object) -> bool {
    env.run(|_| object.get().is_some_and(jdk::is_virtual_thread))
}

pub extern "C" fn lock(env: Env, object: Object) -> i32 {
    env.status(|thread| {
        thread.lock(object.non_null(thread)?);
        Ok(())
    })
}

pub extern "C" fn unlock(env: Env, object: Object) -> i32 {
    env.status(|thread| monitors::exit(thread, object.non_null(thread)?))
}

/// # Safety
/// `capacity` bytes at `address` must stay valid for as long as Java code uses the buffer.
pub unsafe extern "C" fn new_direct_buffer(env: Env, address: usize, capacity: i64) -> Object {
    env.attempt(|thread| {
        let Ok(capacity) = i32::try_from(capacity) else {
            throw!(thread, ILLEGAL_ARGUMENT, "a direct buffer cannot hold {capacity} bytes")
        };
        // SAFETY: the caller vouches for the memory.
        let buffer = unsafe { crate::services::natives::new_direct_buffer(thread, address, capacity) }?;
        Ok(Object::local(thread, buffer))
    })
}

fn direct_buffer(object: Object) -> Option<Ref> {
    object.get().filter(|object| DIRECT_BUFFER.is_supertype_of(object.class()))
}

pub extern "C" fn direct_buffer_address(env: Env, object: Object) -> i64 {
    env.run(|_| direct_buffer(object).map_or(0, |object| object.get(&buffer::ADDRESS)))
}

pub extern "C" fn direct_buffer_capacity(env: Env, object: Object) -> i64 {
    env.run(|_| direct_buffer(object).map_or(-1, |object| object.get(&buffer::CAPACITY).into()))
}
