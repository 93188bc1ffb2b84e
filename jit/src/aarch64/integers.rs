//! Integer arithmetic. Shifts and division already behave as Java's do.

use dynasmrt::DynasmApi;
use dynasmrt::aarch64::{encode_logical_immediate_32bit, encode_logical_immediate_64bit};

use super::{ADDRESS, Aarch64, Flags, VALUE};
use crate::masm::{Binary, Condition, Integers, Memory, Operand, Reg, Scalar, Test, Unary, Width};

/// An immediate as an operation of this width sees it.
fn signed(width: Width, value: i64) -> i64 {
    if width == Width::W32 { (value as i32).into() } else { value }
}

impl Aarch64 {
    /// Adds a constant of up to 24 bits, without touching the flags, and tells whether it was that small.
    pub(super) fn add_immediate(&mut self, width: Width, dst: Reg, mut src: Reg, value: i64) -> bool {
        let Ok(magnitude @ ..0x100_0000) = u32::try_from(value.unsigned_abs()) else { return false };
        let (high, low) = (magnitude >> 12, magnitude & 0xfff);
        for (part, shift) in [(high, 12), (low, 0)] {
            if part != 0 || magnitude == 0 && shift == 0 {
                if value < 0 {
                    sized!(self, width; sub RSP(dst), RSP(src), part, lsl shift)
                } else {
                    sized!(self, width; add RSP(dst), RSP(src), part, lsl shift)
                }
                src = dst;
            }
        }
        true
    }

    /// Emits the operation if it has a form that takes this constant.
    fn with_immediate(&mut self, op: Binary, width: Width, dst: Reg, lhs: Reg, value: i64) -> bool {
        let (narrow, wide, distance) = (value as u32, value as u64, value as u32 % width.bits());
        let is_mask = || match width {
            Width::W32 => encode_logical_immediate_32bit(narrow).is_some(),
            Width::W64 => encode_logical_immediate_64bit(wide).is_some(),
        };
        match (op, width) {
            (Binary::Add, _) => return self.add_immediate(width, dst, lhs, value),
            (Binary::Subtract, _) => return self.add_immediate(width, dst, lhs, value.wrapping_neg()),
            (Binary::And, Width::W32) if is_mask() => asm!(self; and WSP(dst), W(lhs), narrow),
            (Binary::And, Width::W64) if is_mask() => asm!(self; and XSP(dst), X(lhs), wide),
            (Binary::Or, Width::W32) if is_mask() => asm!(self; orr WSP(dst), W(lhs), narrow),
            (Binary::Or, Width::W64) if is_mask() => asm!(self; orr XSP(dst), X(lhs), wide),
            (Binary::Xor, Width::W32) if is_mask() => asm!(self; eor WSP(dst), W(lhs), narrow),
            (Binary::Xor, Width::W64) if is_mask() => asm!(self; eor XSP(dst), X(lhs), wide),
            (Binary::ShiftLeft, _) => sized!(self, width; lsl R(dst), R(lhs), distance),
            (Binary::ShiftRight, _) => sized!(self, width; asr R(dst), R(lhs), distance),
            (Binary::UnsignedShiftRight, _) => sized!(self, width; lsr R(dst), R(lhs), distance),
            (Binary::RotateRight, _) => sized!(self, width; ror R(dst), R(lhs), distance),
            (Binary::RotateLeft, _) => return self.with_immediate(Binary::RotateRight, width, dst, lhs, -value),
            _ => return false,
        }
        true
    }

    pub(super) fn compare(&mut self, width: Width, lhs: Reg, rhs: Operand) {
        match rhs {
            Operand::Imm(value) if (0..4096).contains(&signed(width, value)) => {
                sized!(self, width; cmp RSP(lhs), value as u32)
            }
            Operand::Imm(value) if (-4095..0).contains(&signed(width, value)) => {
                sized!(self, width; cmn RSP(lhs), value.wrapping_neg() as u32)
            }
            _ => {
                let rhs = self.in_register(rhs);
                sized!(self, width; cmp R(lhs), R(rhs));
            }
        }
    }
}

impl Integers for Aarch64 {
    fn binary(&mut self, op: Binary, width: Width, dst: Reg, lhs: Reg, rhs: Operand) {
        if let Operand::Imm(value) = rhs
            && self.with_immediate(op, width, dst, lhs, signed(width, value))
        {
            return;
        }
        let rhs = self.in_register(rhs);
        match op {
            Binary::Add => sized!(self, width; add R(dst), R(lhs), R(rhs)),
            Binary::Subtract => sized!(self, width; sub R(dst), R(lhs), R(rhs)),
            Binary::Multiply => sized!(self, width; mul R(dst), R(lhs), R(rhs)),
            Binary::And => sized!(self, width; and R(dst), R(lhs), R(rhs)),
            Binary::Or => sized!(self, width; orr R(dst), R(lhs), R(rhs)),
            Binary::Xor => sized!(self, width; eor R(dst), R(lhs), R(rhs)),
            Binary::ShiftLeft => sized!(self, width; lsl R(dst), R(lhs), R(rhs)),
            Binary::ShiftRight => sized!(self, width; asr R(dst), R(lhs), R(rhs)),
            Binary::UnsignedShiftRight => sized!(self, width; lsr R(dst), R(lhs), R(rhs)),
            Binary::RotateRight => sized!(self, width; ror R(dst), R(lhs), R(rhs)),
            Binary::RotateLeft => sized!(self, width; neg R(VALUE), R(rhs); ror R(dst), R(lhs), R(VALUE)),
            Binary::Min => sized!(self, width; cmp R(lhs), R(rhs); csel R(dst), R(lhs), R(rhs), lt),
            Binary::Max => sized!(self, width; cmp R(lhs), R(rhs); csel R(dst), R(lhs), R(rhs), gt),
            Binary::MultiplyHigh => asm!(self; smulh X(dst), X(lhs), X(rhs)),
            Binary::Divide => sized!(self, width; sdiv R(dst), R(lhs), R(rhs)),
            Binary::Remainder => {
                sized!(self, width; sdiv R(ADDRESS), R(lhs), R(rhs); msub R(dst), R(ADDRESS), R(rhs), R(lhs))
            }
        }
    }

    fn unary(&mut self, op: Unary, width: Width, dst: Reg, src: Reg) {
        match op {
            Unary::Negate => sized!(self, width; neg R(dst), R(src)),
            Unary::Abs => sized!(self, width; cmp RSP(src), 0; cneg R(dst), R(src), lt),
            Unary::ReverseBytes => sized!(self, width; rev R(dst), R(src)),
            Unary::CountOnes => {
                sized!(self, width; fmov F(31), R(src));
                asm!(self; cnt v31.b8, v31.b8; addv b31, v31.b8; fmov W(dst), s31);
            }
            Unary::LeadingZeros => sized!(self, width; clz R(dst), R(src)),
            Unary::TrailingZeros => sized!(self, width; rbit R(dst), R(src); clz R(dst), R(dst)),
        }
    }

    fn extend(&mut self, from: Scalar, dst: Reg, src: Reg) {
        match from {
            Scalar::I8 => asm!(self; sxtb W(dst), W(src)),
            Scalar::U8 => asm!(self; uxtb W(dst), W(src)),
            Scalar::I16 => asm!(self; sxth W(dst), W(src)),
            Scalar::U16 => asm!(self; uxth W(dst), W(src)),
            Scalar::B32 => asm!(self; sxtw X(dst), W(src)),
            Scalar::B64 => self.copy(Width::W64, dst, src),
        }
    }

    fn set_if(&mut self, condition: Condition, width: Width, dst: Reg, lhs: Reg, rhs: Operand) {
        self.compare(width, lhs, rhs);
        conditional!(self, condition.into(); [cset W(dst),] []);
    }

    fn select(&mut self, test: Test, dst: Reg, yes: Reg, no: Reg) {
        let flags = self.set_flags(test);
        conditional!(self, flags; [csel X(dst), X(yes), X(no),] []);
    }

    fn compare_longs(&mut self, dst: Reg, lhs: Reg, rhs: Reg) {
        asm!(self; cmp X(lhs), X(rhs); cset W(dst), ne; cneg W(dst), W(dst), lt);
    }
}
