//! The least that a one-pass translator must know ahead: where control joins, and how deep the stack is there.

use fixedbitset::FixedBitSet;

use crate::{Body, Handler, Instruction};

/// A reachable branch target or handler entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    /// Slots on the operand stack.
    pub depth: u16,
    /// Whether a branch at or after the label targets it.
    pub loop_header: bool,
}

/// The labels of a verified, subroutine-free method. Code after an unconditional transfer is unreachable until the
/// next label.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// By offset; empty for straight-line code.
    labels: Vec<Option<Label>>,
    has_monitors: bool,
}

impl Outline {
    pub fn of(body: &Body) -> Outline {
        let mut handlers: Vec<Handler> = body.code.handlers().collect();
        if handlers.is_empty() && is_straight(body.code.bytecode) {
            return Outline::default();
        }
        let length = body.code.bytecode.len();
        let mut walk = Walk {
            body,
            labels: vec![None; length],
            reached: FixedBitSet::with_capacity(length),
            pending: Vec::new(),
            has_monitors: false,
        };
        walk.explore(0, 0);
        // A handler is reachable once some code that it covers is, which may be another handler's.
        loop {
            let waiting = handlers.len();
            handlers.retain(|row| {
                let reachable = walk.reached.contains_any_in_range(usize::from(row.start)..row.end.into());
                if reachable {
                    walk.label(row.handler, 1);
                    walk.explore(row.handler, 1);
                }
                !reachable
            });
            if handlers.len() == waiting {
                return Outline { labels: walk.labels, has_monitors: walk.has_monitors };
            }
        }
    }

    pub fn has_monitors(&self) -> bool {
        self.has_monitors
    }

    #[inline]
    pub fn label(&self, bci: u16) -> Option<Label> {
        *self.labels.get(usize::from(bci))?
    }
}

fn is_monitor(instruction: &Instruction) -> bool {
    matches!(instruction, Instruction::MonitorEnter | Instruction::MonitorExit)
}

/// Whether control reaches the method's exit without a branch or a monitor. This reads no descriptor.
fn is_straight(bytecode: &[u8]) -> bool {
    let mut bci = 0;
    loop {
        let (instruction, next) = Instruction::decode(bytecode, bci);
        if is_monitor(&instruction) || instruction.has_targets() {
            return false;
        }
        if !instruction.falls_through() {
            return true;
        }
        bci = next;
    }
}

struct Walk<'a> {
    body: &'a Body<'a>,
    labels: Vec<Option<Label>>,
    reached: FixedBitSet,
    /// Offsets still to visit, each with its stack depth.
    pending: Vec<(u16, u16)>,
    has_monitors: bool,
}

impl Walk<'_> {
    fn label(&mut self, bci: u16, depth: u16) -> &mut Label {
        self.labels[usize::from(bci)].get_or_insert(Label { depth, loop_header: false })
    }

    /// Visits all the code that `start` leads to, short of handlers.
    fn explore(&mut self, start: u16, depth: u16) {
        self.pending.push((start, depth));
        while let Some((mut bci, mut depth)) = self.pending.pop() {
            while !self.reached.put(bci.into()) {
                let (instruction, next) = Instruction::decode(self.body.code.bytecode, bci);
                let (popped, pushed) = instruction.stack_effect(self.body.pool);
                depth = depth - popped + pushed;
                self.has_monitors |= is_monitor(&instruction);
                instruction.for_each_target(|target| {
                    self.label(target, depth).loop_header |= target <= bci;
                    self.pending.push((target, depth));
                });
                if !instruction.falls_through() {
                    break;
                }
                bci = next;
            }
        }
    }
}
