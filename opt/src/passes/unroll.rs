//! Unrolling small counted loops.

use rvm_abi::sites::Reason;
use rvm_classfile::Kind;
use rvm_jit::masm::Binary;

use super::Context;
use super::copies::SimpleLoop;
use crate::analysis::{Counted, Induction, Order};
use crate::ir::{Graph, Op, Predicate, Value};

/// The most iterations, and the most instructions in all, of a loop that is unrolled completely.
const MOST_TRIPS: usize = 16;
const MOST_STRAIGHT: usize = 160;
/// The same for the body of a loop that stays one.
const MOST_COPIES: usize = 4;
const MOST_REPEATED: usize = 64;
const LEAST_TRIPS: f32 = 16.0;

/// The instructions that cost anything, unless one of them dwarfs the loop's own overhead.
fn size(graph: &Graph, simple: &SimpleLoop<'_>) -> Option<usize> {
    let mut size = 0;
    for value in simple.order.nodes(graph, simple.found) {
        match graph[value].op {
            Op::Call(..) | Op::CopyElements(_) | Op::VectorLoop(_) | Op::Lock | Op::Atomic(..) | Op::NewArray(..) => {
                return None;
            }
            Op::Checkpoint | Op::LoopEntry | Op::Jump | Op::Poll => {}
            _ => size += 1,
        }
    }
    Some(size)
}

/// For loops with a few iterations, whose number is known.
pub fn completely(graph: &mut Graph, _: &Context<'_>) -> bool {
    let order = Order::of(graph);
    SimpleLoop::all(graph, &order).iter().filter(|simple| straighten(graph, simple).is_some()).count() > 0
}

fn straighten(graph: &mut Graph, simple: &SimpleLoop<'_>) -> Option<()> {
    let Counted { induction, condition, limit, exit, .. } = simple.counted;
    let (start, limit) = (graph.bits(induction.start)?, graph.bits(limit)?);
    let ends = |&trips: &usize| {
        !condition
            .holds((start as i32).wrapping_add((induction.stride as i32).wrapping_mul(trips as i32)).into(), limit)
    };
    let trips = (0..=MOST_TRIPS).find(ends)?;
    if trips * size(graph, simple)? > MOST_STRAIGHT {
        return None;
    }
    let (mut block, mut values) = (simple.found.preheader, simple.detach(graph));
    for _ in 0..trips {
        block = simple.append_iteration(graph, block, &mut values, false);
    }
    simple.attach(graph, block, &values);
    graph[simple.found.header].frequency = graph[block].frequency;
    graph.keep_only_successor(simple.found.header, exit);
    Some(())
}

/// Peels a loop that replaces an object from outside it by a new one each time. It then starts with a new one too, and
/// escape analysis can keep them all virtual.
pub fn first_iteration(graph: &mut Graph, context: &Context<'_>) -> bool {
    let order = Order::of(graph);
    SimpleLoop::all(graph, &order).iter().filter(|simple| peel(graph, context, simple).is_some()).count() > 0
}

fn peel(graph: &mut Graph, context: &Context<'_>, simple: &SimpleLoop<'_>) -> Option<()> {
    const MOST_PEELED: usize = 400;
    let (found, Counted { induction, condition, limit, .. }) = (simple.found, simple.counted);
    let is_new = |phi: Value, input: usize| matches!(graph[graph.argument(phi, input)].op, Op::New(_));
    let gains = graph[found.header].phis.iter().any(|&phi| is_new(phi, 1) && !is_new(phi, 0));
    let may_guard = !context.has_failed(graph, graph[found.entry(graph)?].origin, Reason::Hoisted);
    if !gains || !may_guard || found.trips(graph) < LEAST_TRIPS || size(graph, simple)? > MOST_PEELED {
        return None;
    }
    found.guard_entry(graph, Predicate::compare(induction.start, condition, limit), Reason::Hoisted);
    let mut values = simple.detach(graph);
    let block = simple.append_iteration(graph, found.preheader, &mut values, true);
    // Both have the state at the header.
    let poll =
        graph[block].nodes.iter().copied().rfind(|&value| graph[value].op == Op::Poll).expect("a latch has a poll");
    graph[poll].op = Op::LoopEntry;
    simple.attach(graph, block, &values);
    Some(())
}

pub fn partly(graph: &mut Graph, _: &Context<'_>) -> bool {
    let order = Order::of(graph);
    SimpleLoop::all(graph, &order).iter().filter(|simple| repeat(graph, simple).is_some()).count() > 0
}

fn repeat(graph: &mut Graph, simple: &SimpleLoop<'_>) -> Option<()> {
    const LARGEST_STRIDE: i64 = 1 << 16;
    let copies = 1 << (MOST_REPEATED / size(graph, simple)?).clamp(1, MOST_COPIES).ilog2();
    let Induction { stride, .. } = simple.counted.induction;
    let allocates = simple.order.nodes(graph, simple.found).any(|value| matches!(graph[value].op, Op::New(_)));
    if copies == 1 || allocates || simple.found.trips(graph) < LEAST_TRIPS || stride.abs() > LARGEST_STRIDE {
        return None;
    }
    let fast = simple.open_fast_loop(graph, copies);
    let (mut block, mut values) = (fast.body, fast.phis.clone());
    for copy in 1..=copies {
        block = simple.append_iteration(graph, block, &mut values, copy == copies);
    }
    // In one step, the variable is seen to be counted.
    let (counter, step) = (simple.counter(graph), graph.constant(Kind::Int, stride * copies));
    values[counter] =
        graph.create(Op::Binary(Binary::Add), Some(Kind::Int), &[fast.phis[counter], step], simple.origin(graph));
    graph.append(block, values[counter]);
    simple.close_fast_loop(graph, &fast, block, &values);
    Some(())
}
