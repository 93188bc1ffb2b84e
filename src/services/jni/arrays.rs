//! Arrays in C. Elements are copied, except in a critical region, during which no collection starts.

use jni_sys::{JNI_ABORT, JNI_COMMIT};
use rvm_abi::layout::object::ARRAY_ELEMENTS;
use rvm_classfile::FieldType;

use super::env::{Buffer, Env, Passed};
use super::references::Object;
use super::strings::region;
use crate::execution::runtime::{self, Throws, throw};
use crate::gc;
use crate::objects::heap::{Elements, Primitive, Ref};
use crate::objects::metadata::registry;
use crate::objects::thread::Thread;

/// The array, or an exception unless its element type passes `accepts`.
#[inline]
fn checked(thread: &Thread, array: Object, accepts: impl FnOnce(FieldType) -> bool) -> Throws<Ref> {
    let array = array.non_null(thread)?;
    if !array.element_type().is_some_and(accepts) {
        throw!(
            thread,
            ILLEGAL_ARGUMENT,
            "JNI expected another kind of array, and got an instance of {}",
            array.class()
        );
    }
    Ok(array)
}

#[inline]
fn contents<T: Primitive>(thread: &Thread, array: Object) -> Throws<Elements<T>> {
    Ok(checked(thread, array, |ty| ty != FieldType::Reference && ty.size() == size_of::<T>())?.elements())
}

#[inline]
fn part<T: Primitive>(thread: &Thread, array: Object, start: i32, count: i32) -> Throws<Elements<T>> {
    let len = contents::<T>(thread, array)?.len();
    match region(start, count, len) {
        Some(range) => Ok(contents(thread, array)?.region(range).expect("a range in bounds")),
        None if count < 0 => throw!(thread, ARRAY_INDEX_OUT_OF_BOUNDS, "Length {count} is negative"),
        None => {
            let end = i64::from(start) + i64::from(count);
            throw!(thread, ARRAY_INDEX_OUT_OF_BOUNDS, "Array region {start}..{end} out of bounds for length {len}")
        }
    }
}

pub extern "C" fn length(env: Env, array: Object) -> i32 {
    env.attempt(|thread| Ok(checked(thread, array, |_| true)?.length() as i32))
}

pub extern "C" fn new<T: Passed>(env: Env, length: i32) -> Object {
    env.attempt(|thread| {
        let class = registry().primitive(Some(T::TYPE)).array_class(thread)?;
        Ok(Object::local(thread, runtime::new_array(thread, class, length)?))
    })
}

pub extern "C" fn new_of_objects(env: Env, length: i32, element: Object, initial: Object) -> Object {
    env.attempt(|thread| {
        let element = element.class(thread)?;
        element.innermost().initialize(thread)?;
        let array = runtime::new_array(thread, element.array_class(thread)?, length)?;
        if initial.get().is_some() {
            // A store collects garbage only if it throws, so `array` stays valid.
            for index in 0..length {
                runtime::store_element(thread, Some(array), index, initial.get())?;
            }
        }
        Ok(Object::local(thread, array))
    })
}

pub extern "C" fn get_object(env: Env, array: Object, index: i32) -> Object {
    env.attempt(|thread| {
        let array = checked(thread, array, |ty| ty == FieldType::Reference)?;
        Ok(Object::local(thread, runtime::checked_element(thread, Some(array), index)?.load::<Option<Ref>>()))
    })
}

pub extern "C" fn set_object(env: Env, array: Object, index: i32, value: Object) {
    env.attempt(|thread| {
        let array = checked(thread, array, |ty| ty == FieldType::Reference)?;
        runtime::store_element(thread, Some(array), index, value.get())
    });
}

pub extern "C" fn elements<T: Primitive>(env: Env, array: Object, is_copy: Option<&mut u8>) -> Buffer<T> {
    env.attempt(|thread| Buffer::copy_of(thread, contents(thread, array)?, is_copy))
}

pub extern "C" fn release<T: Primitive>(env: Env, array: Object, copy: Buffer<T>, mode: i32) {
    if mode != JNI_ABORT {
        env.attempt(|thread| {
            let array = contents(thread, array)?;
            // SAFETY: C code gives back what `elements` returned for this array, which is a copy.
            unsafe {
                let copy = copy.slice(array.len());
                array.into_mut().copy_from_slice(copy);
            }
            Ok(())
        });
    }
    if mode != JNI_COMMIT {
        // SAFETY: as above.
        unsafe { copy.free() }
    }
}

pub extern "C" fn get_region<T: Primitive>(env: Env, array: Object, start: i32, count: i32, target: Buffer<T>) {
    env.attempt(|thread| {
        let part = part(thread, array, start, count)?;
        // SAFETY: C code provides room for the region.
        unsafe { target.slice(part.len()) }.copy_from_slice(&part);
        Ok(())
    });
}

pub extern "C" fn set_region<T: Primitive>(env: Env, array: Object, start: i32, count: i32, source: Buffer<T>) {
    env.attempt(|thread| {
        let part = part(thread, array, start, count)?;
        // SAFETY: C code provides a value for each element of the region, outside the array.
        unsafe {
            let source = source.slice(part.len());
            part.into_mut().copy_from_slice(source);
        }
        Ok(())
    });
}

pub extern "C" fn enter_critical(env: Env, array: Object, is_copy: Option<&mut u8>) -> usize {
    env.attempt(|thread| {
        checked(thread, array, |ty| ty != FieldType::Reference)?;
        // The array may move while this waits.
        gc::enter_critical_region(thread);
        if let Some(is_copy) = is_copy {
            *is_copy = 0;
        }
        Ok(array.non_null(thread)?.address() + ARRAY_ELEMENTS)
    })
}

pub extern "C" fn leave_critical(env: Env) {
    gc::leave_critical_region(env.thread());
}
