//! Deriving a class from its class file (JVMS §5.3.5).

use std::sync::atomic::Ordering::Relaxed;

use rvm_classfile::{ClassFile, FormatError, access as flags, attribute, text};

use super::image::image;
use super::layout::{self, Blueprint};
use super::{access, load};
use crate::cache::{admission, adoption, provenance};
use crate::heap::Ref;
use crate::inspect::stats;
use crate::jdk::{self, exceptions};
use crate::metadata::{ClassRef, InitState, LoaderRef, Storage, package_name, registry};
use crate::runtime::{Thrown, Throws, throw};
use crate::thread::Thread;
use crate::{cache, gc, inspect, vm};

/// The most superclasses that a class may have.
const MAX_DEPTH: u16 = 2000;
/// The largest class file.
pub(super) const MAX_SIZE: usize = 64 << 20;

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
    /// A run has checked the class, and the start-up cache is being built from it.
    Cache,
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
    if let Some(cached) =
        thread.admitting.get().filter(|cached| cached.loader == loader && Some(cached.name) == definition.name)
        && admission::accept_definition(thread, cached, origin, *protection_domain)
    {
        return Ok(cached);
    }
    let checked = vm::config().verify && !loader.is_boot() && !matches!(origin, Origin::Vm | Origin::Cache);
    let class = match adopt(thread, &definition)? {
        Some(class) => class,
        None => derive(thread, &definition, checked)?,
    };
    let storage = class.storage;
    if checked && !class.magic {
        check_supertypes(thread, class)?;
    } else if class.state() == InitState::Loaded
        && (loader.is_boot() || class.magic)
        && supertypes(class).all(|ty| ty.state() > InitState::Loaded)
    {
        class.set_state(InitState::Linked);
    }
    if jdk::CLASS.find().is_some() {
        let mirror = layout::create_mirror(class);
        mirror.set(&jdk::class::PROTECTION_DOMAIN, *protection_domain);
        mirror.set(&jdk::class::CLASS_DATA, *class_data);
    }
    if let Some(hidden) = hidden {
        let host = hidden.nest_host.unwrap_or(class);
        storage.depend_on(host.storage);
        class.nest_host.store(Some(host));
    } else {
        match load::record(thread, loader, class)? {
            recorded if recorded == class => {}
            // Threads may race to load a boot class; the loser's copy is never seen.
            recorded if origin == Origin::BootPath => return Ok(recorded),
            _ => return refuse_duplicate(thread, loader, class.name),
        }
    }
    class.provenance.store(provenance::of(thread, class, origin), Relaxed);
    storage.add_class(class);
    inspect::class_defined(class, origin);
    if origin == Origin::Vm {
        let _keep_loaded = thread.root(class.mirror());
        supertypes(class).try_for_each(|supertype| supertype.link(thread))?;
        class.set_state(InitState::Linked);
    }
    Ok(class)
}

/// For the start-up cache: a class that only its stand-in loader knows of, and that has no mirror.
pub fn define_for_adoption(thread: &Thread, definition: &Definition<'_>) -> Throws<ClassRef> {
    load::record(thread, definition.loader, derive(thread, definition, false)?)
}

/// The class that the start-up cache has made of the same bytes and the same supertypes, if there is one.
fn adopt(thread: &Thread, definition: &Definition<'_>) -> Throws<Option<ClassRef>> {
    let (&Definition { loader, bytes, origin: Origin::Location(_), .. }, Some(name)) = (definition, definition.name)
    else {
        return Ok(None);
    };
    let Some(class) = adoption::offer(loader, name, bytes).filter(|_| loader.find(name).is_none()) else {
        return Ok(None);
    };
    let names = class.interfaces.iter().map(|interface| interface.name);
    let (superclass, interfaces) = load_supertypes(thread, loader, name, class.superclass.map(|it| it.name), names)?;
    let is_adopted = superclass == class.superclass
        && interfaces == *class.interfaces
        && adoption::adopt(class, loader, loader.package(package_name(name)));
    stats::CLASSES_ADOPTED.add(is_adopted.into());
    Ok(is_adopted.then_some(class))
}

fn derive(thread: &Thread, definition: &Definition<'_>, checked: bool) -> Throws<ClassRef> {
    let &Definition { loader, bytes, origin, hidden, .. } = definition;
    let (file, name) = read(thread, definition, checked)?;
    if hidden.is_none() && origin != Origin::BootPath && loader.find(name).is_some() {
        return refuse_duplicate(thread, loader, name);
    }
    let name_at = |&index: &u16| file.pool().class_name(index);
    let superclass = (file.super_class != 0).then(|| name_at(&file.super_class));
    let (superclass, interfaces) =
        load_supertypes(thread, loader, name, superclass, file.interfaces.iter().map(name_at))?;
    if (!loader.storage.permanent || hidden.is_some()) && !cache::is_building() {
        gc::unload_if_due(thread);
    }
    gc::require_room_for_metadata(thread, loader.storage, bytes.len())?;

    let storage = match hidden {
        Some(Hidden { strong: false, .. }) => Storage::create(false),
        _ => loader.storage,
    };
    storage.depend_on(loader.storage);
    let hidden_name = hidden.map(|_| [name, format!("+{:#018x}", registry().fresh_id()).as_bytes()].concat());
    // The start-up cache packs its classes together, as they would fill more pages of the JDK's file.
    let in_place = image().adopt(bytes).filter(|_| !cache::is_building());
    let blueprint = Blueprint {
        file: &file,
        bytes: in_place.unwrap_or_else(|| storage.arena.copy(bytes).as_slice()),
        hidden_name: hidden_name.map(|name| storage.arena.copy(&name).as_slice()),
        storage,
        loader,
        package: loader.package(package_name(name)),
        superclass,
        interfaces: &interfaces,
    };
    layout::build(thread, &blueprint)
}

pub(super) fn supertypes(class: ClassRef) -> impl Iterator<Item = ClassRef> {
    class.superclass.into_iter().chain(class.interfaces.as_slice().iter().copied())
}

fn read<'a>(thread: &Thread, definition: &Definition<'a>, checked: bool) -> Throws<(ClassFile<'a>, &'a [u8])> {
    let refuse = |error: FormatError| -> Thrown {
        let known = [&exceptions::UNSUPPORTED_CLASS_VERSION, &exceptions::NO_CLASS_DEF_FOUND];
        let class =
            known.into_iter().find(|known| known.name == error.java_class()).unwrap_or(&exceptions::CLASS_FORMAT);
        let name = definition.name.map_or("<Unknown>".into(), text::display);
        let names_itself = class.name != exceptions::CLASS_FORMAT.name;
        thread
            .throw(class, Some(&if names_itself { error.to_string() } else { format!("{error} in class file {name}") }))
    };
    if definition.bytes.len() > MAX_SIZE {
        throw!(thread, CLASS_FORMAT, "the class file is larger than the limit of {} MB", MAX_SIZE >> 20);
    }
    let file = ClassFile::parse(definition.bytes).map_err(refuse)?;
    if checked {
        file.check_format(vm::config().enable_preview).map_err(refuse)?;
    }
    let declared = file.name().map_err(refuse)?;
    let name = definition.name.unwrap_or(declared);
    if name != declared && definition.hidden.is_none() {
        throw!(thread, NO_CLASS_DEF_FOUND, "{} (wrong name: {})", text::display(name), text::display(declared));
    }
    if name.starts_with(b"java/") && !definition.loader.trusted {
        throw!(thread, SECURITY, "Prohibited package name: {}", text::display(package_name(name)).replace('/', "."));
    }
    Ok((file, name))
}

fn refuse_duplicate(thread: &Thread, loader: LoaderRef, name: &[u8]) -> Throws<ClassRef> {
    let known = loader.find(name).expect("a duplicate");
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
        loader.find(wanted).map(|class| class.admit(thread)).unwrap_or_else(|| {
            thread.defining.borrow_mut().push((loader, name.to_vec()));
            let loaded = load::load(thread, loader, wanted);
            thread.defining.borrow_mut().pop();
            loaded
        })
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
    for parent in supertypes(class) {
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
        && attribute::class_list(permitted).into_iter().any(|index| parent.pool().class_name(index) == class.name)
}
