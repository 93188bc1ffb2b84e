//! Where classes came from. The cache takes only those that lie in a file, so it never holds what a program made.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::jdk::boot_state;
use crate::loading::{Origin, image::image};
use crate::metadata::{ClassRef, registry};
use crate::thread::Thread;

/// Values of `Class::provenance`. Each higher one stands for a jar or a folder.
pub const UNCACHEABLE: u16 = 0;
pub const JDK: u16 = 1;
/// Bounds the table, for a program that makes loaders for ever.
const LAST: u16 = 8192;

/// How many frames lie between a built-in loader's own `defineClass` and the VM.
const DEFINING_FRAMES: usize = 5;

static LOCATIONS: LazyLock<Mutex<HashMap<String, u16>>> = LazyLock::new(Mutex::default);

/// Whether one of the JDK's loaders is defining a class that it has read itself. Programs can borrow its other methods.
pub fn is_loader_defining(thread: &Thread) -> bool {
    let built_in = boot_state::BUILTIN_LOADER.find();
    thread.frames().take(DEFINING_FRAMES).any(|frame| {
        Some(frame.method.class) == built_in && frame.method.name() == boot_state::builtin_loader::DEFINE_CLASS
    })
}

/// The provenance of a class that is being defined. A program's own loader may lie, so the builder checks its claims.
pub fn of(thread: &Thread, class: ClassRef, origin: Origin<'_>) -> u16 {
    match origin {
        Origin::BootPath => JDK,
        Origin::Location(_) if image().adopt(class.source.bytes).is_some() && is_loader_defining(thread) => JDK,
        Origin::Location(location) if !class.loader.storage.permanent || is_loader_defining(thread) => {
            let mut locations = LOCATIONS.lock();
            locations.get(location).copied().unwrap_or_else(|| {
                let next = registry().last_provenance.load(Relaxed).max(JDK) + 1;
                if next > LAST {
                    return UNCACHEABLE;
                }
                registry().last_provenance.store(next, Relaxed);
                locations.insert(location.into(), next);
                next
            })
        }
        _ => UNCACHEABLE,
    }
}

/// Notes where a provenance from the image is today.
pub fn locate(provenance: u16, location: &str) {
    LOCATIONS.lock().entry_ref(location).or_insert(provenance);
}

pub fn locations() -> Vec<(u16, String)> {
    LOCATIONS.lock().iter().map(|(location, &provenance)| (provenance, location.clone())).collect()
}

/// The jar or folder that a location names, if it is on this machine.
pub fn path_of(location: &str) -> Option<PathBuf> {
    let path = location.strip_prefix("file://").or_else(|| location.strip_prefix("file:"))?;
    let path = OsString::from_vec(percent_encoding::percent_decode_str(path).collect());
    path.as_bytes().starts_with(b"/").then(|| path.into())
}
