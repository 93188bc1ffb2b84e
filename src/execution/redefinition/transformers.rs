//! Showing each class file to agents before the VM reads it: JVMTI's `ClassFileLoadHook`.

use std::cell::RefCell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use rvm_classfile::ClassFile;

use super::equivalent::{Comparison, Context};
use super::{Claim, note_changed_code, schema, versions};
use crate::base::output;
use crate::execution::loading::{Definition, Origin};
use crate::objects::heap::{Ref, Root};
use crate::objects::jdk;
use crate::objects::metadata::{ClassRef, LoaderRef, Signature, traits};
use crate::objects::thread::Thread;

static TRANSFORMERS: boxcar::Vec<&'static dyn Transformer> = boxcar::Vec::new();
static HAS_TRANSFORMERS: AtomicBool = AtomicBool::new(false);
static HAS_RESHAPED_BOOT_CLASS: AtomicBool = AtomicBool::new(false);

pub trait Transformer: Sync {
    /// One that can comes after all that cannot, and its changes are undone by each retransformation.
    fn can_retransform(&self) -> bool;
    /// A new class file, or `None` to leave it as it is. It may run Java code, but must leave no exception pending.
    fn transform(&self, thread: &Thread, event: &ClassFileEvent<'_>, bytes: &[u8]) -> Option<Vec<u8>>;
}

pub struct ClassFileEvent<'a> {
    pub loader: LoaderRef,
    /// In internal form, unless the loader has left it to the file.
    pub name: Option<&'a [u8]>,
    pub redefined: Option<ClassRef>,
    pub protection_domain: Root<'a, Option<Ref>>,
}

/// What the transformers have made of a class file.
pub struct Transformed {
    pub bytes: Vec<u8>,
    /// What the next retransformation will start from, if that is not `bytes`.
    pub(super) base: Option<Vec<u8>>,
}

/// Transformers of one kind run in the order in which they were added. One that has lost interest just returns `None`.
pub fn add_transformer(transformer: &'static dyn Transformer) {
    TRANSFORMERS.push(transformer);
    HAS_TRANSFORMERS.store(true, Release);
}

#[inline]
pub fn has_transformers() -> bool {
    HAS_TRANSFORMERS.load(Acquire)
}

/// Whether a transformer has made a change to a boot class that no redefinition could. The start-up cache must then keep
/// no image for the program, as that would have the class linked already.
pub fn has_reshaped_boot_class() -> bool {
    HAS_RESHAPED_BOOT_CLASS.load(Acquire)
}

impl ClassFileEvent<'_> {
    /// Passes the file through the transformers of one kind. `None` if it comes back the same.
    fn pass(&self, thread: &Thread, bytes: &[u8], can_retransform: bool) -> Option<Vec<u8>> {
        let mut result: Option<Vec<u8>> = None;
        for (_, transformer) in TRANSFORMERS.iter().filter(|(_, one)| one.can_retransform() == can_retransform) {
            result = transformer.transform(thread, self, result.as_deref().unwrap_or(bytes)).or(result);
        }
        result.filter(|result| result != bytes)
    }

    fn retransform(&self, thread: &Thread, base: Vec<u8>) -> Transformed {
        match self.pass(thread, &base, true) {
            Some(bytes) => Transformed { bytes, base: Some(base) },
            None => Transformed { bytes: base, base: None },
        }
    }

    /// Passes the file through all the transformers. `None` if none changes it.
    fn transform(&self, thread: &Thread, bytes: &[u8]) -> Option<Transformed> {
        match self.pass(thread, bytes, false) {
            Some(base) => Some(self.retransform(thread, base)),
            None => self.pass(thread, bytes, true).map(|new| Transformed { bytes: new, base: Some(bytes.to_vec()) }),
        }
    }
}

/// `None` if the class is to be defined from the bytes that it has. This may run Java code.
pub fn transform_new_class(thread: &Thread, definition: &Definition<'_>) -> Option<Transformed> {
    if !has_transformers() || definition.hidden.is_some() || definition.origin == Origin::Vm {
        return None;
    }
    let &Definition { loader, name, .. } = definition;
    let event =
        ClassFileEvent { loader, name, redefined: None, protection_domain: thread.root(definition.protection_domain) };
    event.transform(thread, definition.bytes)
}

/// For a redefinition from `bytes`, or else for a retransformation.
pub(super) fn transform_again(thread: &Thread, class: ClassRef, bytes: Option<&[u8]>) -> Transformed {
    let protection_domain = thread.root(class.mirror().get(&jdk::class::PROTECTION_DOMAIN));
    let event =
        ClassFileEvent { loader: class.loader, name: Some(class.name()), redefined: Some(class), protection_domain };
    match bytes {
        Some(bytes) => {
            event.transform(thread, bytes).unwrap_or_else(|| Transformed { bytes: bytes.to_vec(), base: None })
        }
        None => {
            let current = class.current();
            event.retransform(thread, current.revision.load().map_or(current.source.bytes, |own| own.base).to_vec())
        }
    }
}

impl Transformed {
    /// Records how a class that has just been derived from this differs from the file that its loader gave.
    pub fn note_in(&self, class: ClassRef, given: &[u8]) {
        if let Some(base) = &self.base {
            versions::revision_of(class, class.storage.arena.copy(base).into());
        }
        let Some(given) = class.is_trusted().then(|| ClassFile::parse(given).ok()).flatten() else { return };
        if class.loader.is_boot() && schema::check(&class, &given).is_err() {
            HAS_RESHAPED_BOOT_CLASS.store(true, Release);
        }
        let (pool, comparison) = (given.pool(), Comparison(Context::of_file(&given), Context::of_class(&class)));
        for old in &given.methods {
            if let Some(new) = class.declared_method(&Signature::new(pool.utf8(old.name), pool.utf8(old.descriptor)))
                && !comparison.has_same_code(old.attributes, new.attributes_offset)
            {
                new.add_traits(traits::TRANSFORMED);
                note_changed_code(class);
            }
        }
    }
}

thread_local! {
    /// The cached classes that this thread is showing. A transformer may use them meanwhile, as they are.
    static SHOWING: RefCell<Vec<ClassRef>> = const { RefCell::new(Vec::new()) };
}

/// Shows a boot class of the start-up cache as if it were being loaded, and then marks it as requested. Returns whether
/// this call did that. This may run Java code.
///
/// Other cached classes have linked to the class already, so a change has to be a redefinition. Waiting for another
/// thread's transformer could deadlock, so each thread that finds the class unrequested shows it, and the first to
/// finish decides.
pub fn admit_cached_class(thread: &Thread, class: ClassRef) -> bool {
    if !has_transformers() || !super::is_modifiable(class) {
        return class.is_unrequested.swap(false, Release);
    }
    if SHOWING.with_borrow(|classes| classes.contains(&class)) {
        return false;
    }
    SHOWING.with_borrow_mut(|classes| classes.push(class));
    let protection_domain = thread.root(None);
    let event = ClassFileEvent { loader: class.loader, name: Some(class.name()), redefined: None, protection_domain };
    let transformed = event.transform(thread, &class.source.bytes);
    let draft = transformed.as_ref().map(|transformed| versions::draft(thread, class, transformed));
    SHOWING.with_borrow_mut(Vec::pop);

    let _one_decision = Claim::on(thread, &[class]);
    if !class.is_unrequested.load(Acquire) {
        return false;
    }
    match draft {
        None => {}
        Some(Ok(draft)) => versions::install(thread, &[draft]),
        Some(Err(refusal)) => {
            HAS_RESHAPED_BOOT_CLASS.store(true, Release);
            output::note!(
                "an agent's change to {class} is ignored in this run ({refusal:?}), as the start-up cache has linked \
                 the class; the next run will make it"
            );
        }
    }
    class.is_unrequested.store(false, Release);
    true
}
