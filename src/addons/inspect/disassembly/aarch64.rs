//! Reading AArch64 code.

use rvm_jit::aarch64::{ADDRESS, ANCHOR, ANCHOR_VALUE, Aarch64};
use rvm_jit::masm::{MacroAssembler, Reg};
use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Instruction, Opcode, Operand};

use super::Decoded;

const NOP: [u8; 4] = 0xd503_201f_u32.to_le_bytes();

pub fn decode(code: &[u8], address: usize) -> Vec<Decoded> {
    let mut listing = Vec::<Decoded>::new();
    for (word, address) in code.as_chunks::<4>().0.iter().zip((address..).step_by(4)).filter(|(word, _)| **word != NOP)
    {
        let Ok(instruction) = InstDecoder::default().decode(&mut U8Reader::new(word)) else {
            listing.push(Decoded {
                address,
                text: format!(".word {:#x}", u32::from_le_bytes(*word)),
                ..Decoded::default()
            });
            continue;
        };
        let from = |base: Reg| {
            instruction.operands.iter().find_map(|operand| match *operand {
                Operand::RegPreIndex(register, offset, _) if register == u16::from(base.0) => Some(offset),
                _ => None,
            })
        };
        let is_anchor = |register: u16| register == u16::from(ANCHOR.0);
        // An address is built 16 bits at a time, and has a name only once it is whole.
        let mut so_far = || listing.last_mut().and_then(|partial| partial.constant.take());
        let constant = match (instruction.opcode, &instruction.operands[1..3]) {
            (Opcode::MOVZ, &[Operand::ImmShift(bits, shift), _]) => Some(u64::from(bits) << shift),
            (Opcode::MOVK, &[Operand::ImmShift(bits, shift), _]) => so_far().map(|low| low | u64::from(bits) << shift),
            (Opcode::ADD | Opcode::SUB, &[Operand::RegisterOrSP(_, base), Operand::Immediate(distance)])
                if is_anchor(base) =>
            {
                let sign = if instruction.opcode == Opcode::ADD { 1 } else { -1 };
                Some((ANCHOR_VALUE + sign * distance as i32) as u64)
            }
            _ => from(ADDRESS).and_then(|offset| Some(so_far()? + offset as u64)),
        };
        let (in_frame, in_context) = (from(Aarch64::FRAME), from(Aarch64::CONTEXT));
        listing.push(Decoded { address, text: text(&instruction, address), in_frame, in_context, constant });
    }
    listing
}

/// A branch shows its target's address.
fn text(instruction: &Instruction, address: usize) -> String {
    let mut text = instruction.to_string();
    for operand in &instruction.operands {
        if let Operand::PCOffset(offset) = *operand {
            text = text.replace(&operand.to_string(), &format!("{:#x}", address as i64 + offset));
        }
    }
    text
}
