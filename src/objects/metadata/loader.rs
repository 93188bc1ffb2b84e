//! A class loader's name space.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use parking_lot::Mutex;

use super::{
    CellAddress, Class, ClassRef, Module, ModuleRef, Package, PackageRef, Storage, StorageRef, package_name, registry,
};
use crate::base::memory::{AtomicPtr, Ptr, Slice, Table};

pub type LoaderRef = Ptr<Loader>;

pub struct Loader {
    pub storage: StorageRef,
    /// The boot and platform loaders, which supply the JDK itself.
    pub trusted: bool,
    /// A cell holding the `java.lang.ClassLoader`; the boot loader and stand-ins have none.
    pub cell: Option<CellAddress>,
    stand_in: bool,
    /// How error messages name the loader: `'app'`, or `com.acme.Loader @1b6d3586`.
    description: Slice<u8>,
    /// Every class that this loader has defined or initiated the loading of, except arrays.
    classes: Mutex<Table<Class>>,
    packages: Mutex<Table<Package>>,
    unnamed_module: AtomicPtr<Module>,
}

impl Loader {
    pub fn create(storage: StorageRef, cell: CellAddress, description: &str, trusted: bool) -> LoaderRef {
        Self::put(storage, Some(cell), description, trusted, false)
    }

    pub(super) fn create_boot() -> LoaderRef {
        Self::put(Storage::create(true), None, "'bootstrap'", true, false)
    }

    fn put(
        storage: StorageRef,
        cell: Option<CellAddress>,
        description: &str,
        trusted: bool,
        stand_in: bool,
    ) -> LoaderRef {
        let loader = storage.arena.put(Self {
            storage,
            trusted,
            cell,
            stand_in,
            description: storage.arena.copy(description.as_bytes()),
            classes: Mutex::default(),
            packages: Mutex::default(),
            unnamed_module: AtomicPtr::empty(),
        });
        loader.unnamed_module.store(Some(Module::create(loader, None)));
        loader
    }

    /// Holds the start-up cache's classes until a real loader adopts them. No program can find it.
    pub fn create_stand_in(permanent: bool, trusted: bool) -> LoaderRef {
        let storage = Storage::create(permanent);
        storage.held.store(true, Relaxed);
        Self::put(storage, None, "a stand-in", trusted, true)
    }

    pub fn is_stand_in(&self) -> bool {
        self.stand_in
    }

    /// The boot, platform or application loader, or a stand-in for one.
    pub fn is_built_in(&self) -> bool {
        self.storage.permanent
    }

    pub fn is_boot(&self) -> bool {
        self.cell.is_none() && !self.stand_in
    }

    pub fn description(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.description)
    }

    pub fn unnamed_module(&self) -> ModuleRef {
        self.unnamed_module.load().expect("set by `create`")
    }

    /// The class of that name, if this loader has already defined or initiated it.
    pub fn find(&self, name: &[u8]) -> Option<ClassRef> {
        self.classes.lock().get(name)
    }

    /// Whether `find` would return this class for its name.
    #[inline]
    pub fn has(&self, class: ClassRef) -> bool {
        if self.is_application() {
            class.is_known_to_application.load(Acquire)
        } else {
            self.find(class.name()) == Some(class)
        }
    }

    /// Adds a class whose name the loader does not have yet.
    pub fn add(&self, class: ClassRef) {
        self.storage.depend_on(class.storage);
        self.classes.lock().insert(&self.storage.arena, class);
        if self.is_application() {
            class.is_known_to_application.store(true, Release);
        }
    }

    fn is_application(&self) -> bool {
        self.is_built_in() && !self.trusted && !self.is_stand_in()
    }

    /// Every class that `find` would return.
    pub fn known_classes(&self) -> Vec<ClassRef> {
        self.classes.lock().iter().collect()
    }

    pub fn find_package(&self, name: &[u8]) -> Option<PackageRef> {
        self.packages.lock().get(name)
    }

    /// Whether a class of this name would be in one of the loader's named modules.
    pub fn has_module_for(&self, class_name: &[u8]) -> bool {
        self.find_package(package_name(class_name)).is_some_and(|package| package.module.name.is_some())
    }

    pub fn packages(&self) -> Vec<PackageRef> {
        self.packages.lock().iter().collect()
    }

    /// The run-time package of that name (with slashes), which joins `module` if it is new.
    pub fn package_in(&self, name: &[u8], module: ModuleRef) -> PackageRef {
        let arena = &self.storage.arena;
        let mut packages = self.packages.lock();
        packages.get(name).unwrap_or_else(|| {
            let package = arena.put(Package::new(arena.copy(name), module));
            packages.insert(arena, package);
            package
        })
    }

    /// The package for a class being defined. One that no module has declared is in the unnamed module,
    /// or in `java.base` until the JDK has said what that holds.
    pub fn package(&self, name: &[u8]) -> PackageRef {
        let java_base = registry().java_base();
        let early = self.is_boot() && java_base.cell.lock().is_none();
        self.package_in(name, if early { java_base } else { self.unnamed_module() })
    }
}
