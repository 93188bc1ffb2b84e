//! Virtual and interface calls. What the caller knows comes first, then the class hierarchy, and then the profile.

use rvm_abi::layout::ClassHeader;
use rvm_abi::sites::Reason;
use rvm_classfile::Kind;
use rvm_jit::host::{ClassId, MethodId, Table, TypeTest};
use rvm_jit::masm::Condition;

use super::Parser;
use super::calls::{CallSite, Returns};
use super::profile::Classes;
use crate::host::VirtualCall;
use crate::ir::{Op, Target, Value};

/// A class gets a test of its own if it has this share of the receivers and its method will be inlined,
const INLINED_SHARE: f32 = 0.04;
/// or if it has this share of those that are left.
const DIRECT_SHARE: f32 = 0.7;

impl Parser<'_, '_> {
    /// The method that every receiver here selects, without a test.
    pub fn only_target(&mut self, call: &VirtualCall, receiver: Value) -> Option<MethodId> {
        let stamp = self.ir.stamp(receiver);
        if let Some(class) = stamp.exact_class() {
            return self.host.select(call, class);
        }
        let Table::Virtual { .. } = call.table else { return None };
        let below = stamp
            .class
            .filter(|&class| !self.host.class(class).is_interface)
            .and_then(|class| self.host.select(call, class));
        below.into_iter().chain([call.resolved]).find(|&target| self.host.assume_not_overridden(target))
    }

    /// `cached` is what the site's inline cache holds.
    pub fn call_virtual(
        &mut self,
        call: &VirtualCall,
        cached: &[(ClassId, MethodId)],
        site: &CallSite<'_>,
        returns: &mut Returns,
    ) {
        let receiver = site.arguments[0];
        if let Some(target) = self.only_target(call, receiver) {
            return self.call_direct(target, site, returns);
        }
        if let Some(class) = self.ir.graph[self.hinted(receiver)].stamp.exact_class()
            && !self.has_failed(Reason::Replaced)
        {
            self.guess_exactly(receiver, class, Reason::Replaced);
            if let Some(target) = self.only_target(call, receiver) {
                return self.call_direct(target, site, returns);
            }
        }
        let mut classes = self.profile.classes(self.bci);
        if let (&[(class, _)], 0) = (cached, classes.objects()) {
            classes.seen.push((class, 1));
        }
        let is_complete = classes.others == 0 && classes.is_mature() && !self.has_failed(Reason::UnseenClass);
        let known = self.ir.stamp(receiver).class;
        classes.seen.retain(|&(class, _)| known.is_none_or(|known| self.host.is_subtype(class, known)));
        self.test_receivers(call, &classes, is_complete, site, returns);
        if self.is_reachable {
            self.call(Target::Table(call.table), site, returns);
        }
    }

    /// Calls the usual targets directly, and carries on with the other receivers, if there may be any.
    fn test_receivers(
        &mut self,
        call: &VirtualCall,
        classes: &Classes,
        is_complete: bool,
        site: &CallSite<'_>,
        returns: &mut Returns,
    ) {
        let (receiver, bci, total) = (site.arguments[0], self.bci, classes.objects() as f32);
        let mut cases = Vec::new();
        for &(class, count) in &classes.seen {
            cases.extend(self.host.select(call, class).map(|target| (class, target, count as f32)));
        }
        if let (Table::Virtual { index }, &[(_, target, _), _, ..]) = (call.table, &cases[..])
            && cases.iter().all(|case| case.1 == target)
            && (cases.len() > 2 || !is_complete)
        {
            return self.test_target(index, target, site, returns);
        }
        let (mut left, mut is_exhaustive) = (total, is_complete && cases.len() == classes.seen.len());
        for (position, &(class, target, count)) in cases.iter().enumerate() {
            let frequency = self.ir.frequency() * count / left;
            let is_worth_a_test = count / left >= DIRECT_SHARE
                || (count / total >= INLINED_SHARE || cases.len() == 2) && self.would_expand(target, site, frequency);
            if !is_worth_a_test {
                is_exhaustive = false;
                continue;
            }
            let is_class = self.ir.is_instance(receiver, TypeTest::Exact(class), false);
            if is_exhaustive && position + 1 == cases.len() && self.ir.in_doubt(is_class.negated()).is_some() {
                self.guard(is_class, Reason::UnseenClass);
                return self.call_direct(target, site, returns);
            }
            let [matched, other] = self.split(is_class, (count / left).min(0.99));
            if let Some(edge) = matched {
                self.resume(edge);
                self.call_direct(target, site, returns);
            }
            let Some(edge) = other else { return };
            self.resume(edge);
            self.move_to(bci);
            left = (left - count).max(1.0);
        }
    }

    /// For a method that many classes inherit.
    fn test_target(&mut self, index: u32, target: MethodId, site: &CallSite<'_>, returns: &mut Returns) {
        if !self.would_expand(target, site, self.ir.frequency()) {
            return;
        }
        let (bci, class) = (self.bci, self.ir.class_of(site.arguments[0]));
        let selected = self.ir.add(Op::Metadata(ClassHeader::vtable_offset(index)), Kind::Int, &[class]);
        let is_target = self.ir.compare_with(selected, Condition::Equal, target.0.into());
        if !self.has_failed(Reason::UnseenClass) {
            self.guard(is_target, Reason::UnseenClass);
            return self.call_direct(target, site, returns);
        }
        let [matched, other] = self.split(is_target, 0.95);
        if let Some(edge) = matched {
            self.resume(edge);
            self.call_direct(target, site, returns);
        }
        if let Some(edge) = other {
            self.resume(edge);
            self.move_to(bci);
        }
    }
}
