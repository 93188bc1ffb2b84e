//! The rules of the architecture that an emulator on x86-64 does not enforce, checked on the emitted instructions.

mod support;

use capstone::Capstone;
use capstone::arch::{BuildsCapstone, arm64};
use rvm_abi::layout::map::CODE;
use rvm_jit::aarch64::{Aarch64, Atomics};
use rvm_jit::masm::Operand::Imm;
use rvm_jit::masm::Width::{W32, W64};
use rvm_jit::masm::*;
use rvm_jit::{Compiler, Stubs};

use support::Library;

const X1: Reg = Reg(1);
const X2: Reg = Reg(2);
const X3: Reg = Reg(3);
const D1: Reg = Reg(Reg::FIRST_FLOAT + 1);
const D2: Reg = Reg(Reg::FIRST_FLOAT + 2);
const AT_X2: Address = Address::Offset(X2, 0);

fn disassemble(code: &[u8]) -> Vec<String> {
    let capstone = Capstone::new().arm64().mode(arm64::ArchMode::Arm).build().unwrap();
    let instructions = capstone.disasm_all(code, 0).unwrap();
    assert_eq!(instructions.len() * 4, code.len(), "an invalid instruction");
    let texts = instructions.iter().map(|one| format!("{} {}", one.mnemonic().unwrap(), one.op_str().unwrap()));
    texts.map(|text| text.trim_end().to_owned()).collect()
}

fn emit_for(atomics: Atomics, write: impl FnOnce(&mut Aarch64)) -> String {
    let mut masm = Aarch64::new(atomics);
    write(&mut masm);
    disassemble(&masm.finish().unwrap()).join("; ")
}

fn emit(write: impl FnOnce(&mut Aarch64)) -> String {
    emit_for(Atomics::Exclusive, write)
}

/// The name and instructions of the stubs, and of each method in a source file.
fn compile(class: &str, source: &str) -> Vec<(String, Vec<String>)> {
    let (library, mut masm) = (Library::of_source(class, source), Aarch64::new(Atomics::Exclusive));
    let (stubs, code) = Stubs::assemble(&mut masm);
    let mut compiler = Compiler::with_assembler(masm, &stubs);
    let methods = library.methods().map(|id| (library.name(id).to_owned(), compiler.compile(&library, id).code));
    methods.chain([("stubs".to_owned(), code)]).map(|(name, code)| (name, disassemble(&code))).collect()
}

#[test]
fn volatile_accesses_acquire_and_release() {
    for (scalar, reg, expected) in [
        (Scalar::I8, X1, "ldarb w1, [x2]; sxtb w1, w1; stlrb w1, [x2]"),
        (Scalar::U8, X1, "ldarb w1, [x2]; stlrb w1, [x2]"),
        (Scalar::I16, X1, "ldarh w1, [x2]; sxth w1, w1; stlrh w1, [x2]"),
        (Scalar::U16, X1, "ldarh w1, [x2]; stlrh w1, [x2]"),
        (Scalar::B32, X1, "ldar w1, [x2]; stlr w1, [x2]"),
        (Scalar::B64, X1, "ldar x1, [x2]; stlr x1, [x2]"),
        (Scalar::B32, D1, "ldar w17, [x2]; fmov d1, x17; fmov x17, d1; stlr w17, [x2]"),
        (Scalar::B64, D1, "ldar x17, [x2]; fmov d1, x17; fmov x17, d1; stlr x17, [x2]"),
    ] {
        for store in [Aarch64::store_volatile, Aarch64::store_release] {
            let code = emit(|masm| {
                masm.load_volatile(scalar, reg, AT_X2);
                store(masm, scalar, AT_X2, reg.into());
            });
            assert_eq!(code, expected);
        }
    }
}

#[test]
fn fences_are_as_strong_as_their_names() {
    let fences = [Fence::Acquire, Fence::Release, Fence::Publish, Fence::Full];
    let code = emit(|masm| fences.into_iter().for_each(|fence| masm.fence(fence)));
    assert_eq!(code, "dmb ishld; dmb ish; dmb ishst; dmb ish");
}

#[test]
fn atomics_both_acquire_and_release() {
    for (op, exclusive, lse) in [
        (
            Atomic::Add(X1),
            "ldaxr x0, [x2]; add x0, x0, x1; stlxr w17, x0, [x2]; cbnz w17, #0; sub x0, x0, x1",
            "ldaddal x1, x0, [x2]",
        ),
        (Atomic::Exchange(X1), "ldaxr x0, [x2]; stlxr w17, x1, [x2]; cbnz w17, #0", "swpal x1, x0, [x2]"),
        (
            Atomic::CompareAndExchange { expected: X3, new: X1 },
            "ldaxr x0, [x2]; cmp x0, x3; b.ne #0x14; stlxr w17, x1, [x2]; cbnz w17, #0",
            "mov x0, x3; casal x0, x1, [x2]",
        ),
    ] {
        assert_eq!(emit_for(Atomics::Exclusive, |masm| masm.atomic(op, W64, AT_X2)), exclusive);
        assert_eq!(emit_for(Atomics::Lse, |masm| masm.atomic(op, W64, AT_X2)), lse);
    }
}

#[test]
fn templates_order_what_the_memory_model_orders() {
    let source = "class Ordered {
        final int value;
        volatile long flag;
        Ordered() { value = 1; }
        static Object allocate(int length) { return new int[length]; }
        void toggle() { flag = ~flag; }
        synchronized void lock() {}
    }";
    for (name, code) in compile("Ordered", source) {
        let ordered = code.iter().filter_map(|text| match text.split(' ').next().unwrap() {
            "dmb" => Some(text.as_str()),
            mnemonic => (mnemonic.starts_with("lda") || mnemonic.starts_with("stl")).then_some(mnemonic),
        });
        let expected: &[&str] = match name.as_str() {
            "<init>" | "allocate" => &["dmb ishst"],
            "toggle" => &["ldar", "stlr"],
            "lock" => &["ldaxr", "stlxr", "ldaxr", "stlxr"],
            _ => &["dmb ishld"],
        };
        assert_eq!(ordered.collect::<Vec<_>>(), expected, "in {name}");
    }
}

#[test]
fn keeps_the_stack_aligned_and_reserved_registers_untouched() {
    let mut stack_moves = 0;
    for (name, code) in compile("Registers", include_str!("Snapshots.java")) {
        for text in code {
            let words: Vec<_> = text.split([' ', ',', '[', ']', '!']).filter(|word| !word.is_empty()).collect();
            for word in &words[1..] {
                match (&word[..1], word[1..].parse()) {
                    ("x" | "w", Ok(18 | 23..=28)) | ("s" | "d" | "v", Ok(8..=15)) => panic!("{text} in {name}"),
                    _ => {}
                }
            }
            if let [.., "sp", offset] = words[..] {
                assert!(offset.contains("0x") && offset.ends_with('0'), "{text} in {name}");
                stack_moves += 1;
            }
        }
    }
    assert!(stack_moves > 0);
}

#[test]
fn builds_operands_that_no_instruction_encodes() {
    let load = |offset| emit(|masm| masm.load(Scalar::B64, X1, Address::Offset(X2, offset)));
    assert_eq!(load(-256), "ldur x1, [x2, #-0x100]");
    assert_eq!(load(-264), "sub x16, x2, #0x108; ldr x1, [x16]");
    assert_eq!(load(-0xf_fff8), "sub x16, x2, #0x100, lsl #12; ldr x1, [x16, #8]");
    assert_eq!(load(0x7ff8), "ldr x1, [x2, #0x7ff8]");
    assert_eq!(load(0x8000), "add x16, x2, #8, lsl #12; ldr x1, [x16]");
    assert_eq!(load(0x100_0000), "mov x16, #0x1000000; add x16, x2, x16; ldr x1, [x16]");

    let add = |value| emit(|masm| masm.binary(Binary::Add, W32, X1, X2, Imm(value)));
    assert_eq!(add(-0xff_ffff), "sub w1, w2, #0xfff, lsl #12; sub w1, w1, #0xfff");
    assert_eq!(add(0x123_4567), "mov x17, #0x4567; movk x17, #0x123, lsl #16; add w1, w2, w17");
}

#[test]
fn branches_reach_past_a_megabyte() {
    let assemble = |reach| {
        let mut masm = Aarch64::new(Atomics::Exclusive);
        masm.buffer().reset(reach);
        let target = masm.label();
        masm.branch(Test::is_zero(W32, X1), target);
        masm.branch_if_threw(target);
        masm.align(1 << 21);
        masm.bind(target);
        masm.finish().map(|code| disassemble(&code[..16]).join("; "))
    };
    assert_eq!(assemble(Reach::Usual), None);
    assert_eq!(assemble(Reach::Unlimited).unwrap(), "cbnz w1, #8; b #0x200000; b.lo #0x10; b #0x200000");
}

/// No branch leaves its method, so it does not matter how full the code space is.
#[test]
fn calls_do_not_depend_on_distance() {
    assert_eq!(emit(|masm| masm.call_stub(CODE.start as u32 + 0x100)), "add x16, x22, #0xff; blr x16");
    assert_eq!(emit(Aarch64::call_method), "ldr x16, [x4]; blr x16");
}

/// `sdiv` wraps, a shift takes its distance modulo the width, and `fcvtzs` saturates and takes NaN to zero.
#[test]
fn arithmetic_is_as_java_defines_it() {
    let binary = |op, rhs| emit(|masm| masm.binary(op, W32, X1, X2, rhs));
    assert_eq!(binary(Binary::Divide, X3.into()), "sdiv w1, w2, w3");
    assert_eq!(binary(Binary::Remainder, X1.into()), "sdiv w16, w2, w1; msub w1, w16, w1, w2");
    assert_eq!(binary(Binary::ShiftLeft, X3.into()), "lsl w1, w2, w3");
    assert_eq!(binary(Binary::ShiftRight, Imm(-1)), "asr w1, w2, #0x1f");
    assert_eq!(emit(|masm| masm.convert(W32, X1, W64, D1)), "fcvtzs w1, d1");
    assert_eq!(emit(|masm| masm.convert(W64, X1, W32, D1)), "fcvtzs x1, s1");
}

/// After `fcmp`, unordered operands satisfy `lt`, `le`, `hi` and `pl`, but not `mi`, `ls`, `gt` or `ge`.
#[test]
fn comparisons_send_nan_the_right_way() {
    for (condition, codes) in [
        (Condition::Less, ["mi", "lt"]),
        (Condition::LessOrEqual, ["ls", "le"]),
        (Condition::Greater, ["gt", "hi"]),
        (Condition::GreaterOrEqual, ["ge", "pl"]),
    ] {
        for (if_nan, code) in [false, true].into_iter().zip(codes) {
            let emitted = emit(|masm| {
                let start = masm.label();
                masm.bind(start);
                masm.branch(Test::Float { condition, width: W64, lhs: D1, rhs: D2, if_nan }, start);
            });
            assert_eq!(emitted, format!("fcmp d1, d2; b.{code} #0"));
        }
    }
    let compare = |if_nan| emit(|masm| masm.compare_floats(W32, X1, D1, D2, if_nan));
    assert_eq!(compare(-1), "fcmp s1, s2; cset w1, ne; cneg w1, w1, lt");
    assert_eq!(compare(1), "fcmp s1, s2; cset w1, ne; cneg w1, w1, mi");
}
