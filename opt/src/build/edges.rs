//! Splitting and merging control. An edge is a block that has not been ended yet, with what is known at its end.

use rvm_abi::sites::Resume;
use rvm_classfile::Instruction;

use super::Parser;
use super::frame::Frame;
use crate::ir::{BlockId, Op, Predicate, Value};
use crate::simplify::{Answer, Memory};

/// A few instructions are translated separately for up to this many edges.
const MOST_COPIES: usize = 8;

pub struct Edge {
    pub block: BlockId,
    pub memory: Memory,
    pub frame: Frame,
}

/// A way out of an inlined method, with its result or exception.
pub struct Exit {
    pub block: BlockId,
    pub memory: Memory,
    pub value: Option<Value>,
}

impl Parser<'_, '_> {
    pub fn leave_block(&mut self) -> Edge {
        self.is_reachable = false;
        Edge { block: self.ir.block, memory: std::mem::take(&mut self.ir.memory), frame: self.frame.clone() }
    }

    pub fn leave_method(&mut self, value: Option<Value>) -> Exit {
        self.is_reachable = false;
        Exit { block: self.ir.block, memory: std::mem::take(&mut self.ir.memory), value }
    }

    pub fn resume(&mut self, edge: Edge) {
        (self.ir.block, self.ir.memory, self.frame) = (edge.block, edge.memory, edge.frame);
        self.is_reachable = true;
    }

    /// Adds a successor to a block that has been ended, and makes it current.
    pub fn add_successor(&mut self, from: BlockId, share: f32) -> Edge {
        let block = self.ir.graph.add_block(self.ir.graph[from].frequency * share);
        self.ir.graph.add_edge(from, block);
        self.ir.enter(block, &[from]);
        Edge { block, memory: self.ir.memory.clone(), frame: self.frame.clone() }
    }

    /// Ends the block with a branch. Returns the edge on which the predicate holds, and then the other.
    pub fn fork(&mut self, predicate: Predicate, share: f32) -> [Edge; 2] {
        let from = self.ir.block;
        self.ir.emit(Op::Branch(predicate.test), None, &[predicate.lhs, predicate.rhs], None);
        self.is_reachable = false;
        [(predicate, share), (predicate.negated(), 1.0 - share)].map(|(known, share)| {
            let edge = self.add_successor(from, share);
            self.ir.assume(known);
            edge
        })
    }

    /// As `fork`, without an edge that cannot be taken.
    pub fn split(&mut self, predicate: Predicate, share: f32) -> [Option<Edge>; 2] {
        match self.ir.decide(predicate) {
            Answer::Always(true) => [Some(self.leave_block()), None],
            Answer::Always(false) => [None, Some(self.leave_block())],
            Answer::Depends(predicate) => self.fork(predicate, share).map(Some),
        }
    }

    /// Ends the block by going to the bytecode block that starts at `bci`.
    pub fn go_to(&mut self, bci: u16) {
        let (stop, edge) = (self.route.next(self.stop, self.plan.graph.block_at(bci)), self.leave_block());
        if stop > self.stop { self.pending[stop].push(edge) } else { self.add_back_edge(stop, edge) }
    }

    /// Carries on from the edges at `bci`. With none, that is unreachable.
    pub fn merge(&mut self, mut edges: Vec<Edge>, bci: u16, resume: Resume) {
        self.move_to(bci);
        self.is_reachable = false;
        if edges.len() < 2 {
            return edges.pop().into_iter().for_each(|edge| self.resume(edge));
        }
        let block = self.ir.graph.add_block(edges.iter().map(|edge| self.ir.graph[edge.block].frequency).sum());
        for edge in &edges {
            self.ir.block = edge.block;
            if self.may_have_objects() {
                let state = self.ir.graph.add_state(self.state_of(&edge.frame, bci, resume));
                self.ir.emit(Op::Checkpoint, None, &[], Some(state));
            }
            self.ir.graph.add_jump(edge.block, block, self.ir.origin);
        }
        self.ir.enter(block, &self.ir.graph[block].predecessors.clone());

        let mut frame = edges[0].frame.clone();
        for local in 0..frame.locals.len() {
            let is_needed = self.is_needed(bci, local);
            frame.locals[local] =
                if is_needed { self.merge_slot(&edges, |frame| frame.locals[local]) } else { Value::NONE };
        }
        for depth in 0..frame.stack.len() {
            frame.stack[depth] = self.merge_slot(&edges, |frame| frame.stack[depth]);
        }
        frame.locked.retain(|object| edges.iter().all(|edge| edge.frame.locked.contains(object)));
        self.ir.merge_memories(&edges.iter().map(|edge| &edge.memory).collect::<Vec<_>>());
        self.frame = frame;
        self.is_reachable = true;
    }

    fn merge_slot(&mut self, edges: &[Edge], slot: impl Fn(&Frame) -> Value) -> Value {
        let inputs: smallvec::SmallVec<[Value; 4]> = edges.iter().map(|edge| slot(&edge.frame)).collect();
        if inputs.contains(&Value::NONE) { Value::NONE } else { self.ir.merge_values(&inputs) }
    }

    /// As `merge`. But if the block is about to return, or to test a value that an edge knows, that edge goes on alone.
    /// This is what turns an inlined predicate back into branches.
    pub fn join(&mut self, mut edges: Vec<Edge>, bci: u16) {
        if (2..=MOST_COPIES).contains(&edges.len())
            && let Some(last) = self.short_tail(bci)
        {
            let goes_alone = |edge: &mut Edge| {
                let known =
                    |&top: &Value| top != Value::NONE && (self.ir.graph[top].op.is_floating() || self.ir.is_fresh(top));
                matches!(last, Instruction::Return(_)) || edge.frame.stack.last().is_some_and(known)
            };
            for edge in edges.extract_if(.., goes_alone).collect::<Vec<_>>() {
                self.resume(edge);
                self.translate_from(bci);
            }
        }
        self.merge(edges, bci, Resume::Before);
    }

    /// The branch or return that ends the block, if only a few moves come before it.
    fn short_tail(&self, mut bci: u16) -> Option<Instruction<'_>> {
        use Instruction::*;
        const MOST_MOVES: usize = 4;
        for _ in 0..=MOST_MOVES {
            if bci == self.current_block().end {
                return None;
            }
            let (instruction, next) = Instruction::decode(self.code.bytecode, bci);
            match instruction {
                If(..) | IfNull(..) | IfCompare(..) | IfSame(..) => return Some(instruction),
                Return(_) if !self.plan.shape.synchronized => return Some(instruction),
                Load(..) | Store(..) | Dup | Int(_) | Null | GetStatic(_) => bci = next,
                _ => return None,
            }
        }
        None
    }
}
