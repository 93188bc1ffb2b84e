//! The compiler without a VM: the code that it emits for both CPUs, and what that code computes on this one.

mod support;

use std::fmt::Write;
use std::sync::atomic::Ordering;

use capstone::Capstone;
use capstone::arch::{BuildsCapstone, arm64, x86};
use rvm_abi::calls::{EnterFn, Status};
use rvm_abi::layout::Context;
use rvm_jit::aarch64::{Aarch64, Atomics};
use rvm_jit::host::MethodId;
use rvm_jit::masm::MacroAssembler;
use rvm_jit::x64::X64;
use rvm_jit::{CodeSpace, Compiled, Compiler, Stubs};

use support::Library;

struct Cpu {
    name: &'static str,
    compiler: Compiler,
    stubs: Compiled,
    disassembler: Capstone,
}

impl Cpu {
    fn new(name: &'static str, mut masm: impl MacroAssembler + Send + 'static, disassembler: Capstone) -> Self {
        let (stubs, code) = Stubs::assemble(&mut masm);
        let compiler = Compiler::with_assembler(masm, &stubs);
        Self { name, compiler, stubs: Compiled { code, ..Compiled::default() }, disassembler }
    }

    fn both() -> [Self; 2] {
        [
            Self::new("x64", X64::new(|| true), Capstone::new().x86().mode(x86::ArchMode::Mode64).build().unwrap()),
            Self::new(
                "aarch64",
                Aarch64::new(Atomics::Lse),
                Capstone::new().arm64().mode(arm64::ArchMode::Arm).build().unwrap(),
            ),
        ]
    }

    /// Decoding restarts at each annotation, which skips the data of jump tables.
    fn listing(&self, compiled: &Compiled, name: impl Fn(MethodId) -> String) -> String {
        let mut text = String::new();
        let starts = compiled.annotations.iter().map(|note| (note.offset as usize, Some(note)));
        let mut stretches = [(0, None)].into_iter().chain(starts).peekable();
        while let Some((start, note)) = stretches.next() {
            let end = stretches.peek().map_or(compiled.code.len(), |next| next.0);
            if let Some(note) = note.filter(|_| end > start) {
                writeln!(text, "; {}@{} {}", name(note.method), note.bci, note.purpose).unwrap();
            }
            for instruction in self.disassembler.disasm_all(&compiled.code[start..end], start as u64).unwrap().iter() {
                let (mnemonic, operands) = (instruction.mnemonic().unwrap(), instruction.op_str().unwrap());
                writeln!(text, "{:4x}  {mnemonic} {operands}", instruction.address()).unwrap();
                if (mnemonic, operands) == ("jmp", "rax") {
                    break;
                }
            }
        }
        text.replace(" \n", "\n")
    }
}

fn find(library: &Library, name: &str) -> MethodId {
    library.methods().find(|&method| library.name(method) == name).expect("the method exists")
}

#[test]
fn emits_the_expected_code() {
    let library = Library::of_source("Snapshots", include_str!("Snapshots.java"));
    for mut cpu in Cpu::both() {
        let mut settings = insta::Settings::clone_current();
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.set_snapshot_path(format!("snapshots/{}", cpu.name));
        let _scope = settings.bind_to_scope();
        insta::assert_snapshot!("stubs", cpu.listing(&cpu.stubs, |_| String::new()));
        for method in library.methods().filter(|&method| !["<init>", "value"].contains(&library.name(method))) {
            let compiled = cpu.compiler.compile_annotated(&library, method);
            insta::assert_snapshot!(library.name(method), cpu.listing(&compiled, |id| library.name(id).to_owned()));
        }
    }
}

/// More than the 1 MB that a conditional branch reaches on AArch64, in a frame too large for short offsets.
#[test]
fn reaches_across_a_huge_method() {
    let locals: String = (0..900).map(|index| format!("long v{index} = n;")).collect();
    let stores = "array[n] = new Object[n];".repeat(7000);
    let source =
        format!("class Huge {{ static long run(Object[] array, int n) {{ {locals} {stores} return v899; }} }}");
    let library = Library::of_source("Huge", &source);
    for mut cpu in Cpu::both() {
        let compiled = cpu.compiler.compile(&library, find(&library, "run"));
        assert!(compiled.code.len() > 1 << 20, "{} made only {} bytes", cpu.name, compiled.code.len());
    }
}

/// The only test that runs code, as a process has one code space.
#[test]
fn divides_by_constants_as_java_does() {
    const DIVISORS: [i64; 14] =
        [1, -1, 2, -2, 3, 7, -7, 10, 641, 1 << 30, 0x7fff_ffff, -0x8000_0000, 1 << 40, i64::MAX];
    let methods = DIVISORS.iter().enumerate().map(|(index, &divisor)| {
        let narrow = divisor as i32 | i32::from(divisor as i32 == 0);
        format!(
            "static long wide{index}(long n) {{ return n / {divisor}L * 31 + n % {divisor}L; }}
             static long narrow{index}(int n) {{ return n / {narrow} * 31L + n % {narrow}; }}"
        )
    });
    let source = format!("class Division {{ {} }}", methods.collect::<String>());
    let library = Library::of_source("Division", &source);

    let mut space = CodeSpace::new().unwrap();
    let stubs = Stubs::generate(&mut space);
    let (mut compiler, context) = (Compiler::new(&stubs), Context::default());
    context.stack_limit.store(usize::MAX, Ordering::Relaxed);
    let mut check = |name: String, expected: &dyn Fn(i64) -> i64| {
        let installed = space.install(&[compiler.compile(&library, find(&library, &name))]).unwrap()[0];
        for n in (0..64).flat_map(|shift| [-1, 0, 1].map(|offset| (1i64 << shift).wrapping_add(offset))) {
            for n in [n, n.wrapping_neg(), n.wrapping_mul(0x9e37_79b9)] {
                let mut stack = [n; 64];
                // SAFETY: `enter` is an `EnterFn`; the method fits `stack` and calls nothing.
                let outcome = unsafe {
                    let enter: EnterFn = std::mem::transmute(stubs.enter);
                    enter(&context, stack.as_mut_ptr() as usize, 0, installed.entry)
                };
                assert_eq!((outcome.status, outcome.value as i64), (Status::Returned, expected(n)), "{name}({n})");
            }
        }
        space.free(installed.address, installed.len);
    };
    for (index, divisor) in DIVISORS.into_iter().enumerate() {
        let narrow = divisor as i32 | i32::from(divisor as i32 == 0);
        check(format!("wide{index}"), &|n| {
            n.wrapping_div(divisor).wrapping_mul(31).wrapping_add(n.wrapping_rem(divisor))
        });
        check(format!("narrow{index}"), &|n| {
            i64::from((n as i32).wrapping_div(narrow)) * 31 + i64::from((n as i32).wrapping_rem(narrow))
        });
    }
}
