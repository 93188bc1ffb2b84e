//! Sequences of instructions that the templates and the optimiser both emit.

pub mod allocation;
pub mod calls;
pub mod copies;
pub mod division;
pub mod locks;
pub mod switches;
pub mod types;
