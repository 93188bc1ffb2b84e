//! The kind of every slot on entry to each node: a forward analysis in which kinds that disagree become `None`.

use std::ops::Range;

use super::graph::Graph;
use super::locals::Locals;
use crate::code::Effect;
use crate::{Body, Instruction, Kind};

/// The numbered locals, then the operand stack.
pub(super) type Frame = Vec<Option<Kind>>;

#[derive(Clone)]
pub(super) struct Kinds {
    entries: Vec<Entry>,
    slots: Vec<Option<Kind>>,
}

#[derive(Clone, Default)]
struct Entry {
    slots: Option<Range<usize>>,
    changed: bool,
}

impl Kinds {
    pub fn of(body: &Body, graph: &Graph, locals: &Locals) -> Kinds {
        let mut kinds = Kinds {
            entries: vec![Entry::default(); graph.node_count()],
            slots: Vec::with_capacity(graph.post_order().len() * (locals.count + 1)),
        };
        let mut frame = Frame::with_capacity(locals.count + usize::from(body.code.max_stack));
        for kind in body.arguments() {
            push(&mut frame, kind);
        }
        frame.resize(locals.count, None);
        kinds.merge(0, &frame);
        let mut thrown = Frame::new();
        while kinds.entries.iter().any(|entry| entry.changed) {
            for node in graph.post_order().rev() {
                let (successors, region) = (graph.successors(node), graph.region(node));
                let has_changed = std::mem::take(&mut kinds.entries[node].changed);
                let leads_nowhere = successors.len() == 0 && region.is_none();
                if !has_changed || leads_nowhere {
                    continue;
                }
                frame.clear();
                frame.extend(kinds.entry(node));
                if let Some(block) = graph.blocks().get(node) {
                    if let Some(region) = region {
                        thrown.clear();
                        thrown.extend(&frame[..locals.count]);
                        weaken_by_stores(body, graph, locals, node, &mut thrown);
                        thrown.push(Some(Kind::Reference));
                        kinds.merge(region, &thrown);
                    }
                    run(body, locals, block.start..block.end, &mut frame);
                }
                for successor in successors {
                    kinds.merge(successor, &frame);
                }
            }
        }
        kinds
    }

    /// The frame on entry to `node`; empty if that is unreachable.
    #[inline]
    pub fn entry(&self, node: usize) -> &[Option<Kind>] {
        &self.slots[self.entries[node].slots.clone().unwrap_or_default()]
    }

    fn merge(&mut self, node: usize, frame: &[Option<Kind>]) {
        let entry = &mut self.entries[node];
        let Some(slots) = entry.slots.clone() else {
            *entry = Entry { slots: Some(self.slots.len()..self.slots.len() + frame.len()), changed: true };
            return self.slots.extend(frame);
        };
        let mut changed = false;
        // Comparing as integers lets the loop vectorise.
        let code = |kind: Option<Kind>| kind.map_or(Kind::Reference as u8 + 1, |kind| kind as u8);
        for (old, &new) in self.slots[slots].iter_mut().zip(frame) {
            let differs = code(*old) != code(new);
            changed |= differs & old.is_some();
            *old = if differs { None } else { *old };
        }
        entry.changed |= changed;
    }
}

/// Leaves in `frame` the locals that keep their kind before every instruction of `block`, as a handler sees them.
fn weaken_by_stores(body: &Body, graph: &Graph, locals: &Locals, block: usize, frame: &mut Frame) {
    for access in graph.accesses(block).iter().filter(|access| !access.reads) {
        let span = locals.span(access);
        let is_last = || Instruction::decode(body.code.bytecode, access.bci).1 == graph.blocks()[block].end;
        if frame[span.start] != Some(access.kind) && !is_last() {
            clear(frame, span);
        }
    }
}

/// Applies the instructions in `range` to `frame`.
pub(super) fn run(body: &Body, locals: &Locals, range: Range<u16>, frame: &mut Frame) {
    let mut bci = range.start;
    while bci < range.end {
        let (instruction, next) = Instruction::decode(body.code.bytecode, bci);
        bci = next;
        if let Instruction::Store(kind, slot) = instruction
            && let Some(number) = locals.number(slot)
        {
            clear(frame, number..number + usize::from(kind.slots()));
            frame[number] = Some(kind);
        }
        match instruction.effect(body.pool) {
            Effect::Shuffle(shuffle) => shuffle.apply(frame),
            Effect::Compute(popped, result) => {
                frame.truncate(frame.len() - usize::from(popped));
                if let Some(kind) = result {
                    push(frame, kind);
                }
            }
        }
    }
}

/// Makes `span` unusable, along with a two-slot value that ends in it.
#[inline]
fn clear(frame: &mut Frame, span: Range<usize>) {
    let splits = span.start > 0 && frame[span.start - 1].is_some_and(|kind| kind.slots() == 2);
    frame[span.start - usize::from(splits)..span.end].fill(None);
}

#[inline]
fn push(frame: &mut Frame, kind: Kind) {
    frame.push(Some(kind));
    if kind.slots() == 2 {
        frame.push(None);
    }
}
