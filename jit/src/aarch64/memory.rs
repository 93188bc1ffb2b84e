//! Moves, loads, stores and fences.
//!
//! Volatile accesses are `ldar` and `stlr`, which are sequentially consistent with each other and with Rust's
//! `SeqCst`, so the tiers agree.

use dynasmrt::DynasmApi;
use dynasmrt::aarch64::{encode_logical_immediate_32bit, encode_logical_immediate_64bit};
use rvm_abi::layout::map;

use super::{ADDRESS, ANCHOR, Aarch64, Atomics, CARDS, VALUE, ZERO};
use crate::masm::{Address, Atomic, Condition, Control, Fence, Label, Memory, Operand, Reg, Scalar, Test, Width};

/// An address as a load or a store can encode it.
#[derive(Clone, Copy)]
enum Mode {
    Scaled(Reg, u32),
    Unscaled(Reg, i32),
    /// The index is shifted by the size of the access, if at all.
    Indexed(Reg, Reg, u32),
}

macro_rules! access {
    ($masm:ident, $mode:expr; $op:tt | $unscaled:tt $family:tt($reg:expr)) => {
        match $mode {
            Mode::Scaled(base, offset) => asm!($masm; $op $family($reg), [XSP(base), offset]),
            Mode::Unscaled(base, offset) => asm!($masm; $unscaled $family($reg), [XSP(base), offset]),
            Mode::Indexed(base, index, 0) => asm!($masm; $op $family($reg), [XSP(base), X(index)]),
            Mode::Indexed(base, index, shift) => asm!($masm; $op $family($reg), [XSP(base), X(index), lsl shift]),
        }
    };
}

impl Aarch64 {
    fn mode(&mut self, scalar: Scalar, address: Address) -> Mode {
        let size_log2 = scalar.size_log2();
        let scales = |offset: u32| offset.trailing_zeros() >= size_log2.into() && offset >> size_log2 < 4096;
        match address {
            Address::Offset(base, offset) if scales(offset as u32) => Mode::Scaled(base, offset as u32),
            Address::Offset(base, offset @ -256..256) => Mode::Unscaled(base, offset),
            Address::Absolute(at) if scales(at & 0xffff) => {
                self.constant(ADDRESS, (at & !0xffff).into());
                Mode::Scaled(ADDRESS, at & 0xffff)
            }
            // A slot of a large frame: one subtraction reaches the 4 KB that hold it.
            Address::Offset(base, offset) if offset < -0xfff && scales(offset as u32 & 0xfff) => {
                Mode::Scaled(self.base_register(Address::Offset(base, offset & !0xfff)), offset as u32 & 0xfff)
            }
            Address::Indexed { base, index, shift, offset: 0 } if shift == 0 || shift == size_log2 => {
                Mode::Indexed(base, index, shift.into())
            }
            Address::Indexed { base, index, shift, offset } => {
                self.address_of(ADDRESS, Address::Indexed { base, index, shift, offset: 0 });
                self.mode(scalar, Address::Offset(ADDRESS, offset.into()))
            }
            _ => Mode::Scaled(self.base_register(address), 0),
        }
    }

    /// The address in one register, as ordered and exclusive accesses need it.
    fn base_register(&mut self, address: Address) -> Reg {
        if let Address::Offset(base, 0) = address {
            return base;
        }
        self.address_of(ADDRESS, address);
        ADDRESS
    }

    pub(super) fn in_register(&mut self, operand: Operand) -> Reg {
        match operand {
            Operand::Reg(reg) => reg,
            Operand::Imm(0) => ZERO,
            Operand::Imm(value) => {
                self.constant(VALUE, value);
                VALUE
            }
        }
    }

    /// Builds a constant from its halfwords, starting from all ones if that takes fewer.
    fn constant_by_parts(&mut self, dst: Reg, bits: u64) {
        let parts = [0, 16, 32, 48].map(|shift| (shift, (bits >> shift) as u32 & 0xffff));
        let count = |filler| parts.iter().filter(|(_, part)| *part == filler).count();
        let filler = if count(0xffff) > count(0) { 0xffff } else { 0 };
        let mut needed = parts.into_iter().filter(|(_, part)| *part != filler);
        match needed.next().unwrap_or((0, filler)) {
            (shift, part) if filler == 0 => asm!(self; movz X(dst), part, lsl shift),
            (shift, part) => asm!(self; movn X(dst), part ^ 0xffff, lsl shift),
        }
        for (shift, part) in needed {
            asm!(self; movk X(dst), part, lsl shift);
        }
    }
}

impl Memory for Aarch64 {
    fn copy(&mut self, width: Width, dst: Reg, src: Reg) {
        match (dst.is_float(), src.is_float()) {
            (false, false) => sized!(self, width; mov R(dst), R(src)),
            (true, true) => asm!(self; fmov D(dst), D(src)),
            (true, false) => sized!(self, width; fmov F(dst), R(src)),
            (false, true) => sized!(self, width; fmov R(dst), F(src)),
        }
    }

    fn constant(&mut self, dst: Reg, bits: i64) {
        let bits = bits as u64;
        if dst.is_float() {
            let src = self.in_register(Operand::Imm(bits as i64));
            self.copy(Width::W64, dst, src);
        } else if bits > 0xffff && encode_logical_immediate_64bit(bits).is_some() {
            asm!(self; orr XSP(dst), xzr, bits);
        } else if let Ok(low @ 0x1_0000..) = u32::try_from(bits)
            && encode_logical_immediate_32bit(low).is_some()
        {
            asm!(self; orr WSP(dst), wzr, low);
        } else {
            self.constant_by_parts(dst, bits);
        }
    }

    fn load(&mut self, scalar: Scalar, dst: Reg, address: Address) {
        let mode = self.mode(scalar, address);
        match scalar {
            Scalar::B32 if dst.is_float() => access!(self, mode; ldr | ldur S(dst)),
            Scalar::B64 if dst.is_float() => access!(self, mode; ldr | ldur D(dst)),
            Scalar::I8 => access!(self, mode; ldrsb | ldursb W(dst)),
            Scalar::U8 => access!(self, mode; ldrb | ldurb W(dst)),
            Scalar::I16 => access!(self, mode; ldrsh | ldursh W(dst)),
            Scalar::U16 => access!(self, mode; ldrh | ldurh W(dst)),
            Scalar::B32 => access!(self, mode; ldr | ldur W(dst)),
            Scalar::B64 => access!(self, mode; ldr | ldur X(dst)),
        }
    }

    fn store(&mut self, scalar: Scalar, address: Address, value: Operand) {
        let mode = self.mode(scalar, address);
        let src = self.in_register(value);
        match scalar {
            Scalar::B32 if src.is_float() => access!(self, mode; str | stur S(src)),
            Scalar::B64 if src.is_float() => access!(self, mode; str | stur D(src)),
            Scalar::I8 | Scalar::U8 => access!(self, mode; strb | sturb W(src)),
            Scalar::I16 | Scalar::U16 => access!(self, mode; strh | sturh W(src)),
            Scalar::B32 => access!(self, mode; str | stur W(src)),
            Scalar::B64 => access!(self, mode; str | stur X(src)),
        }
    }

    fn address_of(&mut self, dst: Reg, address: Address) {
        match address {
            Address::Absolute(at) => self.constant(dst, at.into()),
            Address::Offset(base, offset) => {
                if !self.add_immediate(Width::W64, dst, base, offset.into()) {
                    self.constant(ADDRESS, offset.into());
                    asm!(self; add X(dst), X(base), X(ADDRESS));
                }
            }
            Address::Indexed { base, index, shift, offset } => {
                asm!(self; add X(dst), X(base), X(index), lsl shift.into());
                if offset != 0 {
                    self.add_immediate(Width::W64, dst, dst, offset.into());
                }
            }
        }
    }

    fn prefetch_ahead(&mut self, base: Reg) {
        /// `prfm pstl2keep`, with an offset in words.
        const PREFETCH: u32 = 0xf980_0012;
        self.ops.push_u32(PREFETCH | (crate::masm::PREFETCH_DISTANCE / 8) << 10 | u32::from(base.0) << 5);
    }

    fn mark_card(&mut self, address: Address) {
        if let Address::Absolute(at) = address {
            self.constant(ADDRESS, (at >> map::CARD_SHIFT).into());
        } else {
            let field = self.base_register(address);
            asm!(self; lsr X(ADDRESS), X(field), map::CARD_SHIFT);
        }
        asm!(self; strb W(ANCHOR), [XSP(CARDS), X(ADDRESS)]);
    }

    fn branch_if_card_is_unmarked(&mut self, address: Address, target: Label) {
        let field = self.base_register(address);
        asm!(self
            ; lsr X(ADDRESS), X(field), map::CARD_SHIFT
            ; ldrb W(ADDRESS), [XSP(CARDS), X(ADDRESS)]
        );
        self.branch(Test::Compare(Condition::NotEqual, Width::W32, ADDRESS, Operand::Imm(1)), target);
    }

    fn load_volatile(&mut self, scalar: Scalar, dst: Reg, address: Address) {
        let base = self.base_register(address);
        let bits = if dst.is_float() { VALUE } else { dst };
        match scalar {
            Scalar::I8 => asm!(self; ldarb W(dst), [XSP(base)]; sxtb W(dst), W(dst)),
            Scalar::U8 => asm!(self; ldarb W(dst), [XSP(base)]),
            Scalar::I16 => asm!(self; ldarh W(dst), [XSP(base)]; sxth W(dst), W(dst)),
            Scalar::U16 => asm!(self; ldarh W(dst), [XSP(base)]),
            Scalar::B32 => asm!(self; ldar W(bits), [XSP(base)]),
            Scalar::B64 => asm!(self; ldar X(bits), [XSP(base)]),
        }
        if dst.is_float() {
            self.copy(Width::W64, dst, bits);
        }
    }

    fn store_release(&mut self, scalar: Scalar, address: Address, value: Operand) {
        let base = self.base_register(address);
        let mut src = self.in_register(value);
        if src.is_float() {
            self.copy(Width::W64, VALUE, src);
            src = VALUE;
        }
        match scalar {
            Scalar::I8 | Scalar::U8 => asm!(self; stlrb W(src), [XSP(base)]),
            Scalar::I16 | Scalar::U16 => asm!(self; stlrh W(src), [XSP(base)]),
            Scalar::B32 => asm!(self; stlr W(src), [XSP(base)]),
            Scalar::B64 => asm!(self; stlr X(src), [XSP(base)]),
        }
    }

    fn store_volatile(&mut self, scalar: Scalar, address: Address, value: Operand) {
        self.store_release(scalar, address, value);
    }

    fn atomic(&mut self, op: Atomic, width: Width, address: Address) {
        let base = self.base_register(address);
        match self.atomics {
            Atomics::Exclusive => self.exclusive_loop(op, width, base),
            Atomics::Lse => self.atomic_instruction(op, width, base),
        }
    }

    fn fence(&mut self, fence: Fence) {
        match fence {
            Fence::Acquire => asm!(self; dmb ishld),
            Fence::Publish => asm!(self; dmb ishst),
            Fence::Release | Fence::Full => asm!(self; dmb ish),
            Fence::SpinWait => asm!(self; yield),
        }
    }
}
