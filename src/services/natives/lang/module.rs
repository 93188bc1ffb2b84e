//! `Module` and `BootLoader`: the JDK tells the VM of each module, read edge and export.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::Ordering::Relaxed;

use rvm_classfile::text;
use rvm_macros::native;

use crate::base::config::config;
use crate::base::memory::Bytes;
use crate::execution::loading::{self, loader_of};
use crate::execution::runtime::{self, Throws, throw};
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::metadata::{LoaderRef, Module, ModuleRef, PackageRef, registry};
use crate::objects::thread::Thread;

#[native("java/lang/Module.defineModule0(Ljava/lang/Module;ZLjava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V")]
fn define(
    thread: &Thread,
    object: Ref,
    open: bool,
    version: Option<Ref>,
    location: Option<Ref>,
    packages: Ref,
) -> Throws<()> {
    let name = runtime::non_null(thread, object.get(&jdk::module::NAME))?.to_utf8();
    let packages: Vec<_> = packages.references().flatten().map(Ref::to_internal_name).collect();
    let loader = loader_of(object.get(&jdk::module::LOADER));
    let java_base = registry().java_base();
    // The VM has been loading the classes of `java.base` since before the JDK could describe it.
    let is_java_base = java_base.object().is_none() && java_base.name.as_deref() == Some(&name);
    let module = if is_java_base {
        java_base
    } else {
        check_vacant(thread, loader, &name, &packages)?;
        Module::create(loader, Some(&name))
    };
    module.open.store(open, Relaxed);
    for (fact, value) in [(&module.version, version), (&module.location, location)] {
        if let Some(value) = value {
            fact.get_or_init(|| loader.storage.arena.copy(&value.to_utf8()));
        }
    }
    for package in &packages {
        loader.package_in(package, module);
    }
    module.bind(object);
    if is_java_base {
        for class in registry().classes() {
            loading::complete_mirror(class);
        }
    }
    Ok(())
}

fn check_vacant(thread: &Thread, loader: LoaderRef, name: &[u8], packages: &[Vec<u8>]) -> Throws<()> {
    let shown = text::display(name);
    let dotted = |package: &[u8]| text::display(package).replace('/', ".");
    let is_reserved = |package: &&Vec<u8>| package.split(|&byte| byte == b'/').next() == Some(b"java");
    if !loader.trusted
        && let Some(package) = packages.iter().find(is_reserved)
    {
        let loader = runtime::non_null(thread, loader.object())?.class();
        let package = dotted(package);
        throw!(
            thread,
            ILLEGAL_ARGUMENT,
            "Class loader (instance of): {loader} tried to define prohibited package name: {package}"
        );
    }
    if loader.packages().iter().any(|package| package.module.name.as_deref() == Some(name)) {
        throw!(thread, ILLEGAL_STATE, "Module {shown} is already defined");
    }
    if let Some(taken) = packages.iter().find_map(|package| loader.find_package(package)) {
        let owner = match taken.module.name {
            Some(owner) => format!("another module, {},", text::display(&owner)),
            None => "the unnamed module".into(),
        };
        let package = dotted(&taken.name);
        throw!(
            thread,
            ILLEGAL_STATE,
            "Package {package} for module {shown} is already in {owner} defined to the class loader"
        );
    }
    Ok(())
}

fn defined(thread: &Thread, object: Ref) -> Throws<ModuleRef> {
    let Some(module) = ModuleRef::of(object) else {
        throw!(thread, ILLEGAL_ARGUMENT, "the module has not been defined")
    };
    Ok(module)
}

#[native("java/lang/Module.addReads0(Ljava/lang/Module;Ljava/lang/Module;)V")]
fn add_reads(thread: &Thread, reader: Ref, other: Option<Ref>) -> Throws<()> {
    let reader = defined(thread, reader)?;
    match other {
        Some(other) => reader.add_reads(Some(defined(thread, other)?)),
        None => reader.add_reads(None),
    }
    Ok(())
}

/// An unnamed module exports everything already.
fn export(thread: &Thread, owner: Ref, name: Ref, widen: impl FnOnce(PackageRef)) -> Throws<()> {
    let owner = defined(thread, owner)?;
    match owner.loader.find_package(&name.to_internal_name()).filter(|package| package.module == owner) {
        Some(package) => widen(package),
        None if owner.name.is_none() => {}
        None => throw!(thread, ILLEGAL_ARGUMENT, "Package {} not found in {}", name.to_text(), owner.description()),
    }
    Ok(())
}

#[native("java/lang/Module.addExports0(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V")]
fn export_to(thread: &Thread, owner: Ref, name: Ref, reader: Ref) -> Throws<()> {
    let reader = defined(thread, reader)?;
    export(thread, owner, name, |package| package.export_to(Some(reader)))
}

#[native("java/lang/Module.addExportsToAll0(Ljava/lang/Module;Ljava/lang/String;)V")]
fn export_to_all(thread: &Thread, owner: Ref, name: Ref) -> Throws<()> {
    export(thread, owner, name, |package| package.export_to_all())
}

#[native("java/lang/Module.addExportsToAllUnnamed0(Ljava/lang/Module;Ljava/lang/String;)V")]
fn export_to_unnamed(thread: &Thread, owner: Ref, name: Ref) -> Throws<()> {
    export(thread, owner, name, |package| package.export_to(None))
}

#[native("jdk/internal/loader/BootLoader.setBootLoaderUnnamedModule0(Ljava/lang/Module;)V")]
fn set_boot_unnamed_module(_: &Thread, object: Ref) {
    registry().boot_loader().unnamed_module().bind(object);
}

/// The package of each class that the boot loader has defined.
fn boot_packages() -> impl Iterator<Item = PackageRef> {
    let requested = registry()
        .boot_loader()
        .storage
        .classes()
        .filter(|class| !class.is_array() && !class.is_unrequested.load(Relaxed));
    requested.map(|class| class.package).filter(|package| !package.name.is_empty())
}

/// Where the boot loader reads a package from. One that holds only generated classes has no such place.
fn location_of(package: PackageRef) -> Option<Bytes> {
    if package.module.name.is_some() {
        return package.module.location.get().map(|&location| location.into());
    }
    let mut entries = config().boot_class_path.iter();
    let entry = entries.find(|entry| entry.is_file() || entry.join(OsStr::from_bytes(&package.name)).is_dir());
    entry.map(|entry| Bytes::of_static(entry.as_os_str().as_bytes()))
}

#[native("jdk/internal/loader/BootLoader.getSystemPackageNames()[Ljava/lang/String;")]
fn boot_package_names(thread: &Thread) -> Throws<Ref> {
    let mut seen = HashSet::new();
    let packages: Vec<_> =
        boot_packages().filter(|&package| seen.insert(package) && location_of(package).is_some()).collect();
    runtime::new_array_with(thread, jdk::STRING.get(), packages, |package| {
        runtime::new_string_from_utf8(thread, &package.name)
    })
}

#[native("jdk/internal/loader/BootLoader.getSystemPackageLocation(Ljava/lang/String;)Ljava/lang/String;")]
fn boot_package_location(thread: &Thread, name: Ref) -> Throws<Option<Ref>> {
    let package = registry().boot_loader().find_package(&name.to_utf8());
    let location = package.filter(|&package| boot_packages().any(|used| used == package)).and_then(location_of);
    location.map(|location| runtime::new_string_from_utf8(thread, &location)).transpose()
}
