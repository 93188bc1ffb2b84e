//! One slot's value: where it is, and what is known about it.
//!
//! Values are copied and compared all the time, so each is packed into two words that travel in registers.

use rvm_classfile::{FieldType, Kind};

use crate::host::ClassId;
use crate::masm::Reg;

/// Frame slots are numbered from the outermost frame's first local, on through the frames inlined above it.
pub type SlotIndex = u32;

/// A bound on slot indices. It exceeds the largest frame together with all that can be inlined above it.
pub const SLOTS: usize = 1 << SLOT.width;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Memory,
    Register(Reg),
    /// A constant. An `int` is extended by its sign.
    Bits(i64),
    /// The constant reference in the field at this address.
    Cell(u32),
    Alias(SlotIndex),
}

/// A bit field of a value's first word.
#[derive(Clone, Copy)]
struct Part {
    shift: u32,
    width: u32,
}

const SLOT: Part = Part { shift: 0, width: 18 };
const KIND: Part = SLOT.followed_by(3);
const LOCATION: Part = KIND.followed_by(3);
const STORED: Part = LOCATION.followed_by(1);
const NON_NULL: Part = STORED.followed_by(1);
const FITS: Part = NON_NULL.followed_by(4);
const CLASS: Part = FITS.followed_by(32);
const FACTS: u64 = NON_NULL.mask() | FITS.mask() | CLASS.mask();

// The values of `LOCATION`. Those from `BITS` up are lazy.
const MEMORY: u64 = 0;
const REGISTER: u64 = 1;
const BITS: u64 = 2;
const CELL: u64 = 3;
const ALIAS: u64 = 4;

impl Part {
    const fn followed_by(self, width: u32) -> Self {
        Self { shift: self.shift + self.width, width }
    }

    const fn mask(self) -> u64 {
        ((1 << self.width) - 1) << self.shift
    }

    const fn of(self, word: u64) -> u64 {
        (word & self.mask()) >> self.shift
    }

    const fn set(self, word: u64, content: u64) -> u64 {
        word & !self.mask() | content << self.shift
    }
}

/// What is known of a value. All of its copies carry the same facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts(u64);

impl Facts {
    pub const NONE: Self = Self(0);
    pub const NON_NULL: Self = Self::NONE.with_non_null(true);
    pub const BOOLEAN: Self = Self::fitting(FieldType::Boolean);

    /// For an `int` that is known to fit a narrower type.
    pub const fn fitting(ty: FieldType) -> Self {
        Self(FITS.set(0, ty as u64 + 1))
    }

    pub const fn with_non_null(self, non_null: bool) -> Self {
        Self(NON_NULL.set(self.0, non_null as u64))
    }

    /// Adds the exact class that the reference has, if it is not null.
    pub const fn with_class(self, class: ClassId) -> Self {
        Self(CLASS.set(self.0, class.0 as u64))
    }

    pub const fn instance_of(class: ClassId) -> Self {
        Self::NON_NULL.with_class(class)
    }

    pub const fn non_null(self) -> bool {
        NON_NULL.of(self.0) != 0
    }

    pub fn class(self) -> Option<ClassId> {
        match CLASS.of(self.0) {
            0 => None,
            address => Some(ClassId(address as u32)),
        }
    }

    /// The facts that both have.
    pub fn meet(self, other: Self) -> Self {
        let shared = |part: Part| if part.of(self.0 ^ other.0) == 0 { self.0 & part.mask() } else { 0 };
        Self(self.0 & other.0 & NON_NULL.mask() | shared(FITS) | shared(CLASS))
    }
}

/// The compiler's symbolic operand: the slot, kind, location and facts of one Java value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Value {
    word: u64,
    /// The register, bits, address or slot of the location.
    detail: i64,
}

impl Value {
    /// A value with no facts. It counts as stored only if its location is memory.
    #[inline]
    pub fn new(slot: SlotIndex, kind: Kind, location: Location) -> Self {
        let blank = Self { word: KIND.set(slot.into(), kind as u64), detail: 0 };
        blank.with_location(location).with_stored(location == Location::Memory)
    }

    #[inline]
    pub fn slot(self) -> SlotIndex {
        SLOT.of(self.word) as SlotIndex
    }

    #[inline]
    pub fn kind(self) -> Kind {
        Kind::ALL[(KIND.of(self.word) as usize).min(Kind::ALL.len() - 1)]
    }

    #[inline]
    pub fn location(self) -> Location {
        match LOCATION.of(self.word) {
            MEMORY => Location::Memory,
            REGISTER => Location::Register(Reg(self.detail as u8)),
            BITS => Location::Bits(self.detail),
            CELL => Location::Cell(self.detail as u32),
            _ => Location::Alias(self.detail as SlotIndex),
        }
    }

    /// Whether the slot's own memory holds the value.
    #[inline]
    pub fn is_stored(self) -> bool {
        STORED.of(self.word) != 0
    }

    #[inline]
    pub fn facts(self) -> Facts {
        Facts(self.word & FACTS)
    }

    /// Whether the value is a constant or an alias, and so needs no register or memory of its own.
    #[inline]
    pub fn is_lazy(self) -> bool {
        LOCATION.of(self.word) >= BITS
    }

    #[inline]
    pub fn is_in_memory(self) -> bool {
        LOCATION.of(self.word) == MEMORY
    }

    #[inline]
    pub fn is_alias(self) -> bool {
        LOCATION.of(self.word) == ALIAS
    }

    #[inline]
    pub fn is_alias_of(self, root: SlotIndex) -> bool {
        self.is_alias() & (self.detail == root.into())
    }

    #[inline]
    pub fn register(self) -> Option<Reg> {
        (LOCATION.of(self.word) == REGISTER).then_some(Reg(self.detail as u8))
    }

    /// The value's register as a set, which is empty if it has none.
    #[inline]
    pub fn registers(self) -> u64 {
        u64::from(LOCATION.of(self.word) == REGISTER).wrapping_shl(self.detail as u32)
    }

    /// The slot that an alias names, or the value's own slot.
    #[inline]
    pub fn root(self) -> SlotIndex {
        if self.is_alias() { self.detail as SlotIndex } else { self.slot() }
    }

    #[inline]
    pub fn with_slot(self, slot: SlotIndex) -> Self {
        Self { word: SLOT.set(self.word, slot.into()), ..self }
    }

    #[inline]
    pub fn with_location(self, location: Location) -> Self {
        let (location, detail) = match location {
            Location::Memory => (MEMORY, 0),
            Location::Register(reg) => (REGISTER, reg.0.into()),
            Location::Bits(bits) => (BITS, bits),
            Location::Cell(address) => (CELL, address.into()),
            Location::Alias(root) => (ALIAS, root.into()),
        };
        Self { word: LOCATION.set(self.word, location), detail }
    }

    #[inline]
    pub fn with_location_of(self, other: Self) -> Self {
        Self { word: LOCATION.set(self.word, LOCATION.of(other.word)), detail: other.detail }
    }

    #[inline]
    pub fn with_stored(self, stored: bool) -> Self {
        Self { word: STORED.set(self.word, stored.into()), ..self }
    }

    #[inline]
    pub fn with_facts(self, facts: Facts) -> Self {
        Self { word: self.word & !FACTS | facts.0, ..self }
    }
}
