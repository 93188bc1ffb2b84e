//! Shortening the instruction just emitted.
//!
//! `dynasm!` must allow for any register that is chosen at run time, so it always spends a REX prefix, and an
//! index byte and a displacement on an address. Dropping those that are not needed saves a seventh of the code.

use super::X64;
use crate::masm::{Address, Reg};

const REX: u8 = 0x40;
const TWO_BYTE_OPCODE: u8 = 0x0f;
/// Without a REX prefix, this opcode would store `dh` for `sil`.
const STORE_BYTE: u8 = 0x88;
/// As a register number in an address, this asks for an index byte, or in that byte for no index.
const ESCAPE: u8 = 4;
/// As a base without a displacement, this means no base.
const NO_BASE: u8 = 5;

impl X64 {
    /// The position of the REX prefix of the instruction at `start`.
    fn rex_position(&self, start: usize) -> usize {
        start + usize::from(matches!(self.ops.bytes[start], 0x66 | 0xf2 | 0xf3))
    }

    /// For code that uses no label and no byte register.
    #[inline]
    pub(super) fn drop_empty_rex(&mut self, start: usize) {
        let position = self.rex_position(start);
        if self.ops.bytes[position] == REX {
            self.ops.bytes.remove(position);
        }
    }

    /// Puts `address` in place of the `[r8]` of the instruction at `start`.
    pub(super) fn set_address(&mut self, start: usize, address: Address) {
        let rex_at = self.rex_position(start);
        let mut placeholder = [0; 8];
        let placeholder = &mut placeholder[..self.ops.bytes.len() - rex_at];
        placeholder.copy_from_slice(&self.ops.bytes[rex_at..]);
        let modrm_at = 2 + usize::from(placeholder[1] == TWO_BYTE_OPCODE);
        let (opcode, modrm, immediate) =
            (&placeholder[1..modrm_at], placeholder[modrm_at], &placeholder[modrm_at + 1..]);

        let (Reg(base), index, offset) = match address {
            Address::Absolute(at) => (Reg(NO_BASE), Some((ESCAPE, 0)), at as i32),
            Address::Offset(base, offset) => (base, (base.0 & 7 == ESCAPE).then_some((ESCAPE, 0)), offset),
            Address::Indexed { base, index, shift, offset } => (base, Some((index.0, shift)), offset.into()),
        };
        let (mode, displacement) = match offset {
            _ if matches!(address, Address::Absolute(_)) => (0, 4),
            0 if base & 7 != NO_BASE => (0, 0),
            -128..128 => (1, 1),
            _ => (2, 4),
        };
        let rex = placeholder[0] & !1 | base >> 3 | index.map_or(0, |(index, _)| index >> 3 << 1);

        let code = &mut self.ops.bytes;
        code.truncate(rex_at);
        if rex != REX || opcode == [STORE_BYTE] {
            code.push(rex);
        }
        opcode.iter().for_each(|&byte| code.push(byte));
        code.push(mode << 6 | modrm | index.map_or(base & 7, |_| ESCAPE));
        if let Some((index, shift)) = index {
            code.push(shift << 6 | (index & 7) << 3 | base & 7);
        }
        code.extend(offset.to_le_bytes());
        code.truncate(code.len() - 4 + displacement);
        immediate.iter().for_each(|&byte| code.push(byte));
    }
}
