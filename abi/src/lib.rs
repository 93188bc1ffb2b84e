//! What the VM and its compilers agree on: where data lies, and how Rust and compiled code call each other.

pub mod calls;
pub mod layout;
pub mod sites;
