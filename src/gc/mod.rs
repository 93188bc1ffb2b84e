//! The collector: precise, generational, and run by one thread while the rest are stopped.
//!
//! `young` copies; `full` marks and compacts; `policy` decides how large the spaces may grow.

mod check;
mod critical;
pub mod events;
pub mod frame_maps;
mod full;
pub mod history;
mod listener;
mod metadata;
mod onlookers;
mod policy;
pub mod references;
mod roots;
mod stress;
mod young;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

pub use critical::{enter_critical_region, leave_critical_region};
pub use listener::{Listener, Summary, listen};
pub use metadata::{
    has_room_for_metadata, make_room_for_metadata, make_room_in_metaspace, set_metaspace_limit, unload_if_due,
};
pub use onlookers::{hold_classes, hold_objects};
pub use policy::initialize;
pub use stress::{is_stressing, may_collect, poll, start_stress};

use crate::base::counters;
use crate::objects::heap::spaces::{SPACES, Spaces};
use crate::objects::heap::{Ref, objects_from};
use crate::objects::thread::{Thread, World};
use frame_maps::Pressure;
use young::Promotion;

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
    let _no_critical_regions = critical::exclude(thread);
    thread.stop_the_world(|world| {
        let spaces = &mut *SPACES.lock();
        let needed = match cause {
            // Another thread has collected meanwhile.
            Cause::Allocation { epoch: seen, .. } if seen != epoch() => return true,
            Cause::Allocation { size, .. } => size,
            _ => 0,
        };
        for thread in &world.threads {
            thread.drop_buffer();
        }
        frame_maps::set_pressure(if matches!(cause, Cause::Allocation { .. }) {
            Pressure::Allocation
        } else {
            Pressure::None
        });
        let collect_all = |spaces: &mut Spaces, clear_soft: bool| {
            timed(world, spaces, cause, Kind::Full, |spaces, started| {
                if clear_soft {
                    frame_maps::set_pressure(Pressure::Exhaustion);
                }
                young::collect(world, spaces, Promotion::Final);
                full::collect(world, spaces, clear_soft);
                policy::after_full(spaces, needed, started) || needed == 0
            })
        };
        if matches!(cause, Cause::Allocation { large: false, .. } | Cause::Stress { full: false }) {
            timed(world, spaces, cause, Kind::Young, |spaces, started| {
                let allocated = spaces.eden.len();

                let aged = spaces.survivors.len();
                let survived_twice = young::collect(world, spaces, policy::next_promotion());
                policy::after_aging(spaces, aged, survived_twice);
                policy::after_young(world, spaces, [allocated, needed], started);
            });
            if spaces.old.len() <= spaces.old_capacity {
                if policy::claim_periodic_full(spaces) {
                    collect_all(spaces, false);
                }
                return true;
            }
        }
        // Soft references that are not stale go only as the last step before an `OutOfMemoryError`.
        let is_last_step = cause == Cause::Metadata { exhausted: true };
        collect_all(spaces, is_last_step) || collect_all(spaces, true)
    })
}

/// Runs a full collection and then, with the world still stopped, shows `visit` every object that is left. The pinned
/// ones are not among them: each storage lists its own. `visit` must not allocate.
pub fn with_live_objects<R>(thread: &Thread, visit: impl FnOnce(&World, &mut dyn Iterator<Item = Ref>) -> R) -> R {
    let _no_critical_regions = critical::exclude(thread);
    thread.stop_the_world(|world| {
        let mut spaces = SPACES.lock();
        for thread in &world.threads {
            thread.drop_buffer();
        }
        frame_maps::set_pressure(Pressure::None);
        timed(world, &mut spaces, Cause::Requested, Kind::Full, |spaces, started| {
            young::collect(world, spaces, Promotion::Final);
            full::collect(world, spaces, false);
            policy::after_full(spaces, 0, started);
        });
        let old = spaces.old.clone();
        drop(spaces);
        // SAFETY: the collection has laid every object end to end there, and the world is stopped.
        visit(world, &mut unsafe { objects_from(old.start, old.end) })
    })
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Young,
    Full,
}

fn timed<R>(
    world: &World,
    spaces: &mut Spaces,
    cause: Cause,
    kind: Kind,
    collect: impl FnOnce(&mut Spaces, Instant) -> R,
) -> R {
    let (before, started) = (spaces.used(), Instant::now());
    let sizes = history::sizes(spaces);
    let onlookers = (matches!(kind, Kind::Full).then(hold_classes), hold_objects());
    let result = collect(spaces, started);
    for listener in listener::all() {
        listener.world_is_stopped(world);
    }
    drop(onlookers);
    history::record(matches!(kind, Kind::Full), started, sizes, spaces);
    let pause = started.elapsed();
    let number = EPOCH.fetch_add(1, Relaxed);
    match kind {
        Kind::Young => counters::YOUNG_PAUSES.record(pause),
        Kind::Full => counters::FULL_PAUSES.record(pause),
    }
    let reason = match cause {
        Cause::Allocation { .. } => "allocation",
        Cause::Requested => "System.gc()",
        Cause::Metadata { .. } => "metadata",
        Cause::Stress { .. } => "stress",
    };
    let (after, capacity, pause_ms) = (spaces.used(), spaces.capacity(), pause.as_secs_f64() * 1e3);
    tracing::info!(
        target: "gc", ?kind, reason, before, after, capacity, pause_ms,
        "GC({number}) {kind:?} ({reason}) {}K->{}K({}K) {pause_ms:.3}ms", before >> 10, after >> 10, capacity >> 10
    );
    for listener in listener::all() {
        listener.collected(&Summary { kind, reason, pause, before, after, capacity });
    }
    if is_stressing() {
        check::verify(world, spaces);
    }
    references::age_soft_references(spaces.max_heap.saturating_sub(after));
    references::announce();
    events::publish(kind, cause);
    result
}
