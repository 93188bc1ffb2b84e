//! Choosing where the variables are at the start of a block, and moving them there on each edge into it.

use rvm_jit::masm::Reg;

use super::liveness::FAR;
use super::moves::Transfers;
use super::{Allocator, Location, State};
use crate::backend::program::Variable;

/// A call that runs in this share of a loop's iterations leaves no point in keeping anything across it.
const COMMON: f32 = 0.3;
/// Registers of each kind that a loop's header leaves free: of any variable, and of one that the loop does not use.
const SPARE: u32 = 2;
const SPARE_FOR_BYSTANDERS: u32 = 5;

impl Allocator<'_> {
    pub(super) fn enter(&mut self) {
        let (index, block) = (self.block, &self.program.blocks[self.block]);
        match block.predecessors[..] {
            [] => return,
            [from] => self.state.clone_from(self.exits[from].as_ref().expect("an earlier block")),
            [preheader, _] if block.loop_end.is_some() => {
                self.enter_loop(preheader);
                self.entries[index] = Some(self.state.clone());
            }
            _ => self.merge(),
        }
        for (register, variable) in self.state.held().collect::<smallvec::SmallVec<[_; 32]>>() {
            self.notes[variable.index()].home = register;
            if !self.liveness.live_in[index].contains(variable.index()) && !block.phis.contains(&variable) {
                self.state.occupied &= !register.bit();
            }
        }
        if block.predecessors.len() > 1 {
            let entry = self.state.clone();
            for &from in block.predecessors.iter().filter(|&&from| from < index) {
                let exit = self.exits[from].take().expect("an earlier block");
                self.connect((from, &exit), (index, &entry));
            }
        }
    }

    pub(super) fn leave(&mut self) {
        match self.program.blocks[self.block].successors[..] {
            [] => {}
            [header] if header <= self.block => {
                let entry = self.entries[header].clone().expect("an earlier block");
                self.connect((self.block, &self.state.clone()), (header, &entry));
            }
            _ => self.exits[self.block] = Some(self.state.clone()),
        }
    }

    fn free_registers(&self, variable: Variable) -> u64 {
        self.machine.registers_for(self.program.kinds[variable.index()]) & !self.state.occupied
    }

    /// Gives a variable a free register at the start of the block, `wanted` if it can.
    fn seat(&mut self, variable: Variable, wanted: Option<Reg>) -> Option<Reg> {
        let free = self.free_registers(variable);
        let register = wanted.filter(|register| free & register.bit() != 0).or_else(|| Reg::all(free).last())?;
        if self.program.blocks[self.block].phis.contains(&variable) {
            self.define(register, variable, self.position);
        } else {
            self.put(register, variable);
        }
        Some(register)
    }

    /// Starts from no registers, with everything in its slot.
    fn clear(&mut self) {
        self.state.occupied = 0;
        self.state.stored.insert_range(..);
    }

    /// Follows the commonest predecessor.
    fn merge(&mut self) {
        let (blocks, block) = (&self.program.blocks, &self.program.blocks[self.block]);
        let usual = *block
            .predecessors
            .iter()
            .max_by(|&&one, &&other| blocks[one].frequency.total_cmp(&blocks[other].frequency))
            .expect("a merge");
        let exits: Vec<(State, f32)> = block
            .predecessors
            .iter()
            .map(|&from| (self.exits[from].clone().expect("an earlier block"), blocks[from].frequency))
            .collect();
        let model = self.exits[usual].clone().expect("an earlier block");
        let total: f32 = exits.iter().map(|(_, frequency)| frequency).sum();
        self.clear();
        for (register, variable) in model
            .held()
            .filter(|(_, variable)| self.liveness.live_in[self.block].contains(variable.index()))
            .collect::<Vec<_>>()
        {
            let holding = exits.iter().filter(|(exit, _)| exit.search(variable).is_some());
            let is_everywhere = holding.clone().count() == exits.len();
            let is_wanted = || self.liveness.distance(self.program, variable, self.block, self.position) < FAR;
            let share = if is_everywhere { total } else { holding.map(|(_, frequency)| frequency).sum() };
            if is_everywhere || share >= total * 0.9 || share >= total * 0.5 && is_wanted() {
                self.put(register, variable);
                self.state
                    .stored
                    .set(variable.index(), exits.iter().all(|(exit, _)| exit.stored.contains(variable.index())));
            }
        }
        let inputs: Vec<Option<Reg>> = blocks[usual].arguments.iter().map(|&argument| model.search(argument)).collect();
        let mut homeless = Vec::new();
        for (&phi, input) in block.phis.iter().zip(inputs) {
            match input.filter(|register| self.state.occupied & register.bit() == 0) {
                Some(register) => _ = self.seat(phi, Some(register)),
                None => homeless.push(phi),
            }
        }
        for phi in homeless {
            self.seat(phi, self.wish(phi));
        }
    }

    /// Seats the variables that the loop needs soonest.
    fn enter_loop(&mut self, preheader: usize) {
        let (program, index) = (self.program, self.block);
        let (header, before) = (&program.blocks[index], self.exits[preheader].clone().expect("an earlier block"));
        let common = program.blocks[index..header.loop_end.expect("a header")]
            .iter()
            .filter(|block| block.frequency >= header.frequency * COMMON);
        let call = common
            .flat_map(|block| block.instructions.clone())
            .find(|&position| program.instructions[position].is_call);
        let horizon = call.map_or(FAR, |call| call + 1 - self.position);

        let phis = header.phis.iter().copied().zip(program.blocks[preheader].arguments.iter().copied());
        let others =
            self.liveness.live_in[index].ones().map(|number| Variable(number as u32)).filter(|_| call.is_none());
        let mut candidates: Vec<(usize, Variable, Option<Reg>)> = Vec::new();
        for (variable, source) in phis.chain(others.map(|variable| (variable, variable))) {
            let distance = self.liveness.distance(program, variable, index, self.position);
            // A phi in its slot costs a store as well as a load.
            let urgency = if variable != source && distance < FAR { distance / 4 } else { distance };
            if distance < horizon || call.is_none() && before.search(source).is_some() {
                candidates.push((urgency, variable, before.search(source)));
            }
        }
        candidates.sort_by_key(|&(urgency, ..)| urgency);
        self.clear();
        let mut free = [self.machine.general.count_ones(), self.machine.float.count_ones()];
        candidates.retain(|&(urgency, variable, _)| {
            let free = &mut free[usize::from(self.free_registers(variable) == self.machine.float)];
            let has_room = *free > if urgency < FAR { SPARE } else { SPARE_FOR_BYSTANDERS };
            *free -= u32::from(has_room);
            has_room
        });
        candidates.sort_by_key(|&(.., register)| register.is_none());
        for (_, variable, wanted) in candidates {
            self.notes[variable.index()].assigned = self.seat(variable, wanted);
            if !header.phis.contains(&variable) {
                self.state.stored.set(variable.index(), before.stored.contains(variable.index()));
            }
        }
    }

    /// Adds the moves at the end of a block that ends in a jump.
    fn connect(&mut self, (from, exit): (usize, &State), (to, entry): (usize, &State)) {
        let (source, target) = (&self.program.blocks[from], &self.program.blocks[to]);
        let (position, live) = (source.instructions.end - 1, &self.liveness.live_in[to]);
        let is_owed = |variable: Variable| {
            live.contains(variable.index())
                && entry.stored.contains(variable.index())
                && !exit.stored.contains(variable.index())
        };
        let owed: Vec<(Reg, Variable)> = exit.held().filter(|&(_, variable)| is_owed(variable)).collect();
        let location = |state: &State, variable: Variable| {
            state.search(variable).map_or(Location::Slot(variable.0), Location::Register)
        };
        let carried = entry.held().filter(|(_, variable)| live.contains(variable.index()));
        let mut transfers: Transfers =
            carried.map(|(register, variable)| (location(exit, variable), Location::Register(register))).collect();
        transfers.extend(
            source
                .arguments
                .iter()
                .zip(&target.phis)
                .map(|(&argument, &phi)| (location(exit, argument), location(entry, phi))),
        );
        for (register, variable) in owed {
            self.add_store(from, position, register, variable);
        }
        self.add_parallel_moves(position, transfers);
    }
}
