//! What the launchers of JDK 21 and 25 add, on each JDK that is installed.

use std::time::{Duration, Instant};

use regex_lite::Regex;

use crate::support::{Jdk, Output, Run};
use crate::{Desk, assert_has, assert_refused};

impl Desk {
    #[track_caller]
    fn as_java_of(&self, jdk: &Jdk, line: &str) -> Output {
        let expected = self.command(jdk.tool("java"), line).run();
        let actual = self.command(jdk.rvm(), line).run();
        assert_eq!(actual.stderr, expected.stderr, "stderr of {line} on JDK {}", jdk.release);
        assert_eq!(
            (actual.status, &actual.stdout),
            (expected.status, &expected.stdout),
            "{line} on JDK {}",
            jdk.release
        );
        actual
    }

    fn compile_on(&self, jdk: &Jdk, line: &str) {
        self.command(jdk.tool("javac"), line).succeed();
    }
}

fn jdks_since(release: u16) -> impl Iterator<Item = Jdk> {
    Jdk::all().into_iter().filter(move |jdk| jdk.release >= release)
}

#[test]
fn class_versions_end_at_the_jdks_own() {
    let desk = Desk::new();
    desk.write(
        "V.java",
        "class V { public static void main(String[] a) { System.out.print(Runtime.version().feature()); } }",
    );
    desk.tool("javac", "--release 17 V.java");
    for jdk in Jdk::all() {
        let run = |minor: u16, major: u16, options: &str| {
            let mut class = desk.read("V.class");
            class.splice(4..8, [minor, major].map(u16::to_be_bytes).concat());
            desk.write("V.class", class);
            desk.command(jdk.rvm(), &format!("{options} V")).run()
        };
        let latest = jdk.release + 44;
        assert_eq!(run(0, latest, "").stdout, jdk.release.to_string());
        assert_eq!(run(0xFFFF, latest, "--enable-preview").stdout, jdk.release.to_string());
        assert_has(&run(0, latest + 1, "").stderr, &format!("class file versions up to {latest}.0"));
        assert_has(&run(0xFFFF, latest, "").stderr, "'--enable-preview'");
        assert_has(&run(0xFFFF, latest - 1, "--enable-preview").stderr, "UnsupportedClassVersionError");
    }
}

#[test]
fn the_library_path_is_that_of_the_jdks_vendor() {
    let desk = Desk::new();
    desk.write(
        "P.java",
        r#"class P { public static void main(String[] a) { System.out.print(System.getProperty("java.library.path")); } }"#,
    );
    desk.tool("javac", "--release 17 P.java");
    for jdk in Jdk::all() {
        assert_has(&desk.as_java_of(&jdk, "P").stdout, "/usr/lib");
    }
}

#[test]
fn main_may_be_an_instance_method_or_take_no_arguments() {
    const MAINS: &str = r#"
        class Instance { void main(String[] a) { System.out.print(a[0]); } }
        class Bare { static void main() { System.out.print("bare"); } }
        interface Mixin { default void main() { System.out.print(getClass().getName()); } }
        class Mixed implements Mixin {}
        class Heir extends Instance { Heir() { System.out.print("made "); } }
        class Failing { Failing() { throw new IllegalStateException(); } void main() {} }
        class Closed { private Closed() {} void main() {} }
    "#;
    for jdk in jdks_since(21) {
        let desk = Desk::new();
        desk.write("Mains.java", MAINS);
        desk.compile_on(&jdk, "Mains.java");
        let outputs = ["Instance", "Bare", "Heir", "Failing", "Closed"]
            .map(|class| desk.as_java_of(&jdk, &format!("--enable-preview {class} x")).stdout);
        assert_eq!(outputs, ["x", "bare", "made x", "", ""]);
        desk.as_java_of(&jdk, "--enable-preview Mixed");
        assert_eq!(desk.as_java_of(&jdk, "Bare").status == 0, jdk.release >= 25);
    }
}

#[test]
fn a_compact_source_file_finds_the_files_beside_it() {
    for jdk in jdks_since(25) {
        let desk = Desk::new();
        desk.write("App.java", r#"void main() { IO.println(List.of(new util.Twice(4).value, System.getProperty("sun.java.command"), "" + System.getProperty("sun.java.launcher.mode"))); }"#);
        desk.write("util/Twice.java", "package util; public class Twice { public final int value; public Twice(int n) { value = 2 * n; super(); } }");
        assert_has(&desk.as_java_of(&jdk, "App.java").stdout, "[8, jdk.compiler/");
    }
}

#[test]
fn restricted_access_is_allowed_warned_of_or_denied() {
    const RESTRICTED: &str = r#"
        class Restricted {
            public static void main(String[] a) throws Exception {
                try {
                    System.loadLibrary("absent");
                } catch (IllegalCallerException | UnsatisfiedLinkError e) {
                    System.out.println(e.getClass());
                }
                var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
                field.setAccessible(true);
                System.out.println(((sun.misc.Unsafe) field.get(null)).allocateMemory(0));
            }
        }
    "#;
    for jdk in jdks_since(25) {
        let desk = Desk::new();
        desk.write("Restricted.java", RESTRICTED);
        desk.compile_on(&jdk, "Restricted.java");
        let run = |options: &str| desk.as_java_of(&jdk, &format!("{options} Restricted"));
        assert_has(&run("").stderr, "WARNING: A restricted method");
        assert_eq!(run("--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow").stderr, "");
        let denied = run("--illegal-native-access=deny --sun-misc-unsafe-memory-access=deny");
        assert_has(&denied.stdout, "IllegalCallerException");
        assert_has(&denied.stderr, "UnsupportedOperationException");
    }
}

#[test]
fn finalisation_can_be_switched_off() {
    const FINALIZED: &str = r#"
        class Finalized {
            static volatile boolean ran;
            protected void finalize() { ran = true; }
            public static void main(String[] a) {
                var dead = new java.lang.ref.PhantomReference<>(new Finalized(), null);
                while (!dead.refersTo(null)) System.gc();
                System.out.print(ran);
            }
        }
    "#;
    for jdk in jdks_since(21) {
        let desk = Desk::new();
        desk.write("Finalized.java", FINALIZED);
        desk.compile_on(&jdk, "Finalized.java");
        assert_eq!(desk.as_java_of(&jdk, "--finalization=enabled Finalized").stdout, "true");
        assert_eq!(desk.as_java_of(&jdk, "--finalization=disabled Finalized").stdout, "false");
    }
}

/// If one class of the list is not as pure as it is said to be, the builder leaves them all out, and says nothing.
#[test]
fn the_boot_image_has_the_classes_that_are_initialised_ahead() {
    for jdk in Jdk::all() {
        let desk = Desk::new();
        let run = |line: &str| desk.command(jdk.rvm(), line).env("RVM_CACHE_DIR", desk.folder.join("cache")).succeed();
        desk.write("Empty.java", "class Empty { public static void main(String[] a) {} }");
        desk.compile_on(&jdk, "Empty.java");
        run("Empty");
        let classes = Regex::new(r"(\d+) classes").unwrap();
        let deadline = Instant::now() + Duration::from_secs(120);
        let mut counts: Vec<u32> = Vec::new();
        while counts.len() < 2 && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(50));
            counts =
                classes.captures_iter(&run("--cache-info").stdout).map(|found| found[1].parse().unwrap()).collect();
        }
        assert!(counts[0].abs_diff(counts[1]) > 100, "the images hold {counts:?} classes on JDK {}", jdk.release);
    }
}

#[test]
fn an_option_needs_a_jdk_that_has_it() {
    let desk = Desk::new();
    for jdk in Jdk::all() {
        let options = [
            ("-XX:+AutoCreateSharedArchive", 21),
            ("--finalization=enabled", 21),
            ("-XX:+UseCompactObjectHeaders", 25),
            ("--illegal-native-access=warn", 25),
        ];
        for (option, since) in options {
            let mut rvm = desk.command(jdk.rvm(), &format!("{option} --version"));
            if jdk.release < since {
                assert_refused(&mut rvm, &format!("{option} needs JDK {since}"));
            } else {
                let java = desk.command(jdk.tool("java"), "--version").succeed();
                let ending = |output: &Output| output.stdout.lines().next()?.rsplit(' ').next().map(String::from);
                assert_eq!(ending(&rvm.succeed()), ending(&java));
            }
        }
    }
}
