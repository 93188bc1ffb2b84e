//! Verification by type inference (JVMS §4.10.2), subroutines included.
//!
//! Frames are kept only where paths join, and hold only the locals that the method uses, renumbered densely.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use super::machine::mark;
use super::types::{Frame, Type};
use super::{Machine, Verdict, reject};
use crate::Instruction;
use crate::flow::Locals;

/// A subroutine that every path to some instruction has entered and not left.
#[derive(Clone)]
struct Active {
    entry: u16,
    /// The locals written since.
    written: FixedBitSet,
}

#[derive(Clone)]
struct State {
    frame: Frame,
    /// Outermost first.
    active: Vec<Active>,
}

#[derive(Default)]
struct Subroutine {
    /// The offset of each `jsr`, and of the instruction after it.
    calls: Vec<(u16, u16)>,
    /// The offset of its one `ret`, once that is known.
    exit: Option<u16>,
}

/// What inference learnt about subroutines.
pub(super) struct Nesting {
    states: BTreeMap<u16, State>,
    subroutines: HashMap<u16, Subroutine>,
}

impl Nesting {
    /// Whether control has left the subroutine at `entry` on arriving at `bci`.
    pub fn has_left(&self, entry: u16, bci: u16) -> bool {
        self.states.get(&bci).is_some_and(|state| state.active.iter().all(|active| active.entry != entry))
    }

    /// Whether the `ret` at `bci` returns from the subroutine at `entry`.
    pub fn returns_from(&self, entry: u16, bci: u16) -> bool {
        self.subroutines.get(&entry).is_some_and(|subroutine| subroutine.exit == Some(bci))
    }
}

struct Inference<'m, 'a> {
    machine: &'m mut Machine<'a>,
    locals: Locals,
    /// The subroutines that are active at the machine's current instruction.
    active: Vec<Active>,
    found: Nesting,
    /// The joins whose state has changed since the code after them was last run.
    pending: BTreeSet<u16>,
}

pub(super) fn infer(machine: &mut Machine) -> Verdict<Nesting> {
    let body = machine.body;
    let locals = Locals::of(&body, body.code.instructions().filter_map(|(_, instruction)| instruction.local()));
    machine.class.charge(body.code.max_locals.into())?;
    machine.frame.locals.resize(locals.count, Type::TOP);
    let found = Nesting { states: BTreeMap::new(), subroutines: find_joins(machine)? };
    let mut inference = Inference { machine, locals, active: Vec::new(), found, pending: BTreeSet::new() };
    inference.flow_to(0)?;
    // Sweeping in bytecode order matters: a call is judged recursive by the paths seen so far.
    let mut position = 0;
    while let Some(&bci) = inference.pending.range(position..).next().or(inference.pending.first()) {
        inference.pending.remove(&bci);
        inference.run(bci)?;
        position = inference.machine.bci + 1;
    }
    Ok(inference.found)
}

/// Marks where frames must be kept, and lists the calls of each subroutine.
fn find_joins(machine: &mut Machine) -> Verdict<HashMap<u16, Subroutine>> {
    let code = machine.body.code;
    let mut subroutines: HashMap<u16, Subroutine> = HashMap::default();
    let join = |machine: &mut Machine, bci: u16| {
        if !machine.is_marked(bci, mark::BOUNDARY) {
            reject!("Illegal target of jump or branch");
        }
        machine.marks[usize::from(bci)] |= mark::JOIN;
        Ok(())
    };
    join(machine, 0)?;
    for row in code.handlers() {
        join(machine, row.handler)?;
    }
    for (bci, instruction) in code.instructions() {
        machine.bci = bci;
        instruction.try_for_each_target(|target| join(machine, target))?;
        if let Instruction::Jsr(entry) = instruction {
            subroutines.entry(entry).or_default().calls.push((bci, Instruction::decode(code.bytecode, bci).1));
        }
        if matches!(instruction, Instruction::Jsr(_) | Instruction::Ret(_)) {
            join(machine, bci)?;
        }
    }
    Ok(subroutines)
}

impl Inference<'_, '_> {
    /// Runs from the join at `bci` to the next join or unconditional transfer.
    fn run(&mut self, mut bci: u16) -> Verdict {
        let State { frame, active } = self.found.states[&bci].clone();
        self.machine.frame = frame;
        self.active = active;
        self.machine.locals_changed = true;
        loop {
            self.machine.bci = bci;
            self.machine.class.charge(16)?;
            if self.machine.locals_changed || self.machine.is_marked(bci, mark::RANGE_EDGE) {
                self.flow_to_handlers()?;
            }
            let (instruction, next) = Instruction::decode(self.machine.body.code.bytecode, bci);
            match self.renumber(instruction) {
                Instruction::Jsr(entry) => return self.call(entry),
                Instruction::Ret(slot) => return self.return_from(slot),
                instruction => self.execute(instruction)?,
            }
            instruction.try_for_each_target(|target| self.flow_to(target))?;
            if !instruction.falls_through() {
                return Ok(());
            }
            if self.machine.is_marked(next, mark::JOIN) || usize::from(next) == self.machine.body.code.bytecode.len() {
                return self.flow_to(next);
            }
            bci = next;
        }
    }

    fn renumber<'i>(&self, mut instruction: Instruction<'i>) -> Instruction<'i> {
        use Instruction::*;
        if let Load(_, slot) | Store(_, slot) | Increment(slot, _) | Ret(slot) = &mut instruction {
            *slot = self.locals.number(*slot).expect("every accessed slot is numbered") as u16;
        }
        instruction
    }

    fn execute(&mut self, instruction: Instruction) -> Verdict {
        let is_call_in_subroutine = matches!(instruction, Instruction::Invoke(..)) && !self.active.is_empty();
        let before = if is_call_in_subroutine { self.machine.frame.locals.clone() } else { Vec::new() };
        self.machine.class.charge(before.len())?;
        let constructed = self.machine.execute(instruction)?;
        if let Instruction::Store(kind, slot) = instruction {
            for written in slot..slot + kind.slots() {
                self.note_write(written.into());
            }
        }
        if constructed && self.machine.locals_changed {
            for (slot, old) in before.into_iter().enumerate() {
                if old != self.machine.frame.locals[slot] {
                    self.note_write(slot);
                }
            }
            self.flow_to_handlers()?;
        }
        Ok(())
    }

    fn note_write(&mut self, slot: usize) {
        for active in &mut self.active {
            active.written.insert(slot);
        }
        self.machine.locals_changed |= !self.active.is_empty();
    }

    fn call(&mut self, entry: u16) -> Verdict {
        if self.active.iter().any(|active| active.entry == entry) {
            reject!("Recursive call to jsr entry");
        }
        self.machine.execute(Instruction::Jsr(entry))?;
        self.active.push(Active { entry, written: FixedBitSet::with_capacity(self.locals.count) });
        self.forget_uninitialized();
        // The return to this caller depends on the caller's own locals.
        self.pending.extend(self.found.subroutines[&entry].exit);
        self.flow_to(entry)
    }

    fn return_from(&mut self, slot: u16) -> Verdict {
        let Some(entry) = self.machine.local(slot).subroutine() else {
            reject!("Bad local variable type: ret needs a return address");
        };
        let Some(depth) = self.active.iter().position(|active| active.entry == entry) else {
            reject!("Illegal return from subroutine");
        };
        let subroutine = self.found.subroutines.entry(entry).or_default();
        if *subroutine.exit.get_or_insert(self.machine.bci) != self.machine.bci {
            reject!("Multiple returns to single jsr");
        }
        let calls = subroutine.calls.clone();
        self.machine.class.charge(16 * calls.len())?;
        let written = std::mem::take(&mut self.active[depth].written);
        self.active.truncate(depth);
        self.forget_uninitialized();
        for (call, next) in calls {
            let Some(caller) = self.found.states.get(&call) else { continue };
            for slot in written.zeroes() {
                self.machine.frame.locals[slot] = caller.frame.locals[slot];
            }
            self.flow_to(next)?;
        }
        Ok(())
    }

    /// A new object cannot pass into or out of a subroutine before it is constructed.
    fn forget_uninitialized(&mut self) {
        let Frame { locals, stack, .. } = &mut self.machine.frame;
        for slot in locals.iter_mut().chain(stack) {
            if slot.allocation().is_some() {
                *slot = Type::TOP;
            }
        }
    }

    fn flow_to_handlers(&mut self) -> Verdict {
        let (bci, code) = (self.machine.bci, self.machine.body.code);
        self.machine.locals_changed = false;
        self.machine.class.charge(code.handlers().len() + 8 * self.machine.frame.stack.len())?;
        for row in code.handlers().filter(|row| row.covers(bci)) {
            let operands = std::mem::take(&mut self.machine.frame.stack);
            let caught = self.machine.caught(row.catch_type);
            self.machine.push(caught)?;
            self.flow_to(row.handler)?;
            self.machine.frame.stack = operands;
        }
        Ok(())
    }

    /// Merges the current state into the one kept at `target`.
    fn flow_to(&mut self, target: u16) -> Verdict {
        let Machine { class, frame, body, .. } = &mut *self.machine;
        if usize::from(target) == body.code.bytecode.len() {
            reject!("Falling off the end of the code");
        }
        let size = 32 + frame.locals.len() + frame.stack.len() + self.active.len() * (16 + self.locals.count / 32);
        let Some(kept) = self.found.states.get_mut(&target) else {
            class.charge(4 * size_of::<Type>() * size)?;
            self.found.states.insert(target, State { frame: frame.clone(), active: self.active.clone() });
            self.pending.insert(target);
            return Ok(());
        };
        class.charge(2 * size + kept.active.len() * self.active.len())?;
        if kept.frame.stack.len() != frame.stack.len() {
            reject!("Inconsistent stack height at branch target {target}");
        }
        let mut changed = frame.this_uninitialized && !kept.frame.this_uninitialized;
        kept.frame.this_uninitialized |= frame.this_uninitialized;
        for (is_stack, old, new) in
            [(true, &mut kept.frame.stack, &frame.stack), (false, &mut kept.frame.locals, &frame.locals)]
        {
            for (old, &new) in old.iter_mut().zip(new).filter(|(old, new)| old != new) {
                let merged = class.merge(*old, new)?;
                if is_stack && merged == Type::TOP {
                    reject!("Mismatched stack types at branch target {target}");
                }
                changed |= *old != merged;
                *old = merged;
            }
        }
        changed |= merge_active(&mut kept.active, &self.active);
        if changed {
            self.pending.insert(target);
        }
        Ok(())
    }
}

/// Keeps the subroutines that are active on both paths, with the writes of both. Tells whether `kept` changed.
fn merge_active(kept: &mut Vec<Active>, mut other: &[Active]) -> bool {
    let mut changed = false;
    kept.retain_mut(|active| {
        let Some(index) = other.iter().position(|it| it.entry == active.entry) else {
            changed = true;
            return false;
        };
        changed |= !other[index].written.is_subset(&active.written);
        active.written.union_with(&other[index].written);
        other = &other[index + 1..];
        true
    });
    changed
}
