//! Where each slot's value is at one point in the code, and what is known about it.
//!
//! The model lists only a few slots, so copying it is cheap however large the frame. A slot that is not
//! listed is in memory, or dead. A register has one owner; other copies are aliases, which always name a
//! lower slot that is not itself an alias, so popping never strands one.
//!
//! Nothing here emits code.

use std::ops::Range;

use rvm_classfile::{FieldType, Kind};

use crate::host::ClassId;
use crate::masm::Reg;

/// Slots are numbered from the outermost frame's first local, on through the frames inlined above it.
pub type Slot = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Memory,
    Register(Reg),
    /// A constant. An `int` is extended by its sign.
    Bits(i64),
    /// The constant reference in the field at this address.
    Cell(u32),
    Alias(Slot),
}

impl Place {
    /// Whether the value has yet to be put anywhere of its own.
    pub fn is_lazy(self) -> bool {
        !matches!(self, Self::Memory | Self::Register(_))
    }
}

/// What is known of a value. All of its copies carry the same facts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    pub non_null: bool,
    /// The exact class, if the reference is not null.
    pub class: Option<ClassId>,
    /// A type that the `int` is known to fit.
    pub fits: Option<FieldType>,
}

impl Facts {
    pub const NONE: Self = Self { non_null: false, class: None, fits: None };
    pub const NON_NULL: Self = Self { non_null: true, ..Self::NONE };
    pub const BOOLEAN: Self = Self::fitting(FieldType::Boolean);

    pub const fn instance_of(class: ClassId) -> Self {
        Self { class: Some(class), ..Self::NON_NULL }
    }

    pub const fn fitting(ty: FieldType) -> Self {
        Self { fits: Some(ty), ..Self::NONE }
    }

    /// What holds whichever of the two applies.
    pub fn meet(self, other: Self) -> Self {
        Self {
            non_null: self.non_null & other.non_null,
            class: self.class.filter(|_| self.class == other.class),
            fits: self.fits.filter(|_| self.fits == other.fits),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub slot: Slot,
    pub kind: Kind,
    pub place: Place,
    /// Whether the slot's own memory holds the value.
    pub stored: bool,
    pub facts: Facts,
}

impl Value {
    pub fn new(slot: Slot, kind: Kind, place: Place) -> Self {
        Self { slot, kind, place, stored: place == Place::Memory, facts: Facts::NONE }
    }

    /// The slot that really holds the value.
    pub fn root(&self) -> Slot {
        if let Place::Alias(root) = self.place { root } else { self.slot }
    }
}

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
    pub fn bit(index: impl Into<u32>) -> u64 {
        1u64.checked_shl(index.into()).unwrap_or(0)
    }

    pub fn contains(self, slot: Slot) -> bool {
        self.mask & Self::bit(slot.wrapping_sub(self.base)) != 0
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

pub struct Model {
    /// The first free slot of the innermost operand stack.
    pub top: Slot,
    values: Vec<Value>,
    /// By slot, a position in `values` that is right only if the value there agrees.
    positions: Vec<u8>,
    owners: [Slot; Reg::COUNT],
    occupied: u64,
    /// The values of every [`State`].
    pub saved: Vec<Value>,
}

impl Default for Model {
    fn default() -> Self {
        Self { top: 0, values: vec![], positions: vec![], owners: [0; Reg::COUNT], occupied: 0, saved: vec![] }
    }
}

impl Model {
    /// An instruction begins with at most this many values listed, and leaves fewer than 128.
    pub const CAPACITY: usize = 48;

    pub fn reset(&mut self, slots: usize) {
        self.clear();
        self.saved.clear();
        if self.positions.len() < slots {
            self.positions.resize(slots, 0);
        }
    }

    /// Says that every slot is in memory.
    pub fn clear(&mut self) {
        self.values.clear();
        self.occupied = 0;
    }

    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// The registers that have an owner.
    pub fn occupied(&self) -> u64 {
        self.occupied
    }

    pub fn owner(&self, reg: Reg) -> Option<Slot> {
        (self.occupied & reg.bit() != 0).then(|| self.owners[usize::from(reg.0)])
    }

    pub fn position(&self, slot: Slot) -> Option<usize> {
        let position = usize::from(self.positions[slot as usize]);
        self.values.get(position).is_some_and(|value| value.slot == slot).then_some(position)
    }

    pub fn get(&self, slot: Slot) -> Option<Value> {
        self.position(slot).map(|position| self.values[position])
    }

    /// The value of a live slot, listed or not.
    pub fn value(&self, slot: Slot, kind: Kind) -> Value {
        self.get(slot).unwrap_or(Value::new(slot, kind, Place::Memory))
    }

    pub fn facts(&self, slot: Slot) -> Facts {
        self.get(slot).map_or(Facts::NONE, |value| value.facts)
    }

    pub fn set(&mut self, value: Value) {
        match self.position(value.slot) {
            Some(position) => {
                self.vacate(self.values[position].place);
                self.values[position] = value;
            }
            None => {
                self.positions[value.slot as usize] = self.values.len() as u8;
                self.values.push(value);
            }
        }
        if let Place::Register(reg) = value.place {
            debug_assert_eq!(self.owner(reg), None);
            self.occupied |= reg.bit();
            self.owners[usize::from(reg.0)] = value.slot;
        }
    }

    /// Unlists a slot, moving the last value into its position.
    pub fn remove(&mut self, slot: Slot) -> Option<Value> {
        let position = self.position(slot)?;
        let value = self.values.swap_remove(position);
        if let Some(moved) = self.values.get(position) {
            self.positions[moved.slot as usize] = position as u8;
        }
        self.vacate(value.place);
        Some(value)
    }

    /// Unlists every slot from `top` up.
    pub fn truncate(&mut self, top: Slot) {
        for position in (0..self.values.len()).rev() {
            if self.values[position].slot >= top {
                self.remove(self.values[position].slot);
            }
        }
        self.top = top;
    }

    pub fn mark_stored(&mut self, position: usize) {
        self.values[position].stored = true;
    }

    /// Records the facts of a reference, for all of its copies.
    pub fn learn(&mut self, slot: Slot, facts: Facts) {
        let value = self.value(slot, Kind::Reference);
        self.set(value);
        self.values.iter_mut().filter(|copy| copy.root() == value.root()).for_each(|copy| copy.facts = facts);
    }

    /// Keeps only the facts that `other` shares.
    pub fn weaken_facts(&mut self, other: State) {
        let others = &self.saved[other.range()];
        for value in self.values.iter_mut().filter(|value| value.facts != Facts::NONE) {
            let other = others.iter().find(|other| other.slot == value.slot);
            value.facts = other.map_or(Facts::NONE, |other| value.facts.meet(other.facts));
        }
    }

    pub fn lowest_alias(&self, root: Slot) -> Option<Slot> {
        self.values.iter().filter(|value| value.place == Place::Alias(root)).map(|value| value.slot).min()
    }

    pub fn redirect_aliases(&mut self, from: Slot, to: Slot) {
        for value in self.values.iter_mut().filter(|value| value.place == Place::Alias(from)) {
            value.place = Place::Alias(to);
        }
    }

    /// What a call does to registers, whose values have been stored.
    pub fn lose_registers(&mut self) {
        for value in self.values.iter_mut().filter(|value| !value.place.is_lazy()) {
            debug_assert!(value.stored);
            value.place = Place::Memory;
        }
        self.occupied = 0;
    }

    pub fn save(&mut self) -> State {
        let start = self.saved.len();
        self.saved.extend_from_slice(&self.values);
        self.saved_since(start, Locals::default())
    }

    /// The state whose values have been pushed on `saved` since it had length `start`.
    pub fn saved_since(&self, start: usize, dead: Locals) -> State {
        State { start: start as u32, end: self.saved.len() as u32, top: self.top, dead }
    }

    pub fn restore(&mut self, state: State) {
        self.clear();
        self.top = state.top;
        for index in state.range() {
            self.set(self.saved[index]);
        }
    }

    fn vacate(&mut self, place: Place) {
        if let Place::Register(reg) = place {
            self.occupied &= !reg.bit();
        }
    }
}
