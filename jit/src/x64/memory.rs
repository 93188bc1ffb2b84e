//! Moves, loads, stores and atomic operations.

use dynasmrt::DynasmApi;
use rvm_abi::layout::map;

use super::{RAX, RCX, X64};
use crate::masm::{Address, Atomic, Condition, Fence, Label, Memory, Operand, PREFETCH_DISTANCE, Reg, Scalar, Width};

impl X64 {
    /// A 64-bit copy, unless there is nothing to do.
    pub(super) fn move_if_needed(&mut self, dst: Reg, src: Reg) {
        if dst != src {
            self.copy(Width::W64, dst, src);
        }
    }

    fn store_register(&mut self, scalar: Scalar, address: Address, src: Reg) {
        match scalar {
            Scalar::B32 if src.is_float() => memory!(self, address; movss [r8], Rx(src)),
            Scalar::B64 if src.is_float() => memory!(self, address; movsd [r8], Rx(src)),
            Scalar::I8 | Scalar::U8 => memory!(self, address; mov [r8], Rb(src)),
            Scalar::I16 | Scalar::U16 => memory!(self, address; mov [r8], Rw(src)),
            Scalar::B32 => memory!(self, address; mov [r8], Rd(src)),
            Scalar::B64 => memory!(self, address; mov [r8], Rq(src)),
        }
    }
}

impl Memory for X64 {
    fn copy(&mut self, width: Width, dst: Reg, src: Reg) {
        match (dst.is_float(), src.is_float(), width) {
            (false, false, _) => sized!(self, width; mov R(dst), R(src)),
            (true, true, _) => short!(self; movaps Rx(dst), Rx(src)),
            (true, false, Width::W32) => asm!(self; movd Rx(dst), Rd(src)),
            (true, false, Width::W64) => asm!(self; movq Rx(dst), Rq(src)),
            (false, true, Width::W32) => asm!(self; movd Rd(dst), Rx(src)),
            (false, true, Width::W64) => asm!(self; movq Rq(dst), Rx(src)),
        }
    }

    fn constant(&mut self, dst: Reg, bits: i64) {
        match (dst, bits) {
            (_, 0) if dst.is_float() => short!(self; xorps Rx(dst), Rx(dst)),
            _ if dst.is_float() => {
                self.constant(RCX, bits);
                self.copy(Width::W64, dst, RCX);
            }
            (_, 0) => short!(self; xor Rd(dst), Rd(dst)),
            (_, 1..=0xffff_ffff) => short!(self; mov Rd(dst), bits as i32),
            (_, -0x8000_0000..0) => asm!(self; mov Rq(dst), DWORD bits as i32),
            _ => short!(self; mov Rq(dst), QWORD bits),
        }
    }

    fn load(&mut self, scalar: Scalar, dst: Reg, address: Address) {
        match scalar {
            Scalar::B32 if dst.is_float() => memory!(self, address; movss Rx(dst), [r8]),
            Scalar::B64 if dst.is_float() => memory!(self, address; movsd Rx(dst), [r8]),
            Scalar::I8 => memory!(self, address; movsx Rd(dst), BYTE [r8]),
            Scalar::U8 => memory!(self, address; movzx Rd(dst), BYTE [r8]),
            Scalar::I16 => memory!(self, address; movsx Rd(dst), WORD [r8]),
            Scalar::U16 => memory!(self, address; movzx Rd(dst), WORD [r8]),
            Scalar::B32 => memory!(self, address; mov Rd(dst), [r8]),
            Scalar::B64 => memory!(self, address; mov Rq(dst), [r8]),
        }
    }

    fn store(&mut self, scalar: Scalar, address: Address, value: Operand) {
        match (value, scalar) {
            (Operand::Reg(src), _) => self.store_register(scalar, address, src),
            (Operand::Imm(bits), Scalar::I8 | Scalar::U8) => memory!(self, address; mov BYTE [r8], bits as i8),
            (Operand::Imm(bits), Scalar::I16 | Scalar::U16) => memory!(self, address; mov WORD [r8], bits as i16),
            (Operand::Imm(bits), Scalar::B32) => memory!(self, address; mov DWORD [r8], bits as i32),
            (Operand::Imm(bits), Scalar::B64) => match i32::try_from(bits) {
                Ok(bits) => memory!(self, address; mov QWORD [r8], bits),
                Err(_) => {
                    self.constant(RCX, bits);
                    self.store_register(scalar, address, RCX);
                }
            },
        }
    }

    fn address_of(&mut self, dst: Reg, address: Address) {
        memory!(self, address; lea Rq(dst), [r8]);
    }

    fn prefetch_ahead(&mut self, base: Reg) {
        memory!(self, Address::Offset(base, PREFETCH_DISTANCE as i32); prefetcht1 [r8]);
    }

    fn mark_card(&mut self, address: Address) {
        if let Address::Absolute(at) = address {
            let card = map::CARDS as u32 + (at >> map::CARD_SHIFT);
            return self.store(Scalar::U8, Address::Absolute(card), Operand::Imm(1));
        }
        self.address_of(RCX, address);
        asm!(self
            ; shr rcx, map::CARD_SHIFT as i8
            ; mov BYTE [rcx + map::CARDS as i32], 1
        );
    }

    fn branch_if_card_is_unmarked(&mut self, address: Address, target: Label) {
        self.address_of(RCX, address);
        asm!(self
            ; shr rcx, map::CARD_SHIFT as i8
            ; cmp BYTE [rcx + map::CARDS as i32], 1
        );
        self.jump_if(Condition::NotEqual, target);
    }

    fn load_volatile(&mut self, scalar: Scalar, dst: Reg, address: Address) {
        self.load(scalar, dst, address);
    }

    fn store_release(&mut self, scalar: Scalar, address: Address, value: Operand) {
        self.store(scalar, address, value);
    }

    fn store_volatile(&mut self, scalar: Scalar, address: Address, value: Operand) {
        self.store(scalar, address, value);
        self.fence(Fence::Full);
    }

    fn atomic(&mut self, op: Atomic, width: Width, address: Address) {
        self.address_of(RCX, address);
        match op {
            Atomic::Add(value) => sized!(self, width; mov R(RAX), R(value); lock xadd [rcx], R(RAX)),
            Atomic::Exchange(value) => sized!(self, width; mov R(RAX), R(value); xchg [rcx], R(RAX)),
            Atomic::CompareAndExchange { expected, new } => {
                sized!(self, width; mov R(RAX), R(expected); lock cmpxchg [rcx], R(new))
            }
        }
    }

    fn fence(&mut self, fence: Fence) {
        match fence {
            // Quicker than `mfence`. Staying below the return address keeps `ret` from waiting on it.
            Fence::Full => asm!(self; lock add DWORD [rsp - 8], 0),
            Fence::SpinWait => asm!(self; pause),
            Fence::Acquire | Fence::Release | Fence::Publish => {}
        }
    }
}
