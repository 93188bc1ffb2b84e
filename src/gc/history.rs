//! The sizes of the VM's memory pools around the latest collections, for the management beans.

use std::time::Instant;

use parking_lot::Mutex;

use super::Kind;
use crate::base::counters;
use crate::objects::heap::spaces::Spaces;
use crate::objects::metadata::registry;

/// Of the eden, the survivor space, the old space, metadata and compiled code.
pub type Sizes = [Size; 5];

/// Taken after `SPACES`, if both are.
pub static HISTORY: Mutex<History> =
    Mutex::new(History { last_young: None, last_full: None, last_of_old: None, peaks: [Size::ZERO; 5] });

pub struct History {
    pub last_young: Option<Collection>,
    pub last_full: Option<Collection>,
    /// The last full collection, or the young one that ended a marking.
    pub last_of_old: Option<Collection>,
    /// The most that each pool has held when a collection began.
    pub peaks: Sizes,
}

#[derive(Clone, Copy)]
pub struct Collection {
    pub started: Instant,
    pub ended: Instant,
    pub before: Sizes,
    pub after: Sizes,
}

#[derive(Clone, Copy)]
pub struct Size {
    pub used: usize,
    pub committed: usize,
}

impl Size {
    pub const ZERO: Self = Self::new(0, 0);

    pub const fn new(used: usize, capacity: usize) -> Self {
        Self { used, committed: if capacity > used { capacity } else { used } }
    }

    pub fn max(self, other: Self) -> Self {
        Self::new(self.used.max(other.used), self.committed.max(other.committed))
    }
}

pub fn sizes(spaces: &Spaces) -> Sizes {
    let Spaces { eden, survivors, old, eden_capacity, old_capacity, .. } = spaces;
    let metadata = registry().metadata_pool().bytes_in_use() + registry().pinned_pool().bytes_in_use();
    [
        Size::new(eden.len(), *eden_capacity),
        Size::new(survivors.len(), 0),
        Size::new(old.len(), *old_capacity),
        Size::new(metadata, 0),
        Size::new(counters::CODE_SPACE.get() as usize, 0),
    ]
}

pub fn record(kind: Kind, collected_old: bool, started: Instant, before: Sizes, after: &Spaces) {
    let history = &mut *HISTORY.lock();
    let last = if matches!(kind, Kind::Full) { &mut history.last_full } else { &mut history.last_young };
    *last = Some(Collection { started, ended: Instant::now(), before, after: sizes(after) });
    if collected_old {
        history.last_of_old = *last;
    }
    for (peak, size) in history.peaks.iter_mut().zip(before) {
        *peak = peak.max(size);
    }
}
