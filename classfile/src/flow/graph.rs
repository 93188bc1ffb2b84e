//! The control-flow graph of a method, and its accesses to local variables.
//!
//! Nodes are the basic blocks, then the *regions*: stretches of code that the same handlers cover. A block has one
//! edge to its region and the region has one to each handler, so many blocks under many handlers stay cheap.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::forms::FORMS;
use crate::{Code, Instruction, Kind};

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
    pub ends_by_throwing: bool,
    /// Edges from reachable blocks, one for each target named. Method entry counts; exceptions do not.
    pub predecessors: u32,
}

/// A load, store or increment of a local variable.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub struct Access {
    pub bci: u16,
    pub slot: u16,
    pub kind: Kind,
    pub reads: bool,
    pub writes: bool,
}

impl Access {
    pub(super) const NONE: Self = Self { bci: 0, slot: 0, kind: Kind::Int, reads: false, writes: false };

    pub(super) fn of(bci: u16, instruction: &Instruction) -> Option<Self> {
        let (kind, slot, reads, writes) = match *instruction {
            Instruction::Load(kind, slot) => (kind, slot, true, false),
            Instruction::Store(kind, slot) => (kind, slot, false, true),
            Instruction::Increment(slot, _) => (Kind::Int, slot, true, true),
            _ => return None,
        };
        Some(Self { bci, slot, kind, reads, writes })
    }

    /// The bits of the one or two slots accessed, in a mask of the first 64 locals.
    #[inline]
    pub fn mask(&self) -> u64 {
        let bits: u64 = if self.kind.slots() == 2 { 0b11 } else { 0b1 };
        bits.unbounded_shl(self.slot.into())
    }
}

#[derive(Clone, Default)]
struct Node {
    successors: Range<u32>,
    accesses: Range<u16>,
    region: Option<u32>,
    seen: bool,
}

/// A way out of the block that ends at `end`.
#[derive(Clone, Copy)]
struct Exit {
    end: u16,
    way: Way,
}

#[derive(Clone, Copy)]
enum Way {
    To(u16),
    Return,
    Throw,
}

/// The graph of the method last analysed. It keeps its buffers from one method to the next.
#[derive(Clone, Default)]
pub struct Graph {
    blocks: Vec<Block>,
    nodes: Vec<Node>,
    /// The reachable nodes, in post-order.
    order: Vec<u32>,
    accesses: Vec<Access>,
    successors: Vec<u32>,
    /// By offset, the block that holds it.
    owners: Vec<u16>,
    /// The offsets at which blocks end.
    bounds: FixedBitSet,
    /// The offsets of the calls.
    calls: Vec<u16>,
    exits: Vec<Exit>,
    /// The nodes that the search is inside, each with the position of its next successor.
    path: Vec<(u32, u32)>,
    has_loops: bool,
    has_monitors: bool,
}

impl Graph {
    pub fn analyse(&mut self, code: &Code) {
        self.has_loops = false;
        self.has_monitors = false;
        self.scan(code);
        self.add_blocks(code.bytecode.len());
        if code.handlers().len() > 0 {
            self.add_regions(code);
        }
        self.search();
    }

    /// In bytecode order.
    #[inline]
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The index of the block that holds `bci`.
    #[inline]
    pub fn block_at(&self, bci: u16) -> usize {
        self.owners[usize::from(bci)].into()
    }

    #[inline]
    pub(super) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub(super) fn post_order(&self) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator {
        self.order.iter().map(|&node| node as usize)
    }

    /// The blocks that follow a block without an exception, or the handlers of a region.
    #[inline]
    pub fn successors(&self, node: usize) -> impl ExactSizeIterator<Item = usize> {
        let Range { start, end } = self.nodes[node].successors;
        self.successors[start as usize..end as usize].iter().map(|&successor| successor as usize)
    }

    /// The node for the handlers that cover a block, if any do.
    #[inline]
    pub fn region(&self, node: usize) -> Option<usize> {
        self.nodes[node].region.map(|region| region as usize)
    }

    #[inline]
    pub fn accesses(&self, node: usize) -> &[Access] {
        let Range { start, end } = self.nodes[node].accesses;
        &self.accesses[start.into()..end.into()]
    }

    #[inline]
    pub fn all_accesses(&self) -> &[Access] {
        &self.accesses
    }

    #[inline]
    pub fn makes_calls(&self, block: usize) -> bool {
        let Block { start, end, .. } = self.blocks[block];
        self.calls.get(self.calls.partition_point(|&bci| bci < start)).is_some_and(|&bci| bci < end)
    }

    /// Whether control can only move forwards: there is no loop and no handler.
    #[inline]
    pub fn runs_forwards(&self) -> bool {
        !self.has_loops && self.nodes.len() == self.blocks.len()
    }

    #[inline]
    pub fn has_loops(&self) -> bool {
        self.has_loops
    }

    #[inline]
    pub fn has_monitors(&self) -> bool {
        self.has_monitors
    }

    /// Lists the accesses, calls and exits, and marks where blocks end.
    fn scan(&mut self, code: &Code) {
        let (bytecode, forms) = (code.bytecode, &*FORMS);
        let Self { accesses, calls, exits, bounds, .. } = self;
        exits.clear();
        accesses.resize(bytecode.len(), Access::NONE);
        calls.resize(bytecode.len(), 0);
        let (mut bci, mut access_count, mut call_count) = (0, 0, 0);
        while bci < bytecode.len() {
            let form = &forms[usize::from(bytecode[bci])];
            if form.length == 0 {
                let (instruction, end) = Instruction::decode(bytecode, bci as u16);
                add_exits(exits, &instruction, end);
                self.has_monitors |= matches!(instruction, Instruction::MonitorEnter | Instruction::MonitorExit);
                if let Some(access) = Access::of(bci as u16, &instruction) {
                    accesses[access_count] = access;
                    access_count += 1;
                }
                bci = end.into();
                continue;
            }
            // Writing an entry for every instruction, and keeping only the real ones, needs no branch.
            accesses[access_count] = form.access(bci as u16, bytecode.get(bci + 1).copied().unwrap_or(0));
            calls[call_count] = bci as u16;
            access_count += usize::from(form.accesses);
            call_count += usize::from(form.calls);
            bci += usize::from(form.length);
        }
        accesses.truncate(access_count);
        calls.truncate(call_count);

        bounds.grow(bytecode.len() + 1);
        for exit in exits.iter() {
            bounds.insert(exit.end.into());
            if let Way::To(target) = exit.way {
                bounds.insert(target.into());
            }
        }
        for row in code.handlers() {
            bounds.insert(row.start.into());
            bounds.insert(row.end.into());
            bounds.insert(row.handler.into());
        }
        bounds.insert(bytecode.len());
        bounds.remove(0);
    }

    /// Leaves `bounds` empty.
    fn add_blocks(&mut self, length: usize) {
        self.blocks.clear();
        self.owners.clear();
        for end in self.bounds.ones() {
            let start = self.owners.len() as u16;
            self.owners.resize(end, self.blocks.len() as u16);
            self.blocks.push(Block { start, end: end as u16, ..Block::default() });
            if end == length {
                break;
            }
        }

        self.nodes.clear();
        self.successors.clear();
        let mut exits = self.exits.iter().peekable();
        let mut accesses = 0..0;
        for block in &mut self.blocks {
            self.bounds.remove(block.end.into());
            let first = self.successors.len() as u32;
            let mut falls = true;
            let mut lead_to = |bci: u16| {
                // Unreachable code may run off the end.
                if let Some(&successor) = self.owners.get(usize::from(bci)) {
                    self.successors.push(successor.into());
                }
            };
            while let Some(exit) = exits.next_if(|exit| exit.end == block.end) {
                block.ends_by_throwing = matches!(exit.way, Way::Throw);
                falls = false;
                if let Way::To(target) = exit.way {
                    lead_to(target);
                }
            }
            if falls {
                lead_to(block.end);
            }
            let own = self.accesses[accesses.end.into()..].iter().take_while(|access| access.bci < block.end);
            accesses = accesses.end..accesses.end + own.count() as u16;
            let successors = first..self.successors.len() as u32;
            self.nodes.push(Node { successors, accesses: accesses.clone(), ..Node::default() });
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
                self.nodes[block].region = Some(self.nodes.len() as u32);
            }
            let first = self.successors.len() as u32;
            self.successors.extend(&handlers);
            self.nodes.push(Node { successors: first..self.successors.len() as u32, ..Node::default() });
        }
    }

    /// A depth-first search from the entry, which counts each edge as it passes. Regions come first, which puts them
    /// after the code they cover in reverse post-order.
    fn search(&mut self) {
        self.order.clear();
        self.blocks[0].predecessors = 1;
        self.enter(0);
        while let Some((node, next)) = self.path.last_mut() {
            let node = *node as usize;
            if *next == self.nodes[node].successors.end {
                self.order.push(node as u32);
                self.path.pop();
                continue;
            }
            let successor = self.successors[*next as usize] as usize;
            *next += 1;
            // A region has no block, and so no end.
            let source_end = self.blocks.get(node).map(|block| block.end);
            let block = &mut self.blocks[successor];
            block.handler_entry |= source_end.is_none();
            block.predecessors += u32::from(source_end.is_some());
            if let Some(end) = source_end
                && block.start < end
            {
                self.has_loops = true;
                block.loop_header = true;
                block.loop_end = block.loop_end.max(end);
            }
            self.enter(successor);
        }
    }

    #[inline]
    fn enter(&mut self, block: usize) {
        if self.blocks[block].reachable {
            return;
        }
        self.blocks[block].reachable = true;
        self.path.push((block as u32, self.nodes[block].successors.start));
        if let Some(region) = self.region(block)
            && !self.nodes[region].seen
        {
            self.nodes[region].seen = true;
            self.path.push((region as u32, self.nodes[region].successors.start));
        }
    }
}

#[inline]
fn add_exits(exits: &mut Vec<Exit>, instruction: &Instruction, end: u16) {
    let before = exits.len();
    match instruction {
        Instruction::Return(_) => exits.push(Exit { end, way: Way::Return }),
        Instruction::Throw => exits.push(Exit { end, way: Way::Throw }),
        _ => instruction.for_each_target(|target| exits.push(Exit { end, way: Way::To(target) })),
    }
    if exits.len() > before && instruction.falls_through() {
        exits.push(Exit { end, way: Way::To(end) });
    }
}
