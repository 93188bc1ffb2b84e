//! C libraries. Their handles stay in one table, so that the heap and the metadata hold only indices into it.

use std::ffi::{CStr, CString, c_void};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use parking_lot::Mutex;

use crate::base::config::{config, home};

/// What `dlopen` returned, or zero once closed. A [`Library`] is a position here, counting from one.
static LIBRARIES: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// The agents that have started. They may have native methods of any class.
pub static AGENTS: Mutex<Vec<Library>> = Mutex::new(Vec::new());

/// A library that the VM opened, or a handle that C code got from the dynamic linker itself.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Library(usize);

impl Library {
    pub const JAVA: Self = Self(1);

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
        let in_jdk = home::real_jdk(&config().java_home).join("lib").join(&missing);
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
