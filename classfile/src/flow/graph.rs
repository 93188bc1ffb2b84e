//! The control-flow graph of a method, and its accesses to local variables.
//!
//! Nodes are the basic blocks, then the *regions*: stretches of code that the same handlers cover. A block has one
//! edge to its region and the region has one to each handler, so many blocks under many handlers stay cheap.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::{Body, Code, Instruction, Kind};

/// A basic block. Blocks also end wherever a handler's range starts or ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Block {
    pub start: u16,
    pub end: u16,
    pub reachable: bool,
    /// Whether a reachable branch at or after `start` targets it.
    pub loop_header: bool,
    /// For a loop header, the end of the last block that branches back to it.
    pub loop_end: u16,
    /// Whether a handler that covers reachable code starts here.
    pub handler_entry: bool,
    /// Whether any handler covers the block.
    pub covered: bool,
    /// Edges from reachable blocks, one for each target named. Method entry counts; exceptions do not.
    pub predecessors: u32,
}

/// A load, store or increment of a local variable.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub bci: u16,
    pub slot: u16,
    pub kind: Kind,
    pub is_store: bool,
}

#[derive(Clone, Default)]
pub(super) struct Node {
    successors: Range<u32>,
    accesses: Range<u32>,
    pub region: Option<u32>,
}

#[derive(Clone)]
pub(super) struct Graph {
    pub blocks: Vec<Block>,
    pub nodes: Vec<Node>,
    /// The reachable nodes, in post-order.
    pub order: Vec<u32>,
    pub accesses: Vec<Access>,
    successors: Vec<u32>,
    /// The block that holds each offset.
    owners: Vec<u16>,
}

/// The successor of the block that ends at `end`.
struct Jump {
    end: u16,
    target: Option<u16>,
}

impl Graph {
    pub fn of(body: &Body) -> Graph {
        let length = body.code.bytecode.len();
        let mut graph = Graph {
            blocks: Vec::new(),
            nodes: Vec::new(),
            order: Vec::new(),
            accesses: Vec::with_capacity(length / 2),
            successors: Vec::new(),
            owners: vec![0; length],
        };
        let mut bounds = FixedBitSet::with_capacity(length + 1);
        let jumps = graph.scan(&body.code, &mut bounds);
        graph.add_blocks(&bounds);
        graph.add_edges(&jumps);
        graph.add_regions(&body.code);
        graph.sort();
        graph.describe_blocks();
        graph
    }

    #[inline]
    pub fn block_at(&self, bci: u16) -> usize {
        self.owners[usize::from(bci)].into()
    }

    /// The blocks that follow a block without an exception, or the handlers of a region.
    pub fn successors(&self, node: usize) -> &[u32] {
        let Range { start, end } = self.nodes[node].successors;
        &self.successors[start as usize..end as usize]
    }

    pub fn accesses(&self, node: usize) -> &[Access] {
        let Range { start, end } = self.nodes[node].accesses;
        &self.accesses[start as usize..end as usize]
    }

    /// Marks the ends of blocks in `bounds`, and lists the ways out of each that ends in a transfer of control.
    fn scan(&mut self, code: &Code, bounds: &mut FixedBitSet) -> Vec<Jump> {
        let mut jumps = Vec::with_capacity(code.bytecode.len() / 4);
        let mut bci = 0;
        while usize::from(bci) < code.bytecode.len() {
            let (instruction, end) = Instruction::decode(code.bytecode, bci);
            let mut access = |kind, slot, is_store| self.accesses.push(Access { bci, slot, kind, is_store });
            match instruction {
                Instruction::Load(kind, slot) => access(kind, slot, false),
                Instruction::Store(kind, slot) => access(kind, slot, true),
                Instruction::Increment(slot, _) => access(Kind::Int, slot, false),
                Instruction::Return(_) | Instruction::Throw => jumps.push(Jump { end, target: None }),
                _ => {
                    let before = jumps.len();
                    instruction.for_each_target(|target| jumps.push(Jump { end, target: Some(target) }));
                    if jumps.len() > before && instruction.falls_through() {
                        jumps.push(Jump { end, target: Some(end) });
                    }
                }
            }
            bci = end;
        }
        bounds.extend(jumps.iter().flat_map(|jump| [jump.end, jump.target.unwrap_or(0)]).map(usize::from));
        bounds.extend(code.handlers().flat_map(|row| [row.start, row.end, row.handler]).map(usize::from));
        bounds.insert(code.bytecode.len());
        bounds.remove(0);
        jumps
    }

    fn add_blocks(&mut self, bounds: &FixedBitSet) {
        self.blocks.reserve(bounds.count_ones(..));
        let mut start = 0;
        for (index, end) in bounds.ones().enumerate() {
            self.owners[start..end].fill(index as u16);
            self.blocks.push(Block { start: start as u16, end: end as u16, ..Block::default() });
            start = end;
        }
    }

    fn add_edges(&mut self, mut jumps: &[Jump]) {
        self.nodes.reserve(self.blocks.len());
        self.successors.reserve(self.blocks.len() + jumps.len());
        let mut accesses = 0..0;
        for block in &self.blocks {
            let first = self.successors.len() as u32;
            let own;
            (own, jumps) = jumps.split_at(jumps.iter().take_while(|jump| jump.end == block.end).count());
            let targets = own.iter().filter_map(|jump| jump.target).chain(own.is_empty().then_some(block.end));
            // Unreachable code may run off the end.
            self.successors
                .extend(targets.filter_map(|bci| self.owners.get(usize::from(bci))).map(|&to| u32::from(to)));
            let count = self.accesses[accesses.end as usize..].iter().take_while(|it| it.bci < block.end).count();
            accesses = accesses.end..accesses.end + count as u32;
            let successors = first..self.successors.len() as u32;
            self.nodes.push(Node { successors, accesses: accesses.clone(), region: None });
        }
    }

    fn add_regions(&mut self, code: &Code) {
        let mut bounds: Vec<u16> = code.handlers().flat_map(|row| [row.start, row.end]).collect();
        bounds.sort_unstable();
        bounds.dedup();
        let mut handlers = Vec::new();
        for range in bounds.windows(2) {
            handlers.clear();
            let covering = code.handlers().filter(|row| row.covers(range[0]));
            handlers.extend(covering.map(|row| self.block_at(row.handler) as u32));
            handlers.sort_unstable();
            handlers.dedup();
            if handlers.is_empty() {
                continue;
            }
            for block in self.block_at(range[0])..=self.block_at(range[1] - 1) {
                self.blocks[block].covered = true;
                self.nodes[block].region = Some(self.nodes.len() as u32);
            }
            let first = self.successors.len() as u32;
            self.successors.extend(&handlers);
            self.nodes.push(Node { successors: first..self.successors.len() as u32, ..Node::default() });
        }
    }

    /// A depth-first search from the entry. Regions come first, which puts them after the code they cover in
    /// reverse post-order.
    fn sort(&mut self) {
        let mut seen = FixedBitSet::with_capacity(self.nodes.len());
        let mut order = Vec::with_capacity(self.nodes.len());
        let edges = |node: u32| {
            let successors = self.successors(node as usize).iter().copied();
            (node, self.nodes[node as usize].region.into_iter().chain(successors))
        };
        let mut path = Vec::with_capacity(self.nodes.len());
        path.push(edges(0));
        seen.insert(0);
        while let Some((node, successors)) = path.last_mut() {
            if let Some(next) = successors.find(|&next| !seen.put(next as usize)) {
                path.push(edges(next));
            } else {
                order.push(*node);
                path.pop();
            }
        }
        self.order = order;
    }

    fn describe_blocks(&mut self) {
        let mut blocks = std::mem::take(&mut self.blocks);
        blocks[0].predecessors = 1;
        for node in self.order.iter().map(|&node| node as usize) {
            let Some(block) = blocks.get_mut(node) else {
                self.successors(node).iter().for_each(|&handler| blocks[handler as usize].handler_entry = true);
                continue;
            };
            block.reachable = true;
            let end = block.end;
            for &successor in self.successors(node) {
                let successor = &mut blocks[successor as usize];
                successor.predecessors += 1;
                if successor.start < end {
                    successor.loop_header = true;
                    successor.loop_end = successor.loop_end.max(end);
                }
            }
        }
        self.blocks = blocks;
    }
}
