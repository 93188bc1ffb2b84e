//! Branches, calls, and the crossings to and from the System V calling convention.

use std::mem::offset_of;

use dynasmrt::DynasmApi;
use rvm_abi::layout::{Context, MethodHeader};

use super::integers::Source;
use super::{RBP, RCX, X64};
use crate::masm::{
    Address, Binary, Condition, Control, Exit, Integers, Label, MacroAssembler, Memory, Operand, Reach, Reg, Test,
    Width,
};

const ENTRY: i8 = offset_of!(MethodHeader, entry) as i8;
const RETURN_ADDRESSES: i8 = offset_of!(Context, return_addresses) as i8;

impl X64 {
    fn within_a_byte(&self, target: Label) -> bool {
        const SHORT_JUMP: usize = 2;
        match self.ops.offset_of(target) {
            Some(bound) => self.ops.bytes.len() + SHORT_JUMP - bound <= 128,
            None => target.is_near() && self.ops.reach == Reach::Usual,
        }
    }

    pub(super) fn jump_if(&mut self, condition: Condition, target: Label) {
        let start = self.offset();
        let opcode = if self.within_a_byte(target) {
            asm!(self; jo BYTE =>target);
            start
        } else {
            short!(self; jo DWORD 0);
            self.ops.end_with_distance_to(target);
            start + 1
        };
        self.set_condition(opcode, condition);
    }

    fn compare_memory(&mut self, width: Width, lhs: Address, rhs: Operand) {
        match (width, self.source(width, rhs)) {
            (Width::W32, Source::Reg(rhs)) => memory!(self, lhs; cmp [r8], Rd(rhs)),
            (_, Source::Byte(rhs)) => {
                self.constant(RCX, rhs.into());
                self.compare_memory(width, lhs, RCX.into());
            }
            (Width::W32, Source::Dword(rhs)) => memory!(self, lhs; cmp DWORD [r8], DWORD rhs),
            (Width::W64, Source::Reg(rhs)) => memory!(self, lhs; cmp [r8], Rq(rhs)),
            (Width::W64, Source::Dword(rhs)) => memory!(self, lhs; cmp QWORD [r8], DWORD rhs),
        }
    }

    /// Unordered operands set the flags of both "below" and "equal", and parity. For an ordering test, swapping
    /// the operands can always make that the right answer; a test for equality must check parity.
    fn compare_for(&mut self, condition: Condition, width: Width, operands: (Reg, Reg), if_nan: bool) -> Condition {
        let unsigned = match condition {
            Condition::Less => Condition::Below,
            Condition::LessOrEqual => Condition::BelowOrEqual,
            Condition::Greater => Condition::Above,
            Condition::GreaterOrEqual => Condition::AboveOrEqual,
            other => other,
        };
        let taken_on_nan = matches!(unsigned, Condition::Below | Condition::BelowOrEqual | Condition::Equal);
        let (lhs, rhs) = if taken_on_nan == if_nan { operands } else { (operands.1, operands.0) };
        scalar!(self, width; ucomiss | ucomisd Rx(lhs), Rx(rhs));
        if taken_on_nan == if_nan { unsigned } else { unsigned.swapped() }
    }

    /// Returns the condition of the flags under which the test holds.
    #[inline]
    pub(super) fn set_flags(&mut self, test: Test) -> Condition {
        match test {
            Test::Compare(condition, width, lhs, rhs) => {
                self.compare(width, lhs, rhs);
                condition
            }
            Test::Memory(condition, width, lhs, rhs) => {
                self.compare_memory(width, lhs, rhs);
                condition
            }
            Test::Bits(condition, reg, mask) => {
                match u8::try_from(mask) {
                    Ok(mask) => asm!(self; test Rb(reg), mask as i8),
                    Err(_) => asm!(self; test Rd(reg), mask as i32),
                }
                condition
            }
            Test::Float { condition, width, lhs, rhs, if_nan } => {
                self.compare_for(condition, width, (lhs, rhs), if_nan)
            }
        }
    }
}

impl Control for X64 {
    fn jump(&mut self, target: Label) {
        if self.within_a_byte(target) {
            asm!(self; jmp BYTE =>target);
        } else {
            short!(self; jmp DWORD 0);
            self.ops.end_with_distance_to(target);
        }
    }

    fn branch(&mut self, test: Test, target: Label) {
        let condition = self.set_flags(test);
        match (test, condition) {
            (Test::Float { if_nan: false, .. }, Condition::Equal) => {
                let unordered = self.label();
                asm!(self; jp BYTE =>unordered; je =>target; =>unordered);
            }
            (Test::Float { if_nan: true, .. }, Condition::NotEqual) => asm!(self; jp =>target; jne =>target),
            _ => self.jump_if(condition, target),
        }
    }

    fn jump_table(&mut self, index: Reg, targets: &[Label]) {
        let table = self.label();
        asm!(self
            ; lea rcx, [=>table]
            ; lea rcx, [rcx + Rq(index) * 4]
            ; movsxd rax, DWORD [rcx]
            ; add rax, rcx
            ; jmp rax
            ; =>table
        );
        for &target in targets {
            asm!(self; .rel32 =>target);
        }
    }

    fn save_return_address(&mut self) {}

    fn restore_return_address(&mut self) {}

    fn drop_return_address(&mut self) {
        asm!(self; pop rcx);
    }

    fn leave(&mut self, frame_size: i32, exit: Exit) {
        if frame_size > 0 {
            self.binary(Binary::Subtract, Width::W64, RBP, RBP, Operand::Imm(frame_size.into()));
        }
        match exit {
            Exit::Threw => asm!(self; stc; ret),
            Exit::Returned if frame_size == 0 => asm!(self; clc; ret),
            Exit::Returned => asm!(self; ret),
        }
    }

    fn call_method(&mut self) {
        short!(self; call QWORD [BYTE rbx + ENTRY]);
    }

    fn jump_to_method(&mut self) {
        asm!(self; jmp QWORD [BYTE rbx + ENTRY]);
    }

    fn call_register(&mut self, target: Reg) {
        short!(self; call Rq(target));
    }

    fn jump_to_register(&mut self, target: Reg) {
        short!(self; jmp Rq(target));
    }

    fn call_stub(&mut self, stub: u32) {
        short!(self; mov ecx, stub as i32; call rcx);
    }

    fn jump_to_stub(&mut self, stub: u32) {
        asm!(self; mov ecx, stub as i32; jmp rcx);
    }

    fn branch_if_threw(&mut self, target: Label) {
        self.jump_if(Condition::Below, target);
    }

    fn call_vm(&mut self) {
        asm!(self
            ; mov rcx, rsi
            ; mov rsi, rax
            ; mov rdi, r15
            ; mov [BYTE r15 + RETURN_ADDRESSES], rsp
            ; mov r12, rsp
            ; and rsp, -16
            ; call rbx
            ; mov rsp, r12
        );
    }

    fn enter_from_vm(&mut self) {
        asm!(self
            ; push rbp; push rbx; push r12; push r13; push r14; push r15
            ; mov r15, rdi
            ; mov rbp, rsi
            ; mov rbx, rdx
            ; push QWORD [BYTE r15 + RETURN_ADDRESSES]
            ; call rcx
            ; pop QWORD [BYTE r15 + RETURN_ADDRESSES]
            ; setc dl
            ; movzx edx, dl
            ; pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp
            ; ret
        );
    }
}
