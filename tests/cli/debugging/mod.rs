//! Debuggers and other agents in C, with `java` as the oracle.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::support::{self, Jdk, ROOT, Run};
use crate::{Desk, assert_has};

const SCENES: &str =
    "breakpoints,locals,watches,calls,frames,threads,monitors,heap,replacement,virtual,steps,exceptions";
const AGENT: &[&str] = &["Attacher.java", "Profiled.java", "agent.c"];

fn sources(names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(|name| Path::new(ROOT).join("tests/cli/debugging").join(name)).collect()
}

/// Plays every scene of `Session.java` against `java`, and against rvm with each set of options.
fn debug_on(jdk: &Jdk, modes: &[&str]) {
    let classes = support::scratch_folder();
    jdk.tool("javac")
        .arg("-g")
        .arg("-d")
        .arg(classes.path())
        .args(sources(&["Session.java", "Subject.java"]))
        .succeed();
    let transcript = |vm: PathBuf, options: &str| {
        let mut session = jdk.java();
        session.env("JAVA_HOME", &jdk.home).arg("-cp").arg(classes.path()).args(["Session", SCENES]);
        let output = session.arg(vm).args(options.split_whitespace()).run_with("", Duration::from_secs(300));
        assert_eq!((output.status, output.stderr.as_str()), (0, ""), "{options}:\n{}", output.stdout);
        output.stdout
    };
    let expected = transcript(jdk.home.join("bin/java"), "-XX:-OmitStackTraceInFastThrow");
    assert!(expected.ends_with("exit 0\n"), "{expected}");
    for options in modes {
        let actual = transcript(support::rvm_path(), options);
        for (actual, expected) in actual.lines().zip(expected.lines()) {
            assert_eq!(actual, expected, "with `{options}` on JDK {}", jdk.release);
        }
        assert_eq!(actual, expected);
    }
}

#[test]
fn a_debugger_sees_what_it_sees_on_java() {
    debug_on(&Jdk::primary(), &["--no-opt", "--opt-threshold=50"]);
}

#[test]
#[ignore = "slow"]
fn a_debugger_sees_the_same_on_each_jdk_and_under_stress() {
    debug_on(&Jdk::primary(), &["--no-jit", "--opt-threshold=50 --deopt-stress=100 --gc-stress=10000"]);
    for jdk in Jdk::others() {
        debug_on(&jdk, &["--opt-threshold=50"]);
    }
}

fn agent_option(classes: &Path, options: &str) -> OsString {
    let library = classes.join("libagent.so");
    OsString::from_iter(["-agentpath:".as_ref(), library.as_os_str(), "=".as_ref(), options.as_ref()])
}

#[test]
fn an_agent_sees_what_it_sees_on_java() {
    let classes = support::compile(&sources(AGENT));
    let run = |mut vm: std::process::Command| {
        vm.arg(agent_option(&classes, "load"))
            .args(["-Dgiven=value", "-cp"])
            .arg(&classes)
            .arg("Profiled")
            .succeed()
            .stdout
    };
    let expected = run(support::java());
    assert!(!expected.contains("failed"), "{expected}");
    assert_eq!(run(support::rvm()), expected);
}

#[test]
fn an_agent_that_cannot_start_ends_the_run() {
    let (desk, classes) = (Desk::new(), support::compile(&sources(AGENT)));
    for (option, cause) in [
        (agent_option(&classes, "fail"), "agent library failed to init"),
        ("-agentlib:nonesuch".into(), "Could not find agent library nonesuch on the library path"),
        ("-agentpath:/nonesuch.so=x".into(), "Could not find agent library /nonesuch.so in absolute path"),
        ("-agentlib:zip".into(), "Could not find Agent_OnLoad function"),
    ] {
        let output = desk.rvm("").arg(option).arg("-version").run();
        assert_eq!(output.status, 1);
        assert_has(&output.stderr, cause);
    }
}

#[test]
fn an_agent_may_be_loaded_later() {
    let classes = support::compile(&sources(AGENT));
    let run = |mut vm: std::process::Command| {
        vm.args(["-Djdk.attach.allowAttachSelf", "-cp"]).arg(&classes).arg("Attacher").arg(classes.join("libagent.so"));
        vm.succeed().stdout
    };
    let expected = run(support::java());
    assert_has(&expected, "attach in phase 4\nsees classes: 1\n");
    assert_eq!(run(support::rvm()), expected);
}

#[test]
#[ignore = "slow"]
fn jshell_runs_and_replaces_its_snippets_on_rvm() {
    const SNIPPETS: &str = "int f() { return 1; }\nint g() { return f() * 7; }\nint f() { return 6; }\n\
        System.out.println(g() + \" on \" + System.getProperty(\"java.vm.name\"));\n/exit\n";
    let desk = Desk::new();
    desk.rvm("--create-home home").succeed();
    let mut jshell =
        desk.command(support::isolated(desk.folder.join("home/bin/jshell")), "-J-Djava.util.prefs.userRoot=.");
    let output = jshell.env("RVM_CACHE_DIR", "/dev/null").run_with(SNIPPETS, Duration::from_secs(300));
    assert_has(&output.stdout, "42 on rvm");
}
