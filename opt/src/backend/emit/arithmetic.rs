//! The instructions that only compute.

use rvm_classfile::Kind;
use rvm_jit::masm::{Binary, MacroAssembler, Operand, Width};
use rvm_jit::sequences::division;

use super::Emitter;
use crate::ir::Op;

impl<M: MacroAssembler> Emitter<'_, M> {
    pub fn arithmetic(&mut self, op: Op) {
        let (node, result, first) = (self.node(), self.result(), self.register(0));
        let given = self.graph.kind(self.graph.argument(node, 0));
        let (width, from) = (Width::from(self.graph.kind(node)), Width::from(given));
        match op {
            Op::Binary(op) => match (op, self.operand(1)) {
                (Binary::Divide | Binary::Remainder, Operand::Imm(divisor))
                    if division::is_reducible(width, divisor) =>
                {
                    division::by_constant(self.masm, op, width, result, first, divisor)
                }
                (_, second) => self.masm.binary(op, width, result, first, second),
            },
            Op::Unary(op) => self.masm.unary(op, width, result, first),
            Op::FloatBinary(op) => {
                let second = self.register(1);
                self.masm.float_binary(op, width, result, first, second);
            }
            Op::FloatUnary(op) => self.masm.float_unary(op, width, result, first),
            Op::FusedMultiplyAdd => {
                let (second, third) = (self.register(1), self.register(2));
                self.masm.fused_multiply_add(width, result, first, second, third);
            }
            Op::Extend(scalar) => self.masm.extend(scalar, result, first),
            Op::Truncate | Op::Reinterpret => self.masm.copy(width, result, first),
            Op::Convert => self.masm.convert(width, result, from, first),
            Op::Compare(if_nan) => match (given, self.register(1)) {
                (Kind::Long, second) => self.masm.compare_longs(result, first, second),
                (_, second) => self.masm.compare_floats(from, result, first, second, if_nan.into()),
            },
            _ => unreachable!("{op:?} is not arithmetic"),
        }
    }
}
