//! Branches and switches. A way that has never been taken is left to the interpreter.

use rvm_abi::sites::{Reason, Resume};
use rvm_classfile::{Instruction, Kind, Switch};
use rvm_jit::masm::Condition;
use rvm_jit::profile::{Event, switch_targets};

use super::Parser;
use super::edges::Edge;
use crate::ir::{Op, Predicate, Value};
use crate::simplify::Answer;

/// A case this common is tested for before the others are searched.
const DOMINANT: f32 = 0.6;

impl Parser<'_, '_> {
    /// The operands have been popped.
    pub fn branch(&mut self, predicate: Predicate, target: u16) {
        let handle_share = self.handle_share(predicate);
        let predicate = match self.ir.decide(predicate) {
            Answer::Always(is_taken) => return self.go_to(if is_taken { target } else { self.next }),
            Answer::Depends(predicate) => predicate,
        };
        let taken = self.profile.shares(self.bci, Event::Branch, 2).next().expect("two ways");
        let not_taken = self.profile.shares(self.bci, Event::Branch, 2).last().expect("two ways");
        // The test of a counted loop must stay a branch, even while its first entry is still running.
        let is_loop_test = self.route.stops[self.stop].heads.is_some();
        if !is_loop_test && (taken == 0.0 || not_taken == 0.0) {
            let (usual, way, other) =
                if taken > 0.0 { (predicate, target, self.next) } else { (predicate.negated(), self.next, target) };
            // Going on at the other way spares the operands. Under stress a guard fails for nothing, so the branch is repeated.
            let before = self.state.filter(|_| self.builder.request.stresses_guards);
            self.guard_with(usual, Reason::UntakenBranch, |parser| {
                before.unwrap_or_else(|| parser.state_at(other, Resume::Before))
            });
            return self.go_to(way);
        }
        if let Some((end, [if_taken, otherwise])) = self.boolean_ahead(target) {
            let [if_taken, otherwise] = [if_taken, otherwise].map(|value| self.ir.graph.int(value));
            let result = self.ir.select(predicate, if_taken, otherwise);
            self.push(result);
            return self.go_to(end);
        }
        let (origin, next) = (self.bci, self.next);
        let (taken, not_taken) = handle_share.map_or((taken, not_taken), |share| (share, 1.0 - share));
        let [jumps, falls] = self.fork(predicate, taken);
        self.follow(jumps, origin, target, taken);
        self.follow(falls, origin, next, not_taken);
    }

    /// How often the predicate holds, if it tests a method handle's guard. Many handles share the bytecode's profile.
    fn handle_share(&mut self, predicate: Predicate) -> Option<f32> {
        let (answer, share) = self.guard_profile.take()?;
        let is_false = self.ir.compare_with(answer, Condition::Equal, 0);
        if predicate == is_false { Some(1.0 - share) } else { (predicate == is_false.negated()).then_some(share) }
    }

    fn follow(&mut self, edge: Edge, origin: u16, target: u16, share: f32) {
        self.resume(edge);
        self.move_to(origin);
        if share > 0.0 {
            return self.go_to(target);
        }
        let state = self.state_at(target, Resume::Before);
        self.deoptimise(Reason::UntakenBranch, state);
    }

    /// If the branch starts `test ? 1 : 0` or its opposite: the offset after that, and its two values.
    fn boolean_ahead(&self, target: u16) -> Option<(u16, [i32; 2])> {
        let decode = |bci| Instruction::decode(self.code.bytecode, bci);
        let (Instruction::Int(first @ (0 | 1)), goto) = decode(self.next) else { return None };
        let (Instruction::Goto(end), other) = decode(goto) else { return None };
        let is_header = |bci: u16| self.plan.graph.blocks()[self.plan.graph.block_at(bci)].loop_header;
        let is_plain = ![self.next, goto, target].into_iter().any(is_header);
        (other == target && decode(other) == (Instruction::Int(1 - first), end) && is_plain)
            .then_some((end, [1 - first, first]))
    }

    pub fn switch(&mut self, switch: Switch<'_>) {
        let (key, bci) = (self.frame.pop(Kind::Int), self.bci);
        let stamp = self.ir.stamp(key);
        let is_case = |&(case, target): &(i32, u16)| {
            target != switch.default() && (stamp.low..=stamp.high).contains(&case.into())
        };
        let mut cases: Vec<(i32, u16)> = switch.cases().filter(is_case).collect();
        if stamp.low == stamp.high || cases.is_empty() {
            return self.go_to(cases.first().map_or(switch.default(), |&(_, target)| target));
        }
        let targets = switch_targets(&switch);
        let shares: Vec<f32> = self.profile.shares(bci, Event::Switch, targets.len()).collect();
        let share_of = |target: u16| shares[targets.partition_point(|&other| other < target)];
        let mut rest = 1.0;
        if let Some(index) = dominant_case(&cases, share_of) {
            let (case, target) = cases.remove(index);
            self.test_case(key, case, target, share_of(target));
            rest = (1.0 - share_of(target)).max(f32::MIN_POSITIVE);
        }
        if !self.is_reachable {
            return;
        }
        if cases.is_empty() {
            let edge = self.leave_block();
            return self.follow(edge, bci, switch.default(), share_of(switch.default()));
        }
        let mut ways: Vec<u16> = cases.iter().map(|&(_, target)| target).collect();
        ways.sort_unstable();
        ways.dedup();
        let table = cases.iter().map(|&(case, target)| (case, ways.partition_point(|&other| other < target))).collect();
        ways.push(switch.default());
        let from = self.ir.block;
        self.ir.emit(Op::Switch(self.ir.graph.switches.len() as u32), None, &[key], None);
        self.ir.graph.switches.push(table);
        let edges: Vec<Edge> = ways.iter().map(|&target| self.add_successor(from, share_of(target) / rest)).collect();
        for (edge, target) in edges.into_iter().zip(ways) {
            self.follow(edge, bci, target, share_of(target));
        }
    }

    /// Carries on where the key is not `case`.
    fn test_case(&mut self, key: Value, case: i32, target: u16, share: f32) {
        let is_case = self.ir.compare_with(key, Condition::Equal, case.into());
        let [matched, other] = self.split(is_case, share);
        if let Some(edge) = matched {
            self.follow(edge, self.bci, target, share);
        }
        if let Some(edge) = other {
            self.resume(edge);
        }
    }
}

/// The index of a case that has its target to itself, and is taken most of the time.
fn dominant_case(cases: &[(i32, u16)], share_of: impl Fn(u16) -> f32) -> Option<usize> {
    let index = cases.iter().position(|&(_, target)| share_of(target) >= DOMINANT)?;
    (cases.iter().filter(|&&(_, target)| target == cases[index].1).count() == 1).then_some(index)
}
