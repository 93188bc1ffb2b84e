//! Reading x86-64 code, in Intel's syntax.

use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, Mnemonic, OpKind, Register};
use rvm_jit::HostAssembler;
use rvm_jit::masm::{MacroAssembler, Reg};

use super::Decoded;

pub fn decode(code: &[u8], address: usize) -> Vec<Decoded> {
    let mut decoder = Decoder::with_ip(64, code, address as u64, DecoderOptions::NONE);
    let mut formatter = formatter();
    let mut listing = Vec::new();
    let mut previous = Mnemonic::Nop;
    let mut last_bound = 0;
    while decoder.can_decode() {
        let instruction = decoder.decode();
        let mnemonic = instruction.mnemonic();
        if mnemonic != Mnemonic::Nop {
            listing.push(describe(&instruction, &mut formatter));
        }
        if mnemonic == Mnemonic::Cmp {
            last_bound = instruction.try_immediate(1).unwrap_or(0) as usize;
        }
        // A switch checks its bound, adds an entry of its table to that entry's address, and jumps over the table.
        if (previous, mnemonic, instruction.op0_register()) == (Mnemonic::Add, Mnemonic::Jmp, Register::RAX) {
            let start = decoder.position();
            let entries = code[start..].as_chunks().0.iter().take(last_bound.saturating_add(1));
            let end = start + 4 * entries.len();
            for (&entry, address) in entries.zip((address + start..).step_by(4)) {
                let target = address.wrapping_add_signed(i32::from_le_bytes(entry) as isize);
                listing.push(Decoded { address, text: format!("case {target:#x}"), ..Decoded::default() });
            }
            decoder.set_position(end).expect("the table is within the code");
            decoder.set_ip((address + end) as u64);
        }
        previous = mnemonic;
    }
    listing
}

fn formatter() -> IntelFormatter {
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_space_after_operand_separator(true);
    options.set_branch_leading_zeros(false);
    options.set_show_branch_size(false);
    formatter
}

fn describe(instruction: &Instruction, formatter: &mut IntelFormatter) -> Decoded {
    let mut text = String::new();
    formatter.format(instruction, &mut text);
    let has_memory = instruction.op_kinds().any(|kind| kind == OpKind::Memory);
    let displacement = has_memory.then(|| instruction.memory_displacement64());
    let from = |base: Reg| {
        let is_slot = instruction.memory_base() == Register::RAX + u32::from(base.0)
            && instruction.memory_index() == Register::None
            && instruction.mnemonic() != Mnemonic::Lea;
        if is_slot { displacement.map(|offset| offset as i32) } else { None }
    };
    let immediate = (0..instruction.op_count()).find_map(|operand| instruction.try_immediate(operand).ok());
    Decoded {
        address: instruction.ip() as usize,
        text,
        in_frame: from(HostAssembler::FRAME),
        in_context: from(HostAssembler::CONTEXT),
        constant: immediate.max(displacement.filter(|&offset| offset as i64 > 0)),
    }
}
