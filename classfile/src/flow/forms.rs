//! What a scan needs to know of each opcode, as a table made by the decoder.
//!
//! Decoding costs a jump that the CPU seldom predicts. With the table, a scan decodes only what ends a block.

use std::sync::LazyLock;

use super::Access;
use crate::code::opcode;
use crate::{Instruction, Kind};

pub(super) static FORMS: LazyLock<[Form; 256]> = LazyLock::new(|| std::array::from_fn(|opcode| Form::of(opcode as u8)));

#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub(super) struct Form {
    /// Zero for an instruction that must be decoded: it may not fall through, is wide, or uses a monitor.
    pub length: u8,
    pub calls: bool,
    pub reads: bool,
    pub writes: bool,
    kind: Option<Kind>,
    /// The local is the byte after the opcode, masked, and then joined with `slot`.
    operand_mask: u8,
    slot: u8,
}

impl Form {
    fn of(opcode: u8) -> Self {
        // This operand is valid for every instruction that has a form.
        let bytes = [opcode, 4, 0, 0, 0];
        let Some((instruction, length)) = Instruction::try_decode(&bytes, 0).ok().filter(|_| opcode != opcode::WIDE)
        else {
            return Self::default();
        };
        let mut is_plain = instruction.falls_through();
        instruction.for_each_target(|_| is_plain = false);
        let plain = Self { length: length as u8, ..Self::default() };
        match (instruction, Access::of(0, &instruction)) {
            _ if !is_plain => Self::default(),
            (Instruction::MonitorEnter | Instruction::MonitorExit, _) => Self::default(),
            (_, None) => Self { calls: matches!(instruction, Instruction::Invoke(..)), ..plain },
            (_, Some(Access { slot, kind, reads, writes, .. })) => {
                let (operand_mask, slot) = if length == 1 { (0, slot as u8) } else { (u8::MAX, 0) };
                Self { reads, writes, kind: Some(kind), operand_mask, slot, ..plain }
            }
        }
    }

    /// Meaningful only if the form reads or writes.
    #[inline]
    pub fn access(self, bci: u16, operand: u8) -> Access {
        let (slot, kind) = ((operand & self.operand_mask | self.slot).into(), self.kind.unwrap_or(Kind::Int));
        Access { bci, slot, kind, reads: self.reads, writes: self.writes }
    }
}
