//! What the VM knows about classes, methods, fields, loaders and modules, as plain data in arenas.
//!
//! Nothing here runs Java code or allocates in the collected heap; `loading` builds these structures.

mod class;
mod field;
mod loader;
mod method;
mod module;
mod registry;
mod storage;
mod version;

pub use class::{Class, ClassRef, InitState, ReferenceKind, Shape, Source, vtable_slot};
pub use field::{Field, FieldRef};
pub use loader::{Loader, LoaderRef};
pub use method::{Method, MethodRef, PreparedCode, Signature, overriding, traits};
pub use module::{Module, ModuleRef, Package, PackageRef, package_name};
pub use registry::{PINNED, Registry, registry};
pub use storage::{CellAddress, Storage, StorageRef};
pub use version::{AddedConstant, Revision};
