//! The translator's model of the operand stack.

use rvm_classfile::Kind;

use super::{Style, Translator};
use crate::execution::interpreter::op::Opcode;

/// Only this many slots are modelled, one for each bit of `Op::vacant`. Deeper values go straight home.
pub const LAZY_SLOTS: usize = u8::BITS as usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    /// In its own slot; or the second half of a `long` or `double`.
    Home,
    /// The same as the local, or the lower stack slot, at this offset.
    Copy(i32),
    Const(i64),
}

/// A value that has left the stack.
#[derive(Clone, Copy)]
pub struct Popped {
    operand: Operand,
    depth: u16,
}

impl Popped {
    pub fn constant(self) -> Option<i64> {
        if let Operand::Const(bits) = self.operand { Some(bits) } else { None }
    }
}

impl Translator<'_> {
    pub(super) fn vacant_slots(&self) -> u8 {
        (0..LAZY_SLOTS).fold(0, |mask, depth| mask | u8::from(self.lazy[depth] != Operand::Home) << depth)
    }

    pub(super) fn start_block(&mut self, falls_in: bool, depth: u16) {
        if falls_in {
            self.settle_stack();
        }
        (self.lazy, self.depth, self.fresh_result) = ([Operand::Home; LAZY_SLOTS], depth, None);
    }

    pub(super) fn push(&mut self, slots: u16, operand: Operand) {
        match self.lazy.get_mut(usize::from(self.depth)).filter(|_| self.style == Style::Fused) {
            Some(entry) => *entry = operand,
            None => self.place(operand, self.shape.operand(self.depth)),
        }
        self.fresh_result = self.fresh_result.filter(|&depth| depth < self.depth);
        self.depth += slots;
    }

    pub(super) fn pop(&mut self, slots: u16) -> Popped {
        let mut operand = Operand::Home;
        for _ in 0..slots {
            self.depth -= 1;
            operand = self
                .lazy
                .get_mut(usize::from(self.depth))
                .map_or(Operand::Home, |entry| std::mem::replace(entry, Operand::Home));
        }
        Popped { operand, depth: self.depth }
    }

    /// The slot from which an instruction can read the value.
    pub(super) fn slot_of(&mut self, value: Popped) -> i32 {
        let home = self.shape.operand(value.depth);
        match value.operand {
            Operand::Copy(slot) => slot,
            other => {
                self.place(other, home);
                home
            }
        }
    }

    pub(super) fn pop_slot(&mut self, kind: Kind) -> i32 {
        let value = self.pop(kind.slots());
        self.slot_of(value)
    }

    /// Emits an instruction whose result, `slots` wide, goes on the stack.
    pub(super) fn produce(&mut self, slots: u16, opcode: Opcode, [b, c]: [i32; 2]) {
        self.emit(opcode, [self.shape.operand(self.depth), b, c]);
        self.fresh_result = (self.style == Style::Fused).then_some(self.depth);
        self.depth += slots;
    }

    fn place(&mut self, operand: Operand, slot: i32) {
        match operand {
            Operand::Home => {}
            Operand::Copy(source) => self.emit(Opcode::Move, [slot, source, 0]),
            Operand::Const(bits) => self.emit(Opcode::Const, [slot, bits as i32, (bits >> 32) as i32]),
        }
    }

    /// Puts a popped value in `slot`: for nothing, if the instruction that made it can write there itself.
    pub(super) fn send(&mut self, value: Popped, slot: i32) {
        match (value.operand, self.drafts.last_mut()) {
            (Operand::Home, Some(last)) if self.fresh_result == Some(value.depth) => {
                last.operands[0] = slot;
                self.fresh_result = None;
            }
            (Operand::Home, _) => self.place(Operand::Copy(self.shape.operand(value.depth)), slot),
            (other, _) => self.place(other, slot),
        }
    }

    fn settle(&mut self, should: impl Fn(usize, Operand) -> bool) {
        for depth in 0..LAZY_SLOTS.min(self.depth.into()) {
            if self.lazy[depth] != Operand::Home && should(depth, self.lazy[depth]) {
                let operand = std::mem::replace(&mut self.lazy[depth], Operand::Home);
                self.place(operand, self.shape.operand(depth as u16));
                // Nothing else holds the value now, so the collector must see the slot if this bytecode is a safepoint.
                self.vacant &= !(1 << depth);
            }
        }
    }

    pub(super) fn settle_stack(&mut self) {
        self.settle(|_, _| true);
    }

    /// Gives their own slots to the copies of a local that is about to change. Writing either half of a `long`
    /// ends it for the collector, but it is no reference, and its first slot still holds the value.
    pub(super) fn release_local(&mut self, index: u16, slots: u16) {
        let written = self.shape.local(index)..=self.shape.local(index + (slots - 1));
        self.settle(|_, operand| matches!(operand, Operand::Copy(slot) if written.contains(&slot)));
    }

    /// `dup` and `dup2`.
    pub(super) fn duplicate(&mut self, slots: u16) {
        for _ in 0..slots {
            let depth = self.depth - slots;
            let lazy = self.lazy.get(usize::from(depth)).copied().filter(|operand| *operand != Operand::Home);
            self.push(1, lazy.unwrap_or(Operand::Copy(self.shape.operand(depth))));
        }
        self.fresh_result = None;
    }

    /// Copies the top `slots` slots to below the `under` slots beneath them: the `dup_x` family.
    pub(super) fn duplicate_under(&mut self, slots: u16, under: u16) {
        let base = self.depth - slots - under;
        self.settle(|depth, _| depth >= usize::from(base));
        for depth in (base..self.depth).rev() {
            self.place(Operand::Copy(self.shape.operand(depth)), self.shape.operand(depth + slots));
        }
        for index in 0..slots {
            self.place(Operand::Copy(self.shape.operand(self.depth + index)), self.shape.operand(base + index));
        }
        self.depth += slots;
    }

    pub(super) fn swap(&mut self) {
        self.settle_stack();
        // The first argument's slot is free between calls.
        let (lower, upper, spare) = (self.shape.operand(self.depth - 2), self.shape.operand(self.depth - 1), 0);
        for (from, to) in [(lower, spare), (upper, lower), (spare, upper)] {
            self.place(Operand::Copy(from), to);
        }
    }
}
