//! Which locals may still be read on entry to each node: a backward analysis of up to 64 of them at a time.

use super::{Access, Graph};

/// What an access does to the locals being followed, each of which the caller has given a bit.
#[derive(Clone, Copy)]
pub struct Touch {
    pub reads: u64,
    pub writes: u64,
}

impl Touch {
    /// `span` has the bits of the one or two slots that `access` names.
    #[inline]
    pub fn of(access: &Access, span: u64) -> Self {
        Self { reads: span * u64::from(access.reads), writes: span * u64::from(access.writes) }
    }

    /// The locals that are live before the access, given those that are live after it.
    #[inline]
    pub fn before(self, live: u64) -> u64 {
        live & !self.writes | self.reads
    }
}

/// The live locals of the method last analysed. It keeps its buffer from one method to the next.
#[derive(Clone, Default)]
pub struct Liveness {
    entries: Vec<u64>,
}

impl Liveness {
    pub fn analyse(&mut self, graph: &Graph, touch: impl Fn(&Access) -> Touch) {
        self.entries.clear();
        self.entries.resize(graph.node_count(), 0);
        loop {
            let mut changed = false;
            for node in graph.post_order() {
                let live = self.before(graph, node, graph.accesses(node), &touch);
                changed |= self.entries[node] != live;
                self.entries[node] = live;
            }
            // Without loops or handlers, one pass reaches the fixed point.
            if !changed || graph.runs_forwards() {
                return;
            }
        }
    }

    /// The locals that are live on entry to a block, for its code or its handlers.
    #[inline]
    pub fn on_entry(&self, node: usize) -> u64 {
        self.entries[node]
    }

    /// The locals that a block's successors may read.
    #[inline]
    pub fn on_exit(&self, graph: &Graph, node: usize) -> u64 {
        graph.successors(node).fold(0, |live, successor| live | self.entries[successor])
    }

    /// The locals that are live on entry to any handler that covers a block.
    #[inline]
    pub fn in_handlers(&self, graph: &Graph, node: usize) -> u64 {
        graph.region(node).map_or(0, |region| self.entries[region])
    }

    /// The locals that are live before `rest`, which are the last accesses of `node`.
    #[inline]
    pub(super) fn before(&self, graph: &Graph, node: usize, rest: &[Access], touch: impl Fn(&Access) -> Touch) -> u64 {
        let live = rest.iter().rfold(self.on_exit(graph, node), |live, access| touch(access).before(live));
        live | self.in_handlers(graph, node)
    }
}
