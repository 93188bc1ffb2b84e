//! Letting variables that are never live together share a slot.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;

use super::liveness::Liveness;
use super::{Allocation, Location};
use crate::backend::program::Program;

pub fn share(program: &Program, liveness: &Liveness, allocation: &mut Allocation) {
    let mut spans = liveness.spans.clone();
    // The slot that parallel moves borrow.
    spans.push(0..program.instructions.len());
    let mut spilled = FixedBitSet::with_capacity(spans.len());
    spilled.extend(
        allocation
            .moves
            .iter()
            .filter_map(|it| if let Location::Slot(number) = it.to { Some(number as usize) } else { None }),
    );
    for (block, live) in program.blocks.iter().zip(&liveness.live_in).filter(|(block, _)| block.header.is_some()) {
        live.intersection(&spilled)
            .for_each(|number| spans[number].end = spans[number].end.max(block.instructions.end));
    }
    let mut numbers: Vec<usize> = spilled.ones().collect();
    numbers.sort_unstable_by_key(|&number| spans[number].start);
    let (mut slots, mut taken) = (vec![0; spans.len()], BinaryHeap::<Reverse<(usize, u32)>>::new());
    for number in numbers {
        slots[number] = match taken.peek() {
            Some(&Reverse((end, slot))) if end <= spans[number].start => taken.pop().map_or(slot, |_| slot),
            _ => taken.len() as u32,
        };
        taken.push(Reverse((spans[number].end, slots[number])));
    }
    allocation.slots = taken.len() as u32;
    let in_moves = allocation.moves.iter_mut().flat_map(|it| [&mut it.from, &mut it.to]);
    for location in allocation.locations.iter_mut().chain(in_moves) {
        if let Location::Slot(number) = location {
            *number = slots[*number as usize];
        }
    }
}
