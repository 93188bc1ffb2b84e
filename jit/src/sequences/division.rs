//! Division by a constant, as a multiplication (Granlund and Montgomery, 1994) or shifts.

use crate::masm::Binary::{self, *};
use crate::masm::Operand::Imm;
use crate::masm::{MacroAssembler, Reg, Scalar, Unary, Width};

/// Whether [`by_constant`] takes this divisor.
pub fn is_reducible(width: Width, divisor: i64) -> bool {
    (2..1 << (width.bits() - 1)).contains(&divisor.unsigned_abs())
}

/// `op` is `Divide` or `Remainder`, and `dst` is not the dividend. Clobbers `SCRATCH`.
pub fn by_constant<M: MacroAssembler>(masm: &mut M, op: Binary, width: Width, dst: Reg, dividend: Reg, divisor: i64) {
    let magnitude = divisor.abs();
    if magnitude.count_ones() == 1 {
        shift_towards_zero(masm, width, dst, dividend, magnitude.ilog2());
    } else {
        multiply_by_reciprocal(masm, width, dst, dividend, magnitude);
    }
    if op == Divide {
        if divisor < 0 {
            masm.unary(Unary::Negate, width, dst, dst);
        }
        return;
    }
    match magnitude.count_ones() {
        1 => masm.binary(ShiftLeft, width, dst, dst, Imm(magnitude.ilog2().into())),
        _ => masm.binary(Multiply, width, dst, dst, Imm(magnitude)),
    }
    masm.binary(Subtract, width, dst, dividend, dst.into());
}

/// A negative dividend is first raised by one less than the divisor.
fn shift_towards_zero<M: MacroAssembler>(masm: &mut M, width: Width, dst: Reg, dividend: Reg, distance: u32) {
    let signs = if distance == 1 { dividend } else { dst };
    if distance > 1 {
        masm.binary(ShiftRight, width, dst, dividend, Imm((width.bits() - 1).into()));
    }
    masm.binary(UnsignedShiftRight, width, dst, signs, Imm((width.bits() - distance).into()));
    masm.binary(Add, width, dst, dst, dividend.into());
    masm.binary(ShiftRight, width, dst, dst, Imm(distance.into()));
}

fn multiply_by_reciprocal<M: MacroAssembler>(masm: &mut M, width: Width, dst: Reg, dividend: Reg, divisor: i64) {
    let precision = width.bits() + divisor.ilog2();
    // Less than 2 to the width. For a `long` it reads as negative, which adding the dividend makes up for.
    let reciprocal = Imm(((1u128 << precision) / divisor as u128 + 1) as i64);
    if width == Width::W32 {
        masm.extend(Scalar::B32, dst, dividend);
        masm.binary(Multiply, Width::W64, dst, dst, reciprocal);
        masm.binary(ShiftRight, Width::W64, dst, dst, Imm(precision.into()));
    } else {
        masm.binary(MultiplyHigh, width, dst, dividend, reciprocal);
        masm.binary(Add, width, dst, dst, dividend.into());
        masm.binary(ShiftRight, width, dst, dst, Imm(divisor.ilog2().into()));
    }
    masm.binary(ShiftRight, width, M::SCRATCH, dividend, Imm((width.bits() - 1).into()));
    masm.binary(Subtract, width, dst, dst, M::SCRATCH.into());
}
