//! Copying the iterations of a counted loop, and putting a faster loop before it.
//!
//! The original loop stays, and does the iterations that are left, so the code after it needs no change.

use foldhash::HashMap;
use rvm_classfile::Kind;
use rvm_jit::masm::{Binary, Condition};

use super::polls;
use crate::analysis::{Counted, Loop, Order};
use crate::ir::{BlockId, Graph, Op, Origin, StateId, Test, Value};

/// An innermost loop with a fixed limit, that only its header leaves.
#[derive(Clone, Copy)]
pub struct SimpleLoop<'a> {
    pub order: &'a Order,
    pub found: &'a Loop,
    pub counted: Counted,
}

/// A loop under construction, whose body has yet to be ended.
pub struct FastLoop {
    header: BlockId,
    pub body: BlockId,
    /// One for each of the original's.
    pub phis: Vec<Value>,
}

/// What stands for each value in a copy.
#[derive(Default)]
pub struct Renaming {
    pub values: HashMap<Value, Value>,
    states: HashMap<StateId, StateId>,
}

impl Renaming {
    fn value(&self, graph: &Graph, value: Value) -> Value {
        let value = graph.resolve(value);
        self.values.get(&value).copied().unwrap_or(value)
    }

    fn state(&mut self, graph: &mut Graph, state: StateId) -> StateId {
        if let Some(&copy) = self.states.get(&state) {
            return copy;
        }
        let mut copy = graph[state].clone();
        copy.caller = copy.caller.map(|caller| self.state(graph, caller));
        for value in copy.own_values_mut() {
            *value = self.value(graph, *value);
        }
        let copy = graph.add_state(copy);
        self.states.insert(state, copy);
        copy
    }

    /// The copy is in no block yet.
    pub fn copy(&mut self, graph: &mut Graph, value: Value) -> Value {
        let mut node = graph[value].clone();
        for argument in &mut node.arguments {
            *argument = self.value(graph, *argument);
        }
        node.state = node.state.map(|state| self.state(graph, state));
        let copy = graph.adopt(node);
        self.values.insert(value, copy);
        copy
    }
}

impl<'a> SimpleLoop<'a> {
    pub fn all(graph: &Graph, order: &'a Order) -> Vec<Self> {
        order.loops.iter().filter_map(|found| Self::of(graph, order, found)).collect()
    }

    fn of(graph: &Graph, order: &'a Order, found: &'a Loop) -> Option<Self> {
        let counted = Counted::of(graph, order, found)?;
        let stays = |&block: &BlockId| graph[block].successors.iter().all(|&to| order.contains(found, to));
        let is_simple = found.is_innermost
            && order.is_invariant(graph, found, counted.limit)
            && order.body(found)[1..].iter().all(stays);
        is_simple.then_some(Self { order, found, counted })
    }

    pub fn origin(&self, graph: &Graph) -> Origin {
        graph[graph.exit(self.found.header)].origin
    }

    /// Appends an iteration that is sure to run to `block`, which has no end yet. Returns the block in which the copy
    /// ends, and replaces `values`, one for each phi of the header, by those for the next iteration.
    pub fn append_iteration(&self, graph: &mut Graph, block: BlockId, values: &mut [Value], polls: bool) -> BlockId {
        let Loop { header, latch, .. } = *self.found;
        let (phis, body) = (graph[header].phis.clone(), self.order.body(self.found));
        let mut renaming =
            Renaming { values: phis.iter().copied().zip(values.iter().copied()).collect(), ..Renaming::default() };
        let scale = graph[block].frequency / graph[self.counted.body].frequency.max(f32::MIN_POSITIVE);
        let mut copies = vec![block];
        copies.extend(body[1..].iter().map(|&original| graph.add_block(graph[original].frequency * scale)));
        let copy_of = |original: BlockId| copies[self.order.position(original) - self.found.range.start];
        for (&original, &copy) in body.iter().zip(&copies) {
            let mut source = graph[original].clone();
            if original == header || original == latch {
                source.nodes.pop();
            } else {
                graph[copy].successors = source.successors.into_iter().map(copy_of).collect();
            }
            if original != header {
                graph[copy].predecessors = source.predecessors.into_iter().map(copy_of).collect();
                for phi in source.phis {
                    let phi = renaming.copy(graph, phi);
                    graph[phi].block = copy;
                    graph[copy].phis.push(phi);
                }
            }
            for value in source.nodes {
                if polls || graph[value].op != Op::Poll {
                    let value = renaming.copy(graph, value);
                    graph.append(copy, value);
                }
            }
        }
        graph[copy_of(self.counted.body)].predecessors.clear();
        graph.add_jump(block, copy_of(self.counted.body), self.origin(graph));
        for (value, phi) in values.iter_mut().zip(phis) {
            *value = renaming.value(graph, graph.argument(phi, 1));
        }
        copy_of(latch)
    }

    /// Cuts the edge into the loop, which leaves the preheader without an end. Returns the phis' first values.
    pub fn detach(&self, graph: &mut Graph) -> Vec<Value> {
        graph[self.found.preheader].nodes.pop();
        graph[self.found.preheader].successors.clear();
        graph[self.found.header].phis.iter().map(|&phi| graph.argument(phi, 0)).collect()
    }

    /// Has the loop entered from `block` instead, with these values.
    pub fn attach(&self, graph: &mut Graph, block: BlockId, values: &[Value]) {
        let header = self.found.header;
        graph.add_jump(block, header, self.origin(graph));
        graph[header].predecessors.swap_remove(0);
        for (phi, &value) in graph[header].phis.clone().into_iter().zip(values) {
            graph[phi].arguments[0] = value;
        }
    }

    /// Starts a loop before this one, whose body runs only while at least `iterations` are left.
    pub fn open_fast_loop(&self, graph: &mut Graph, iterations: i64) -> FastLoop {
        let (Loop { preheader, header: original, .. }, Counted { induction, limit, .. }) =
            (self.found.clone(), self.counted);
        let reach = (iterations - 1) * induction.stride;
        let (clamp, edge, condition) = match induction.stride > 0 {
            true => (Binary::Max, i32::MIN, Condition::Less),
            false => (Binary::Min, i32::MAX, Condition::Greater),
        };
        let [edge, back] = [i64::from(edge) + reach, -reach].map(|bits| graph.constant(Kind::Int, bits));
        let limit = graph.insert_new(preheader, Op::Binary(clamp), Kind::Int, &[limit, edge]);
        let limit = graph.insert_new(preheader, Op::Binary(Binary::Add), Kind::Int, &[limit, back]);

        let (origin, entries) = (self.origin(graph), graph[preheader].frequency);
        let repeats = graph[self.counted.body].frequency / iterations as f32;
        let [header, body, exit] = [repeats + entries, repeats, entries].map(|frequency| graph.add_block(frequency));
        let starts = self.detach(graph);
        graph.add_jump(preheader, header, origin);
        let mut phis = Vec::new();
        for (model, start) in graph[original].phis.clone().into_iter().zip(starts) {
            let phi = graph.add_phi(header, graph.kind(model), &[start], origin);
            graph[phi].stamp = graph[model].stamp;
            phis.push(phi);
        }
        let test =
            graph.create(Op::Branch(Test::Compare(condition)), None, &[phis[self.counter(graph)], limit], origin);
        graph.append(header, test);
        graph.add_edge(header, body);
        graph.add_edge(header, exit);
        self.attach(graph, exit, &phis);
        FastLoop { header, body, phis }
    }

    /// The position of the loop's variable among the phis.
    pub fn counter(&self, graph: &Graph) -> usize {
        graph[self.found.header]
            .phis
            .iter()
            .position(|&phi| phi == self.counted.induction.phi)
            .expect("a phi of the header")
    }

    pub fn close_fast_loop(&self, graph: &mut Graph, fast: &FastLoop, latch: BlockId, values: &[Value]) {
        /// How often the original loop's header now runs for each entry.
        const TRIPS_LEFT: f32 = 2.0;
        graph.add_jump(latch, fast.header, self.origin(graph));
        for (&phi, &value) in fast.phis.iter().zip(values) {
            graph[phi].arguments.push(value);
        }
        let scale = TRIPS_LEFT / self.found.trips(graph);
        for &block in self.order.body(self.found) {
            graph[block].frequency *= scale;
        }
        if !self.counted.may_wrap(graph) {
            polls::remove(graph, self.found);
        }
    }
}
