//! What each loop uses and changes, which its header must know before the rest has been compiled.

use std::ops::Range;

use rvm_classfile::{Access, Graph, Kind, Liveness, Touch};

use super::model::Locals;
use super::plan::{Block, touch};
use crate::bit_set::BitSet;

#[derive(Clone, Default)]
pub struct Loop {
    /// The locals that may differ from one arrival at the header to the next.
    pub varying: u64,
    /// In [`Loops::favourites`], the locals live at the header that the loop uses, most used first.
    pub favourites: Range<usize>,
    pub end: u16,
    pub has_calls: bool,
    pub has_inner_loop: bool,
}

#[derive(Default)]
pub struct Loops {
    pub all: Vec<Loop>,
    pub favourites: Vec<(u16, Kind)>,
    /// By block, the lowest and highest from which control can arrive.
    sources: Vec<(usize, usize)>,
    kinds: LiveKinds,
}

impl Loops {
    /// Deeply nested loops are examined only until this many bytes of them have been.
    const BUDGET: usize = 1 << 19;

    /// Also numbers the headers among `blocks`.
    pub fn examine(&mut self, graph: &Graph, liveness: &Liveness, blocks: &mut [Block]) {
        self.all.clear();
        self.favourites.clear();
        self.kinds.reset(graph);
        self.find_sources(graph);
        let mut budget = Self::BUDGET;
        for (header, block) in graph.blocks().iter().enumerate().filter(|(_, block)| block.loop_header) {
            let mut found = Loop { varying: !0, end: block.loop_end, ..Loop::default() };
            if let Some(left) = budget.checked_sub((block.loop_end - block.start).into()) {
                budget = left;
                let range = header..graph.block_at(block.loop_end - 1) + 1;
                self.examine_loop(graph, blocks, range, liveness.on_entry(header), &mut found);
            }
            blocks[header].heads = Some(self.all.len() as u16);
            self.all.push(found);
        }
    }

    fn find_sources(&mut self, graph: &Graph) {
        let count = graph.blocks().len();
        self.sources.clear();
        self.sources.extend((0..count).map(|block| (block, block)));
        let mut add = |node: usize, source: usize| {
            for successor in graph.successors(node) {
                let (lowest, highest) = &mut self.sources[successor];
                (*lowest, *highest) = (source.min(*lowest), source.max(*highest));
            }
        };
        for block in 0..count {
            add(block, block);
            // A region's blocks are neighbours, so its first and last stand for all.
            let is_bound = |&region: &usize| {
                block == 0 || [block - 1, block + 1].iter().any(|&other| graph.region(other) != Some(region))
            };
            graph.region(block).filter(is_bound).into_iter().for_each(|region| add(region, block));
        }
    }

    fn examine_loop(&mut self, graph: &Graph, blocks: &[Block], range: Range<usize>, live: u64, found: &mut Loop) {
        let (header, mut uses, mut used, mut written) = (range.start, [0u32; Locals::TRACKED as usize], 0, 0);
        for index in range.clone() {
            let is_usual = !blocks[index].rare;
            found.has_calls |= is_usual & graph.makes_calls(index);
            found.has_inner_loop |= (index > header) & graph.blocks()[index].loop_header;
            for access in graph.accesses(index) {
                written |= touch(access).writes;
                if let Some(uses) = uses.get_mut(usize::from(access.slot)).filter(|_| is_usual) {
                    *uses += u32::from(access.reads) + u32::from(access.writes);
                    used |= Locals::bit(access.slot);
                }
            }
        }
        // A loop that can be entered sideways learns nothing from the code before its header.
        if self.sources[header + 1..range.end].iter().all(|(low, high)| range.contains(low) && range.contains(high)) {
            found.varying = written;
        }

        let start = self.favourites.len();
        for index in BitSet(used & live) {
            if let Some(kind) = self.kinds.of(graph, header, index as u16) {
                self.favourites.push((index as u16, kind));
            }
        }
        self.favourites[start..].sort_by_key(|&(index, _)| std::cmp::Reverse(uses[usize::from(index)]));
        found.favourites = start..self.favourites.len();
    }
}

/// A live local has the kind as which it will be read.
#[derive(Default)]
struct LiveKinds {
    /// By kind, the locals that are read as one anywhere.
    read_as: [u64; Kind::ALL.len()],
    /// The locals that are read as the second half of a value.
    halves: u64,
    /// By kind, where such reads lie ahead, and whether that has been worked out for this method.
    ahead: [(Liveness, bool); Kind::ALL.len()],
}

impl LiveKinds {
    fn reset(&mut self, graph: &Graph) {
        (self.read_as, self.halves) = Default::default();
        self.ahead.iter_mut().for_each(|(_, known)| *known = false);
        for access in graph.all_accesses() {
            let (reads, first) = (touch(access).reads, Locals::bit(access.slot));
            self.read_as[access.kind as usize] |= reads & first;
            self.halves |= reads & !first;
        }
    }

    /// `None` for the second half of a value.
    fn of(&mut self, graph: &Graph, block: usize, live_local: u16) -> Option<Kind> {
        let bit = Locals::bit(live_local);
        let mut candidates = Kind::ALL.into_iter().filter(|&kind| self.read_as[kind as usize] & bit != 0);
        if self.halves & bit == 0 && candidates.clone().count() == 1 {
            return candidates.next();
        }
        candidates.find(|&kind| {
            let (liveness, known) = &mut self.ahead[kind as usize];
            if !std::mem::replace(known, true) {
                let counted = |access: &Access| if access.kind == kind { Locals::bit(access.slot) } else { 0 };
                liveness
                    .analyse(graph, |access| Touch { reads: touch(access).reads & counted(access), ..touch(access) });
            }
            liveness.on_entry(block) & bit != 0
        })
    }
}
