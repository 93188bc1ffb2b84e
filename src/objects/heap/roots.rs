//! References that Rust and C code hold across collections.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::ptr::NonNull;

use parking_lot::Mutex;

use super::Ref;

/// JNI's global references, and the VM's own.
pub static GLOBALS: Mutex<RootPool> = Mutex::new(RootPool::new());
/// References that the collector clears rather than keeps alive.
pub static WEAK_GLOBALS: Mutex<RootPool> = Mutex::new(RootPool::new());

/// A word that the collector updates: in a pool, or in a frame. It is also what a JNI reference points to.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct RootSlot(NonNull<usize>);

// SAFETY: a slot is written only by its owner, or while the world is stopped.
unsafe impl Send for RootSlot {}
// SAFETY: as above.
unsafe impl Sync for RootSlot {}

impl RootSlot {
    /// # Safety
    /// `address` must be a word that holds a reference or null, and that the collector visits, for as long
    /// as the slot is used.
    #[inline]
    pub unsafe fn at(address: usize) -> Self {
        // SAFETY: no slot lives at address zero.
        Self(unsafe { NonNull::new_unchecked(address as *mut _) })
    }

    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline]
    pub fn get(self) -> Option<Ref> {
        // SAFETY: whoever made the slot vouched for it.
        unsafe { Ref::new(self.0.read()) }
    }

    #[inline]
    pub fn set(self, value: Option<Ref>) {
        // SAFETY: as above.
        unsafe { self.0.write(value.map_or(0, Ref::address)) }
    }
}

type Block = Box<[Cell<usize>]>;

/// Slots that keep their addresses. A free slot holds null.
#[derive(Default)]
pub struct RootPool {
    blocks: Vec<Block>,
    free: Vec<RootSlot>,
}

impl RootPool {
    pub const fn new() -> Self {
        Self { blocks: Vec::new(), free: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, value: Option<Ref>) -> RootSlot {
        let slot = self.free.pop().unwrap_or_else(|| self.grow());
        slot.set(value);
        slot
    }

    #[inline]
    pub fn remove(&mut self, slot: RootSlot) {
        slot.set(None);
        self.free.push(slot);
    }

    pub fn slots(&self) -> impl Iterator<Item = RootSlot> {
        self.blocks.iter().flat_map(slots_of)
    }

    #[cold]
    fn grow(&mut self) -> RootSlot {
        let len = 32 << self.blocks.len().min(12);
        self.blocks.push(vec![Cell::new(0); len].into());
        self.free.extend(self.blocks.last().into_iter().flat_map(slots_of));
        self.free.pop().expect("a block has slots")
    }
}

fn slots_of(block: &Block) -> impl Iterator<Item = RootSlot> {
    block.iter().map(|cell| RootSlot(NonNull::from(cell).cast()))
}

/// An object kept by someone else's slot, such as a native method's argument.
#[derive(Clone, Copy)]
pub struct Handle<'a>(RootSlot, PhantomData<&'a Cell<Ref>>);

impl Handle<'_> {
    /// `None` if the slot holds null. It must not be set to null while the handle lives.
    #[inline]
    pub fn new(slot: RootSlot) -> Option<Self> {
        slot.get().map(|_| Self(slot, PhantomData))
    }

    /// Where the object is now.
    #[inline]
    pub fn load(self) -> Ref {
        self.0.get().expect("a handle is not null")
    }
}

/// Keeps an object, or null, until dropped.
pub struct Root<'t, T: Copy + Into<Option<Ref>> = Ref> {
    slot: RootSlot,
    pool: &'t RefCell<RootPool>,
    value: PhantomData<T>,
}

/// `Ref` or `Option<Ref>`.
pub trait Nullable: Copy + Into<Option<Ref>> {
    fn from_root(object: Option<Ref>) -> Self;
}

impl Nullable for Ref {
    #[inline]
    fn from_root(object: Option<Ref>) -> Self {
        object.expect("the collector never clears a strong root")
    }
}

impl Nullable for Option<Ref> {
    #[inline]
    fn from_root(object: Option<Ref>) -> Self {
        object
    }
}

impl<'t, T: Nullable> Root<'t, T> {
    #[inline]
    pub fn new(pool: &'t RefCell<RootPool>, value: T) -> Self {
        Self { slot: pool.borrow_mut().add(value.into()), pool, value: PhantomData }
    }

    /// Where the object is now.
    #[inline]
    pub fn load(&self) -> T {
        T::from_root(self.slot.get())
    }
}

impl Root<'_> {
    #[inline]
    pub fn handle(&self) -> Handle<'_> {
        Handle(self.slot, PhantomData)
    }
}

impl<T: Copy + Into<Option<Ref>>> Drop for Root<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.pool.borrow_mut().remove(self.slot);
    }
}
