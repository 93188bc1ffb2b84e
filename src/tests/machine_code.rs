//! Checking that compiled code is well formed, by disassembling it.

use std::collections::BTreeSet;

use capstone::Capstone;
use capstone::arch::{BuildsCapstone, arm64, x86};
use rvm_abi::layout::{FrameShape, Position};
use rvm_classfile::Instruction;
use rvm_jit::aarch64::{ANCHOR, ANCHOR_VALUE, Aarch64, Atomics};
use rvm_jit::masm::MacroAssembler;
use rvm_jit::x64::X64;
use rvm_jit::{Compiled, Compiler, Stubs};
use rvm_opt::Optimised;

use crate::gc::frame_maps;
use crate::objects::metadata::MethodRef;
use crate::objects::thread::Thread;

/// Working out a frame map takes time in proportion to the method's size, so a large method has only a sample checked.
const MAPS_PER_METHOD: usize = 64;

pub struct Cpu {
    pub name: &'static str,
    pub compiler: Compiler,
    pub stubs: Stubs,
    disassembler: Capstone,
    read: fn(&Capstone, &[u8]) -> Result<Listing, String>,
}

impl Cpu {
    pub fn x64() -> Self {
        let (compiler, stubs) = compiler(X64::new(|| true));
        let disassembler = Capstone::new().x86().mode(x86::ArchMode::Mode64).build().unwrap();
        Self { name: "x86-64", compiler, stubs, disassembler, read: read_x64 }
    }

    pub fn aarch64() -> Self {
        let (compiler, stubs) = compiler(Aarch64::new(Atomics::Lse));
        let disassembler = Capstone::new().arm64().mode(arm64::ArchMode::Arm).build().unwrap();
        Self { name: "AArch64", compiler, stubs, disassembler, read: read_aarch64 }
    }
}

fn compiler(mut masm: impl MacroAssembler + Send + 'static) -> (Compiler, Stubs) {
    let (stubs, _) = Stubs::assemble(&mut masm);
    (Compiler::with_assembler(masm, &stubs), stubs)
}

/// What disassembling a method has found.
#[derive(Default)]
pub struct Listing {
    /// The offset of each instruction, in order.
    starts: Vec<i64>,
    /// The offsets that branches and switch tables lead to.
    pub targets: Vec<i64>,
    /// The fixed addresses that are called or jumped to.
    pub stubs: Vec<i64>,
    /// The positions that the code stores in its own frame.
    pub positions: BTreeSet<u32>,
    /// Whether the last instruction could run on past the end. A call there is one that does not return.
    falls_through: bool,
}

pub fn check_code(thread: &Thread, cpu: &Cpu, method: MethodRef, compiled: &Compiled) -> Result<Listing, String> {
    let listing = check_jumps(cpu, compiled, &[])?;
    check_positions(thread, method, &listing.positions)?;
    Ok(listing)
}

pub fn check_optimised(cpu: &Cpu, optimised: &Optimised) -> Result<Listing, String> {
    check_jumps(cpu, &optimised.compiled, &[&optimised.return_points[..], &[optimised.register_entry]].concat())
}

fn check_jumps(cpu: &Cpu, compiled: &Compiled, other_entries: &[u32]) -> Result<Listing, String> {
    let listing = (cpu.read)(&cpu.disassembler, &compiled.code)?;
    // An inlined block that ends by throwing may be left to the interpreter, and then that call does not return either.
    let last_stub = listing.stubs.last().and_then(|&address| cpu.stubs.name(address as usize));
    if listing.falls_through && last_stub.is_none_or(|name| name != "Resume") {
        return Err("the code runs on past its end".into());
    }
    let entries = compiled.loop_entries.iter().map(|&(_, offset)| offset).chain([compiled.entry]);
    for target in entries.chain(other_entries.iter().copied()).map(i64::from).chain(listing.targets.iter().copied()) {
        if listing.starts.binary_search(&target).is_err() {
            return Err(format!("{target:#x} is jumped to, but no instruction starts there"));
        }
    }
    for &address in &listing.stubs {
        if cpu.stubs.name(address as usize).is_none() {
            return Err(format!("{address:#x} is called, but no stub starts there"));
        }
    }
    Ok(listing)
}

fn check_positions(thread: &Thread, method: MethodRef, positions: &BTreeSet<u32>) -> Result<(), String> {
    let bytecode = method.code().unwrap().bytecode;
    let (mut starts, mut bci) = (Vec::new(), 0);
    while usize::from(bci) < bytecode.len() {
        starts.push(bci);
        bci = Instruction::decode(bytecode, bci).1;
    }
    for &position in positions {
        if Position(position).as_compiled().is_none_or(|(bci, _)| starts.binary_search(&bci).is_err()) {
            return Err(format!("the position {position:#x} is not at a bytecode"));
        }
    }

    // A frame in the unused part of the stack. The collector panics if it has no map for a position.
    let pointer = thread.frame_pointer().above(method.frame_shape().size() as u32);
    for &position in positions.iter().step_by(positions.len().div_ceil(MAPS_PER_METHOD).max(1)) {
        // SAFETY: the stack is empty and far larger than any frame. Clearing locals reads none of them.
        let frame = unsafe {
            pointer.claim(method);
            pointer.set_position(Position(position));
            pointer.frame()
        };
        frame_maps::clear_dead_locals(frame);
    }
    Ok(())
}

/// The mnemonic, operands and length of the instruction at `offset`.
fn decode(disassembler: &Capstone, code: &[u8], offset: usize) -> Result<(String, String, usize), String> {
    let decoded = disassembler.disasm_count(&code[offset..], offset as u64, 1).map_err(|error| error.to_string())?;
    let instruction = decoded.first().ok_or_else(|| format!("the bytes at {offset:#x} are not an instruction"))?;
    Ok((instruction.mnemonic().unwrap().into(), instruction.op_str().unwrap().into(), instruction.len()))
}

/// The last operand, if it is a number.
fn immediate(operands: &str) -> Option<i64> {
    let text = operands.rsplit(' ').next()?.trim_start_matches('#');
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|bits| bits as i64),
        None => text.parse().ok(),
    }
}

fn read_x64(disassembler: &Capstone, code: &[u8]) -> Result<Listing, String> {
    let position_store = format!("dword ptr [rbp - {}], ", -FrameShape::POSITION);
    let mut listing = Listing::default();
    let (mut offset, mut last_bound, mut previous_operands) = (0, None, String::new());
    while offset < code.len() {
        let (mnemonic, operands, len) = decode(disassembler, code, offset)?;
        listing.starts.push(offset as i64);
        listing.falls_through = !matches!(mnemonic.as_str(), "jmp" | "call" | "ret");
        offset += len;
        match (mnemonic.as_str(), operands.as_str()) {
            ("cmp", _) => last_bound = immediate(&operands),
            ("mov", _) if operands.starts_with(&position_store) => {
                listing.positions.insert(immediate(&operands).ok_or("a position is not a constant")? as u32);
            }
            ("call" | "jmp", "rcx") => listing.stubs.push(immediate(&previous_operands).ok_or("no stub is named")?),
            // A switch has checked its bound. Its table follows, and each entry holds the distance from itself.
            ("jmp", "rax") => {
                for _ in 0..=last_bound.ok_or("a switch has no bound")? {
                    let entry = code[offset..].first_chunk().ok_or("a switch's table is cut short")?;
                    listing.targets.push(offset as i64 + i64::from(i32::from_le_bytes(*entry)));
                    offset += entry.len();
                }
            }
            _ if mnemonic.starts_with('j') || mnemonic == "call" => listing.targets.extend(immediate(&operands)),
            _ => {}
        }
        previous_operands = operands;
    }
    Ok(listing)
}

fn read_aarch64(disassembler: &Capstone, code: &[u8]) -> Result<Listing, String> {
    let from_anchor = format!("x16, x{}, #", ANCHOR.0);
    let mut listing = Listing::default();
    // The address that the previous instruction has put in `x16`.
    let mut address = None;
    for offset in (0..code.len()).step_by(size_of::<u32>()) {
        let (mnemonic, operands, _) = decode(disassembler, code, offset)?;
        listing.starts.push(offset as i64);
        listing.falls_through = !matches!(mnemonic.as_str(), "b" | "br" | "blr" | "ret");
        let previous_address = address.take();
        match mnemonic.as_str() {
            "add" | "sub" if operands.starts_with(&from_anchor) => {
                let sign = if mnemonic == "add" { 1 } else { -1 };
                address = immediate(&operands).map(|distance| i64::from(ANCHOR_VALUE) + sign * distance);
            }
            "br" | "blr" => listing.stubs.extend(previous_address),
            // `adr` finds a switch's table, which is made of branches.
            name if name.starts_with("b.") || matches!(name, "b" | "bl" | "cbz" | "cbnz" | "tbz" | "tbnz" | "adr") => {
                listing.targets.push(immediate(&operands).ok_or("a branch has no target")?);
            }
            _ => {}
        }
    }
    Ok(listing)
}
