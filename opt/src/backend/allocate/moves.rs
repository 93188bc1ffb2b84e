//! Ordering moves that must seem to happen at once.

use smallvec::SmallVec;

use super::{Allocator, Location, Move};

/// Sources and their destinations, which are all different.
pub type Transfers = SmallVec<[(Location, Location); 16]>;

impl Allocator<'_> {
    pub(super) fn add_parallel_moves(&mut self, position: usize, mut pending: Transfers) {
        pending.retain(|(from, to)| from != to);
        let scratch = Location::Register(self.machine.scratch);
        let is_between_slots =
            |transfer: &(Location, Location)| matches!(transfer, (Location::Slot(_), Location::Slot(_)));
        // No variable has this slot.
        let aside =
            if pending.iter().any(is_between_slots) { Location::Slot(self.notes.len() as u32) } else { scratch };
        let mut add = |from: Location, to: Location| {
            let steps = if is_between_slots(&(from, to)) { &[from, scratch, to][..] } else { &[from, to] };
            self.moves.extend(steps.windows(2).map(|step| (Move { position, from: step[0], to: step[1] }, None)));
        };
        while let Some(&(first, _)) = pending.first() {
            if let Some(ready) = pending.iter().position(|&(_, to)| pending.iter().all(|&(from, _)| from != to)) {
                let (from, to) = pending.swap_remove(ready);
                add(from, to);
                continue;
            }
            // Only cycles are left.
            add(first, aside);
            pending.iter_mut().filter(|(from, _)| *from == first).for_each(|(from, _)| *from = aside);
        }
    }
}
