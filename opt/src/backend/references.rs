//! The registers and slots that the collector must update at each instruction that can collect: those from which a
//! reference will be read. Following locations rather than variables finds every copy.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use rvm_classfile::Kind;
use rvm_jit::masm::Reg;

use super::allocate::{Allocation, Location};
use super::program::{Block, Operand, Program, Role};

#[derive(Default)]
pub struct References {
    pub live: Vec<Location>,
    /// Only dead locals hold these.
    pub kept: Vec<Location>,
}

/// A set has two bits for each location: whether it is read as a live reference, and as a kept one.
fn bit(location: Location) -> usize {
    2 * match location {
        Location::Register(register) => register.0.into(),
        Location::Slot(slot) => Reg::COUNT + slot as usize,
    }
}

fn location(bit: usize) -> Location {
    (bit / 2)
        .checked_sub(Reg::COUNT)
        .map_or(Location::Register(Reg((bit / 2) as u8)), |slot| Location::Slot(slot as u32))
}

/// By instruction.
pub fn find(program: &Program, allocation: &Allocation) -> HashMap<usize, References> {
    let mut found = HashMap::default();
    if !program.instructions.iter().any(|instruction| instruction.may_collect) {
        return found;
    }
    let mut set = FixedBitSet::with_capacity(bit(Location::Slot(allocation.slots)));
    let (mut sets, mut is_stale) = (vec![set.clone(); program.blocks.len()], vec![true; program.blocks.len()]);
    while is_stale.contains(&true) {
        for (index, block) in program.blocks.iter().enumerate().rev() {
            if !std::mem::take(&mut is_stale[index]) {
                continue;
            }
            set.clear();
            block.successors.iter().for_each(|&successor| set.union_with(&sets[successor]));
            step_back(program, allocation, block, &mut set, &mut found);
            if set != sets[index] {
                sets[index].clone_from(&set);
                block.predecessors.iter().for_each(|&predecessor| is_stale[predecessor] = true);
            }
        }
    }
    found
}

fn step_back(
    program: &Program,
    allocation: &Allocation,
    block: &Block,
    set: &mut FixedBitSet,
    found: &mut HashMap<usize, References>,
) {
    let mut moves = allocation.moves_in(block.instructions.clone()).iter().rev().peekable();
    for position in block.instructions.clone().rev() {
        let operands =
            || program.operands_of(position).iter().zip(&allocation.locations[program.operand_range(position)]);
        let is_reference = |operand: &Operand| program.kinds[operand.variable.index()] == Kind::Reference;
        for (_, &location) in operands().filter(|(operand, _)| operand.role.defines()) {
            set.remove_range(bit(location)..bit(location) + 2);
        }
        let is_argument = |operand: &Operand| matches!(operand.role, Role::UseFixed(_));
        for (operand, &location) in
            operands().filter(|(operand, _)| is_reference(operand) && !operand.role.defines() && !is_argument(operand))
        {
            set.insert(bit(location) + usize::from(operand.role == Role::Kept));
        }
        if program.instructions[position].may_collect {
            let live = set.ones().filter(|bit| bit % 2 == 0).map(location).collect();
            let kept = set.ones().filter(|bit| bit % 2 == 1 && !set.contains(bit - 1)).map(location).collect();
            found.insert(position, References { live, kept });
        }
        for (_, &location) in operands().filter(|(operand, _)| is_reference(operand) && is_argument(operand)) {
            set.insert(bit(location));
        }
        while let Some(it) = moves.next_if(|it| it.position == position) {
            for kind in 0..2 {
                if set.contains(bit(it.to) + kind) {
                    set.remove(bit(it.to) + kind);
                    set.insert(bit(it.from) + kind);
                }
            }
        }
    }
}
