//! Deriving a class from its class file (JVMS §5.3.5).

use std::sync::atomic::Ordering::Relaxed;

use rvm_classfile::{Accepted, ClassFile, FormatError, access as flags, attribute, text};

use super::image::image;
use super::layout::{self, Blueprint};
use super::{access, load};
use crate::base::config::config;
use crate::base::memory::Bytes;
use crate::execution::debugging::{self, Event};
use crate::execution::runtime::{self, Thrown, Throws, throw};
use crate::execution::{hooks, redefinition, tiering};
use crate::gc;
use crate::objects::heap::{GLOBALS, Ref};
use crate::objects::jdk::class_path::{BUILTIN_LOADER, builtin_loader};
use crate::objects::jdk::{self, exceptions};
use crate::objects::metadata::{ClassRef, InitState, LoaderRef, Storage, package_name, registry};
use crate::objects::thread::Thread;

/// The most superclasses that a class may have.
const MAX_DEPTH: u16 = 2000;
/// The largest class file.
pub const MAX_SIZE: usize = 64 << 20;

pub struct Definition<'a> {
    pub loader: LoaderRef,
    /// Not in the heap, where they could move.
    pub bytes: &'a [u8],
    pub origin: Origin<'a>,
    /// The name that the class must have. For a hidden class, the name that it is given.
    pub name: Option<&'a [u8]>,
    pub protection_domain: Option<Ref>,
    pub hidden: Option<Hidden>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin<'a> {
    BootPath,
    /// A loader read the class from this place.
    Location(&'a str),
    /// Java code made the class, or did not say where it came from.
    Generated,
    /// The VM wrote the class itself, so it needs no checks.
    Vm,
    /// The start-up cache has shown that a built-in loader would read these bytes, from this provenance.
    Cache(u16),
}

#[derive(Clone, Copy)]
pub struct Hidden {
    /// The nest that the class joins; otherwise it is its own host.
    pub nest_host: Option<ClassRef>,
    /// Whether the class stays loaded as long as its loader does.
    pub strong: bool,
    pub class_data: Option<Ref>,
}

impl<'a> Definition<'a> {
    pub fn new(loader: LoaderRef, bytes: &'a [u8], origin: Origin<'a>) -> Self {
        Self { loader, bytes, origin, name: None, protection_domain: None, hidden: None }
    }
}

/// The caller keeps the loader alive, and must root the mirror of a hidden class that is not strong before
/// the next collection.
pub fn define(thread: &Thread, definition: Definition<'_>) -> Throws<ClassRef> {
    let Definition { loader, origin, hidden, .. } = definition;
    let protection_domain = thread.root(definition.protection_domain);
    let class_data = thread.root(hidden.and_then(|hidden| hidden.class_data));
    let given = definition.bytes;
    let transformed = redefinition::transform_new_class(thread, &definition);
    let definition = Definition { bytes: transformed.as_ref().map_or(given, |new| &new.bytes), ..definition };
    let checked = config().verify && (!loader.is_boot() || transformed.is_some()) && origin != Origin::Vm;
    let adopted = adopt(thread, &definition)?;
    let is_adopted = adopted.is_some();
    let class = match adopted {
        Some(class) => class,
        None => {
            let (file, name) = read(thread, &definition, checked)?;
            derive(thread, &definition, &file, name)?
        }
    };
    let storage = class.storage;
    let is_from_image = origin == Origin::BootPath && class.is_in_unpatched_boot_module();
    if origin != Origin::Vm && !class.magic && !is_from_image {
        check_supertypes(thread, class)?;
    }
    if class.state() == InitState::Loaded
        && (loader.is_boot() || class.magic)
        && class.supertypes().all(|ty| ty.state() > InitState::Loaded)
    {
        class.set_state(InitState::Linked);
    }
    if jdk::CLASS.find().is_some() {
        let mirror = if is_adopted { class.mirror() } else { layout::create_mirror(class) };
        mirror.set(&jdk::class::PROTECTION_DOMAIN, protection_domain.load());
        mirror.set(&jdk::class::CLASS_DATA, class_data.load());
        tiering::optimising::admit_subclass(thread, class);
    }
    match &transformed {
        Some(transformed) => transformed.note_in(class, given),
        None => class.provenance.store(hooks::cache().provenance(thread, loader, origin), Relaxed),
    }
    if let Some(hidden) = hidden {
        let host = hidden.nest_host.unwrap_or(class);
        storage.depend_on(host.storage);
        class.nest_host.store(Some(host));
    } else {
        let recorded = load::record(thread, loader, class)?;
        if recorded != class {
            return meet_duplicate(thread, &definition, recorded);
        }
    }
    storage.add_class(class);
    if !storage.permanent && !config().class_unloading {
        GLOBALS.lock().add(Some(class.mirror()));
    }
    hooks::views().class_defined(class, origin);
    hooks::cache().class_defined(class, origin);
    let is_linked = class.state() > InitState::Loaded;
    debugging::post(thread, Event::ClassLoad(class));
    if transformed.is_some() {
        redefinition::admit_agents(thread, class)?;
    }
    if class.name() == jdk::diagnostics::ATTACH_API {
        hooks::diagnostics().expect_attach(thread);
    }

    if origin == Origin::Vm {
        let _keep_loaded = thread.root(class.mirror());
        for supertype in class.supertypes() {
            supertype.link(thread)?;
        }
        class.constrain_overrides(thread)?;
        class.set_state(InitState::Linked);
    }
    if is_linked || origin == Origin::Vm {
        debugging::post(thread, Event::ClassPrepare(class));
    }
    Ok(class)
}

/// For the start-up cache: a class of a stand-in loader. A run has already checked its format.
pub fn define_ahead(thread: &Thread, definition: &Definition<'_>) -> Throws<ClassRef> {
    let (file, name) = read(thread, definition, false)?;
    let class = derive(thread, definition, &file, name)?;
    layout::create_mirror(class);
    class.storage.add_unlisted(class);
    if class.hidden { Ok(class) } else { load::record(thread, definition.loader, class) }
}

/// The class that the start-up cache has made of the same bytes and the same supertypes, if there is one.
fn adopt(thread: &Thread, definition: &Definition<'_>) -> Throws<Option<ClassRef>> {
    let &Definition { loader, bytes, origin: Origin::Location(_) | Origin::Cache(_), name: Some(name), .. } =
        definition
    else {
        return Ok(None);
    };
    let Some(class) = hooks::cache().offer(loader, name, bytes).filter(|_| loader.find(name).is_none()) else {
        return Ok(None);
    };
    if class.supertypes().all(|supertype| loader.has(supertype)) {
        return Ok(hooks::cache().adopt(class, loader).then_some(class));
    }
    // Loading may collect garbage, and unload the expected supertypes along with their names.
    let superclass = class.superclass.map(|expected| expected.name().to_vec());
    let interfaces: Vec<Vec<u8>> = class.interfaces.iter().map(|expected| expected.name().to_vec()).collect();
    let (superclass, interfaces) =
        load_supertypes(thread, loader, name, superclass.as_deref(), interfaces.iter().map(Vec::as_slice))?;
    let is_adopted =
        superclass == class.superclass && interfaces == *class.interfaces && hooks::cache().adopt(class, loader);
    Ok(is_adopted.then_some(class))
}

fn derive(thread: &Thread, definition: &Definition<'_>, file: &ClassFile<'_>, name: &[u8]) -> Throws<ClassRef> {
    let &Definition { loader, bytes, hidden, .. } = definition;
    let name_at = |&index: &u16| file.pool().class_name(index);
    let superclass = (file.super_class != 0).then(|| name_at(&file.super_class));
    let (superclass, interfaces) =
        load_supertypes(thread, loader, name, superclass, file.interfaces.iter().map(name_at))?;
    if !loader.storage.permanent || hidden.is_some() {
        gc::unload_if_due(thread);
    }
    runtime::require_room_for_metadata(thread, loader.storage, bytes.len())?;
    if !loader.is_boot() && !gc::make_room_in_metaspace(thread, bytes.len()) {
        return Err(runtime::run_out_of_memory(thread, "Metaspace"));
    }

    let storage = match hidden {
        Some(Hidden { strong: false, .. }) => Storage::create(false),
        // A duplicate is derived only because its other faults are reported first. The next full collection frees it.
        None if loader.find(name).is_some() => Storage::create(false),
        _ => loader.storage,
    };
    storage.depend_on(loader.storage);
    let hidden_name = hidden.map(|_| [name, format!("+{:#018x}", registry().fresh_id()).as_bytes()].concat());
    // The start-up cache packs its classes together, as they would fill more pages of the JDK's file.
    let in_place = image().containing(bytes).filter(|_| !hooks::cache().packs_class_files());
    let blueprint = Blueprint {
        file,
        bytes: in_place.map_or_else(|| storage.arena.copy(bytes).into(), Bytes::of_static),
        hidden_name: hidden_name.map(|name| storage.arena.copy(&name).into()),
        storage,
        loader,
        package: loader.package(package_name(name)),
        superclass,
        interfaces: &interfaces,
    };
    layout::build(thread, &blueprint)
}

fn read<'a>(thread: &Thread, definition: &Definition<'a>, checked: bool) -> Throws<(ClassFile<'a>, &'a [u8])> {
    let accepted = Accepted { latest: jdk::release().class_version, preview: config().enable_preview };
    let check_name = |declared: &[u8]| -> Throws<()> {
        if let Some(name) = definition.name.filter(|&name| name != declared && definition.hidden.is_none()) {
            throw!(thread, NO_CLASS_DEF_FOUND, "{} (wrong name: {})", text::display(name), text::display(declared));
        }
        Ok(())
    };
    let refuse = |error: FormatError| -> Thrown {
        // HotSpot checks the name and loads the interfaces before it reads the rest of the file.
        if let Some((declared, interfaces)) = ClassFile::names_in_head(definition.bytes, accepted)
            && let Err(thrown) = check_name(declared)
                .and_then(|()| load_supertypes(thread, definition.loader, declared, None, interfaces.into_iter()))
        {
            return thrown;
        }
        let known = [&exceptions::UNSUPPORTED_CLASS_VERSION, &exceptions::NO_CLASS_DEF_FOUND];
        let class =
            known.into_iter().find(|known| known.name == error.java_class()).unwrap_or(&exceptions::CLASS_FORMAT);
        let name = definition.name.map_or("<Unknown>".into(), text::display);
        let names_itself = class.name != exceptions::CLASS_FORMAT.name;
        runtime::throw_known(
            thread,
            class,
            Some(&if names_itself { error.to_string() } else { format!("{error} in class file {name}") }),
        )
    };
    if definition.bytes.len() > MAX_SIZE {
        throw!(thread, CLASS_FORMAT, "the class file is larger than the limit of {} MB", MAX_SIZE >> 20);
    }
    let file = ClassFile::parse(definition.bytes).map_err(refuse)?;
    if checked {
        file.check_format(accepted).map_err(refuse)?;
    }
    let declared = file.name().map_err(refuse)?;
    check_name(declared)?;
    let name = definition.name.unwrap_or(declared);
    if name.starts_with(b"java/") && !definition.loader.trusted {
        throw!(thread, SECURITY, "Prohibited package name: {}", text::display(package_name(name)).replace('/', "."));
    }
    Ok((file, name))
}

/// The loader already has `known` under the name being defined.
fn meet_duplicate(thread: &Thread, definition: &Definition<'_>, known: ClassRef) -> Throws<ClassRef> {
    // The VM loads classes for the JDK's loaders without taking their locks, so threads may race. The loser's copy is
    // never seen.
    let has_lost_race = match definition.origin {
        Origin::BootPath | Origin::Cache(_) => true,
        Origin::Location(_) => (known.is_cacheable() || redefinition::has_transformers()) && is_loader_defining(thread),
        Origin::Generated | Origin::Vm => false,
    };
    if has_lost_race {
        return Ok(known);
    }
    let loader = definition.loader;
    let (loader, kind, place) = (loader.description(), known.kind_name(), known.whereabouts());
    throw!(
        thread,
        LINKAGE,
        "loader {loader} attempted duplicate {kind} definition for {known}. ({known} is in {place})"
    )
}

fn load_supertypes<'a>(
    thread: &Thread,
    loader: LoaderRef,
    name: &[u8],
    superclass: Option<&'a [u8]>,
    interfaces: impl Iterator<Item = &'a [u8]>,
) -> Throws<(Option<ClassRef>, Vec<ClassRef>)> {
    if thread.defining.borrow().iter().any(|(other, pending)| *other == loader && pending == name) {
        throw!(thread, CLASS_CIRCULARITY, "{}", text::display(name));
    }
    let load = |wanted: &[u8]| {
        if let Some(class) = loader.find(wanted) {
            class.request(thread);
            return Ok(class);
        }
        thread.defining.borrow_mut().push((loader, name.to_vec()));
        let loaded = load::load(thread, loader, wanted);
        thread.defining.borrow_mut().pop();
        loaded
    };
    let dotted = || text::display(name).replace('/', ".");
    let interfaces = interfaces.map(load).collect::<Throws<Vec<_>>>()?;
    if let Some(class) = interfaces.iter().find(|interface| !interface.is_interface()) {
        let (name, place) = (dotted(), class.whereabouts());
        throw!(
            thread,
            INCOMPATIBLE_CLASS_CHANGE,
            "class {name} can not implement {class}, because it is not an interface ({class} is in {place})"
        );
    }
    let superclass = superclass.map(load).transpose()?;
    match superclass {
        Some(parent) if parent.is_interface() => {
            throw!(thread, INCOMPATIBLE_CLASS_CHANGE, "class {} has interface {parent} as super class", dotted())
        }
        Some(parent) if parent.is(flags::FINAL) => {
            throw!(thread, INCOMPATIBLE_CLASS_CHANGE, "class {} cannot inherit from final class {parent}", dotted())
        }
        Some(parent) if parent.depth >= MAX_DEPTH => {
            throw!(thread, LINKAGE, "class {} is past the limit of {MAX_DEPTH} superclasses", dotted())
        }
        _ => Ok((superclass, interfaces)),
    }
}

fn check_supertypes(thread: &Thread, class: ClassRef) -> Throws<()> {
    for parent in class.supertypes() {
        let (relation, kind) =
            if parent.is_interface() { ("superinterface", "interface") } else { ("superclass", "class") };
        if !permits(parent, class) {
            let verb = if parent.is_interface() && !class.is_interface() { "implement" } else { "inherit from" };
            throw!(thread, INCOMPATIBLE_CLASS_CHANGE, "class {class} cannot {verb} sealed {kind} {parent}");
        }
        if let Some(reason) = access::class_refusal(class, parent) {
            throw!(thread, ILLEGAL_ACCESS, "class {class} cannot access its {relation} {parent} ({reason})");
        }
    }
    Ok(())
}

fn permits(parent: ClassRef, class: ClassRef) -> bool {
    let Some(permitted) = parent.attribute(b"PermittedSubclasses").filter(|_| parent.source.major_version >= 61) else {
        return true;
    };
    class.module() == parent.module()
        && (class.is(flags::PUBLIC) || class.package == parent.package)
        && attribute::class_list(permitted).into_iter().any(|index| parent.pool().class_name(index) == class.name())
}

/// How many frames lie between a built-in loader's own `defineClass` and the VM.
const DEFINING_FRAMES: usize = 5;

/// Whether one of the JDK's loaders is defining a class that it has read itself. Programs can borrow its other methods.
pub fn is_loader_defining(thread: &Thread) -> bool {
    let built_in = BUILTIN_LOADER.find();
    let mut frames = thread.frames().take(DEFINING_FRAMES);
    frames.any(|frame| Some(frame.method.holder()) == built_in && frame.method.name() == builtin_loader::DEFINE_CLASS)
}
