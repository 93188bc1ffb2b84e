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
        let mut predication = Predication { graph, order: &order, found, counted };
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

    /// What each iteration adds to a phi.
    fn step_of(&self, phi: Value) -> Option<Value> {
        let next = (self.graph[phi].op == Op::Phi && self.graph[phi].block == self.found.header)
            .then(|| self.graph.argument(phi, 1))?;
        match (self.graph[next].op, &self.graph.arguments(next)[..]) {
            (Op::Binary(Binary::Add), &[own, step] | &[step, own]) if own == phi && self.is_invariant(step) => {
                Some(step)
            }
            _ => None,
        }
    }

    /// Of a linear value: 1 if it never falls, -1 if it never rises, and 0 if it does neither.
    fn direction(&self, value: Value) -> Option<i64> {
        if self.is_invariant(value) {
            return Some(0);
        }
        let of = |index: usize| self.direction(self.graph.argument(value, index));
        let (one, other) = match self.graph[value].op {
            Op::Phi => return Some(self.graph.bits(self.step_of(value)?)?.signum()),
            Op::Binary(Binary::ShiftLeft) => return of(0),
            Op::Binary(Binary::Multiply) => {
                return Some(of(0)? * self.graph.bits(self.graph.argument(value, 1))?.signum());
            }
            Op::Binary(Binary::Add) => (of(0)?, of(1)?),
            _ => (of(0)?, -of(1)?),
        };
        (one * other >= 0).then_some((one + other).signum())
    }

    /// A product of two variables is below 2^63, and may be only near the top, so that there are at most two.
    fn is_linear(&self, value: Value, depth: usize) -> bool {
        if self.is_invariant(value) {
            return true;
        }
        let (arguments, phi) = (self.graph.arguments(value), self.counted.induction.phi);
        match self.graph[value].op {
            _ if depth == MOST_DEPTH => false,
            Op::Phi => self
                .step_of(value)
                .is_some_and(|step| depth <= 1 || self.graph.bits(step).is_some_and(|it| it.abs() <= LARGEST_STEP)),
            Op::Binary(Binary::Add | Binary::Subtract) => {
                arguments.iter().all(|&argument| self.is_linear(argument, depth + 1))
            }
            Op::Binary(Binary::ShiftLeft) => {
                arguments[0] == phi && self.graph.bits(arguments[1]).is_some_and(|it| (0..24).contains(&it))
            }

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
        self.found.guard_entry(self.graph, Predicate::compare(lhs, condition, rhs), Reason::LoopRange);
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
        let end = self.with_constant(Binary::Add, end, self.counted.overshoot() + stride);
        let distance = self.add(Op::Binary(Binary::Subtract), &[end, first]);
        let trips = self.with_constant(Binary::Divide, distance, stride);
        let (zero, one, last) = (self.long(0), self.long(1), self.with_constant(Binary::Add, trips, -1));
        for &(index, length) in checks {
            let (least, length, direction) =
                (self.graph[length].stamp.low, self.widened(length), self.direction(index));
            let ends = [zero, last].map(|iteration| self.value_in(index, iteration));
            if let Some(direction) = direction {
                // A loop that does not run has its ends the wrong way round, and nearly always passes.
                let [lowest, highest] = if direction < 0 { [ends[1], ends[0]] } else { ends };
                self.guard(lowest, Condition::GreaterOrEqual, zero);
                self.guard(highest, Condition::Less, length);
                continue;
            }
            let if_it_runs = Op::Select(Test::Compare(condition));
            let length = if least < 0 { self.with_constant(Binary::Max, length, 0) } else { length };
            let length = self.add(if_it_runs, &[start, limit, length, one]);
            for index in ends {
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
        if let Some(step) = self.step_of(value) {
            let [start, step] = [self.graph.argument(value, 0), step].map(|value| self.widened(value));
            let distance = self.add(Op::Binary(Binary::Multiply), &[iteration, step]);
            return self.add(Op::Binary(Binary::Add), &[start, distance]);
        }
        let (op, arguments) = (self.graph[value].op, self.graph.arguments(value));
        let lhs = self.value_in(arguments[0], iteration);
        let rhs =
            if op == Op::Binary(Binary::ShiftLeft) { arguments[1] } else { self.value_in(arguments[1], iteration) };
        self.add(op, &[lhs, rhs])
    }
}
