//! The dominator tree, grown a block at a time. The graph is reducible, so back edges change nothing.

use super::Order;
use crate::ir::{BlockId, Graph};

#[derive(Default)]
pub struct Dominators(Vec<Entry>);

#[derive(Clone, Copy)]
struct Entry {
    parent: BlockId,
    /// A further ancestor, chosen so that any is reached in logarithmic time (Myers, 1983).
    leap: BlockId,
    depth: u32,
}

impl Dominators {
    pub fn of(graph: &Graph, order: &Order) -> Self {
        let mut dominators = Self::default();
        for &block in &order.blocks {
            let earlier =
                graph[block].predecessors.iter().filter(|&&from| order.position(from) < order.position(block));
            dominators.add(block, earlier.copied());
        }
        dominators
    }

    fn entry(&self, block: BlockId) -> Entry {
        self.0[block.index()]
    }

    /// Its predecessors, other than by a back edge, must all have been added.
    pub fn add(&mut self, block: BlockId, predecessors: impl Iterator<Item = BlockId>) {
        let root = Entry { parent: block, leap: block, depth: 0 };
        if self.0.len() <= block.index() {
            self.0.resize(block.index() + 1, root);
        }
        self.0[block.index()] = predecessors.reduce(|one, other| self.common(one, other)).map_or(root, |parent| {
            let (near, far) = (self.entry(parent), self.entry(self.entry(parent).leap));
            let is_even = near.depth - far.depth == far.depth - self.entry(far.leap).depth;
            Entry { parent, leap: if is_even { far.leap } else { parent }, depth: near.depth + 1 }
        });
    }

    fn ancestor(&self, mut block: BlockId, depth: u32) -> BlockId {
        while self.entry(block).depth > depth {
            let Entry { parent, leap, .. } = self.entry(block);
            block = if self.entry(leap).depth >= depth { leap } else { parent };
        }
        block
    }

    fn common(&self, one: BlockId, other: BlockId) -> BlockId {
        let depth = self.entry(one).depth.min(self.entry(other).depth);
        let (mut one, mut other) = (self.ancestor(one, depth), self.ancestor(other, depth));
        while one != other {
            (one, other) = (self.entry(one).parent, self.entry(other).parent);
        }
        one
    }

    /// A block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.ancestor(below, self.entry(above).depth) == above
    }
}
