//! JNI critical regions, in which C code has an array's address and so nothing may move.
//!
//! A collection waits for them to end before it stops the world. Meanwhile, threads that need no collection carry on,
//! and may end the process.

use parking_lot::{RwLock, RwLockWriteGuard};

use crate::objects::thread::Thread;

/// Shared by the threads in critical regions. A waiting collector keeps further ones out, so it cannot starve.
static OBJECTS_STAY: RwLock<()> = RwLock::new(());

/// May wait for a collection.
pub fn enter_critical_region(thread: &Thread) {
    if !thread.holds_critical_array() {
        std::mem::forget(OBJECTS_STAY.try_read().unwrap_or_else(|| thread.blocking(|| OBJECTS_STAY.read())));
    }
    thread.critical_regions.update(|count| count + 1);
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
    OBJECTS_STAY.try_write().unwrap_or_else(|| thread.blocking(|| OBJECTS_STAY.write()))
}
