//! Facts about a graph that passes work out afresh when they need them.

mod counted;
mod dominators;
mod order;

pub use counted::{Counted, Induction};
pub use dominators::Dominators;
pub use order::{Loop, Order};
