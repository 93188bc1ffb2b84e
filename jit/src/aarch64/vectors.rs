//! Vectors of 16 bytes, in NEON.

use dynasmrt::DynasmApi;

use super::{ADDRESS, Aarch64, VALUE};
use crate::masm::{Address, Lanes, Memory, Reg, VectorOp, Vectors, Width};

const TEMPORARY: Reg = Reg(Reg::FIRST_FLOAT + 31);

impl Vectors for Aarch64 {
    fn vector_size(&self) -> Option<u32> {
        Some(16)
    }

    fn load_vector(&mut self, dst: Reg, address: Address) {
        self.address_of(ADDRESS, address);
        asm!(self; ldr Q(dst), [x16]);
    }

    fn store_vector(&mut self, address: Address, src: Reg) {
        self.address_of(ADDRESS, address);
        asm!(self; str Q(src), [x16]);
    }

    fn splat(&mut self, lanes: Lanes, dst: Reg, mut src: Reg) {
        if src.is_float() {
            self.copy(Width::W64, VALUE, src);
            src = VALUE;
        }
        match lanes.size_log2() {
            0 => asm!(self; dup V(dst).b16, W(src)),
            1 => asm!(self; dup V(dst).h8, W(src)),
            2 => asm!(self; dup V(dst).s4, W(src)),
            _ => asm!(self; dup V(dst).d2, X(src)),
        }
    }

    fn vector(&mut self, op: VectorOp, lanes: Lanes, dst: Reg, lhs: Reg, rhs: Reg) {
        use Lanes::*;
        use VectorOp::*;
        macro_rules! binary {
            ($name:tt.$shape:tt) => { asm!(self; $name V(dst).$shape, V(lhs).$shape, V(rhs).$shape) };
        }
        macro_rules! shift {
            ($name:tt.$shape:tt, $distance:ident) => { asm!(self; $name V(dst).$shape, V(lhs).$shape, u32::from($distance)) };
        }
        match (op, lanes) {
            (And, _) => binary!(and.b16),
            (Or, _) => binary!(orr.b16),
            (Xor, _) => binary!(eor.b16),
            (Add, I8) => binary!(add.b16),
            (Add, I16) => binary!(add.h8),
            (Add, I32) => binary!(add.s4),
            (Add, I64) => binary!(add.d2),
            (Add, F32) => binary!(fadd.s4),
            (Add, F64) => binary!(fadd.d2),
            (Subtract, I8) => binary!(sub.b16),
            (Subtract, I16) => binary!(sub.h8),
            (Subtract, I32) => binary!(sub.s4),
            (Subtract, I64) => binary!(sub.d2),
            (Subtract, F32) => binary!(fsub.s4),
            (Subtract, F64) => binary!(fsub.d2),
            (Multiply, I16) => binary!(mul.h8),
            (Multiply, I32) => binary!(mul.s4),
            (Multiply, F32) => binary!(fmul.s4),
            (Multiply, F64) => binary!(fmul.d2),
            (Divide, F32) => binary!(fdiv.s4),
            (Divide, F64) => binary!(fdiv.d2),
            (Min, I32) => binary!(smin.s4),
            (Max, I32) => binary!(smax.s4),
            (SquareRoot, F32) => asm!(self; fsqrt V(dst).s4, V(lhs).s4),
            (SquareRoot, F64) => asm!(self; fsqrt V(dst).d2, V(lhs).d2),
            (ShiftLeft(distance), I32) => shift!(shl.s4, distance),
            (ShiftLeft(distance), I64) => shift!(shl.d2, distance),
            (ShiftRight(distance), I32) => shift!(sshr.s4, distance),
            (UnsignedShiftRight(distance), I32) => shift!(ushr.s4, distance),
            (UnsignedShiftRight(distance), I64) => shift!(ushr.d2, distance),
            _ => unreachable!("{op:?} does not suit {lanes:?}"),
        }
    }

    fn reduce(&mut self, op: VectorOp, lanes: Lanes, dst: Reg, src: Reg) {
        asm!(self; ext v31.b16, V(src).b16, V(src).b16, 8);
        self.vector(op, lanes, src, src, TEMPORARY);
        if lanes == Lanes::I64 {
            return self.copy(Width::W64, dst, src);
        }
        asm!(self; ext v31.b16, V(src).b16, V(src).b16, 4);
        self.vector(op, lanes, src, src, TEMPORARY);
        self.copy(Width::W32, dst, src);
    }

    fn end_vectors(&mut self) {}
}
