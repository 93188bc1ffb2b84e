//! Changing classes on behalf of agents: as they are loaded, and afterwards.
//!
//! [`transformers`] shows class files to agents. A new file must keep the class's [`schema`]. It becomes a
//! [version](crate::objects::metadata::Revision), and each method whose code is no longer [`equivalent`] passes its calls
//! on to that. Frames that have begun finish the code that they have, and a version is unloaded when the last one has.

mod equivalent;
mod prefixes;
mod schema;
mod transformers;
mod versions;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{Condvar, Mutex};

pub use prefixes::{set_native_prefixes, wrapped_by, wrapper_of};
pub use transformers::{
    ClassFileEvent, Transformed, Transformer, add_transformer, admit_cached_class, has_reshaped_boot_class,
    has_transformers, transform_new_class,
};

use crate::execution::invoke;
use crate::execution::runtime::Throws;
use crate::objects::jdk;
use crate::objects::metadata::ClassRef;
use crate::objects::thread::Thread;

/// Why no class was redefined. Each value is JVMTI's number for the error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The class cannot be linked.
    InvalidClass = 21,
    InvalidFormat = 60,
    FailsVerification = 62,
    MethodAdded = 63,
    SchemaChanged = 64,
    HierarchyChanged = 66,
    MethodDeleted = 67,
    UnsupportedVersion = 68,
    NamesDiffer = 69,
    ClassModifiersChanged = 70,
    MethodModifiersChanged = 71,
    /// Its nest, its record components or its permitted subclasses.
    AttributeChanged = 72,
    Unmodifiable = 79,
    OutOfMemory = 110,
}

pub fn is_modifiable(class: ClassRef) -> bool {
    !class.is_array() && !class.is_primitive() && !class.hidden && !invoke::is_shared_code(class)
}

/// Gives each class a new class file, after the transformers have seen it. Either all change at once, or none does.
/// The caller keeps the classes loaded. No exception is left pending.
pub fn redefine(thread: &Thread, definitions: &[(ClassRef, &[u8])]) -> Result<(), Refusal> {
    let classes: Vec<ClassRef> = definitions.iter().map(|&(class, _)| class).collect();
    change(thread, &classes, |index| transformers::transform_again(thread, classes[index], Some(definitions[index].1)))
}

/// As `redefine`, with what the transformers that can retransform now make of each class.
pub fn retransform(thread: &Thread, classes: &[ClassRef]) -> Result<(), Refusal> {
    change(thread, classes, |index| transformers::transform_again(thread, classes[index], None))
}

fn change(thread: &Thread, classes: &[ClassRef], transform: impl Fn(usize) -> Transformed) -> Result<(), Refusal> {
    if !classes.iter().copied().all(is_modifiable) {
        return Err(Refusal::Unmodifiable);
    }
    let _one_change_at_a_time = Claim::on(thread, classes);
    let drafts = classes.iter().enumerate().map(|(index, &class)| versions::draft(thread, class, &transform(index)));
    versions::install(thread, &drafts.collect::<Result<Vec<_>, _>>()?);
    Ok(())
}

/// The classes that are being changed, each with the address of the thread that is doing it.
static CLAIMS: Mutex<Vec<(ClassRef, usize)>> = Mutex::new(Vec::new());
static CLAIM_ENDED: Condvar = Condvar::new();

/// Keeps other threads from changing some classes, so that the last transformation to run is the one that stands.
struct Claim(Vec<(ClassRef, usize)>);

impl Claim {
    fn on(thread: &Thread, classes: &[ClassRef]) -> Self {
        let owner = std::ptr::from_ref(thread) as usize;
        thread.blocking(|| {
            let mut claims = CLAIMS.lock();
            CLAIM_ENDED.wait_while(&mut claims, |claims| {
                claims.iter().any(|(class, other)| *other != owner && classes.contains(class))
            });
            let new: Vec<_> =
                classes.iter().map(|&class| (class, owner)).filter(|claim| !claims.contains(claim)).collect();
            claims.extend(&new);
            Self(new)
        })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        CLAIMS.lock().retain(|claim| !self.0.contains(claim));
        CLAIM_ENDED.notify_all();
    }
}

/// Lets a changed class's module read the unnamed modules of the boot and system loaders, which the new code may call.
pub fn admit_agents(thread: &Thread, class: ClassRef) -> Throws<()> {
    let module = class.module();
    match module.object().filter(|_| !module.admits_agents.swap(true, Relaxed)) {
        Some(object) => jdk::instrument::modules::ADMIT_AGENTS.call(thread, &[object.into()]).map(drop),
        None => Ok(()),
    }
}

static HAS_CHANGED_LINKERS: AtomicBool = AtomicBool::new(false);
static HAS_CHANGED_LOADERS: AtomicBool = AtomicBool::new(false);

/// Whether an agent has changed code that the JDK links call sites with. The VM must then link none in its place.
pub fn has_changed_linkers() -> bool {
    HAS_CHANGED_LINKERS.load(Relaxed)
}

/// The same for the code of the JDK's class loaders.
pub fn has_changed_loaders() -> bool {
    HAS_CHANGED_LOADERS.load(Relaxed)
}

fn note_changed_code(class: ClassRef) {
    let is_among = |prefixes: &[&str]| {
        class.loader.is_boot() && prefixes.iter().any(|prefix| class.name().starts_with(prefix.as_bytes()))
    };
    HAS_CHANGED_LINKERS.fetch_or(is_among(jdk::instrument::LINKERS), Relaxed);
    HAS_CHANGED_LOADERS.fetch_or(is_among(jdk::instrument::LOADERS), Relaxed);
}
