//! The C function of each native method. Their addresses stay in one table, and a method holds an index into it.

use std::ffi::CString;
use std::fmt::Write;
use std::sync::atomic::Ordering::{Acquire, Release};

use rvm_classfile::{access, descriptor, text};

use super::call::Function;
use super::env::{Buffer, Env, Text};
use super::references::Object;
use crate::base::library::{self, Library};
use crate::execution::loading::lookup;
use crate::execution::redefinition;
use crate::execution::runtime::{self, Throws, throw};
use crate::objects::jdk::jni::class_loader;
use crate::objects::metadata::{MethodRef, Signature};
use crate::objects::thread::Thread;

/// A method's `binding` is its position here, counting from one.
static FUNCTIONS: boxcar::Vec<Function> = boxcar::Vec::new();

/// Finds a native method's C function, unless it has one.
pub fn bind(thread: &Thread, method: MethodRef) -> Throws<()> {
    function(thread, method).map(drop)
}

#[inline]
pub(super) fn function(thread: &Thread, method: MethodRef) -> Throws<&'static Function> {
    match bound(method) {
        Some(function) => Ok(function),
        None => search(thread, method),
    }
}

/// An index that this process did not hand out, as in metadata mapped from a file, counts as none.
#[inline]
fn bound(method: MethodRef) -> Option<&'static Function> {
    let index = method.binding.load(Acquire).checked_sub(1)?;
    FUNCTIONS.get(index as usize).filter(|function| function.method() == method)
}

fn assign(method: MethodRef, address: usize) -> &'static Function {
    if let Some(function) = bound(method)
        && function.address() == address
    {
        return function;
    }
    // SAFETY: the address is that of the method's JNI name, or one that C code registered for the method.
    let index = FUNCTIONS.push(unsafe { Function::new(method, address) });
    method.binding.store(index as u32 + 1, Release);
    &FUNCTIONS[index]
}

#[cold]
fn search(thread: &Thread, method: MethodRef) -> Throws<&'static Function> {
    let names: Vec<String> = [method].into_iter().chain(redefinition::wrapper_of(method)).flat_map(c_names).collect();
    let loader = method.class.loader;
    if loader.is_boot() {
        for name in &names {
            let address = Library::JAVA.find(&CString::new(name.as_str()).expect("a mangled name has no zero"));
            if address != 0 {
                return Ok(assign(method, address));
            }
        }
    }
    for name in &names {
        let address = ask_loader(thread, method, name)?;
        if address != 0 {
            return Ok(assign(method, address as usize));
        }
    }
    for agent in library::AGENTS.lock().iter() {
        let mut addresses =
            names.iter().filter_map(|name| CString::new(name.as_str()).ok()).map(|name| agent.find(&name));
        if let Some(address) = addresses.find(|&address| address != 0) {
            return Ok(assign(method, address));
        }
    }
    throw!(thread, UNSATISFIED_LINK, "'{}'", method.in_java())
}

fn c_names(method: MethodRef) -> [String; 2] {
    let short = format!("Java_{}_{}", mangle(method.class.name()), mangle(method.name()));
    let long = format!("{short}__{}", descriptor::parameters(method.descriptor()).map(mangle).collect::<String>());
    [short, long]
}

/// The address of a symbol in the libraries of the method's loader, or zero.
fn ask_loader(thread: &Thread, method: MethodRef, symbol: &str) -> Throws<i64> {
    let symbol = runtime::new_string(thread, symbol)?;
    let loader = method.class.loader.object().into();
    let address = if class_loader::FIND_NATIVE.exists() {
        class_loader::FIND_NATIVE.call(thread, &[loader, symbol.into()])?
    } else {
        let name = runtime::intern_literal(method.name());
        let arguments = [loader, method.class.mirror().into(), symbol.into(), name.into()];
        class_loader::FIND_RESTRICTED_NATIVE.call(thread, &arguments)?
    };
    Ok(address.get())
}

/// A name as it appears in a C function's (JNI specification, "Resolving Native Method Names").
fn mangle(name: &[u8]) -> String {
    let mut mangled = String::with_capacity(name.len());
    for unit in text::to_utf16(name) {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii_alphanumeric() => mangled.push(byte.into()),
            Ok(b'/') => mangled.push('_'),
            Ok(b'_') => mangled.push_str("_1"),
            Ok(b';') => mangled.push_str("_2"),
            Ok(b'[') => mangled.push_str("_3"),
            _ => _ = write!(mangled, "_0{unit:04x}"),
        }
    }
    mangled
}

/// A `JNINativeMethod`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Registration {
    name: Text,
    descriptor: Text,
    address: usize,
}

/// A method that the VM implements in Rust never consults its C function, so it stays as it is.
pub extern "C" fn register_natives(env: Env, class: Object, methods: Buffer<Registration>, count: i32) -> i32 {
    env.status(|thread| {
        let class = class.class(thread)?;
        // SAFETY: C code passes that many.
        for Registration { name, descriptor, address } in unsafe { methods.slice(count.max(0) as usize) } {
            let signature = Signature::new(name.bytes(), descriptor.bytes());
            let Some(method) = lookup::in_lineage(class, &signature) else {
                let wanted = signature.in_java(Some(class));
                throw!(thread, NO_SUCH_METHOD, "Method '{wanted}' name or signature does not match");
            };
            let native = if method.is(access::NATIVE) { Some(method) } else { redefinition::wrapped_by(method) };
            let Some(method) = native else {
                throw!(thread, NO_SUCH_METHOD, "Method '{}' is not declared as native", method.in_java());
            };
            if *address == 0 {
                method.binding.store(0, Release);
            } else {
                assign(method, *address);
            }
        }
        Ok(())
    })
}

pub extern "C" fn unregister_natives(env: Env, class: Object) -> i32 {
    env.status(|thread| {
        for method in class.class(thread)?.methods.pointers() {
            if method.is(access::NATIVE) {
                method.binding.store(0, Release);
            }
        }
        Ok(())
    })
}
