//! The unit of unloading: the metadata and pinned objects of one loader, or of one hidden class.
//!
//! A storage is live while any of its classes has an instance, a frame or a reachable mirror, while its
//! loader object is reachable, or while a live storage depends on it. All its pinned objects are then roots.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;

use super::{ClassRef, registry};
use crate::base::memory::{Arena, AtomicPtr, List, Ptr};

pub type StorageRef = Ptr<Storage>;

pub struct Storage {
    pub arena: Arena,
    pub pinned: Arena,
    /// The built-in loaders are never unloaded.
    pub permanent: bool,
    /// Keeps it loaded for now, though nothing leads to it.
    pub held: AtomicBool,
    /// The collector's mark.
    pub reached: AtomicBool,
    /// The unused addresses in the newest block of constant cells.
    pub spare_cells: Mutex<Range<u32>>,
    classes: Mutex<List<ClassRef>>,
    unlisted_classes: Mutex<List<ClassRef>>,
    dependencies: Mutex<List<StorageRef>>,
    pub(super) next: AtomicPtr<Storage>,
}

/// The address of a cell: a pinned word that holds a reference for as long as its storage lives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CellAddress(NonZeroU32);

impl CellAddress {
    /// # Safety
    /// `address` must be that of a cell.
    pub unsafe fn at(address: u32) -> Self {
        Self(NonZeroU32::new(address).expect("no cell is at address zero"))
    }

    pub fn address(self) -> u32 {
        self.0.get()
    }
}

impl Storage {
    pub fn create(permanent: bool) -> StorageRef {
        let arena = Arena::new(registry().metadata_pool());
        let address = arena.allocate(size_of::<Self>());
        let storage = Self {
            arena,
            pinned: Arena::new(registry().pinned_pool()),
            permanent,
            held: AtomicBool::new(false),
            reached: AtomicBool::new(false),
            spare_cells: Mutex::default(),
            classes: Mutex::default(),
            unlisted_classes: Mutex::default(),
            dependencies: Mutex::default(),
            next: AtomicPtr::empty(),
        };
        // SAFETY: the arena has just set this memory aside, and moves into it.
        let storage: StorageRef = unsafe {
            (address as usize as *mut Self).write(storage);
            Ptr::at(address)
        };
        let mut first = registry().storages.lock();
        storage.next.store(first.replace(storage));
        storage
    }

    pub fn add_class(&self, class: ClassRef) {
        self.classes.lock().push(&self.arena, class);
    }

    pub fn classes(&self) -> impl Iterator<Item = ClassRef> + use<> {
        self.classes.lock().iter()
    }

    /// Adds a class that may have code, though no loader has defined it: a version, or a prediction.
    pub fn add_unlisted(&self, class: ClassRef) {
        self.unlisted_classes.lock().push(&self.arena, class);
    }

    /// A prediction that has been adopted is among `classes` too.
    pub fn unlisted_classes(&self) -> impl Iterator<Item = ClassRef> + use<> {
        self.unlisted_classes.lock().iter()
    }

    pub fn dependencies(&self) -> impl Iterator<Item = StorageRef> + use<> {
        self.dependencies.lock().iter()
    }

    pub fn forget_dependencies(&self) {
        *self.dependencies.lock() = List::default();
    }

    /// Frees every storage that `is_dead` picks.
    ///
    /// # Safety
    /// The world must be stopped, and nothing may still point into those storages.
    pub unsafe fn free_all(is_dead: impl Fn(StorageRef) -> bool) {
        let (dead, live): (Vec<_>, Vec<_>) = registry().storages().partition(|storage| is_dead(*storage));
        *registry().storages.lock() = live.into_iter().rfold(None, |next, storage| {
            storage.next.store(next);
            Some(storage)
        });
        for storage in dead {
            // SAFETY: the caller vouches for the storage. It lives in its own arena, so that goes last.
            unsafe {
                Arena::free(&raw const storage.pinned);
                Arena::free(&raw const storage.arena);
            }
        }
    }
}

impl StorageRef {
    /// Keeps `other` loaded for as long as this storage is.
    pub fn depend_on(self, other: Self) {
        if !other.permanent && other != self {
            self.dependencies.lock().add(&self.arena, other);
        }
    }

    /// Whether this storage is known to stay loaded for as long as `user` does.
    pub fn outlives(self, user: Self) -> bool {
        self.permanent || self == user || user.dependencies.lock().contains(self)
    }
}
