//! The code that the page holds. Decoding all of it would slow the run, so the methods are chosen within a budget.

use std::cmp::Reverse;

use hashbrown::HashSet;
use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

use super::belongs_to_jdk;
use crate::addons::inspect::disassembly::{Disassembler, Stretch};
use crate::addons::inspect::patterns::DISASSEMBLED;
use crate::addons::inspect::recording::{MethodId, Recording};
use crate::objects::metadata::MethodRef;

/// Listing a byte of bytecode alone takes about as long as listing this much machine code.
const BYTECODE_COST: usize = 2;

#[derive(Serialize)]
struct Listing<'a> {
    method: MethodId,
    /// The index in the history of the event that made the machine code. Without one, this is bytecode alone.
    event: Option<usize>,
    stretches: Vec<Stretch>,
    /// The optimiser's graph after each pass, if `--disassemble` names the method.
    graphs: &'a [(&'static str, String)],
}

/// Each listing is written as soon as it is made, since together they would take tens of megabytes.
pub struct Listings<'a>(pub &'a Recording);

impl Serialize for Listings<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(recording) = self;
        let mut disassembler = Disassembler::new();
        let mut listings = serializer.serialize_seq(None)?;
        for (method, id) in choose(recording) {
            let versions = recording.code.to_list(method);
            if versions.is_empty() {
                let stretches = disassembler.list_bytecode(method);
                listings.serialize_element(&Listing { method: id, event: None, stretches, graphs: &[] })?;
            }
            for version in versions {
                let (event, compilation) = (Some(version.event), &version.compilation);
                // SAFETY: the recording drops code that names an unloaded method.
                let stretches = unsafe { disassembler.list(compilation, &recording.code.annotations(version)) };
                listings.serialize_element(&Listing { method: id, event, stretches, graphs: &compilation.graphs })?;
            }
        }
        listings.end()
    }
}

/// The methods that `--disassemble` names, the hottest by their own time, and then the program's own and the widest in
/// the flame graph.
fn choose(recording: &Recording) -> Vec<(MethodRef, MethodId)> {
    let own = |id: MethodId| recording.methods[id as usize].own.iter().sum::<u64>();
    let total = |id: MethodId| recording.methods[id as usize].total;
    let cost = |method: MethodRef| match recording.code.to_list(method).first() {
        Some(version) => version.compilation.compiled.code.len(),
        None => method.code().map_or(0, |code| code.bytecode.len() * BYTECODE_COST),
    };
    let mut known = Vec::from_iter(recording.loaded_methods().filter(|(method, _)| !method.runs_natively()));
    known.sort_unstable_by_key(|&(_, id)| id);

    let mut hottest = Vec::from_iter(known.iter().copied().filter(|&(_, id)| own(id) > 0));
    hottest.sort_by_key(|&(_, id)| Reverse(own(id)));
    let mut widest = Vec::from_iter(known.iter().copied().filter(|&(it, id)| total(id) > 0 || !belongs_to_jdk(it)));
    widest.sort_by_cached_key(|&(method, id)| (belongs_to_jdk(method), Reverse(total(id))));

    let mut chosen = Vec::from_iter(known.iter().copied().filter(|&(method, _)| DISASSEMBLED.include(method)));
    let mut is_chosen: HashSet<MethodId> = chosen.iter().map(|&(_, id)| id).collect();
    // A longer run can afford more.
    let budget = (recording.now() as usize / 64).clamp(8 << 10, 128 << 10);
    for candidates in [hottest, widest] {
        let mut left = budget;
        for (rank, (method, id)) in candidates.into_iter().enumerate() {
            // The first is listed whatever its size, and a large one does not keep out those after it.
            if rank == 0 && is_chosen.insert(id) {
                chosen.push((method, id));
            } else if cost(method) <= left && is_chosen.insert(id) {
                left -= cost(method);
                chosen.push((method, id));
            }
        }
    }
    chosen
}
