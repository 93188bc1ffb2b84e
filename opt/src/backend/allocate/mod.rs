//! Register allocation, in one pass over the blocks (after Braun and Hack, 2009). When registers run out, the variable
//! whose next use is furthest away gives up its own. No register survives a call.
//!
//! Each variable has one slot. It is stored there where it first leaves its register, or where it is defined if that
//! runs less often. A use by a state never draws it back into a register.

mod check;
mod edges;
mod liveness;
mod moves;
mod slots;

use fixedbitset::FixedBitSet;
use rvm_jit::masm::Reg;

use super::program::{Machine, Operand, Program, Role, Variable};
pub use check::check;
use liveness::{Liveness, Wish};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Register(Reg),
    /// Until slots are shared out, the number of the variable.
    Slot(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    /// It comes before this instruction.
    pub position: usize,
    pub from: Location,
    pub to: Location,
}

pub struct Allocation {
    /// By operand.
    pub locations: Vec<Location>,
    /// In order.
    pub moves: Vec<Move>,
    pub slots: u32,
}

impl Allocation {
    /// The moves before each of these instructions.
    pub fn moves_in(&self, positions: std::ops::Range<usize>) -> &[Move] {
        let [start, end] =
            [positions.start, positions.end].map(|bound| self.moves.partition_point(|it| it.position < bound));
        &self.moves[start..end]
    }
}

/// Where the live variables are. Any that has no register is in its slot.
#[derive(Clone)]
struct State {
    holders: [Variable; Reg::COUNT],
    occupied: u64,
    stored: FixedBitSet,
}

impl State {
    fn held(&self) -> impl Iterator<Item = (Reg, Variable)> + '_ {
        Reg::all(self.occupied).map(|register| (register, self.holders[usize::from(register.0)]))
    }

    fn search(&self, variable: Variable) -> Option<Reg> {
        self.held().find(|&(_, holder)| holder == variable).map(|(register, _)| register)
    }

    fn put(&mut self, register: Reg, variable: Variable) {
        self.holders[usize::from(register.0)] = variable;
        self.occupied |= register.bit();
    }
}

#[derive(Clone, Copy)]
struct Notes {
    /// The register that it has, if that still holds it.
    home: Reg,
    /// The one that it has at a loop's header, or that the inputs of a phi agree on.
    assigned: Option<Reg>,
    /// The position after its definition, its register there, and how often that runs.
    definition: Option<(usize, Reg, f32)>,
    /// How often it is stored, all told.
    store_frequency: f32,
}

struct Allocator<'a> {
    program: &'a Program,
    machine: &'a Machine,
    liveness: Liveness,
    /// By variable.
    notes: Vec<Notes>,
    block: usize,
    position: usize,
    state: State,
    /// By block: the state at its end until its successors have used it, and that at the start of a header.
    exits: Vec<Option<State>>,
    entries: Vec<Option<State>>,
    locations: Vec<Location>,
    /// Each with the variable that it stores, if that could be done at its definition instead.
    moves: Vec<(Move, Option<Variable>)>,
}

pub fn allocate(program: &Program, machine: &Machine) -> Allocation {
    let count = program.kinds.len();
    let mut allocator = Allocator {
        program,
        machine,
        liveness: Liveness::of(program),
        notes: vec![Notes { home: Reg(0), assigned: None, definition: None, store_frequency: 0.0 }; count],
        block: 0,
        position: 0,
        state: State { holders: [Variable(0); Reg::COUNT], occupied: 0, stored: FixedBitSet::with_capacity(count) },
        exits: vec![None; program.blocks.len()],
        entries: vec![None; program.blocks.len()],
        locations: vec![Location::Slot(0); program.operands.len()],
        moves: Vec::new(),
    };
    for (index, block) in program.blocks.iter().enumerate() {
        (allocator.block, allocator.position) = (index, block.instructions.start);
        allocator.enter();
        for position in block.instructions.clone() {
            allocator.position = position;
            if program.instructions[position].is_call { allocator.call() } else { allocator.instruction() }
        }
        allocator.leave();
    }
    allocator.finish()
}

impl Allocator<'_> {
    fn register_of(&self, variable: Variable) -> Option<Reg> {
        let home = self.notes[variable.index()].home;
        (self.state.occupied & home.bit() != 0 && self.state.holders[usize::from(home.0)] == variable).then_some(home)
    }

    fn location_of(&self, variable: Variable) -> Location {
        self.register_of(variable).map_or(Location::Slot(variable.0), Location::Register)
    }

    fn put(&mut self, register: Reg, variable: Variable) {
        self.state.put(register, variable);
        self.notes[variable.index()].home = register;
    }

    fn define(&mut self, register: Reg, variable: Variable, position: usize) {
        self.put(register, variable);
        self.state.stored.remove(variable.index());
        self.notes[variable.index()].definition = Some((position, register, self.program.blocks[self.block].frequency));
        if let Wish::Phi(phi) = self.liveness.wishes[variable.index()] {
            self.notes[phi.index()].assigned.get_or_insert(register);
        }
    }

    /// Before the instruction at `position` of `block`.
    fn add_store(&mut self, block: usize, position: usize, register: Reg, variable: Variable) {
        self.notes[variable.index()].store_frequency += self.program.blocks[block].frequency;
        self.moves.push((
            Move { position, from: Location::Register(register), to: Location::Slot(variable.0) },
            Some(variable),
        ));
    }

    fn store(&mut self, register: Reg, variable: Variable) {
        if !self.state.stored.put(variable.index()) {
            self.add_store(self.block, self.position, register, variable);
        }
    }

    /// The register in which a variable would save a move later.
    fn wish(&self, mut variable: Variable) -> Option<Reg> {
        const MOST_PHIS: usize = 4;
        for _ in 0..MOST_PHIS {
            match (self.notes[variable.index()].assigned, self.liveness.wishes[variable.index()]) {
                (Some(register), _) | (_, Wish::Register(register)) => return Some(register),
                (_, Wish::Phi(phi)) => variable = phi,
                (_, Wish::None) => break,
            }
        }
        None
    }

    /// Frees a register outside `blocked` for a variable. It prefers the variable's wish, and then `second_best`.
    fn take_register(&mut self, variable: Variable, blocked: u64, second_best: Option<Reg>) -> Reg {
        let allowed = self.machine.registers_for(self.program.kinds[variable.index()]) & !blocked;
        let free = allowed & !self.state.occupied;
        if let Some(register) =
            self.wish(variable).into_iter().chain(second_best).find(|register| free & register.bit() != 0)
        {
            return register;
        }
        // The loop's header will want its own back, and calls want the low ones.
        let header = self.program.blocks[self.block].header.and_then(|header| self.entries[header].as_ref());
        let unclaimed = free & !header.map_or(0, |header| header.occupied);
        if let Some(register) = Reg::all(unclaimed).last().or_else(|| Reg::all(free).last()) {
            return register;
        }
        let holder = |register: Reg| self.state.holders[usize::from(register.0)];
        let victim = Reg::all(allowed).max_by_key(|&register| {
            let holder = holder(register);
            (
                self.liveness.distance(self.program, holder, self.block, self.position),
                self.state.stored.contains(holder.index()),
            )
        });
        let victim = victim.expect("an instruction has fewer operands than there are registers");
        self.store(victim, holder(victim));
        self.state.occupied &= !victim.bit();
        victim
    }

    fn operands(&self) -> impl Iterator<Item = (usize, Operand)> + use<'_> {
        self.program.operand_range(self.position).zip(self.program.operands_of(self.position).iter().copied())
    }

    /// Frees the registers of the current instruction's inputs, or of its results, that nothing needs later.
    fn release(&mut self, results: bool) {
        for index in self.program.operand_range(self.position) {
            let Operand { variable, role } = self.program.operands[index];
            if role.defines() == results
                && self.liveness.is_last.contains(index)
                && let Some(register) = self.register_of(variable)
            {
                self.state.occupied &= !register.bit();
            }
        }
    }

    fn instruction(&mut self) {
        let (program, position) = (self.program, self.position);
        let operands = || program.operand_range(position).zip(program.operands_of(position));
        let held = self
            .operands()
            .filter(|(_, operand)| operand.role == Role::Use)
            .filter_map(|(_, operand)| self.register_of(operand.variable));
        let mut blocked = held.fold(0, |set, register| set | register.bit());
        for (index, &Operand { variable, role }) in operands() {
            let register = match (role, self.register_of(variable)) {
                (Role::Use, Some(register)) | (Role::DefineFixed(register), _) => register,
                (Role::Use | Role::DefineEarly, _) => self.take_register(variable, blocked, None),
                _ => continue,
            };
            if role.defines() {
                self.define(register, variable, position + 1);
            } else if self.register_of(variable).is_none() {
                self.moves.push((
                    Move { position, from: Location::Slot(variable.0), to: Location::Register(register) },
                    None,
                ));
                self.put(register, variable);
            }
            blocked |= register.bit();
            self.locations[index] = Location::Register(register);
        }
        let mut result = None;
        for (index, &Operand { variable, role }) in operands() {
            match role {
                Role::Anywhere | Role::Kept => self.locations[index] = self.location_of(variable),
                Role::Define => result = Some((index, variable)),
                _ => {}
            }
        }
        self.release(false);
        if let Some((index, variable)) = result {
            let inputs =
                operands().filter(|(_, operand)| operand.role == Role::Use).map(|(index, _)| self.locations[index]);
            let vacated = inputs
                .filter_map(|location| if let Location::Register(register) = location { Some(register) } else { None });
            let vacated = vacated.into_iter().find(|register| self.state.occupied & register.bit() == 0);
            let register = self.take_register(variable, blocked & self.state.occupied, vacated);
            self.define(register, variable, position + 1);
            self.locations[index] = Location::Register(register);
        }
        self.release(true);
    }

    fn call(&mut self) {
        let (program, position) = (self.program, self.position);
        let operands = || program.operand_range(position).zip(program.operands_of(position));
        let (mut arguments, mut ending) = (moves::Transfers::new(), 0);
        for (index, &Operand { variable, role }) in operands() {
            self.locations[index] = match role {
                Role::UseFixed(register) => {
                    arguments.push((self.location_of(variable), Location::Register(register)));
                    ending |= self
                        .register_of(variable)
                        .filter(|_| self.liveness.is_last.contains(index))
                        .map_or(0, Reg::bit);
                    Location::Register(register)
                }
                Role::DefineFixed(register) => Location::Register(register),
                _ => {
                    ending &= !self.register_of(variable).map_or(0, Reg::bit);
                    Location::Slot(variable.0)
                }
            };
        }
        for register in Reg::all(self.state.occupied & !ending) {
            self.store(register, self.state.holders[usize::from(register.0)]);
        }
        self.add_parallel_moves(position, arguments);
        self.state.occupied = 0;
        for (_, &Operand { variable, role }) in operands() {
            if let Role::DefineFixed(register) = role {
                self.define(register, variable, position + 1);
            }
        }
        self.release(true);
    }

    fn finish(self) -> Allocation {
        let early = |variable: Variable| {
            let Notes { definition, store_frequency, .. } = self.notes[variable.index()];
            definition.filter(|&(.., frequency)| store_frequency > 0.0 && store_frequency >= frequency * 0.99)
        };
        let at_definitions = (0..self.notes.len() as u32).filter_map(|number| {
            let (position, register, _) = early(Variable(number))?;
            Some(Move { position, from: Location::Register(register), to: Location::Slot(number) })
        });
        let others = self.moves.iter().filter(|(_, stored)| stored.and_then(early).is_none()).map(|&(it, _)| it);
        let mut moves: Vec<Move> = at_definitions.chain(others).collect();
        moves.sort_by_key(|it| it.position);
        let mut allocation = Allocation { locations: self.locations, moves, slots: 0 };
        slots::share(self.program, &self.liveness, &mut allocation);
        allocation
    }
}
