//! Objects, and the spaces that hold them. The collector that moves them is `gc`.
//!
//! A [`Ref`] is good only until the thread next allocates, calls Java, loads a class or blocks. To keep an
//! object across any of those, hold a [`Root`] or a [`Handle`]. Functions take plain `Ref`s, and root them
//! if they must. A debug build checks this rule; see `stamp`.

pub mod bitmap;
pub mod cards;
pub mod constants;
pub mod copy;
mod elements;
pub mod interned;
mod mirrors;
mod object;
pub mod old;
mod pinned;
mod place;
pub mod promotion;
mod roots;
pub mod spaces;
mod stamp;
mod value;

pub use elements::Elements;

pub use object::{Ref, array_size};
pub use pinned::objects_from;
pub use place::Place;
pub use roots::{GLOBALS, Handle, Nullable, Root, RootPool, RootSlot, WEAK_GLOBALS};
pub use stamp::invalidate_references;
pub use value::{JavaValue, Primitive, Slot, Stored};
