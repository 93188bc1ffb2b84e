//! Strings in C, as UTF-16 or modified UTF-8. C code always gets a copy, since most strings are stored as Latin-1.

use std::ops::Range;

use rvm_classfile::text;

use super::env::{Buffer, Env, Text};
use super::references::Object;
use crate::execution::runtime::{self, Throws, throw};
use crate::objects::heap::{Elements, Ref};
use crate::objects::jdk::string::{CODER, LATIN1, VALUE};
use crate::objects::thread::Thread;

fn bytes(string: Ref) -> Option<Elements<u8>> {
    string.get(&VALUE).map(Ref::elements)
}

fn len(string: Ref) -> usize {
    bytes(string).as_deref().unwrap_or_default().len() >> string.get(&CODER)
}

fn units(thread: &Thread, string: Object, start: i32, count: i32) -> Throws<Vec<u16>> {
    let string = string.non_null(thread)?;
    let Some(range) = region(start, count, len(string)) else { throw!(thread, STRING_INDEX_OUT_OF_BOUNDS) };
    let bytes = bytes(string);
    let bytes = bytes.as_deref().unwrap_or_default();
    Ok(match string.get(&CODER) {
        LATIN1 => bytes[range].iter().map(|&byte| byte.into()).collect(),
        _ => bytes.as_chunks().0[range].iter().map(|&pair| u16::from_ne_bytes(pair)).collect(),
    })
}

/// The `count` positions from `start`, if they all lie within `len`.
pub fn region(start: i32, count: i32, len: usize) -> Option<Range<usize>> {
    let (start, count) = (usize::try_from(start).ok()?, usize::try_from(count).ok()?);
    (start + count <= len).then_some(start..start + count)
}

pub extern "C" fn new(env: Env, units: Buffer<u16>, count: i32) -> Object {
    env.attempt(|thread| {
        let Ok(count) = usize::try_from(count) else { throw!(thread, NEGATIVE_ARRAY_SIZE, "{count}") };
        // SAFETY: C code passes that many.
        Ok(Object::local(thread, runtime::new_string_from_utf16(thread, unsafe { units.slice(count) })?))
    })
}

pub extern "C" fn new_utf(env: Env, text: Text) -> Object {
    env.attempt(|thread| {
        let Some(text) = text.get() else { return Ok(Object::default()) };
        Ok(Object::local(thread, runtime::new_string_from_utf8(thread, text.to_bytes())?))
    })
}

pub extern "C" fn length(env: Env, string: Object) -> i32 {
    env.attempt(|thread| Ok(len(string.non_null(thread)?) as i32))
}

pub extern "C" fn long_utf_length(env: Env, string: Object) -> i64 {
    env.attempt(|thread| Ok(string.non_null(thread)?.to_utf8().len() as i64))
}

pub extern "C" fn utf_length(env: Env, string: Object) -> i32 {
    env.attempt(|thread| Ok(i32::try_from(string.non_null(thread)?.to_utf8().len()).unwrap_or(i32::MAX)))
}

pub extern "C" fn chars(env: Env, string: Object, is_copy: Option<&mut u8>) -> Buffer<u16> {
    env.attempt(|thread| Buffer::copy_of(thread, string.non_null(thread)?.to_utf16(), is_copy))
}

pub extern "C" fn utf_chars(env: Env, string: Object, is_copy: Option<&mut u8>) -> Buffer<u8> {
    env.attempt(|thread| Buffer::copy_of(thread, string.non_null(thread)?.to_utf8(), is_copy))
}

pub extern "C" fn release(_: Env, _: Object, chars: Buffer<u8>) {
    // SAFETY: C code gives back what `chars` or `utf_chars` returned.
    unsafe { chars.free() }
}

pub extern "C" fn get_region(env: Env, string: Object, start: i32, count: i32, target: Buffer<u16>) {
    env.attempt(|thread| {
        let units = units(thread, string, start, count)?;
        // SAFETY: C code provides room for the region.
        unsafe { target.slice(units.len()) }.copy_from_slice(&units);
        Ok(())
    });
}

/// Ends the text with a zero, on which the JDK's libraries rely although the specification does not promise it.
pub extern "C" fn get_utf_region(env: Env, string: Object, start: i32, count: i32, target: Buffer<u8>) {
    env.attempt(|thread| {
        let mut bytes = text::from_utf16(&units(thread, string, start, count)?);
        if !target.is_null() {
            bytes.push(0);
        }
        // SAFETY: C code provides room for the region.
        unsafe { target.slice(bytes.len()) }.copy_from_slice(&bytes);
        Ok(())
    });
}
