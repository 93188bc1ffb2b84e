//! Tidying up after a pass: unreachable blocks, phis of one value, needless jumps and unused instructions.

use crate::analysis::Order;
use crate::ir::{BlockId, Graph, Op, Value};

pub fn run(graph: &mut Graph) {
    let order = Order::of(graph);
    for block in (0..graph.blocks.len() as u32).map(BlockId).filter(|&block| !order.is_reachable(block)) {
        graph.remove_successors(block);
    }
    while order.blocks.iter().filter(|&&block| remove_trivial_phis(graph, block)).count() > 0 && !order.loops.is_empty()
    {
    }
    for &block in &order.blocks {
        absorb_successors(graph, block);
    }
    remove_unused(graph, &order.blocks);
}

/// For markers that no later pass needs.
pub fn remove_all(graph: &mut Graph, op: Op) {
    for block in &mut graph.blocks {
        block.nodes.retain(|value| graph.nodes[value.index()].op != op);
    }
}

/// Returns whether there were any.
fn remove_trivial_phis(graph: &mut Graph, block: BlockId) -> bool {
    let mut phis = std::mem::take(&mut graph[block].phis);
    let before = phis.len();
    phis.retain(|&phi| {
        let inputs = graph.arguments(phi);
        let is_trivial = inputs.iter().all(|&input| input == inputs[0] || input == phi);
        if is_trivial {
            graph.replace(phi, inputs[0]);
        }
        !is_trivial
    });
    graph[block].phis = phis;
    graph[block].phis.len() < before
}

fn absorb_successors(graph: &mut Graph, block: BlockId) {
    while let [next] = graph[block].successors[..]
        && graph[next].predecessors.len() == 1
    {
        let absorbed = std::mem::take(&mut graph[next]);
        for phi in absorbed.phis {
            graph.replace(phi, graph.argument(phi, 0));
        }
        graph[block].nodes.pop();
        for value in absorbed.nodes {
            graph.append(block, value);
        }
        for &successor in &absorbed.successors {
            let index = graph.edge_index(next, successor);
            graph[successor].predecessors[index] = block;
        }
        graph[block].successors = absorbed.successors;
    }
}

fn remove_unused(graph: &mut Graph, blocks: &[BlockId]) {
    let (mut is_used, mut is_state_used) = (vec![false; graph.nodes.len()], vec![false; graph.states.len()]);
    let placed = blocks.iter().flat_map(|&block| &graph[block].nodes);
    let mut pending: Vec<Value> = placed.copied().filter(|&value| !graph[value].op.is_removable()).collect();
    for value in &pending {
        is_used[value.index()] = true;
    }
    while let Some(value) = pending.pop() {
        let mut note = |used: Value| {
            let used = graph.resolve(used);
            if !std::mem::replace(&mut is_used[used.index()], true) {
                pending.push(used);
            }
        };
        graph[value].arguments.iter().copied().for_each(&mut note);
        let mut next = graph[value].state;
        while let Some(state) = next.filter(|state| !std::mem::replace(&mut is_state_used[state.0 as usize], true)) {
            graph[state].own_values().for_each(&mut note);
            next = graph[state].caller;
        }
    }
    for &block in blocks {
        graph[block].phis.retain(|phi| is_used[phi.index()]);
        graph[block].nodes.retain(|value| is_used[value.index()]);
    }
}
