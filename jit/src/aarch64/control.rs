//! Branches, calls, and the crossings to and from the standard calling convention.
//!
//! A conditional branch reaches 1 MB. In a longer method each one skips over a jump instead. The native stack
//! only ever moves by 16 bytes, so it stays aligned.

use std::mem::offset_of;

use dynasmrt::DynasmApi;
use dynasmrt::aarch64::encode_logical_immediate_32bit;
use rvm_abi::layout::{Context, MethodHeader, map};

use super::{ADDRESS, ANCHOR, ANCHOR_VALUE, Aarch64, CARDS, Flags};
use crate::masm::{
    Address, Condition, Control, Exit, Label, MacroAssembler, Memory, Operand, Reach, Reg, Scalar, Test, Width,
};

const RETURN_ADDRESSES: u32 = offset_of!(Context, return_addresses) as u32;

impl Aarch64 {
    /// Emits a conditional branch. `short` must jump to its label if the condition has the value it is given.
    fn within_reach(&mut self, target: Label, short: impl FnOnce(&mut Self, bool, Label)) {
        if self.ops.reach == Reach::Usual {
            return short(self, true, target);
        }
        let past = self.label();
        short(self, false, past);
        self.jump(target);
        self.bind(past);
    }

    fn jump_if(&mut self, flags: Flags, target: Label) {
        self.within_reach(target, |masm, when, label| {
            conditional!(masm, if when { flags } else { flags.negated() }; [b.] [=>label]);
        });
    }

    fn compare_and_branch(&mut self, condition: Condition, width: Width, lhs: Reg, rhs: Operand, target: Label) {
        if rhs == Operand::Imm(0) && matches!(condition, Condition::Equal | Condition::NotEqual) {
            return self.within_reach(target, |masm, when, label| {
                if when == (condition == Condition::Equal) {
                    sized!(masm, width; cbz R(lhs), =>label)
                } else {
                    sized!(masm, width; cbnz R(lhs), =>label)
                }
            });
        }
        self.compare(width, lhs, rhs);
        self.jump_if(condition.into(), target);
    }

    /// Returns the flags under which the test holds.
    pub(super) fn set_flags(&mut self, test: Test) -> Flags {
        match test {
            Test::Compare(condition, width, lhs, rhs) => {
                self.compare(width, lhs, rhs);
                condition.into()
            }
            Test::Memory(condition, width, lhs, rhs) => {
                self.load(width.into(), ADDRESS, lhs);
                self.set_flags(Test::Compare(condition, width, ADDRESS, rhs))
            }
            Test::Bits(condition, reg, mask) => {
                if encode_logical_immediate_32bit(mask).is_some() {
                    asm!(self; tst W(reg), mask);
                } else {
                    let mask = self.in_register(Operand::Imm(mask.into()));
                    asm!(self; tst W(reg), W(mask));
                }
                condition.into()
            }
            Test::Float { condition, width, lhs, rhs, if_nan } => {
                sized!(self, width; fcmp F(lhs), F(rhs));
                float_flags(condition, if_nan)
            }
        }
    }

    fn load_stub(&mut self, stub: u32) {
        self.address_of(ADDRESS, Address::Offset(ANCHOR, stub as i32 - ANCHOR_VALUE));
    }

    fn load_entry(&mut self) {
        self.load(Scalar::B64, ADDRESS, Address::field(Self::METHOD, offset_of!(MethodHeader, entry)));
    }
}

/// The code that tests `condition` after `fcmp`. Unordered operands are never equal.
fn float_flags(condition: Condition, if_nan: bool) -> Flags {
    match (condition, if_nan) {
        (Condition::Less, false) => Flags::Mi,
        (Condition::LessOrEqual, false) => Flags::Ls,
        (Condition::Greater, true) => Flags::Hi,
        (Condition::GreaterOrEqual, true) => Flags::Pl,
        _ => condition.into(),
    }
}

impl Control for Aarch64 {
    fn jump(&mut self, target: Label) {
        asm!(self; b =>target);
    }

    fn branch(&mut self, test: Test, target: Label) {
        match test {
            Test::Compare(condition, width, lhs, rhs) => self.compare_and_branch(condition, width, lhs, rhs, target),
            Test::Memory(condition, width, lhs, rhs) => {
                self.load(width.into(), ADDRESS, lhs);
                self.compare_and_branch(condition, width, ADDRESS, rhs, target);
            }
            Test::Bits(..) | Test::Float { .. } => {
                let flags = self.set_flags(test);
                self.jump_if(flags, target);
            }
        }
    }

    fn jump_table(&mut self, index: Reg, targets: &[Label]) {
        let table = self.label();
        asm!(self; adr x16, =>table; add x16, x16, X(index), lsl 2; br x16; =>table);
        for &target in targets {
            self.jump(target);
        }
    }

    fn save_return_address(&mut self) {
        asm!(self; str x30, [sp, -16]!);
    }

    fn restore_return_address(&mut self) {
        asm!(self; ldr x30, [sp], 16);
    }

    fn drop_return_address(&mut self) {
        asm!(self; add sp, sp, 16);
    }

    fn leave(&mut self, frame_size: i32, exit: Exit) {
        self.restore_return_address();
        if frame_size > 0 {
            self.address_of(Self::FRAME, Address::Offset(Self::FRAME, -frame_size));
        }
        match exit {
            Exit::Returned => asm!(self; cmn xzr, xzr; ret),
            Exit::Threw => asm!(self; cmp xzr, xzr; ret),
        }
    }

    fn call_method(&mut self) {
        self.load_entry();
        asm!(self; blr x16);
    }

    fn jump_to_method(&mut self) {
        self.load_entry();
        asm!(self; br x16);
    }

    fn call_register(&mut self, target: Reg) {
        asm!(self; blr X(target));
    }

    fn jump_to_register(&mut self, target: Reg) {
        asm!(self; br X(target));
    }

    fn call_stub(&mut self, stub: u32) {
        self.load_stub(stub);
        asm!(self; blr x16);
    }

    fn jump_to_stub(&mut self, stub: u32) {
        self.load_stub(stub);
        asm!(self; br x16);
    }

    fn branch_if_threw(&mut self, target: Label) {
        self.jump_if(Flags::Hs, target);
    }

    fn call_vm(&mut self) {
        asm!(self
            ; mov x3, sp
            ; str x3, [XSP(Self::CONTEXT), RETURN_ADDRESSES]
            ; mov x3, x2
            ; mov x2, x1
            ; mov x1, x0
            ; mov x0, X(Self::CONTEXT)
            ; blr X(Self::METHOD)
        );
    }

    fn enter_from_vm(&mut self) {
        asm!(self
            ; stp x29, x30, [sp, -48]!
            ; stp X(Self::CONTEXT), X(Self::FRAME), [sp, 16]
            ; stp X(CARDS), X(ANCHOR), [sp, 32]
            ; mov x29, sp
        );
        self.constant(CARDS, map::CARDS as i64);
        self.constant(ANCHOR, ANCHOR_VALUE.into());
        asm!(self
            ; mov X(Self::CONTEXT), x0
            ; mov X(Self::FRAME), x1
            ; mov X(Self::METHOD), x2
            ; ldr x16, [x0, RETURN_ADDRESSES]
            ; str x16, [sp, -16]!
            ; blr x3
            ; ldr x16, [sp], 16
            ; str x16, [XSP(Self::CONTEXT), RETURN_ADDRESSES]
            ; cset w1, hs
            ; ldp X(Self::CONTEXT), X(Self::FRAME), [sp, 16]
            ; ldp X(CARDS), X(ANCHOR), [sp, 32]
            ; ldp x29, x30, [sp], 48
            ; ret
        );
    }
}
