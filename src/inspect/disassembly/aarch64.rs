//! Reading AArch64 code.

use rvm_jit::aarch64::Aarch64;
use rvm_jit::masm::{MacroAssembler, Reg};
use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Instruction, Opcode, Operand};

use super::Decoded;

const NOP: [u8; 4] = 0xd503_201f_u32.to_le_bytes();

pub fn decode(code: &[u8], address: usize) -> Vec<Decoded> {
    let (mut listing, mut built) = (Vec::<Decoded>::new(), 0);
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
        // A constant is built 16 bits at a time, and has a name only once it is whole.
        let constant = match (instruction.opcode, instruction.operands[1]) {
            (Opcode::MOVZ, Operand::ImmShift(bits, shift)) => Some(u64::from(bits) << shift),
            (Opcode::MOVK, Operand::ImmShift(bits, shift)) => {
                listing.last_mut().and_then(|partial| partial.constant.take());
                Some(built & !(0xffff << shift) | u64::from(bits) << shift)
            }
            _ => None,
        };
        built = constant.unwrap_or(built);
        let from = |base: Reg| {
            instruction.operands.iter().find_map(|operand| match *operand {
                Operand::RegPreIndex(register, offset, _) if register == u16::from(base.0) => Some(offset),
                _ => None,
            })
        };
        let (in_frame, in_context) = (from(Aarch64::FRAME), from(Aarch64::CONTEXT));
        listing.push(Decoded { address, text: text(&instruction, address), in_frame, in_context, constant });
    }
    listing
}

/// A branch shows its target's address.
fn text(instruction: &Instruction, address: usize) -> String {
    instruction.operands.iter().fold(instruction.to_string(), |text, operand| match *operand {
        Operand::PCOffset(offset) => text.replace(&operand.to_string(), &format!("{:#x}", address as i64 + offset)),
        _ => text,
    })
}
