//! What the emitting pass must know ahead of time: the blocks, where each local dies, and what loops use.
//!
//! Liveness here is exactly [`Flow`]'s, from which the collector derives its maps. A local that the model
//! holds across a stop is therefore one that the collector keeps up to date.

use std::ops::Range;

use rvm_classfile::{Body, Flow, Instruction, Kind};

use super::model::Locals;

#[derive(Clone, Copy, Default)]
pub struct Block {
    pub start: u16,
    pub end: u16,
    /// The locals that are live on entry.
    pub live: u64,
    /// The locals that the block's exception handlers read.
    pub handler_live: u64,
    /// Shared by neighbours that have the same handlers; zero without any.
    pub region: u16,
    /// Whether more than one edge leads here.
    pub joins: bool,
    pub handler_entry: bool,
    /// For a loop header, the index of its loop.
    pub heads: Option<u16>,
    /// The block ends by throwing, and only one branch leads to it.
    pub rare: bool,
    calls: u16,
    first_access: u32,
    /// The lowest and highest block from which control can arrive.
    sources: (u16, u16),
}

#[derive(Clone, Default)]
pub struct Loop {
    /// The locals that may differ from one arrival at the header to the next.
    pub varying: u64,
    /// In [`Plans::favourites`], the locals live at the header that the loop uses, most used first.
    pub favourites: Range<usize>,
    pub stack_depth: u16,
    pub end: u16,
    pub has_calls: bool,
    pub has_inner_loop: bool,
}

/// One method's share of [`Plans`].
#[derive(Clone, Copy, Default)]
pub struct Plan {
    pub first_block: usize,
    pub block_count: usize,
    first_mark: usize,
    /// The locals that some instruction writes.
    pub written: u64,
    /// The locals that are given a value in more than one place, counting the call.
    pub rewritten: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    /// A single block, which needs no flow analysis.
    Straight,
    Branching,
    /// With a loop, a handler or a monitor.
    Complex,
}

#[derive(Clone, Copy)]
struct Access {
    bci: u16,
    index: u16,
    /// The one or two slots touched.
    span: u64,
    reads: bool,
    writes: bool,
}

#[derive(Clone, Copy, Default)]
struct Mark {
    /// The block that starts here.
    block: u16,
    /// The local that the instruction names is dead after it.
    dies: bool,
}

/// The plans of a method and of those inlined into it.
#[derive(Default)]
pub struct Plans {
    pub blocks: Vec<Block>,
    pub loops: Vec<Loop>,
    pub favourites: Vec<(u16, Kind)>,
    /// By bytecode offset.
    marks: Vec<Mark>,
    /// These describe only the method being planned.
    accesses: Vec<Access>,
    calls: Vec<u16>,
    throws: Vec<u16>,
}

impl Plans {
    /// Deeply nested loops are examined only until this many blocks and accesses have been visited.
    const LOOP_BUDGET: usize = 1 << 18;

    pub fn clear(&mut self) {
        self.blocks.clear();
        self.loops.clear();
        self.favourites.clear();
        self.marks.clear();
    }

    pub fn block_starting_at(&self, plan: &Plan, bci: u16) -> usize {
        self.marks[plan.first_mark + usize::from(bci)].block.into()
    }

    pub fn dies_at(&self, plan: &Plan, bci: u16) -> bool {
        self.marks[plan.first_mark + usize::from(bci)].dies
    }

    pub fn add(&mut self, body: &Body) -> Plan {
        let shape = self.scan(body);
        self.add_scanned(body, shape)
    }

    /// The plan of a method that can be inlined: one with no loop and no monitor.
    pub fn add_if_simple(&mut self, body: &Body) -> Option<Plan> {
        let shape = self.scan(body);
        (shape != Shape::Complex).then(|| self.add_scanned(body, shape))
    }

    fn add_scanned(&mut self, body: &Body, shape: Shape) -> Plan {
        let length = body.code.bytecode.len();
        let mut plan = Plan { first_block: self.blocks.len(), first_mark: self.marks.len(), ..Plan::default() };
        self.marks.resize(plan.first_mark + length, Mark::default());
        for access in self.accesses.iter().filter(|access| access.writes) {
            plan.rewritten |= plan.written & access.span;
            plan.written |= access.span;
        }
        if shape == Shape::Straight {
            let live = mark_deaths(&mut self.marks[plan.first_mark..], &self.accesses, 0, 0);
            self.blocks.push(Block { end: length as u16, live, ..Block::default() });
            plan.block_count = 1;
        } else {
            let flow = Flow::of(body);
            plan.block_count = flow.blocks().len();
            self.add_blocks(body, &flow, &plan);
            self.link_blocks(body, &flow, &plan);
            self.add_loops(body, &flow, &plan);
        }
        plan.rewritten |= plan.written & self.blocks[plan.first_block].live;
        plan
    }

    /// Lists the instructions that matter here.
    fn scan(&mut self, body: &Body) -> Shape {
        self.accesses.clear();
        self.calls.clear();
        self.throws.clear();
        let mut shape = if body.code.handlers().len() == 0 { Shape::Straight } else { Shape::Complex };
        let last = body.code.bytecode.len() - 1;
        for (bci, instruction) in body.code.instructions() {
            let mut access = |kind: Kind, index: u16, reads, writes| {
                let span = Locals::bit(index) | Locals::bit(u32::from(index) + u32::from(kind.slots()) - 1);
                self.accesses.push(Access { bci, index, span, reads, writes });
            };
            match instruction {
                Instruction::Load(kind, index) => access(kind, index, true, false),
                Instruction::Store(kind, index) => access(kind, index, false, true),
                Instruction::Increment(index, _) => access(Kind::Int, index, true, true),
                Instruction::Invoke(..) => self.calls.push(bci),
                Instruction::MonitorEnter | Instruction::MonitorExit => shape = Shape::Complex,
                Instruction::Return(_) | Instruction::Throw => {
                    self.throws.extend(matches!(instruction, Instruction::Throw).then_some(bci));
                    shape = shape.max(if usize::from(bci) == last { Shape::Straight } else { Shape::Branching });
                }
                _ => instruction.for_each_target(|target| {
                    shape = shape.max(if target > bci { Shape::Branching } else { Shape::Complex });
                }),
            }
        }
        shape
    }

    fn add_blocks(&mut self, body: &Body, flow: &Flow, plan: &Plan) {
        let tracked = body.code.max_locals.min(Locals::TRACKED);
        let mask = |member: &dyn Fn(u16) -> bool| (0..tracked).fold(0, |mask, i| mask | u64::from(member(i)) << i);
        let (mut first_access, mut calls, mut throws) = (0, &self.calls[..], &self.throws[..]);
        for (index, block) in flow.blocks().iter().enumerate() {
            self.marks[plan.first_mark + usize::from(block.start)].block = index as u16;
            let joins = block.predecessors + u32::from(block.handler_entry) > 1;
            let ends_by_throwing = take_before(&mut throws, block.end) > 0;
            self.blocks.push(Block {
                start: block.start,
                end: block.end,
                live: mask(&|local| flow.is_live(index, local)),
                handler_live: if block.covered {
                    mask(&|local| flow.is_live_in_handlers(block.start, local))
                } else {
                    0
                },
                region: block.covered.into(),
                joins,
                handler_entry: block.handler_entry,
                heads: None,
                rare: ends_by_throwing && index > 0 && !joins && !block.handler_entry && !block.loop_header,
                calls: take_before(&mut calls, block.end) as u16,
                first_access: first_access as u32,
                sources: (index as u16, index as u16),
            });
            first_access += self.accesses[first_access..].iter().take_while(|access| access.bci < block.end).count();
        }
    }

    /// Fills in what depends on other blocks: sources, deaths and regions.
    fn link_blocks(&mut self, body: &Body, flow: &Flow, plan: &Plan) {
        let blocks = &mut self.blocks[plan.first_block..];
        let add_source = |block: &mut Block, source: usize| {
            block.sources = (block.sources.0.min(source as u16), block.sources.1.max(source as u16));
        };
        for index in 0..blocks.len() {
            let mut live = 0;
            for successor in flow.successors(index) {
                live |= blocks[successor].live;
                add_source(&mut blocks[successor], index);
            }
            let accesses = accesses_of(&self.accesses, blocks, index..index + 1);
            mark_deaths(&mut self.marks[plan.first_mark..], accesses, live, blocks[index].handler_live);
        }

        const STARTS_REGION: u16 = 2;
        for row in body.code.handlers() {
            let (first, last) = (flow.block_at(row.start), flow.block_at(row.end - 1));
            add_source(&mut blocks[flow.block_at(row.handler)], first);
            add_source(&mut blocks[flow.block_at(row.handler)], last);
            for boundary in [first, last + 1] {
                blocks
                    .get_mut(boundary)
                    .filter(|block| block.region != 0)
                    .into_iter()
                    .for_each(|block| block.region = STARTS_REGION);
            }
        }
        let mut region = 0;
        for block in blocks.iter_mut().filter(|block| block.region != 0) {
            region += u16::from(block.region == STARTS_REGION);
            block.region = region;
        }
    }

    fn add_loops(&mut self, body: &Body, flow: &Flow, plan: &Plan) {
        let mut budget = Self::LOOP_BUDGET;
        for (header, block) in flow.blocks().iter().enumerate().filter(|(_, block)| block.loop_header) {
            let range = header..flow.block_at(block.loop_end - 1) + 1;
            let stack_depth = flow.stack_kinds(body, header).len() as u16;
            let mut found = Loop { varying: !0, stack_depth, end: block.loop_end, ..Loop::default() };
            let blocks = &self.blocks[plan.first_block..];
            let cost = range.len() + accesses_of(&self.accesses, blocks, range.clone()).len();
            if let Some(left) = budget.checked_sub(cost) {
                budget = left;
                self.examine_loop(body, flow, plan, range, &mut found);
            }
            self.blocks[plan.first_block + header].heads = Some(self.loops.len() as u16);
            self.loops.push(found);
        }
    }

    fn examine_loop(&mut self, body: &Body, flow: &Flow, plan: &Plan, range: Range<usize>, found: &mut Loop) {
        let (header, blocks) = (range.start, &self.blocks[plan.first_block..]);
        let (mut uses, mut used, mut written) = ([0u32; Locals::TRACKED as usize], 0, 0);
        for index in range.clone().filter(|&index| !blocks[index].rare) {
            found.has_calls |= blocks[index].calls > 0;
            found.has_inner_loop |= index > header && flow.blocks()[index].loop_header;
            for access in accesses_of(&self.accesses, blocks, index..index + 1).iter().filter(|access| access.span != 0)
            {
                uses[usize::from(access.index)] += u32::from(access.reads) + u32::from(access.writes);
                used |= Locals::bit(access.index);
            }
        }
        for access in accesses_of(&self.accesses, blocks, range.clone()).iter().filter(|access| access.writes) {
            written |= access.span;
        }
        // A loop that can be entered sideways learns nothing from the code before its header.
        let inside = |source: u16| range.contains(&source.into());
        if blocks[header + 1..range.end].iter().all(|block| inside(block.sources.0) && inside(block.sources.1)) {
            found.varying = written;
        }

        let start = self.favourites.len();
        let mut candidates = used & blocks[header].live;
        while candidates != 0 {
            let index = candidates.trailing_zeros() as u16;
            candidates &= candidates - 1;
            self.favourites.extend(flow.local_kind(body, header, index).map(|kind| (index, kind)));
        }
        self.favourites[start..].sort_by_key(|&(index, _)| std::cmp::Reverse(uses[usize::from(index)]));
        found.favourites = start..self.favourites.len();
    }
}

fn accesses_of<'a>(accesses: &'a [Access], blocks: &[Block], range: Range<usize>) -> &'a [Access] {
    let start_of = |index: usize| blocks.get(index).map_or(accesses.len(), |block| block.first_access as usize);
    &accesses[start_of(range.start)..start_of(range.end)]
}

/// Walks a block backwards from the locals that are live at its end, and returns those live at its start.
fn mark_deaths(marks: &mut [Mark], accesses: &[Access], mut live: u64, handler_live: u64) -> u64 {
    for access in accesses.iter().rev() {
        marks[usize::from(access.bci)].dies = access.span & !(live | handler_live) & Locals::bit(access.index) != 0;
        live = if access.reads { live | access.span } else { live & !access.span };
    }
    live
}

/// Drops the offsets below `end`, and counts them.
fn take_before(offsets: &mut &[u16], end: u16) -> usize {
    let count = offsets.iter().take_while(|&&bci| bci < end).count();
    *offsets = &offsets[count..];
    count
}
