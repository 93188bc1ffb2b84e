//! Which locals may still be read on entry to each node: a backward analysis over one bit matrix.

use super::graph::Graph;
use super::locals::Locals;

#[derive(Clone)]
pub(super) struct Liveness {
    /// Words in each node's row.
    width: usize,
    rows: Vec<u64>,
}

impl Liveness {
    pub fn of(graph: &Graph, locals: &Locals) -> Liveness {
        let width = locals.count.div_ceil(64);
        let mut liveness = Liveness { width, rows: vec![0; width * graph.nodes.len()] };
        let mut live = liveness.empty_row();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for node in graph.order.iter().map(|&node| node as usize) {
                liveness.before(graph, locals, node, 0, &mut live);
                changed |= unite(&mut liveness.rows[node * width..], &live);
            }
        }
        liveness
    }

    pub fn empty_row(&self) -> Vec<u64> {
        vec![0; self.width]
    }

    #[inline]
    pub fn entry(&self, node: usize) -> &[u64] {
        &self.rows[node * self.width..][..self.width]
    }

    /// Sets `live` to the locals that are live before the instruction at `bci` of `node`.
    #[inline]
    pub fn before(&self, graph: &Graph, locals: &Locals, node: usize, bci: u16, live: &mut [u64]) {
        live.fill(0);
        for &successor in graph.successors(node) {
            unite(live, self.entry(successor as usize));
        }
        for access in graph.accesses(node).iter().rev().take_while(|access| access.bci >= bci) {
            for number in locals.span(access) {
                let (word, bit) = (&mut live[number / 64], 1 << (number % 64));
                *word = if access.is_store { *word & !bit } else { *word | bit };
            }
        }
        if let Some(region) = graph.nodes[node].region {
            unite(live, self.entry(region as usize));
        }
    }
}

#[inline]
pub(super) fn contains(row: &[u64], number: usize) -> bool {
    row[number / 64] >> (number % 64) & 1 == 1
}

/// Adds `other` to `row`, and tells whether that changed it.
#[inline]
fn unite(row: &mut [u64], other: &[u64]) -> bool {
    let mut added = 0;
    for (word, other) in row.iter_mut().zip(other) {
        added |= other & !*word;
        *word |= other;
    }
    added != 0
}
