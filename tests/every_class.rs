//! Every class of the JDK, or of some jars, passes the verifier, and each of its methods compiles to well-formed code
//! for both CPUs.
//!
//! By default it takes `java.base`'s `java.lang` and `java.util`. `RVM_TEST_WHOLE_JDK` asks for every module, and
//! `RVM_TEST_JARS` for the jars of a class path instead. Nothing is initialised or run.

use std::collections::BTreeSet;
use std::env::{split_paths, var_os};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::mpsc;

use rvm::execution::loading::{self, resolve};
use rvm::execution::runtime::Throws;
use rvm::execution::runtime::call_site::{self, Link};
use rvm::execution::tiering::ahead::{self, StaticCalls};
use rvm::objects::jdk::{self, exceptions};
use rvm::objects::metadata::{ClassRef, MethodRef};
use rvm::objects::thread::Thread;
use rvm_classfile::{Constant, access};
use rvm_jit::aarch64::{Aarch64, Atomics};
use capstone::Capstone;
use capstone::arch::{BuildsCapstone, arm64, x86};
use rvm::gc::frame_maps;
use rvm::objects::jdk::{self, exceptions};
use rvm::execution::loading::{self, resolve};
use rvm::objects::metadata::{ClassRef, MethodRef};
use rvm::execution::runtime::Throws;
use rvm::execution::runtime::call_site::{self, Link};
use rvm::objects::thread::Thread;
use rvm::execution::tiering::ahead::{self, StaticCalls};
use rvm_abi::layout::{FrameShape, Position};
use rvm_classfile::{Constant, Instruction, access};
use rvm_jit::aarch64::{ANCHOR, ANCHOR_VALUE, Aarch64, Atomics};
use rvm_jit::masm::MacroAssembler;
use rvm_jit::x64::X64;
use rvm_jit::{Compiled, Compiler, Stubs};

/// Working out a frame map takes time in proportion to the method's size, so a large method has only a sample checked.
const MAPS_PER_METHOD: usize = 64;

fn main() -> ExitCode {
    let jars = var_os("RVM_TEST_JARS");
    let options = ["--add-modules=ALL-SYSTEM".into(), "-cp".into(), jars.clone().unwrap_or("none".into())];
    let config = rvm::lifecycle::launcher::configure(options).unwrap();
    let list = |tool: &str, verb: &str, file: &Path| {
        let output = Command::new(config.java_home.join("bin").join(tool)).arg(verb).arg(file).output().unwrap();
        assert!(output.status.success(), "cannot list {}", file.display());
        String::from_utf8(output.stdout).unwrap()
    };
    let listing = match &jars {
        Some(jars) => split_paths(jars).map(|jar| list("jar", "tf", &jar)).collect(),
        None => list("jimage", "list", &config.java_home.join("lib/modules")),
    };
    let is_whole = jars.is_some() || var_os("RVM_TEST_WHOLE_JDK").is_some();
    let names: BTreeSet<String> = (listing.lines().filter_map(|line| line.trim().strip_suffix(".class")))
        .filter(|name| !name.ends_with("module-info") && !name.starts_with("META-INF/"))
        .filter(|name| is_whole || name.starts_with("java/lang/") || name.starts_with("java/util/"))
        .map(String::from)
        .collect();

    let (report, verdict) = mpsc::channel();
    let body = move |thread: &'static Thread, boot: Throws<()>| {
        boot.unwrap();
        report.send(check(thread, &names, jars.is_some())).unwrap();
        thread.become_safe();
    };
    rvm::lifecycle::vm::start_as_guest(config, body).unwrap();
    if verdict.recv().unwrap() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// A jar may name classes of optional libraries, without which HotSpot cannot verify it either.
fn check(thread: &Thread, names: &BTreeSet<String>, may_lack_classes: bool) -> bool {
    let loader = loading::loader_of(jdk::jni::class_loader::GET_SYSTEM.call(thread, &[]).unwrap().get());
    let (mut methods, mut verified, mut lacking, mut refused) = (Vec::new(), 0, 0, 0);
    for name in names {
        match loading::load(thread, loader, name.as_bytes()).and_then(|class| verify_and_prepare(thread, class)) {
            Ok(prepared) => {
                verified += 1;
                methods.extend(prepared);
            }
            Err(_)
                if may_lack_classes
                    && rvm::execution::runtime::exception_is(thread, &exceptions::NO_CLASS_DEF_FOUND) =>
            {
                lacking += 1
            }
            Err(_) => {
                let error = thread.exception().unwrap();
                let message = error.get(&jdk::throwable::MESSAGE).map(|message| message.to_text());
                println!("{name}: {}: {}", error.class(), message.unwrap_or_default());
                refused += 1;
            }
        }
        thread.take_exception();
    }
    println!("{verified} classes verified, {refused} refused, {lacking} need a class that is missing");

    let mut static_calls = StaticCalls::new();
    methods.iter().for_each(|&method| link_calls(thread, method, &mut static_calls));
    let mut malformed = 0;
    for mut cpu in [Cpu::x64(), Cpu::aarch64()] {
        let (mut bytes, mut jumps, mut stub_calls, mut positions) = (0, 0, 0, 0);
        for &method in &methods {
            let compiled = ahead::translate(&mut cpu.compiler, method, &static_calls);
            match check_code(thread, &cpu, method, &compiled) {
                Ok(listing) => {
                    bytes += compiled.code.len();
                    jumps += listing.targets.len();
                    stub_calls += listing.stubs.len();
                    positions += listing.positions.len();
                }
                Err(fault) => {
                    println!("{method} for {}: {fault}", cpu.name);
                    malformed += 1;
                }
            }
        }
        println!(
            "{} methods compiled to {bytes} bytes for {}: {jumps} jumps, {stub_calls} to stubs, {positions} positions",
            methods.len(),
            cpu.name
        );
        assert!(jumps > 0 && stub_calls > 0, "the disassembler's text is not as expected");
        assert!(positions > 0 || cpu.name != "x86-64", "no store of a position was recognised");
    }
    malformed == 0 && refused == 0 && verified > lacking
}

/// Also resolves what it can, so that the compiler has more to do than to call the VM at each site.
fn verify_and_prepare(thread: &Thread, class: ClassRef) -> Throws<Vec<MethodRef>> {
    class.link(thread)?;
    if class.loader.is_boot() {
        class.verify(thread)?;
    }
    for index in 1..class.pool().len() as u16 {
        _ = match class.pool().get(index) {
            Some(Constant::String(_)) => resolve::constant(thread, class, index).map(drop),
            Some(Constant::Class(_)) => resolve::class(thread, class, index).map(drop),
            Some(Constant::Field(_)) => resolve::field(thread, class, index).map(drop),
            Some(Constant::Method(_)) => resolve::method(thread, class, index).map(drop),
            _ => Ok(()),
        };
        thread.take_exception();
    }
    let with_code = || class.methods.pointers().filter(|method| !method.is(access::ABSTRACT | access::NATIVE));
    with_code().filter(|method| !method.is_prepared()).try_for_each(|method| method.prepare(thread))?;
    Ok(with_code().filter(|method| !method.runs_natively()).collect())
}

/// Each virtual call is shown the class that declares its method, which gives the compiler something to inline.
fn link_calls(thread: &Thread, method: MethodRef, static_calls: &mut StaticCalls) {
    for call in method.prepared().load().unwrap().calls() {
        match call_site::link_ahead(thread, method, call) {
            Ok(Some(Link::Static(target))) => _ = static_calls.insert((method, call.bci), target),
            Ok(Some(Link::Virtual(site))) if site.resolved.class.is_interface() => site.give_up(),
            Ok(Some(Link::Virtual(site))) => _ = site.select(thread, (method, call.bci), site.resolved.class),
            _ => {}
        }
        thread.take_exception();
    }
}

struct Cpu {
    name: &'static str,
    compiler: Compiler,
    stubs: Stubs,
    disassembler: Capstone,
    read: fn(&Capstone, &[u8]) -> Result<Listing, String>,
}

impl Cpu {
    fn x64() -> Self {
        let (compiler, stubs) = compiler(X64::new(|| true));
        let disassembler = Capstone::new().x86().mode(x86::ArchMode::Mode64).build().unwrap();
        Self { name: "x86-64", compiler, stubs, disassembler, read: read_x64 }
    }

    fn aarch64() -> Self {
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
struct Listing {
    /// The offset of each instruction, in order.
    starts: Vec<i64>,
    /// The offsets that branches and switch tables lead to.
    targets: Vec<i64>,
    /// The fixed addresses that are called or jumped to.
    stubs: Vec<i64>,
    /// The positions that the code stores in its own frame.
    positions: BTreeSet<u32>,
    /// Whether the last instruction could run on past the end. A call there is one that does not return.
    falls_through: bool,
}

fn check_code(thread: &Thread, cpu: &Cpu, method: MethodRef, compiled: &Compiled) -> Result<Listing, String> {
    let listing = (cpu.read)(&cpu.disassembler, &compiled.code)?;
    if listing.falls_through {
        return Err("the code runs on past its end".into());
    }
    let entries = compiled.loop_entries.iter().map(|&(_, offset)| offset).chain([compiled.entry]);
    for target in entries.map(i64::from).chain(listing.targets.iter().copied()) {
        if listing.starts.binary_search(&target).is_err() {
            return Err(format!("{target:#x} is jumped to, but no instruction starts there"));
        }
    }
    for &address in &listing.stubs {
        if cpu.stubs.name(address as usize).is_none() {
            return Err(format!("{address:#x} is called, but no stub starts there"));
        }
    }
    check_positions(thread, method, &listing.positions)?;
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
    pointer.claim(method);
    for &position in positions.iter().step_by(positions.len().div_ceil(MAPS_PER_METHOD).max(1)) {
        pointer.set_position(Position(position));
        frame_maps::clear_dead_locals(pointer.frame());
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
