//! rvm, a Java virtual machine.

pub mod config;
pub mod launcher;
