//! Assembling an instruction in a register, where it can be shortened before it reaches the buffer.
//!
//! `dynasm!` must allow for any register that is chosen at run time, so it always spends a REX prefix, and an
//! index byte and a displacement on an address. Dropping those that are not needed saves a seventh of the code.
//! All of this is inlined, so whatever is constant in an instruction is worked out when rvm is built.

use super::X64;
use crate::masm::{Address, Condition, Reg};

const REX: u8 = 0x40;
const TWO_BYTE_OPCODE: u8 = 0x0f;
/// Without a REX prefix, this opcode would store `dh` for `sil`.
const STORE_BYTE: u8 = 0x88;
/// As a register number in an address, this asks for an index byte, or in that byte for no index.
const ESCAPE: u8 = 4;
/// As a base without a displacement, this means no base.
const NO_BASE: u8 = 5;

/// Up to 16 bytes of code, the first in the lowest bits. `dynasm!` can write into it, except for labels.
#[derive(Clone, Copy, Default)]
pub struct Snippet {
    bytes: u128,
    len: usize,
}

impl Snippet {
    #[inline(always)]
    fn append(&mut self, bytes: u128, len: usize) {
        debug_assert!(self.len + len <= size_of::<u128>());
        self.bytes |= bytes << (8 * self.len);
        self.len += len;
    }

    #[inline(always)]
    pub fn extend<const N: usize>(&mut self, bytes: &[u8; N]) {
        for &byte in bytes {
            self.push(byte);
        }
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.append(byte.into(), 1);
    }

    #[inline(always)]
    pub fn push_i8(&mut self, value: i8) {
        self.push(value as u8);
    }

    #[inline(always)]
    pub fn push_i16(&mut self, value: i16) {
        self.append((value as u16).into(), 2);
    }

    #[inline(always)]
    pub fn push_i32(&mut self, value: i32) {
        self.append((value as u32).into(), 4);
    }

    #[inline(always)]
    pub fn push_i64(&mut self, value: i64) {
        self.append((value as u64).into(), 8);
    }

    #[inline(always)]
    fn take(&mut self) -> u8 {
        let first = self.bytes as u8;
        self.bytes >>= 8;
        self.len -= 1;
        first
    }
}

impl X64 {
    /// Emits whatever comes before the REX prefix.
    #[inline(always)]
    fn emit_size_prefix(&mut self, code: &mut Snippet) {
        if matches!(code.bytes as u8, 0x66 | 0xf2 | 0xf3) {
            self.ops.put(code.take().into(), 1);
        }
    }

    /// For code that uses no byte register.
    #[inline(always)]
    pub(super) fn emit_without_empty_rex(&mut self, mut code: Snippet) {
        self.emit_size_prefix(&mut code);
        let dropped = usize::from(code.bytes as u8 == REX);
        let (low, high) = (code.bytes as u64, (code.bytes >> 64) as u64);
        self.ops.put(low >> (8 * dropped), code.len.min(8) - dropped);
        if code.len > 8 {
            self.ops.put(high, code.len - 8);
        }
    }

    /// Puts `address` in place of the `[r8]` of the instruction.
    #[inline(always)]
    pub(super) fn emit_with_address(&mut self, mut code: Snippet, address: Address) {
        self.emit_size_prefix(&mut code);
        // The lowest bit of the prefix extends the base register, and `r8` has set it.
        let rex = code.take() & !1;
        let mut opcode = Snippet::default();
        if code.bytes as u8 == TWO_BYTE_OPCODE {
            opcode.push(code.take());
        }
        opcode.push(code.take());
        let modrm = code.take();
        let (opcode, opcode_len) = (opcode.bytes as u16, opcode.len);
        match address {
            Address::Offset(base, offset) if base.0 & 7 != ESCAPE && opcode_len == 1 => {
                let head = u32::from_le_bytes([rex | base.0 >> 3, opcode as u8, modrm | base.0 & 7, 0]);
                self.emit_with_offset(head, can_drop(head as u8, opcode), offset)
            }
            _ => self.emit_with_any_address(rex, opcode, opcode_len, modrm, address),
        }
        if code.len > 0 {
            self.ops.put(code.bytes as u64, code.len);
        }
    }

    /// The form that half of all instructions have: a REX prefix, one byte of opcode, a base and an offset.
    #[inline(never)]
    fn emit_with_offset(&mut self, head: u32, drops_rex: bool, offset: i32) {
        let (mode, displacement_len) = displacement((head >> 16) as u8, offset);
        let code = u64::from(head | u32::from(mode) << 22) | u64::from(offset as u32) << 24;
        self.ops.put(if drops_rex { code >> 8 } else { code }, 3 + displacement_len - usize::from(drops_rex));
    }

    /// Changes the `jo`, `seto` or `cmovo` whose opcode is at this offset to test `condition`.
    #[inline]
    pub(super) fn set_condition(&mut self, opcode: usize, condition: Condition) {
        // The CPU's condition codes, in the order of `Condition`. That of overflow is zero.
        const CODES: [u8; 10] = [0x4, 0x5, 0xc, 0xd, 0xf, 0xe, 0x2, 0x3, 0x7, 0x6];
        self.ops.bytes[opcode] |= CODES[condition as usize];
    }

    #[inline(never)]
    fn emit_with_any_address(&mut self, rex: u8, opcode: u16, opcode_len: usize, modrm: u8, address: Address) {
        let (Reg(base), index, shift, offset, has_index_byte) = match address {
            Address::Offset(base, offset) => (base, ESCAPE, 0, offset, base.0 & 7 == ESCAPE),
            Address::Absolute(at) => (Reg(NO_BASE), ESCAPE, 0, at as i32, true),
            Address::Indexed { base, index, shift, offset } => (base, index.0, shift, offset.into(), true),
        };
        let (mode, displacement_len) =
            if matches!(address, Address::Absolute(_)) { (0, 4) } else { displacement(base, offset) };
        let rex = rex | base >> 3 | index >> 3 << 1;
        let modrm = mode << 6 | modrm | if has_index_byte { ESCAPE } else { base & 7 };
        let operand = u64::from(modrm) | u64::from(shift << 6 | (index & 7) << 3 | base & 7) << 8;
        let head = u64::from(rex) | u64::from(opcode) << 8 | operand << (8 + 8 * opcode_len);
        let dropped = usize::from(can_drop(rex, opcode));
        self.ops.put(head >> (8 * dropped), 2 + opcode_len + usize::from(has_index_byte) - dropped);
        self.ops.put((offset as u32).into(), displacement_len);
    }
}

fn can_drop(rex: u8, opcode: u16) -> bool {
    (rex == REX) & (opcode != STORE_BYTE.into())
}

/// The addressing mode for an offset from `base`, and how many bytes of it are written.
fn displacement(base: u8, offset: i32) -> (u8, usize) {
    let (is_needed, is_far) = ((offset != 0) | (base & 7 == NO_BASE), i8::try_from(offset).is_err());
    (u8::from(is_needed) + u8::from(is_far), usize::from(is_needed) + 3 * usize::from(is_far))
}
