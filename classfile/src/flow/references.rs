//! Which of the first 64 locals hold a reference on every path, whether or not it will be read again.

use super::{Access, Graph};
use crate::{Body, Kind};

/// A forward analysis. It keeps its buffer from one method to the next.
#[derive(Clone, Default)]
pub struct HeldReferences {
    entries: Vec<u64>,
}

impl HeldReferences {
    pub fn analyse(&mut self, graph: &Graph, body: &Body) {
        self.entries.clear();
        self.entries.resize(graph.node_count(), u64::MAX);
        self.entries[0] = 0;
        let mut slot = 0;
        for kind in body.arguments() {
            self.entries[0] |= u64::from(kind == Kind::Reference).unbounded_shl(slot);
            slot += u32::from(kind.slots());
        }
        let mut has_changed = true;
        while has_changed {
            has_changed = false;
            for node in graph.post_order().rev() {
                let (mut held, mut throughout) = (self.entries[node], self.entries[node]);
                for access in graph.accesses(node) {
                    held = Self::after(held, access);
                    throughout &= held;
                }
                for successor in graph.successors(node) {
                    has_changed |= self.intersect(successor, held);
                }
                if let Some(region) = graph.region(node) {
                    has_changed |= self.intersect(region, throughout);
                }
            }
            has_changed &= !graph.runs_forwards();
        }
    }

    /// Keeps only `held` on entry to `node`, and tells whether that removed any local.
    #[inline]
    fn intersect(&mut self, node: usize, held: u64) -> bool {
        let before = self.entries[node];
        self.entries[node] &= held;
        self.entries[node] != before
    }

    /// Makes every query return the empty set.
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    #[inline]
    pub fn on_entry(&self, node: usize) -> u64 {
        self.entries.get(node).copied().unwrap_or(0)
    }

    /// The locals that hold references on entry to any handler that covers a block.
    #[inline]
    pub fn in_handlers(&self, graph: &Graph, block: usize) -> u64 {
        graph.region(block).map_or(0, |region| self.on_entry(region))
    }

    #[inline]
    pub fn after(held: u64, access: &Access) -> u64 {
        if !access.writes {
            return held;
        }
        if access.kind == Kind::Reference { held | access.mask() } else { held & !access.mask() }
    }
}
