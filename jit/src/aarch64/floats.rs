//! Floating-point arithmetic. Conversion to an integer saturates and maps NaN to zero, as Java's does.

use dynasmrt::DynasmApi;

use super::Aarch64;
use crate::masm::{FloatBinary, FloatUnary, Floats, Reg, Width};

impl Floats for Aarch64 {
    fn float_binary(&mut self, op: FloatBinary, width: Width, dst: Reg, lhs: Reg, rhs: Reg) {
        match op {
            FloatBinary::Add => sized!(self, width; fadd F(dst), F(lhs), F(rhs)),
            FloatBinary::Subtract => sized!(self, width; fsub F(dst), F(lhs), F(rhs)),
            FloatBinary::Multiply => sized!(self, width; fmul F(dst), F(lhs), F(rhs)),
            FloatBinary::Divide => sized!(self, width; fdiv F(dst), F(lhs), F(rhs)),
        }
    }

    fn float_unary(&mut self, op: FloatUnary, width: Width, dst: Reg, src: Reg) {
        match op {
            FloatUnary::Negate => sized!(self, width; fneg F(dst), F(src)),
            FloatUnary::Abs => sized!(self, width; fabs F(dst), F(src)),
            FloatUnary::SquareRoot => sized!(self, width; fsqrt F(dst), F(src)),
            FloatUnary::Floor => sized!(self, width; frintm F(dst), F(src)),
            FloatUnary::Ceiling => sized!(self, width; frintp F(dst), F(src)),
            FloatUnary::RoundToEven => sized!(self, width; frintn F(dst), F(src)),
        }
    }

    fn fused_multiply_add(&mut self, width: Width, dst: Reg, a: Reg, b: Reg, c: Reg) {
        sized!(self, width; fmadd F(dst), F(a), F(b), F(c));
    }

    fn compare_floats(&mut self, width: Width, dst: Reg, lhs: Reg, rhs: Reg, if_nan: i32) {
        sized!(self, width; fcmp F(lhs), F(rhs); cset W(dst), ne);
        // Unordered operands satisfy `lt` but not `mi`.
        if if_nan < 0 { asm!(self; cneg W(dst), W(dst), lt) } else { asm!(self; cneg W(dst), W(dst), mi) }
    }

    fn convert(&mut self, to: Width, dst: Reg, from: Width, src: Reg) {
        match (dst.is_float(), src.is_float(), from) {
            (false, _, Width::W32) => sized!(self, to; fcvtzs R(dst), S(src)),
            (false, _, Width::W64) => sized!(self, to; fcvtzs R(dst), D(src)),
            (true, false, Width::W32) => sized!(self, to; scvtf F(dst), W(src)),
            (true, false, Width::W64) => sized!(self, to; scvtf F(dst), X(src)),
            (true, true, Width::W32) => asm!(self; fcvt D(dst), S(src)),
            (true, true, Width::W64) => asm!(self; fcvt S(dst), D(src)),
        }
    }
}
