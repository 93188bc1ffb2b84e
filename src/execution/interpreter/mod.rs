//! The interpreter.
//!
//! A method's bytecode is translated, on its first call, into instructions that name frame slots directly, so
//! most loads, stores and stack shuffles cost nothing at run time. An instruction that has a symbolic
//! reference rewrites itself once that is resolved. Calls between interpreted methods stay in one Rust loop.

mod control;
mod execute;
mod op;
mod prepared;
pub mod probe;
mod quicken;
mod translate;
mod unstructured;

pub use control::{
    finish, invoke, place, resume, resume_after_call, resume_after_lock, suspend_finishing, unlock_frame,
};
pub use op::{OpPointer, Rewrite};
