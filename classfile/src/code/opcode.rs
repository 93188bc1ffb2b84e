//! The opcodes (JVMS §6.5) that matter outside the decoder, where an encoding is written or checked.

pub const ACONST_NULL: u8 = 0x01;
pub const ALOAD_0: u8 = 0x2A;
pub const GOTO: u8 = 0xA7;
pub const JSR: u8 = 0xA8;
pub const RET: u8 = 0xA9;
pub const TABLESWITCH: u8 = 0xAA;
pub const LOOKUPSWITCH: u8 = 0xAB;
pub const WIDE: u8 = 0xC4;
pub const GOTO_W: u8 = 0xC8;
pub const JSR_W: u8 = 0xC9;

/// The padding after a switch opcode at `bci`, which aligns its table to four bytes.
#[inline]
pub const fn switch_padding(bci: usize) -> usize {
    3 - bci % 4
}

/// The conditional branch that is taken exactly when `branch` is not. Opposites are numbered in pairs.
pub const fn negated(branch: u8) -> u8 {
    if branch < GOTO { ((branch + 1) ^ 1) - 1 } else { branch ^ 1 }
}
