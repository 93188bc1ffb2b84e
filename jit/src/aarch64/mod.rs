//! The AArch64 back end, for Armv8.0, with the atomic instructions of Armv8.1 where the CPU has them.
//!
//! `x16` builds addresses and `x17` values that an instruction cannot encode; `v31` is a temporary too. `x18` is
//! left to the platform. Of the registers that C preserves, `x19` to `x22` have fixed roles, and the rest are never
//! touched. The carry flag says that a call threw.

// `dynasm!` converts every register operand, whatever its type.
#![allow(clippy::useless_conversion)]

#[macro_use]
mod syntax;
mod atomics;
mod control;
mod floats;
mod integers;
mod memory;
mod vectors;

use dynasmrt::aarch64::Aarch64Relocation;
use rvm_abi::layout::map;

use crate::masm::{Buffer, Condition, MacroAssembler, Reg};

pub const ADDRESS: Reg = Reg(16);
const VALUE: Reg = Reg(17);
/// Holds [`map::CARDS`].
const CARDS: Reg = Reg(21);
/// Holds [`ANCHOR_VALUE`]. Every stub is one addition away from it, and its low byte marks a card.
pub const ANCHOR: Reg = Reg(22);
pub const ANCHOR_VALUE: i32 = map::CODE.start as i32 + 1;
/// Reads as zero in the instructions that are given it here.
const ZERO: Reg = Reg(31);

pub struct Aarch64 {
    ops: Buffer,
    atomics: Atomics,
}

/// How a read-modify-write is made atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomics {
    /// A loop over an exclusive load and store.
    Exclusive,
    /// One instruction of the Large System Extensions, which stays fast under contention.
    Lse,
}

impl Aarch64 {
    pub fn new(atomics: Atomics) -> Self {
        Self { ops: Buffer::default(), atomics }
    }
}

/// For the CPU that is running.
#[cfg(target_arch = "aarch64")]
impl Default for Aarch64 {
    fn default() -> Self {
        Self::new(if crate::has_cpu_extensions() { Atomics::Lse } else { Atomics::Exclusive })
    }
}

/// A condition code.
#[derive(Clone, Copy)]
enum Flags {
    Eq,
    Ne,
    Hs,
    Lo,
    Mi,
    Pl,
    Hi,
    Ls,
    Ge,
    Lt,
    Gt,
    Le,
}

impl Flags {
    fn negated(self) -> Self {
        use Flags::*;
        match self {
            Eq => Ne,
            Ne => Eq,
            Hs => Lo,
            Lo => Hs,
            Mi => Pl,
            Pl => Mi,
            Hi => Ls,
            Ls => Hi,
            Ge => Lt,
            Lt => Ge,
            Gt => Le,
            Le => Gt,
        }
    }
}

impl From<Condition> for Flags {
    fn from(condition: Condition) -> Self {
        match condition {
            Condition::Equal => Self::Eq,
            Condition::NotEqual => Self::Ne,
            Condition::Less => Self::Lt,
            Condition::GreaterOrEqual => Self::Ge,
            Condition::Greater => Self::Gt,
            Condition::LessOrEqual => Self::Le,
            Condition::Below => Self::Lo,
            Condition::AboveOrEqual => Self::Hs,
            Condition::Above => Self::Hi,
            Condition::BelowOrEqual => Self::Ls,
        }
    }
}

impl MacroAssembler for Aarch64 {
    type Relocation = Aarch64Relocation;

    const CONTEXT: Reg = Reg(19);
    const FRAME: Reg = Reg(20);
    const SCRATCH: Reg = Reg(0);
    const METHOD: Reg = Reg(4);
    const DETAILS: [Reg; 2] = [Reg(1), Reg(2)];
    const GENERAL: u64 = 0xfffe;
    const FLOAT: u64 = 0x7fff_00ff << Reg::FIRST_FLOAT;

    const TWO_ADDRESS: bool = false;

    const NO_OP: &[u8] = &0xd503_201f_u32.to_le_bytes();

    fn jump_by(distance: i32) -> Vec<u8> {
        const BRANCH: u32 = 0x1400_0000;
        const WORDS: u32 = 0x03ff_ffff;
        (BRANCH | (distance / 4) as u32 & WORDS).to_le_bytes().into()
    }

    fn has_extensions(&self) -> bool {
        true
    }

    fn buffer(&mut self) -> &mut Buffer {
        &mut self.ops
    }

    fn align(&mut self, alignment: usize) {
        while !self.offset().is_multiple_of(alignment) {
            asm!(self; nop);
        }
    }
}
