//! Calling Java methods from C. A `jmethodID` is the address of the method's metadata.
//!
//! The method's descriptor gives the type of its result, so the typed `Call…Method` functions differ only in
//! the register that carries it: that of a `u64` or that of an `f64`.

use std::ffi::c_void;

use rvm_classfile::{FieldType, descriptor, text};
use smallvec::SmallVec;

use super::env::{Env, Text, from_register};
use super::references::Object;
use crate::base::memory::Ptr;
use crate::execution::loading::lookup;
use crate::execution::runtime::{self, Throws, throw};
use crate::objects::heap::{JavaValue, Ref};
use crate::objects::metadata::{MethodRef, Signature};
use crate::objects::thread::Thread;

/// A `jmethodID` or `jfieldID`, or null.
#[repr(transparent)]
pub struct Id<T>(usize, std::marker::PhantomData<T>);

impl<T> Id<T> {
    pub fn of(member: Ptr<T>) -> Self {
        Self(member.address() as usize, std::marker::PhantomData)
    }

    #[inline]
    pub fn get(&self, thread: &Thread) -> Throws<Ptr<T>> {
        // SAFETY: the address came from `of`, and C code uses it only while the class is loaded.
        unsafe { Ptr::new(self.0 as u32) }.ok_or_else(|| runtime::throw_null_pointer(thread))
    }
}

impl<T> Default for Id<T> {
    fn default() -> Self {
        Self(0, std::marker::PhantomData)
    }
}

pub type MethodId = Id<crate::objects::metadata::Method>;

pub extern "C" fn id<const STATIC: bool>(env: Env, class: Object, name: Text, descriptor: Text) -> MethodId {
    env.attempt(|thread| {
        let class = class.class(thread)?;
        class.initialize(thread)?;
        let signature = Signature::new(name.get().map_or(b"<init>", |name| name.to_bytes()), descriptor.bytes());
        let wanted = |method: &MethodRef| method.is_static() == STATIC && !method.is_polymorphic();
        let Some(method) = lookup::method(class, &signature).filter(wanted) else {
            let modifier: &[u8] = if STATIC { b"static " } else { b"" };
            let member = [modifier, &class.descriptor(), b".", signature.name, signature.descriptor].concat();
            throw!(thread, NO_SUCH_METHOD, "{}", text::display(&member));
        };
        Ok(Id::of(method))
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
enum Dispatch {
    Virtual,
    Nonvirtual,
    Static,
    Constructor,
}

/// `target` is the receiver or the class, and `next` yields each argument as a register would hold it.
fn invoke(env: Env, dispatch: Dispatch, target: Object, id: MethodId, mut next: impl FnMut(FieldType) -> u64) -> u64 {
    env.attempt(|thread| {
        let method = id.get(thread)?;
        if method.is_static() != (dispatch == Dispatch::Static) {
            let expected = if method.is_static() { "an instance" } else { "a static" };
            throw!(thread, INCOMPATIBLE_CLASS_CHANGE, "JNI expected {expected} method, and got '{}'", method.in_java());
        }
        let target = match dispatch {
            Dispatch::Constructor => Object::local(thread, runtime::instantiate(thread, target.class(thread)?)?),
            _ => target,
        };
        let mut arguments = SmallVec::<[JavaValue; 8]>::new();
        if dispatch != Dispatch::Static {
            arguments.push(target.non_null(thread)?.into());
        }
        for ty in descriptor::parameters(method.descriptor()).filter_map(FieldType::of) {
            let bits = next(ty);
            // SAFETY: C code passes a JNI reference for each reference parameter, and `attempt` resumed the thread.
            arguments.push(unsafe { from_register(ty, bits) });
        }
        let result = match dispatch {
            Dispatch::Virtual => runtime::call_virtual(thread, method, &arguments)?,
            Dispatch::Nonvirtual => runtime::call(thread, method, &arguments)?,
            Dispatch::Static => runtime::call_static(thread, method, &arguments)?,
            Dispatch::Constructor => return runtime::call(thread, method, &arguments).map(|_| target.bits()),
        };
        Ok(match FieldType::of(descriptor::result(method.descriptor())) {
            None => 0,
            Some(FieldType::Reference) => Object::local(thread, result.get::<Option<Ref>>()).bits(),
            Some(FieldType::Long | FieldType::Double) => result.slot().0,
            Some(_) => i64::from(result.get::<i32>()) as u64,
        })
    })
}

unsafe extern "C" {
    fn rvm_next_int(arguments: *mut c_void) -> i32;
    fn rvm_next_word(arguments: *mut c_void) -> u64;
    fn rvm_next_double(arguments: *mut c_void) -> f64;
}

/// Where every variadic and `va_list` form arrives.
#[unsafe(no_mangle)]
extern "C" fn rvm_invoke(env: Env, dispatch: Dispatch, target: Object, method: MethodId, list: *mut c_void) -> u64 {
    // SAFETY: the list holds the method's arguments, promoted as C promotes them.
    invoke(env, dispatch, target, method, |ty| unsafe {
        match ty {
            FieldType::Long | FieldType::Reference => rvm_next_word(list),
            FieldType::Float => (rvm_next_double(list) as f32).to_bits().into(),
            FieldType::Double => rvm_next_double(list).to_bits(),
            _ => rvm_next_int(list) as u64,
        }
    })
}

/// An array of `jvalue`s, one for each parameter.
#[repr(transparent)]
pub struct Values(*const u64);

impl Values {
    fn invoke<R: Register>(mut self, env: Env, dispatch: Dispatch, target: Object, method: MethodId) -> R {
        R::from_bits(invoke(env, dispatch, target, method, |_| {
            let value = self.0;
            self.0 = value.wrapping_add(1);
            // SAFETY: C code passes a value for each parameter. Bytes that it left unset are ignored.
            unsafe { value.read_volatile() }
        }))
    }
}

pub trait Register {
    fn from_bits(bits: u64) -> Self;
}

impl Register for u64 {
    fn from_bits(bits: u64) -> Self {
        bits
    }
}

impl Register for f64 {
    fn from_bits(bits: u64) -> Self {
        Self::from_bits(bits)
    }
}

pub extern "C" fn call_virtual<R: Register>(env: Env, receiver: Object, method: MethodId, values: Values) -> R {
    values.invoke(env, Dispatch::Virtual, receiver, method)
}

pub extern "C" fn call_nonvirtual<R: Register>(
    env: Env,
    this: Object,
    _: Object,
    method: MethodId,
    values: Values,
) -> R {
    values.invoke(env, Dispatch::Nonvirtual, this, method)
}

pub extern "C" fn call_static<R: Register>(env: Env, class: Object, method: MethodId, values: Values) -> R {
    values.invoke(env, Dispatch::Static, class, method)
}

pub extern "C" fn construct(env: Env, class: Object, constructor: MethodId, values: Values) -> u64 {
    values.invoke(env, Dispatch::Constructor, class, constructor)
}
