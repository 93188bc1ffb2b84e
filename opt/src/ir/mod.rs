//! The intermediate form: SSA over a control-flow graph.
//!
//! Every instruction has its place in a block, and relies only on what is known there. Constants have no place. A
//! block with several successors leads only to blocks with one predecessor, and a loop's header has two: the preheader
//! and then the latch.

mod graph;
mod op;
mod print;
mod stamp;
mod state;
mod verify;

pub use graph::{Arguments, BlockId, Graph, Value};
pub use op::{Access, Lane, OnThrow, Op, Place, Predicate, Shape, ShapeId, Target, Test, VectorLoop};
pub use print::print;
pub use stamp::Stamp;
pub use state::{Contents, Origin, Scope, ScopeId, State, StateId, StateObject};
pub use verify::verify;
