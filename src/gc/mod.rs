//! The collector: precise and generational.
//!
//! `young` copies, and `full` marks and compacts, while the world is stopped and on as many threads as there is work
//! for. A `cycle` marks a large old space while the program runs. `pause` picks among them, as `policy` advises.

mod check;
mod critical;
mod cycle;
mod dirty;
pub mod events;
pub mod frame_maps;
mod full;
mod grey;
pub mod history;
mod idle;
mod listener;
mod mark;
mod metadata;
mod onlookers;
mod parallel;
mod pause;
mod policy;
pub mod references;
mod roots;
mod stress;
mod unload;
mod young;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub use critical::{enter_critical_region, leave_critical_region};
pub use listener::{Listener, Summary, listen};
pub use metadata::{
    has_room_for_metadata, make_room_for_metadata, make_room_in_metaspace, set_metaspace_limit, unload_if_due,
};
pub use onlookers::{hold_classes, hold_objects};
pub use policy::{expect_full_eden, initialize};
pub use stress::{is_stressing, may_collect, poll, start_stress};

use crate::objects::heap::Ref;
use crate::objects::heap::spaces::SPACES;
use crate::objects::thread::{Thread, World};

static EPOCH: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// There was no room for `size` bytes, in the old space if `large`, when `epoch` was current.
    Allocation {
        size: usize,
        large: bool,
        epoch: u64,
    },
    /// `System.gc`.
    Requested,
    /// Classes that could be unloaded have grown, or have `exhausted` their address range.
    Metadata {
        exhausted: bool,
    },
    Stress {
        full: bool,
    },
    /// A cycle needs a pause, and the program has not caused one.
    Marking,
    /// The program has gone some time without a collection.
    Idle,
}

impl Cause {
    fn name(self) -> &'static str {
        match self {
            Self::Allocation { .. } => "allocation",
            Self::Requested => "System.gc()",
            Self::Metadata { .. } => "metadata",
            Self::Stress { .. } => "stress",
            Self::Marking => "marking",
            Self::Idle => "idle",
        }
    }
}

/// A cycle's pauses are young collections.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Young,
    Full,
}

/// The number of collections so far.
pub fn epoch() -> u64 {
    EPOCH.load(Relaxed)
}

/// Returns false if the allocation that caused it cannot be met.
pub fn collect(thread: &Thread, cause: Cause) -> bool {
    if thread.holds_critical_array() {
        return true;
    }
    if let Cause::Allocation { size, .. } = cause
        && critical::is_held_up(thread)
        && SPACES.lock().extend_eden(size)
    {
        return true;
    }
    let _no_critical_regions = critical::exclude(thread);
    thread.stop_the_world(|world| match cause {
        // Another thread has collected meanwhile.
        Cause::Allocation { epoch: seen, .. } if seen != epoch() => true,
        _ => pause::collect(world, cause),
    })
}

/// Runs a full collection and then, with the world still stopped, shows `visit` every object that is left. The pinned
/// ones are not among them: each storage lists its own. `visit` must not allocate.
pub fn with_live_objects<R>(thread: &Thread, visit: impl FnOnce(&World, &mut dyn Iterator<Item = Ref>) -> R) -> R {
    let _no_critical_regions = critical::exclude(thread);
    thread.stop_the_world(|world| {
        pause::collect(world, Cause::Requested);
        // SAFETY: the world is stopped.
        let mut objects = unsafe { SPACES.lock().old.objects() };
        visit(world, &mut objects)
    })
}
