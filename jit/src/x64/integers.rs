//! Integer arithmetic, fitted to two-operand instructions and to the fixed registers of shifts and division.

use dynasmrt::DynasmApi;

use super::encoding::Snippet;
use super::{RAX, RCX, RDX, X64};
use crate::masm::{
    Address, Binary, Condition, Integers, MacroAssembler, Memory, Operand, Reg, Scalar, Test, Unary, Width,
};

/// An operand as an instruction can encode it.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Reg(Reg),
    Byte(i8),
    Dword(i32),
}

macro_rules! two_operand {
    ($masm:ident, $width:expr; $op:tt $dst:ident, $source:expr) => {
        match $source {
            Source::Reg(src) => sized!($masm, $width; $op R($dst), R(src)),
            Source::Byte(value) => sized!($masm, $width; $op R($dst), BYTE value),
            Source::Dword(value) => sized!($masm, $width; $op R($dst), DWORD value),
        }
    };
}

impl X64 {
    pub(super) fn source(&mut self, width: Width, operand: Operand) -> Source {
        let value = match operand {
            Operand::Reg(reg) => return Source::Reg(reg),
            Operand::Imm(value) if width == Width::W32 => i64::from(value as i32),
            Operand::Imm(value) => value,
        };
        match (i8::try_from(value), i32::try_from(value)) {
            (Ok(value), _) => Source::Byte(value),
            (_, Ok(value)) => Source::Dword(value),
            _ => Source::Reg(self.in_register(operand)),
        }
    }

    fn in_register(&mut self, operand: Operand) -> Reg {
        match operand {
            Operand::Reg(reg) => reg,
            Operand::Imm(value) => {
                self.constant(RCX, value);
                RCX
            }
        }
    }

    pub(super) fn compare(&mut self, width: Width, lhs: Reg, rhs: Operand) {
        match self.source(width, rhs) {
            Source::Byte(0) => sized!(self, width; test R(lhs), R(lhs)),
            // Spelt out, because `dynasm!` never picks the short form of `cmp`.
            Source::Byte(value) => {
                let rex = 0x40 | u8::from(width == Width::W64) << 3 | lhs.0 >> 3;
                let mut code = Snippet::default();
                code.extend(&[rex, 0x83, 0xf8 | lhs.0 & 7, value as u8]);
                self.emit_without_empty_rex(code);
            }
            Source::Dword(value) => sized!(self, width; cmp R(lhs), value),
            Source::Reg(rhs) => sized!(self, width; cmp R(lhs), R(rhs)),
        }
    }

    /// Puts `lhs` in `dst`, and returns where the other operand then is.
    fn accumulate(&mut self, op: Binary, dst: Reg, lhs: Reg, rhs: Operand) -> Operand {
        if rhs != dst.into() || lhs == dst {
            self.move_if_needed(dst, lhs);
            rhs
        } else if op.is_commutative() {
            lhs.into()
        } else {
            self.move_if_needed(RCX, dst);
            self.move_if_needed(dst, lhs);
            RCX.into()
        }
    }

    fn add_elsewhere(&mut self, width: Width, dst: Reg, lhs: Reg, rhs: Operand) {
        let address = match self.source(width, rhs) {
            Source::Reg(index) => Address::Indexed { base: lhs, index, shift: 0, offset: 0 },
            Source::Byte(value) => Address::Offset(lhs, value.into()),
            Source::Dword(value) => Address::Offset(lhs, value),
        };
        self.sum(width, dst, address);
    }

    fn sum(&mut self, width: Width, dst: Reg, address: Address) {
        match width {
            Width::W32 => memory!(self, address; lea Rd(dst), [r8]),
            Width::W64 => self.address_of(dst, address),
        }
    }

    fn multiply(&mut self, width: Width, dst: Reg, lhs: Reg, rhs: Operand) {
        match self.source(width, rhs) {
            Source::Byte(factor @ (3 | 5 | 9)) => {
                self.sum(
                    width,
                    dst,
                    Address::Indexed { base: lhs, index: lhs, shift: factor.ilog2() as u8, offset: 0 },
                );
            }
            Source::Byte(value) => sized!(self, width; imul R(dst), R(lhs), BYTE value),
            Source::Dword(value) => sized!(self, width; imul R(dst), R(lhs), DWORD value),
            Source::Reg(rhs) => {
                let other = self.accumulate(Binary::Multiply, dst, lhs, rhs.into());
                let other = self.in_register(other);
                sized!(self, width; imul R(dst), R(other));
            }
        }
    }

    fn shift(&mut self, op: Binary, width: Width, dst: Reg, lhs: Reg, distance: Operand) {
        macro_rules! by {
            ($($distance:tt)*) => {{
                self.move_if_needed(dst, lhs);
                match op {
                    Binary::ShiftLeft => sized!(self, width; shl R(dst), $($distance)*),
                    Binary::ShiftRight => sized!(self, width; sar R(dst), $($distance)*),
                    Binary::UnsignedShiftRight => sized!(self, width; shr R(dst), $($distance)*),
                    Binary::RotateLeft => sized!(self, width; rol R(dst), $($distance)*),
                    _ => sized!(self, width; ror R(dst), $($distance)*),
                }
            }};
        }
        match distance {
            Operand::Imm(distance) => by!((distance as u32 % width.bits()) as i8),
            Operand::Reg(distance) => match (op, self.has_extensions()) {
                (Binary::ShiftLeft, true) => sized!(self, width; shlx R(dst), R(lhs), R(distance)),
                (Binary::ShiftRight, true) => sized!(self, width; sarx R(dst), R(lhs), R(distance)),
                (Binary::UnsignedShiftRight, true) => sized!(self, width; shrx R(dst), R(lhs), R(distance)),
                _ => {
                    self.move_if_needed(RCX, distance);
                    by!(cl);
                }
            },
        }
    }

    /// The operations that work in `rdx:rax`. `rdx` may hold a value, which is saved in the red zone.
    fn double_width(&mut self, op: Binary, width: Width, dst: Reg, lhs: Reg, rhs: Operand) {
        let rhs = self.in_register(rhs);
        self.move_if_needed(RCX, rhs);
        self.move_if_needed(RAX, lhs);
        if dst != RDX {
            asm!(self; mov [rsp - 8], rdx);
        }
        if op == Binary::MultiplyHigh {
            asm!(self; imul rcx);
        } else {
            // `idiv` faults on `MIN / -1`.
            let (ordinary, done) = (self.label(), self.label());
            self.compare(width, RCX, Operand::Imm(-1));
            asm!(self; jne BYTE =>ordinary);
            sized!(self, width; neg R(RAX));
            asm!(self; xor edx, edx; jmp BYTE =>done);
            match width {
                Width::W32 => asm!(self; =>ordinary; cdq; idiv ecx; =>done),
                Width::W64 => asm!(self; =>ordinary; cqo; idiv rcx; =>done),
            }
        }
        self.move_if_needed(dst, if op == Binary::Divide { RAX } else { RDX });
        if dst != RDX {
            asm!(self; mov rdx, [rsp - 8]);
        }
    }

    fn any_binary(&mut self, op: Binary, width: Width, dst: Reg, lhs: Reg, rhs: Operand) {
        use Binary::*;
        match op {
            Add if dst != lhs && rhs != dst.into() => self.add_elsewhere(width, dst, lhs, rhs),
            And if rhs == Operand::Imm(0xff) => self.extend(Scalar::U8, dst, lhs),
            And if rhs == Operand::Imm(0xffff_ffff) => self.copy(Width::W32, dst, lhs),
            Add | Subtract | And | Or | Xor => {
                let rhs = self.accumulate(op, dst, lhs, rhs);
                let rhs = self.source(width, rhs);
                match op {
                    Add => two_operand!(self, width; add dst, rhs),
                    Subtract => two_operand!(self, width; sub dst, rhs),
                    And => two_operand!(self, width; and dst, rhs),
                    Or => two_operand!(self, width; or dst, rhs),
                    _ => two_operand!(self, width; xor dst, rhs),
                }
            }
            Min | Max => {
                let rhs = self.accumulate(op, dst, lhs, rhs);
                let rhs = self.in_register(rhs);
                match op {
                    Min => sized!(self, width; cmp R(dst), R(rhs); cmovg R(dst), R(rhs)),
                    _ => sized!(self, width; cmp R(dst), R(rhs); cmovl R(dst), R(rhs)),
                }
            }
            Multiply => self.multiply(width, dst, lhs, rhs),
            ShiftLeft | ShiftRight | UnsignedShiftRight | RotateLeft | RotateRight => {
                self.shift(op, width, dst, lhs, rhs)
            }
            MultiplyHigh | Divide | Remainder => self.double_width(op, width, dst, lhs, rhs),
        }
    }
}

impl Integers for X64 {
    /// Decoding a reference is by far the commonest operation, so its shift is tested for first, inline.
    #[inline(always)]
    fn binary(&mut self, op: Binary, width: Width, dst: Reg, lhs: Reg, rhs: Operand) {
        match (op, width, rhs) {
            (Binary::ShiftLeft, Width::W64, Operand::Imm(distance @ 0..64)) if dst == lhs => {
                short!(self; shl Rq(dst), distance as i8)
            }
            _ => self.any_binary(op, width, dst, lhs, rhs),
        }
    }

    fn unary(&mut self, op: Unary, width: Width, dst: Reg, src: Reg) {
        match op {
            Unary::Negate => {
                self.move_if_needed(dst, src);
                sized!(self, width; neg R(dst));
            }
            Unary::Abs => {
                self.move_if_needed(dst, src);
                sized!(self, width; mov R(RCX), R(src); neg R(RCX); cmovns R(dst), R(RCX));
            }
            Unary::ReverseBytes => {
                self.move_if_needed(dst, src);
                sized!(self, width; bswap R(dst));
            }
            Unary::CountOnes => sized!(self, width; popcnt R(dst), R(src)),
            Unary::LeadingZeros => sized!(self, width; lzcnt R(dst), R(src)),
            Unary::TrailingZeros => sized!(self, width; tzcnt R(dst), R(src)),
        }
    }

    fn extend(&mut self, from: Scalar, dst: Reg, src: Reg) {
        match from {
            Scalar::I8 => asm!(self; movsx Rd(dst), Rb(src)),
            Scalar::U8 => asm!(self; movzx Rd(dst), Rb(src)),
            Scalar::I16 => asm!(self; movsx Rd(dst), Rw(src)),
            Scalar::U16 => asm!(self; movzx Rd(dst), Rw(src)),
            Scalar::B32 => asm!(self; movsxd Rq(dst), Rd(src)),
            Scalar::B64 => self.move_if_needed(dst, src),
        }
    }

    fn set_if(&mut self, condition: Condition, width: Width, dst: Reg, lhs: Reg, rhs: Operand) {
        self.compare(width, lhs, rhs);
        let opcode = self.offset() + 1;
        asm!(self; seto cl);
        self.set_condition(opcode, condition);
        self.extend(Scalar::U8, dst, RCX);
    }

    fn select(&mut self, test: Test, dst: Reg, yes: Reg, no: Reg) {
        let condition = self.set_flags(test);
        let (condition, other) = if dst == yes { (condition.negated(), no) } else { (condition, yes) };
        if dst != yes {
            self.move_if_needed(dst, no);
        }
        let opcode = self.offset() + 2;
        asm!(self; cmovo Rq(dst), Rq(other));
        self.set_condition(opcode, condition);
    }

    fn compare_longs(&mut self, dst: Reg, lhs: Reg, rhs: Reg) {
        asm!(self
            ; cmp Rq(lhs), Rq(rhs)
            ; setg Rb(dst)
            ; setl cl
            ; sub Rb(dst), cl
            ; movsx Rd(dst), Rb(dst)
        );
    }
}
