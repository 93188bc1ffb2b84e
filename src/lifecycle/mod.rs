//! From the command line to the exit of the process.

pub mod launcher;
pub mod vm;
