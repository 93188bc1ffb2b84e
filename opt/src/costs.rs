//! What became of each allocation and check, found by comparing the graph before the passes with the graph after them.

use foldhash::{HashMap, HashSet};
use rvm_abi::sites::Reason;
use rvm_jit::host::{ClassId, MethodId};

use crate::analysis::Order;
use crate::ir::{Graph, Op, Origin};

/// An allocation or a check that an instruction calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cost {
    /// The method being compiled, or one that is inlined into it.
    pub method: MethodId,
    pub bci: u16,
    pub subject: Subject,
    pub fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Allocation(ClassId),
    /// A test for this.
    Check(Reason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fate {
    Removed,
    /// The object is allocated only on the paths that need it, which by the profile are the rarer ones.
    Deferred,
    Stays,
    /// A pass made the check, as a rule before a loop and in place of those inside.
    Added,
}

/// What the translation knows of checks that it has not made into guards.
#[derive(Default)]
pub struct Unguarded {
    pub proven: Vec<(Origin, Reason)>,
    /// These have failed before, so they branch to code that throws. No pass is credited with removing a branch.
    pub branches: Vec<(Origin, Reason)>,
}

/// How often each allocation and guard of a graph runs.
pub struct Census(HashMap<(Origin, Subject), f32>);

impl Census {
    pub fn of(graph: &Graph) -> Self {
        let mut frequencies = HashMap::default();
        for block in Order::of(graph).blocks {
            for &value in &graph[block].nodes {
                let subject = match graph[value].op {
                    Op::New(shape) => Subject::Allocation(graph[shape].class),
                    Op::NewArray(class, _) => Subject::Allocation(class),
                    Op::Guard(_, reason) | Op::Deoptimise(reason) => Subject::Check(reason),
                    _ => continue,
                };
                *frequencies.entry((graph[value].origin, subject)).or_default() += graph[block].frequency;
            }
        }
        Self(frequencies)
    }
}

/// In the order of inlining, and then of the bytecode. Inlined copies of an instruction that fared alike are listed once.
pub fn compare(before: Census, unguarded: &Unguarded, graph: &Graph) -> Vec<Cost> {
    let (Census(before), Census(after)) = (before, Census::of(graph));
    let mut fates = HashMap::default();
    fates.extend(unguarded.proven.iter().map(|&(origin, reason)| ((origin, Subject::Check(reason)), Fate::Removed)));
    fates.extend(before.keys().map(|&key| (key, Fate::Removed)));
    for (key @ (_, subject), frequency) in after {
        let fate = match (subject, before.get(&key)) {
            (Subject::Check(_), None) => Fate::Added,
            (Subject::Allocation(_), Some(&at_first)) if frequency < at_first / 2.0 => Fate::Deferred,
            _ => Fate::Stays,
        };
        fates.insert(key, fate);
    }
    fates.extend(unguarded.branches.iter().map(|&(origin, reason)| ((origin, Subject::Check(reason)), Fate::Stays)));

    let mut fates = Vec::from_iter(fates);
    fates.sort_by_key(|&((Origin { scope, bci }, subject), _)| match subject {
        Subject::Check(reason) => (scope.0, bci, reason as u32),
        Subject::Allocation(class) => (scope.0, bci, class.0),
    });
    let mut seen = HashSet::default();
    fates
        .into_iter()
        .map(|((Origin { scope, bci }, subject), fate)| Cost { method: graph[scope].method, bci, subject, fate })
        .filter(|&cost| seen.insert(cost))
        .collect()
}
