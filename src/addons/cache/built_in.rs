//! Loading a cached class for one of the JDK's own loaders without running that loader's code.
//!
//! Adoption needs the bytes that the loader reads, and reading them is most of the cost of a cached run. So where it
//! is certain what the loader would read now, the VM defines those bytes itself. The first class from each package and
//! source always goes through the loader, which defines the package and the protection domain, and checks seals.

use std::sync::LazyLock;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::jars::Home;
use super::{adoption, class_path, provenance};
use crate::base::config::config;
use crate::execution::loading::{self, Definition, Origin};
use crate::execution::redefinition;
use crate::execution::runtime::{self, Throws};
use crate::objects::jdk;
use crate::objects::jdk::class_path::PATCH_PROPERTIES;
use crate::objects::metadata::{ClassRef, LoaderRef, PackageRef, package_name, registry};
use crate::objects::thread::Thread;

/// For each package and provenance, a class that a built-in loader has read itself.
static PRECEDENTS: LazyLock<Mutex<HashMap<(PackageRef, u16), ClassRef>>> = LazyLock::new(Mutex::default);

pub fn class_defined(class: ClassRef, origin: Origin<'_>) {
    let provenance = class.provenance.load(std::sync::atomic::Ordering::Relaxed);
    let is_read = matches!(origin, Origin::Location(_)) && provenance != provenance::UNCACHEABLE;
    if is_read && class.loader.is_built_in() && super::restored().is_some() {
        PRECEDENTS.lock().entry((class.package, provenance)).or_insert(class);
    }
}

/// The class that a built-in loader would define or get from its parent, or `None` if only it can tell. There must be
/// no security manager.
pub fn load(thread: &Thread, loader: LoaderRef, name: &[u8]) -> Option<ClassRef> {
    super::restored()?;
    try_load(thread, loader, name).unwrap_or_else(|_| {
        // The loader will meet the same failure, and give it the true stack trace.
        thread.take_exception();
        None
    })
}

fn try_load(thread: &Thread, loader: LoaderRef, name: &[u8]) -> Throws<Option<ClassRef>> {
    let parent = loading::loader_of(loader.object().and_then(|object| object.get(&jdk::class_loader::PARENT)));
    if !parent.is_boot() && parent.has_module_for(name) {
        return parent.find(name).map_or_else(|| try_load(thread, parent, name), |class| Ok(Some(class)));
    }
    let Some(expected) = adoption::expected(loader, name) else { return Ok(None) };
    let Some(package) = loader.find_package(package_name(name)) else { return Ok(None) };
    runtime::check_native_stack(thread)?;
    let provenance = match (expected.prediction().load().map(|prediction| prediction.home), package.module.name) {
        (Some(Home::Jdk), Some(_)) if !is_jdk_patched() => Some(provenance::JDK),
        (Some(Home::ClassPath { jar, is_contested }), None) if !is_in_ancestor(thread, parent, name)? => {
            class_path::search(thread, loader, expected, jar, is_contested)?
        }
        _ => None,
    };
    let Some(provenance) = provenance else { return Ok(None) };
    let Some(precedent) = PRECEDENTS.lock().get(&(package, provenance)).copied() else { return Ok(None) };

    // A supertype that the loader must read is left to it, along with this class, so that errors have true traces.
    // But an agent must see the class before its supertypes.
    let supertypes = expected.interfaces.iter().copied().chain(expected.superclass);
    for supertype in supertypes.filter(|_| !redefinition::has_transformers()) {
        if !loader.has(supertype) && loader.find(supertype.name()).is_none() {
            let Some(found) = loading::built_in_answer(thread, loader, supertype.name())? else { return Ok(None) };
            loading::record(thread, loader, found)?;
        }
    }
    let definition = Definition {
        name: Some(name),
        protection_domain: precedent.mirror().get(&jdk::class::PROTECTION_DOMAIN),
        ..Definition::new(loader, &expected.source.bytes, Origin::Cache(provenance))
    };
    loading::define(thread, definition).map(Some)
}

fn is_in_ancestor(thread: &Thread, parent: LoaderRef, name: &[u8]) -> Throws<bool> {
    Ok(parent.find(name).is_some() || loading::find(thread, registry().boot_loader(), name)?.is_some())
}

fn is_jdk_patched() -> bool {
    static IS_PATCHED: LazyLock<bool> = LazyLock::new(|| {
        config().properties.iter().any(|(name, _)| name.as_encoded_bytes().starts_with(PATCH_PROPERTIES.as_bytes()))
    });
    *IS_PATCHED
}
