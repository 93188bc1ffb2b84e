//! For a thread that is not a Java thread, and so never stops for a collection, but reads classes and objects.

use std::time::Duration;

use parking_lot::{FairMutex, FairMutexGuard};

static CLASSES: FairMutex<()> = FairMutex::new(());
static OBJECTS: FairMutex<()> = FairMutex::new(());

/// Until the guard is dropped, no marking ends, so no class is unloaded. It comes before `hold_objects`.
pub fn hold_classes() -> FairMutexGuard<'static, ()> {
    CLASSES.lock()
}

pub(super) fn try_hold_classes(patience: Duration) -> Option<FairMutexGuard<'static, ()>> {
    CLASSES.try_lock_for(patience)
}

/// Until the guard is dropped, no object moves.
pub fn hold_objects() -> FairMutexGuard<'static, ()> {
    OBJECTS.lock()
}
