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
    /// In [`Loops::hot_locals`], the locals live at the header that the loop uses, most used first.
    pub hot_locals: Range<usize>,
    pub end: u16,
    pub has_calls: bool,
    pub has_inner_loop: bool,
}

#[derive(Default)]
pub struct Loops {
    pub all: Vec<Loop>,
    pub hot_locals: Vec<(u16, Kind)>,
    /// For each block, the lowest and highest block from which control can arrive.
    sources: Vec<(usize, usize)>,
    kinds: LiveKinds,
}

impl Loops {
    /// The most bytes of loops examined in one method. Without it, deep nesting would take quadratic time.
    const BUDGET: usize = 1 << 19;

    /// Also numbers the headers among `blocks`.
    pub fn examine(&mut self, graph: &Graph, liveness: &Liveness, blocks: &mut [Block]) {
        self.all.clear();
        self.hot_locals.clear();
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
                *lowest = source.min(*lowest);
                *highest = source.max(*highest);
            }
        };
        for block in 0..count {
            add(block, block);
            let Some(region) = graph.region(block) else { continue };
            // A region's blocks are consecutive, so only its first and last can widen the range.
            let is_first = block == 0 || graph.region(block - 1) != Some(region);
            if is_first || graph.region(block + 1) != Some(region) {
                add(region, block);
            }
        }
    }

    fn examine_loop(&mut self, graph: &Graph, blocks: &[Block], range: Range<usize>, live: u64, found: &mut Loop) {
        let header = range.start;
        let mut uses = [0u32; Locals::TRACKED as usize];
        let (mut used, mut written) = (0, 0);
        for index in range.clone() {
            let is_usual = !blocks[index].rare;
            found.has_calls |= is_usual & graph.makes_calls(index);
            found.has_inner_loop |= (index > header) & graph.blocks()[index].loop_header;
            for access in graph.accesses(index) {
                written |= touch(access).writes;
                if is_usual && let Some(uses) = uses.get_mut(usize::from(access.slot)) {
                    *uses += u32::from(access.reads) + u32::from(access.writes);
                    used |= Locals::bit(access.slot);
                }
            }
        }
        // If the loop can be entered other than through its header, every local counts as varying.
        if self.sources[header + 1..range.end].iter().all(|(low, high)| range.contains(low) && range.contains(high)) {
            found.varying = written;
        }

        let start = self.hot_locals.len();
        for index in BitSet(used & live) {
            if let Some(kind) = self.kinds.of(graph, header, index as u16) {
                self.hot_locals.push((index as u16, kind));
            }
        }
        self.hot_locals[start..].sort_by_key(|&(index, _)| std::cmp::Reverse(uses[usize::from(index)]));
        found.hot_locals = start..self.hot_locals.len();
    }
}

/// Finds the kind of a live local from the instructions that read it.
#[derive(Default)]
struct LiveKinds {
    /// By kind, the locals that are read as one anywhere.
    read_as: [u64; Kind::ALL.len()],
    /// The locals that are read as the second half of a value.
    halves: u64,
    /// By kind, the liveness that counts only reads of that kind, and whether it has been computed for this method.
    ahead: [(Liveness, bool); Kind::ALL.len()],
}

impl LiveKinds {
    fn reset(&mut self, graph: &Graph) {
        self.read_as.fill(0);
        self.halves = 0;
        for (_, is_computed) in &mut self.ahead {
            *is_computed = false;
        }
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
            let (liveness, is_computed) = &mut self.ahead[kind as usize];
            if !*is_computed {
                liveness.analyse(graph, |access| touch_as(kind, access));
                *is_computed = true;
            }
            liveness.on_entry(block) & bit != 0
        })
    }
}

/// As [`touch`], but counts a read only if it is of `kind`, and only for the value's first slot.
fn touch_as(kind: Kind, access: &Access) -> Touch {
    let Touch { reads, writes } = touch(access);
    let counted = if access.kind == kind { Locals::bit(access.slot) } else { 0 };
    Touch { reads: reads & counted, writes }
}
