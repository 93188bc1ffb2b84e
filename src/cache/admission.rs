//! Where classes came from, and completing those that came from an image.
//!
//! When the JDK's loaders define a class, they also define its package and protection domain, which name the class
//! path and so are not in an image. Before Java code can see a cached class it is *admitted*: the first from each
//! package and source is fetched by its loader in the ordinary way, and the rest share the domain that it gets.

use std::sync::LazyLock;
use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::heap::Ref;
use crate::inspect::stats;
use crate::jdk::{self, boot_state};
use crate::loading::Origin;
use crate::metadata::{ClassRef, PackageRef, registry};
use crate::runtime::Throws;
use crate::thread::Thread;

/// Values of `Class::provenance`. Each higher one stands for a jar, a folder or a module.
pub const UNCACHEABLE: u16 = 0;
pub const BOOT_IMAGE: u16 = 1;

/// How many frames lie between a built-in loader's own `defineClass` and the VM.
const DEFINING_FRAMES: usize = 4;

static LOCATIONS: LazyLock<Mutex<HashMap<String, u16>>> = LazyLock::new(Mutex::default);
static FIRST_ADMITTED: LazyLock<Mutex<HashMap<(PackageRef, u16), ClassRef>>> = LazyLock::new(Mutex::default);

/// Whether one of the JDK's loaders is defining a class that it has read itself. Programs can borrow its other methods.
fn is_loader_defining(thread: &Thread) -> bool {
    let built_in = boot_state::BUILTIN_LOADER.find();
    thread.frames().take(DEFINING_FRAMES).any(|frame| {
        Some(frame.method.class) == built_in && frame.method.name() == boot_state::builtin_loader::DEFINE_CLASS
    })
}

/// The provenance of a class that is being defined.
pub fn provenance(thread: &Thread, class: ClassRef, origin: Origin<'_>) -> u16 {
    match origin {
        Origin::BootPath => BOOT_IMAGE,
        Origin::Location(location) if class.loader.storage.permanent && is_loader_defining(thread) => {
            *LOCATIONS.lock().entry_ref(location).or_insert_with(|| next_provenance(&registry().last_provenance))
        }
        _ => UNCACHEABLE,
    }
}

fn next_provenance(last: &AtomicU16) -> u16 {
    let next = |last: u16| last.max(BOOT_IMAGE).checked_add(1);
    last.fetch_update(Relaxed, Relaxed, next).ok().and_then(next).unwrap_or(UNCACHEABLE)
}

/// Takes a second definition of the class that this thread is admitting as the answer, if it is its loader's own.
pub fn accept_definition(thread: &Thread, class: ClassRef, domain: Option<Ref>) -> bool {
    let is_admission = is_loader_defining(thread);
    if is_admission {
        class.mirror().set(&jdk::class::PROTECTION_DOMAIN, domain);
    }
    is_admission
}

impl ClassRef {
    #[inline]
    pub fn is_admitted(self) -> bool {
        !self.awaits_admission.load(Acquire)
    }

    /// Must come before anything that lets Java code see the class.
    #[inline]
    pub fn admit(self, thread: &Thread) -> Throws<Self> {
        if self.is_admitted() || super::is_building() { Ok(self) } else { self.admit_slowly(thread) }
    }

    #[cold]
    fn admit_slowly(self, thread: &Thread) -> Throws<Self> {
        thread.check_native_stack()?;
        let mut related = self.element().into_iter().chain(self.superclass).chain(self.interfaces.iter().copied());
        related.try_for_each(|class| class.admit(thread).map(drop))?;
        let source = (self.package, self.provenance.load(Relaxed));
        let first = FIRST_ADMITTED.lock().get(&source).copied();
        match first {
            _ if self.is_array() => {}
            Some(first) => {
                self.mirror().set(&jdk::class::PROTECTION_DOMAIN, first.mirror().get(&jdk::class::PROTECTION_DOMAIN))
            }
            None => {
                let name = thread.new_string_from_utf8(&self.binary_name())?;
                let outer = thread.admitting.replace(Some(self));
                let fetched =
                    boot_state::builtin_loader::FIND_CLASS.call(thread, &[self.loader.object().into(), name.into()]);
                thread.admitting.set(outer);
                fetched?;
                FIRST_ADMITTED.lock().insert(source, self);
            }
        }
        // This is when an uncached run would have loaded it.
        stats::CLASSES_LOADED.add(u64::from(self.awaits_admission.swap(false, Release) && !self.is_array()));
        Ok(self)
    }
}
