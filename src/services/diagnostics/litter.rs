//! Files that must go when the process ends.

use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

static LITTER: Mutex<Litter> = Mutex::new(Litter { files: Vec::new(), process: 0, is_cleared: false });

struct Litter {
    files: Vec<PathBuf>,
    /// A host may fork, and the files are not the child's to remove.
    process: u32,
    is_cleared: bool,
}

/// Has `create` make a file, unless the process is already ending.
pub fn create<R>(path: &Path, create: impl FnOnce() -> io::Result<R>) -> io::Result<R> {
    let mut litter = LITTER.lock();
    if litter.is_cleared {
        return Err(io::Error::other("the process is ending"));
    }
    let result = create()?;
    if litter.files.is_empty() {
        litter.process = std::process::id();
        // SAFETY: the function lasts as long as the process, since the VM is never unloaded.
        unsafe { libc::atexit(clear) };
    }
    litter.files.push(path.into());
    Ok(result)
}

extern "C" fn clear() {
    let mut litter = LITTER.lock();
    litter.is_cleared = true;
    if litter.process == std::process::id() {
        for file in &litter.files {
            _ = std::fs::remove_file(file);
        }
    }
}
