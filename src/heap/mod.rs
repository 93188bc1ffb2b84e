//! Objects, and the spaces that hold them. The collector that moves them is `gc`.
//!
//! A [`Ref`] is good only until the thread next allocates, calls Java, loads a class or blocks. To keep an
//! object across any of those, hold a [`Root`] or a [`Handle`]. Functions take plain `Ref`s, and root them
//! if they must.

mod allocate;
pub mod cards;
pub mod copy;
mod identity;
pub mod interned;
mod object;
mod pinned;
mod place;
mod roots;
pub mod spaces;

pub use allocate::MAX_ARRAY_LENGTH;
pub use object::{Ref, array_size};
pub use pinned::objects_from;
pub use place::{Place, Primitive, Slot, Stored, Value};
pub use roots::{GLOBALS, Handle, Root, RootPool, RootSlot, WEAK_GLOBALS};
