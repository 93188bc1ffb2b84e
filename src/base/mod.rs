//! What every layer uses, and what knows nothing of Java.

pub mod calendar;
pub mod config;
pub mod counters;
pub mod library;
pub mod memory;
pub mod output;
