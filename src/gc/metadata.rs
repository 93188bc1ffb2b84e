//! Keeping class metadata within its address range.
//!
//! An arena cannot fail, so whatever may add to one without bound first asks for room here. The answer keeps a reserve
//! back, which covers what is added between two requests.

use super::{Cause, collect, policy};
use crate::base::memory::{ChunkPool, Ptr};
use crate::objects::metadata::{StorageRef, registry};
use crate::objects::thread::Thread;

/// Each pool, and its reserve.
fn pools() -> [(Ptr<ChunkPool>, usize); 2] {
    [(registry().metadata_pool(), 32 << 20), (registry().pinned_pool(), 8 << 20)]
}

/// Loaders that can be dropped are refused sooner, which leaves the rest of the program room to handle the error.
pub fn has_room_for_metadata(storage: StorageRef, bytes: usize) -> bool {
    let (shares, needs) = (if storage.permanent { 1 } else { 2 }, [2 * bytes, 0]);
    pools().into_iter().zip(needs).all(|((pool, reserve), needed)| pool.bytes_available() >= shares * reserve + needed)
}

/// As `has_room_for_metadata`, after unloading all that can be if there is none.
pub fn make_room_for_metadata(thread: &Thread, storage: StorageRef, bytes: usize) -> bool {
    super::may_collect(thread);
    if has_room_for_metadata(storage, bytes) {
        return true;
    }
    collect(thread, Cause::Metadata { exhausted: true });
    for (pool, _) in pools() {
        pool.defragment();
    }
    has_room_for_metadata(storage, bytes)
}

/// Before defining a class that could be unloaded: only a full collection frees those that have died.
pub fn unload_if_due(thread: &Thread) {
    if policy::metadata_has_grown() {
        collect(thread, Cause::Metadata { exhausted: false });
    }
}
