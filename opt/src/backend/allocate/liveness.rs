//! Where each variable is live, and how soon it will next be needed in a register.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use rvm_jit::masm::Reg;

use crate::backend::program::{Operand, Program, Role, Variable};

/// A use that runs less than this share of the time is not worth a register.
const RARE: f32 = 0.1;
/// Added to the distance of a use that comes after the current loop. A rare use is further still.
pub const FAR: usize = 1 << 24;

/// Where a variable is going.
#[derive(Clone, Copy)]
pub enum Wish {
    None,
    Register(Reg),
    Phi(Variable),
}

pub struct Liveness {
    /// By block, without its phis.
    pub live_in: Vec<FixedBitSet>,
    /// The operands whose variables are dead after their instructions.
    pub is_last: FixedBitSet,
    /// The rest are by variable.
    pub wishes: Vec<Wish>,
    /// From its definition to its last mention.
    pub spans: Vec<Range<usize>>,
    /// Its part of `uses`.
    starts: Vec<usize>,
    /// The position and frequency of each use that needs a register.
    uses: Vec<(usize, f32)>,
}

impl Liveness {
    pub fn of(program: &Program) -> Self {
        let count = program.kinds.len();
        let mut liveness = Self {
            live_in: live_in(program),
            is_last: FixedBitSet::with_capacity(program.operands.len()),
            wishes: vec![Wish::None; count],
            spans: vec![0..0; count],
            starts: vec![0; count + 1],
            uses: Vec::new(),
        };
        let (mut live, mut uses) = (FixedBitSet::with_capacity(count), Vec::new());
        for block in program.blocks.iter().rev() {
            live.clear();
            block.successors.iter().for_each(|&successor| live.union_with(&liveness.live_in[successor]));
            let phis = block.successors.iter().flat_map(|&successor| &program.blocks[successor].phis);
            for (&argument, &phi) in block.arguments.iter().zip(phis) {
                live.insert(argument.index());
                liveness.wishes[argument.index()] = Wish::Phi(phi);
                liveness.mention(argument, block.instructions.end - 1);
                liveness.mention(phi, block.instructions.end - 1);
                uses.push((argument, block.instructions.end - 1, block.frequency));
            }
            for position in block.instructions.clone().rev() {
                for (index, &Operand { variable, role }) in
                    program.operand_range(position).zip(program.operands_of(position))
                {
                    liveness.is_last.set(index, !live.contains(variable.index()));
                    liveness.mention(variable, position);
                    uses.extend(role.needs_register().then_some((variable, position, block.frequency)));
                    if let (Role::UseFixed(register), Wish::None | Wish::Register(_)) =
                        (role, liveness.wishes[variable.index()])
                    {
                        liveness.wishes[variable.index()] = Wish::Register(register);
                    }
                }
                for operand in program.operands_of(position) {
                    live.set(operand.variable.index(), !operand.role.defines());
                }
            }
        }
        uses.iter().for_each(|(variable, ..)| liveness.starts[variable.index()] += 1);
        (1..=count).for_each(|index| liveness.starts[index] += liveness.starts[index - 1]);
        liveness.uses = vec![(0, 0.0); uses.len()];
        for (variable, position, frequency) in uses {
            liveness.starts[variable.index()] -= 1;
            liveness.uses[liveness.starts[variable.index()]] = (position, frequency);
        }
        liveness
    }

    /// Positions come in descending order.
    fn mention(&mut self, variable: Variable, position: usize) {
        let span = &mut self.spans[variable.index()];
        *span = position..span.end.max(position + 1);
    }

    /// How far it is from `position` in `block` to the next instruction that needs the variable in a register.
    pub fn distance(&self, program: &Program, variable: Variable, block: usize, position: usize) -> usize {
        /// Only so many uses are looked at, which keeps allocation linear.
        const MOST_USES: usize = 8;
        let uses = &self.uses[self.starts[variable.index()]..self.starts[variable.index() + 1]];
        let least = program.blocks[block].frequency * RARE;
        let next_from = |start: usize| {
            let later = &uses[uses.partition_point(|&(at, _)| at < start)..];
            later.iter().take(MOST_USES).find(|&&(_, frequency)| frequency >= least).map(|&(at, _)| at)
        };
        let ahead = next_from(position);
        let Some(header) = program.blocks[block].header else { return ahead.map_or(2 * FAR, |at| at - position) };
        let start = program.blocks[header].instructions.start;
        let end = program.blocks[program.blocks[header].loop_end.expect("a header") - 1].instructions.end;
        let again = || next_from(start).filter(|&at| at < position && self.live_in[header].contains(variable.index()));
        match ahead {
            Some(at) if at < end => at - position,
            _ => again().map_or(ahead.map_or(2 * FAR, |at| FAR + at - position), |at| end - position + at - start),
        }
    }
}

/// One pass is enough, since what is live at a loop's header is live throughout it (Wimmer and Franz, 2010).
fn live_in(program: &Program) -> Vec<FixedBitSet> {
    let mut sets = vec![FixedBitSet::new(); program.blocks.len()];
    for (index, block) in program.blocks.iter().enumerate().rev() {
        let mut live = FixedBitSet::with_capacity(program.kinds.len());
        block.successors.iter().for_each(|&successor| live.union_with(&sets[successor]));
        block.arguments.iter().for_each(|argument| live.insert(argument.index()));
        for operand in block.instructions.clone().rev().flat_map(|position| program.operands_of(position)) {
            live.set(operand.variable.index(), !operand.role.defines());
        }
        block.phis.iter().for_each(|phi| live.remove(phi.index()));
        for member in &mut sets[index + 1..block.loop_end.unwrap_or(index + 1)] {
            member.union_with(&live);
        }
        sets[index] = live;
    }
    sets
}
