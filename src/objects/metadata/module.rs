//! Run-time modules and packages, with the readability and exports that access checks need (JVMS §5.3.6).
//!
//! Modules name each other by number, so that an edge neither keeps a loader alive nor dangles.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::{CellAddress, LoaderRef, registry};
use crate::base::memory::{Keyed, List, Ptr, Slice};

pub type ModuleRef = Ptr<Module>;
pub type PackageRef = Ptr<Package>;

pub struct Module {
    pub name: Option<Slice<u8>>,
    pub loader: LoaderRef,
    /// An open module exports every package to the VM's checks.
    pub open: AtomicBool,
    /// Whether it has been made to read the modules that agents are in.
    pub admits_agents: AtomicBool,
    pub version: OnceLock<Slice<u8>>,
    /// A URI, such as `jrt:/java.base`.
    pub location: OnceLock<Slice<u8>>,
    id: u32,
    reads: Mutex<Audience>,
    /// A cell holding the `java.lang.Module`.
    pub cell: Mutex<Option<CellAddress>>,
}

pub struct Package {
    /// With slashes; empty for the unnamed package.
    pub name: Slice<u8>,
    pub module: ModuleRef,
    exports: Mutex<Audience>,
}

#[derive(Default)]
struct Audience {
    everyone: bool,
    all_unnamed: bool,
    modules: List<u32>,
}

impl Audience {
    fn includes(&self, module: &Module) -> bool {
        self.everyone || self.all_unnamed && module.name.is_none() || self.modules.contains(module.id)
    }

    fn admit(&mut self, owner: &Module, module: Option<ModuleRef>) {
        match module {
            Some(module) => self.modules.add(&owner.loader.storage.arena, module.id),
            None => self.all_unnamed = true,
        }
    }
}

impl Module {
    pub fn create(loader: LoaderRef, name: Option<&[u8]>) -> ModuleRef {
        let arena = &loader.storage.arena;
        arena.put(Self {
            name: name.map(|name| arena.copy(name)),
            loader,
            open: AtomicBool::new(name.is_none()),
            admits_agents: AtomicBool::new(name.is_none()),
            version: OnceLock::new(),
            location: OnceLock::new(),
            id: registry().fresh_id(),
            reads: Mutex::new(Audience { everyone: name.is_none(), ..Audience::default() }),
            cell: Mutex::default(),
        })
    }

    /// Lets this module read `other`, or every unnamed module for `None`.
    pub fn add_reads(&self, other: Option<ModuleRef>) {
        self.reads.lock().admit(self, other);
    }

    pub fn reads(&self, other: &Self) -> bool {
        other.id == self.id
            || other.id == registry().java_base().id
            || self.reads.lock().includes(other)
            || self.admits_agents.load(Relaxed) && other.may_hold_agents()
    }

    /// Whether it is the unnamed module of the boot loader or of the application loader.
    fn may_hold_agents(&self) -> bool {
        self.name.is_none() && (self.loader.is_boot() || self.loader.is_built_in() && !self.loader.trusted)
    }

    /// `module java.base`, or `unnamed module`.
    pub fn description(&self) -> String {
        self.name.map_or("unnamed module".into(), |name| format!("module {}", String::from_utf8_lossy(&name)))
    }
}

impl Package {
    pub(super) fn new(name: Slice<u8>, module: ModuleRef) -> Self {
        Self { name, module, exports: Mutex::default() }
    }

    pub fn export_to_all(&self) {
        self.exports.lock().everyone = true;
    }

    /// Exports this package to `module`, or to every unnamed module for `None`.
    pub fn export_to(&self, module: Option<ModuleRef>) {
        self.exports.lock().admit(&self.module, module);
    }

    pub fn is_exported_to_all(&self) -> bool {
        self.exports.lock().everyone
    }

    pub fn is_exported_to(&self, module: &Module) -> bool {
        module.id == self.module.id || self.module.open.load(Relaxed) || self.exports.lock().includes(module)
    }
}

impl Keyed for Package {
    fn key(&self) -> &[u8] {
        &self.name
    }
}

pub fn package_name(class_name: &[u8]) -> &[u8] {
    &class_name[..class_name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)]
}
