//! The AArch64 back end, for Armv8.0.
//!
//! `x16` builds addresses and `x17` values that an instruction cannot encode; `v31` is a temporary too, as is
//! `x30` once the return address is saved. `x18` is left to the platform, and of the registers that C preserves
//! only the context and the frame pointer are used. The carry flag says that a call threw.

// `dynasm!` converts every register operand, whatever its type.
#![allow(clippy::useless_conversion)]

#[macro_use]
mod syntax;
mod control;
mod floats;
mod integers;
mod memory;

use dynasmrt::aarch64::Aarch64Relocation;

use crate::masm::{Buffer, Condition, MacroAssembler, Reg};

const ADDRESS: Reg = Reg(16);
const VALUE: Reg = Reg(17);
/// Reads as zero in the instructions that are given it here.
const ZERO: Reg = Reg(31);

#[derive(Default)]
pub struct Aarch64 {
    ops: Buffer,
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
        [Ne, Eq, Lo, Hs, Pl, Mi, Ls, Hi, Lt, Ge, Le, Gt][self as usize]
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
