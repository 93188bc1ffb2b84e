//! The control-flow graph of a method, and its accesses to local variables.
//!
//! Nodes are the basic blocks, then the *regions*: stretches of code that the same handlers cover. A block has one
//! edge to its region and the region has one to each handler, so many blocks under many handlers stay cheap.

use std::ops::Range;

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
    const NONE: Self = Self { bci: 0, slot: 0, kind: Kind::Int, reads: false, writes: false };

    pub(super) fn of(bci: u16, instruction: &Instruction) -> Option<Self> {
        let (kind, slot, reads, writes) = match *instruction {
            Instruction::Load(kind, slot) => (kind, slot, true, false),
            Instruction::Store(kind, slot) => (kind, slot, false, true),
            Instruction::Increment(slot, _) => (Kind::Int, slot, true, true),
            _ => return None,
        };
        Some(Self { bci, slot, kind, reads, writes })
    }
}

#[derive(Clone, Default)]
struct Node {
    successors: Range<u32>,
    accesses: Range<u16>,
    region: Option<u32>,
    seen: bool,
}

/// What the scan leaves at an offset.
#[derive(Clone, Copy, Default)]
struct Spot {
    /// At first 1 if a block starts here; then the block that holds the offset.
    block: u16,
    /// How many accesses and calls come before the instruction here.
    accesses: u16,
    calls: u16,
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

/// It keeps its buffers from one method to the next.
#[derive(Clone, Default)]
pub struct Graph {
    blocks: Vec<Block>,
    nodes: Vec<Node>,
    /// The reachable nodes, in post-order.
    order: Vec<u32>,
    accesses: Vec<Access>,
    successors: Vec<u32>,
    spots: Vec<Spot>,
    exits: Vec<Exit>,
    /// The nodes that the search is inside, each with the position of its next successor.
    path: Vec<(u32, u32)>,
    has_loops: bool,
    has_monitors: bool,
}

impl Graph {
    pub fn analyse(&mut self, code: &Code) {
        (self.has_loops, self.has_monitors) = (false, false);
        self.scan(code);
        self.add_blocks();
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
        self.spots[usize::from(bci)].block.into()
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
        self.spots[usize::from(start)].calls != self.spots[usize::from(end)].calls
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

    /// Lists the accesses and exits, and marks where blocks start.
    fn scan(&mut self, code: &Code) {
        let (bytecode, forms) = (code.bytecode, &*FORMS);
        self.exits.clear();
        self.spots.clear();
        self.spots.resize(bytecode.len() + 1, Spot::default());
        self.accesses.resize(bytecode.len(), Access::NONE);
        let (mut bci, mut accesses, mut calls) = (0, 0, 0);
        loop {
            let spot = &mut self.spots[usize::from(bci)];
            (spot.accesses, spot.calls) = (accesses, calls);
            let Some(form) = bytecode.get(usize::from(bci)).map(|&opcode| forms[usize::from(opcode)]) else { break };
            if form.length == 0 {
                let access;
                (access, bci) = self.scan_closely(bytecode, bci);
                self.accesses[usize::from(accesses)] = access;
                accesses += u16::from(access.reads | access.writes);
                continue;
            }
            // Writing one for every instruction, and keeping only the real ones, needs no branch.
            let operand = bytecode[(usize::from(bci) + 1).min(bytecode.len() - 1)];
            self.accesses[usize::from(accesses)] = form.access(bci, operand);
            accesses += u16::from(form.reads | form.writes);
            calls += u16::from(form.calls);
            bci += u16::from(form.length);
        }
        self.accesses.truncate(accesses.into());
        for bound in code.handlers().flat_map(|row| [row.start, row.end, row.handler]) {
            self.spots[usize::from(bound)].block = 1;
        }
    }

    /// Returns the instruction's access and its end.
    #[inline]
    fn scan_closely(&mut self, bytecode: &[u8], bci: u16) -> (Access, u16) {
        let (instruction, end) = Instruction::decode(bytecode, bci);
        let (spots, exits) = (&mut self.spots, &mut self.exits);
        let before = exits.len();
        match instruction {
            Instruction::Return(_) => exits.push(Exit { end, way: Way::Return }),
            Instruction::Throw => exits.push(Exit { end, way: Way::Throw }),
            Instruction::MonitorEnter | Instruction::MonitorExit => self.has_monitors = true,
            _ => instruction.for_each_target(|target| {
                spots[usize::from(target)].block = 1;
                exits.push(Exit { end, way: Way::To(target) });
            }),
        }
        if exits.len() > before {
            spots[usize::from(end)].block = 1;
            exits.extend(instruction.falls_through().then_some(Exit { end, way: Way::To(end) }));
        }
        (Access::of(bci, &instruction).unwrap_or(Access::NONE), end)
    }

    fn add_blocks(&mut self) {
        let length = self.spots.len() - 1;
        // Until the search needs it, `order` lists the starts of the blocks, and then the end of the code.
        self.order.clear();
        self.order.resize(length + 2, 0);
        (self.spots[0].block, self.spots[length].block) = (1, 1);
        let mut count = 0;
        for (bci, spot) in self.spots.iter_mut().enumerate() {
            self.order[count] = bci as u32;
            count += usize::from(spot.block);
            spot.block = (count - 1) as u16;
        }

        self.blocks.clear();
        self.nodes.clear();
        self.successors.clear();
        let mut exits = self.exits.iter().peekable();
        for bounds in self.order[..count].windows(2) {
            let (start, end, first) = (bounds[0] as u16, bounds[1] as u16, self.successors.len() as u32);
            let (mut ends_by_throwing, mut falls) = (false, true);
            // Unreachable code may run off the end.
            let mut lead_to = |bci: u16| {
                let successor = self.spots[..length].get(usize::from(bci));
                self.successors.extend(successor.map(|spot| u32::from(spot.block)));
            };
            while let Some(exit) = exits.next_if(|exit| exit.end == end) {
                (ends_by_throwing, falls) = (matches!(exit.way, Way::Throw), false);
                if let Way::To(target) = exit.way {
                    lead_to(target);
                }
            }
            if falls {
                lead_to(end);
            }
            let accesses = self.spots[usize::from(start)].accesses..self.spots[usize::from(end)].accesses;
            self.blocks.push(Block { start, end, ends_by_throwing, ..Block::default() });
            self.nodes.push(Node { successors: first..self.successors.len() as u32, accesses, ..Node::default() });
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
            let (source_end, block) = (self.blocks.get(node).map(|block| block.end), &mut self.blocks[successor]);
            block.handler_entry |= source_end.is_none();
            block.predecessors += u32::from(source_end.is_some());
            if let Some(end) = source_end.filter(|&end| block.start < end) {
                (self.has_loops, block.loop_header, block.loop_end) = (true, true, block.loop_end.max(end));
            }
            self.enter(successor);
        }
    }

    #[inline]
    fn enter(&mut self, block: usize) {
        if std::mem::replace(&mut self.blocks[block].reachable, true) {
            return;
        }
        self.path.push((block as u32, self.nodes[block].successors.start));
        if let Some(region) = self.region(block)
            && !std::mem::replace(&mut self.nodes[region].seen, true)
        {
            self.path.push((region as u32, self.nodes[region].successors.start));
        }
    }
}
