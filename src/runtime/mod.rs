//! What running code needs from the VM, in either tier: calls, call sites, exceptions, strings and boxes.

pub mod backtrace;
mod boxing;
pub mod call_site;
mod calls;
mod exceptions;
pub mod inline_cache;
mod operations;
mod strings;

pub use boxing::widen;
pub use calls::{argument_places, outcome};
pub(crate) use exceptions::throw;
pub use exceptions::{Thrown, Throws};
