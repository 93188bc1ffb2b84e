//! Vectors of 32 bytes, in AVX2.

use dynasmrt::DynasmApi;

use super::{RCX, X64, XMM15};
use crate::masm::{Address, Lanes, MacroAssembler, Memory, Reg, VectorOp, Vectors};

/// One instruction with a VEX prefix, in which `[]` stands for the given address.
macro_rules! vector_memory {
    ($masm:ident, $address:expr; [$($before:tt)*] [$($after:tt)*]) => {
        match $address {
            Address::Indexed { base, index, shift, offset } => match shift {
                0 => asm!($masm; $($before)* [BYTE Rq(base) + Rq(index) * 1 + offset] $($after)*),
                1 => asm!($masm; $($before)* [BYTE Rq(base) + Rq(index) * 2 + offset] $($after)*),
                2 => asm!($masm; $($before)* [BYTE Rq(base) + Rq(index) * 4 + offset] $($after)*),
                _ => asm!($masm; $($before)* [BYTE Rq(base) + Rq(index) * 8 + offset] $($after)*),
            },
            other => {
                $masm.address_of(RCX, other);
                asm!($masm; $($before)* [rcx] $($after)*)
            }
        }
    };
}

impl Vectors for X64 {
    fn vector_size(&self) -> Option<u32> {
        self.has_extensions().then_some(32)
    }

    fn load_vector(&mut self, dst: Reg, address: Address) {
        vector_memory!(self, address; [vmovdqu Ry(dst),] []);
    }

    fn store_vector(&mut self, address: Address, src: Reg) {
        vector_memory!(self, address; [vmovdqu] [, Ry(src)]);
    }

    fn splat(&mut self, lanes: Lanes, dst: Reg, mut src: Reg) {
        if !src.is_float() {
            asm!(self; vmovq Rx(dst), Rq(src));
            src = dst;
        }
        match lanes.size_log2() {
            0 => asm!(self; vpbroadcastb Ry(dst), Rx(src)),
            1 => asm!(self; vpbroadcastw Ry(dst), Rx(src)),
            2 => asm!(self; vpbroadcastd Ry(dst), Rx(src)),
            _ => asm!(self; vpbroadcastq Ry(dst), Rx(src)),
        }
    }

    fn vector(&mut self, op: VectorOp, lanes: Lanes, dst: Reg, lhs: Reg, rhs: Reg) {
        use Lanes::*;
        use VectorOp::*;
        macro_rules! binary {
            ($name:tt) => { asm!(self; $name Ry(dst), Ry(lhs), Ry(rhs)) };
        }
        macro_rules! shift {
            ($name:tt, $distance:ident) => { asm!(self; $name Ry(dst), Ry(lhs), $distance as i8) };
        }
        match (op, lanes) {
            (And, _) => binary!(vpand),
            (Or, _) => binary!(vpor),
            (Xor, _) => binary!(vpxor),
            (Add, I8) => binary!(vpaddb),
            (Add, I16) => binary!(vpaddw),
            (Add, I32) => binary!(vpaddd),
            (Add, I64) => binary!(vpaddq),
            (Add, F32) => binary!(vaddps),
            (Add, F64) => binary!(vaddpd),
            (Subtract, I8) => binary!(vpsubb),
            (Subtract, I16) => binary!(vpsubw),
            (Subtract, I32) => binary!(vpsubd),
            (Subtract, I64) => binary!(vpsubq),
            (Subtract, F32) => binary!(vsubps),
            (Subtract, F64) => binary!(vsubpd),
            (Multiply, I16) => binary!(vpmullw),
            (Multiply, I32) => binary!(vpmulld),
            (Multiply, F32) => binary!(vmulps),
            (Multiply, F64) => binary!(vmulpd),
            (Divide, F32) => binary!(vdivps),
            (Divide, F64) => binary!(vdivpd),
            (Min, I32) => binary!(vpminsd),
            (Max, I32) => binary!(vpmaxsd),
            (SquareRoot, F32) => asm!(self; vsqrtps Ry(dst), Ry(lhs)),
            (SquareRoot, F64) => asm!(self; vsqrtpd Ry(dst), Ry(lhs)),
            (ShiftLeft(distance), I32) => shift!(vpslld, distance),
            (ShiftLeft(distance), I64) => shift!(vpsllq, distance),
            (ShiftRight(distance), I32) => shift!(vpsrad, distance),
            (UnsignedShiftRight(distance), I32) => shift!(vpsrld, distance),
            // dynasm encodes the form with an immediate as a 16-byte instruction.
            (UnsignedShiftRight(distance), I64) => {
                asm!(self; mov ecx, distance.into(); vmovd xmm15, ecx; vpsrlq Ry(dst), Ry(lhs), xmm15)
            }
            _ => unreachable!("{op:?} does not suit {lanes:?}"),
        }
    }

    fn reduce(&mut self, op: VectorOp, lanes: Lanes, dst: Reg, src: Reg) {
        asm!(self; vextracti128 xmm15, Ry(src), 1);
        self.vector(op, lanes, src, src, XMM15);
        asm!(self; vpshufd xmm15, Rx(src), 0b1110);
        self.vector(op, lanes, src, src, XMM15);
        if lanes == Lanes::I64 {
            return asm!(self; vmovq Rq(dst), Rx(src));
        }
        asm!(self; vpshufd xmm15, Rx(src), 0b01);
        self.vector(op, lanes, src, src, XMM15);
        asm!(self; vmovd Rd(dst), Rx(src));
    }

    /// SSE instructions are slow while the upper halves are in use.
    fn end_vectors(&mut self) {
        asm!(self; vzeroupper);
    }
}
