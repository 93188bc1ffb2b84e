//! Where each slot's value is at one point in the code, and what is known about it.
//!
//! The model is a table with one row for each *listed* slot. It lists few, so copying it is cheap however large the
//! frame. A slot that is not listed is in memory, or dead. A register has one owner; other copies are aliases. An
//! alias always names a lower slot that is not itself an alias, so a pop never removes a slot that an alias names.
//!
//! Nothing here emits code.

use std::ops::Range;

use rvm_classfile::Kind;

use super::value::{Facts, Place, SLOTS, Slot, Value};
use crate::bit_set::BitSet;
use crate::masm::Reg;

/// A set of locals of one frame. Only the first [`TRACKED`](Self::TRACKED) can be members; later ones always
/// stay in memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Locals {
    pub base: Slot,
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
    pub fn bit_of(self, slot: Slot) -> u64 {
        self.mask & Self::bit(slot.wrapping_sub(self.base))
    }

    #[inline]
    pub fn contains(self, slot: Slot) -> bool {
        self.bit_of(slot) != 0
    }
}

/// A saved model.
#[derive(Clone, Copy, Debug)]
pub struct State {
    start: u32,
    end: u32,
    pub top: Slot,
    /// Unlisted locals whose values do not matter.
    pub dead: Locals,
}

impl State {
    /// Where the values lie in [`Model::saved`].
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

const MOST_VALUES: usize = u64::BITS as usize;
const UNLISTED: u8 = 0;

pub struct Model {
    /// The first free slot of the innermost operand stack.
    pub top: Slot,
    values: [Value; MOST_VALUES],
    len: usize,
    /// By slot, one more than its position in `values`, or [`UNLISTED`].
    positions: Box<[u8; SLOTS]>,
    /// The positions of the aliases.
    aliases: u64,
    occupied: u64,
    /// The values of every [`State`].
    pub saved: Vec<Value>,
}

impl Default for Model {
    fn default() -> Self {
        let positions = vec![0; SLOTS].try_into().expect("the length is right");
        Self { top: 0, values: [Value::default(); _], len: 0, positions, aliases: 0, occupied: 0, saved: vec![] }
    }
}

impl Model {
    /// An instruction or a loop header begins with at most this many values listed, and adds at most `SPARE`.
    pub const CAPACITY: usize = MOST_VALUES - Self::SPARE;
    pub const SPARE: usize = 24;

    pub fn reset(&mut self) {
        self.clear();
        self.saved.clear();
    }

    /// Unlists every slot, so that all count as being in memory.
    pub fn clear(&mut self) {
        for value in &self.values[..self.len] {
            self.positions[value.slot() as usize] = UNLISTED;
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
    pub fn at(&self, position: usize) -> Value {
        // The remainder changes nothing, but lets the compiler omit the bounds check.
        self.values[position % MOST_VALUES]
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
    pub fn owner(&self, reg: Reg) -> Option<Slot> {
        if self.occupied & reg.bit() == 0 {
            return None;
        }
        let owner = self.values().iter().find(|value| value.register() == Some(reg))?;
        Some(owner.slot())
    }

    #[inline]
    pub fn position(&self, slot: Slot) -> Option<usize> {
        // `UNLISTED` wraps to a number that is out of range.
        let position = usize::from(self.positions[slot as usize % SLOTS]).wrapping_sub(1);
        (position < MOST_VALUES).then_some(position)
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> Option<Value> {
        self.position(slot).map(|position| self.at(position))
    }

    /// The value of a live slot, listed or not.
    #[inline]
    pub fn value(&self, slot: Slot, kind: Kind) -> Value {
        self.get(slot).unwrap_or(Value::new(slot, kind, Place::Memory))
    }

    #[inline]
    pub fn facts(&self, slot: Slot) -> Facts {
        self.get(slot).map_or(Facts::NONE, Value::facts)
    }

    #[inline]
    pub fn set(&mut self, value: Value) {
        let Some(position) = self.position(value.slot()) else { return self.add(value) };
        self.occupied &= !self.at(position).registers();
        self.aliases &= !(1 << position);
        self.put(position, value);
    }

    /// As `set`, for a slot that is not listed.
    #[inline]
    pub fn add(&mut self, value: Value) {
        debug_assert_eq!(self.position(value.slot()), None);
        self.len += 1;
        self.positions[value.slot() as usize] = self.len as u8;
        self.put(self.len - 1, value);
    }

    #[inline]
    fn put(&mut self, position: usize, value: Value) {
        debug_assert_eq!(self.occupied & value.registers(), 0);
        self.values[position] = value;
        self.occupied |= value.registers();
        self.aliases |= u64::from(value.is_alias()) << position;
    }

    /// Lists a live slot, and returns its value.
    #[inline]
    pub fn list(&mut self, slot: Slot, kind: Kind) -> Value {
        if let Some(value) = self.get(slot) {
            return value;
        }
        let value = Value::new(slot, kind, Place::Memory);
        self.add(value);
        value
    }

    /// Unlists a slot, moving the last value into its position.
    #[inline]
    pub fn remove(&mut self, slot: Slot) -> Option<Value> {
        self.position(slot).map(|position| self.remove_at(position))
    }

    #[inline]
    fn remove_at(&mut self, position: usize) -> Value {
        self.len -= 1;
        let value = self.at(position);
        self.aliases &= !(1 << position);
        self.positions[value.slot() as usize] = UNLISTED;
        if position != self.len {
            let last = self.at(self.len);
            self.values[position % MOST_VALUES] = last;
            self.positions[last.slot() as usize] = position as u8 + 1;
            self.aliases &= !(1 << self.len);
            self.aliases |= u64::from(last.is_alias()) << position;
        }
        self.occupied &= !value.registers();
        value
    }

    /// Unlists every slot from `top` up.
    pub fn truncate(&mut self, top: Slot) {
        // Highest first, because a removal moves the last value.
        let mut removed = self.rows_where(|value| value.slot() >= top);
        while let Some(position) = removed.pop_highest() {
            self.remove_at(position);
        }
        self.top = top;
    }

    #[inline]
    pub fn mark_stored(&mut self, position: usize) {
        self.values[position % MOST_VALUES] = self.at(position).with_stored(true);
    }

    /// The positions of the aliases of `root`.
    #[inline]
    fn aliases_of(&self, root: Slot) -> BitSet {
        let mut rows = 0;
        for position in BitSet(self.aliases) {
            rows |= u64::from(self.at(position).is_alias_of(root)) << position;
        }
        BitSet(rows)
    }

    #[inline]
    fn change(&mut self, positions: BitSet, change: impl Fn(Value) -> Value) {
        for position in positions {
            self.values[position % MOST_VALUES] = change(self.at(position));
        }
    }

    /// Records the facts of a reference, for all of its copies.
    pub fn learn(&mut self, slot: Slot, facts: Facts) {
        let root = self.list(slot, Kind::Reference).root();
        let mut copies = self.aliases_of(root);
        if let Some(position) = self.position(root) {
            copies.insert(position);
        }
        self.change(copies, |copy| copy.with_facts(facts));
    }

    /// Keeps only the facts that `other` shares.
    pub fn weaken_facts(&mut self, other: State) {
        let mut unmatched = self.rows_where(|_| true);
        for index in other.range() {
            let other = self.saved[index];
            if let Some(position) = self.position(other.slot()) {
                let value = self.values[position];
                self.values[position] = value.with_facts(value.facts().meet(other.facts()));
                unmatched.remove(position);
            }
        }
        self.change(unmatched, |value| value.with_facts(Facts::NONE));
    }

    #[inline]
    pub fn lowest_alias(&self, root: Slot) -> Option<Slot> {
        self.aliases_of(root).map(|position| self.at(position).slot()).min()
    }

    #[inline]
    pub fn redirect_aliases(&mut self, from: Slot, to: Slot) {
        self.change(self.aliases_of(from), |value| value.with_place(Place::Alias(to)));
    }

    /// Frees every register, since a call preserves none. Their values must have been stored.
    pub fn lose_registers(&mut self) {
        debug_assert!(self.values().iter().all(|value| value.is_lazy() || value.is_stored()));
        if self.occupied != 0 {
            self.change(self.rows_where(|value| value.register().is_some()), |value| value.with_place(Place::Memory));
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
        for (position, (&value, target)) in values.iter().zip(&mut self.values).enumerate() {
            *target = value;
            self.positions[value.slot() as usize] = position as u8 + 1;
            occupied |= value.registers();
            aliases |= u64::from(value.is_alias()) << position;
        }
        self.top = state.top;
        self.len = values.len();
        self.occupied = occupied;
        self.aliases = aliases;
    }
}
