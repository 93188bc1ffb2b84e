//! What the emitting pass must know ahead of time: the blocks, and where each local dies.
//!
//! Liveness here is the same [`Liveness`] from which the collector derives its maps. A local that the model holds
//! across a stop is therefore one that the collector keeps up to date.

use rvm_classfile::{Access, Code, Graph, Liveness, Touch};

use super::loop_plan::Loops;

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
    /// The locals that are given a value in more than one place, counting the call.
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
    /// Those of the outermost method. No other has any.
    pub loops: Loops,
    graph: Graph,
    liveness: Liveness,
}

/// What an access does to the locals that the compiler tracks.
#[inline]
pub fn touch(access: &Access) -> Touch {
    Touch::of(access, (u64::from(access.kind.slots()) | 1).unbounded_shl(access.slot.into()))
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
    pub fn plan_outermost(&mut self, code: &Code, plan: &mut Plan) {
        self.graph.analyse(code);
        self.fill(code, plan);
        if self.graph.has_loops() {
            self.loops.examine(&self.graph, &mut plan.blocks);
        }
    }

    /// The plan of a method that can be inlined: one with no loop, handler or monitor.
    pub fn plan_if_simple(&mut self, code: &Code) -> Option<Box<Plan>> {
        self.graph.analyse(code);
        (self.graph.runs_forwards() && !self.graph.has_monitors()).then(|| {
            let mut plan = Box::default();
            self.fill(code, &mut plan);
            plan
        })
    }

    fn fill(&mut self, code: &Code, plan: &mut Plan) {
        let (Self { graph, liveness, .. }, Plan { blocks, marks, .. }) = (self, &mut *plan);
        let (block_count, mut written, mut rewritten) = (graph.blocks().len(), 0, 0);
        blocks.clear();
        blocks.reserve_exact(block_count);
        marks.clear();
        marks.resize(code.bytecode.len(), Mark::default());
        liveness.analyse(graph, touch);
        for (index, block) in graph.blocks().iter().enumerate() {
            let (mut live, handler_live) = (liveness.on_exit(graph, index), liveness.in_handlers(graph, index));
            for access in graph.accesses(index).iter().rev() {
                let touch = touch(access);
                marks[usize::from(access.bci)].dies =
                    1u64.unbounded_shl(access.slot.into()) & !(live | handler_live) != 0;
                live = touch.before(live);
                rewritten |= written & touch.writes;
                written |= touch.writes;
            }
            marks[usize::from(block.start)].block = index as u16;
            let joins = block.predecessors + u32::from(block.handler_entry) > 1;
            blocks.push(Block {
                start: block.start,
                end: block.end,
                live: liveness.on_entry(index),
                handler_live,
                region: graph.region(index).map_or(0, |region| (region - block_count + 1) as u16),
                joins,
                handler_entry: block.handler_entry,
                heads: None,
                rare: block.ends_by_throwing & (index > 0) & !joins & !block.handler_entry & !block.loop_header,
            });
        }
        (plan.written, plan.rewritten) = (written, rewritten | written & liveness.on_entry(0));
        (plan.max_locals, plan.max_stack) = (code.max_locals, code.max_stack);
        code.bytecode.clone_into(&mut plan.bytecode);
    }
}
