//! The address space: fixed regions, arenas, and the 32-bit pointers and containers that live in them.
//!
//! Everything in an arena is plain data at an address that is the same in every process, so a copy of
//! the region is a working copy of the metadata. This module knows nothing of Java.

mod arena;
mod collections;
pub mod pages;
mod pointer;

pub use arena::{Arena, ChunkPool};
pub use collections::{Keyed, List, Table, hash, spread};
pub use pointer::{AtomicPtr, Bytes, Ptr, Slice};
