//! Every way of naming a program.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{self, Run};
use crate::{Desk, assert_has};

const SCRIPT: &str = "class Script { public static void main(String[] a) { System.out.println(a[0] + a.length); } }";

#[test]
fn a_class_file_runs_from_any_folder() {
    let desk = Desk::new();
    symlink("out/com/acme/Echo.class", desk.folder.join("Link.class")).unwrap();
    let absolute = desk.folder.join("out/com/acme/Echo.class");
    let places = [
        (".", "out/com/acme/Echo.class"),
        ("out", "com/acme/Echo.class"),
        ("out/com/acme", "Echo.class"),
        ("out/com", "../com/./acme/Echo.class"),
        (".", "Link.class"),
        ("/", absolute.to_str().unwrap()),
    ];
    for (folder, file) in places {
        let output = desk.rvm("--jit-threshold=1000").args([file, "a"]).current_dir(desk.folder.join(folder)).succeed();
        assert_eq!(output.stdout, "[a]\n");
    }
}

#[test]
fn a_class_file_comes_ahead_of_the_class_path() {
    assert_eq!(Desk::new().rvm("-cp lib out/Probe.class java.class.path").succeed().stdout, "out:lib\n");
}

#[test]
fn arguments_reach_the_program_untouched() {
    let output =
        Desk::new().rvm("-cp out com.acme.Echo").args(["two words", "", "é世😀", "--help", "@x", "*"]).succeed();
    assert_eq!(output.stdout, "[two words][][é世😀][--help][@x][*]\n");
}

#[test]
fn the_class_path_comes_from_an_option_or_the_environment() {
    let desk = Desk::new();
    for option in ["-cp out", "-classpath out", "--class-path out", "--class-path=out", "-Djava.class.path=out"] {
        desk.as_java(&format!("{option} Probe java.class.path sun.java.command sun.java.launcher"));
    }
    assert_eq!(desk.as_java_with("Probe java.class.path", &[("CLASSPATH", "out:x")]).stdout, "out:x\n");
    assert_eq!(desk.rvm("Probe java.class.path").current_dir(desk.folder.join("out")).succeed().stdout, ".\n");
}

#[test]
fn a_wildcard_stands_for_the_jars_in_a_folder() {
    let desk = Desk::new();
    desk.write("lib/notes.txt", "");
    desk.tool("jar", "cf lib/b.jar -C out Probe.class");
    desk.tool("jar", "cf lib/a.JAR -C out com");
    assert_eq!(desk.rvm("-cp lib/*:none/* Probe java.class.path").succeed().stdout, "lib/a.JAR:lib/b.jar:none/*\n");
}

#[test]
fn a_jar_brings_its_class_path_and_opens() {
    let desk = Desk::new();
    desk.write("manifest", "Main-Class: Probe\nClass-Path: echo.jar\nAdd-Opens: java.base/java.lang\n");
    desk.tool("jar", "cfm app.jar manifest -C out Probe.class");
    desk.tool("jar", "cf echo.jar -C out com");
    let output = desk.as_java("-cp ignored -jar -Dk=v app.jar opened loader k java.class.path");
    assert_eq!(output.stdout, "true\nother\nv\napp.jar\n");
}

#[test]
fn a_multi_release_jar_serves_its_newest_class() {
    let desk = Desk::new();
    for version in ["base", "17"] {
        let source =
            format!("class V {{ public static void main(String[] a) {{ System.out.print(\"{version}\"); }} }}");
        desk.write("V.java", source);
        desk.tool("javac", &format!("--release 17 -d {version} V.java"));
    }
    desk.tool("jar", "--create --file v.jar --main-class V -C base . --release 17 -C 17 .");
    assert_eq!(desk.as_java("-jar v.jar").stdout, "17");
}

#[test]
fn a_module_runs_from_the_module_path_or_the_jdk() {
    let desk = Desk::new();
    desk.write("module-info.java", "module app {}");
    desk.write("mods/app/com/acme/Echo.class", desk.read("out/com/acme/Echo.class"));
    desk.tool("javac", "-d mods/app module-info.java");
    desk.tool("jar", "--create --file app.jar --main-class com.acme.Echo -C mods/app .");
    for line in ["-p mods -m app/com.acme.Echo -x", "--module-path=app.jar --module=app -x"] {
        assert_eq!(desk.as_java(line).stdout, "[-x]\n");
    }
    assert_has(&desk.as_java("-m jdk.jartool/sun.tools.jar.Main tf app.jar").stdout, "Echo.class");
    assert_eq!(desk.as_java("-m absent").status, 1);
}

#[test]
fn a_source_file_is_compiled_and_run() {
    let desk = Desk::new();
    desk.write("Script.java", SCRIPT);
    assert_eq!(desk.as_java("Script.java a b").stdout, "a2\n");
    desk.write("Broken.java", "class Broken { int }");
    assert_has(&desk.as_java("Broken.java").stderr, "compilation failed");
}

#[test]
fn a_script_names_rvm_on_its_first_line() {
    let desk = Desk::new();
    symlink(support::rvm_path(), desk.folder.join("rvm")).unwrap();
    desk.write("source", format!("#!./rvm --source {} --enable-preview\n{SCRIPT}", support::release()));
    // A file that this process wrote could still be open in another test's child, and so refuse to be executed.
    desk.command(support::isolated("cp".into()), "source script").succeed();
    fs::set_permissions(desk.folder.join("script"), Permissions::from_mode(0o755)).unwrap();
    let mut script = desk.command(support::isolated(desk.folder.join("script")), "a");
    assert_eq!(script.env("RVM_CACHE_DIR", desk.folder.join("cache")).succeed().stdout, "a1\n");
}

#[test]
fn an_argument_file_may_hold_the_whole_command() {
    let desk = Desk::new();
    let text = "# options\r\n-cp out\r\ncom.acme.Echo \"é b\" 'c\\\r\n    d' @literal\r\n";
    desk.write("plain", text);
    desk.write("marked", format!("\u{feff}{text}"));
    assert_eq!(desk.as_java("@plain e @plain").stdout, "[é b][cd][@literal][e][@plain]\n");
    assert_eq!(desk.rvm("@marked").succeed().stdout, "[é b][cd][@literal]\n");
}

#[test]
fn exit_statuses_and_uncaught_traces_are_those_of_java() {
    let desk = Desk::new();
    assert_eq!(desk.as_java("-cp out Probe exit").status, 7);
    assert_has(&desk.as_java("-cp out Probe throw").stderr, "Caused by: java.lang.ArithmeticException: the cause");
}
