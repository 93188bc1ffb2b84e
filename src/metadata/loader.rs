//! A class loader's name space.

use parking_lot::Mutex;

use super::{Class, ClassRef, Module, ModuleRef, Package, PackageRef, StorageRef, registry};
use crate::heap::{Place, Ref};
use crate::memory::{AtomicPtr, Ptr, Slice, Table};

pub type LoaderRef = Ptr<Loader>;

pub struct Loader {
    pub storage: StorageRef,
    /// The boot and platform loaders, which supply the JDK itself.
    pub trusted: bool,
    /// A cell holding the `java.lang.ClassLoader`; the boot loader has none.
    object: Option<Place>,
    /// How error messages name the loader: `'app'`, or `com.acme.Loader @1b6d3586`.
    description: Slice<u8>,
    /// Every class that this loader has defined or initiated the loading of, except arrays.
    pub classes: Mutex<Table<Class>>,
    packages: Mutex<Table<Package>>,
    unnamed_module: AtomicPtr<Module>,
}

impl Loader {
    pub fn create(storage: StorageRef, object: Option<Place>, description: Option<&str>, trusted: bool) -> LoaderRef {
        let loader = storage.arena.put(Self {
            storage,
            trusted,
            object,
            description: storage.arena.copy(description.unwrap_or("'bootstrap'").as_bytes()),
            classes: Mutex::default(),
            packages: Mutex::default(),
            unnamed_module: AtomicPtr::empty(),
        });
        loader.unnamed_module.store(Some(Module::create(loader, None)));
        loader
    }

    pub fn is_boot(&self) -> bool {
        self.object.is_none()
    }

    pub fn object(&self) -> Option<Ref> {
        self.object?.load()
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

    pub fn find_package(&self, name: &[u8]) -> Option<PackageRef> {
        self.packages.lock().get(name)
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
        let early = self.is_boot() && java_base.object().is_none();
        self.package_in(name, if early { java_base } else { self.unnamed_module() })
    }
}
