//! rvm, a Java virtual machine.

pub mod config;
