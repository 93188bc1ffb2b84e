//! Analyses of verified, subroutine-free code, for the interpreter, the compiler and the collector.
//!
//! A `long` or `double` has its kind in its first slot and `None` in its second; both slots are live together.
//! Null and uninitialised objects are references. A live local always has a kind.

mod forms;
mod graph;
mod kinds;
mod liveness;
mod locals;
mod monitors;
mod outline;
mod references;

pub use graph::{Access, Block, Graph};
use kinds::Kinds;
pub use liveness::{Liveness, Touch};
pub(crate) use locals::Locals;
pub use monitors::pairs_monitors;
pub use outline::{Label, Outline};
pub use references::HeldReferences;

use crate::{Body, Kind};

/// The kinds and liveness of every slot of a method, at every instruction.
#[derive(Clone)]
pub struct Flow {
    graph: Graph,
    locals: Locals,
    kinds: Kinds,
    /// One for every 64 numbered locals.
    liveness: Vec<Liveness>,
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
        let mut graph = Graph::default();
        graph.analyse(&body.code);
        let locals = Locals::of(body, graph.all_accesses().iter().map(|access| (access.kind, access.slot)));
        let mut liveness = vec![Liveness::default(); locals.count.div_ceil(64)];
        for (word, liveness) in liveness.iter_mut().enumerate() {
            liveness.analyse(&graph, |access| locals.touch(access, word));
        }
        Flow { kinds: Kinds::of(body, &graph, &locals), liveness, graph, locals }
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The [`HeldReferences`] before the reachable instruction at `bci`, and on entry to its handlers.
    pub fn held_references_at(&self, body: &Body, bci: u16) -> (u64, u64) {
        let block = self.graph.block_at(bci);
        let mut held = HeldReferences::default();
        held.analyse(&self.graph, body);
        let earlier = self.graph.accesses(block).iter().take_while(|access| access.bci < bci);
        (earlier.fold(held.on_entry(block), HeldReferences::after), held.in_handlers(&self.graph, block))
    }

    /// The frame before the reachable instruction at `bci`.
    pub fn frame_at(&self, body: &Body, bci: u16) -> FrameState {
        let Flow { graph, locals, .. } = self;
        let block = graph.block_at(bci);
        assert!(graph.blocks()[block].reachable, "offset {bci} is unreachable");
        let mut frame = self.kinds.entry(block).to_vec();
        kinds::run(body, locals, graph.blocks()[block].start..bci, &mut frame);
        let accesses = graph.accesses(block);
        let rest = &accesses[accesses.partition_point(|access| access.bci < bci)..];
        let mut live = Vec::with_capacity(self.liveness.len());
        for (word, liveness) in self.liveness.iter().enumerate() {
            live.push(liveness.before(graph, block, rest, |access| locals.touch(access, word)));
        }
        let has = |word: u64, number: usize| word >> (number % 64) & 1 == 1;
        FrameState {
            locals: locals.spread(|number| frame[number]),
            stack: frame.split_off(locals.count),
            live: locals.spread(|number| has(live[number / 64], number)),
            live_in_handlers: locals.spread(|number| has(self.liveness[number / 64].in_handlers(graph, block), number)),
        }
    }
}
