//! Local, global and weak references. Each is the address of a [`RootSlot`], with its kind in the low bits.

use jni_sys::{JNI_ERR, JNI_OK, jobjectRefType};

use super::env::Env;
use crate::execution::runtime::{self, Throws, throw};
use crate::objects::heap::{GLOBALS, Ref, RootSlot, WEAK_GLOBALS};
use crate::objects::metadata::{ClassRef, Shape};
use crate::objects::thread::Thread;

const KIND: usize = 3;
const LOCAL: usize = 0;
const WEAK: usize = 1;
const GLOBAL: usize = 2;
/// A local reference whose slot belongs to the call, so deleting it does nothing.
const ARGUMENT: usize = 3;

/// A `jobject`. Only a running thread may look through it.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Object(usize);

impl Object {
    /// # Safety
    /// `bits` must be a live JNI reference, or zero.
    #[inline]
    pub unsafe fn from_bits(bits: u64) -> Self {
        Self(bits as usize)
    }

    #[inline]
    pub fn bits(self) -> u64 {
        self.0 as u64
    }

    #[inline]
    pub fn argument(slot: RootSlot) -> Self {
        if slot.get().is_some() { Self(slot.address() | ARGUMENT) } else { Self(0) }
    }

    #[inline]
    pub fn local(thread: &Thread, object: impl Into<Option<Ref>>) -> Self {
        Self(object.into().map_or(0, |object| thread.jni.locals.borrow_mut().add(thread, object).address()))
    }

    #[inline]
    fn slot(self) -> Option<RootSlot> {
        // SAFETY: a reference that is not null is a slot's address, and C code uses it only while it lives.
        (self.0 != 0).then(|| unsafe { RootSlot::at(self.0 & !KIND) })
    }

    fn slot_of_kind(self, kind: usize) -> Option<RootSlot> {
        if self.0 & KIND == kind { self.slot() } else { None }
    }

    #[inline]
    pub fn get(self) -> Option<Ref> {
        self.slot()?.get()
    }

    #[inline]
    pub fn non_null(self, thread: &Thread) -> Throws<Ref> {
        runtime::non_null(thread, self.get())
    }

    /// The class that a `jclass` stands for.
    pub fn class(self, thread: &Thread) -> Throws<ClassRef> {
        let mirror = self.non_null(thread)?;
        if mirror.class().shape != Shape::Mirror {
            throw!(thread, ILLEGAL_ARGUMENT, "JNI expected a class, and got an instance of {}", mirror.class());
        }
        Ok(ClassRef::from_mirror(mirror))
    }
}

pub extern "C" fn new_local(env: Env, object: Object) -> Object {
    env.run(|thread| Object::local(thread, object.get()))
}

pub extern "C" fn delete_local(env: Env, object: Object) {
    env.run(|thread| {
        if let Some(slot) = object.slot_of_kind(LOCAL).filter(|slot| slot.get().is_some()) {
            thread.jni.locals.borrow_mut().delete(slot);
        }
    });
}

/// Scopes grow as needed, so there is nothing to reserve.
pub extern "C" fn ensure_local_capacity(_: Env, capacity: i32) -> i32 {
    if capacity < 0 { JNI_ERR } else { JNI_OK }
}

pub extern "C" fn push_local_frame(env: Env, capacity: i32) -> i32 {
    let status = ensure_local_capacity(env, capacity);
    if status == JNI_OK {
        env.thread().jni.locals.borrow_mut().enter(false);
    }
    status
}

pub extern "C" fn pop_local_frame(env: Env, result: Object) -> Object {
    env.run(|thread| {
        let result = result.get();
        let mut locals = thread.jni.locals.borrow_mut();
        if let Some(depth) = locals.pushed_scope() {
            locals.leave(thread, depth);
        }
        drop(locals);
        Object::local(thread, result)
    })
}

pub extern "C" fn new_global(env: Env, object: Object) -> Object {
    env.run(|_| Object(object.get().map_or(0, |object| GLOBALS.lock().add(Some(object)).address() | GLOBAL)))
}

pub extern "C" fn delete_global(env: Env, object: Object) {
    env.run(|_| {
        if let Some(slot) = object.slot_of_kind(GLOBAL).filter(|slot| slot.get().is_some()) {
            GLOBALS.lock().remove(slot);
        }
    });
}

pub extern "C" fn new_weak(env: Env, object: Object) -> Object {
    env.run(|_| Object(object.get().map_or(0, |object| WEAK_GLOBALS.lock().add(Some(object)).address() | WEAK)))
}

pub extern "C" fn delete_weak(env: Env, object: Object) {
    if let Some(slot) = object.slot_of_kind(WEAK) {
        env.run(|_| WEAK_GLOBALS.lock().remove(slot));
    }
}

pub extern "C" fn is_same_object(env: Env, first: Object, second: Object) -> bool {
    env.run(|_| first.get() == second.get())
}

pub extern "C" fn kind(_: Env, object: Object) -> jobjectRefType {
    match object.0 & KIND {
        _ if object.0 == 0 => jobjectRefType::JNIInvalidRefType,
        WEAK => jobjectRefType::JNIWeakGlobalRefType,
        GLOBAL => jobjectRefType::JNIGlobalRefType,
        _ => jobjectRefType::JNILocalRefType,
    }
}
