//! Removing the poll from a loop that is sure to end soon. Any loop around it keeps its own.

use crate::analysis::{Counted, Loop, Order};
use crate::ir::{Graph, Op};

const MOST_TRIPS: i64 = 1024;

pub fn run(graph: &mut Graph) {
    let order = Order::of(graph);
    for found in order.loops.iter().filter(|found| found.is_innermost) {
        let Some(counted @ Counted { induction, .. }) = Counted::of(graph, &order, found) else { continue };
        let stamp = graph[induction.phi].stamp;
        if (stamp.high - stamp.low) / induction.stride.abs() <= MOST_TRIPS && !counted.may_wrap(graph) {
            remove(graph, found);
        }
    }
}

pub fn remove(graph: &mut Graph, found: &Loop) {
    graph.blocks[found.latch.index()].nodes.retain(|value| graph.nodes[value.index()].op != Op::Poll);
}
