//! The template JIT, and the layouts that it shares with the rest of the VM.

pub mod abi;
pub mod layout;
