//! The kinds of class that an image holds: generated ones, those of other loaders, and those far down a class path.

use std::fs;

use super::REUSED;
use crate::support::Run;
use crate::{Desk, assert_has};

impl Desk {
    fn some_image_has(&self, text: &str) -> bool {
        self.images().iter().any(|image| memchr::memmem::find(&fs::read(image).unwrap(), text.as_bytes()).is_some())
    }

    /// Compiles a plugin into `folder`. Its main class verifies only if `Part` is a `Base`.
    fn compile_plugin(&self, folder: &str, answer: u8) {
        self.write("src/Base.java", "package plug; public class Base { static int made; int get() { return -1; } }");
        let part = format!("int get() {{ return {answer}; }} String mark() {{ return \"????????\"; }}");
        self.write("src/Part.java", format!("package plug; public class Part extends Base {{ {part} }}"));
        let body = "Base base = new Part(); int sum = 0; for (int i = 0; i < 5000; i++) sum += twice(base); \
            return sum / 10000 + \" \" + ++Base.made + \" \" + new Part().mark();";
        let members =
            format!("static int twice(Base b) {{ return 2 * b.get(); }} public String toString() {{ {body} }}");
        self.write("src/In.java", format!("package plug; public class In extends Base {{ {members} }}"));
        self.tool("javac", &format!("-d {folder} src/Base.java src/Part.java src/In.java"));
    }

    /// Checks the output against `java`, and the loaders' requests against an uncached run. Returns the cache's summary.
    #[track_caller]
    fn run_plugins(&self, line: &str) -> String {
        let (cached, uncached) =
            (self.cached(&format!("--stats {line}")).succeed(), self.rvm(&format!("--no-cache {line}")).succeed());
        assert_eq!(cached.stdout, self.tool("java", line).stdout);
        let (stats, requests): (Vec<_>, Vec<_>) = cached.stderr.lines().partition(|line| line.starts_with("rvm: "));
        assert_eq!(requests, Vec::from_iter(uncached.stderr.lines()));
        stats.last().unwrap().to_string()
    }
}

// The counts of adopted classes include the two of `Plugins` itself.

#[test]
fn a_programs_own_loaders_adopt_classes_and_can_still_be_unloaded() {
    let desk = Desk::new();
    desk.compile_plugin("one", 1);
    desk.tool("jar", "cf one.jar -C one plug");
    let line = "-cp out Plugins one.jar";
    desk.warm(line);
    assert_has(&desk.run_plugins(&format!("-Dunload=true {line}")), "adopted 8 ");
    assert_has(&desk.run_plugins("-cp out Plugins one"), "adopted 8 ");
    assert!(!desk.some_image_has("one.jar"));
}

#[test]
fn a_loader_adopts_nothing_that_has_changed_and_verifies_against_todays_classes() {
    let desk = Desk::new();
    for (folder, answer) in [("plugin", 1), ("two", 2)] {
        desk.compile_plugin(folder, answer);
    }
    let line = "-cp out Plugins plugin";
    desk.warm(line);
    desk.overwrite_in_secret("plugin/plug/Part.class", "two/plug/Part.class");
    assert_has(&desk.run_plugins(line), "adopted 6 ");

    desk.write("src/Part.java", "package plug; public class Part { String mark() { return \"\"; } }");
    desk.tool("javac", "-d plugin src/Part.java");
    assert_has(&desk.run_plugins(line), "adopted 6 ");
    assert_has(&desk.cached(line).succeed().stdout, "VerifyError");

    desk.compile_plugin("plugin", 1);
    desk.write(
        "src/Base.java",
        "package plug; public class Base { static int made; long wide = 7; int get() { return 0; } }",
    );
    desk.tool("javac", "-d plugin src/Base.java");
    assert_has(&desk.run_plugins(line), "adopted 2 ");
}

#[test]
fn a_class_that_a_program_makes_is_not_kept_whatever_source_it_claims() {
    let desk = Desk::new();
    desk.compile_plugin("plugin", 1);
    let line = "-cp out Plugins plugin hush-now";
    assert_has(&desk.warm(line).stdout, "1 1 hush-now");
    assert!(desk.some_image_has("plug/Base") && !desk.some_image_has("hush-now"));
    desk.run_plugins(line);
}

#[test]
fn classes_from_a_fat_jar_or_with_no_source_are_kept_if_they_lie_in_a_file() {
    let desk = Desk::new();
    desk.compile_plugin("one", 1);
    desk.compile_plugin("two", 2);
    let fatten = |plugin: &str| {
        desk.pack("fat/lib/plugin.jar", "", plugin, "");
        desk.pack("fat.jar", "", "fat", "");
    };
    for source in ["jar:file:FAT!/lib/plugin.jar!/", "jar:nested:FAT/!lib/plugin.jar!/", "none"] {
        let line = format!("-cp out Nested fat.jar {source}");
        fatten("one");
        desk.cached("--clear-cache").succeed();
        desk.warm(&line);
        assert_has(&desk.cached_as_java(&line, &[]), "adopted 5 ");
        fatten("two");
        assert_has(&desk.cached_as_java(&line, &[]), "adopted 4 ");
        desk.await_builders();
    }
    desk.cached("--clear-cache").succeed();
    assert_has(&desk.warm("-cp out Nested fat.jar none hush-now").stdout, "hush-now");
    assert!(desk.some_image_has("plug/Base") && !desk.some_image_has("hush-now"));
}

#[test]
fn lambdas_are_linked_ahead_and_initialised_in_the_run() {
    let (desk, line) = (Desk::new(), "-cp out Lambdas");
    desk.warm(line);
    assert!(desk.some_image_has("Lambdas$$Lambda") && desk.some_image_has("Lambdas$Point$$equals"));
    assert_has(&desk.cached_as_java(&format!("{line} two more"), &[]), REUSED);
    assert_has(&desk.cached_as_java(&format!("-Drvm.invoke.shortcuts=false {line}"), &[]), "not used");
}

#[test]
fn the_boot_image_has_method_handles_ready_and_code_compiled() {
    let desk = Desk::new();
    desk.warm(super::PROBE);
    // Only initialising `LambdaForm.Kind` puts this name in the heap.
    assert!(desk.some_image_has("GUARD_WITH_CATCH"));
    let summary = desk.cached_as_java("-cp out Lambdas", &[]);
    assert_has(&summary, "reused the boot image");
    assert!(!summary.contains(" 0 compiled"), "{summary}");
    let tuned = "-Djava.lang.invoke.MethodHandle.COMPILE_THRESHOLD=-1 -cp out Lambdas";
    assert_has(&desk.cached_as_java(tuned, &[]), "reused nothing");
}

#[test]
fn a_module_path_is_read_afresh_and_its_classes_adopted() {
    let desk = Desk::new();
    let compile = |answer: u8, requires: &str| {
        desk.write("src/module-info.java", format!("module calc {{ requires java.sql; {requires} }}"));
        let main = format!(
            "System.out.println({answer} + \" \" + Main.class.getModule().getDescriptor().requires().size() \
            + java.sql.Types.class.getModule() + Main.class.getProtectionDomain().getCodeSource().getLocation());"
        );
        desk.write(
            "src/Main.java",
            format!("package calc; public class Main {{ public static void main(String[] a) {{ {main} }} }}"),
        );
        desk.tool("javac", "-d calc src/module-info.java src/Main.java");
        desk.tool("jar", "cf hidden-place.jar -C calc .");
    };
    let line = "-p hidden-place.jar -m calc/calc.Main";
    compile(1, "");
    desk.warm(line);
    assert_has(&desk.cached_as_java(line, &[]), "adopted 2 ");
    assert!(!desk.some_image_has("hidden-place"));
    compile(1, "requires java.prefs;");
    assert_has(&desk.cached_as_java(line, &[]), "adopted 2 ");
    compile(2, "");
    assert_has(&desk.cached_as_java(line, &[]), "adopted 1 ");
}

#[test]
fn a_class_far_down_the_class_path_has_the_jars_before_it_opened_and_searched() {
    let desk = Desk::with_asker();
    let main = "Asker.main(a); try (var open = java.nio.file.Files.list(java.nio.file.Path.of(\"/proc/self/fd\"))) { \
        for (var link : open.toList()) if (link.toFile().getCanonicalPath().contains(\"filler\")) System.err.println(link); }";
    desk.write(
        "Opener.java",
        format!("class Opener {{ public static void main(String[] a) throws Exception {{ {main} }} }}"),
    );
    desk.tool("javac", "-cp app:one -d app Opener.java");
    desk.write("version", "Implementation-Version: 7\n");
    desk.tool("jar", "cfm one.jar version -C one lib");
    desk.tool("jar", "cf filler.jar version");
    let fillers = Vec::from_iter((0..12).map(|index| format!("filler{index}.jar")));
    fillers.iter().for_each(|name| desk.write(name, desk.read("filler.jar")));

    let line = format!("-cp app:{}:one.jar:two Opener", fillers.join(":"));
    let (expected, cached) = (desk.tool("java", &line), desk.warm(&line));
    assert_eq!(cached.stdout, expected.stdout);
    assert_eq!([expected, cached].map(|output| output.stderr.matches("/fd/").count()), [12, 12]);
    desk.tool("jar", "uf filler3.jar -C two lib");
    assert_has(&desk.cached(&line).succeed().stdout, "2 null");
}

#[test]
fn a_jar_that_only_an_index_or_an_escaped_url_names_is_watched() {
    let desk = Desk::with_asker();
    desk.write(
        "index/META-INF/INDEX.LIST",
        "JarIndex-Version: 1.0\r\n\r\nindexed.jar\r\nAsker.class\r\n\r\nlib.jar\r\nlib\r\n",
    );
    desk.write("path", "Class-Path: caf%c3%a9.jar\n");
    desk.tool("jar", "cfM indexed.jar -C app . -C index .");
    desk.tool("jar", "cfm escaped.jar path -C app .");
    for (line, named) in [("-cp indexed.jar Asker", "lib.jar"), ("-cp escaped.jar Asker", "café.jar")] {
        // Later JDKs ignore an index.
        if named == "lib.jar" && crate::support::release() >= 21 {
            continue;
        }
        desk.tool("jar", &format!("cf {named} -C one lib"));
        assert!(desk.warm(line).stdout.starts_with("1 "));
        desk.tool("jar", &format!("cf {named} -C two lib"));
        assert_has(&desk.cached_as_java(line, &[]), "adopted 1 ");
    }
}

#[test]
fn classes_that_no_image_can_hold_do_not_have_it_rebuilt_for_ever() {
    let desk = Desk::new();
    let (methods, calls): (String, String) =
        (0..400).map(|n| (format!("static void m{n}() {{}}"), format!("m{n}();"))).unzip();
    desk.write("src/In.java", format!("package plug; public class In {{ {methods} public In() {{ {calls} }} }}"));
    desk.tool("javac", "-d plugin src/In.java");
    let line = "-Dunload=true -cp out Plugins plugin";
    desk.warm(line);
    let before = desk.image_identities();
    desk.warm(line);
    assert_eq!(desk.image_identities(), before);
}
