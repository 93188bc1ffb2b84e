//! Catching a raw reference that is held across a possible collection.
//!
//! In a debug build, each thread counts the points at which it could have collected, whether it did or not. A raw
//! reference is stamped with the count when it is made, and using it under another count panics. So a stale
//! reference fails every test that runs that line, and not just one that happens to collect there. In a release
//! build a stamp is empty.

use std::cell::Cell;

use super::spaces::is_pinned;

thread_local!(static COLLECTION_POINTS: Cell<u32> = const { Cell::new(0) });

#[derive(Clone, Copy, Debug)]
pub(super) struct Stamp {
    #[cfg(debug_assertions)]
    collection_points: u32,
}

impl Stamp {
    #[inline(always)]
    pub fn now() -> Self {
        Self {
            #[cfg(debug_assertions)]
            collection_points: COLLECTION_POINTS.get(),
        }
    }

    /// Null and pinned objects never move.
    #[inline(always)]
    #[track_caller]
    pub fn check(self, address: usize) {
        debug_assert!(self.is_current() || is_pinned(address), "a raw reference was held across a possible collection");
    }

    #[inline(always)]
    fn is_current(self) -> bool {
        #[cfg(debug_assertions)]
        return self.collection_points == COLLECTION_POINTS.get();
        #[cfg(not(debug_assertions))]
        true
    }
}

/// Objects may move here, so the calling thread's raw references become invalid.
#[inline(always)]
pub fn invalidate_references() {
    if cfg!(debug_assertions) {
        COLLECTION_POINTS.set(COLLECTION_POINTS.get().wrapping_add(1));
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;
    use crate::objects::heap::spaces::{EDEN, OLD};

    #[test]
    #[should_panic(expected = "held across a possible collection")]
    fn a_movable_object_cannot_be_used_after_a_collection_point() {
        let stamp = Stamp::now();
        invalidate_references();
        stamp.check(EDEN);
    }

    #[test]
    fn a_fresh_or_pinned_reference_passes() {
        let stale = Stamp::now();
        invalidate_references();
        stale.check(OLD - 8);
        Stamp::now().check(EDEN);
        assert!(!stale.is_current());
    }
}
