//! Native-method prefixes. An agent wraps the native `read` in a Java method of that name, and calls the native
//! `wrapped_read`. The VM must still find it under its old name.

use parking_lot::Mutex;
use rvm_classfile::access;

use crate::objects::metadata::{MethodRef, Signature};

/// Each owner's, in the order in which its transformers apply them.
static PREFIXES: Mutex<Vec<(usize, Vec<Vec<u8>>)>> = Mutex::new(Vec::new());

/// `owner` is any number that tells one agent from the others.
pub fn set_native_prefixes(owner: usize, prefixes: Vec<Vec<u8>>) {
    let mut all = PREFIXES.lock();
    match all.iter_mut().find(|(other, _)| *other == owner) {
        Some((_, own)) => *own = prefixes,
        None => all.push((owner, prefixes)),
    }
}

/// The Java method that has taken the name of this native one.
pub fn wrapper_of(native: MethodRef) -> Option<MethodRef> {
    if !native.is(access::NATIVE) {
        return None;
    }
    let mut name = native.name();
    for prefix in PREFIXES.lock().iter().flat_map(|(_, prefixes)| prefixes).rev() {
        name = name.strip_prefix(&prefix[..]).unwrap_or(name);
    }
    if name.len() == native.name().len() {
        return None;
    }
    native.class.declared_method(&Signature::new(name, native.descriptor())).filter(|found| !found.is(access::NATIVE))
}

/// The native method whose name this one has taken.
pub fn wrapped_by(wrapper: MethodRef) -> Option<MethodRef> {
    wrapper.class.methods.pointers().find(|&method| wrapper_of(method) == Some(wrapper))
}
