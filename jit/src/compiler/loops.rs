//! Loop headers, back edges, and the way into a loop from the interpreter.
//!
//! A header fixes its state before any back edge is seen, so it may assume only what the loop cannot change.

use rvm_abi::calls::{Helper, Poll};
use rvm_abi::layout::SafepointKind;
use rvm_classfile::{Kind, Outline};

use super::Compilation;
use super::cold::Cold;
use super::loop_plan::Loop;
use super::model::{Locals, Model, State};
use super::plan::Block;
use super::value::{Facts, Location, Value};
use super::values::is_float;
use crate::masm::{CODE_ALIGNMENT, Label, MacroAssembler, Reg};
use crate::profile::Event;
use crate::stubs::past_limit;

/// The registers of each kind that a loop leaves for its expressions.
const TEMPORARIES: u32 = 3;

#[derive(Clone, Copy)]
pub struct LoopHeader {
    bci: u16,
    start: Label,
    /// Calls the VM for a requested safepoint, then goes to `start`.
    poll: Label,
    state: State,
}

impl<M: MacroAssembler> Compilation<'_, M> {
    /// Begins the loop that `block` heads. If it is not `reachable`, only back edges and the interpreter lead here.
    pub fn open_loop(&mut self, join: usize, block: &Block, found: &Loop, reachable: bool) {
        if !reachable {
            self.model.clear();
            let outline = self.outline.get_or_insert_with(|| Outline::of(&self.host.body(self.scope.method)));
            let depth = outline.label(block.start).expect("a branch leads to the header").depth;
            self.model.top = self.scope.stack_base() + u32::from(depth);
        }
        self.make_room();
        let start = self.model.saved.len();
        let kept = self.choose_registers(block, found);
        let invariant = self.scope.locals(!found.varying);
        for row in 0..self.model.values().len() {
            let value = self.model.at(row);
            if kept.contains(value.slot()) {
                continue;
            }
            let facts = if invariant.contains(value.slot()) { value.facts() } else { Facts::NONE };
            let is_constant =
                matches!(value.location(), Location::Bits(_)) && self.is_same_on_every_edge(value, &self.joins[join]);
            let value = if is_constant { value } else { Value::new(value.slot(), value.kind(), Location::Memory) };
            self.model.saved.push(value.with_facts(facts));
        }
        let state = self.model.saved_since(start, self.joins[join].dead);
        self.conform(state);
        self.model.restore(state);

        if !found.has_inner_loop {
            self.masm.align(CODE_ALIGNMENT);
        }
        let header = LoopHeader { bci: block.start, start: self.masm.label(), poll: self.masm.label(), state };
        self.masm.bind(header.start);
        self.count(block.start, Event::Loop, 0);
        self.joins[join].header = Some(self.headers.len());
        self.defer(header.poll, Cold::Poll(self.headers.len()));
        self.headers.push(header);
        self.open_loops.push((found.end, kept));
        self.loop_locals = kept;
    }

    /// Forgets the loops that end before `bci`.
    pub fn leave_loops(&mut self, bci: u16) {
        while self.open_loops.pop_if(|(end, _)| *end <= bci).is_some() {
            self.loop_locals = self.open_loops.last().map_or(Locals::default(), |&(_, kept)| kept);
        }
    }

    /// Assigns registers to the loop's most used locals, pushes their values on `Model::saved`, and returns which
    /// locals those are. In a loop without calls, the outer loop's locals also keep their registers.
    fn choose_registers(&mut self, block: &Block, found: &Loop) -> Locals {
        let share = |bank: u64| match (found.has_calls, found.has_inner_loop) {
            (true, true) => 2,
            (true, false) => bank.count_ones() / 2,
            (false, _) => bank.count_ones() - TEMPORARIES,
        };
        let mut room = [share(M::GENERAL), share(M::FLOAT)];
        let start = self.model.saved.len();
        let mut kept = self.scope.locals(0);
        let mut taken = 0;
        let mut keep = |model: &mut Model, value: Value| {
            let room = &mut room[usize::from(is_float(value.kind()))];
            let bit = Locals::bit(value.slot());
            let is_int_constant = value.kind() == Kind::Int && matches!(value.location(), Location::Bits(_));
            let stays_immediate = is_int_constant && self.scope.plan.rewritten & bit == 0;
            let is_full = *room == 0 || kept.mask.count_ones() as usize == Model::SPARE;
            if is_full || kept.mask & bit != 0 || stays_immediate {
                return;
            }
            *room -= 1;
            kept.mask |= bit;
            taken |= value.registers();
            let varies = found.varying & bit != 0;
            let handler_reads = block.handler_live & bit != 0;
            let stored = handler_reads || (!varies && (value.is_stored() || found.has_calls));
            model.saved.push(value.with_stored(stored).with_facts(if varies { Facts::NONE } else { value.facts() }));
        };
        for &(index, kind) in &self.planner.loops.hot_locals[found.hot_locals.clone()] {
            let value = self.model.value(index.into(), kind);
            keep(self.model, value);
        }
        if !found.has_calls {
            for row in 0..self.model.values().len() {
                let value = self.model.at(row);
                if value.register().is_some() && self.loop_locals.contains(value.slot()) {
                    keep(self.model, value);
                }
            }
        }
        for value in self.model.saved[start..].iter_mut().filter(|value| value.register().is_none()) {
            let reg = Reg::all(Self::bank(value.kind()) & !taken).last().expect("a loop leaves registers over");
            taken |= reg.bit();
            *value = value.with_location(Location::Register(reg));
        }
        kept
    }

    /// Emits a back edge. Its one conditional branch is also the safepoint poll.
    pub fn close_loop(&mut self, header: usize) {
        let LoopHeader { bci, start, poll, state } = self.headers[header];
        self.conform(state);
        self.count_iteration(bci, poll);
        self.masm.branch(past_limit::<M>(M::FRAME).negated(), start);
        self.masm.jump(poll);
    }

    /// After a poll all values are in memory, as the interpreter has them, so the loop's entry shares the reload.
    pub fn poll_and_loop_entry(&mut self, header: usize) {
        let LoopHeader { start, state, .. } = self.headers[header];
        let reload = self.masm.label();
        self.model.restore(state);
        self.flush();
        self.record_position(SafepointKind::Before);
        let kind = if self.counters.is_some() { Poll::ProfiledLoop } else { Poll::Loop };
        self.masm.constant(M::SCRATCH, kind as i64);
        self.masm.call_stub(self.stubs.helper(Helper::Poll));
        self.masm.bind(reload);
        self.conform(state);
        self.masm.jump(start);

        self.output.loop_entries.push((self.bci, self.masm.offset() as u32));
        self.masm.save_return_address();
        self.masm.jump(reload);
    }
}
