//! Keeping class metadata within its address range.
//!
//! An arena cannot fail, so whatever may add to one without bound first asks for room here. The answer keeps a reserve
//! back, which covers what is added between two requests.

use std::sync::OnceLock;

use super::{Cause, collect, policy};
use crate::base::config::config;
use crate::base::memory::{ChunkPool, Ptr};
use crate::objects::metadata::{StorageRef, registry};
use crate::objects::thread::Thread;

/// Arenas grow by whole chunks, and those of a restored image may be nearer the end of theirs than a fresh boot's.
const IMAGE_ALLOWANCE: usize = 1 << 20;

/// The most bytes that the pools may have in use, under `-XX:MaxMetaspaceSize`.
static METASPACE_LIMIT: OnceLock<usize> = OnceLock::new();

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

fn bytes_in_use() -> usize {
    pools().iter().map(|(pool, _)| pool.bytes_in_use()).sum()
}

/// Once the JDK has booted. What is in use by then does not count, as HotSpot's shared archive does not.
pub fn set_metaspace_limit(has_image: bool) {
    if let Some(size) = config().max_metaspace {
        let uncounted = bytes_in_use() + if has_image { IMAGE_ALLOWANCE } else { 0 };
        METASPACE_LIMIT.get_or_init(|| size.saturating_add(uncounted));
    }
}

/// Before defining a class of `bytes` bytes. Nothing else is refused, so the classes that are loaded can still run.
pub fn make_room_in_metaspace(thread: &Thread, bytes: usize) -> bool {
    let fits = || METASPACE_LIMIT.get().is_none_or(|&limit| bytes_in_use() + bytes <= limit);
    if fits() {
        return true;
    }
    collect(thread, Cause::Metadata { exhausted: true });
    fits()
}

/// Before defining a class that could be unloaded: only a collection of the old space frees those that have died.
pub fn unload_if_due(thread: &Thread) {
    if policy::metadata_has_grown() {
        collect(thread, Cause::Metadata { exhausted: false });
    }
}
