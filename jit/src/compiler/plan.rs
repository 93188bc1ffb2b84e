//! What the emitting pass must know ahead of time: the blocks, and where each local dies.
//!
//! Liveness here is the same [`Liveness`] from which the collector derives its maps. A local that the model holds
//! across a safepoint is therefore one that the collector keeps up to date. In a method that keeps dead references,
//! the [`HeldReferences`] count as live too.

use rvm_classfile::{Access, Body, Code, Graph, HeldReferences, Kind, Liveness, Touch};

use super::loop_plan::Loops;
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
}

/// All that the pass needs of one method, so that inlining it again need not go back to its class file.
#[derive(Default)]
pub struct Plan {
    pub bytecode: Vec<u8>,
    pub max_locals: u16,
    pub max_stack: u16,
    pub blocks: Vec<Block>,
    /// By bytecode offset.
    marks: Vec<Mark>,
    /// The locals that some instruction writes.
    pub written: u64,
    /// The locals that are given a value by more than one instruction. Being passed as an argument counts as one.
    pub rewritten: u64,
}

#[derive(Clone, Copy, Default)]
struct Mark {
    /// The block that starts here.
    block: u16,
    /// The local that the instruction names is dead after it.
    dies: bool,
}

/// The analyses, which keep their buffers from one method to the next.
#[derive(Default)]
pub struct Planner {
    /// The loops of the outermost method. A method with a loop is never inlined.
    pub loops: Loops,
    graph: Graph,
    liveness: Liveness,
    held: HeldReferences,
}

/// What an access does to the locals that the compiler tracks.
#[inline]
pub fn touch(access: &Access) -> Touch {
    Touch::of(access, access.mask())
}

impl Plan {
    pub fn block_starting_at(&self, bci: u16) -> usize {
        self.marks[usize::from(bci)].block.into()
    }

    pub fn dies_at(&self, bci: u16) -> bool {
        self.marks[usize::from(bci)].dies
    }
}

impl Planner {
    /// `keeping` is the method's body if it keeps dead references, here and below.
    pub fn plan_outermost(&mut self, code: &Code, keeping: Option<Body>, plan: &mut Plan) {
        self.graph.analyse(code);
        self.fill(code, keeping, plan);
        if self.graph.has_loops() {
            self.loops.examine(&self.graph, &self.liveness, &mut plan.blocks);
        }
    }

    /// The plan of a method that can be inlined: one with no loop, handler or monitor.
    pub fn plan_if_simple(&mut self, code: &Code, keeping: Option<Body>) -> Option<Box<Plan>> {
        self.graph.analyse(code);
        if !self.graph.runs_forwards() || self.graph.has_monitors() {
            return None;
        }
        let mut plan = Box::default();
        self.fill(code, keeping, &mut plan);
        Some(plan)
    }

    fn fill(&mut self, code: &Code, keeping: Option<Body>, plan: &mut Plan) {
        let Self { graph, liveness, held, .. } = self;
        let Plan { blocks, marks, .. } = plan;
        let block_count = graph.blocks().len();
        let (mut written, mut rewritten) = (0, 0);
        blocks.clear();
        blocks.reserve_exact(block_count);
        marks.clear();
        marks.resize(code.bytecode.len(), Mark::default());
        liveness.analyse(graph, touch);
        match &keeping {
            Some(body) => held.analyse(graph, body),
            None => held.clear(),
        }
        for (index, block) in graph.blocks().iter().enumerate() {
            let (mut live, handler_live) = (liveness.on_exit(graph, index), liveness.in_handlers(graph, index));
            for access in graph.accesses(index).iter().rev() {
                let touch = touch(access);
                let is_kept = keeping.is_some() & (access.kind == Kind::Reference);
                let is_read_later = Locals::bit(access.slot) & (live | handler_live) != 0;
                let is_tracked = access.slot < Locals::TRACKED;
                marks[usize::from(access.bci)].dies = is_tracked & !is_read_later & !is_kept;
                live = touch.before(live);
                rewritten |= written & touch.writes;
                written |= touch.writes;
            }
            marks[usize::from(block.start)].block = index as u16;
            let joins = block.predecessors + u32::from(block.handler_entry) > 1;
            blocks.push(Block {
                start: block.start,
                end: block.end,
                live: liveness.on_entry(index) | held.on_entry(index),
                handler_live: handler_live | held.in_handlers(graph, index),
                region: graph.region(index).map_or(0, |region| (region - block_count + 1) as u16),
                joins,
                handler_entry: block.handler_entry,
                heads: None,
                rare: block.ends_by_throwing & (index > 0) & !joins & !block.handler_entry & !block.loop_header,
            });
        }
        let live_arguments = blocks[0].live;
        plan.written = written;
        plan.rewritten = rewritten | (written & live_arguments);
        plan.max_locals = code.max_locals;
        plan.max_stack = code.max_stack;
        code.bytecode.clone_into(&mut plan.bytecode);
    }
}
