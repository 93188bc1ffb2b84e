//! Deciding tests from what is known, and learning from those that have been passed.

use rvm_classfile::Kind;
use rvm_jit::host::{ClassId, TypeTest};
use rvm_jit::masm::Condition::{self, *};
use rvm_jit::masm::{Binary, Scalar};

use super::Simplifier;
use crate::ir::{Op, Predicate, Stamp, Test, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Always(bool),
    /// The same question, in its simplest form.
    Depends(Predicate),
}

// The five ways in which two integers can compare, signed and unsigned.
const EQUAL: u8 = 1;
const LESS_AND_BELOW: u8 = 2;
const LESS_BUT_ABOVE: u8 = 4;
const GREATER_BUT_BELOW: u8 = 8;
const GREATER_AND_ABOVE: u8 = 16;
const ANY_WAY: u8 = 31;

fn ways(condition: Condition) -> u8 {
    match condition {
        Equal => EQUAL,
        Less => LESS_AND_BELOW | LESS_BUT_ABOVE,
        Greater => GREATER_AND_ABOVE | GREATER_BUT_BELOW,
        Below => LESS_AND_BELOW | GREATER_BUT_BELOW,
        Above => GREATER_AND_ABOVE | LESS_BUT_ABOVE,
        _ => ANY_WAY & !ways(condition.negated()),
    }
}

fn possible_ways(lhs: Stamp, rhs: Stamp) -> u8 {
    let way = |way: u8, is_possible: bool| if is_possible { way } else { 0 };
    way(EQUAL, lhs.low <= rhs.high && rhs.low <= lhs.high)
        | way(LESS_AND_BELOW, lhs.low < rhs.high)
        | way(GREATER_AND_ABOVE, lhs.high > rhs.low)
        | way(LESS_BUT_ABOVE, lhs.low < 0 && rhs.high >= 0)
        | way(GREATER_BUT_BELOW, lhs.high >= 0 && rhs.low < 0)
}

/// The older value comes first, so that both spellings of a comparison meet.
fn in_order(lhs: Value, condition: Condition, rhs: Value) -> ((Value, Value), u8) {
    if lhs < rhs { ((lhs, rhs), ways(condition)) } else { ((rhs, lhs), ways(condition.swapped())) }
}

impl Simplifier<'_> {
    pub fn always(&mut self, holds: bool) -> Predicate {
        let zero = self.graph.int(0);
        Predicate::compare(zero, if holds { Equal } else { NotEqual }, zero)
    }

    pub fn compare_with(&mut self, lhs: Value, condition: Condition, rhs: i64) -> Predicate {
        Predicate::compare(lhs, condition, self.graph.constant(self.graph.kind(lhs), rhs))
    }

    pub fn is_instance(&mut self, object: Value, test: TypeTest, if_null: bool) -> Predicate {
        Predicate {
            test: Test::Instance { test, expected: true, if_null: Some(if_null) },
            lhs: object,
            rhs: self.graph.int(0),
        }
    }

    pub fn decide(&mut self, predicate: Predicate) -> Answer {
        let Predicate { test, lhs, rhs } = predicate;
        match test {
            Test::Compare(condition) => self.decide_comparison(lhs, condition, rhs),
            Test::Float { .. } => Answer::Depends(predicate),
            Test::Instance { test, expected, if_null } => self.decide_instance(predicate, test, expected, if_null),
            Test::Subtype(expected) => self.decide_subtype(predicate, expected),
            Test::Storable => self.decide_storable(predicate),
        }
    }

    fn decide_comparison(&mut self, lhs: Value, condition: Condition, rhs: Value) -> Answer {
        if lhs == rhs {
            return Answer::Always(condition.holds(0, 0));
        }
        if self.graph[lhs].op.is_floating() && !self.graph[rhs].op.is_floating() {
            return self.decide_comparison(rhs, condition.swapped(), lhs);
        }
        let (pair, wanted) = in_order(lhs, condition, rhs);
        let possible = possible_ways(self.stamp(pair.0), self.stamp(pair.1))
            & self.relations.get(&pair, &self.dominators, self.block).unwrap_or(ANY_WAY);
        if possible & wanted == 0 || possible & !wanted == 0 {
            return Answer::Always(possible & wanted != 0);
        }
        let simpler = match self.graph.bits(rhs) {
            _ if self.graph.kind(lhs) == Kind::Reference => self.simpler_identity(lhs, condition, rhs),
            Some(constant) => self.simpler_with_constant(lhs, condition, constant),
            None if self.is_extended(lhs) && self.is_extended(rhs) => {
                Some(Predicate::compare(self.graph.argument(lhs, 0), condition, self.graph.argument(rhs, 0)))
            }
            None => None,
        };
        simpler.map_or(Answer::Depends(Predicate::compare(lhs, condition, rhs)), |simpler| self.decide(simpler))
    }

    fn is_extended(&self, value: Value) -> bool {
        self.graph[value].op == Op::Extend(Scalar::B32)
    }

    fn simpler_with_constant(&mut self, lhs: Value, condition: Condition, rhs: i64) -> Option<Predicate> {
        let arguments = self.graph.arguments(lhs);
        match self.graph[lhs].op {
            Op::Compare(if_nan) if rhs == 0 && !matches!(condition, Below | Above | BelowOrEqual | AboveOrEqual) => {
                let test = match self.graph.kind(arguments[0]) {
                    Kind::Long => Test::Compare(condition),
                    _ => Test::Float { condition, if_nan: condition.holds(if_nan.into(), 0) },
                };
                Some(Predicate { test, lhs: arguments[0], rhs: arguments[1] })
            }
            Op::Select(_) => {
                let [yes, no] =
                    [self.graph.bits(arguments[2])?, self.graph.bits(arguments[3])?].map(|it| condition.holds(it, rhs));
                let inner = self.graph.predicate(lhs)?;
                Some(if yes == no {
                    self.always(yes)
                } else if yes {
                    inner
                } else {
                    inner.negated()
                })
            }
            Op::Extend(Scalar::B32) if i32::try_from(rhs).is_ok() => {
                Some(self.compare_with(arguments[0], condition, rhs))
            }
            Op::Binary(Binary::Remainder) if rhs == 0 && matches!(condition, Equal | NotEqual) => {
                let divisor =
                    self.graph.bits(arguments[1]).filter(|divisor| *divisor > 0 && divisor.count_ones() == 1)?;
                let low_bits = self.with_constant(Binary::And, arguments[0], divisor - 1);
                Some(self.compare_with(low_bits, condition, 0))
            }
            _ => None,
        }
    }

    fn simpler_identity(&mut self, lhs: Value, condition: Condition, rhs: Value) -> Option<Predicate> {
        let (one, other) = (self.stamp(lhs), self.stamp(rhs));
        let classes_differ = one.exact_class().zip(other.exact_class()).is_some_and(|(one, other)| one != other);
        if self.are_distinct(lhs, rhs) || classes_differ && (one.is_non_null() || other.is_non_null()) {
            return Some(self.always(condition == NotEqual));
        }
        let class = self.class_behind(lhs)?;
        if let Some(other) = self.class_behind(rhs) {
            return Some(Predicate::compare(class, condition, other));
        }
        let wanted = self.host.mirrored_class(self.constant_object(rhs)?)?;
        let object = (self.graph[class].op == Op::ClassOf).then(|| self.graph.argument(class, 0))?;
        let is_wanted = self.is_instance(object, TypeTest::Exact(wanted), false);
        Some(if condition == Equal { is_wanted } else { is_wanted.negated() })
    }

    /// Whether an object that is not null passes the test.
    fn passes(&self, object: Value, test: TypeTest) -> Option<bool> {
        let (stamp, wanted, is_exact_test) = (self.stamp(object), test.class(), matches!(test, TypeTest::Exact(_)));
        if let Some(class) = stamp.class {
            if stamp.exact {
                return Some(if is_exact_test { class == wanted } else { self.host.is_subtype(class, wanted) });
            }
            if !is_exact_test && self.host.is_subtype(class, wanted) {
                return Some(true);
            }
            let is_plain = |class: ClassId| {
                let info = self.host.class(class);
                !info.is_interface && info.element.is_none()
            };
            if !self.host.is_subtype(wanted, class) && (is_exact_test || is_plain(class) && is_plain(wanted)) {
                return Some(false);
            }
        }
        self.instances.get(&(object, wanted, is_exact_test), &self.dominators, self.block)
    }

    fn decide_instance(
        &mut self,
        predicate: Predicate,
        test: TypeTest,
        expected: bool,
        if_null: Option<bool>,
    ) -> Answer {
        let stamp = self.stamp(predicate.lhs);
        let if_null = if_null.filter(|_| !stamp.is_non_null());
        if stamp.is_null() {
            return Answer::Always(if_null.unwrap_or(false));
        }
        match (self.passes(predicate.lhs, test).map(|passes| passes == expected), if_null) {
            (None, _) => Answer::Depends(Predicate { test: Test::Instance { test, expected, if_null }, ..predicate }),
            (Some(answer), Some(if_null)) if answer != if_null => {
                let null_test = self.compare_with(predicate.lhs, if if_null { Equal } else { NotEqual }, 0);
                self.decide(null_test)
            }
            (Some(answer), _) => Answer::Always(answer),
        }
    }

    fn decide_subtype(&mut self, predicate: Predicate, expected: bool) -> Answer {
        let Predicate { lhs, rhs, .. } = predicate;
        let class =
            |value: Value| self.graph.bits(value).filter(|&address| address > 0).map(|address| ClassId(address as u32));
        match (class(lhs), class(rhs)) {
            _ if lhs == rhs => Answer::Always(expected),
            (Some(given), Some(wanted)) => Answer::Always(self.host.is_subtype(given, wanted) == expected),
            (_, Some(wanted)) if self.graph[lhs].op == Op::ClassOf => {
                let test = Test::Instance { test: self.host.class(wanted).test, expected, if_null: None };
                let (lhs, rhs) = (self.graph.argument(lhs, 0), self.graph.int(0));
                self.decide(Predicate { test, lhs, rhs })
            }
            _ => Answer::Depends(predicate),
        }
    }

    fn decide_storable(&mut self, predicate: Predicate) -> Answer {
        let Predicate { lhs: array, rhs: value, .. } = predicate;
        let is_from_the_array = matches!(self.graph[value].op, Op::Load(access) if access.place == crate::ir::Place::Element)
            && self.graph.argument(value, 0) == array;
        if is_from_the_array || self.stamp(value).is_null() {
            return Answer::Always(true);
        }
        match self.stamp(array).exact_class().and_then(|class| self.host.class(class).element) {
            Some((_, element)) if element == self.host.object_class() => Answer::Always(true),
            Some((_, element)) => {
                let fits = self.is_instance(value, self.host.class(element).test, true);
                self.decide(fits)
            }
            None => Answer::Depends(predicate),
        }
    }

    /// From here on the predicate is known to hold.
    pub fn assume(&mut self, Predicate { test, lhs, rhs }: Predicate) {
        match test {
            Test::Compare(condition) => {
                let (pair, wanted) = in_order(lhs, condition, rhs);
                let earlier = self.relations.get(&pair, &self.dominators, self.block).unwrap_or(ANY_WAY);
                self.relations.insert(pair, earlier & wanted, self.block);
                self.assume_range(lhs, condition, rhs);
                self.assume_range(rhs, condition.swapped(), lhs);
            }
            Test::Instance { test, expected, if_null } => {
                let is_exact_test = matches!(test, TypeTest::Exact(_));
                if if_null != Some(true) {
                    self.restrict(lhs, 1, i64::MAX);
                }
                if expected {
                    self.restrict_class(lhs, test.class(), is_exact_test);
                }
                self.instances.insert((lhs, test.class(), is_exact_test), expected, self.block);
            }
            Test::Float { .. } | Test::Subtype(_) | Test::Storable => {}
        }
    }

    fn assume_range(&mut self, value: Value, condition: Condition, other: Value) {
        let (own, Stamp { low, high, class, exact }) = (self.stamp(value), self.stamp(other));
        match condition {
            Equal => {
                self.restrict(value, low, high);
                // Only a constant's class is passed on, so that a load depends on no test but those of its own object.
                if let Some(class) = class.filter(|_| self.graph[other].op.is_floating()) {
                    self.restrict_class(value, class, exact);
                }
            }
            NotEqual if low == high && own.low == low => self.restrict(value, low.saturating_add(1), i64::MAX),
            NotEqual if low == high && own.high == low => self.restrict(value, i64::MIN, low.saturating_sub(1)),
            Less => self.restrict(value, i64::MIN, high.saturating_sub(1)),
            LessOrEqual => self.restrict(value, i64::MIN, high),
            Greater => self.restrict(value, low.saturating_add(1), i64::MAX),
            GreaterOrEqual => self.restrict(value, low, i64::MAX),
            Below if low >= 0 => self.restrict(value, 0, high - 1),
            BelowOrEqual if low >= 0 => self.restrict(value, 0, high),
            Above if own.low >= 0 => self.restrict(value, low.max(0).saturating_add(1), i64::MAX),
            _ => {}
        }
    }
}
