//! Making the paths that meet at a label agree on where values are.
//!
//! The first edge to a label decides its state. Later edges weaken that state where doing so needs no code
//! on the earlier ones, and move their values to match the rest. A label with one edge inherits everything.

use super::Compilation;
use super::cold::Cold;
use super::model::{Facts, Locals, Place, Slot, State, Value};
use super::values::slots;
use crate::masm::{Label, MacroAssembler, Reg, Width};
use crate::templates::calls::Signature;

/// The start of a block, or the point to which an inlined method returns.
#[derive(Clone, Copy, Default)]
pub struct Join {
    /// Where forward edges go, and the state that they bring. Set by the first of them.
    pub entry: Option<(Label, State)>,
    /// Once a loop header has been compiled, the index of its [`Header`](super::loops::Header).
    pub header: Option<usize>,
    /// Whether more than one edge may lead here.
    pub shared: bool,
    pub dead: Locals,
    /// Slots below this hold the same value on every edge.
    pub settled_below: Slot,
    /// The edges bring the result of a call, in the slot `settled_below`.
    pub after_call: bool,
}

impl<M: MacroAssembler> Compilation<'_, M> {
    /// Whether every edge to `join` must agree with this lazy value, so that it may stay lazy there.
    pub fn is_settled(&self, value: &Value, join: &Join) -> bool {
        if value.slot < join.settled_below {
            return true;
        }
        if join.after_call {
            return false;
        }
        let unwritten = self.scope.locals(!self.scope.plan.written);
        self.scope.locals(!self.scope.plan.rewritten).contains(value.slot)
            && match value.place {
                Place::Alias(root) => root < self.scope.base || unwritten.contains(root) && !join.dead.contains(root),
                _ => true,
            }
    }

    /// Emits what must come before an edge to `join`, and so before the test that chooses it.
    pub fn prepare_edge(&mut self, join: usize) {
        let join = self.joins[join];
        if !join.shared || join.entry.is_some() || join.header.is_some() {
            return;
        }
        for position in 0..self.model.values().len() {
            let value = self.model.values()[position];
            if value.place.is_lazy()
                && !value.stored
                && !join.dead.contains(value.slot)
                && !self.is_settled(&value, &join)
            {
                match self.free_register(value.kind) {
                    Some(_) => self.materialize(value),
                    None => self.store_at(position),
                }
            }
        }
    }

    /// Records a prepared forward edge. Returns the join's label and state.
    fn add_edge(&mut self, index: usize) -> (Label, State) {
        let join = self.joins[index];
        if let Some(entry) = join.entry {
            self.weaken(entry.1);
            return entry;
        }
        let state = if join.shared { self.save_shared(&join) } else { self.model.save() };
        *self.joins[index].entry.insert((self.masm.label(), state))
    }

    fn save_shared(&mut self, join: &Join) -> State {
        let start = self.model.saved.len();
        for position in 0..self.model.values().len() {
            let mut value = self.model.values()[position];
            if !join.dead.contains(value.slot) {
                if value.place.is_lazy() && !self.is_settled(&value, join) {
                    value.place = Place::Memory;
                }
                self.model.saved.push(value);
            }
        }
        self.model.saved_since(start, join.dead)
    }

    fn weaken(&mut self, state: State) {
        for index in state.range() {
            let mut wanted = self.model.saved[index];
            let actual = self.model.value(wanted.slot, wanted.kind);
            wanted.facts = wanted.facts.meet(actual.facts);
            if wanted.stored && actual.place == Place::Memory && !wanted.place.is_lazy() {
                if !self.loop_locals.contains(wanted.slot) {
                    wanted.place = Place::Memory;
                }
            } else if wanted.place != Place::Memory {
                wanted.stored &= actual.stored;
            }
            self.model.saved[index] = wanted;
        }
    }

    /// Where a conditional branch to a prepared join should go.
    pub fn edge_label(&mut self, join: usize) -> Label {
        if self.joins[join].header.is_none() {
            let first = self.joins[join].entry.is_none();
            let (label, state) = self.add_edge(join);
            if first || self.conforms(state) {
                return label;
            }
        }
        let (entry, state) = (self.masm.label(), self.model.save());
        self.defer(entry, Cold::Edge { state, join });
        entry
    }

    /// Ends the current path with a jump to `join`.
    pub fn jump_to(&mut self, join: usize) {
        if self.joins[join].header.is_none() {
            self.prepare_edge(join);
            self.add_edge(join);
        }
        self.complete_edge(join);
    }

    /// Emits the moves and the jump of an edge that `join` already knows about.
    pub fn complete_edge(&mut self, join: usize) {
        if let Some(header) = self.joins[join].header {
            return self.close_loop(header);
        }
        let (label, state) = self.joins[join].entry.expect("the edge has been added");
        self.conform(state);
        self.masm.jump(label);
    }

    /// Continues at `join`, falling into it if `falling`. Tells whether anything leads there.
    pub fn arrive(&mut self, join: usize, falling: bool) -> bool {
        let Some((label, state)) = self.joins[join].entry else { return falling };
        if falling {
            self.weaken(state);
            self.conform(state);
        }
        self.masm.bind(label);
        self.model.restore(state);
        true
    }

    /// The positions in the model of the values that `state` expects to find in memory, and would not.
    fn missing_stores(&self, state: State) -> u128 {
        let mut missing = 0;
        for (position, value) in self.model.values().iter().enumerate() {
            missing |= u128::from(!value.stored && !state.dead.contains(value.slot)) << position;
        }
        for wanted in self.model.saved[state.range()].iter().filter(|wanted| !wanted.stored) {
            missing &= self.model.position(wanted.slot).map_or(!0, |position| !(1 << position));
        }
        missing
    }

    /// The register that `wanted` must be brought to, unless it is there, and where it is now.
    fn missing_load(&self, wanted: &Value) -> Option<(Reg, Value)> {
        let Place::Register(reg) = wanted.place else { return None };
        Some((reg, self.source(wanted.slot, wanted.kind))).filter(|(_, source)| source.place != wanted.place)
    }

    fn conforms(&self, state: State) -> bool {
        self.missing_stores(state) == 0
            && self.model.saved[state.range()].iter().all(|wanted| self.missing_load(wanted).is_none())
    }

    /// Moves values to where `state` has them, without changing the model. What `state` has as lazy must be
    /// true here already.
    pub fn conform(&mut self, state: State) {
        let mut missing = self.missing_stores(state);
        while missing != 0 {
            let value = self.model.values()[missing.trailing_zeros() as usize];
            self.write(self.slot_address(value.slot), value);
            missing &= missing - 1;
        }

        let (mut sources, mut pending, mut loads) = ([M::SCRATCH; Reg::COUNT], 0, false);
        for wanted in &self.model.saved[state.range()] {
            match self.missing_load(wanted) {
                Some((dst, Value { place: Place::Register(src), .. })) => {
                    sources[usize::from(dst.0)] = src;
                    pending |= dst.bit();
                }
                other => loads |= other.is_some(),
            }
        }
        self.copy_in_parallel(pending, &mut sources);
        for index in state.range().filter(|_| loads) {
            if let Some((dst, source)) = self.missing_load(&self.model.saved[index])
                && !matches!(source.place, Place::Register(_))
            {
                self.load_into(dst, source);
            }
        }
    }

    /// Sets each of the `pending` registers to what its source held at the start.
    fn copy_in_parallel(&mut self, mut pending: u64, sources: &mut [Reg; Reg::COUNT]) {
        while let Some(first) = Reg::all(pending).next() {
            let needed = Reg::all(pending).fold(0, |needed, dst| needed | sources[usize::from(dst.0)].bit());
            if pending & !needed == 0 {
                self.masm.copy(Width::W64, M::SCRATCH, first);
                sources.iter_mut().filter(|source| **source == first).for_each(|source| *source = M::SCRATCH);
            }
            for dst in Reg::all(pending & !needed) {
                self.masm.copy(Width::W64, dst, sources[usize::from(dst.0)]);
                pending &= !dst.bit();
            }
        }
    }

    /// Readies the point after a call for a detour that will rejoin it, bringing any result at all.
    pub fn admit_detour(&mut self, before: State, Signature { first, result }: Signature) {
        if !std::mem::replace(&mut self.reachable, true) {
            self.model.clear();
            self.model.top = first + result.map_or(0, slots);
        }
        self.model.weaken_facts(before);
        if let Some(value) = self.model.get(first) {
            let value = Value { facts: Facts::NONE, ..value };
            if value.place.is_lazy() { self.materialize(value) } else { self.model.set(value) }
        }
    }
}
