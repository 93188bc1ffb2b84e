//! Integer division. A constant divisor becomes a multiplication (Granlund and Montgomery, 1994) or shifts.

use rvm_classfile::Kind;

use crate::compiler::Compilation;
use crate::compiler::safepoints::Fault;
use crate::compiler::values::{slots, width};
use crate::masm::Binary::{self, *};
use crate::masm::Operand::Imm;
use crate::masm::{MacroAssembler, Reg, Scalar, Test, Unary, Width};

impl<M: MacroAssembler> Compilation<'_, M> {
    /// `op` is `Divide` or `Remainder`.
    pub fn divide(&mut self, kind: Kind, op: Binary) {
        let width = width(kind);
        let constant = self.constant_in(self.top(kind));
        let magnitudes = 2..1 << (width.bits() - 1);
        if let Some(divisor) = constant
            && magnitudes.contains(&divisor.unsigned_abs())
        {
            self.discard(slots(kind));
            return self.divide_by_constant(kind, op, divisor);
        }
        let divisor = self.pop(kind);
        let dividend = self.pop(kind);
        let dst = self.destination(kind, &[dividend.into(), divisor.into()]);
        self.trap_if(Test::is_zero(width, divisor), Fault::DivisionByZero);
        self.masm.binary(op, width, dst, dividend, divisor.into());
        self.push(kind, dst);
    }

    fn divide_by_constant(&mut self, kind: Kind, op: Binary, divisor: i64) {
        let (width, magnitude) = (width(kind), divisor.abs());
        let dividend = self.pop(kind);
        let quotient = self.temporary(kind);
        if magnitude.count_ones() == 1 {
            self.shift_towards_zero(width, quotient, dividend, magnitude.ilog2());
        } else {
            self.multiply_by_reciprocal(width, quotient, dividend, magnitude);
        }
        if op == Divide {
            if divisor < 0 {
                self.masm.unary(Unary::Negate, width, quotient, quotient);
            }
            return self.push(kind, quotient);
        }
        match magnitude.count_ones() {
            1 => self.masm.binary(ShiftLeft, width, quotient, quotient, Imm(magnitude.ilog2().into())),
            _ => self.masm.binary(Multiply, width, quotient, quotient, Imm(magnitude)),
        }
        let dst = self.destination(kind, &[dividend.into(), quotient.into()]);
        self.masm.binary(Subtract, width, dst, dividend, quotient.into());
        self.push(kind, dst);
    }

    /// A negative dividend is first raised by one less than the divisor.
    fn shift_towards_zero(&mut self, width: Width, dst: Reg, dividend: Reg, distance: u32) {
        let signs = if distance == 1 { dividend } else { dst };
        if distance > 1 {
            self.masm.binary(ShiftRight, width, dst, dividend, Imm((width.bits() - 1).into()));
        }
        self.masm.binary(UnsignedShiftRight, width, dst, signs, Imm((width.bits() - distance).into()));
        self.masm.binary(Add, width, dst, dst, dividend.into());
        self.masm.binary(ShiftRight, width, dst, dst, Imm(distance.into()));
    }

    fn multiply_by_reciprocal(&mut self, width: Width, dst: Reg, dividend: Reg, divisor: i64) {
        let precision = width.bits() + divisor.ilog2();
        // Less than 2 to the width. For a `long` it reads as negative, which adding the dividend makes up for.
        let reciprocal = Imm(((1u128 << precision) / divisor as u128 + 1) as i64);
        if width == Width::W32 {
            self.masm.extend(Scalar::B32, dst, dividend);
            self.masm.binary(Multiply, Width::W64, dst, dst, reciprocal);
            self.masm.binary(ShiftRight, Width::W64, dst, dst, Imm(precision.into()));
        } else {
            self.masm.binary(MultiplyHigh, width, dst, dividend, reciprocal);
            self.masm.binary(Add, width, dst, dst, dividend.into());
            self.masm.binary(ShiftRight, width, dst, dst, Imm(divisor.ilog2().into()));
        }
        self.masm.binary(ShiftRight, width, M::SCRATCH, dividend, Imm((width.bits() - 1).into()));
        self.masm.binary(Subtract, width, dst, dst, M::SCRATCH.into());
    }
}
