//! Recognising a loop whose header compares an `int` that moves by a constant stride.

use rvm_classfile::Kind;
use rvm_jit::masm::{Binary, Condition};

use super::{Loop, Order};
use crate::ir::{BlockId, Graph, Op, Test, Value};

/// A phi to which each iteration adds a constant.
#[derive(Clone, Copy, Debug)]
pub struct Induction {
    pub phi: Value,
    pub start: Value,
    pub stride: i64,
}

/// The body runs while `induction condition limit`.
#[derive(Clone, Copy, Debug)]
pub struct Counted {
    pub induction: Induction,
    /// It compares in the direction of the stride, or is `NotEqual` for a stride of one.
    pub condition: Condition,
    /// It may vary.
    pub limit: Value,
    pub body: BlockId,
    pub exit: BlockId,
}

impl Induction {
    pub fn of(graph: &Graph, found: &Loop, phi: Value) -> Option<Self> {
        let node = &graph[phi];
        if node.op != Op::Phi || node.block != found.header || node.kind != Some(Kind::Int) || node.arguments.len() != 2
        {
            return None;
        }
        let next = graph.argument(phi, 1);
        if graph[next].op != Op::Binary(Binary::Add) || graph.argument(next, 0) != phi {
            return None;
        }
        Some(Self { phi, start: graph.argument(phi, 0), stride: graph.bits(graph.argument(next, 1))? })
    }
}

impl Counted {
    pub fn of(graph: &Graph, order: &Order, found: &Loop) -> Option<Self> {
        let predicate = graph.predicate(graph.exit(found.header))?;
        let (Test::Compare(condition), &[taken, other]) = (predicate.test, &graph[found.header].successors[..]) else {
            return None;
        };
        let (condition, body, exit) = match (order.contains(found, taken), order.contains(found, other)) {
            (true, false) => (condition, taken, other),
            (false, true) => (condition.negated(), other, taken),
            _ => return None,
        };
        let (induction, condition, limit) = match Induction::of(graph, found, predicate.lhs) {
            Some(induction) => (induction, condition, predicate.rhs),
            None => (Induction::of(graph, found, predicate.rhs)?, condition.swapped(), predicate.lhs),
        };
        let approaches = match condition {
            Condition::Less | Condition::LessOrEqual => induction.stride > 0,
            Condition::Greater | Condition::GreaterOrEqual => induction.stride < 0,
            Condition::NotEqual => induction.stride == 1,
            _ => false,
        };
        approaches.then_some(Self { induction, condition, limit, body, exit })
    }

    /// How far beyond the limit the last value that runs the body may be: zero, or one step of one back.
    pub fn overshoot(&self) -> i64 {
        match self.condition {
            Condition::LessOrEqual | Condition::GreaterOrEqual => 0,
            _ => -self.induction.stride.signum(),
        }
    }

    /// If the variable can wrap around, the loop may never end.
    pub fn may_wrap(&self, graph: &Graph) -> bool {
        let (variable, limit, stride) =
            (graph[self.induction.phi].stamp, graph[self.limit].stamp, self.induction.stride);
        let (is_limit_safe, stays_in_range) = if stride > 0 {
            (limit.high <= self.safe_limit(), variable.low >= i64::from(i32::MIN) + stride)
        } else {
            (limit.low >= self.safe_limit(), variable.high <= i64::from(i32::MAX) + stride)
        };
        !(stays_in_range || is_limit_safe && self.condition != Condition::NotEqual)
    }

    /// The furthest limit with which the variable cannot wrap around.
    pub fn safe_limit(&self) -> i64 {
        let end = if self.induction.stride > 0 { i32::MAX } else { i32::MIN };
        i64::from(end) - self.induction.stride - self.overshoot()
    }
}
