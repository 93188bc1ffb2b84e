//! Making a version of a class, and putting it in force.

use std::sync::atomic::Ordering::Relaxed;

use rvm_classfile::{Accepted, ClassFile, FormatError, Member};

use super::equivalent::{Comparison, Context};
use super::{Refusal, Transformed, admit_agents, note_changed_code, schema};
use crate::base::config::config;
use crate::base::memory::{Bytes, Ptr};
use crate::execution::{loading, runtime, tiering};
use crate::gc;
use crate::objects::heap::{Place, Root};
use crate::objects::jdk::{self, exceptions};
use crate::objects::metadata::{ClassRef, MethodRef, Revision, Storage, registry};
use crate::objects::thread::Thread;

/// A version that is not yet in force.
pub struct Draft<'t> {
    version: ClassRef,
    /// The original's methods whose code it changes.
    changed: Vec<MethodRef>,
    _anchor: Root<'t>,
}

pub fn draft<'t>(thread: &'t Thread, class: ClassRef, new: &Transformed) -> Result<Draft<'t>, Refusal> {
    let file = read(class, &new.bytes)?;
    let refuse = |refusal: Refusal| {
        let is_exhausted = runtime::exception_is(thread, &exceptions::OUT_OF_MEMORY);
        thread.take_exception();
        if is_exhausted { Refusal::OutOfMemory } else { refusal }
    };
    class.link(thread).map_err(|_| refuse(Refusal::InvalidClass))?;
    admit_agents(thread, class).map_err(|_| refuse(Refusal::InvalidClass))?;
    let methods = schema::check(&class, &file)?;
    if config().verify && !class.magic && *new.bytes != *class.current().source.bytes {
        class.verify_file(thread, &new.bytes).map_err(|_| refuse(Refusal::FailsVerification))?;
    }
    gc::unload_if_due(thread);
    let size = new.bytes.len() + new.base.as_ref().map_or(0, Vec::len);
    if !gc::make_room_for_metadata(thread, class.storage, size) || !gc::make_room_in_metaspace(thread, size) {
        return Err(Refusal::OutOfMemory);
    }
    let version = build(class, &file, &methods, new.base.as_deref());
    let comparison = Comparison(Context::of_class(&class), Context::of_file(&file));
    let changed = (class.methods.pointers().zip(&methods))
        .filter(|(old, new)| !comparison.has_same_code(old.attributes_offset, new.attributes))
        .map(|(old, _)| old)
        .collect();
    Ok(Draft { version, changed, _anchor: thread.root(version.anchor()) })
}

fn read<'a>(class: ClassRef, bytes: &'a [u8]) -> Result<ClassFile<'a>, Refusal> {
    let refuse = |error| match error {
        FormatError::UnsupportedVersion(_) => Refusal::UnsupportedVersion,
        FormatError::Module(_) => Refusal::NamesDiffer,
        FormatError::Truncated | FormatError::Malformed(_) => Refusal::InvalidFormat,
    };
    if bytes.len() > loading::MAX_CLASS_FILE_SIZE {
        return Err(Refusal::InvalidFormat);
    }
    let file = ClassFile::parse(bytes).map_err(refuse)?;
    // The JDK's own classes may use preview features.
    let preview = config().enable_preview || class.is_trusted();
    file.check_format(Accepted { latest: jdk::release().class_version, preview }).map_err(refuse)?;
    if file.name().map_err(refuse)? != class.name() {
        return Err(Refusal::NamesDiffer);
    }
    Ok(file)
}

fn build(class: ClassRef, file: &ClassFile<'_>, methods: &[Member], base: Option<&[u8]>) -> ClassRef {
    let storage = Storage::create(false);
    storage.depend_on(class.storage);
    let version = loading::build_version(class, storage, file, methods);
    let anchor = storage.new_cell_address(loading::create_mirror(version));
    version.header.mirror.store(class.header.mirror.load(Relaxed), Relaxed);
    let base = base.map_or(version.source.bytes, |base| storage.arena.copy(base).into());
    version.revision.store(Some(storage.arena.put(Revision::new(base, anchor))));
    storage.add_unlisted(version);
    version
}

/// The revision of an original, which is made with this base if it has none.
pub fn revision_of(class: ClassRef, base: Bytes) -> Ptr<Revision> {
    class.revision.load().unwrap_or_else(|| {
        let anchor = class.storage.new_cell_address(class.mirror());
        class.revision.publish(class.storage.arena.put(Revision::new(base, anchor)))
    })
}

pub fn install(thread: &Thread, drafts: &[Draft<'_>]) {
    thread.stop_the_world(|world| {
        let changed = || drafts.iter().flat_map(|draft| draft.changed.iter().copied());
        // No code inlines a method once it has been replaced.
        let first_changes: Vec<MethodRef> = changed().filter(|method| method.replacement().is_none()).collect();
        let _no_compilation = (!first_changes.is_empty()).then(gc::hold_classes);
        if !first_changes.is_empty() {
            tiering::invalidate_users(world, &first_changes);
        }
        drafts.iter().for_each(put_in_force);
    });
}

fn put_in_force(&Draft { version, ref changed, .. }: &Draft<'_>) {
    let class = version.original();
    let revision = revision_of(class, class.source.bytes);
    revision.newest.store(Some(version));
    Place::of_cell(revision.anchor).store(Some(version.anchor()));
    for (method, replacement) in class.methods.pointers().zip(version.methods.pointers()) {
        if method.replacement().is_some() || changed.contains(&method) {
            tiering::redirect(method, replacement);
            note_changed_code(class);
        }
    }
    // Reflection's caches, which hold inherited members too, are good for one value of this count.
    for subtype in registry().classes().filter(|other| !other.is_array() && other.is_subtype_of(class)) {
        let count = subtype.mirror().get(&jdk::instrument::REDEFINITION_COUNT);
        subtype.mirror().set(&jdk::instrument::REDEFINITION_COUNT, count.wrapping_add(1));
    }
    tracing::info!(target: "class", %class, methods = changed.len(), "redefined {class}");
}
