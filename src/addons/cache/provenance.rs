//! Where classes came from. The cache takes only those that lie in a file, so it never holds what a program made.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::execution::loading::{Origin, is_loader_defining};
use crate::objects::jdk::class_path::JDK_LOCATION;
use crate::objects::metadata::{Class, ClassRef, LoaderRef};
use crate::objects::thread::Thread;

/// Values of `Class::provenance`. Each higher one stands for a jar or a folder.
pub const UNCACHEABLE: u16 = Class::UNCACHEABLE;
pub const JDK: u16 = 1;
/// Bounds the table, for a program that makes loaders for ever.
const LAST: u16 = 8192;

static LOCATIONS: LazyLock<Mutex<HashMap<String, u16>>> = LazyLock::new(Mutex::default);

/// The provenance of a class that is being defined. A program's own loader may lie, so the builder checks its claims.
pub fn of(thread: &Thread, loader: LoaderRef, origin: Origin<'_>) -> u16 {
    match origin {
        Origin::BootPath => JDK,
        Origin::Cache(provenance) => provenance,
        Origin::Location(location) if !loader.is_built_in() => of_location(location),
        Origin::Location(location) if is_loader_defining(thread) => {
            if location.starts_with(JDK_LOCATION) {
                JDK
            } else {
                of_location(location)
            }
        }
        Origin::Location(_) | Origin::Generated | Origin::Vm => UNCACHEABLE,
    }
}

pub fn of_class(class: ClassRef) -> u16 {
    class.provenance.load(Relaxed)
}

/// The provenance for the URL of a jar or a folder.
pub fn of_location(location: &str) -> u16 {
    let mut locations = LOCATIONS.lock();
    let next = JDK + 1 + locations.len() as u16;
    match locations.get(location) {
        Some(&known) => known,
        None if next > LAST => UNCACHEABLE,
        None => {
            locations.insert(location.into(), next);
            next
        }
    }
}

pub fn locations() -> Vec<(u16, String)> {
    LOCATIONS.lock().iter().map(|(location, &provenance)| (provenance, location.clone())).collect()
}

/// The jar or folder that a location names, if it is on this machine.
pub fn path_of(location: &str) -> Option<PathBuf> {
    let path = location.strip_prefix("file://").or_else(|| location.strip_prefix("file:"))?;
    Some(unescape(path)).filter(|path| path.is_absolute())
}

/// As `path_of`, or else the jar that the location lies within, as in `jar:file:/app.jar!/lib/a.jar!/`. Spring Boot
/// also writes that as `jar:nested:/app.jar/!lib/a.jar!/`.
pub fn outermost_file(location: &str) -> Option<PathBuf> {
    let Some(inner) = location.strip_prefix("jar:") else { return path_of(location) };
    match inner.strip_prefix("nested:") {
        Some(nested) => Some(unescape(nested.split("/!").next()?)).filter(|path| path.is_absolute()),
        None => outermost_file(inner.split("!/").next()?),
    }
}

pub fn unescape(url_path: &str) -> PathBuf {
    OsString::from_vec(percent_encoding::percent_decode_str(url_path).collect()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_within_a_jar_leads_to_that_jar() {
        let within = ["file:/a%20b.jar", "jar:file:///a%20b.jar!/lib/c.jar!/", "jar:nested:/a%20b.jar/!classes/!/"];
        for location in within {
            assert_eq!(outermost_file(location), Some("/a b.jar".into()), "{location}");
        }
        for location in ["jar:rsrc:c.jar!/", "http://host/a.jar", "file:a.jar", ""] {
            assert_eq!(outermost_file(location), None, "{location}");
        }
    }
}
