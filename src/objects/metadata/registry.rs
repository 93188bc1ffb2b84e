//! The root of all metadata, at a fixed address.

use std::mem::offset_of;
use std::ops::Range;
use std::sync::atomic::AtomicU32;

use parking_lot::Mutex;
use rvm_abi::layout::map::METADATA;
use rvm_classfile::FieldType;

use super::{Class, ClassRef, Loader, LoaderRef, Module, ModuleRef, Storage};
use crate::base::memory::{AtomicPtr, ChunkPool, Ptr};

/// The part of the metadata region that holds objects. They never move.
pub const PINNED: Range<usize> = METADATA.end - (256 << 20)..METADATA.end;

#[repr(C)]
pub struct Registry {
    metadata: ChunkPool,
    pinned: ChunkPool,
    /// Every storage, linked through `Storage::next`.
    pub(super) storages: Mutex<Option<Ptr<Storage>>>,
    boot_loader: AtomicPtr<Loader>,
    java_base: AtomicPtr<Module>,
    /// Indexed by `FieldType`; `void` takes the place of `Reference`.
    pub primitives: [AtomicPtr<Class>; 9],
    /// Numbers modules, interfaces and hidden classes.
    pub next_id: AtomicU32,
}

#[inline]
pub fn registry() -> &'static Registry {
    // SAFETY: the VM calls `Registry::create` before it does anything else.
    unsafe { &*(METADATA.start as *const Registry) }
}

impl Registry {
    /// `classes` lies in the metadata region below [`PINNED`], and `pinned` within that.
    ///
    /// # Safety
    /// Both, and the start of the region, must be reserved and untouched.
    pub unsafe fn create(classes: Range<usize>, pinned: Range<usize>) {
        let chunks = classes.start.max(METADATA.start + size_of::<Self>().next_multiple_of(512))..classes.end;
        // SAFETY: the registry and the two pools divide the region between them.
        unsafe {
            (METADATA.start as *mut Self).write(Self {
                metadata: ChunkPool::new(chunks),
                pinned: ChunkPool::new(pinned),
                storages: Mutex::default(),
                boot_loader: AtomicPtr::empty(),
                java_base: AtomicPtr::empty(),
                primitives: Default::default(),
                next_id: AtomicU32::new(1),
            });
        }
        let boot = Loader::create_boot();
        registry().boot_loader.store(Some(boot));
        registry().java_base.store(Some(Module::create(boot, Some(b"java.base"))));
    }

    pub fn metadata_pool(&self) -> Ptr<ChunkPool> {
        // SAFETY: the registry lies at the start of the region.
        unsafe { Ptr::at((METADATA.start + offset_of!(Self, metadata)) as u32) }
    }

    pub fn pinned_pool(&self) -> Ptr<ChunkPool> {
        // SAFETY: as above.
        unsafe { Ptr::at((METADATA.start + offset_of!(Self, pinned)) as u32) }
    }

    pub fn boot_loader(&self) -> LoaderRef {
        self.boot_loader.load().expect("set by `create`")
    }

    pub fn java_base(&self) -> ModuleRef {
        self.java_base.load().expect("set by `create`")
    }

    /// The class of a primitive type, or of `void` for `None`.
    pub fn primitive(&self, ty: Option<FieldType>) -> ClassRef {
        self.primitives[ty.unwrap_or(FieldType::Reference) as usize].load().expect("made at boot")
    }

    pub fn storages(&self) -> impl Iterator<Item = Ptr<Storage>> + use<> {
        std::iter::successors(*self.storages.lock(), |storage| storage.next.load())
    }

    /// Every class that is loaded, arrays and primitives included.
    pub fn classes(&self) -> impl Iterator<Item = ClassRef> + use<> {
        self.storages().flat_map(|storage| storage.classes())
    }

    pub fn fresh_id(&self) -> u32 {
        self.next_id.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
    }
}
