//! From the command line to the exit of the process.

mod creation;
pub mod launcher;
pub mod vm;
