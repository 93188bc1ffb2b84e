//! JNI critical regions, in which C code has an array's address and so nothing may move.
//!
//! A collection waits for them to end before it stops the world. Meanwhile, threads that need no collection carry on,
//! and may end the process. So may those that only need memory, once a region has shown no sign of ending.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::objects::thread::Thread;

/// Shared by the threads in critical regions. A waiting collector keeps further ones out, so it cannot starve.
static OBJECTS_STAY: RwLock<()> = RwLock::new(());
/// Whether a thread has run out of patience since the regions were last kept out.
static IS_STALLED: AtomicBool = AtomicBool::new(false);

const PATIENCE: Duration = Duration::from_millis(250);

/// May wait for a collection.
pub fn enter_critical_region(thread: &Thread) {
    if !thread.holds_critical_array() {
        std::mem::forget(OBJECTS_STAY.try_read().unwrap_or_else(|| thread.blocking(wait_to_enter)));
    }
    thread.critical_regions.update(|count| count + 1);
}

/// A collector that is itself held up keeps no thread out.
fn wait_to_enter() -> RwLockReadGuard<'static, ()> {
    let patience = if IS_STALLED.load(Relaxed) { Duration::ZERO } else { PATIENCE };
    OBJECTS_STAY.try_read_for(patience).unwrap_or_else(|| OBJECTS_STAY.read_recursive())
}

pub fn leave_critical_region(thread: &Thread) {
    let count = thread.critical_regions.get();
    thread.critical_regions.set(count.saturating_sub(1));
    if count == 1 {
        // SAFETY: the outermost `enter_critical_region` forgot its guard.
        unsafe { OBJECTS_STAY.force_unlock_read() };
    }
}

pub(super) fn is_any_thread_inside() -> bool {
    OBJECTS_STAY.is_locked()
}

/// Waits until no thread is in a critical region, and keeps it so.
pub(super) fn exclude(thread: &Thread) -> RwLockWriteGuard<'static, ()> {
    let guard = OBJECTS_STAY.try_write().unwrap_or_else(|| thread.blocking(|| OBJECTS_STAY.write()));
    IS_STALLED.store(false, Relaxed);
    guard
}

/// Whether critical regions would keep a collection waiting for long. It may wait a while to find out.
pub(super) fn is_held_up(thread: &Thread) -> bool {
    if !OBJECTS_STAY.is_locked() {
        return false;
    }
    let is_stalled = IS_STALLED.load(Relaxed) || thread.blocking(|| OBJECTS_STAY.try_write_for(PATIENCE).is_none());
    IS_STALLED.store(is_stalled, Relaxed);
    is_stalled
}
