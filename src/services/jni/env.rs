//! The `JNIEnv`, and the types in which values cross between C and the VM.

use std::ffi::{CStr, c_char};
use std::mem::offset_of;
use std::ops::Deref;

use rvm_classfile::FieldType;

use super::references::Object;
use super::table::FUNCTIONS;
use crate::execution::runtime::{self, Throws};
use crate::gc;
use crate::objects::heap::{JavaValue, Slot};
use crate::objects::thread::stacks::on_vm_stack;
use crate::objects::thread::{JniState, Thread};

/// A `JNIEnv *`, which only its own thread may use.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Env(*const JniState);

impl Env {
    #[inline]
    pub fn of(thread: &Thread) -> Self {
        thread.jni.functions.set(&raw const FUNCTIONS as usize);
        Self(std::ptr::from_ref(thread).wrapping_byte_add(offset_of!(Thread, jni)).cast())
    }

    pub fn address(self) -> usize {
        self.0 as usize
    }

    /// The thread, which is still safe.
    #[inline]
    pub fn thread(self) -> &'static Thread {
        // SAFETY: the pointer came from `of`, and thread records are never freed.
        unsafe { &*self.0.wrapping_byte_sub(offset_of!(Thread, jni)).cast() }
    }

    /// Runs `action` in the VM, where it may touch objects.
    #[inline]
    pub fn run<R>(self, action: impl FnOnce(&Thread) -> R) -> R {
        let thread = self.thread();
        thread.resume_running();
        thread.pause_if_suspended();
        let result = on_vm_stack(|| {
            gc::may_collect(thread);
            action(thread)
        });
        thread.become_safe();
        result
    }

    /// As `run`, with zero or null for a failure. An exception that was already pending is set aside meanwhile,
    /// since Java code may run.
    #[inline]
    pub fn attempt<R: Default>(self, action: impl FnOnce(&Thread) -> Throws<R>) -> R {
        self.run(|thread| {
            let pending = thread.take_exception().map(|exception| thread.root(exception));
            let result = action(thread);
            if result.is_ok()
                && let Some(pending) = pending
            {
                runtime::throw_object(thread, pending.load());
            }
            result.unwrap_or_default()
        })
    }

    /// As `attempt`, for a function that returns `JNI_OK` or `JNI_ERR`.
    pub fn status(self, action: impl FnOnce(&Thread) -> Throws<()>) -> i32 {
        if self.attempt(|thread| action(thread).map(|()| true)) { jni_sys::JNI_OK } else { jni_sys::JNI_ERR }
    }
}

/// A C string, or null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn get(&self) -> Option<&CStr> {
        // SAFETY: a `Text` comes only from C code, which passes a terminated string that outlives the call.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) })
    }

    /// Empty for null.
    pub fn bytes(&self) -> &[u8] {
        self.get().map_or(&[], CStr::to_bytes)
    }
}

/// Memory that C code lends for the length of a call.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Buffer<T>(*mut T);

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self(std::ptr::null_mut())
    }
}

impl<T: Copy> Buffer<T> {
    /// A copy of `values` with a zero after them, which C code keeps until it asks to `free` it.
    pub fn copy_of(thread: &Thread, values: impl Deref<Target = [T]>, is_copy: Option<&mut u8>) -> Throws<Self> {
        // SAFETY: the block has room for the values and one more.
        let block = unsafe {
            let block = libc::malloc(size_of_val(&*values) + size_of::<T>()).cast::<T>();
            if block.is_null() {
                drop(values);
                return Err(runtime::throw_out_of_memory(thread, "C heap space"));
            }
            block.copy_from_nonoverlapping(values.as_ptr(), values.len());
            block.add(values.len()).write_bytes(0, 1);
            block
        };
        if let Some(is_copy) = is_copy {
            *is_copy = 1;
        }
        Ok(Self(block))
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// # Safety
    /// The buffer must have come from `copy_of`, and is not used again.
    pub unsafe fn free(self) {
        // SAFETY: `copy_of` allocates with `malloc`.
        unsafe { libc::free(self.0.cast()) }
    }

    /// # Safety
    /// The buffer must hold `len` values.
    pub unsafe fn slice<'a>(self, len: usize) -> &'a mut [T] {
        // SAFETY: the caller vouches for the length. An empty buffer may be null.
        if len == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(self.0, len) } }
    }
}

/// The C type of a Java value.
pub trait Passed: Copy + Default {
    const TYPE: FieldType;
    fn to_java(self) -> JavaValue;
    fn from_java(thread: &Thread, value: JavaValue) -> Self;
}

macro_rules! primitives {
    ($($c:ty: $java:ident),*) => {$(
        impl Passed for $c {
            const TYPE: FieldType = FieldType::$java;
            fn to_java(self) -> JavaValue {
                JavaValue::from(self)
            }
            fn from_java(_: &Thread, value: JavaValue) -> Self {
                value.get()
            }
        }
    )*};
}
primitives!(u8: Boolean, i8: Byte, u16: Char, i16: Short, i32: Int, i64: Long, f32: Float, f64: Double);

impl Passed for Object {
    const TYPE: FieldType = FieldType::Reference;
    fn to_java(self) -> JavaValue {
        JavaValue::from(self.get())
    }
    fn from_java(thread: &Thread, value: JavaValue) -> Self {
        Self::local(thread, value.get::<Option<_>>())
    }
}

/// The value that C code left in the low bits of a register, whose other bits may be anything.
///
/// # Safety
/// If `ty` is a reference, `bits` must be a live JNI reference or zero, and the thread must be running.
#[inline]
pub unsafe fn from_register(ty: FieldType, bits: u64) -> JavaValue {
    match ty {
        FieldType::Boolean => JavaValue::from(bits as u8 != 0),
        FieldType::Byte => JavaValue::from(bits as i8),
        FieldType::Char => JavaValue::from(bits as u16),
        FieldType::Short => JavaValue::from(bits as i16),
        FieldType::Int | FieldType::Float => JavaValue::number(ty.kind(), Slot::of(bits as i32)),
        FieldType::Long | FieldType::Double => JavaValue::number(ty.kind(), Slot(bits)),
        // SAFETY: the caller vouches for the reference.
        FieldType::Reference => unsafe { Object::from_bits(bits) }.to_java(),
    }
}
