//! Classes, objects and threads as data. Nothing here runs Java code or starts a collection.
//!
//! Each module imports only those before it: `metadata`, `heap`, `jdk`, `thread`.

pub mod heap;
pub mod jdk;
pub mod metadata;
pub mod thread;
