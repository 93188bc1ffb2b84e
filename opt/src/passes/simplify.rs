//! Sending the whole graph through the simplifier again, now that its loops are known.

use rvm_jit::masm::Condition;

use super::Context;
use crate::analysis::{Counted, Loop, Order};
use crate::ir::{BlockId, Graph, Op, Place, Predicate, Stamp, Value};
use crate::simplify::{Answer, Effects, Entry, Memory, Simplifier};

/// A loop carries at most this many fields that it writes in registers.
const MOST_CARRIED: usize = 4;

struct Pass<'a> {
    ir: Simplifier<'a>,
    order: &'a Order,
    /// By block, what is known at its end.
    memories: Vec<Memory>,
    /// The header of a loop, and a field whose value is a phi there.
    carried: Vec<(BlockId, Entry)>,
}

pub fn run(graph: &mut Graph, context: &Context<'_>) -> bool {
    let (order, memories) = (Order::of(graph), vec![Memory::default(); graph.blocks.len()]);
    let mut pass = Pass { ir: Simplifier::new(graph, context.host), order: &order, memories, carried: Vec::new() };
    for &block in &order.blocks {
        let first = pass.ir.graph[block].predecessors.first();
        if block != BlockId::ENTRY && first.is_none_or(|&from| order.position(from) >= order.position(block)) {
            pass.ir.graph.remove_successors(block);
            continue;
        }
        match order.loop_at(block) {
            Some(found) => pass.enter_loop(found),
            None => pass.enter(block),
        }
        pass.instructions(block);
        pass.memories[block.index()] = std::mem::take(&mut pass.ir.memory);
    }
    true
}

impl Pass<'_> {
    fn enter(&mut self, block: BlockId) {
        let predecessors = self.ir.graph[block].predecessors.clone();
        self.ir.enter(block, &predecessors);
        for phi in std::mem::take(&mut self.ir.graph[block].phis) {
            let inputs = self.ir.graph.arguments(phi);
            let only = inputs.iter().all(|&input| input == inputs[0]).then_some(inputs[0]);
            if let Some(same) = only.or_else(|| self.ir.phi_of(&inputs)) {
                self.ir.graph.replace(phi, same);
                continue;
            }
            self.ir.graph[phi].stamp = self.ir.merged_stamp(&inputs);
            self.ir.graph[phi].arguments = inputs;
            self.ir.graph[block].phis.push(phi);
        }
        match predecessors[..] {
            [] => {}
            [from] => {
                self.ir.memory = self.memories[from.index()].clone();
                if let Some(predicate) = self.ir.graph.predicate(self.ir.graph.exit(from)) {
                    self.ir.assume(if self.ir.graph[from].successors[0] == block {
                        predicate
                    } else {
                        predicate.negated()
                    });
                }
            }
            _ => self
                .ir
                .merge_memories(&predecessors.iter().map(|from| &self.memories[from.index()]).collect::<Vec<_>>()),
        }
    }

    fn enter_loop(&mut self, found: &Loop) {
        self.ir.enter(found.header, &[found.preheader]);
        for phi in self.ir.graph[found.header].phis.clone() {
            let [start, next] = [0, 1].map(|index| self.ir.graph.argument(phi, index));
            let (old, new) = (self.ir.graph[phi].stamp, self.ir.union(self.ir.stamp(start), self.ir.graph[next].stamp));
            self.ir.graph[phi].stamp = new.clamped(old.low, old.high);
        }
        if let Some(counted) = Counted::of(self.ir.graph, self.order, found) {
            self.bound(counted);
        }
        let effects = Effects::of(self.ir.graph, self.order.nodes(self.ir.graph, found));
        let (mut room, entries) = (MOST_CARRIED, std::mem::take(&mut self.memories[found.preheader.index()].0));
        for entry in entries.into_iter().rev() {
            if !effects.may_change(entry.access) {
                self.ir.memory.0.push(entry);
            } else if !effects.is_anywhere && entry.access.place != Place::Element && room > 0 {
                room -= 1;
                let phi =
                    self.ir.graph.add_phi(found.header, entry.access.ty.kind(), &[entry.value; 2], self.ir.origin);
                self.ir.graph[phi].stamp = Stamp::of_type(entry.access.ty);
                self.ir.memory.0.push(Entry { value: phi, ..entry });
                self.carried.push((found.header, Entry { value: phi, ..entry }));
            }
        }
        self.ir.memory.0.reverse();
    }

    /// A variable that cannot wrap around stays between its start and its limit.
    fn bound(&mut self, counted: Counted) {
        let Counted { induction, limit, condition, .. } = counted;
        let (start, end) = (self.ir.stamp(induction.start), self.ir.stamp(limit));
        let past = counted.overshoot() + induction.stride;
        if condition == Condition::NotEqual {
            let is_below = self.ir.decide(Predicate::compare(induction.start, Condition::LessOrEqual, limit));
            if is_below != Answer::Always(true) || !self.is_invariant(limit) {
                return;
            }
        }
        let (low, high) = match induction.stride > 0 {
            true if end.high <= counted.safe_limit() => (start.low, start.high.max(end.high + past)),
            false if end.low >= counted.safe_limit() => (start.low.min(end.low + past), start.high),
            _ => return,
        };
        self.ir.graph[induction.phi].stamp = self.ir.graph[induction.phi].stamp.clamped(low, high);
    }

    /// At a header.
    fn is_invariant(&self, value: Value) -> bool {
        self.order.position(self.ir.graph[value].block) < self.order.position(self.ir.block)
    }

    fn instructions(&mut self, block: BlockId) {
        for value in std::mem::take(&mut self.ir.graph[block].nodes) {
            let arguments = self.ir.graph.arguments(value);
            let node = &mut self.ir.graph[value];
            node.arguments.clone_from(&arguments);
            let (op, kind) = (node.op, node.kind);
            self.ir.origin = node.origin;
            match op {
                Op::Guard(_, reason) => match self.decide(value) {
                    Some(true) => {}
                    Some(false) => {
                        self.ir.graph[value].op = Op::Deoptimise(reason);
                        self.ir.graph[value].arguments.clear();
                        self.ir.append(value);
                        return self.ir.graph.remove_successors(block);
                    }
                    None => self.ir.append(value),
                },
                Op::Branch(_) => {
                    let way = self.decide(value).map(|holds| usize::from(!holds));
                    self.end_with_choice(value, way);
                }
                Op::Switch(index) => {
                    let (cases, default) =
                        (&self.ir.graph.switches[index as usize], self.ir.graph[block].successors.len() - 1);
                    let way_of =
                        |key| cases.iter().find(|case| i64::from(case.0) == key).map_or(default, |case| case.1);
                    self.end_with_choice(value, self.ir.known(arguments[0]).map(way_of));
                }
                Op::Jump => {
                    self.carry_fields(block);
                    self.ir.append(value);
                }
                Op::Lock if self.cancel_unlock(arguments[0]) => {}
                _ => match kind.and_then(|kind| self.ir.simplified(op, kind, &arguments)) {
                    Some(simpler) => self.ir.graph.replace(value, simpler),
                    None => self.ir.append(value),
                },
            }
        }
    }

    fn decide(&mut self, value: Value) -> Option<bool> {
        match self.ir.decide(self.ir.graph.predicate(value).expect("a test")) {
            Answer::Always(holds) => Some(holds),
            Answer::Depends(predicate) => {
                self.ir.graph.set_predicate(value, predicate);
                None
            }
        }
    }

    fn end_with_choice(&mut self, exit: Value, way: Option<usize>) {
        let block = self.ir.block;
        self.ir.append(exit);
        if let Some(way) = way {
            self.ir.graph.keep_only_successor(block, self.ir.graph[block].successors[way]);
        }
    }

    /// At a latch, gives the phis of fields their second inputs.
    fn carry_fields(&mut self, block: BlockId) {
        let header = self.ir.graph[block].successors[0];
        for (_, Entry { access, base, index, value: phi }) in self.carried.extract_if(.., |(other, _)| *other == header)
        {
            self.ir.graph[phi].arguments[1] = self.ir.load(access, base, index, Stamp::of_type(access.ty));
        }
    }

    /// Keeps a lock that has only just been released, if nothing since could have seen the frame.
    fn cancel_unlock(&mut self, object: Value) -> bool {
        let (graph, block) = (&mut *self.ir.graph, self.ir.block);
        let is_quiet = |op: Op| op.is_removable() && !matches!(op, Op::New(_));
        let Some(index) = graph[block].nodes.iter().rposition(|&value| !is_quiet(graph[value].op)) else {
            return false;
        };
        let last = graph[block].nodes[index];
        let is_release = graph[last].op == Op::Unlock && graph.argument(last, 0) == object;
        if is_release {
            graph[block].nodes.remove(index);
        }
        is_release
    }
}
