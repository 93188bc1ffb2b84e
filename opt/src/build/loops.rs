//! Loop headers, and the one latch through which all of a loop's back edges pass.

use rvm_abi::sites::Resume;

use super::Parser;
use super::edges::Edge;
use super::frame::Frame;
use super::route::LoopPlan;
use crate::ir::{BlockId, Op, Value};

pub struct OpenLoop {
    stop: usize,
    header: BlockId,
    frame: Frame,
    back_edges: Vec<Edge>,
}

impl Parser<'_, '_> {
    /// Makes the current block the preheader of the current stop.
    pub fn open_loop(&mut self, plan: &LoopPlan) {
        let (preheader, state) = (self.ir.block, self.state_before());
        self.ir.emit(Op::LoopEntry, None, &[], Some(state));
        let header = self.ir.graph.add_block(self.ir.frequency() * self.profile.trips(self.bci));
        self.ir.graph.add_jump(preheader, header, self.ir.origin);
        self.ir.enter(header, &[preheader]);
        self.ir.memory.forget_changeable();
        if self.plan.info.freezes_fields {
            self.ir.memory.0.clear();
        }
        for local in 0..self.frame.locals.len() {
            if !self.is_needed(self.bci, local) {
                self.frame.locals[local] = Value::NONE;
            } else if plan.written.contains(local) {
                self.frame.locals[local] = self.loop_phi(self.frame.locals[local]);
            }
        }
        for depth in 0..self.frame.stack.len() {
            self.frame.stack[depth] = self.loop_phi(self.frame.stack[depth]);
        }
        // The loop might release a lock that it did not take.
        if self.plan.graph.has_monitors() {
            self.frame.locked.clear();
        }
        self.loops.push(OpenLoop { stop: self.stop, header, frame: self.frame.clone(), back_edges: Vec::new() });
    }

    fn loop_phi(&mut self, first: Value) -> Value {
        if first == Value::NONE {
            return first;
        }
        self.ir.graph.add_phi(self.ir.block, self.ir.graph.kind(first), &[first], self.ir.origin)
    }

    pub fn add_back_edge(&mut self, stop: usize, edge: Edge) {
        let open = self.loops.iter_mut().rfind(|open| open.stop == stop).expect("a header comes before its loop");
        open.back_edges.push(edge);
    }

    pub fn close_loops(&mut self) {
        for OpenLoop { stop, header, frame, back_edges } in std::mem::take(&mut self.loops) {
            self.stop = stop;
            self.merge(back_edges, self.current_block().start, Resume::Before);
            if !self.is_reachable {
                continue;
            }
            let state = self.state_before();
            self.ir.emit(Op::Poll, None, &[], Some(state));
            self.ir.graph.add_jump(self.ir.block, header, self.ir.origin);
            let slots = frame.locals.iter().zip(&self.frame.locals).chain(frame.stack.iter().zip(&self.frame.stack));
            for (&phi, &next) in slots {
                if self.ir.graph[header].phis.contains(&phi) {
                    self.ir.graph[phi].arguments.push(next);
                }
            }
        }
    }
}
