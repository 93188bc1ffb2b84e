//! The loops, and an order of the reachable blocks in which only back edges lead backwards and each loop is one run.

use std::ops::Range;

use rvm_abi::sites::Reason;

use crate::ir::{BlockId, Graph, Op, Predicate, Value};

pub struct Order {
    pub blocks: Vec<BlockId>,
    /// A loop comes after those inside it.
    pub loops: Vec<Loop>,
    /// By block.
    positions: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: BlockId,
    pub preheader: BlockId,
    pub latch: BlockId,
    /// Of positions.
    pub range: Range<usize>,
    pub is_innermost: bool,
}

const UNREACHABLE: u32 = u32::MAX;

impl Order {
    pub fn of(graph: &Graph) -> Self {
        let blocks = reverse_post_order(graph);
        let mut order = Self { positions: vec![UNREACHABLE; graph.blocks.len()], blocks, loops: Vec::new() };
        order.number();
        let is_header = |&block: &BlockId| order.latch_of(graph, block).is_some();
        let headers: Vec<BlockId> = order.blocks.iter().copied().filter(is_header).collect();
        if headers.is_empty() {
            return order;
        }
        // By block, the header of the innermost loop that holds it and that it does not head.
        let mut owners: Vec<Option<BlockId>> = vec![None; graph.blocks.len()];
        for &header in headers.iter().rev() {
            let mut pending: Vec<BlockId> = order.latch_of(graph, header).into_iter().collect();
            while let Some(mut block) = pending.pop() {
                while let Some(owner) = owners[block.index()] {
                    block = owner;
                }
                if block != header {
                    owners[block.index()] = Some(header);
                    pending.extend(graph[block].predecessors.iter().filter(|&&from| order.is_reachable(from)));
                }
            }
        }
        let (mut outside, mut members) = (Vec::new(), vec![Vec::new(); graph.blocks.len()]);
        for block in std::mem::take(&mut order.blocks) {
            owners[block.index()].map_or(&mut outside, |owner| &mut members[owner.index()]).push(block);
        }
        order.flatten(graph, &outside, &members);
        order.number();
        order
    }

    fn latch_of(&self, graph: &Graph, block: BlockId) -> Option<BlockId> {
        let &[_, latch] = &graph[block].predecessors[..] else { return None };
        (self.is_reachable(latch) && self.position(latch) >= self.position(block)).then_some(latch)
    }

    fn flatten(&mut self, graph: &Graph, blocks: &[BlockId], members: &[Vec<BlockId>]) {
        for &block in blocks {
            let (start, earlier_loops) = (self.blocks.len(), self.loops.len());
            self.blocks.push(block);
            if let Some(latch) = self.latch_of(graph, block) {
                self.flatten(graph, &members[block.index()], members);
                let (preheader, is_innermost) = (graph[block].predecessors[0], self.loops.len() == earlier_loops);
                self.loops.push(Loop {
                    header: block,
                    preheader,
                    latch,
                    range: start..self.blocks.len(),
                    is_innermost,
                });
            }
        }
    }

    fn number(&mut self) {
        for (position, block) in self.blocks.iter().enumerate() {
            self.positions[block.index()] = position as u32;
        }
    }

    /// A block that is unreachable, or newer than this order, comes after all others.
    pub fn position(&self, block: BlockId) -> usize {
        self.positions.get(block.index()).copied().unwrap_or(UNREACHABLE) as usize
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.position(block) != UNREACHABLE as usize
    }

    pub fn body(&self, found: &Loop) -> &[BlockId] {
        &self.blocks[found.range.clone()]
    }

    pub fn contains(&self, found: &Loop, block: BlockId) -> bool {
        found.range.contains(&self.position(block))
    }

    pub fn is_invariant(&self, graph: &Graph, found: &Loop, value: Value) -> bool {
        !self.contains(found, graph[value].block)
    }

    /// The instructions of a loop, without its phis.
    pub fn nodes<'a>(&'a self, graph: &'a Graph, found: &Loop) -> impl Iterator<Item = Value> + use<'a> {
        self.body(found).iter().flat_map(|&block| graph[block].nodes.iter().copied())
    }

    pub fn loop_at(&self, header: BlockId) -> Option<&Loop> {
        self.loops.iter().find(|found| found.header == header)
    }
}

impl Loop {
    /// The instruction with the state in which the loop is entered.
    pub fn entry(&self, graph: &Graph) -> Option<Value> {
        graph[self.preheader].nodes.iter().rev().copied().find(|&value| graph[value].op == Op::LoopEntry)
    }

    /// Adds a guard before a loop that has an `entry`. If it fails, the interpreter runs the loop.
    pub fn guard_entry(&self, graph: &mut Graph, Predicate { test, lhs, rhs }: Predicate, reason: Reason) {
        let entry = self.entry(graph).expect("a loop with an entry");
        let guard = graph.create(Op::Guard(test, reason), None, &[lhs, rhs], graph[entry].origin);
        graph[guard].state = graph[entry].state;
        graph.insert(self.preheader, guard);
    }

    /// How often the header runs each time that the loop is entered.
    pub fn trips(&self, graph: &Graph) -> f32 {
        graph[self.header].frequency / graph[self.preheader].frequency.max(f32::MIN_POSITIVE)
    }
}

/// The likelier successor of a branch comes first.
fn reverse_post_order(graph: &Graph) -> Vec<BlockId> {
    let mut seen = vec![false; graph.blocks.len()];
    let (mut finished, mut path) = (Vec::with_capacity(graph.blocks.len()), vec![(BlockId::ENTRY, 0)]);
    while let Some((block, next)) = path.last_mut() {
        let successor = match graph[*block].successors[..] {
            [one, other] if graph[one].frequency > graph[other].frequency => [other, one].get(*next).copied(),
            ref successors => successors.get(*next).copied(),
        };
        *next += 1;
        match successor {
            Some(successor) if !std::mem::replace(&mut seen[successor.index()], true) => path.push((successor, 0)),
            Some(_) => {}
            None => finished.extend(path.pop().map(|(block, _)| block)),
        }
    }
    finished.reverse();
    finished
}
