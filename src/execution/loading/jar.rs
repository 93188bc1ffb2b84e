//! Jars on the boot class path, which are read before any Java code can run, by the JDK's `libzip`.

use std::ffi::{CStr, CString, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::LazyLock;

use super::define::MAX_SIZE;
use crate::base::config::config;
use crate::base::library::Library;

type Open = unsafe extern "C" fn(path: *const c_char, error: *mut *const c_char) -> usize;
type Find = unsafe extern "C" fn(jar: usize, name: *const c_char, size: *mut i32, name_len: *mut i32) -> usize;
/// Also frees the entry, and writes its name.
type Read = unsafe extern "C" fn(jar: usize, entry: usize, target: *mut u8, name: *mut u8) -> u8;

static LIBZIP: LazyLock<Option<Library>> = LazyLock::new(|| Library::of_jdk(&config().java_home, "zip").ok());

fn function(name: &CStr) -> Option<usize> {
    Some(LIBZIP.as_ref()?.find(name)).filter(|address| *address != 0)
}

pub struct Jar(usize);

impl Jar {
    pub fn open(path: &Path) -> Option<Self> {
        let (path, mut error) = (CString::new(path.as_os_str().as_bytes()).ok()?, std::ptr::null());
        // SAFETY: the function has this signature.
        let jar = unsafe { std::mem::transmute::<usize, Open>(function(c"ZIP_Open")?)(path.as_ptr(), &raw mut error) };
        (jar != 0).then_some(Self(jar))
    }

    pub fn read(&self, name: &[u8]) -> Option<Vec<u8>> {
        let (name, mut size, mut name_len) = (CString::new(name).ok()?, 0, 0);
        // SAFETY: the functions have these signatures, and each buffer has the size that the entry reports.
        unsafe {
            let find = std::mem::transmute::<usize, Find>(function(c"ZIP_FindEntry")?);
            let read = std::mem::transmute::<usize, Read>(function(c"ZIP_ReadEntry")?);
            let entry =
                Some(find(self.0, name.as_ptr(), &raw mut size, &raw mut name_len)).filter(|entry| *entry != 0)?;
            let size = usize::try_from(size).ok().filter(|size| *size <= MAX_SIZE)?;
            let (mut bytes, mut found_name) = (vec![0; size], vec![0; name_len as usize + 1]);
            (read(self.0, entry, bytes.as_mut_ptr(), found_name.as_mut_ptr()) != 0).then_some(bytes)
        }
    }
}
