//! Floating-point arithmetic and conversions, in SSE.

use dynasmrt::DynasmApi;

use super::{X64, XMM15};
use crate::masm::{FloatBinary, FloatUnary, Floats, MacroAssembler, Memory, Operand, Reg, Width};

impl X64 {
    /// The CPU answers `MIN` for NaN and for overflow either way; Java wants zero or the nearer limit.
    fn truncate(&mut self, to: Width, dst: Reg, from: Width, src: Reg) {
        let (done, nan) = (self.label(), self.label());
        match from {
            Width::W32 => sized!(self, to; cvttss2si R(dst), Rx(src)),
            Width::W64 => sized!(self, to; cvttsd2si R(dst), Rx(src)),
        }
        self.compare(to, dst, Operand::Imm(1));
        asm!(self; jno BYTE =>done; xorps xmm15, xmm15);
        scalar!(self, from; ucomiss | ucomisd Rx(src), xmm15);
        asm!(self; jp BYTE =>nan; jb BYTE =>done);
        sized!(self, to; not R(dst));
        asm!(self; jmp BYTE =>done; =>nan; xor Rd(dst), Rd(dst); =>done);
    }
}

impl Floats for X64 {
    fn float_binary(&mut self, op: FloatBinary, width: Width, dst: Reg, mut lhs: Reg, mut rhs: Reg) {
        if dst == rhs && dst != lhs {
            if matches!(op, FloatBinary::Add | FloatBinary::Multiply) {
                (lhs, rhs) = (rhs, lhs);
            } else {
                self.move_if_needed(XMM15, rhs);
                rhs = XMM15;
            }
        }
        self.move_if_needed(dst, lhs);
        match op {
            FloatBinary::Add => scalar!(self, width; addss | addsd Rx(dst), Rx(rhs)),
            FloatBinary::Subtract => scalar!(self, width; subss | subsd Rx(dst), Rx(rhs)),
            FloatBinary::Multiply => scalar!(self, width; mulss | mulsd Rx(dst), Rx(rhs)),
            FloatBinary::Divide => scalar!(self, width; divss | divsd Rx(dst), Rx(rhs)),
        }
    }

    fn float_unary(&mut self, op: FloatUnary, width: Width, dst: Reg, src: Reg) {
        let sign = 1 << (width.bits() - 1);
        // Working in place also keeps these from waiting for whatever `dst` held.
        self.move_if_needed(dst, src);
        match op {
            FloatUnary::Negate => {
                self.constant(XMM15, sign);
                asm!(self; xorps Rx(dst), xmm15);
            }
            FloatUnary::Abs => {
                self.constant(XMM15, !sign);
                asm!(self; andps Rx(dst), xmm15);
            }
            FloatUnary::SquareRoot => scalar!(self, width; sqrtss | sqrtsd Rx(dst), Rx(dst)),
            FloatUnary::RoundToEven => scalar!(self, width; roundss | roundsd Rx(dst), Rx(dst), 8),
            FloatUnary::Floor => scalar!(self, width; roundss | roundsd Rx(dst), Rx(dst), 9),
            FloatUnary::Ceiling => scalar!(self, width; roundss | roundsd Rx(dst), Rx(dst), 10),
        }
    }

    fn fused_multiply_add(&mut self, width: Width, dst: Reg, a: Reg, b: Reg, c: Reg) {
        self.move_if_needed(XMM15, c);
        scalar!(self, width; vfmadd231ss | vfmadd231sd xmm15, Rx(a), Rx(b));
        self.move_if_needed(dst, XMM15);
    }

    fn compare_floats(&mut self, width: Width, dst: Reg, lhs: Reg, rhs: Reg, if_nan: i32) {
        // Unordered operands read as "below", so the order of comparison decides what NaN gives.
        let (first, second) = if if_nan < 0 { (lhs, rhs) } else { (rhs, lhs) };
        self.constant(dst, 0);
        scalar!(self, width; ucomiss | ucomisd Rx(first), Rx(second));
        asm!(self; seta Rb(dst); sbb Rd(dst), 0);
        if if_nan > 0 {
            asm!(self; neg Rd(dst));
        }
    }

    fn convert(&mut self, to: Width, dst: Reg, from: Width, src: Reg) {
        if !dst.is_float() {
            self.truncate(to, dst, from, src);
        } else if src.is_float() {
            self.move_if_needed(dst, src);
            scalar!(self, from; cvtss2sd | cvtsd2ss Rx(dst), Rx(dst));
        } else {
            self.constant(dst, 0);
            match to {
                Width::W32 => sized!(self, from; cvtsi2ss Rx(dst), R(src)),
                Width::W64 => sized!(self, from; cvtsi2sd Rx(dst), R(src)),
            }
        }
    }
}
