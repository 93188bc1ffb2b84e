//! The optimiser's decisions that the page holds.

use std::cmp::Reverse;

use hashbrown::HashSet;

use crate::addons::inspect::decisions::Decisions;
use crate::addons::inspect::patterns::DISASSEMBLED;
use crate::addons::inspect::recording::{MethodId, Recording};

/// Of calls, allocations and checks, apart from those of the methods that `--disassemble` names.
const MOST_ROWS: usize = 10_000;

/// The methods that took longest come first, and a method's newest code before its older.
pub fn choose(recording: &Recording) -> Vec<&Decisions> {
    let is_named = |(method, id)| DISASSEMBLED.include(method).then_some(id);
    let named: HashSet<MethodId> = recording.loaded_methods().filter_map(is_named).collect();
    let method_of = |decisions: &Decisions| recording.history[decisions.event].method;

    let mut chosen = Vec::from_iter(&recording.decisions);
    chosen.sort_by_key(|it| Reverse((recording.methods[method_of(it) as usize].total, it.event)));
    let mut left = MOST_ROWS;
    chosen.retain(|decisions| {
        let rows = if named.contains(&method_of(decisions)) { 0 } else { decisions.rows() };
        let fits = rows <= left;
        if fits {
            left -= rows;
        }
        fits
    });
    chosen
}
