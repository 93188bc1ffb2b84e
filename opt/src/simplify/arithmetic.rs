//! Folding constants, and the identities of Java's arithmetic. Floats are folded only where no NaN could show it.

use rvm_classfile::{FieldType, Kind};
use rvm_jit::masm::Binary::{self, *};
use rvm_jit::masm::{Condition, FloatBinary, FloatUnary, Scalar, Unary, Width};

use super::{Answer, Simplifier};
use crate::ir::{Op, Predicate, Stamp, Test, Value};

macro_rules! evaluate {
    ($op:expr, $lhs:expr, $rhs:expr, $signed:ty, $unsigned:ty) => {{
        let (lhs, rhs) = ($lhs as $signed, $rhs as $signed);
        let result = match $op {
            Add => lhs.wrapping_add(rhs),
            Subtract => lhs.wrapping_sub(rhs),
            Multiply => lhs.wrapping_mul(rhs),
            And => lhs & rhs,
            Or => lhs | rhs,
            Xor => lhs ^ rhs,
            ShiftLeft => lhs.wrapping_shl(rhs as u32),
            ShiftRight => lhs.wrapping_shr(rhs as u32),
            UnsignedShiftRight => (lhs as $unsigned).wrapping_shr(rhs as u32) as $signed,
            RotateLeft => lhs.rotate_left(rhs as u32),
            RotateRight => lhs.rotate_right(rhs as u32),
            Min => lhs.min(rhs),
            Max => lhs.max(rhs),
            MultiplyHigh => ((i128::from(lhs) * i128::from(rhs)) >> 64) as $signed,
            Divide | Remainder if rhs == 0 => return None,
            Divide => lhs.wrapping_div(rhs),
            Remainder => lhs.wrapping_rem(rhs),
        };
        Some(result.into())
    }};
}

fn evaluate(op: Binary, kind: Kind, lhs: i64, rhs: i64) -> Option<i64> {
    if kind == Kind::Int { evaluate!(op, lhs, rhs, i32, u32) } else { evaluate!(op, lhs, rhs, i64, u64) }
}

/// The values that an `Extend` leaves as they are.
pub(super) fn range_of(scalar: Scalar) -> Stamp {
    match scalar {
        Scalar::I8 => Stamp::of_type(FieldType::Byte),
        Scalar::U8 => Stamp::range(0, u8::MAX.into()),
        Scalar::I16 => Stamp::of_type(FieldType::Short),
        Scalar::U16 => Stamp::of_type(FieldType::Char),
        Scalar::B32 | Scalar::B64 => Stamp::of_type(FieldType::Int),
    }
}

impl Simplifier<'_> {
    pub(super) fn fold(&mut self, op: Op, kind: Kind, arguments: &[Value]) -> Option<Value> {
        match (op, arguments) {
            (Op::Binary(op), &[lhs, rhs]) => self.fold_binary(op, kind, lhs, rhs),
            (Op::FloatBinary(op), &[lhs, rhs]) => self.fold_floats(op, kind, lhs, rhs),
            (Op::Compare(_), &[lhs, rhs]) if self.graph.kind(lhs) == Kind::Long => {
                let order = self.known(lhs)?.cmp(&self.known(rhs)?);
                Some(self.graph.int(order as i32))
            }
            (Op::Select(test), &[lhs, rhs, yes, no]) => self.fold_select(Predicate { test, lhs, rhs }, yes, no),
            (Op::ClassOf | Op::Length | Op::Metadata(_), &[operand]) => self.fold_query(op, operand),
            (_, &[operand]) => self.fold_unary(op, kind, operand),
            _ => None,
        }
    }

    /// The value of an integer that can have only one here.
    pub fn known(&self, value: Value) -> Option<i64> {
        let Stamp { low, high, .. } = self.stamp(value);
        (low == high).then_some(low)
    }

    /// The operands of `value`, if it is `op` of something and a constant.
    pub(super) fn as_binary(&self, value: Value, op: Binary) -> Option<(Value, i64)> {
        if self.graph[value].op != Op::Binary(op) {
            return None;
        }
        Some((self.graph.argument(value, 0), self.graph.bits(self.graph.argument(value, 1))?))
    }

    fn fold_binary(&mut self, op: Binary, kind: Kind, lhs: Value, rhs: Value) -> Option<Value> {
        match (self.known(lhs), self.known(rhs)) {
            (Some(lhs), Some(rhs)) => Some(self.graph.constant(kind, evaluate(op, kind, lhs, rhs)?)),
            (_, Some(constant)) if self.graph.bits(rhs).is_none() => Some(self.with_constant(op, lhs, constant)),
            (_, Some(constant)) => self.fold_with_constant(op, kind, lhs, constant),
            (Some(constant), _) if op.is_commutative() => Some(self.with_constant(op, rhs, constant)),
            (Some(0), _) if op == Subtract => Some(self.add(Op::Unary(Unary::Negate), kind, &[rhs])),
            (Some(0), _) if op.is_shift() => Some(self.graph.constant(kind, 0)),
            _ => self.fold_variables(op, kind, lhs, rhs),
        }
    }

    fn fold_variables(&mut self, op: Binary, kind: Kind, lhs: Value, rhs: Value) -> Option<Value> {
        let bits = i64::from(Width::from(kind).bits());
        // a + ((b - a) + constant), which is the last index of a counted loop.
        for (sum, other) in [(lhs, rhs), (rhs, lhs)] {
            if op == Add
                && let Some((term, constant)) = self.as_binary(sum, Add)
                && self.graph[term].op == Op::Binary(Subtract)
                && self.graph.argument(term, 1) == other
            {
                return Some(self.with_constant(Add, self.graph.argument(term, 0), constant));
            }
        }
        match op {
            Subtract | Xor if lhs == rhs => Some(self.graph.constant(kind, 0)),
            And | Or | Min | Max if lhs == rhs => Some(lhs),
            Min | Max => match self.decide(Predicate::compare(lhs, Condition::LessOrEqual, rhs)) {
                Answer::Always(is_least) => Some(if is_least == (op == Min) { lhs } else { rhs }),
                Answer::Depends(_) => None,
            },
            // (a + b) - a, which is the length of a range that was given by its end.
            Subtract if self.graph[lhs].op == Op::Binary(Add) => match self.graph.arguments(lhs)[..] {
                [one, other] | [other, one] if one == rhs => Some(other),
                _ => None,
            },
            Or => [(lhs, rhs), (rhs, lhs)].into_iter().find_map(|(up, down)| {
                let ((value, left), (same, right)) =
                    (self.as_binary(up, ShiftLeft)?, self.as_binary(down, UnsignedShiftRight)?);
                (value == same && left + right == bits).then(|| self.with_constant(RotateLeft, value, left))
            }),
            _ if op.is_shift() => {
                let (distance, _) = self.as_binary(rhs, And).filter(|(_, mask)| mask & (bits - 1) == bits - 1)?;
                Some(self.binary(op, lhs, distance))
            }
            _ => None,
        }
    }

    fn fold_with_constant(&mut self, op: Binary, kind: Kind, lhs: Value, rhs: i64) -> Option<Value> {
        let (stamp, bits) = (self.stamp(lhs), i64::from(Width::from(kind).bits()));
        let is_power = rhs > 0 && rhs.count_ones() == 1;
        if let Add | Multiply | And | Or | Xor = op
            && let Some((inner, first)) = self.as_binary(lhs, op)
        {
            return Some(self.with_constant(op, inner, evaluate(op, kind, first, rhs)?));
        }
        Some(match (op, rhs) {
            (Add | Or | Xor, 0) | (Multiply | Divide, 1) | (And, -1) => lhs,
            (Multiply | And, 0) | (Remainder, 1 | -1) => self.graph.constant(kind, 0),
            (Multiply | Divide, -1) => self.add(Op::Unary(Unary::Negate), kind, &[lhs]),
            (Subtract, _) => self.with_constant(Add, lhs, rhs.wrapping_neg()),
            (Multiply, _) if is_power => self.with_constant(ShiftLeft, lhs, rhs.ilog2().into()),
            (Divide, _) if is_power && stamp.low >= 0 => self.with_constant(ShiftRight, lhs, rhs.ilog2().into()),
            (Remainder, _) if is_power && stamp.low >= 0 => self.with_constant(And, lhs, rhs - 1),
            (And, _) if rhs & rhs.wrapping_add(1) == 0 && stamp.is_within(Stamp::range(0, rhs)) => lhs,
            (Min, _) if stamp.high <= rhs => lhs,
            (Max, _) if stamp.low >= rhs => lhs,
            (_, 0) if op.is_shift() => lhs,
            _ if op.is_shift() && !(0..bits).contains(&rhs) => self.with_constant(op, lhs, rhs & (bits - 1)),
            _ => return None,
        })
    }

    fn fold_unary(&mut self, op: Op, kind: Kind, operand: Value) -> Option<Value> {
        let (from, inner) = (self.graph.kind(operand), self.graph[operand].op);
        if let Some(bits) = self.graph.bits(operand) {
            let is_int = from == Kind::Int;
            let result = match (op, from, kind) {
                (Op::Unary(Unary::Negate), ..) => bits.wrapping_neg(),
                (Op::Unary(Unary::Abs), ..) => bits.wrapping_abs(),
                (Op::Unary(Unary::LeadingZeros), ..) if is_int => (bits as i32).leading_zeros().into(),
                (Op::Unary(Unary::TrailingZeros), ..) if is_int => (bits as i32).trailing_zeros().into(),
                (Op::FloatUnary(FloatUnary::Negate), ..) => bits ^ 1 << (Width::from(kind).bits() - 1),
                (Op::Extend(Scalar::I8), ..) => (bits as i8).into(),
                (Op::Extend(Scalar::I16), ..) => (bits as i16).into(),
                (Op::Extend(Scalar::U16), ..) => (bits as u16).into(),
                (Op::Extend(Scalar::B32) | Op::Truncate | Op::Reinterpret, ..) => bits,
                (Op::Convert, Kind::Int | Kind::Long, Kind::Double) => (bits as f64).to_bits() as i64,
                (Op::Convert, Kind::Int | Kind::Long, Kind::Float) => (bits as f32).to_bits().into(),
                _ => return None,
            };
            return Some(self.graph.constant(kind, result));
        }
        match (op, inner) {
            (Op::Extend(scalar), _) if kind == Kind::Int && self.stamp(operand).is_within(range_of(scalar)) => {
                Some(operand)
            }
            (Op::Unary(Unary::Abs), _) if self.stamp(operand).low >= 0 => Some(operand),
            (Op::Truncate, Op::Extend(Scalar::B32))
            | (Op::Reinterpret, Op::Reinterpret)
            | (Op::Unary(Unary::Negate), Op::Unary(Unary::Negate))
            | (Op::Unary(Unary::ReverseBytes), Op::Unary(Unary::ReverseBytes)) => Some(self.graph.argument(operand, 0)),
            _ => None,
        }
    }

    fn fold_floats(&mut self, op: FloatBinary, kind: Kind, lhs: Value, rhs: Value) -> Option<Value> {
        let number =
            |value: Value| Some(f64::from_bits(self.graph.bits(value)? as u64)).filter(|_| kind == Kind::Double);
        let (op, lhs, rhs) = match (op, number(lhs), number(rhs)?) {
            (FloatBinary::Add, Some(lhs), rhs) => return self.double(lhs + rhs),
            (FloatBinary::Subtract, Some(lhs), rhs) => return self.double(lhs - rhs),
            (FloatBinary::Multiply, Some(lhs), rhs) => return self.double(lhs * rhs),
            (FloatBinary::Divide, Some(lhs), rhs) => return self.double(lhs / rhs),
            // The reciprocal of a power of two is exact.
            (FloatBinary::Divide, None, rhs)
                if rhs.to_bits() << 12 == 0 && rhs.is_normal() && rhs.recip().is_normal() =>
            {
                (FloatBinary::Multiply, lhs, self.double(rhs.recip())?)
            }
            _ => return None,
        };
        Some(self.add(Op::FloatBinary(op), kind, &[lhs, rhs]))
    }

    fn double(&mut self, value: f64) -> Option<Value> {
        (!value.is_nan()).then(|| self.graph.constant(Kind::Double, value.to_bits() as i64))
    }

    fn fold_select(&mut self, given: Predicate, yes: Value, no: Value) -> Option<Value> {
        let predicate = match self.decide(given) {
            _ if yes == no => return Some(yes),
            Answer::Always(holds) => return Some(if holds { yes } else { no }),
            Answer::Depends(predicate) if predicate != given => return Some(self.select(predicate, yes, no)),
            Answer::Depends(predicate) => predicate,
        };
        let Predicate { test: Test::Compare(condition), lhs, rhs } = predicate else { return None };
        if self.graph.kind(lhs) != self.graph.kind(yes) || self.graph.kind(lhs) == Kind::Reference {
            return None;
        }
        let constants = [rhs, yes, no].map(|value| self.graph.bits(value));
        let is_boolean = self.stamp(lhs).is_within(Stamp::of_type(FieldType::Boolean));
        let condition = match (condition, constants) {
            (Condition::NotEqual, [Some(0), Some(1), Some(0)]) | (Condition::Equal, [Some(0), Some(0), Some(1)])
                if is_boolean =>
            {
                return Some(lhs);
            }
            _ if (yes, no) == (lhs, rhs) => condition,
            _ if (yes, no) == (rhs, lhs) => condition.swapped(),
            _ => return None,
        };
        match condition {
            Condition::Less | Condition::LessOrEqual => Some(self.binary(Min, lhs, rhs)),
            Condition::Greater | Condition::GreaterOrEqual => Some(self.binary(Max, lhs, rhs)),
            _ => None,
        }
    }
}
