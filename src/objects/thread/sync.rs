//! What `rendezvous` and `contention` synchronise with. `model` compiles the same two files over a scheduler's.

pub use std::sync::atomic::AtomicBool;

pub use parking_lot::{Condvar, Mutex};

/// The spin-loop hints before each attempt at a held lock. After the last attempt the thread sleeps.
pub const PAUSES: &[u32] = &[8, 32, 64, 128];
