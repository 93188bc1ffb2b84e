//! The x86-64 back end.
//!
//! `rcx` and `xmm15` are its own temporaries. The carry flag says that a call threw: lowering the frame
//! pointer clears it, so a normal return pays nothing. Loads and stores already have acquire and release
//! ordering.

// `dynasm!` converts every register operand, whatever its type.
#![allow(clippy::useless_conversion)]

#[macro_use]
mod syntax;
mod control;
mod encoding;
mod floats;
mod integers;
mod memory;
mod vectors;

use dynasmrt::x64::X64Relocation;

use crate::masm::{Buffer, MacroAssembler, Reg};

const RAX: Reg = Reg(0);
const RCX: Reg = Reg(1);
const RDX: Reg = Reg(2);
const RBX: Reg = Reg(3);
const RSP: Reg = Reg(4);
const RBP: Reg = Reg(5);
const RSI: Reg = Reg(6);
const R15: Reg = Reg(15);
const XMM15: Reg = Reg(Reg::FIRST_FLOAT + 15);

pub struct X64 {
    ops: Buffer,
    /// Whether the CPU has the bit counts, shifts, rounding, fused multiplication and vectors of x86-64-v3.
    extensions: fn() -> bool,
}

impl X64 {
    pub fn new(extensions: fn() -> bool) -> Self {
        Self { ops: Buffer::default(), extensions }
    }
}

/// For the CPU that is running. `cpuid` is slow under a hypervisor, so it runs only when an extension is needed.
#[cfg(target_arch = "x86_64")]
impl Default for X64 {
    fn default() -> Self {
        Self::new(crate::has_cpu_extensions)
    }
}

#[cfg(target_arch = "x86_64")]
pub(crate) fn has_extensions() -> bool {
    use std::arch::is_x86_feature_detected as has;
    has!("bmi2") && has!("bmi1") && has!("lzcnt") && has!("popcnt") && has!("sse4.1") && has!("fma") && has!("avx2")
}

impl MacroAssembler for X64 {
    type Relocation = X64Relocation;

    const CONTEXT: Reg = R15;
    const FRAME: Reg = RBP;
    const SCRATCH: Reg = RAX;
    const METHOD: Reg = RBX;
    const DETAILS: [Reg; 2] = [RDX, RSI];
    const GENERAL: u64 = 0xffff & !(RAX.bit() | RCX.bit() | RSP.bit() | RBP.bit() | R15.bit());
    const FLOAT: u64 = 0xffff << Reg::FIRST_FLOAT & !XMM15.bit();

    const TWO_ADDRESS: bool = true;

    const NO_OP: &[u8] = &[0x90];

    fn jump_by(distance: i32) -> Vec<u8> {
        const JUMP: u8 = 0xe9;
        const LENGTH: i32 = 5;
        [JUMP].into_iter().chain((distance - LENGTH).to_le_bytes()).collect()
    }

    fn has_extensions(&self) -> bool {
        (self.extensions)()
    }

    fn buffer(&mut self) -> &mut Buffer {
        &mut self.ops
    }

    fn align(&mut self, alignment: usize) {
        const NOPS: [&[u8]; 8] = [
            b"\x90",
            b"\x66\x90",
            b"\x0f\x1f\x00",
            b"\x0f\x1f\x40\x00",
            b"\x0f\x1f\x44\x00\x00",
            b"\x66\x0f\x1f\x44\x00\x00",
            b"\x0f\x1f\x80\x00\x00\x00\x00",
            b"\x0f\x1f\x84\x00\x00\x00\x00\x00",
        ];
        let end = self.offset().next_multiple_of(alignment);
        while self.offset() < end {
            let len = (end - self.offset()).min(NOPS.len());
            self.ops.extend(NOPS[len - 1]);
        }
    }
}
