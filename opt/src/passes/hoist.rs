//! Moving what does not vary out of loops, guards included.
//!
//! An instruction that is safe only after a check may move once no check that it could depend on is left behind.

use foldhash::HashSet;
use rvm_abi::sites::Reason;
use rvm_classfile::Kind;
use rvm_jit::intrinsics::Ordering;
use rvm_jit::masm::Binary::And;
use rvm_jit::masm::Condition;

use super::Context;
use crate::analysis::{Dominators, Loop, Order};
use crate::ir::{Access, BlockId, Graph, Op, Place, Predicate, Stamp, Test, Value};
use crate::simplify::Effects;

/// An instruction stays unless it runs this many times each time that the loop is entered.
const LEAST_REPEATS: f32 = 1.2;

struct Hoisting<'a> {
    graph: &'a mut Graph,
    context: &'a Context<'a>,
    order: &'a Order,
    found: &'a Loop,
    entry: Value,
    effects: Effects,
    /// The invariant values of which a check in the loop may have taught something.
    tested: HashSet<Value>,
}

pub fn run(graph: &mut Graph, context: &Context<'_>) -> bool {
    let order = Order::of(graph);
    if order.loops.is_empty() {
        return false;
    }
    let (dominators, mut has_changed) = (Dominators::of(graph, &order), false);
    for found in &order.loops {
        let Some(entry) = found.entry(graph) else { continue };
        let effects = Effects::of(graph, order.nodes(graph, found));
        let mut hoisting =
            Hoisting { graph, context, order: &order, found, entry, effects, tested: HashSet::default() };
        for &block in order.body(found) {
            has_changed |= hoisting.block(block, dominators.dominates(block, found.latch));
        }
    }
    has_changed
}

impl Hoisting<'_> {
    fn block(&mut self, block: BlockId, always_runs: bool) -> bool {
        let preheader = self.found.preheader;
        let is_repeated = self.graph[block].frequency >= self.graph[preheader].frequency * LEAST_REPEATS;
        let before = self.graph[preheader].nodes.len();
        let mut nodes = std::mem::take(&mut self.graph[block].nodes);
        nodes.retain(|&value| {
            let moves = is_repeated && self.try_to_move(value, always_runs);
            if !moves {
                self.note_tests(value);
            }
            !moves
        });
        self.graph[block].nodes = nodes;
        self.graph[preheader].nodes.len() > before
    }

    fn try_to_move(&mut self, value: Value, always_runs: bool) -> bool {
        let (op, arguments) = (self.graph[value].op, self.graph.arguments(value));
        if !arguments.iter().all(|&argument| self.order.is_invariant(self.graph, self.found, argument)) {
            return false;
        }
        let is_safe = !arguments.iter().any(|&argument| self.is_tested(argument, 0));
        let reason = if always_runs { Reason::Hoisted } else { Reason::HoistedEagerly };
        match op {
            _ if op.is_speculable() || op.is_pure() && is_safe => {
                self.graph[value].stamp = Stamp::any(self.graph[value].kind)
            }
            // Its own range check may have gone because of what the loop says of the length or the index.
            Op::Load(access @ Access { place: Place::Element, .. }) => {
                if self.is_tested(arguments[0], 0) || self.effects.may_change(access) || !self.may_guard(reason) {
                    return false;
                }
                let length = self.graph.insert_new(self.found.preheader, Op::Length, Kind::Int, &arguments[..1]);
                self.found.guard_entry(self.graph, Predicate::compare(arguments[1], Condition::Below, length), reason);
            }
            Op::Load(access) if is_safe && !self.effects.may_change(access) => {}
            Op::Load(access) if is_safe && !self.effects.is_anywhere && access.ordering == Ordering::Plain => {
                // Knowing the field's first value lets the simplifier carry it around the loop.
                if matches!(access.place, Place::Field { .. } | Place::Static { .. }) {
                    let first = self.graph.adopt(self.graph[value].clone());
                    self.graph.insert(self.found.preheader, first);
                }
                return false;
            }
            Op::Guard(..) if (is_safe || self.is_speculable_test(value)) && self.may_guard(reason) => {
                self.found.guard_entry(self.graph, self.graph.predicate(value).expect("a guard"), reason);
                return true;
            }
            _ => return false,
        }
        self.graph.insert(self.found.preheader, value);
        true
    }

    fn may_guard(&self, reason: Reason) -> bool {
        !self.context.has_failed(self.graph, self.graph[self.entry].origin, reason)
    }

    /// Whether the test reads no object, or only after seeing that there is one.
    fn is_speculable_test(&self, guard: Value) -> bool {
        use Test::*;
        matches!(self.graph[guard].op.test(), Some(Compare(_) | Float { .. } | Instance { if_null: Some(_), .. }))
    }

    /// A value's stamp follows from those of its arguments, and the simplifier rewrites a test of it as one of them.
    fn is_tested(&self, value: Value, depth: usize) -> bool {
        const MOST_DEPTH: usize = 4;
        let is_derived = || {
            (self.graph[value].op.is_pure() || matches!(self.graph[value].op, Op::NewArray(..)))
                && (depth == MOST_DEPTH
                    || self.graph.arguments(value).iter().any(|&argument| self.is_tested(argument, depth + 1)))
        };
        !self.tested.is_empty() && (self.tested.contains(&value) || is_derived())
    }

    fn note_tests(&mut self, value: Value) {
        if !matches!(
            self.graph[value].op,
            Op::Guard(..) | Op::Branch(_) | Op::Switch(_) | Op::Call(..) | Op::NewArray(..)
        ) {
            return;
        }
        for mut argument in self.graph.arguments(value) {
            while !matches!(self.graph[argument].op, Op::Constant(_)) {
                if self.order.is_invariant(self.graph, self.found, argument) {
                    self.tested.insert(argument);
                }
                // A test of `x & 7` may stand for one of `x % 8`.
                if !matches!(self.graph[argument].op, Op::ClassOf | Op::Metadata(_) | Op::Binary(And)) {
                    break;
                }
                argument = self.graph.argument(argument, 0);
            }
        }
    }
}
