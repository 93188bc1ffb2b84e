//! The natives that look at a thread's frames.

mod callers;
mod trace;

pub use trace::Trace;
