//! The process around the VM: its limits, its libraries, and the runtime image that it starts from.

use std::collections::HashSet;
use std::fs::File;
use std::process::Command;

use crate::support::{self, Output, Run};
use crate::{Desk, assert_has};

/// Runs rvm under `ulimit`. Its output goes through a pipe, to which a limit on file sizes does not apply.
fn limited(desk: &Desk, limit: &str, line: &str) -> Output {
    let mut shell = support::isolated("bash".into());
    shell.args(["-o", "pipefail", "-c", &format!(r#"(ulimit {limit} && exec "$@") 2>&1 | cat"#), "bash"]);
    shell.arg(support::rvm_path()).env("RVM_CACHE_DIR", desk.folder.join("cache"));
    desk.command(shell, line).succeed()
}

fn outputs_of_ten_runs(desk: &Desk, line: &str) -> HashSet<String> {
    (0..10).map(|_| desk.rvm(line).succeed().stdout).collect()
}

#[test]
fn a_start_that_fails_has_status_1_even_if_stderr_is_full() {
    let desk = Desk::new();
    for line in ["-Djava.system.class.loader=Missing -cp out Limited", "-agentlib:missing -cp out Limited"] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        assert_eq!(desk.rvm(line).stderr(full).status().unwrap().code(), Some(1), "{line}");
    }
}

#[test]
fn the_soft_limit_on_open_files_is_raised() {
    assert_eq!(limited(&Desk::new(), "-Sn 100", "-cp out Limited files").stdout, "opened\n");
}

#[test]
fn methods_are_compiled_under_limits_on_file_and_data_size() {
    let desk = Desk::new();
    let result = desk.tool("java", "-cp out Limited loop").stdout;
    for limit in ["-f 0", "-f 64", "-d 1000000"] {
        assert_eq!(limited(&desk, limit, "-cp out Limited loop").stdout, result, "{limit}");
        assert_has(&limited(&desk, limit, "--log=jit -cp out Limited loop").stdout, "compiled Limited.");
    }
}

#[test]
fn threads_start_under_a_limit_on_data_size() {
    assert_eq!(limited(&Desk::new(), "-d 1500000", "-cp out Limited threads").stdout, "started\n");
}

#[test]
fn identity_hashes_repeat_and_immutable_sets_do_not() {
    let desk = Desk::new();
    assert_eq!(outputs_of_ten_runs(&desk, "--no-cache -cp out Limited hashes").len(), 1);
    assert!(outputs_of_ten_runs(&desk, "-cp out Limited salt").len() > 1);
}

#[test]
fn a_library_may_depend_on_one_of_the_jdks() {
    let desk = Desk::new();
    desk.write("empty.c", "int unused;");
    // Every JDK has these, and neither is loaded yet.
    let line = "-shared -fPIC empty.c -o libneedy.so -Wl,--no-as-needed -lverify -lprefs -L";
    desk.command(Command::new("cc"), line).arg(support::java_home().join("lib")).succeed();
    assert_eq!(desk.as_java("-cp out Limited library libneedy.so").stdout, "loaded\n");
}

#[test]
fn compressed_runtimes_run() {
    let desk = Desk::new();
    let result = desk.tool("java", "-cp out Lambdas").stdout;
    for level in [1, 2] {
        desk.tool("jlink", &format!("--add-modules java.base --compress={level} --output runtime{level}"));
        assert_eq!(desk.rvm(&format!("--java-home=runtime{level} -cp out Lambdas")).succeed().stdout, result);
    }
}
