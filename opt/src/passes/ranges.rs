//! Replacing the range checks of a counted loop by checks of its first and last index, before the loop.
//!
//! Those are worked out as `long`s. If both are in bounds and the index is linear in between, none of its `int`
//! arithmetic can have ended up anywhere else.

use rvm_abi::sites::Reason;
use rvm_classfile::Kind;
use rvm_jit::masm::{Binary, Condition, Scalar};

use super::Context;
use crate::analysis::{Counted, Dominators, Induction, Loop, Order};
use crate::ir::{Graph, Op, Predicate, Test, Value};

/// A shorter loop would not repay the checks before it.
const LEAST_TRIPS: f32 = 6.0;
/// Bounds the constants and the depth of an index, so that no `long` overflows.
const LARGEST_STEP: i64 = 1 << 12;
const MOST_DEPTH: usize = 4;

struct Predication<'a> {
    graph: &'a mut Graph,
    order: &'a Order,
    found: &'a Loop,
    counted: Counted,
    entry: Value,
}

pub fn run(graph: &mut Graph, context: &Context<'_>) -> bool {
    let order = Order::of(graph);
    if order.loops.is_empty() {
        return false;
    }
    let (dominators, mut has_changed) = (Dominators::of(graph, &order), false);
    for found in &order.loops {
        let (Some(counted), Some(entry)) = (Counted::of(graph, &order, found), found.entry(graph)) else { continue };
        if found.trips(graph) < LEAST_TRIPS
            || !order.is_invariant(graph, found, counted.limit)
            || counted.induction.stride.abs() > LARGEST_STEP
            || context.has_failed(graph, graph[entry].origin, Reason::LoopRange)
        {
            continue;
        }
        let mut predication = Predication { graph, order: &order, found, counted, entry };
        let mut checks = Vec::new();
        for &block in order.body(found)[1..].iter().filter(|&&block| dominators.dominates(block, found.latch)) {
            let mut nodes = std::mem::take(&mut predication.graph[block].nodes);
            nodes.retain(|&value| predication.range_check(value).map(|check| checks.push(check)).is_none());
            predication.graph[block].nodes = nodes;
        }
        if !checks.is_empty() {
            predication.check_ends(&checks);
            has_changed = true;
        }
    }
    has_changed
}

impl Predication<'_> {
    fn is_invariant(&self, value: Value) -> bool {
        self.order.is_invariant(self.graph, self.found, value)
    }

    /// The index and the length, if this is a check that can go.
    fn range_check(&self, value: Value) -> Option<(Value, Value)> {
        let Op::Guard(Test::Compare(Condition::Below), _) = self.graph[value].op else { return None };
        let Predicate { lhs: index, rhs: length, .. } = self.graph.predicate(value)?;
        let is_length = self.graph.kind(length) == Kind::Int && self.is_invariant(length);
        (is_length && !self.is_invariant(index) && self.is_linear(index, 0)).then_some((index, length))
    }

    fn is_linear(&self, value: Value, depth: usize) -> bool {
        if self.is_invariant(value) {
            return true;
        }
        let (arguments, phi) = (self.graph.arguments(value), self.counted.induction.phi);
        match self.graph[value].op {
            _ if depth == MOST_DEPTH => false,
            Op::Phi => Induction::of(self.graph, self.found, value).is_some_and(|it| it.stride.abs() <= LARGEST_STEP),
            Op::Binary(Binary::Add | Binary::Subtract) => {
                arguments.iter().all(|&argument| self.is_linear(argument, depth + 1))
            }
            Op::Binary(Binary::ShiftLeft) => {
                arguments[0] == phi && self.graph.bits(arguments[1]).is_some_and(|it| (0..24).contains(&it))
            }
            // Each product is below 2^62, and near the top there can be only two.
            Op::Binary(Binary::Multiply) if depth <= 1 => match arguments[..] {
                [variable, factor] | [factor, variable] if variable == phi => self.is_invariant(factor),
                _ => false,
            },
            _ => false,
        }
    }

    fn add(&mut self, op: Op, arguments: &[Value]) -> Value {
        self.graph.insert_new(self.found.preheader, op, Kind::Long, arguments)
    }

    fn long(&mut self, value: i64) -> Value {
        self.graph.constant(Kind::Long, value)
    }

    fn widened(&mut self, value: Value) -> Value {
        self.add(Op::Extend(Scalar::B32), &[value])
    }

    fn with_constant(&mut self, op: Binary, lhs: Value, rhs: i64) -> Value {
        let rhs = self.long(rhs);
        self.add(Op::Binary(op), &[lhs, rhs])
    }

    fn guard(&mut self, lhs: Value, condition: Condition, rhs: Value) {
        let op = Op::Guard(Test::Compare(condition), Reason::LoopRange);
        let guard = self.graph.create(op, None, &[lhs, rhs], self.graph[self.entry].origin);
        self.graph[guard].state = self.graph[self.entry].state;
        self.graph.insert(self.found.preheader, guard);
    }

    fn check_ends(&mut self, checks: &[(Value, Value)]) {
        let Counted { induction: Induction { start, stride, .. }, limit, mut condition, .. } = self.counted;
        if condition == Condition::NotEqual {
            self.guard(start, Condition::LessOrEqual, limit);
            condition = Condition::Less;
        }
        let safe_limit = self.graph.constant(Kind::Int, self.counted.safe_limit());
        self.guard(limit, if stride > 0 { Condition::LessOrEqual } else { Condition::GreaterOrEqual }, safe_limit);

        let [first, end] = [start, limit].map(|value| self.widened(value));
        let end = self.with_constant(Binary::Add, end, self.counted.overshoot());
        let distance = self.add(Op::Binary(Binary::Subtract), &[end, first]);
        let (zero, one, last) = (self.long(0), self.long(1), self.with_constant(Binary::Divide, distance, stride));
        // A loop that does not run passes.
        let if_it_runs = Op::Select(Test::Compare(condition));
        for &(index, length) in checks {
            let (least, length) = (self.graph[length].stamp.low, self.widened(length));
            let length = if least < 0 { self.with_constant(Binary::Max, length, 0) } else { length };
            let length = self.add(if_it_runs, &[start, limit, length, one]);
            for iteration in [zero, last] {
                let index = self.value_in(index, iteration);
                let index = self.add(if_it_runs, &[start, limit, index, zero]);
                self.guard(index, Condition::Below, length);
            }
        }
    }

    /// A linear value in an iteration, counted from zero.
    fn value_in(&mut self, value: Value, iteration: Value) -> Value {
        if self.is_invariant(value) {
            return self.widened(value);
        }
        if let Some(Induction { start, stride, .. }) = Induction::of(self.graph, self.found, value) {
            let (start, distance) = (self.widened(start), self.with_constant(Binary::Multiply, iteration, stride));
            return self.add(Op::Binary(Binary::Add), &[start, distance]);
        }
        let (op, arguments) = (self.graph[value].op, self.graph.arguments(value));
        let lhs = self.value_in(arguments[0], iteration);
        let rhs =
            if op == Op::Binary(Binary::ShiftLeft) { arguments[1] } else { self.value_in(arguments[1], iteration) };
        self.add(op, &[lhs, rhs])
    }
}
