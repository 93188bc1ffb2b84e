//! Choosing which instructions do the work of their arguments too, and so which others are needed at all.

use rvm_abi::layout::object::ARRAY_ELEMENTS;
use rvm_classfile::Kind;
use rvm_jit::masm::{Binary, Condition};

use super::program::Machine;
use crate::analysis::Order;
use crate::ir::{Access, Arguments, Graph, Op, Place, Test, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Plain,
    /// The element is this many beyond the index.
    Displaced(i8),
    /// The test compares the length of its first input, an array, with its second.
    Length(Condition),
    /// The test is of these bits of its first input.
    Bits(u32),
}

pub struct Selection {
    pub mode: Mode,
    pub inputs: Arguments,
}

/// By value; `None` for one that is not needed.
pub fn select(graph: &Graph, order: &Order, machine: &Machine) -> Vec<Option<Selection>> {
    let mut selections: Vec<Option<Selection>> = graph.nodes.iter().map(|_| None).collect();
    let (mut is_used, mut is_state_used) = (vec![false; graph.nodes.len()], vec![false; graph.states.len()]);
    for &phi in order.blocks.iter().flat_map(|&block| &graph[block].phis) {
        graph.arguments(phi).iter().for_each(|input| is_used[input.index()] = true);
    }
    for &value in order.blocks.iter().rev().flat_map(|&block| graph[block].nodes.iter().rev()) {
        if graph[value].op.is_removable() && !is_used[value.index()] {
            continue;
        }
        let mut inputs = graph.arguments(value);
        let mode = fuse(graph, value, &mut inputs, machine).unwrap_or(Mode::Plain);
        inputs.iter().for_each(|input| is_used[input.index()] = true);
        let mut next = graph[value].state;
        while let Some(state) = next.filter(|state| !std::mem::replace(&mut is_state_used[state.0 as usize], true)) {
            graph[state].own_values().for_each(|used| is_used[graph.resolve(used).index()] = true);
            next = graph[state].caller;
        }
        selections[value.index()] = Some(Selection { mode, inputs });
    }
    selections
}

/// Changes the inputs to suit the mode that it returns.
fn fuse(graph: &Graph, value: Value, inputs: &mut Arguments, machine: &Machine) -> Option<Mode> {
    let with_constant = |input: Value, op: Binary| {
        (graph[input].op == Op::Binary(op)).then_some(())?;
        Some((graph.argument(input, 0), graph.bits(graph.argument(input, 1))?))
    };
    match graph[value].op {
        Op::Load(Access { place: Place::Element, ty, .. }) | Op::Store(Access { place: Place::Element, ty, .. }) => {
            let (index, distance) =
                with_constant(inputs[1], Binary::Add).filter(|&(index, _)| graph[index].stamp.low >= 0)?;
            i8::try_from(ARRAY_ELEMENTS as i64 + distance * ty.size() as i64).ok()?;
            inputs[1] = index;
            Some(Mode::Displaced(distance as i8))
        }
        Op::Guard(Test::Compare(condition @ (Condition::Below | Condition::Above)), _) => {
            // Where a comparison reads memory for free, the length need not take a register.
            let (length, other, condition) = match condition {
                Condition::Below => (inputs[1], inputs[0], Condition::Above),
                _ => (inputs[0], inputs[1], condition),
            };
            (graph[length].op == Op::Length && machine.is_two_address).then_some(())?;
            inputs.copy_from_slice(&[graph.argument(length, 0), other]);
            Some(Mode::Length(condition))
        }
        Op::Guard(Test::Compare(Condition::Equal | Condition::NotEqual), _)
        | Op::Branch(Test::Compare(Condition::Equal | Condition::NotEqual)) => {
            let (tested, mask) = with_constant(inputs[0], Binary::And).filter(|_| graph.bits(inputs[1]) == Some(0))?;
            let mask = if graph.kind(tested) == Kind::Int { mask as u32 } else { u32::try_from(mask).ok()? };
            inputs[0] = tested;
            Some(Mode::Bits(mask))
        }
        Op::Publish => {
            inputs.clear();
            None
        }
        _ => None,
    }
}

/// Whether a select becomes a branch, which can take constants, and not a conditional move.
pub fn needs_branch(test: Test) -> bool {
    !matches!(test, Test::Compare(_))
        && !matches!(test, Test::Float { condition, .. } if !matches!(condition, Condition::Equal | Condition::NotEqual))
}

/// The condition under which a select of one and zero is one.
pub fn as_flag(graph: &Graph, select: Value) -> Option<Condition> {
    let Op::Select(Test::Compare(condition)) = graph[select].op else { return None };
    match [2, 3].map(|index| graph.bits(graph.argument(select, index))) {
        [Some(1), Some(0)] => Some(condition),
        [Some(0), Some(1)] => Some(condition.negated()),
        _ => None,
    }
}
