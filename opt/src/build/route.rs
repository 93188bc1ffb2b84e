//! The order in which a method's blocks are translated, and its loops.
//!
//! Code that is entered in a nested loop finishes the current iteration of each outer loop in a copy of its own, so
//! that every loop still has one entry. A *stop* is a block in one of those copies.

use fixedbitset::FixedBitSet;
use rvm_classfile::Graph;

use super::plan::add_writes;

pub struct Route {
    /// Only back edges lead backwards.
    pub stops: Vec<Stop>,
    /// By copy and block, the index of the stop.
    indices: Vec<usize>,
    block_count: usize,
    /// The header and the blocks of each loop around the entry, outermost first. Copy `n` is within the first `n`.
    peeled: Vec<(usize, FixedBitSet)>,
}

pub struct Stop {
    pub block: usize,
    copy: usize,
    pub is_in_loop: bool,
    pub heads: Option<LoopPlan>,
}

pub struct LoopPlan {
    stops: FixedBitSet,
    /// The locals that the loop writes.
    pub written: FixedBitSet,
}

const UNSEEN: usize = usize::MAX;

/// With the handlers that cover the block.
fn successors(graph: &Graph, block: usize) -> impl Iterator<Item = usize> {
    graph.region(block).into_iter().flat_map(|region| graph.successors(region)).chain(graph.successors(block))
}

impl Route {
    pub fn from_entry(graph: &Graph, max_locals: u16) -> Option<Self> {
        Self::new(graph, max_locals, 0, Vec::new())
    }

    /// For code that is entered at the start of `block`. This route must be the one from the method's entry.
    pub fn entered_at(&self, graph: &Graph, max_locals: u16, block: usize) -> Option<Self> {
        let mut peeled = Vec::new();
        for stop in self.stops.iter().filter(|stop| stop.block != block) {
            if let Some(found) = stop.heads.as_ref().filter(|found| found.stops.contains(self.indices[block])) {
                peeled.push((stop.block, found.stops.ones().map(|index| self.stops[index].block).collect()));
            }
        }
        Self::new(graph, max_locals, block, peeled)
    }

    fn new(graph: &Graph, max_locals: u16, entry: usize, peeled: Vec<(usize, FixedBitSet)>) -> Option<Self> {
        let block_count = graph.blocks().len();
        let indices = vec![UNSEEN; block_count * (peeled.len() + 1)];
        let mut route = Self { stops: Vec::new(), indices, block_count, peeled };
        route.order_stops(graph, entry);
        if !graph.runs_forwards() {
            route.find_loops(graph, max_locals)?;
        }
        Some(route)
    }

    fn copy_after(&self, mut copy: usize, block: usize) -> usize {
        while self.peeled[..copy].last().is_some_and(|(header, blocks)| *header == block || !blocks.contains(block)) {
            copy -= 1;
        }
        copy
    }

    /// The stop that an edge from a stop to `block` leads to.
    pub fn next(&self, stop: usize, block: usize) -> usize {
        self.indices[self.copy_after(self.stops[stop].copy, block) * self.block_count + block]
    }

    fn order_stops(&mut self, graph: &Graph, entry: usize) {
        let mut path = vec![(entry, self.peeled.len(), successors(graph, entry))];
        self.indices[self.peeled.len() * self.block_count + entry] = 0;
        while let Some((block, copy, rest)) = path.last_mut() {
            let Some(next) = rest.next() else {
                self.stops.push(Stop { block: *block, copy: *copy, is_in_loop: false, heads: None });
                path.pop();
                continue;
            };
            let copy = self.copy_after(*copy, next);
            if std::mem::replace(&mut self.indices[copy * self.block_count + next], 0) == UNSEEN {
                path.push((next, copy, successors(graph, next)));
            }
        }
        self.stops.reverse();
        for (index, stop) in self.stops.iter().enumerate() {
            self.indices[stop.copy * self.block_count + stop.block] = index;
        }
    }

    fn find_loops(&mut self, graph: &Graph, max_locals: u16) -> Option<()> {
        let mut predecessors = vec![Vec::new(); self.stops.len()];
        for (index, stop) in self.stops.iter().enumerate() {
            for block in successors(graph, stop.block) {
                predecessors[self.next(index, block)].push(index);
            }
        }
        for header in 0..self.stops.len() {
            let mut pending: Vec<usize> = predecessors[header].iter().copied().filter(|&from| from >= header).collect();
            if pending.is_empty() {
                continue;
            }
            let mut stops = FixedBitSet::with_capacity(self.stops.len());
            stops.insert(header);
            while let Some(stop) = pending.pop() {
                // Something before the header leads into the loop without passing it.
                if stop < header {
                    return None;
                }
                if !stops.put(stop) {
                    pending.extend(&predecessors[stop]);
                }
            }
            let mut written = FixedBitSet::with_capacity(max_locals.into());
            for stop in stops.ones() {
                self.stops[stop].is_in_loop = true;
                add_writes(&mut written, graph.accesses(self.stops[stop].block));
            }
            self.stops[header].heads = Some(LoopPlan { stops, written });
        }
        Some(())
    }
}
