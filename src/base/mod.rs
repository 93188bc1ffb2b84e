//! What every layer uses, and what knows nothing of Java.

pub mod calendar;
pub mod config;
pub mod counters;
#[cfg(target_arch = "x86_64")]
pub mod cpu;
pub mod library;
pub mod memory;
pub mod output;
