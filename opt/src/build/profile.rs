//! Reading a method's counters and failures.

use std::cell::OnceCell;
use std::sync::Arc;

use rvm_abi::sites::Reason;
use rvm_classfile::Instruction;
use rvm_jit::host::{Allocation, ClassId, Constant, MethodId};
use rvm_jit::profile::{self, Event};

use super::plan::Plan;
use crate::host::{Experience, Host};

/// With fewer counts than this, a site says too little to leave anything out.
const ENOUGH: u32 = 16;
const UNKNOWN_TRIPS: f32 = 4.0;
const MOST_TRIPS: f32 = 500.0;

pub struct Profile {
    pub plan: Arc<Plan>,
    experience: Experience,
    used_size: OnceCell<usize>,
}

/// The classes that a site has seen.
#[derive(Default)]
pub struct Classes {
    /// The commonest first.
    pub seen: Vec<(ClassId, u32)>,
    /// Objects of further classes.
    pub others: u32,
    pub nulls: u32,
}

impl Classes {
    pub fn objects(&self) -> u32 {
        self.seen.iter().fold(self.others, |sum, &(_, count)| sum.saturating_add(count))
    }

    pub fn is_mature(&self) -> bool {
        self.objects() >= ENOUGH
    }

    pub fn only_class(&self) -> Option<ClassId> {
        let &[(class, _)] = &self.seen[..] else { return None };
        (self.others == 0 && self.is_mature()).then_some(class)
    }
}

impl Profile {
    pub fn new(plan: Arc<Plan>, experience: Experience) -> Self {
        Self { plan, experience, used_size: OnceCell::new() }
    }

    /// The counters from the first of a site onwards.
    fn counts(&self, bci: u16, event: Event) -> Option<&[u32]> {
        self.experience.counts.get(self.plan.counters.find(bci, event)?..).filter(|counts| !counts.is_empty())
    }

    pub fn has_failed(&self, bci: u16, reason: Reason) -> bool {
        self.experience.failures.iter().any(|&(at, reasons)| at == bci && reasons & reason.bit() != 0)
    }

    /// Whether an instruction has run and is still unresolved, as when it fails to link or its class is being initialised.
    pub fn cannot_be_compiled(&self, host: &dyn Host, method: MethodId) -> bool {
        let mut failed =
            self.experience.failures.iter().filter(|&&(_, reasons)| reasons & Reason::Unresolved.bit() != 0);
        failed.any(|&(bci, _)| match Instruction::decode(host.code(method).bytecode, bci).0 {
            field @ (Instruction::GetField(_)
            | Instruction::PutField(_)
            | Instruction::GetStatic(_)
            | Instruction::PutStatic(_)) => host.field(method, &field).is_none(),
            new @ (Instruction::New(_) | Instruction::NewArray(_) | Instruction::NewReferenceArray(_)) => {
                host.allocation(method, &new).is_none_or(|allocation| matches!(allocation, Allocation::Slow))
            }
            Instruction::CheckCast(index) | Instruction::InstanceOf(index) | Instruction::NewMultiArray(index, _) => {
                host.type_test(method, index).is_none()
            }
            Instruction::Ldc(index) | Instruction::Ldc2(index) => host.constant(method, index).is_none(),
            _ => false,
        })
    }

    /// The share of each of a branch's or switch's `ways`. Zero is for one that may be left out.
    pub fn shares(&self, bci: u16, event: Event, ways: usize) -> impl Iterator<Item = f32> {
        let counts = self.counts(bci, event).map(|counts| &counts[..ways]);
        let total: f32 = counts.unwrap_or_default().iter().map(|&count| count as f32).sum();
        let floor = if total < ENOUGH as f32 || self.has_failed(bci, Reason::UntakenBranch) { 0.5 } else { 0.0 };
        (0..ways)
            .map(move |way| (counts.map_or(0.0, |counts| counts[way] as f32) + floor) / (total + floor * ways as f32))
    }

    /// How often the header runs each time that the loop is entered.
    pub fn trips(&self, header: u16) -> f32 {
        match self.counts(header, Event::Loop) {
            Some(&[reached, repeated, ..]) if reached > 0 => {
                (reached as f32 / reached.saturating_sub(repeated).max(1) as f32).min(MOST_TRIPS)
            }
            _ => UNKNOWN_TRIPS,
        }
    }

    pub fn is_handler_used(&self, handler: u16) -> bool {
        self.counts(handler, Event::Handler).is_some_and(|counts| counts[0] > 0)
            || self.has_failed(handler, Reason::UntakenBranch)
    }

    pub fn classes(&self, bci: u16) -> Classes {
        let Some(counts) = self.counts(bci, Event::Classes) else { return Classes::default() };
        let rows = counts.chunks(2).take(profile::CLASS_ROWS).filter(|row| row[0] != 0 && row[1] != 0);
        let mut seen: Vec<(ClassId, u32)> = rows.map(|row| (ClassId(row[0]), row[1])).collect();
        seen.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        Classes { seen, others: counts[profile::OTHER_CLASSES], nulls: counts[profile::NULLS] }
    }

    /// The bytes of bytecode that inlining would translate: not those of untaken branches or disabled assertions.
    pub fn used_size(&self, host: &dyn Host, method: MethodId) -> usize {
        *self.used_size.get_or_init(|| {
            let (graph, bytecode) = (&self.plan.graph, host.code(method).bytecode);
            let mut seen = vec![false; graph.blocks().len()];
            let (mut size, mut pending) = (0, vec![0]);
            while let Some(index) = pending.pop() {
                if std::mem::replace(&mut seen[index], true) {
                    continue;
                }
                let block = graph.blocks()[index];
                let (mut bci, mut previous, mut last) = (block.start, Instruction::Nop, (0, Instruction::Nop));
                while bci < block.end {
                    let (instruction, next) = Instruction::decode(bytecode, bci);
                    (previous, last, bci) = (last.1, (bci, instruction), next);
                }
                size += usize::from(block.end - block.start);
                let flag = || host.field(method, &previous)?.constant;
                match (previous, last) {
                    (Instruction::GetStatic(_), (_, Instruction::If(relation, target))) if flag().is_some() => {
                        let value = if let Some(Constant::Bits(bits)) = flag() { bits as i32 } else { 0 };
                        let is_taken = rvm_jit::masm::Condition::from(relation).holds(value.into(), 0);
                        pending.push(graph.block_at(if is_taken { target } else { block.end }));
                        size -= usize::from(block.end - last.0) * 2;
                    }
                    (_, (bci, _)) if self.counts(bci, Event::Branch).is_some() => {
                        let ways = graph.successors(index).zip(self.shares(bci, Event::Branch, 2));
                        pending.extend(ways.filter(|&(_, share)| share > 0.0).map(|(successor, _)| successor));
                    }
                    _ => pending.extend(graph.successors(index)),
                }
            }
            size
        })
    }
}
