//! The invocation API, from C and from Python, against HotSpot's library.

use std::path::Path;
use std::process::Command;

use super::PROBE;
use crate::support::{self, Jdk, Output, Run};
use crate::{Desk, assert_has};

const TAKEN: &str = "has taken addresses that rvm needs";

impl Desk {
    /// The host is linked with HotSpot's library, as one that was built before the home would be.
    fn with_host() -> Desk {
        let (desk, jdk) = (Desk::with_home(), support::java_home());
        desk.write("Guest.java", include_str!("Guest.java"));
        desk.tool("javac", "-d out Guest.java");
        desk.write("host.c", include_str!("host.c"));
        let mut compiler = desk.command(Command::new("cc"), "host.c -o host -fPIE -pie -pthread -ljvm");
        compiler.arg("-I").arg(jdk.join("include")).arg("-I").arg(jdk.join("include/linux"));
        compiler.arg("-L").arg(jdk.join("lib/server")).succeed();
        desk
    }

    fn host(&self, java_home: &Path, line: &str) -> Output {
        let mut host = self.command(support::isolated(self.folder.join("host")), line);
        host.env("LD_LIBRARY_PATH", java_home.join("lib/server")).env("JAVA_HOME", "none");
        host.env("JDK_JAVA_OPTIONS", "-Xbad").run()
    }
}

#[test]
fn a_home_for_each_other_jdk_runs_its_tools_and_a_c_program() {
    let desk = Desk::with_host();
    for jdk in Jdk::others() {
        desk.rvm("--create-home home --java-home").arg(&jdk.home).succeed();
        desk.in_home("javac", "-d out Guest.java").succeed();
        assert_eq!(desk.in_home("java", PROBE).succeed().stdout, desk.identity());
        let version = desk.command(jdk.tool("jfr"), "version").succeed();
        assert_eq!(desk.in_home("jfr", "version").succeed().stdout, version.stdout);
        let (actual, expected) = (desk.host(&desk.home(), "plain"), desk.host(&jdk.home, "plain"));
        assert_has(&actual.stdout, "create: 0\n");
        assert_eq!((actual.status, actual.stdout), (expected.status, expected.stdout), "JDK {}", jdk.release);
    }
}

#[test]
fn a_c_program_creates_and_destroys_the_vm_as_it_does_hotspot() {
    let desk = Desk::with_host();
    for line in ["plain -Dmine=1 -Xmx64m", "detached", "lenient -Xbad _bad", "crowded", "exit"] {
        let (actual, expected) = (desk.host(&desk.home(), line), desk.host(&support::java_home(), line));
        assert_has(&actual.stdout, "create: 0\n");
        assert_eq!((actual.status, actual.stdout), (expected.status, expected.stdout), "{line}");
        assert_eq!(actual.stderr, expected.stderr, "{line}");
    }
    // HotSpot gives the same refusals, but then loses the class path.
    let refusals = "old version: -3\nbad option: -1\nno option: -1\n";
    assert!(desk.host(&support::java_home(), "retry").stdout.starts_with(refusals));
    assert_eq!(desk.host(&desk.home(), "retry").stdout, refusals.to_owned() + &desk.host(&desk.home(), "plain").stdout);
    assert_has(&desk.host(Path::new("home"), "identify").stdout, &desk.identity());
    let crash = desk.host(&desk.home(), "exhaust -Xmx16m -XX:+CrashOnOutOfMemoryError");
    assert_has(&crash.stdout, "abort hook\n");
}

#[test]
fn a_failed_creation_returns_to_the_host_with_a_message() {
    let desk = Desk::with_host();
    let assert_fails = |line: &str, cause: &str| {
        let output = desk.host(&desk.home(), line);
        assert_has(&format!("{}{}", output.stdout, output.stderr), cause);
        assert_has(&output.stdout, "create: -1\nVMs: 0 0 0\n");
        assert_eq!(output.status, 1);
    };
    assert_fails("taken", TAKEN);
    assert_fails("plain -Xbad", "unrecognized option -Xbad");
    assert_fails("plain --add-modules=absent", "Module absent not found");
    desk.remove("home/.rvm-home/jdk");
    assert_fails("plain", "is gone");
    desk.remove("home/.rvm-home/rvm");
    assert_fails("plain", "Install rvm");
}

#[test]
fn jpype_runs_on_rvm() {
    if !support::has_debian_packages() {
        return;
    }
    let desk = Desk::with_home();
    desk.write("script.py", include_str!("script.py"));
    let python = || desk.with_java_home("/usr/bin/python3", "script.py");
    let expected = python().env("JAVA_HOME", support::java_home()).succeed().stdout;
    // Linux puts this Python's C heap on rvm's tables in about one run of 200.
    let actual = (0..5).map(|_| python().run()).find(|output| !output.stderr.contains(TAKEN)).unwrap();
    let results = expected.splitn(3, '\n').last().unwrap();
    assert_eq!((actual.status, actual.stdout), (0, desk.identity() + results), "{}", actual.stderr);
}
