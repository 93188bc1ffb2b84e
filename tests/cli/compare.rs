//! `--compare`, apart from its times.

use std::process::Stdio;

use serde_json::Value;

use crate::support::Run;
use crate::{Desk, assert_has};

#[test]
fn the_output_is_shown_once_and_the_status_is_the_programs() {
    let output = Desk::new().rvm("--compare -Dk=v out/Probe.class k exit").run();
    assert_eq!((output.status, output.stdout.as_str()), (7, "v\n"));
    for part in ["interpreter", "JIT", "optimiser", "median of 3", "speed-up", "All runs agreed"] {
        assert_has(&output.stderr, part);
    }
    assert!(!output.stderr.contains('\x1b'), "progress is for terminals only");
}

#[test]
fn a_tier_that_is_switched_off_has_no_column() {
    let table = Desk::new().rvm("--compare-runs=1 --no-opt out/Probe.class").succeed().stderr;
    assert_has(&table, "interpreter           JIT\n");
}

#[test]
fn every_run_reads_the_same_input() {
    let desk = Desk::new();
    let output = desk
        .rvm("--compare-runs=2 --compare-java --compare-json=c.json out/Probe.class input")
        .feed(&"x".repeat(200_000));
    assert_eq!(output.status, 20, "{}", output.stderr);

    let report: Value = serde_json::from_slice(&desk.read("c.json")).unwrap();
    assert_eq!(report["verdict"], "agreed");
    for (index, name) in ["interpreter", "JIT", "java", "optimiser"].into_iter().enumerate() {
        let tier = &report["tiers"][index];
        assert_eq!((tier["name"].as_str(), tier["status"].as_i64()), (Some(name), Some(20)));
        assert_eq!(tier["seconds"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn an_input_that_stays_open_holds_nothing_up() {
    let desk = Desk::new();
    let mut rvm = desk.rvm("--compare-runs=1 out/Probe.class");
    let mut child = rvm.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let _open = child.stdin.take();
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_disagreement_is_a_failure() {
    let output = Desk::new().rvm("--compare-runs=1 out/Probe.class java.vm.info").run();
    assert_eq!(output.status, 1);
    assert_has(&output.stderr, "DISAGREED: interpreter and JIT: line 1");
}

#[test]
fn a_program_that_varies_by_itself_is_not_blamed_on_the_jit() {
    assert_has(&Desk::new().rvm("--compare-runs=2 out/Probe.class clock").succeed().stderr, "Agreement is unknown");
}

#[test]
fn views_apply_to_the_shown_run_alone() {
    let output = Desk::new().rvm("--compare-runs=1 -verbose:gc out/Probe.class collect").succeed();
    assert_has(&output.stdout, "[gc]");
    assert_has(&output.stderr, "All runs agreed");
}
