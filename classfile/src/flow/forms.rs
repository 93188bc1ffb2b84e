//! What a scan needs to know of each opcode, as a table made by the decoder.
//!
//! Decoding costs a jump that the CPU seldom predicts. With the table, a scan decodes only what ends a block.

use std::sync::LazyLock;

use super::Access;
use crate::Instruction;
use crate::code::opcode;

pub(super) static FORMS: LazyLock<[Form; 256]> = LazyLock::new(|| std::array::from_fn(|opcode| Form::of(opcode as u8)));

#[derive(Clone, Copy)]
pub(super) struct Form {
    /// Zero for an instruction that must be decoded: it may not fall through, is wide, or uses a monitor.
    pub length: u8,
    pub calls: bool,
    pub accesses: bool,
    /// The local is the byte after the opcode, masked, and then joined with the slot in `access`.
    operand_mask: u8,
    access: Access,
}

impl Form {
    const DECODED: Self = Self { length: 0, calls: false, accesses: false, operand_mask: 0, access: Access::NONE };

    fn of(opcode: u8) -> Self {
        // This operand is valid for every instruction that has a form.
        let bytes = [opcode, 4, 0, 0, 0];
        let Ok((instruction, length)) = Instruction::try_decode(&bytes, 0) else { return Self::DECODED };
        let is_monitor = matches!(instruction, Instruction::MonitorEnter | Instruction::MonitorExit);
        if opcode == opcode::WIDE || is_monitor || instruction.has_targets() || !instruction.falls_through() {
            return Self::DECODED;
        }
        let plain = Self { length: length as u8, ..Self::DECODED };
        match Access::of(0, &instruction) {
            None => Self { calls: matches!(instruction, Instruction::Invoke(..)), ..plain },
            Some(access) if length == 1 => Self { accesses: true, access, ..plain },
            Some(access) => {
                Self { accesses: true, operand_mask: u8::MAX, access: Access { slot: 0, ..access }, ..plain }
            }
        }
    }

    /// Meaningful only if the form `accesses`.
    #[inline]
    pub fn access(&self, bci: u16, operand: u8) -> Access {
        Access { bci, slot: u16::from(operand & self.operand_mask) | self.access.slot, ..self.access }
    }
}
