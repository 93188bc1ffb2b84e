//! Logs, statistics and dumped classes: what they hold, and which stream they use.

use serde_json::Value;

use crate::support::{self, Run};
use crate::{Desk, assert_has};

#[test]
fn verbose_goes_to_stdout_and_log_to_stderr() {
    let output = Desk::new().rvm("-verbose:gc --log=class out/Probe.class collect").succeed();
    assert_has(&output.stdout, "s][info][gc] ");
    assert!(output.stderr.lines().any(|line| line.contains("s][class] ") && line.contains("Probe")));
    assert!(!output.stdout.contains("[class]") && !output.stderr.contains("[gc]"));
}

#[test]
fn a_json_log_has_one_object_a_line() {
    let output =
        Desk::new().rvm("--jit-threshold=1 --log=jit,ic,gc,class --log-format=json out/Probe.class collect").succeed();
    assert_eq!(output.stdout, "collected\n");
    let events: Vec<Value> = output.stderr.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for topic in ["jit", "ic", "gc", "class"] {
        assert!(events.iter().any(|event| event["target"] == topic && event["message"].is_string()), "{topic}");
    }
}

#[test]
fn stats_are_printed_however_the_program_ends() {
    let desk = Desk::new();
    for ending in ["", "exit", "throw"] {
        let output = desk.rvm(&format!("--stats out/Probe.class {ending}")).run();
        assert_eq!(output.stdout, "");
        for label in [
            "classes loaded",
            "methods compiled",
            "bytecode compiled",
            "optimisations",
            "deoptimisations",
            "on-stack replacements",
            "inline caches",
            "collections",
        ] {
            assert_has(&output.stderr, &format!("rvm: {label}: "));
        }
    }
}

#[test]
fn generated_classes_are_dumped_for_javap() {
    let desk = Desk::new();
    desk.rvm("--dump-classes=dumped out/Probe.class generate").succeed();
    let mut javap = support::jdk_tool("javap");
    let listing = javap.args(support::files_under(&desk.folder.join("dumped"))).succeed().stdout;
    assert_has(&listing, "extends java.lang.reflect.Proxy implements java.lang.Runnable");
    assert_has(&listing, "Probe$$Lambda");
    assert_has(&listing, "Probe$Woven");
}
