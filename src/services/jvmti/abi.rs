//! JVMTI's errors, and the ways in which results reach C.

use std::ffi::c_char;
use std::num::NonZeroU32;

use crate::execution::debugging::Refusal;
use crate::execution::runtime::Thrown;
use crate::objects::heap::Ref;
use crate::objects::thread::Thread;
use crate::services::jni::references::Object;

/// A `jvmtiError`: Rust guarantees that `Ok` is passed as zero.
pub type Status = Result<(), Error>;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Error(NonZeroU32);

macro_rules! errors {
    ($($name:ident = $number:literal,)*) => {
        #[allow(dead_code, reason = "some are only named, or come by number")]
        impl Error {
            $(pub const $name: Self = Self::numbered($number);)*
        }

        pub fn error_name(number: u32) -> Option<&'static str> {
            match number {
                0 => Some("JVMTI_ERROR_NONE"),
                $($number => Some(concat!("JVMTI_ERROR_", stringify!($name))),)*
                _ => None,
            }
        }
    };
}

errors! {
    INVALID_THREAD = 10, INVALID_THREAD_GROUP = 11, INVALID_PRIORITY = 12, THREAD_NOT_SUSPENDED = 13,
    THREAD_SUSPENDED = 14, THREAD_NOT_ALIVE = 15, INVALID_OBJECT = 20, INVALID_CLASS = 21, CLASS_NOT_PREPARED = 22,
    INVALID_METHODID = 23, INVALID_LOCATION = 24, INVALID_FIELDID = 25, INVALID_MODULE = 26, NO_MORE_FRAMES = 31,
    OPAQUE_FRAME = 32, TYPE_MISMATCH = 34, INVALID_SLOT = 35, DUPLICATE = 40, NOT_FOUND = 41, INVALID_MONITOR = 50,
    NOT_MONITOR_OWNER = 51, INTERRUPT = 52, INVALID_CLASS_FORMAT = 60, CIRCULAR_CLASS_DEFINITION = 61,
    FAILS_VERIFICATION = 62, UNSUPPORTED_REDEFINITION_METHOD_ADDED = 63, UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED = 64,
    INVALID_TYPESTATE = 65, UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED = 66,
    UNSUPPORTED_REDEFINITION_METHOD_DELETED = 67, UNSUPPORTED_VERSION = 68, NAMES_DONT_MATCH = 69,
    UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED = 70, UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED = 71,
    UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED = 72, UNSUPPORTED_OPERATION = 73, UNMODIFIABLE_CLASS = 79,
    UNMODIFIABLE_MODULE = 80, NOT_AVAILABLE = 98, MUST_POSSESS_CAPABILITY = 99, NULL_POINTER = 100,
    ABSENT_INFORMATION = 101, INVALID_EVENT_TYPE = 102, ILLEGAL_ARGUMENT = 103, NATIVE_METHOD = 104,
    CLASS_LOADER_UNSUPPORTED = 106, OUT_OF_MEMORY = 110, ACCESS_DENIED = 111, WRONG_PHASE = 112, INTERNAL = 113,
    UNATTACHED_THREAD = 115, INVALID_ENVIRONMENT = 116,
}

impl Error {
    pub const fn numbered(number: u32) -> Self {
        Self(NonZeroU32::new(number).expect("zero is no error"))
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::NoSuchFrame => Self::NO_MORE_FRAMES,
            Refusal::Opaque => Self::OPAQUE_FRAME,
            Refusal::InvalidSlot => Self::INVALID_SLOT,
            Refusal::TypeMismatch => Self::TYPE_MISMATCH,
            Refusal::Duplicate => Self::DUPLICATE,
        }
    }
}

impl From<Thrown> for Error {
    fn from(_: Thrown) -> Self {
        Self::INTERNAL
    }
}

pub fn require(condition: bool, otherwise: Error) -> Status {
    if condition { Ok(()) } else { Err(otherwise) }
}

/// A count, a depth or a size that C code has given.
pub fn non_negative(number: impl TryInto<usize>) -> Result<usize, Error> {
    number.try_into().map_err(|_| Error::ILLEGAL_ARGUMENT)
}

/// Where C code wants a result.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn set(&self, value: T) -> Status {
        require(!self.is_null(), Error::NULL_POINTER)?;
        // SAFETY: an `Out` comes only from C code, which has room for a `T` there.
        unsafe { self.0.write(value) };
        Ok(())
    }

    /// For a result that C code may decline.
    pub fn offer(&self, value: impl FnOnce() -> Result<T, Error>) -> Status {
        if self.is_null() { Ok(()) } else { self.set(value()?) }
    }

    /// # Safety
    /// C code must have promised room for that many values.
    pub unsafe fn fill(&self, values: impl IntoIterator<Item = T>) -> Status {
        require(!self.is_null(), Error::NULL_POINTER)?;
        for (index, value) in values.into_iter().enumerate() {
            // SAFETY: the caller vouches for the room.
            unsafe { self.0.add(index).write(value) };
        }
        Ok(())
    }
}

/// An array that C code lends for the length of a call.
#[repr(transparent)]
pub struct In<T>(*const T);

impl<T> In<T> {
    /// # Safety
    /// `count` must be the length that C code gave for this array.
    pub unsafe fn slice(&self, count: i32) -> Result<&[T], Error> {
        let len = non_negative(count)?;
        require(len == 0 || !self.0.is_null(), Error::NULL_POINTER)?;
        // SAFETY: the caller vouches for the length.
        Ok(if len == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.0, len) } })
    }
}

/// Memory that C code gives back with `Deallocate`. It is null if the size is zero.
pub fn allocate(size: usize) -> Result<*mut u8, Error> {
    if size == 0 {
        return Ok(std::ptr::null_mut());
    }
    // SAFETY: `malloc` has no preconditions.
    let block = unsafe { libc::malloc(size) };
    require(!block.is_null(), Error::OUT_OF_MEMORY).map(|()| block.cast())
}

pub fn c_array<T>(values: Vec<T>) -> Result<*mut T, Error> {
    let block = Out(allocate(size_of_val(&*values))?.cast::<T>());
    if !values.is_empty() {
        // SAFETY: the block has room for the values.
        unsafe { block.fill(values) }?;
    }
    Ok(block.0)
}

pub type CText = *mut c_char;

pub fn c_text(bytes: &[u8]) -> Result<CText, Error> {
    c_array([bytes, &[0]].concat()).map(<*mut u8>::cast)
}

pub fn optional_text(bytes: Option<&[u8]>) -> Result<CText, Error> {
    bytes.map_or(Ok(std::ptr::null_mut()), c_text)
}

pub fn give_array<T>(values: Vec<T>, count: &Out<i32>, array: &Out<*mut T>) -> Status {
    require(!array.is_null(), Error::NULL_POINTER)?;
    count.set(values.len() as i32)?;
    array.set(c_array(values)?)
}

pub fn local_references(thread: &Thread, objects: impl IntoIterator<Item = Ref>) -> Vec<Object> {
    objects.into_iter().map(|object| Object::local(thread, object)).collect()
}
