//! The heap's spaces and their sizes.
//!
//! New objects go in the eden. A young collection copies its survivors to a survivor space, and those of
//! the other survivor space to the old space, which a full collection compacts. Each space has far more
//! addresses than it may use, so copying never fails; the limits are enforced between collections.

use std::ops::Range;

use parking_lot::Mutex;
use rvm_abi::layout::map::HEAP;

use super::cards;
use crate::base::memory::pages;

const YOUNG_SPACE: usize = 512 << 20;
pub const EDEN: usize = HEAP.end - 3 * YOUNG_SPACE;
pub const SURVIVORS: [usize; 2] = [EDEN + YOUNG_SPACE, EDEN + 2 * YOUNG_SPACE];
pub const OLD: usize = HEAP.start;

pub static SPACES: Mutex<Spaces> = Mutex::new(Spaces {
    eden: EDEN..EDEN,
    survivors: SURVIVORS[0]..SURVIVORS[0],
    old: OLD..OLD,
    eden_capacity: 0,
    eden_touched: EDEN,
    old_capacity: 0,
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
    /// The part of each space that is in use. Beyond it, the old space is zeroed.
    pub eden: Range<usize>,
    pub survivors: Range<usize>,
    pub old: Range<usize>,
    pub eden_capacity: usize,
    /// Beyond this, the eden is still zeroed.
    pub eden_touched: usize,
    /// The size at which the old space is next collected.
    pub old_capacity: usize,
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

    /// Takes at least `min` bytes of the eden, and up to `wanted`. Also returns the part that needs zeroing.
    pub fn take_young(&mut self, min: usize, wanted: usize) -> Option<(Range<usize>, Range<usize>)> {
        let free = self.eden_capacity.saturating_sub(self.eden.len());
        let start = self.eden.end;
        if free < min {
            return None;
        }
        self.eden.end += free.min(wanted.max(min));
        let dirty = start..self.eden_touched.clamp(start, self.eden.end);
        self.eden_touched = self.eden_touched.max(self.eden.end);
        Some((start..self.eden.end, dirty))
    }

    #[inline]
    pub fn take_old(&mut self, size: usize) -> usize {
        let start = self.old.end;
        self.old.end += size;
        cards::record_object(start..self.old.end);
        start
    }

    /// Sets the size of the eden, which must be empty, and returns the pages beyond it.
    pub fn resize_eden(&mut self, capacity: usize) {
        assert!(self.eden.is_empty() && capacity <= YOUNG_SPACE);
        self.eden_capacity = capacity;
        if self.eden_touched > EDEN + capacity {
            // SAFETY: the eden is empty.
            unsafe { pages::release(EDEN + capacity..self.eden_touched) };
            self.eden_touched = EDEN + capacity;
        }
    }
}
