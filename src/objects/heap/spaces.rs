//! The heap's spaces and their sizes.
//!
//! New objects go in the eden. A young collection copies its survivors to a survivor space, and those of
//! the other survivor space to the old space. Each space has far more
//! addresses than it may use, so copying never fails; the limits are enforced between collections.

use std::ops::Range;

use parking_lot::Mutex;
use rvm_abi::layout::map::HEAP;

use super::old::OldSpace;
use crate::base::memory::pages;

pub const YOUNG_SPACE: usize = 512 << 20;
pub const EDEN: usize = HEAP.end - 3 * YOUNG_SPACE;
pub const SURVIVORS: [usize; 2] = [EDEN + YOUNG_SPACE, EDEN + 2 * YOUNG_SPACE];
pub const OLD: usize = HEAP.start;
/// An object above this size is cheap to copy for its size, so the eden may take more of them than of others.
const BULKY: usize = 64 << 10;

pub static SPACES: Mutex<Spaces> = Mutex::new(Spaces {
    eden: EDEN..EDEN,
    survivors: SURVIVORS[0]..SURVIVORS[0],
    old: OldSpace::dense(0),
    eden_capacity: 0,
    ordinary_capacity: 0,
    bulky_bytes: 0,
    eden_touched: EDEN,
    old_capacity: 0,
    largest_tenured: 0,
    max_heap: 0,
});

#[inline]
pub fn is_young(address: usize) -> bool {
    address >= EDEN
}

#[inline]
pub fn is_pinned(address: usize) -> bool {
    address < OLD
}

pub struct Spaces {
    /// The part of each space that is in use.
    pub eden: Range<usize>,
    pub survivors: Range<usize>,
    pub old: OldSpace,
    pub eden_capacity: usize,
    /// How much of the eden may hold objects that are not bulky, and how much holds ones that are.
    ordinary_capacity: usize,
    bulky_bytes: usize,
    /// Beyond this, the eden is still zeroed.
    eden_touched: usize,
    /// The size by which the old space is next collected.
    pub old_capacity: usize,
    /// Of the objects that have been allocated in the old space since it was last collected.
    pub largest_tenured: usize,
    pub max_heap: usize,
}

impl Spaces {
    pub fn used(&self) -> usize {
        self.eden.len() + self.survivors.len() + self.old.len()
    }

    /// What the heap may hold before it must be collected or grow: `Runtime.totalMemory`.
    pub fn capacity(&self) -> usize {
        (self.eden_capacity + self.survivors.len() + self.old_capacity).min(self.max_heap).max(self.used())
    }

    /// How much of the eden's present contents may go to the survivor space.
    pub fn survivor_capacity(&self) -> usize {
        (if self.bulky_bytes == 0 { self.ordinary_capacity } else { self.eden_capacity }) / 4
    }

    /// The memory that the heap's limit leaves for the young spaces, and for the old one to grow.
    pub fn room(&self) -> usize {
        self.max_heap.saturating_sub(self.old.footprint()).min(EDEN.saturating_sub(self.old.range().end))
    }

    /// While it is being collected, an eden takes its own size, that of two survivor spaces, and its size again if
    /// all of it is promoted.
    pub fn largest_eden_beside(&self, tenured: usize) -> usize {
        self.room().saturating_sub(tenured) / 20 * 8
    }

    /// Whether a large object can go in the old space without a collection.
    pub fn can_tenure(&self, size: usize) -> bool {
        self.old.len() + size <= self.old_capacity
            && size <= self.room()
            && self.eden_capacity <= self.largest_eden_beside(size)
    }

    /// Takes at least `min` bytes of the eden, and up to `wanted`. Also returns the part that needs zeroing.
    pub fn take_young(&mut self, min: usize, wanted: usize) -> Option<(Range<usize>, Range<usize>)> {
        let limit = if min > BULKY { self.eden_capacity } else { self.ordinary_capacity + self.bulky_bytes };
        let free = limit.min(self.eden_capacity).saturating_sub(self.eden.len());
        let start = self.eden.end;
        if free < min {
            return None;
        }
        self.bulky_bytes += if min > BULKY { min } else { 0 };
        self.eden.end += free.min(wanted.max(min));
        let dirty = start..self.eden_touched.clamp(start, self.eden.end);
        self.eden_touched = self.eden_touched.max(self.eden.end);
        Some((start..self.eden.end, dirty))
    }

    /// Zeroed memory in the old space, whatever its limits.
    pub fn take_old(&mut self, size: usize) -> usize {
        self.largest_tenured = self.largest_tenured.max(size);
        self.old.allocate(size)
    }

    /// At the end of a young collection.
    pub fn empty_eden(&mut self) {
        self.eden = EDEN..EDEN;
        self.bulky_bytes = 0;
    }

    /// Makes room for `size` more bytes until the next collection, if the heap's limit allows.
    pub fn extend_eden(&mut self, size: usize) -> bool {
        let capacity = self.eden_capacity + size.next_multiple_of(1 << 20);
        let fits = capacity <= self.largest_eden_beside(0).min(YOUNG_SPACE);
        if fits {
            (self.ordinary_capacity, self.eden_capacity) = (capacity, capacity);
        }
        fits
    }

    /// Sets the size of the eden, which must be empty, without and with bulky objects. Returns the pages beyond it.
    pub fn resize_eden(&mut self, ordinary_capacity: usize, capacity: usize) {
        assert!(ordinary_capacity <= capacity && capacity <= YOUNG_SPACE);
        (self.ordinary_capacity, self.eden_capacity) = (ordinary_capacity, capacity);
        if self.eden_touched > EDEN + capacity {
            self.release_eden_beyond(capacity);
            self.release_survivor_spaces();
        }
    }

    /// Returns all the pages that hold no young object. The eden must be empty.
    pub fn release_young_spaces(&mut self) {
        self.release_eden_beyond(0);
        self.release_survivor_spaces();
    }

    fn release_eden_beyond(&mut self, kept: usize) {
        assert!(self.eden.is_empty());
        // SAFETY: the eden is empty.
        unsafe { pages::discard(EDEN + kept..self.eden_touched) };
        self.eden_touched = EDEN + kept;
    }

    /// Returns the pages that hold no survivor.
    pub fn release_survivor_spaces(&mut self) {
        for space in SURVIVORS {
            let used = if space == self.survivors.start { self.survivors.len() } else { 0 };
            // SAFETY: there is no object there.
            unsafe { pages::release(space + used..space + YOUNG_SPACE) };
        }
    }
}
