//! Turning a branch that only chooses between values into conditional moves, unless it nearly always goes one way.

use rvm_classfile::Kind;
use rvm_jit::masm::Condition;

use super::Context;
use crate::analysis::Order;
use crate::ir::{BlockId, Graph, Op, Predicate, Stamp, Test, Value};

/// Of the rarer way.
const LEAST_SHARE: f32 = 0.1;
const MOST_INSTRUCTIONS: usize = 3;
const MOST_SELECTS: usize = 2;

pub fn run(graph: &mut Graph, _: &Context<'_>) -> bool {
    Order::of(graph).blocks.iter().filter(|&&block| convert(graph, block).is_some()).count() > 0
}

fn convert(graph: &mut Graph, block: BlockId) -> Option<()> {
    let Predicate { test, lhs, rhs } = graph.predicate(graph.exit(block))?;
    let arms @ [yes, no] = graph[block].successors[..].try_into().ok()?;
    let &[merge] = &graph[yes].successors[..] else { return None };
    if graph[no].successors[..] != [merge] {
        return None;
    }
    let [from_yes, from_no] = arms.map(|arm: BlockId| graph.edge_index(arm, merge));
    let differs = |&phi: &Value| graph.argument(phi, from_yes) != graph.argument(phi, from_no);
    let phis: Vec<Value> = graph[merge].phis.iter().copied().filter(differs).collect();
    let body = |arm: BlockId| &graph[arm].nodes[..graph[arm].nodes.len() - 1];
    let work = [body(yes), body(no)].concat();
    let is_cheap = |op: Op| op.is_speculable() && !matches!(op, Op::FloatBinary(_) | Op::FloatUnary(_) | Op::Convert);
    if work.len() > MOST_INSTRUCTIONS || !work.iter().all(|&value| is_cheap(graph[value].op)) {
        return None;
    }
    let is_branch_free = match test {
        Test::Compare(_) => true,
        Test::Float { condition, .. } => !matches!(condition, Condition::Equal | Condition::NotEqual),
        _ => false,
    };
    let is_in_doubt = graph[yes].frequency.min(graph[no].frequency) >= graph[block].frequency * LEAST_SHARE;
    let fit =
        phis.len() <= MOST_SELECTS && phis.iter().all(|&phi| !matches!(graph.kind(phi), Kind::Float | Kind::Double));
    if !(phis.is_empty() || is_branch_free && is_in_doubt && fit) {
        return None;
    }
    for value in work {
        graph[value].stamp = Stamp::any(graph[value].kind);
        graph.insert(block, value);
    }
    for phi in phis {
        let arguments = [lhs, rhs, graph.argument(phi, from_yes), graph.argument(phi, from_no)];
        graph[phi].arguments[from_yes] = graph.insert_new(block, Op::Select(test), graph.kind(phi), &arguments);
    }
    graph[yes].nodes = vec![graph.exit(yes)];
    graph.keep_only_successor(block, yes);
    graph.remove_edge(no, merge);
    Some(())
}
