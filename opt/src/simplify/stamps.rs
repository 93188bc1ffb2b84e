//! The stamp of a value at a place: what its instruction gives it, narrowed by the tests that it has passed since.

use rvm_classfile::Kind;
use rvm_jit::host::ClassId;
use rvm_jit::masm::{Binary, Scalar, Unary, Width};

use super::Simplifier;
use super::arithmetic::range_of;
use crate::ir::{BlockId, Op, Stamp, Value};

impl Simplifier<'_> {
    pub fn stamp(&self, value: Value) -> Stamp {
        self.stamp_in(value, self.block)
    }

    /// At the end of a block that has been entered.
    pub fn stamp_in(&self, value: Value, block: BlockId) -> Stamp {
        let node = &self.graph[value];
        if node.op.is_floating() {
            return node.stamp;
        }
        self.stamps.get(&value, &self.dominators, block).unwrap_or(node.stamp)
    }

    /// From here on the value is known to lie in this range.
    pub fn restrict(&mut self, value: Value, low: i64, high: i64) {
        let stamp = self.stamp(value);
        self.learn(value, stamp, stamp.clamped(low, high));
    }

    /// From here on the value is known to be null or an instance of `class`.
    pub fn restrict_class(&mut self, value: Value, class: ClassId, exact: bool) {
        let stamp = self.stamp(value);
        let is_better = stamp.class.is_none_or(|known| exact || self.host.is_subtype(class, known));
        if is_better && !stamp.exact {
            self.learn(value, stamp, Stamp { class: Some(class), exact, ..stamp });
        }
    }

    fn learn(&mut self, value: Value, old: Stamp, new: Stamp) {
        if new != old {
            self.stamps.insert(value, new, self.block);
        }
    }

    /// Null or an instance of `class`, if there is one.
    pub fn declared(&self, class: Option<ClassId>) -> Stamp {
        let exact = class.is_some_and(|class| self.host.class(class).is_final());
        Stamp { class, exact, ..Stamp::any(Some(Kind::Reference)) }
    }

    /// What holds of a value that has either stamp.
    pub fn union(&self, one: Stamp, other: Stamp) -> Stamp {
        let (class, exact) = match (one.class, other.class) {
            (Some(_), None) if other.is_null() => (one.class, one.exact),
            (None, Some(_)) if one.is_null() => (other.class, other.exact),
            (Some(a), Some(b)) if a == b => (one.class, one.exact && other.exact),
            (Some(a), Some(b)) if self.host.is_subtype(a, b) => (other.class, false),
            (Some(a), Some(b)) if self.host.is_subtype(b, a) => (one.class, false),
            _ => (None, false),
        };
        Stamp { low: one.low.min(other.low), high: one.high.max(other.high), class, exact }
    }

    /// The stamp of a phi of the current block, which has no back edge.
    pub fn merged_stamp(&self, inputs: &[Value]) -> Stamp {
        let edges = inputs.iter().zip(&self.graph[self.block].predecessors);
        let stamps = edges.map(|(&input, &from)| self.stamp_in(input, from));
        stamps.reduce(|one, other| self.union(one, other)).expect("a phi has inputs")
    }

    /// A phi that the current block has already.
    pub fn phi_of(&self, inputs: &[Value]) -> Option<Value> {
        self.graph[self.block].phis.iter().copied().find(|&phi| self.graph[phi].arguments[..] == *inputs)
    }

    /// The one value that all predecessors bring to the current block, or a phi of them.
    pub fn merge_values(&mut self, inputs: &[Value]) -> Value {
        if inputs.iter().all(|&input| input == inputs[0]) {
            return inputs[0];
        }
        if let Some(phi) = self.phi_of(inputs) {
            return phi;
        }
        let phi = self.graph.add_phi(self.block, self.graph.kind(inputs[0]), inputs, self.origin);
        self.graph[phi].stamp = self.merged_stamp(inputs);
        phi
    }

    /// Of a pure instruction.
    pub(super) fn result_stamp(&self, value: Value) -> Stamp {
        let (node, kind) = (&self.graph[value], self.graph.kind(value));
        let argument = |index: usize| self.stamp(node.arguments[index]);
        match node.op {
            Op::Binary(op) => binary(op, kind, argument(0), argument(1)).unwrap_or(Stamp::any(node.kind)),
            Op::Unary(Unary::Negate) => {
                Stamp::unless_wrapped(kind, -i128::from(argument(0).high), -i128::from(argument(0).low))
            }
            Op::Unary(Unary::Abs) => {
                Stamp::unless_wrapped(kind, 0, i128::from(argument(0).low).abs().max(argument(0).high.into()))
            }
            Op::Unary(Unary::CountOnes | Unary::LeadingZeros | Unary::TrailingZeros) => Stamp::range(0, 64),
            Op::Extend(Scalar::B32) => argument(0),
            Op::Extend(scalar) => range_of(scalar),
            Op::Truncate => Stamp::unless_wrapped(kind, argument(0).low.into(), argument(0).high.into()),
            Op::Compare(_) => Stamp::range(-1, 1),
            Op::Select(_) => self.union(argument(2), argument(3)),
            Op::Length => Stamp::LENGTH,
            Op::Metadata(super::objects::MIRROR) => Stamp::instance_of(self.host.class_of_mirrors()),
            _ => Stamp::any(node.kind),
        }
    }
}

fn binary(op: Binary, kind: Kind, lhs: Stamp, rhs: Stamp) -> Option<Stamp> {
    let [a, b, c, d] = [lhs.low, lhs.high, rhs.low, rhs.high].map(i128::from);
    let bits = i128::from(Width::from(kind).bits());
    let distance = (c == d && (1..bits).contains(&c)).then_some(c);
    let hull = |corners: [i128; 4]| {
        (corners.into_iter().fold(i128::MAX, i128::min), corners.into_iter().fold(i128::MIN, i128::max))
    };
    let (low, high) = match op {
        Binary::Add => (a + c, b + d),
        Binary::Subtract => (a - d, b - c),
        Binary::Multiply => hull([a * c, a * d, b * c, b * d]),
        Binary::And if a >= 0 && c >= 0 => (0, b.min(d)),
        Binary::And if a >= 0 => (0, b),
        Binary::And if c >= 0 => (0, d),
        Binary::Or | Binary::Xor if a >= 0 && c >= 0 => (0, (b.max(d) as u128 + 1).next_power_of_two() as i128 - 1),
        Binary::ShiftLeft => (a << distance?, b << distance?),
        Binary::ShiftRight | Binary::UnsignedShiftRight if a >= 0 && distance.is_none() => (0, b),
        Binary::ShiftRight => (a >> distance?, b >> distance?),
        Binary::UnsignedShiftRight if a >= 0 => (a >> distance?, b >> distance?),
        Binary::UnsignedShiftRight => (0, ((1 << bits) - 1) >> distance?),
        Binary::Min => (a.min(c), b.min(d)),
        Binary::Max => (a.max(c), b.max(d)),
        Binary::Divide if c > 0 => hull([a / c, a / d, b / c, b / d]),
        Binary::Remainder => {
            let largest = (c.abs().max(d.abs()) - 1).max(0);
            (if a < 0 { -largest } else { 0 }, b.clamp(0, largest))
        }
        _ => return None,
    };
    Some(Stamp::unless_wrapped(kind, low, high))
}
