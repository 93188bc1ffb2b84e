//! Finding a class by name (JVMS §5.3.1 to §5.3.3).

use std::sync::atomic::Ordering::{Acquire, Relaxed};

use parking_lot::Mutex;
use rvm_classfile::{FieldType, descriptor, text};

use super::{Definition, Origin, boot_path, constraints, define};
use crate::base::counters;
use crate::execution::runtime::{self, Throws, monitors, throw};
use crate::execution::{hooks, redefinition};
use crate::gc;
use crate::objects::heap::Ref;
use crate::objects::jdk::{self, exceptions};
use crate::objects::metadata::{ClassRef, Loader, LoaderRef, Storage, registry};
use crate::objects::thread::Thread;

/// The name space of a `java.lang.ClassLoader`, made on first use. Null is the boot loader.
pub fn loader_of(object: Option<Ref>) -> LoaderRef {
    static CREATION: Mutex<()> = Mutex::new(());
    let Some(object) = object else { return registry().boot_loader() };
    Loader::of(object).unwrap_or_else(|| {
        let _only_one = CREATION.lock();
        Loader::of(object).unwrap_or_else(|| create_loader(object))
    })
}

fn create_loader(object: Ref) -> LoaderRef {
    let [is_platform, is_application] =
        [&jdk::PLATFORM_CLASS_LOADER, &jdk::APP_CLASS_LOADER].map(|known| known.find() == Some(object.class()));
    let storage = Storage::create(is_platform || is_application);
    let description =
        object.get(&jdk::class_loader::NAME_AND_ID).map_or_else(|| object.class().to_string(), Ref::to_text);
    let loader = Loader::create(storage, storage.new_cell_address(object), &description, is_platform);
    if let Some(module) = object.get(&jdk::class_loader::UNNAMED_MODULE) {
        loader.unnamed_module().bind(module);
    }
    jdk::class_loader::METADATA.place_in(object).write(true, (loader.address() as i32).into());
    loader
}

/// The class or array class `name` as `loader` sees it. A missing one is a `NoClassDefFoundError`.
pub fn load(thread: &Thread, loader: LoaderRef, name: &[u8]) -> Throws<ClassRef> {
    let cause = match find(thread, loader, name) {
        Ok(Some(class)) => return Ok(class),
        Ok(None) => None,
        Err(_) if runtime::exception_is(thread, &exceptions::CLASS_NOT_FOUND) => thread.take_exception(),
        Err(thrown) => return Err(thrown),
    };
    Err(runtime::throw_caused(thread, &exceptions::NO_CLASS_DEF_FOUND, Some(&text::display(name)), cause))
}

/// The class of a field descriptor or return type, which may be primitive or `V`.
pub fn load_descriptor(thread: &Thread, loader: LoaderRef, descriptor: &[u8]) -> Throws<ClassRef> {
    match descriptor {
        [b'L', name @ .., b';'] => load(thread, loader, name),
        [b'[', ..] => load(thread, loader, descriptor),
        _ => Ok(registry().primitive(FieldType::of(descriptor))),
    }
}

/// As `load`, but a missing class is `None` or the loader's own `ClassNotFoundException`.
pub fn find(thread: &Thread, loader: LoaderRef, name: &[u8]) -> Throws<Option<ClassRef>> {
    gc::may_collect(thread);
    match name {
        [b'[', ..] if !descriptor::is_field(name) => Ok(None),
        [b'[', element @ ..] => {
            let element = match element {
                [b'L', name @ .., b';'] => find(thread, loader, name)?,
                [b'[', ..] => find(thread, loader, element)?,
                _ => Some(registry().primitive(FieldType::of(element))),
            };
            element.map(|element| element.array_class(thread)).transpose()
        }
        _ => match (loader.find(name), loader.object()) {
            (Some(class), _) => {
                class.request(thread);
                Ok(Some(class))
            }
            (None, Some(object)) => ask_loader(thread, loader, object, name),
            // A stand-in only predicts, and the boot loader's class is the best guess.
            (None, None) if loader.is_stand_in() => find(thread, registry().boot_loader(), name),
            (None, None) if !descriptor::is_class_name(name) => Ok(None),
            (None, None) => {
                let Some(bytes) = boot_path::find(name) else { return Ok(None) };
                define(thread, Definition { name: Some(name), ..Definition::new(loader, &bytes, Origin::BootPath) })
                    .map(Some)
            }
        },
    }
}

fn ask_loader(thread: &Thread, loader: LoaderRef, object: Ref, name: &[u8]) -> Throws<Option<ClassRef>> {
    let parent = object.get(&jdk::class_loader::PARENT);
    let found = if jdk::DELEGATING_CLASS_LOADER.find() == Some(object.class()) {
        // It defines one generated accessor, and has nothing else of its own to find.
        find(thread, loader_of(parent), name)?
    } else if let Some(class) = built_in_answer(thread, loader, name)? {
        Some(class)
    } else {
        call_load_class(thread, loader.object().expect("not the boot loader"), name)?
    };
    let Some(class) = found.filter(|class| class.name() == name && !class.is_primitive()) else { return Ok(None) };
    record(thread, loader, class).map(Some)
}

/// What one of the JDK's own loaders would return, if that is known without running its code. Most references that a
/// program makes are to the boot loader's modules, and the start-up cache knows where most of the others lie.
pub fn built_in_answer(thread: &Thread, loader: LoaderRef, name: &[u8]) -> Throws<Option<ClassRef>> {
    if !loader.is_built_in() || jdk::has_security_manager() || redefinition::has_changed_loaders() {
        return Ok(None);
    }
    let boot = registry().boot_loader();
    if boot.has_module_for(name) { find(thread, boot, name) } else { Ok(hooks::cache().load(thread, loader, name)) }
}

impl ClassRef {
    /// Treats a boot class from the start-up cache as being loaded, now that an uncached run would load it. An agent's
    /// code may run.
    #[inline]
    pub fn request(self, thread: &Thread) {
        if self.is_unrequested.load(Acquire) {
            self.request_first(thread);
        }
    }

    #[inline(never)]
    fn request_first(self, thread: &Thread) {
        if redefinition::admit_cached_class(thread, self) {
            counters::CLASSES_LOADED.add(1);
            for supertype in self.supertypes() {
                supertype.request(thread);
            }
        }
    }
}

/// Every class and array class that a program could know of. The start-up cache's others are left out.
pub fn loaded_classes() -> impl Iterator<Item = ClassRef> {
    registry().classes().filter(|class| {
        let element = class.innermost();
        let is_ahead = element.is_unrequested.load(Relaxed) && !element.is_initialized();
        !class.is_primitive() && !is_ahead && !element.loader.is_stand_in()
    })
}

fn call_load_class(thread: &Thread, object: Ref, name: &[u8]) -> Throws<Option<ClassRef>> {
    let (storage, object) = (loader_of(Some(object)).storage, thread.root(object));
    runtime::require_room_for_metadata(thread, storage, 0)?;
    let dotted: Vec<u8> = name.iter().map(|&byte| if byte == b'/' { b'.' } else { byte }).collect();
    let call = || {
        let name = runtime::new_string_from_utf8(thread, &dotted)?;
        let mirror: Option<Ref> =
            jdk::class_loader::LOAD_CLASS.call(thread, &[object.load().into(), name.into()])?.get();
        Ok(mirror.map(ClassRef::from_mirror))
    };
    let parallel = object.get(&jdk::class_loader::PARALLEL_LOCK_MAP).is_some();
    if parallel { call() } else { monitors::synchronized(thread, object.load(), call) }
}

/// Makes `loader` an initiating loader of `class`, and returns the class that it has under that name.
pub fn record(thread: &Thread, loader: LoaderRef, class: ClassRef) -> Throws<ClassRef> {
    match constraints::admit(loader, class) {
        Ok(recorded) => Ok(recorded),
        Err(other) => throw!(
            thread,
            LINKAGE,
            "loader constraint violation: loader {} wants to load {} {class}. A different {} with the same name was \
             previously loaded by {}. ({other} is in {})",
            loader.description(),
            class.kind_name(),
            other.kind_name(),
            other.loader.description(),
            other.whereabouts()
        ),
    }
}
