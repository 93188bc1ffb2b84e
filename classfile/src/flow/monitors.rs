//! Proving that a method obeys structured locking (JVMS §2.11.10), so that it needs no checks as it runs.

use foldhash::HashMap;

use crate::code::Effect;
use crate::{Body, Instruction};

/// Bounds the analysis, counted in slots visited.
const WORK_LIMIT: usize = 1 << 26;

/// Slots with the same tag hold the same object.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tag {
    Unknown,
    /// The value that the instruction at this offset copied.
    Copied(u16),
    /// The object that the `monitorenter` at this offset locked.
    Locked(u16),
}

#[derive(Clone)]
struct State {
    /// The locals, then the operand stack.
    slots: Vec<Tag>,
    /// The monitors that the frame has entered, oldest first.
    held: Vec<Tag>,
}

struct Analysis<'a> {
    body: &'a Body<'a>,
    /// By offset: at each branch target and handler.
    states: HashMap<u16, State>,
    pending: Vec<u16>,
    work: usize,
}

/// Whether, on every path, each `monitorexit` releases the newest monitor that the frame has entered, and none is held
/// when the method returns or throws. False if that cannot be shown.
pub fn pairs_monitors(body: &Body) -> bool {
    let mut analysis = Analysis { body, states: HashMap::default(), pending: Vec::new(), work: 0 };
    analysis.run().is_some()
}

impl Analysis<'_> {
    fn run(&mut self) -> Option<()> {
        let mut is_target = vec![false; self.body.code.bytecode.len()];
        for (_, instruction) in self.body.code.instructions() {
            instruction.for_each_target(|target| is_target[usize::from(target)] = true);
        }
        for handler in self.body.code.handlers() {
            is_target[usize::from(handler.handler)] = true;
        }
        self.merge(0, &State { slots: vec![Tag::Unknown; self.body.code.max_locals.into()], held: Vec::new() })?;
        while let Some(mut bci) = self.pending.pop() {
            let mut state = self.states[&bci].clone();
            loop {
                let (instruction, next) = Instruction::decode(self.body.code.bytecode, bci);
                self.step(bci, &instruction, &mut state)?;
                if !instruction.falls_through() {
                    break;
                }
                if is_target[usize::from(next)] {
                    self.merge(next, &state)?;
                    break;
                }
                bci = next;
            }
        }
        Some(())
    }

    fn step(&mut self, bci: u16, instruction: &Instruction, state: &mut State) -> Option<()> {
        if may_throw(instruction) {
            self.throw(bci, state)?;
        }
        match *instruction {
            Instruction::Return(_) if !state.held.is_empty() => return None,
            Instruction::Load(kind, local) => {
                let tag = state.name(local.into(), bci);
                state.slots.extend(std::iter::repeat_n(tag, kind.slots().into()));
            }
            Instruction::Store(kind, local) => {
                for index in (local..local + kind.slots()).rev() {
                    state.slots[usize::from(index)] = state.slots.pop()?;
                }
            }
            Instruction::MonitorEnter => state.enter(bci)?,
            Instruction::MonitorExit => {
                let newest = state.held.pop()?;
                let object = state.slots.pop()?;
                if object != newest {
                    return None;
                }
            }
            _ => match instruction.effect(self.body.pool) {
                Effect::Shuffle(shuffle) => {
                    state.name(state.slots.len() - 1, bci);
                    shuffle.apply(&mut state.slots);
                }
                Effect::Compute(popped, result) => {
                    state.slots.truncate(state.slots.len() - usize::from(popped));
                    state.slots.extend(std::iter::repeat_n(Tag::Unknown, result.map_or(0, |kind| kind.slots().into())));
                }
            },
        }
        instruction.try_for_each_target(|target| self.merge(target, state).ok_or(())).ok()
    }

    fn throw(&mut self, bci: u16, state: &State) -> Option<()> {
        let (code, pool) = (self.body.code, self.body.pool);
        self.charge(code.handlers().len())?;
        for handler in code.handlers().filter(|handler| handler.covers(bci)) {
            let mut caught = state.clone();
            caught.slots.truncate(code.max_locals.into());
            caught.slots.push(Tag::Unknown);
            self.merge(handler.handler, &caught)?;
            if handler.catch_type == 0 || pool.class_name(handler.catch_type) == b"java/lang/Throwable" {
                return Some(());
            }
        }
        state.held.is_empty().then_some(())
    }

    fn merge(&mut self, bci: u16, state: &State) -> Option<()> {
        self.charge(state.slots.len() + state.held.len())?;
        let Some(known) = self.states.get_mut(&bci) else {
            self.states.insert(bci, state.clone());
            self.pending.push(bci);
            return Some(());
        };
        let mut has_changed = false;
        for (old, new) in known.slots.iter_mut().zip(&state.slots) {
            if old != new && *old != Tag::Unknown {
                *old = Tag::Unknown;
                has_changed = true;
            }
        }
        if has_changed {
            self.pending.push(bci);
        }
        (known.held == state.held).then_some(())
    }

    fn charge(&mut self, work: usize) -> Option<()> {
        self.work += work + 1;
        (self.work < WORK_LIMIT).then_some(())
    }
}

impl State {
    /// Gives a slot a tag if it has none, before it is copied.
    fn name(&mut self, slot: usize, bci: u16) -> Tag {
        if self.slots[slot] == Tag::Unknown {
            self.slots[slot] = Tag::Copied(bci);
        }
        self.slots[slot]
    }

    /// The object is named after this instruction, so that the held monitors agree wherever paths meet.
    fn enter(&mut self, bci: u16) -> Option<()> {
        let object = self.slots.pop()?;
        let tag = if self.held.contains(&object) { object } else { Tag::Locked(bci) };
        for slot in self.slots.iter_mut().filter(|slot| **slot == object && object != Tag::Unknown) {
            *slot = tag;
        }
        self.held.push(tag);
        Some(())
    }
}

/// A `monitorexit` that pairs up cannot fail.
fn may_throw(instruction: &Instruction) -> bool {
    use Instruction::*;
    match instruction {
        Binary(_, operation) => matches!(operation, crate::BinaryOp::Div | crate::BinaryOp::Rem),
        ArrayLoad(_) | ArrayStore(_) | ArrayLength | NewArray(_) | Throw | MonitorEnter => true,
        other => other.constant().is_some(),
    }
}
