//! Where each slot's value is at one point in the code, and what is known about it.
//!
//! The model is a table with one row for each *listed* slot. It lists few, so copying it is cheap however large the
//! frame. A slot that is not listed is in memory, or dead. A register has one owner; other copies are aliases. An
//! alias always names a lower slot that is not itself an alias, so a pop never removes a slot that an alias names.
//!
//! Nothing here emits code.

use std::ops::Range;

use rvm_classfile::Kind;

use super::value::{Facts, Location, SLOTS, SlotIndex, Value};
use crate::bit_set::BitSet;
use crate::masm::Reg;

/// A set of locals of one frame. Only the first [`TRACKED`](Self::TRACKED) can be members; later ones always
/// stay in memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Locals {
    pub base: SlotIndex,
    pub mask: u64,
}

impl Locals {
    pub const TRACKED: u16 = 64;

    /// The mask of one local.
    #[inline]
    pub fn bit(index: impl Into<u32>) -> u64 {
        1u64.unbounded_shl(index.into())
    }

    /// The mask of `slot`, if it is a member.
    #[inline]
    pub fn bit_of(self, slot: SlotIndex) -> u64 {
        self.mask & Self::bit(slot.wrapping_sub(self.base))
    }

    #[inline]
    pub fn contains(self, slot: SlotIndex) -> bool {
        self.bit_of(slot) != 0
    }
}

/// A saved model.
#[derive(Clone, Copy, Debug)]
pub struct State {
    start: u32,
    end: u32,
    pub top: SlotIndex,
    /// Unlisted locals whose values do not matter.
    pub dead: Locals,
}

impl State {
    /// Where the values lie in [`Model::saved`].
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

const MAX_ROWS: usize = u64::BITS as usize;
const UNLISTED: u8 = 0;

pub struct Model {
    /// The first free slot of the innermost operand stack.
    pub top: SlotIndex,
    values: [Value; MAX_ROWS],
    len: usize,
    /// By slot, one more than its row in `values`, or [`UNLISTED`].
    rows: Box<[u8; SLOTS]>,
    /// The rows of the aliases.
    aliases: u64,
    occupied: u64,
    /// The values of every [`State`].
    pub saved: Vec<Value>,
}

impl Default for Model {
    fn default() -> Self {
        let rows = vec![0; SLOTS].try_into().expect("the length is right");
        Self { top: 0, values: [Value::default(); _], len: 0, rows, aliases: 0, occupied: 0, saved: vec![] }
    }
}

impl Model {
    /// An instruction or a loop header begins with at most this many values listed, and adds at most `SPARE`.
    pub const CAPACITY: usize = MAX_ROWS - Self::SPARE;
    pub const SPARE: usize = 24;

    pub fn reset(&mut self) {
        self.clear();
        self.saved.clear();
    }

    /// Unlists every slot, so that all count as being in memory.
    pub fn clear(&mut self) {
        for value in &self.values[..self.len] {
            self.rows[value.slot() as usize] = UNLISTED;
        }
        self.len = 0;
        self.aliases = 0;
        self.occupied = 0;
    }

    #[inline]
    pub fn values(&self) -> &[Value] {
        &self.values[..self.len]
    }

    #[inline]
    pub fn at(&self, row: usize) -> Value {
        // The remainder changes nothing, but lets the compiler omit the bounds check.
        self.values[row % MAX_ROWS]
    }

    /// The rows whose values pass a test. Tests use `&` rather than `&&`, which keeps this loop free of branches.
    #[inline]
    pub fn rows_where(&self, is_wanted: impl Fn(Value) -> bool) -> BitSet {
        let mut rows = 0;
        for &value in self.values().iter().rev() {
            rows = rows << 1 | u64::from(is_wanted(value));
        }
        BitSet(rows)
    }

    /// The value that `value` is an alias of, or `value` itself if it is not an alias.
    #[inline]
    pub fn source(&self, value: Value) -> Value {
        if value.is_alias() { self.value(value.root(), value.kind()) } else { value }
    }

    /// The registers that have an owner.
    pub fn occupied(&self) -> u64 {
        self.occupied
    }

    #[inline]
    pub fn owner(&self, reg: Reg) -> Option<SlotIndex> {
        if self.occupied & reg.bit() == 0 {
            return None;
        }
        let owner = self.values().iter().find(|value| value.register() == Some(reg))?;
        Some(owner.slot())
    }

    #[inline]
    pub fn row_of(&self, slot: SlotIndex) -> Option<usize> {
        // `UNLISTED` wraps to a number that is out of range.
        let row = usize::from(self.rows[slot as usize % SLOTS]).wrapping_sub(1);
        (row < MAX_ROWS).then_some(row)
    }

    #[inline]
    pub fn get(&self, slot: SlotIndex) -> Option<Value> {
        self.row_of(slot).map(|row| self.at(row))
    }

    /// The value of a live slot, listed or not.
    #[inline]
    pub fn value(&self, slot: SlotIndex, kind: Kind) -> Value {
        self.get(slot).unwrap_or(Value::new(slot, kind, Location::Memory))
    }

    #[inline]
    pub fn facts(&self, slot: SlotIndex) -> Facts {
        self.get(slot).map_or(Facts::NONE, Value::facts)
    }

    #[inline]
    pub fn set(&mut self, value: Value) {
        let Some(row) = self.row_of(value.slot()) else { return self.add(value) };
        self.occupied &= !self.at(row).registers();
        self.aliases &= !(1 << row);
        self.put(row, value);
    }

    /// As `set`, for a slot that is not listed.
    #[inline]
    pub fn add(&mut self, value: Value) {
        debug_assert_eq!(self.row_of(value.slot()), None);
        self.len += 1;
        self.rows[value.slot() as usize] = self.len as u8;
        self.put(self.len - 1, value);
    }

    #[inline]
    fn put(&mut self, row: usize, value: Value) {
        debug_assert_eq!(self.occupied & value.registers(), 0);
        self.values[row] = value;
        self.occupied |= value.registers();
        self.aliases |= u64::from(value.is_alias()) << row;
    }

    /// Lists a live slot, and returns its value.
    #[inline]
    pub fn list(&mut self, slot: SlotIndex, kind: Kind) -> Value {
        if let Some(value) = self.get(slot) {
            return value;
        }
        let value = Value::new(slot, kind, Location::Memory);
        self.add(value);
        value
    }

    /// Unlists a slot, moving the last value into its row.
    #[inline]
    pub fn remove(&mut self, slot: SlotIndex) -> Option<Value> {
        self.row_of(slot).map(|row| self.remove_at(row))
    }

    #[inline]
    fn remove_at(&mut self, row: usize) -> Value {
        self.len -= 1;
        let value = self.at(row);
        self.aliases &= !(1 << row);
        self.rows[value.slot() as usize] = UNLISTED;
        if row != self.len {
            let last = self.at(self.len);
            self.values[row % MAX_ROWS] = last;
            self.rows[last.slot() as usize] = row as u8 + 1;
            self.aliases &= !(1 << self.len);
            self.aliases |= u64::from(last.is_alias()) << row;
        }
        self.occupied &= !value.registers();
        value
    }

    /// Unlists every slot from `top` up.
    pub fn truncate(&mut self, top: SlotIndex) {
        // Highest first, because a removal moves the last value.
        let mut removed = self.rows_where(|value| value.slot() >= top);
        while let Some(row) = removed.pop_highest() {
            self.remove_at(row);
        }
        self.top = top;
    }

    #[inline]
    pub fn mark_stored(&mut self, row: usize) {
        self.values[row % MAX_ROWS] = self.at(row).with_stored(true);
    }

    /// The rows of the aliases of `root`.
    #[inline]
    fn aliases_of(&self, root: SlotIndex) -> BitSet {
        let mut rows = 0;
        for row in BitSet(self.aliases) {
            rows |= u64::from(self.at(row).is_alias_of(root)) << row;
        }
        BitSet(rows)
    }

    #[inline]
    fn change(&mut self, rows: BitSet, change: impl Fn(Value) -> Value) {
        for row in rows {
            self.values[row % MAX_ROWS] = change(self.at(row));
        }
    }

    /// Records the facts of a reference, for all of its copies.
    pub fn set_facts(&mut self, slot: SlotIndex, facts: Facts) {
        let root = self.list(slot, Kind::Reference).root();
        let mut copies = self.aliases_of(root);
        if let Some(row) = self.row_of(root) {
            copies.insert(row);
        }
        self.change(copies, |copy| copy.with_facts(facts));
    }

    /// Keeps only the facts that `other` shares.
    pub fn weaken_facts(&mut self, other: State) {
        let mut unmatched = self.rows_where(|_| true);
        for index in other.range() {
            let other = self.saved[index];
            if let Some(row) = self.row_of(other.slot()) {
                let value = self.values[row];
                self.values[row] = value.with_facts(value.facts().meet(other.facts()));
                unmatched.remove(row);
            }
        }
        self.change(unmatched, |value| value.with_facts(Facts::NONE));
    }

    #[inline]
    pub fn lowest_alias(&self, root: SlotIndex) -> Option<SlotIndex> {
        self.aliases_of(root).map(|row| self.at(row).slot()).min()
    }

    #[inline]
    pub fn redirect_aliases(&mut self, from: SlotIndex, to: SlotIndex) {
        self.change(self.aliases_of(from), |value| value.with_location(Location::Alias(to)));
    }

    /// Frees every register, since a call preserves none. Their values must have been stored.
    pub fn lose_registers(&mut self) {
        debug_assert!(self.values().iter().all(|value| value.is_lazy() || value.is_stored()));
        if self.occupied != 0 {
            self.change(self.rows_where(|value| value.register().is_some()), |value| {
                value.with_location(Location::Memory)
            });
        }
        self.occupied = 0;
    }

    pub fn save(&mut self) -> State {
        let start = self.saved.len();
        self.saved.extend_from_slice(&self.values[..self.len]);
        self.saved_since(start, Locals::default())
    }

    /// The state whose values have been pushed on `saved` since it had length `start`.
    pub fn saved_since(&self, start: usize, dead: Locals) -> State {
        State { start: start as u32, end: self.saved.len() as u32, top: self.top, dead }
    }

    pub fn restore(&mut self, state: State) {
        self.clear();
        let values = &self.saved[state.range()];
        let (mut occupied, mut aliases) = (0, 0);
        for (row, (&value, target)) in values.iter().zip(&mut self.values).enumerate() {
            *target = value;
            self.rows[value.slot() as usize] = row as u8 + 1;
            occupied |= value.registers();
            aliases |= u64::from(value.is_alias()) << row;
        }
        self.top = state.top;
        self.len = values.len();
        self.occupied = occupied;
        self.aliases = aliases;
    }
}
