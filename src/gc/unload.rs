//! Freeing the storages that a marking did not reach.

use std::sync::atomic::Ordering::Relaxed;

use super::{frame_maps, listener};
use crate::base::counters;
use crate::objects::heap::cards;
use crate::objects::metadata::{Storage, StorageRef, registry};
use crate::objects::thread::World;

/// Everything that names them lets go first.
pub(super) fn unreached(world: &World) {
    let is_dead = |storage: StorageRef| !storage.reached.load(Relaxed);
    for listener in listener::all() {
        listener.marked(world, &is_dead);
    }
    let dead: Vec<_> = registry().storages().filter(|storage| is_dead(*storage)).collect();
    if dead.is_empty() {
        return;
    }
    for listener in listener::all() {
        listener.unloading(&is_dead);
    }
    frame_maps::with_maps(|maps| maps.forget(is_dead));
    for storage in dead {
        for class in storage.classes().filter(|class| !class.is_array()) {
            tracing::info!(target: "class", %class, "unloaded {class}");
            counters::CLASSES_UNLOADED.add(1);
        }
        for chunk in storage.pinned.chunks() {
            // SAFETY: the storage is dead.
            unsafe { cards::forget(chunk.start / cards::SIZE * cards::SIZE..chunk.end) };
        }
    }
    // SAFETY: the world is stopped, nothing live reaches these storages, and the weak tables have just forgotten them.
    unsafe { Storage::free_all(is_dead) };
}
