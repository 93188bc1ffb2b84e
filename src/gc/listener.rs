//! How the layers above the collector hear of its work.

use std::time::Duration;

use super::Kind;
use crate::objects::metadata::StorageRef;
use crate::objects::thread::World;

static LISTENERS: boxcar::Vec<&'static dyn Listener> = boxcar::Vec::new();

/// Its methods run while the world is stopped, and must not allocate objects.
pub trait Listener: Sync {
    /// These storages are about to be freed, so every table that names them without keeping them alive must let go.
    fn unloading(&self, is_dead: &dyn Fn(StorageRef) -> bool);

    /// A marking has cleared the weak roots, and is about to unload whatever `is_dead` picks.
    fn marked(&self, _world: &World, _is_dead: &dyn Fn(StorageRef) -> bool) {}

    fn collecting(&self) {}

    /// At the end of each collection.
    fn world_is_stopped(&self, _world: &World) {}

    fn collected(&self, _summary: &Summary) {}
}

/// A finished collection. The sizes are of the heap, in bytes.
pub struct Summary {
    pub kind: Kind,
    pub reason: &'static str,
    pub pause: Duration,
    pub before: usize,
    pub after: usize,
    pub capacity: usize,
}

pub fn listen(listener: &'static dyn Listener) {
    LISTENERS.push(listener);
}

pub(super) fn all() -> impl Iterator<Item = &'static dyn Listener> {
    LISTENERS.iter().map(|(_, listener)| *listener)
}
