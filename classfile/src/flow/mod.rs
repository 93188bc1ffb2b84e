//! Analyses of verified, subroutine-free code, for the interpreter, the compiler and the collector.
//!
//! A `long` or `double` has its kind in its first slot and `None` in its second; both slots are live together.
//! Null and uninitialised objects are references. A live local always has a kind.

mod graph;
mod kinds;
mod liveness;
mod locals;
mod outline;

use std::cell::OnceCell;

pub use graph::Block;
use graph::Graph;
use kinds::Kinds;
use liveness::Liveness;
pub(crate) use locals::Locals;
pub use outline::{Label, Outline};

use crate::{Body, Kind};

/// The blocks of a method, with the kinds and liveness of its slots. Blocks are named by their index in
/// [`blocks`](Self::blocks).
#[derive(Clone)]
pub struct Flow {
    graph: Graph,
    locals: Locals,
    /// Found on first use: compiling a method that has no loop never asks.
    kinds: OnceCell<Kinds>,
    liveness: Liveness,
}

/// A frame just before an instruction runs. All but `stack` have `max_locals` entries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrameState {
    /// The kind that each local has on every path, whether or not it is live.
    pub locals: Vec<Option<Kind>>,
    pub stack: Vec<Option<Kind>>,
    /// Whether each local may be read before it is written, by the instruction, its successors or its handlers.
    pub live: Vec<bool>,
    pub live_in_handlers: Vec<bool>,
}

impl Flow {
    pub fn of(body: &Body) -> Flow {
        let graph = Graph::of(body);
        let locals = Locals::of(body, graph.accesses.iter().map(|access| (access.kind, access.slot)));
        Flow { kinds: OnceCell::new(), liveness: Liveness::of(&graph, &locals), graph, locals }
    }

    fn kinds_on_entry(&self, body: &Body, block: usize) -> &[Option<Kind>] {
        self.kinds.get_or_init(|| Kinds::of(body, &self.graph, &self.locals)).entry(block)
    }

    /// In bytecode order.
    #[inline]
    pub fn blocks(&self) -> &[Block] {
        &self.graph.blocks
    }

    /// The index of the block that holds `bci`.
    #[inline]
    pub fn block_at(&self, bci: u16) -> usize {
        self.graph.block_at(bci)
    }

    /// The blocks that `block` branches or falls to.
    #[inline]
    pub fn successors(&self, block: usize) -> impl Iterator<Item = usize> {
        self.graph.successors(block).iter().map(|&successor| successor as usize)
    }

    /// The kind of a local on entry to `block`.
    #[inline]
    pub fn local_kind(&self, body: &Body, block: usize, slot: u16) -> Option<Kind> {
        *self.kinds_on_entry(body, block).get(self.locals.number(slot)?)?
    }

    /// The operand stack on entry to `block`, deepest slot first.
    #[inline]
    pub fn stack_kinds(&self, body: &Body, block: usize) -> &[Option<Kind>] {
        self.kinds_on_entry(body, block).get(self.locals.count..).unwrap_or_default()
    }

    /// Whether a local is live on entry to `block`, for its code or its handlers.
    #[inline]
    pub fn is_live(&self, block: usize, slot: u16) -> bool {
        self.locals.number(slot).is_some_and(|number| liveness::contains(self.liveness.entry(block), number))
    }

    /// Whether a local is live on entry to any handler that covers `bci`.
    #[inline]
    pub fn is_live_in_handlers(&self, bci: u16, slot: u16) -> bool {
        self.graph.nodes[self.block_at(bci)].region.is_some_and(|region| self.is_live(region as usize, slot))
    }

    /// The frame before the reachable instruction at `bci`.
    pub fn frame_at(&self, body: &Body, bci: u16) -> FrameState {
        let block = self.block_at(bci);
        assert!(self.blocks()[block].reachable, "offset {bci} is unreachable");
        let mut frame = self.kinds_on_entry(body, block).to_vec();
        kinds::run(body, &self.locals, self.blocks()[block].start..bci, &mut frame);
        let mut live = self.liveness.empty_row();
        self.liveness.before(&self.graph, &self.locals, block, bci, &mut live);
        FrameState {
            locals: self.locals.spread(|number| frame[number]),
            stack: frame.split_off(self.locals.count),
            live: self.locals.spread(|number| liveness::contains(&live, number)),
            live_in_handlers: (0..body.code.max_locals).map(|slot| self.is_live_in_handlers(bci, slot)).collect(),
        }
    }
}
