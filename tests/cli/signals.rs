//! Signals that end, interrupt or crash a program.

use std::process::Command;

use crate::support::{self, Output, Run};
use crate::{Desk, assert_has};

/// The test runner may itself have been started with signals ignored, so `env` sets each one.
fn signalled(ignored: &str, signals: &str) -> Output {
    signalled_with(&format!("--ignore-signal={ignored}"), signals)
}

fn signalled_with(env_option: &str, signals: &str) -> Output {
    let mut command = Command::new("env");
    command.arg("--default-signal").arg(env_option).arg(support::rvm_path());
    let desk = Desk::new();
    desk.command(command, &format!("-cp out -Djava.library.path=out Signalled {signals}")).run()
}

#[test]
fn hooks_run_before_a_signal_ends_the_program() {
    for (signal, status) in [("HUP", 129), ("INT", 130), ("TERM", 143)] {
        let output = signalled("", signal);
        assert_eq!((output.status, output.stdout.as_str()), (status, "hook\n"), "{signal}");
    }
}

#[test]
fn ignored_signals_stay_ignored() {
    assert_eq!(signalled("HUP,INT", "HUP INT PIPE XFSZ TERM").status, 143);
}

#[test]
fn signals_that_the_parent_blocked_still_arrive() {
    for (signal, status) in [("HUP", 129), ("INT", 130), ("QUIT TERM", 143)] {
        let output = signalled_with("--block-signal", signal);
        assert_eq!(output.status, status, "{signal}");
        assert_eq!(output.stdout.contains("Full thread dump"), signal.contains("QUIT"));
    }
    assert_has(&signalled_with("--block-signal", "fault").stderr, "fatal SIGSEGV");
}

#[test]
fn quit_prints_every_stack_and_carries_on() {
    let output = signalled("", "QUIT TERM");
    let main = if crate::support::release() < 25 { "\"main\" #1 prio=5" } else { "\"main\" #3 prio=5" };
    for part in [main, "at Signalled.main(Signalled.java:", "- locked <", "\"Finalizer\"", "hook\n"] {
        assert_has(&output.stdout, part);
    }
    assert_eq!(output.status, 143);
}

#[test]
fn a_fault_in_c_names_the_function_and_the_java_stack() {
    let output = signalled("", "fault");
    for part in [
        "fatal SIGSEGV at address 0x8",
        "in Java_Signalled_fault (",
        "Signalled.fault(Native Method)",
        "Signalled.main(",
    ] {
        assert_has(&output.stderr, part);
    }
    assert_eq!((output.status, output.stdout.as_str()), (-libc::SIGABRT, ""));
}
