//! Each mistake gets one message that names its cause.

use crate::support::Run;
use crate::{Desk, assert_has, assert_refused};

#[test]
fn files_that_are_not_runnable_classes() {
    let desk = Desk::new();
    let class = desk.read("out/com/acme/Echo.class");
    desk.write("Text.class", "class Text {}");
    desk.write("Empty.class", "");
    desk.write("Short.class", &class[..class.len() / 2]);
    desk.write("Echo.class", &class);
    desk.write("out/Renamed.class", desk.read("out/Probe.class"));
    desk.write("a:b/Probe.class", desk.read("out/Probe.class"));
    desk.write("Folder.class/inside", "");
    desk.write("text.jar", "not a zip");
    for (line, cause) in [
        ("Missing.class", "cannot read Missing.class: No such file"),
        ("Folder.class", "Is a directory"),
        ("Text.class", "Text.class is not a class file"),
        ("Empty.class", "Empty.class is not a class file"),
        ("Short.class", "cannot load Short.class: Truncated class file"),
        ("Echo.class", "holds the class com.acme.Echo, so its path must end in com/acme/Echo.class"),
        ("out/Renamed.class", "must end in Probe.class"),
        ("a:b/Probe.class", "has a colon"),
        ("out/NoMain.class", "Main method not found in class NoMain"),
        ("Missing", "Could not find or load main class Missing"),
        ("-jar missing.jar", "cannot read missing.jar"),
        ("-jar text.jar", "text.jar"),
        ("text.jar", "run it with `rvm -jar text.jar`"),
    ] {
        assert_refused(&mut desk.rvm(line), cause);
    }
}

#[test]
fn a_class_newer_than_the_jdk() {
    let desk = Desk::new();
    let mut class = desk.read("out/Probe.class");
    class[7] = 99;
    desk.write("out/Probe.class", class);
    assert_refused(&mut desk.rvm("out/Probe.class"), "class file version 99.0");
    desk.as_java("-cp out Probe");
}

#[test]
fn bad_options() {
    let desk = Desk::new();
    desk.write("wide", "-\0e\0a\0");
    desk.write("loop", "-XX:VMOptionsFile=loop");
    for (line, cause) in [
        ("--frobnicate", "unrecognized option --frobnicate; `rvm --help`"),
        ("--jit-treshold=5", "did you mean --jit-threshold?"),
        ("-XX:+UseG1Gc", "did you mean -XX:+UseG1GC?"),
        ("-XX:TieredStopAtLevel", "did you mean -XX:TieredStopAtLevel=?"),
        ("-XX:+", "unrecognized option -XX:+"),
        ("--stats=1", "unrecognized option --stats=1"),
        ("--jit-threshold=0", "expected a number from 1"),
        ("--gc-stress=often", "not 'often'"),
        ("--log=jit,heap", "expected one of jit, inline, ic, gc, class, not 'heap'"),
        ("-Xmx1q", "expected a size"),
        ("-Xmx99999999999t", "expected a size"),
        ("-XX:NewRatio=many", "expected a number, not 'many'"),
        ("-Xlog:cg", "no log tag 'cg'"),
        ("-Xlog:gc::clock", "no log decorator 'clock'"),
        ("-Xloggc:missing/gc.log", "cannot write missing/gc.log"),
        ("--patch-module=java.base", "expected MODULE=PATH"),
        ("--patch-module=java.base=a --patch-module=java.base=b", "more than once"),
        ("-Xverify:all -Xbootclasspath/a:out", "cannot verify the boot loader's classes"),
        ("-Xmx512", "a heap of 512 bytes is too small"),
        ("-Xms2g -Xmx1g", "larger than the maximum"),
        ("-Xss1k", "stack size"),
        ("-XX:MaxRAMPercentage=NaN", "from 0 to 100"),
        ("-javaagent:a.jar", "cannot read the manifest of the agent a.jar"),
        ("-XX:StartFlightRecording", "does not support -XX:StartFlightRecording"),
        ("-jar --source 17", "only one of"),
        ("--compare --no-jit", "--compare needs the JIT"),
        ("--compare-json=missing/x.json", "cannot write missing/x.json"),
        ("@missing", "cannot read the argument file missing"),
        ("@wide", "save it as UTF-8"),
        ("@/dev/zero", "larger than 64 MB"),
        ("-XX:VMOptionsFile=loop", "cannot name another"),
    ] {
        assert_refused(&mut desk.rvm(&format!("{line} -cp out Probe")), cause);
    }
    assert_refused(&mut desk.rvm("-cp"), "-cp needs a value");
    assert_refused(&mut desk.rvm("-jar"), "-jar needs a jar file");
}

#[test]
fn bad_option_variables() {
    let desk = Desk::new();
    for (value, cause) in
        [("Probe", "only the command line"), ("--compare", "only the command line"), ("-Da='b", "unmatched quote")]
    {
        assert_refused(desk.rvm("-cp out Probe").env("JDK_JAVA_OPTIONS", value), cause);
    }
}

#[test]
fn no_program_prints_the_usage() {
    let output = Desk::new().rvm("-ea").run();
    assert_eq!(output.status, 1);
    assert_has(&output.stderr, "rvm [options] path/to/Main.class");
}

#[test]
fn a_missing_or_different_jdk() {
    let desk = Desk::new();
    desk.write("jdk22/release", "JAVA_VERSION=\"22.0.2\"\n");
    desk.write("jdk22/bin/java", "");
    let rvm = || desk.rvm("out/Probe.class");
    assert_refused(rvm().env_remove("JAVA_HOME").env("PATH", "out"), "found no JDK");
    assert_refused(rvm().env("JAVA_HOME", "out"), "JAVA_HOME names out, which is not a JDK");
    assert_refused(rvm().env("JAVA_HOME", "jdk22"), "JAVA_HOME leads to JDK 22.0.2");
    assert_refused(rvm().env_remove("JAVA_HOME").env("PATH", "jdk22/bin"), "the `java` on PATH leads to JDK 22.0.2");
    assert_refused(&mut desk.rvm("--java-home=jdk22 out/Probe.class"), "rvm needs JDK 17, 21 or 25");
}
