//! Arithmetic, comparison and conversion (JVMS §2.11.3, §2.11.4). Integer constants fold.

use rvm_abi::calls::Helper;
use rvm_classfile::{BinaryOp, FieldType, Instruction, Kind};

use crate::compiler::Compilation;
use crate::compiler::value::{Facts, Location};
use crate::compiler::values::{is_float, slots};
use crate::masm::{Binary, FloatBinary, FloatUnary, MacroAssembler, Operand, Reg, Scalar, Unary, Width};

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn arithmetic(&mut self, kind: Kind, op: BinaryOp) {
        match (op, FloatBinary::of(op)) {
            (_, Some(op)) if is_float(kind) => self.float_binary(kind, op),
            (_, None) if is_float(kind) => self.float_remainder(kind),
            (BinaryOp::Div | BinaryOp::Rem, _) => self.divide(kind, op.into()),
            _ => self.integer_binary(kind, op.into()),
        }
    }

    pub fn integer_binary(&mut self, kind: Kind, op: Binary) {
        let right_kind = if op.is_shift() { Kind::Int } else { kind };
        let right = self.top(right_kind);
        let left = right - slots(kind);
        let constants = (self.constant_in(left), self.constant_in(right));
        if let (Some(lhs), Some(rhs)) = constants
            && let Some(result) = fold(op, Width::from(kind), lhs, rhs)
        {
            self.discard(self.model.top - left);
            return self.push_bits(kind, result);
        }
        let (lhs, rhs) = match constants {
            (_, Some(0))
                if op.is_shift() || matches!(op, Binary::Add | Binary::Subtract | Binary::Or | Binary::Xor) =>
            {
                return self.discard(slots(right_kind));
            }
            (Some(lhs), None) if op.is_commutative() => (self.fetch(right, kind), Operand::Imm(lhs)),
            _ => (self.fetch(left, kind), self.operand(right, right_kind)),
        };
        self.discard(self.model.top - left);
        let dst = self.destination(kind, &[lhs.into(), rhs]);
        let (op, rhs) = match (op, rhs) {
            (Binary::Multiply, Operand::Imm(factor @ 1..)) if factor.count_ones() == 1 => {
                (Binary::ShiftLeft, Operand::Imm(factor.ilog2().into()))
            }
            (Binary::Subtract, Operand::Imm(amount)) => (Binary::Add, Operand::Imm(amount.wrapping_neg())),
            other => other,
        };
        self.masm.binary(op, Width::from(kind), dst, lhs, rhs);
        self.push(kind, dst);
    }

    /// Replaces the value on top of the stack by what `emit` makes of it, given the destination and the source.
    pub fn map_top(&mut self, from: Kind, to: Kind, emit: impl FnOnce(&mut M, Reg, Reg)) {
        let src = self.pop(from);
        let dst = self.destination(to, &[src.into()]);
        emit(self.masm, dst, src);
        self.push(to, dst);
    }

    fn float_binary(&mut self, kind: Kind, op: FloatBinary) {
        let rhs = self.pop(kind);
        let lhs = self.pop(kind);
        let dst = self.destination(kind, &[lhs.into(), rhs.into()]);
        self.masm.float_binary(op, Width::from(kind), dst, lhs, rhs);
        self.push(kind, dst);
    }

    fn float_remainder(&mut self, kind: Kind) {
        let rhs = self.pop(kind);
        let lhs = self.pop(kind);
        self.flush();
        self.masm.copy(Width::from(kind), M::SCRATCH, lhs);
        self.masm.copy(Width::from(kind), M::DETAILS[0], rhs);
        let helper = if kind == Kind::Float { Helper::FloatRemainder } else { Helper::DoubleRemainder };
        self.masm.call_stub(self.stubs.helper(helper));
        self.push_result(Some(kind));
    }

    pub fn negate(&mut self, kind: Kind) {
        self.map_top(kind, kind, |masm, dst, src| {
            if is_float(kind) {
                masm.float_unary(FloatUnary::Negate, Width::from(kind), dst, src)
            } else {
                masm.unary(Unary::Negate, Width::from(kind), dst, src)
            }
        });
    }

    pub fn convert(&mut self, from: Kind, to: Kind) {
        match (from, to, self.constant_in(self.top(from))) {
            (Kind::Int, Kind::Long, Some(value)) | (Kind::Long, Kind::Int, Some(value)) => {
                self.discard(slots(from));
                self.push_bits(to, value);
            }
            (Kind::Int, Kind::Long, _) => self.map_top(from, to, |masm, dst, src| masm.extend(Scalar::B32, dst, src)),
            (Kind::Long, Kind::Int, _) => self.map_top(from, to, |masm, dst, src| masm.copy(Width::W32, dst, src)),
            _ => self.map_top(from, to, |masm, dst, src| masm.convert(Width::from(to), dst, Width::from(from), src)),
        }
    }

    /// Cuts the `int` on top of the stack down to `ty`. Other types need nothing.
    pub fn narrow(&mut self, ty: FieldType) {
        let fold: fn(i64) -> i64 = match ty {
            FieldType::Boolean => |value| value & 1,
            FieldType::Byte => |value| (value as i8).into(),
            FieldType::Char => |value| (value as u16).into(),
            FieldType::Short => |value| (value as i16).into(),
            _ => return,
        };
        if let Some(value) = self.constant_in(self.top(Kind::Int)) {
            self.discard(1);
            return self.push_bits(Kind::Int, fold(value));
        }
        if self.model.facts(self.top(Kind::Int)) == Facts::fitting(ty) {
            return;
        }
        let src = self.pop(Kind::Int);
        let dst = self.destination(Kind::Int, &[src.into()]);
        match ty {
            FieldType::Boolean => self.masm.binary(Binary::And, Width::W32, dst, src, Operand::Imm(1)),
            _ => self.masm.extend(Scalar::from(ty), dst, src),
        }
        self.push_value(Kind::Int, Location::Register(dst), Facts::fitting(ty));
    }

    /// A three-way comparison. If a branch follows, as it nearly always does, the two become one test.
    pub fn compare(&mut self, kind: Kind, if_nan: i8) {
        if let Some((Instruction::If(condition, target), next)) = self.following() {
            self.take_in_branch(next);
            return match kind {
                Kind::Long => self.branch_on_pair(kind, condition, target),
                _ => self.branch_on_floats(kind, condition, if_nan, target),
            };
        }
        let rhs = self.pop(kind);
        let lhs = self.pop(kind);
        let dst = self.destination(Kind::Int, &[lhs.into(), rhs.into()]);
        match kind {
            Kind::Long => self.masm.compare_longs(dst, lhs, rhs),
            _ => self.masm.compare_floats(Width::from(kind), dst, lhs, rhs, if_nan.into()),
        }
        self.push(Kind::Int, dst);
    }
}

fn fold(op: Binary, width: Width, lhs: i64, rhs: i64) -> Option<i64> {
    let distance = rhs as u32 % width.bits();
    Some(match op {
        Binary::Add => lhs.wrapping_add(rhs),
        Binary::Subtract => lhs.wrapping_sub(rhs),
        Binary::Multiply => lhs.wrapping_mul(rhs),
        Binary::And => lhs & rhs,
        Binary::Or => lhs | rhs,
        Binary::Xor => lhs ^ rhs,
        Binary::ShiftLeft => lhs << distance,
        Binary::ShiftRight => lhs >> distance,
        Binary::UnsignedShiftRight if width == Width::W32 => (lhs as u32 >> distance).into(),
        Binary::UnsignedShiftRight => (lhs as u64 >> distance) as i64,
        _ => return None,
    })
}
