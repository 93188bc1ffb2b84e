//! The natives that look at a thread's frames.

mod callers;
mod snapshot;
mod synchronizers;
mod trace;
mod walker;

pub use snapshot::{Snapshot, deadlocks};
pub use synchronizers::held_synchronizers;
pub use trace::Trace;
