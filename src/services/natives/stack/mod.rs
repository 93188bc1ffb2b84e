//! The natives that look at a thread's frames.

mod callers;
mod snapshot;
mod trace;
mod walker;

pub use snapshot::{Snapshot, deadlocks, synchronizer_owner};
pub use trace::Trace;
