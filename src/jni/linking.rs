//! Native libraries, and the C function of each native method.
//!
//! Every address in a library is kept here, in two tables. Metadata and the heap hold only indices into them.

use std::ffi::{CStr, CString, c_void};
use std::fmt::Write;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::sync::atomic::Ordering::{Acquire, Release};

use parking_lot::Mutex;
use rvm_classfile::{access, descriptor, text};

use super::call::Function;
use super::env::{Buffer, Env, Text};
use super::references::Object;
use crate::jdk::jni::class_loader;
use crate::loading::lookup;
use crate::metadata::{MethodRef, Signature};
use crate::runtime::{Throws, throw};
use crate::thread::Thread;
use crate::vm;

/// A method's `countdown` is its position here, counting from one.
static FUNCTIONS: boxcar::Vec<Function> = boxcar::Vec::new();
/// What `dlopen` returned, or zero once closed. A [`Library`] is a position here, counting from one.
static LIBRARIES: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// A library that the VM opened, or a handle that C code got from the dynamic linker itself.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Library(usize);

impl Library {
    const JAVA: Self = Self(1);

    pub fn open(path: &CStr) -> Result<Self, String> {
        let handle = open_with_jdk_dependencies(path)?;
        let mut libraries = LIBRARIES.lock();
        libraries.push(handle);
        Ok(Self(libraries.len()))
    }

    pub fn of_jdk(java_home: &Path, name: &str) -> Result<Self, String> {
        let path = CString::new(java_home.join(format!("lib/lib{name}.so")).into_os_string().into_vec());
        Self::open(&path.map_err(|error| error.to_string())?)
    }

    pub fn close(self) {
        let handle = LIBRARIES.lock().get_mut(self.0.wrapping_sub(1)).map_or(0, std::mem::take);
        if handle != 0 {
            // SAFETY: the JDK closes a library only when no class that could call it is left.
            unsafe { libc::dlclose(handle as *mut c_void) };
        }
    }

    /// Zero if there is no such symbol.
    pub fn find(self, symbol: &CStr) -> usize {
        let handle = LIBRARIES.lock().get(self.0.wrapping_sub(1)).copied().unwrap_or(self.0);
        // SAFETY: the handle is the dynamic linker's, and the name is a C string.
        unsafe { libc::dlsym(handle as *mut c_void, symbol.as_ptr()) as usize }
    }
}

/// `dlopen`, which also finds a library's dependencies among the JDK's libraries, such as `libjawt.so`.
///
/// The `java` executable has their folder in its `RPATH`. A running process cannot add to that, but a library that is
/// already loaded satisfies a dependency by its name. So each one that the linker misses is loaded, for good.
fn open_with_jdk_dependencies(path: &CStr) -> Result<usize, String> {
    let mut supplied = Vec::new();
    loop {
        // SAFETY: the path is a C string. The library's constructors are trusted, as all native code is.
        let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY) };
        if !handle.is_null() {
            return Ok(handle as usize);
        }
        // SAFETY: after a failure, the dynamic linker has a message for this thread.
        let message = unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy().into_owned();
        // It starts with the name of the file at fault, which is a bare name if the search for it failed.
        let missing = message.split(": ").next().unwrap_or_default().to_owned();
        let in_jdk = vm::config().java_home.join("lib").join(&missing);
        if missing.contains('/') || supplied.contains(&missing) || !in_jdk.is_file() {
            return Err(message);
        }
        let in_jdk = CString::new(in_jdk.into_os_string().into_vec()).map_err(|error| error.to_string())?;
        open_with_jdk_dependencies(&in_jdk)?;
        supplied.push(missing);
    }
}

/// Opens the library that the JDK assumes is there from the start.
pub fn load_libjava(java_home: &Path) -> Result<(), String> {
    Library::of_jdk(java_home, "java").map(drop)
}

/// Finds a native method's C function, unless it has one.
pub fn bind(thread: &Thread, method: MethodRef) -> Throws<()> {
    function(thread, method).map(drop)
}

#[inline]
pub(super) fn function(thread: &Thread, method: MethodRef) -> Throws<&'static Function> {
    bound(method).map_or_else(|| search(thread, method), Ok)
}

/// An index that this process did not hand out, as in metadata mapped from a file, counts as none.
#[inline]
fn bound(method: MethodRef) -> Option<&'static Function> {
    let index = method.countdown.load(Acquire).checked_sub(1)?;
    FUNCTIONS.get(index as usize).filter(|function| function.method == method)
}

fn assign(method: MethodRef, address: usize) -> &'static Function {
    bound(method).filter(|function| function.address == address).unwrap_or_else(|| {
        let index = FUNCTIONS.push(Function::new(method, address));
        method.countdown.store(index as u32 + 1, Release);
        &FUNCTIONS[index]
    })
}

#[cold]
fn search(thread: &Thread, method: MethodRef) -> Throws<&'static Function> {
    let short = format!("Java_{}_{}", mangle(method.class.name), mangle(method.name()));
    let long = format!("{short}__{}", descriptor::parameters(method.descriptor()).map(mangle).collect::<String>());
    let (loader, names) = (method.class.loader, [short, long]);
    for name in names.iter().filter(|_| loader.is_boot()) {
        match Library::JAVA.find(&CString::new(name.as_str()).expect("a mangled name has no zero")) {
            0 => {}
            address => return Ok(assign(method, address)),
        }
    }
    for name in &names {
        let name = thread.new_string(name)?;
        match class_loader::FIND_NATIVE.call(thread, &[loader.object().into(), name.into()])?.get::<i64>() {
            0 => {}
            address => return Ok(assign(method, address as usize)),
        }
    }
    throw!(thread, UNSATISFIED_LINK, "'{}'", method.in_java())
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
            match *address {
                _ if !method.is(access::NATIVE) => {
                    throw!(thread, NO_SUCH_METHOD, "Method '{}' is not declared as native", method.in_java())
                }
                0 => method.countdown.store(0, Release),
                address => _ = assign(method, address),
            }
        }
        Ok(())
    })
}

pub extern "C" fn unregister_natives(env: Env, class: Object) -> i32 {
    env.status(|thread| {
        let natives = class.class(thread)?.methods.pointers().filter(|method| method.is(access::NATIVE));
        natives.for_each(|method| method.countdown.store(0, Release));
        Ok(())
    })
}
