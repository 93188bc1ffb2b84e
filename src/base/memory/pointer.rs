//! 32-bit pointers to arena memory.
//!
//! A pointer stays valid until its arena is freed, which happens only at a safepoint, once the collector
//! has shown that no object, frame or live arena leads to it. So Rust code may use one freely, provided
//! that across a safepoint something the collector can see keeps the owner alive. A borrow through one lasts
//! no longer than the pointer that it came from, so nothing in an arena can be mistaken for `'static`.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};

#[repr(transparent)]
pub struct Ptr<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Ptr<T> {
    /// # Safety
    /// `address` must be zero, or that of a `T` in an arena.
    #[inline]
    pub unsafe fn new(address: u32) -> Option<Self> {
        NonZeroU32::new(address).map(|address| Self(address, PhantomData))
    }

    /// # Safety
    /// `address` must be that of a `T` in an arena.
    #[inline]
    pub unsafe fn at(address: u32) -> Self {
        debug_assert_ne!(address, 0);
        // SAFETY: no arena includes address zero.
        Self(unsafe { NonZeroU32::new_unchecked(address) }, PhantomData)
    }

    #[inline]
    pub fn address(self) -> u32 {
        self.0.get()
    }

    /// A borrow that outlives this pointer.
    ///
    /// # Safety
    /// The arena must not be freed during `'a`.
    #[inline]
    pub unsafe fn as_ref<'a>(self) -> &'a T {
        // SAFETY: the constructors' callers vouch for the address, and this one's for its life.
        unsafe { &*(self.0.get() as usize as *const T) }
    }
}

impl<T: 'static> Deref for Ptr<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the constructors' callers vouch for the address, and the module's rule for its life.
        unsafe { self.as_ref() }
    }
}

impl<T> Clone for Ptr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Ptr<T> {}

impl<T> PartialEq for Ptr<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Ptr<T> {}

impl<T> Hash for Ptr<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// An optional pointer that one thread publishes to others.
#[repr(transparent)]
pub struct AtomicPtr<T>(AtomicU32, PhantomData<fn() -> T>);

impl<T> AtomicPtr<T> {
    pub const fn empty() -> Self {
        Self(AtomicU32::new(0), PhantomData)
    }

    #[inline]
    pub fn load(&self) -> Option<Ptr<T>> {
        // SAFETY: only the addresses of `Ptr<T>`s are stored.
        unsafe { Ptr::new(self.0.load(Ordering::Acquire)) }
    }

    /// The target, for as long as the holder of this pointer is borrowed.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        // SAFETY: a live arena keeps the arenas that it leads to.
        self.load().map(|target| unsafe { target.as_ref() })
    }

    pub fn store(&self, value: Option<Ptr<T>>) {
        self.0.store(value.map_or(0, Ptr::address), Ordering::Release);
    }

    /// For a field whose type is known only to a higher layer.
    ///
    /// # Safety
    /// Every pointer that is stored, through either type, must be to a `U` that starts with a `T`.
    #[inline]
    pub unsafe fn cast<U>(&self) -> &AtomicPtr<U> {
        // SAFETY: both types are a transparent `AtomicU32`.
        unsafe { &*std::ptr::from_ref(self).cast() }
    }

    /// Stores `value` unless another thread got there first, and returns the winner.
    pub fn publish(&self, value: Ptr<T>) -> Ptr<T> {
        match self.0.compare_exchange(0, value.address(), Ordering::AcqRel, Ordering::Acquire) {
            Ok(_) => value,
            // SAFETY: only the addresses of `Ptr<T>`s are stored.
            Err(winner) => unsafe { Ptr::at(winner) },
        }
    }
}

impl<T> Default for AtomicPtr<T> {
    fn default() -> Self {
        Self::empty()
    }
}

#[repr(C)]
pub struct Slice<T> {
    address: u32,
    len: u32,
    elements: PhantomData<fn() -> T>,
}

impl<T> Slice<T> {
    pub const EMPTY: Self = Self { address: align_of::<T>() as u32, len: 0, elements: PhantomData };

    /// # Safety
    /// `address` must be that of `len` values of `T` in an arena.
    pub unsafe fn at(address: u32, len: usize) -> Self {
        Self { address, len: len as u32, elements: PhantomData }
    }

    pub fn address(self) -> u32 {
        self.address
    }

    #[inline]
    pub fn pointer(self, index: usize) -> Ptr<T> {
        assert!(index < self.len as usize);
        // SAFETY: the index is in bounds.
        unsafe { Ptr::at(self.address + (index * size_of::<T>()) as u32) }
    }

    pub fn pointers(self) -> impl DoubleEndedIterator<Item = Ptr<T>> + ExactSizeIterator + Clone {
        (0..self.len as usize).map(move |index| self.pointer(index))
    }

    /// Copies of the elements. Unlike `iter`, this does not borrow the slice.
    pub fn values(self) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator + Clone
    where
        T: Copy + 'static,
    {
        self.pointers().map(|element| *element)
    }

    pub fn index_of(self, element: Ptr<T>) -> usize {
        (element.address() - self.address) as usize / size_of::<T>()
    }
}

impl<T: 'static> Deref for Slice<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: as for `Ptr`; an empty slice has an aligned, non-null address.
        unsafe { std::slice::from_raw_parts(self.address as usize as *const T, self.len as usize) }
    }
}

impl<T> Clone for Slice<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slice<T> {}

impl<T> Default for Slice<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// Bytes in an arena, or in a file that stays mapped.
#[derive(Clone, Copy, Default)]
pub struct Bytes(&'static [u8]);

impl Bytes {
    pub fn of_static(bytes: &'static [u8]) -> Self {
        Self(bytes)
    }

    /// # Safety
    /// The bytes must last as long as whatever holds the result.
    pub unsafe fn borrowed(bytes: &[u8]) -> Self {
        // SAFETY: the caller vouches for their life, and `deref` shortens it again.
        Self(unsafe { &*std::ptr::from_ref(bytes) })
    }
}

impl From<Slice<u8>> for Bytes {
    fn from(bytes: Slice<u8>) -> Self {
        // SAFETY: the result is a pointer into the same arena, under the same rule.
        unsafe { Self::borrowed(&bytes) }
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.0
    }
}
