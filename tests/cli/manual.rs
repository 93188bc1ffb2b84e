//! Versions, help, completions and the man page.

use std::process::Command;

use crate::assert_has;
use crate::support::{ROOT, Run, jdk_tool, rvm};

#[test]
fn the_first_line_of_the_version_is_javas() {
    let first = |text: &str| text.lines().next().map(|line| line.trim_end_matches(" LTS").to_owned());
    for option in ["-version", "--version"] {
        let (ours, theirs) = (rvm().arg(option).succeed(), jdk_tool("java").arg(option).succeed());
        assert_eq!((first(&ours.stdout), first(&ours.stderr)), (first(&theirs.stdout), first(&theirs.stderr)));
        assert_has(&(ours.stdout + &ours.stderr), concat!("rvm 64-Bit VM (build ", env!("CARGO_PKG_VERSION")));
    }
}

#[test]
fn help_needs_no_jdk_and_warns_that_compare_repeats() {
    let help = rvm().arg("--help").env("JAVA_HOME", "none").succeed().stdout;
    assert_has(&help, "\nCompilation:\n  --jit-threshold=N ");
    assert_has(&help, "SEVERAL TIMES");
    assert_eq!(rvm().arg("-h").succeed().stderr, help);
}

#[test]
fn the_man_page_and_completions_know_the_same_options() {
    assert_has(&rvm().arg("--man-page").succeed().stdout, r"\-\-jit\-threshold=N");
    assert_has(&rvm().arg("--completions=zsh").succeed().stdout, "'*--log=[");
    assert_has(&rvm().arg("--completions=fish").succeed().stdout, "-l 'log' -x -a 'jit inline ic gc class'");
    let script = rvm().arg("--completions=bash").succeed().stdout;
    let script = format!("{script}_rvm rvm --jit rvm; echo $COMPREPLY; _rvm rvm js --log-format; echo $COMPREPLY");
    assert_eq!(Command::new("bash").args(["-c", &script]).succeed().stdout, "--jit-threshold\njson\n");
}

#[test]
fn every_option_in_the_docs_is_in_the_help() {
    let (help, page) = (rvm().arg("--help").succeed().stdout, format!("{ROOT}/docs/command-line.md"));
    let docs = std::fs::read_to_string(page).unwrap();
    for option in regex_lite::Regex::new("`(--[a-z-]+)").unwrap().captures_iter(&docs) {
        assert_has(&help, &option[1]);
    }
}
