//! Replacing a call by an intrinsic or by its target's bytecode.
//!
//! A virtual call is replaced behind a test of the receiver, and made on a slow path if that fails. Nothing is
//! assumed about classes that load later, so only redefining a callee invalidates the code.

use rvm_abi::layout::object::CLASS;
use rvm_abi::layout::{ClassHeader, FrameShape};
use rvm_classfile::Kind;

use super::calls::Signature;
use crate::compiler::Compilation;
use crate::compiler::callees::Callee;
use crate::compiler::cold::SlowAction;
use crate::compiler::joins::Join;
use crate::compiler::model::Locals;
use crate::compiler::scope::{Caller, Scope};
use crate::compiler::value::{Facts, SlotIndex, Value};
use crate::compiler::values::slots;
use crate::host::{Call, ClassId, Constant, MethodId, Table};
use crate::intrinsics::Intrinsic;
use crate::masm::Condition::NotEqual;
use crate::masm::Operand::Imm;
use crate::masm::Scalar::B32;
use crate::masm::Width::W32;
use crate::masm::{Address, MacroAssembler, Reg, Test};

/// Sizes of callee, in bytes of bytecode. One that is trivial is no larger inlined than called.
const TRIVIAL: usize = 8;
const SMALL: usize = 35;
const SMALL_IN_LOOP: usize = 70;
const FORCED: usize = 400;
/// Once a method has inlined this many bytes of bytecode, it inlines no more callees of the matching size.
const BUDGET: usize = 300;
const BUDGET_IN_LOOP: usize = 1000;
const FORCED_BUDGET: usize = 2400;
const TRIVIAL_BUDGET: usize = 4800;
const MAX_DEPTH: u8 = 12;
const MAX_PARAMETER_SLOTS: SlotIndex = 16;
/// Room above the innermost frame for the arguments of any call, with an appendix.
const ARGUMENT_SLOTS: SlotIndex = 257;

#[derive(Clone, Copy)]
enum Expansion<'a> {
    Intrinsic(Intrinsic),
    Body(Scope<'a>),
}

/// The test that a receiver selects the expanded method.
#[derive(Clone, Copy)]
enum Guard {
    Class(ClassId),
    /// For a method that several receivers inherit.
    Vtable {
        index: u32,
        target: MethodId,
    },
}

impl<'a, M: MacroAssembler> Compilation<'a, M> {
    /// Compiles the call without making it, if that is worthwhile.
    pub fn expand(&mut self, call: &Call, signature: Signature) -> bool {
        if self.cold {
            return false;
        }
        let (receivers, megamorphic, one_target, table) = match *call {
            Call::Direct { target, appendix } => return self.expand_direct(target, appendix, signature),
            Call::Checked { target, .. } => return self.expand_direct(target, None, signature),
            Call::Cached { ref receivers, megamorphic, one_target, table, .. } => {
                (&receivers[..], megamorphic, one_target, table)
            }
            Call::Linked(_) | Call::Selected => return false,
        };
        let known = self.model.facts(signature.first).class();
        if let Some(&(_, target)) = receivers.iter().find(|(class, _)| Some(*class) == known) {
            return self.expand_direct(target, None, signature);
        }
        let by_class = |(class, target)| (Guard::Class(class), target);
        match (receivers, table) {
            (&[(_, target), ..], Table::Virtual { index }) if one_target && (megamorphic || receivers.len() > 1) => {
                self.expand_guarded([(Guard::Vtable { index, target }, target)], signature)
            }
            _ if megamorphic => false,
            (&[only], _) => self.expand_guarded([by_class(only)], signature),
            (&[first, second], _) => self.expand_guarded([by_class(first), by_class(second)], signature),
            _ => false,
        }
    }

    fn expand_direct(&mut self, target: MethodId, appendix: Option<Constant>, signature: Signature) -> bool {
        let Some(expansion) = self.expansion(target, signature) else { return false };
        self.output.inlined.push(target);
        self.emit_expansion(expansion, appendix, signature);
        true
    }

    fn expand_guarded<const N: usize>(&mut self, cases: [(Guard, MethodId); N], signature: Signature) -> bool {
        let expansions = cases.map(|(guard, target)| Some((guard, self.expansion(target, signature)?)));
        if expansions.iter().any(Option::is_none) {
            return false;
        }
        self.output.inlined.extend(cases.map(|(_, target)| target));
        let receiver = self.fetch(signature.first, Kind::Reference);
        let otherwise = self.slow_path();
        let exit = self.joins.len();
        self.joins.push(Join { shared: true, unchanged_below: signature.first, after_call: true, ..Join::default() });
        for (index, (guard, expansion)) in expansions.into_iter().flatten().enumerate() {
            let is_last = index == N - 1;
            let failed = if is_last { otherwise.entry } else { self.masm.label() };
            let test = self.guard_failure(guard, receiver);
            self.masm.branch(test, failed);
            if let Guard::Class(class) = guard {
                self.model.set_facts(signature.first, Facts::instance_of(class));
            }
            self.emit_expansion(expansion, None, signature);
            if !is_last {
                if self.reachable {
                    self.jump_to(exit);
                }
                self.reachable = true;
                self.masm.bind(failed);
                self.model.restore(otherwise.before);
            }
        }
        self.reachable = self.arrive(exit, self.reachable);
        self.weaken_for_slow_path(otherwise.before, signature);
        self.rejoin(otherwise, SlowAction::Call);
        true
    }

    fn guard_failure(&mut self, guard: Guard, receiver: Reg) -> Test {
        let (address, expected) = match guard {
            Guard::Class(class) => (Address::field(receiver, CLASS), class.0),
            Guard::Vtable { index, target } => {
                self.masm.load(B32, M::SCRATCH, Address::field(receiver, CLASS));
                (Address::Offset(M::SCRATCH, ClassHeader::vtable_offset(index)), target.0)
            }
        };
        Test::Memory(NotEqual, W32, address, Imm(expected.into()))
    }

    fn expansion(&mut self, target: MethodId, signature: Signature) -> Option<Expansion<'a>> {
        let (info, size, is_forced, plan) = match self.callees.get(self.host, target, self.masm)? {
            Callee::Intrinsic(intrinsic) => return Some(Expansion::Intrinsic(*intrinsic)),
            Callee::Method { info, bytecode_len, is_forced, plan } => {
                (info, usize::from(*bytecode_len), is_forced, plan)
            }
        };
        let is_forced = || *is_forced.get_or_init(|| self.host.forces_inlining(target));
        if info.synchronized
            || self.counters.is_some()
            || self.host.is_debuggable()
            || self.model.top - signature.first > MAX_PARAMETER_SLOTS
            || !self.has_room_for(target, size, is_forced)
        {
            return None;
        }
        let keeping = || info.keeps_dead_references.then(|| self.host.body(target));
        let plan = plan.get_or_init(|| self.planner.plan_if_simple(&self.host.code(target), keeping()));
        let mut scope = Scope::new(target, info, plan.as_ref()?);
        let end = (self.scope.end() + ARGUMENT_SLOTS) as i32 * FrameShape::SLOT + scope.shape.size();
        if end - self.frame_size > FrameShape::HEADROOM as i32 || scope.shape.max_locals > Locals::TRACKED {
            return None;
        }
        scope.caller = Some(Caller { scope: self.scope.index, bci: self.bci, result: signature.first });
        scope.base = self.scope.end();
        scope.depth = self.scope.depth + 1;
        Some(Expansion::Body(scope))
    }

    fn has_room_for(&self, target: MethodId, size: usize, is_forced: impl Fn() -> bool) -> bool {
        let spent = self.output.bytecode_bytes as usize - self.scopes[0].plan.bytecode.len();
        if self.scope.depth >= MAX_DEPTH || spent > TRIVIAL_BUDGET {
            return false;
        }
        let (small, budget) =
            if self.open_loops.is_empty() { (SMALL, BUDGET) } else { (SMALL_IN_LOOP, BUDGET_IN_LOOP) };
        let small_at_depth = small - small * usize::from(self.scope.depth) / usize::from(MAX_DEPTH);
        let limit = if spent < budget { small_at_depth.max(TRIVIAL) } else { TRIVIAL };
        let fits = size <= limit || (size <= FORCED && spent < FORCED_BUDGET && is_forced());
        // A recursive method is inlined into itself only once.
        let callers =
            std::iter::successors(Some(&self.scope), |scope| Some(&self.scopes[scope.caller?.scope as usize]));
        fits && callers.filter(|scope| scope.method == target).count() <= 1
    }

    fn emit_expansion(&mut self, expansion: Expansion<'a>, appendix: Option<Constant>, signature: Signature) {
        match expansion {
            Expansion::Intrinsic(intrinsic) => self.intrinsic(intrinsic, signature),
            Expansion::Body(scope) => self.inline(scope, appendix, signature),
        }
        self.reserved = 0;
    }

    fn inline(&mut self, callee: Scope<'a>, appendix: Option<Constant>, signature: Signature) {
        let (site, block, next_bci) = (self.site(), self.block, self.next_bci);
        let earlier = self.resumptions.len();
        self.note_inlining(callee.method);
        self.reserved = 0;
        self.bind_parameters(&callee, appendix, signature.first);
        self.translate_callee(callee);
        self.go_to_site(site);
        self.block = block;
        self.next_bci = next_bci;
        self.reserved = 0;

        for index in earlier..self.resumptions.len() {
            self.weaken_for_slow_path(self.resumptions[index].before, signature);
        }
        for index in earlier..self.resumptions.len() {
            self.rejoin(self.resumptions[index], SlowAction::Resume);
        }
        self.resumptions.truncate(earlier);
    }

    /// Hands the live arguments to the callee's locals. The last goes first, so aliases stay above what they name.
    fn bind_parameters(&mut self, callee: &Scope, appendix: Option<Constant>, first: SlotIndex) {
        let (live, count) = (callee.plan.blocks[0].live, self.model.top - first);
        for index in (0..count).rev() {
            if live & Locals::bit(index) == 0 {
                self.release(first + index);
                continue;
            }
            // Reading the descriptor is slow, and the model nearly always lists the argument.
            let listed = self.model.get(first + index).map(Value::kind);
            if let Some(kind) = listed.or_else(|| self.declared_kind(callee.method, index)) {
                self.transfer(callee.base + index, first + index, kind);
            }
        }
        if let Some(appendix) = appendix
            && live & Locals::bit(count) != 0
        {
            self.model.set(Self::constant_value(Kind::Reference, appendix).with_slot(callee.base + count));
        }
    }

    /// The kind of the argument that starts at local `index`. `None` for the second half of one.
    fn declared_kind(&self, method: MethodId, index: SlotIndex) -> Option<Kind> {
        let mut start = 0;
        for kind in self.host.body(method).arguments() {
            if start == index {
                return Some(kind);
            }
            start += slots(kind);
        }
        None
    }

    pub fn return_from_inlined(&mut self, caller: Caller, kind: Option<Kind>) {
        if let Some(kind) = kind {
            self.transfer(caller.result, self.top(kind), kind);
        }
        self.model.truncate(caller.result + kind.map_or(0, slots));
        self.go_to(self.scope.plan.blocks.len());
    }
}
