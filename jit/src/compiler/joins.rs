//! Making the paths that meet at a label agree on where values are.
//!
//! The first edge to a label decides its state. Later edges drop facts and registers from that state where that
//! needs no code on the earlier ones, and move their values to match the rest. A label with only one edge keeps
//! that edge's state unchanged.

use super::Compilation;
use super::cold::Cold;
use super::model::{Locals, State};
use super::value::{Facts, Location, SlotIndex, Value};
use super::values::slots;
use crate::bit_set::BitSet;
use crate::masm::{Label, MacroAssembler, Reg, Width};
use crate::templates::calls::Signature;

/// The start of a block, or the point to which an inlined method returns.
#[derive(Clone, Copy, Default)]
pub struct Join {
    /// Where forward edges go, and the state that they bring. Set by the first of them.
    pub entry: Option<(Label, State)>,
    /// Once a loop header has been compiled, the index of its [`LoopHeader`](super::loops::LoopHeader).
    pub header: Option<usize>,
    /// Whether more than one edge may lead here.
    pub shared: bool,
    pub dead: Locals,
    /// Slots below this hold the same value on every edge.
    pub unchanged_below: SlotIndex,
    /// The edges bring the result of a call, in the slot `unchanged_below`.
    pub after_call: bool,
}

struct Differences {
    /// The values of the model that a state expects to find in memory, and would not.
    stores: BitSet,
    /// The values of the state that it expects to find in a register, and would not.
    loads: BitSet,
}

impl<M: MacroAssembler> Compilation<'_, M> {
    /// Whether this lazy value is the same on every edge to `join`, so that it may stay lazy there.
    pub fn is_same_on_every_edge(&self, value: Value, join: &Join) -> bool {
        if value.slot() < join.unchanged_below {
            return true;
        }
        if join.after_call {
            return false;
        }
        let assigned_once = self.scope.locals(!self.scope.plan.rewritten);
        if !assigned_once.contains(value.slot()) {
            return false;
        }
        let Location::Alias(root) = value.location() else { return true };
        let unwritten = self.scope.locals(!self.scope.plan.written);
        root < self.scope.base || (unwritten.contains(root) && !join.dead.contains(root))
    }

    /// Before the first edge to a shared join, gives a register or memory to each lazy value that may differ on
    /// another edge. This emits code, so it must come before the branch's test.
    pub fn prepare_edge(&mut self, join: usize) {
        let join = self.joins[join];
        if !join.shared || join.entry.is_some() || join.header.is_some() {
            return;
        }
        let is_candidate = |value: Value| {
            value.is_lazy()
                & !value.is_stored()
                & !join.dead.contains(value.slot())
                & (value.slot() >= join.unchanged_below)
        };
        for row in self.model.rows_where(is_candidate) {
            let value = self.model.at(row);
            if !self.is_same_on_every_edge(value, &join) {
                match self.free_register(value.kind()) {
                    Some(_) => self.materialize(value),
                    None => self.store_at(row),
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
        let entry = (self.masm.label(), state);
        self.joins[index].entry = Some(entry);
        entry
    }

    fn save_shared(&mut self, join: &Join) -> State {
        let start = self.model.saved.len();
        for row in self.model.rows_where(|value| !join.dead.contains(value.slot())) {
            let value = self.model.at(row);
            let varies = value.is_lazy() && !self.is_same_on_every_edge(value, join);
            self.model.saved.push(if varies { value.with_location(Location::Memory) } else { value });
        }
        self.model.saved_since(start, join.dead)
    }

    /// Drops from `state` the facts and stored copies that the current edge lacks. A value that the state has stored
    /// and this edge has only in memory also loses its register, unless the current loop keeps it in one.
    fn weaken(&mut self, state: State) {
        for index in state.range() {
            let wanted = self.model.saved[index];
            let actual = self.model.value(wanted.slot(), wanted.kind());
            let is_in_both_slots = wanted.is_stored() & actual.is_in_memory() & !wanted.is_lazy();
            let leaves_register = is_in_both_slots & !self.loop_locals.contains(wanted.slot());
            let stored = wanted.is_stored() & (is_in_both_slots | wanted.is_in_memory() | actual.is_stored());
            let wanted = wanted.with_facts(wanted.facts().meet(actual.facts())).with_stored(stored);
            self.model.saved[index] = if leaves_register { wanted.with_location(Location::Memory) } else { wanted };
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

    /// What must be done for the values to be where `state` has them.
    fn differences(&self, state: State) -> Differences {
        let mut stores = self.model.rows_where(|value| !value.is_stored() & !state.dead.contains(value.slot()));
        let mut loads = BitSet::EMPTY;
        for (index, &wanted) in self.model.saved[state.range()].iter().enumerate() {
            if wanted.is_in_memory() {
                continue;
            }
            let row = self.model.row_of(wanted.slot());
            if let Some(row) = row
                && !wanted.is_stored()
            {
                stores.remove(row);
            }
            if let Some(reg) = wanted.register()
                && row.is_none_or(|row| self.model.source(self.model.at(row)).register() != Some(reg))
            {
                loads.insert(index);
            }
        }
        Differences { stores, loads }
    }

    fn conforms(&self, state: State) -> bool {
        let Differences { stores, loads } = self.differences(state);
        stores.is_empty() && loads.is_empty()
    }

    /// Moves values to where `state` has them, without changing the model. Each value that is lazy in
    /// `state` must be the same constant or alias here.
    pub fn conform(&mut self, state: State) {
        let Differences { stores, loads } = self.differences(state);
        for row in stores {
            let value = self.model.at(row);
            self.write(self.slot_address(value.slot()), value);
        }
        if loads.is_empty() {
            return;
        }
        // Copies between registers come first, because the other loads may overwrite their sources.
        let mut sources = [M::SCRATCH; Reg::COUNT];
        let mut pending = 0;
        let mut rest = loads;
        if self.model.occupied() != 0 {
            for index in loads {
                let (dst, source) = self.move_for(state, index);
                if let Some(src) = source.register() {
                    sources[usize::from(dst.0)] = src;
                    pending |= dst.bit();
                    rest.remove(index);
                }
            }
        }
        self.copy_in_parallel(pending, &mut sources);
        for index in rest {
            let (dst, source) = self.move_for(state, index);
            self.load_into(dst, source);
        }
    }

    /// The register in which `state` has one of its values, and where that is now.
    #[inline(always)]
    fn move_for(&self, state: State, index: usize) -> (Reg, Value) {
        let wanted = self.model.saved[state.range().start + index];
        let dst = wanted.register().expect("only registers are loaded");
        (dst, self.model.source(self.model.value(wanted.slot(), wanted.kind())))
    }

    /// Sets each of the `pending` registers to what its source held at the start.
    fn copy_in_parallel(&mut self, mut pending: u64, sources: &mut [Reg; Reg::COUNT]) {
        while let Some(first) = Reg::all(pending).next() {
            let needed = Reg::all(pending).fold(0, |needed, dst| needed | sources[usize::from(dst.0)].bit());
            if pending & !needed == 0 {
                // Every pending register is also a source, so break the cycle through `SCRATCH`.
                self.masm.copy(Width::W64, M::SCRATCH, first);
                for source in sources.iter_mut() {
                    if *source == first {
                        *source = M::SCRATCH;
                    }
                }
            }
            for dst in Reg::all(pending & !needed) {
                self.masm.copy(Width::W64, dst, sources[usize::from(dst.0)]);
                pending &= !dst.bit();
            }
        }
    }

    /// Makes the state after an inlined call valid for a slow path that rejoins it: drops the facts that the slow
    /// path lacks, and assumes nothing about the result.
    pub fn weaken_for_slow_path(&mut self, before: State, Signature { first, result }: Signature) {
        if !self.reachable {
            self.reachable = true;
            self.model.clear();
            self.model.top = first + result.map_or(0, slots);
        }
        self.model.weaken_facts(before);
        if let Some(value) = self.model.get(first) {
            let value = value.with_facts(Facts::NONE);
            if value.is_lazy() { self.materialize(value) } else { self.model.set(value) }
        }
    }
}
