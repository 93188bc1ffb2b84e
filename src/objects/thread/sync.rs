//! What `rendezvous` and `contention` synchronise with. `model` compiles the same two files over a scheduler's.

pub use std::sync::atomic::AtomicBool;

pub use parking_lot::{Condvar, Mutex};

/// Attempts at a lock before the thread sleeps.
pub const SPINS: usize = 100;
