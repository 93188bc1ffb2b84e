//! For a thread that is not a Java thread, and so never stops for a collection, but reads classes and objects.

use parking_lot::{FairMutex, FairMutexGuard};

static CLASSES: FairMutex<()> = FairMutex::new(());
static OBJECTS: FairMutex<()> = FairMutex::new(());

/// Until the guard is dropped, no full collection runs, so no class is unloaded. It comes before `hold_objects`.
pub fn hold_classes() -> FairMutexGuard<'static, ()> {
    CLASSES.lock()
}

/// Until the guard is dropped, no object moves.
pub fn hold_objects() -> FairMutexGuard<'static, ()> {
    OBJECTS.lock()
}
