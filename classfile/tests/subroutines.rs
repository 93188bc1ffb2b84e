//! Random programs full of subroutines: each must get HotSpot's verdict, and compute the same once inlined.
//!
//! `RVM_TEST_ROUNDS` multiplies the number of programs.

mod common;

use fastrand::Rng;
use rvm_classfile::{ClassFile, VerifyError, access, inline_subroutines};

use common::builder::Builder;
use common::{Outcome, rounds, verdict};

const PROGRAMS_PER_ROUND: usize = 3000;
const SUBROUTINES: usize = 3;
const STATEMENTS: usize = 4;

/// Local 0 is a hash of the path taken and 1 is fuel. 2 to 4 hold anything, and return addresses follow.
fn program(random: &mut Rng) -> String {
    let mut text = String::from("bipush 40 istore_1 iconst_0 istore_2 aconst_null astore_3 ");
    let label = |random: &mut Rng, own: usize| {
        let routine = if random.u8(..3) == 0 { random.usize(..=own) } else { own };
        format!("s{routine}_{}", random.usize(..=STATEMENTS))
    };
    for routine in 0..=SUBROUTINES {
        if routine > 0 {
            text += &format!("r{routine}: astore {} ", 4 + routine);
        }
        for index in 0..=STATEMENTS {
            let line = routine * 10 + index + 1;
            text += &format!("s{routine}_{index}: line={line} iinc 1 -1 iload_1 iflt @end ");
            text += &format!("iload_0 bipush 31 imul iload_0 bipush 9 iushr iadd bipush {line} iadd istore_0 ");
            let slot = random.u8(2..4);
            text += &match random.u8(..20) {
                _ if index == STATEMENTS && routine == 0 => "goto @end ".into(),
                _ if index == STATEMENTS && random.u8(..8) > 0 => format!("ret {} ", 4 + routine),
                0..=6 if routine < SUBROUTINES => format!("jsr @r{} ", random.usize(routine + 1..=SUBROUTINES)),
                7..=9 => format!("iload_0 iconst_2 iand ifeq @{} ", label(random, routine)),
                10 => {
                    let [a, b, c] = [(); 3].map(|()| label(random, routine));
                    let table = if random.bool() {
                        "tableswitch align @@A 0d 1d @@B @@C"
                    } else {
                        "lookupswitch align @@A 2d 0d @@B 2d @@C"
                    };
                    format!("iload_0 iconst_3 iand {} ", table.replace('A', &a).replace('B', &b).replace('C', &c))
                }
                11 | 12 => "iconst_1 iload_0 iconst_3 iand idiv pop ".into(),
                13 => format!("iload_0 istore {slot} "),
                14 => format!("iconst_1 newarray 10 astore {slot} "),
                15 => format!("lconst_1 lstore {slot} "),
                16 => {
                    random.choice(["iload_2 iload_0 ixor istore_0 ", "aload_3 pop ", "lload_2 pop2 "]).unwrap().into()
                }
                17 if random.u8(..4) == 0 => format!("ret {} ", random.u8(5..8)),
                _ => String::new(),
            };
        }
    }
    text += "end: iload_0 ireturn ";
    for handler in 0..random.usize(..3) {
        let (routine, first) = (random.usize(..=SUBROUTINES), random.usize(..STATEMENTS));
        let end =
            if random.bool() { "end".into() } else { format!("s{routine}_{}", random.usize(first + 1..=STATEMENTS)) };
        text += &format!("h{handler}: pop goto @{} catch=s{routine}_{first},{end},h{handler} ", label(random, routine));
    }
    text
}

/// A class that runs `assembly`, and a function that gives the same class with its subroutines inlined.
fn class(assembly: &str) -> (Vec<u8>, impl FnOnce() -> Result<Vec<u8>, VerifyError> + use<>) {
    const FLAGS: u16 = access::PUBLIC | access::STATIC;
    let mut original = Builder::new(49);
    original.max_locals = 32;
    original.method(FLAGS, "run", "(I)I", assembly);
    let bytes = original.finish();
    (bytes.clone(), move || {
        let class = ClassFile::parse(&bytes).unwrap();
        let Some(code) = inline_subroutines(&class.body(&class.methods[0]).unwrap())? else { return Ok(bytes) };
        original.clear_methods();
        original.raw_method(FLAGS, "run", "(I)I", Some(&code));
        Ok(original.finish())
    })
}

/// Returns how many of the programs are valid.
fn compare(programs: &[String]) -> usize {
    let (originals, inliners): (Vec<_>, Vec<_>) = programs.iter().map(|program| class(program)).unzip();
    let mut valid = Vec::new();
    for (((program, bytes), inline), theirs) in
        programs.iter().zip(&originals).zip(inliners).zip(Outcome::of_each(&originals))
    {
        let (ours, cause) = verdict(bytes);
        // After verifying them, HotSpot gives up on some programs that have a `jsr` in unreachable code.
        if ours == "accepted" && theirs.detail.contains("Illegal class file encountered") {
            continue;
        }
        assert_eq!(ours, theirs.verdict, "{cause}; {theirs}\n{program}");
        if ours == "accepted" {
            valid.push((program, inline().unwrap(), theirs));
        }
    }
    for ((program, bytes, before), after) in valid.iter().zip(Outcome::of_each(valid.iter().map(|valid| &valid.1))) {
        assert_eq!(verdict(bytes).0, "accepted", "{program}");
        assert_eq!(before.to_string(), after.to_string(), "{program}");
    }
    valid.len()
}

#[test]
fn random_programs_agree_with_hotspot() {
    for seed in rounds() {
        let mut random = Rng::with_seed(seed);
        let programs: Vec<_> = (0..PROGRAMS_PER_ROUND).map(|_| program(&mut random)).collect();
        assert!(compare(&programs) > PROGRAMS_PER_ROUND / 5);
    }
}

#[test]
fn copies_too_far_apart_for_short_jumps_are_linked() {
    let (calls, padding) = ("jsr @s iinc 0 5 ".repeat(5), "nop ".repeat(9000));
    let subroutine = format!("s: astore_1 iload_0 iflt @out aconst_null ifnonnull @out {padding} iinc 0 3 ret 1");
    assert_eq!(compare(&[format!("{calls} out: iload_0 ireturn {subroutine}")]), 1);
}

#[test]
fn exponential_growth_is_refused() {
    let levels: String =
        (1..30).map(|it| format!("s{it}: astore {it} jsr @s{0} jsr @s{0} ret {it} ", it + 1)).collect();
    let (bytes, inline) = class(&format!("jsr @s1 iload_0 ireturn {levels} s30: astore 30 ret 30"));
    assert_eq!(verdict(&bytes).0, "accepted");
    assert!(inline().unwrap_err().to_string().contains("65535 bytes"));
}
