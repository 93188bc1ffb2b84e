//! `--trace`, `--disassemble` and `--perf-map`, beyond what the tour shows of them.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use crate::support::{ROOT, Run};
use crate::{Desk, assert_has, assert_refused};

#[test]
fn a_trace_describes_values_and_keeps_them_off_the_terminal() {
    let output = Desk::new().rvm("--trace=Watched.echo out/Watched.class thread").succeed();
    assert_has(&output.stderr, r#"[0: "</script><img src=x id=leak>\u{1b}[2J", 1: int 1, 2: int 233, 3: double 0.5, "#);
    assert_has(&output.stderr, "5: int[2][], 6: Integer 7, 7: String.class]");
    assert!(output.stderr.lines().all(|line| line.starts_with("[work\u{fffd}er] ")), "{}", output.stderr);
    assert!(!output.stderr.contains('\x1b') && output.stdout.is_empty());
}

#[test]
fn debugging_information_names_and_narrows_slots() {
    let desk = Desk::new();
    desk.write("Watched.java", fs::read(format!("{ROOT}/tests/cli/programs/Watched.java")).unwrap());
    desk.tool("javac", "-g -encoding UTF-8 -d named Watched.java");
    let trace = desk.rvm("--trace=Watched.echo named/Watched.class echo").succeed().stderr;
    assert_has(&trace, "1 flag: boolean true, 2 letter: char 'é', 3 real: double 0.5, 5 grid: int[2][]");

    let listing =
        desk.rvm("--jit-threshold=1 --disassemble=Watched.choose named/Watched.class choose").succeed().stderr;
    for part in ["Watched.java:25  case 2: return 33;", ": bipush 33", "; local 0 key", "; stack limit", "; stub "] {
        assert_has(&listing, part);
    }
    assert!(!listing.contains("(bad)") && !listing.contains(".word"), "a jump table is not code:\n{listing}");
}

#[test]
fn a_listing_names_inlined_methods_and_their_guards() {
    let listing = Desk::new().rvm("--disassemble=Watched.spin out/Watched.class spin").succeed().stderr;
    for part in ["Watched.spin(J)V, compiled for a loop", "inlined Watched$Doubler.next(I)I", "class Watched$Doubler"] {
        assert_has(&listing, part);
    }
}

#[test]
fn tracing_everything_changes_nothing() {
    let output = Desk::new().rvm("--trace=* --gc-stress=100 out/Watched.class choose").succeed();
    assert_eq!(output.stdout, "33\n");
    let (_, main) = output.stderr.split_once("┌ Watched.main(").unwrap();
    let (main, _) = main.split_once("\n└ returns\n").unwrap();
    let lines_with = |mark| main.lines().filter(|line| line.trim_start_matches(['│', ' ']).starts_with(mark)).count();
    assert!(lines_with('┌') > 50 && lines_with('┌') == lines_with('└'));
}

#[test]
fn views_leave_the_boot_out_unless_asked() {
    let desk = Desk::new();
    let stderr =
        |more| desk.rvm(&format!("--log=class --trace=*.initPhase3 {more} out/Watched.class echo")).succeed().stderr;
    let (usual, whole) = (stderr(""), stderr("--include-boot"));
    assert_has(&usual, "loaded Watched from");
    for part in ["loaded java.lang.String from", "┌ java.lang.System.initPhase3()V"] {
        assert!(whole.contains(part) && !usual.contains(part), "{part}");
    }
}

#[test]
fn a_closed_pipe_ends_the_trace_but_not_the_program() {
    let desk = Desk::new();
    let mut rvm = desk.rvm("--trace=Watched.* --stats out/Watched.class many");
    let mut child = rvm.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stderr.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stdout.as_slice()), (Some(0), b"done\n".as_slice()));
}

#[test]
fn an_empty_view_says_why() {
    let desk = Desk::new();
    for (options, reason) in [
        ("--trace=Wached.*", "no loaded method matches"),
        ("--trace=Watched.spin", "no bytecode of Watched.spin(J)V ran"),
        ("--disassemble=Watched.spin", "was never called"),
        ("--disassemble=Watched.choose", "--jit-threshold=1"),
        ("--disassemble=Watched.choose --no-jit", "the JIT is off"),
    ] {
        assert_has(&desk.rvm(&format!("{options} out/Watched.class choose")).succeed().stderr, reason);
    }
    assert_refused(&mut desk.rvm("--trace=Watched out/Watched.class"), "such as Main.add");
    assert_refused(&mut desk.rvm("--trace=Watched.choose(I)I out/Watched.class"), "no descriptor");
}

#[test]
fn the_perf_map_agrees_with_the_listing() {
    let desk = Desk::new();
    let mut rvm = desk.rvm("--perf-map --jit-threshold=1 --disassemble=Watched.choose out/Watched.class choose");
    let child = rvm.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let path = format!("/tmp/perf-{}.map", child.id());
    let listing = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();

    let line = map.lines().find(|line| line.ends_with(" Watched.choose(I)I")).unwrap();
    let [address, size, _] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
    assert_has(&listing, &format!(" {address}  "));
    assert_has(&listing, &format!(" to {} of machine code", usize::from_str_radix(size, 16).unwrap()));
}
