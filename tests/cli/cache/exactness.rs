//! A cached run reads, checks and shows each class just when an uncached one would.

use std::fs;

use super::REUSED;
use crate::support::{self, Run};
use crate::{Desk, assert_has};

const PRINT_VERSION: &str = "System.out.println(Lib.version());";

impl Desk {
    /// Compiles `Lib`, whose `version` returns the name of the folder.
    fn compile_lib(&self, folder: &str) {
        self.write(
            "src/Lib.java",
            format!("public class Lib {{ public static String version() {{ return \"{folder}\"; }} }}"),
        );
        self.tool("javac", &format!("--release 8 -d {folder} src/Lib.java"));
    }

    /// Compiles `Main` into `app`, against `v1`, and gives `v2` another `Lib`.
    fn with_main(body: &str) -> Desk {
        let desk = Desk::new();
        desk.compile_lib("v1");
        desk.compile_lib("v2");
        let imports = "import java.nio.file.*; import java.lang.invoke.MethodHandles;";
        desk.write(
            "Main.java",
            format!(
                "{imports} public class Main {{ public static void main(String[] a) throws Exception {{ {body} }} }}"
            ),
        );
        desk.tool("javac", "-nowarn -cp v1 -d app Main.java");
        desk
    }

    /// Checks a run from the program's image against `java`.
    #[track_caller]
    fn reuses_image_as_java(&self, line: &str) {
        assert_has(&self.cached_as_java(line, &[]), REUSED);
    }
}

#[test]
fn a_class_path_that_user_dir_resolves_is_read_afresh() {
    let desk = Desk::with_main(PRINT_VERSION);
    desk.write("home/classes/Main.class", desk.read("app/Main.class"));
    desk.write("home/classes/Lib.class", desk.read("v1/Lib.class"));
    let run = |vm: &mut std::process::Command| {
        vm.arg(format!("-Duser.dir={}", desk.folder.join("home").display())).args(["-cp", "classes", "Main"]).run()
    };
    assert_eq!(run(&mut desk.cached("")).stdout, "v1\n");
    desk.await_builders();
    desk.write("home/classes/Lib.class", desk.read("v2/Lib.class"));
    let second = run(&mut desk.cached("--stats"));
    assert_eq!(second.stdout, "v2\n");
    assert_has(&second.stderr, REUSED);
}

#[test]
fn properties_choose_among_a_jars_releases() {
    let desk = Desk::with_main(PRINT_VERSION);
    desk.tool("jar", "--create --file app.jar -C app . -C v1 . --release 11 -C v2 .");
    assert_eq!(desk.warm("-cp app.jar Main").stdout, "v2\n");
    desk.reuses_image_as_java("-Djdk.util.jar.enableMultiRelease=false -cp app.jar Main");
    desk.reuses_image_as_java("-Djdk.util.jar.version=8 -cp app.jar Main");
}

#[test]
fn a_class_or_jar_that_is_replaced_during_the_run_is_read_as_java_reads_it() {
    let copy = "if (a.length > 0) Files.write(Path.of(a[1]), Files.readAllBytes(Path.of(a[0])));";
    let desk = Desk::with_main(&format!("{copy} {PRINT_VERSION}"));
    desk.write("app/Lib.class", desk.read("v1/Lib.class"));
    desk.warm("-cp app Main");
    assert_eq!(desk.cached("-cp app Main v2/Lib.class app/Lib.class").succeed().stdout, "v2\n");

    desk.tool("jar", "c0f two.jar -C app Main.class -C v2 Lib.class");
    desk.tool("jar", "c0f app.jar -C app Main.class -C v1 Lib.class");
    desk.warm("-cp app.jar Main");
    assert_eq!(desk.cached("-cp app.jar Main two.jar app.jar").succeed().stdout, "v2\n");
}

#[test]
fn jars_are_opened_when_java_opens_them() {
    let moved = "Files.move(Path.of(\"lib\"), Path.of(\"old\")); try { System.out.println(Lib.version()); } \
        catch (Error e) { System.out.println(e); } finally { Files.move(Path.of(\"old\"), Path.of(\"lib\")); }";
    let desk = Desk::with_main(&format!("if (a.length == 0) Lib.version(); {moved}"));
    fs::create_dir(desk.folder.join("lib")).unwrap();
    desk.tool("jar", "cf lib/main.jar -C app .");
    desk.tool("jar", "cf lib/lib.jar -C v1 .");
    for line in ["-cp lib/lib.jar:lib/main.jar Main", "-cp lib/main.jar:lib/lib.jar Main"] {
        desk.warm(line);
        desk.reuses_image_as_java(&format!("{line} late"));
    }
}

#[test]
fn a_program_may_define_its_own_version_of_a_cached_class() {
    let define = "if (a.length > 0) MethodHandles.lookup().defineClass(Files.readAllBytes(Path.of(a[0])));";
    let desk = Desk::with_main(&format!("{define} for (int i = 0; i < 2000; i++) Lib.version(); {PRINT_VERSION}"));
    desk.warm("-cp app:v1 Main");
    desk.reuses_image_as_java("-cp app:v1 Main v2/Lib.class");
    desk.reuses_image_as_java("-cp app:v1 Main");
}

#[test]
fn a_class_is_not_loaded_before_its_first_use() {
    let desk = Desk::with_main(
        "var find = ClassLoader.class.getDeclaredMethod(\"findLoadedClass\", String.class); find.setAccessible(true); \
        var bean = java.lang.management.ManagementFactory.getClassLoadingMXBean(); \
        System.out.println(find.invoke(Main.class.getClassLoader(), \"Lib\")); System.out.println(Package.getPackage(\"java.util.prefs\") == null); \
        long before = bean.getTotalLoadedClassCount(); Object text = \"\"; boolean is = text instanceof Lib; \
        long between = bean.getTotalLoadedClassCount(); new java.util.prefs.BackingStoreException(\"\"); \
        System.out.println(between > before && bean.getTotalLoadedClassCount() > between); \
        System.out.println(find.invoke(Main.class.getClassLoader(), \"Lib\")); System.out.println(Package.getPackage(\"java.util.prefs\") == null);",
    );
    let line = "--add-opens java.base/java.lang=ALL-UNNAMED -cp app:v1 Main";
    desk.warm(line);
    desk.reuses_image_as_java(line);
}

#[test]
fn a_cached_class_is_verified_against_todays_classes() {
    let desk = Desk::new();
    desk.write("Base.java", "public class Base { int number = 7; }");
    desk.write("Gen.java", "public class Gen extends Base { }");
    let user = "static class User { static int use() { return read(new Gen()); } static int read(Base b) { return b.number; } }";
    let main = "java.lang.invoke.MethodHandles.lookup().defineClass(java.nio.file.Files.readAllBytes(java.nio.file.Path.of(a[0]))); \
        try { System.out.println(User.use()); } catch (VerifyError e) { System.out.println(\"unverifiable\"); }";
    desk.write(
        "Main.java",
        format!("public class Main {{ {user} public static void main(String[] a) throws Exception {{ {main} }} }}"),
    );
    desk.tool("javac", "-d app Main.java Base.java Gen.java");
    fs::rename(desk.folder.join("app/Gen.class"), desk.folder.join("good.bin")).unwrap();
    desk.write("Gen.java", "public class Gen { String text = \"not a number\"; }");
    desk.tool("javac", "-d bad Gen.java");
    assert_eq!(desk.warm("-cp app Main good.bin").stdout, "7\n");
    assert_eq!(desk.cached("-cp app Main bad/Gen.class").succeed().stdout, "unverifiable\n");
}

/// JDK 21 needs an option before a program may install one, and JDK 25 has none.
fn allows_security_manager() -> bool {
    crate::support::release() < 21
}

#[test]
fn a_security_manager_is_asked_about_what_an_earlier_run_used() {
    if !allows_security_manager() {
        return;
    }
    let desk = Desk::with_main(
        "if (a.length > 0) { java.security.Security.setProperty(\"package.access\", \"java.util.zip.\"); System.setSecurityManager(new SecurityManager()); } \
        try { for (int i = 0; i < 2000; i++) new java.util.zip.CRC32(); System.out.println(\"made\"); } catch (SecurityException e) { System.out.println(e); }",
    );
    assert_eq!(desk.warm("-cp app Main").stdout, "made\n");
    let guarded = desk.cached("--stats -cp app Main guarded").succeed();
    assert_has(&guarded.stdout, "accessClassInPackage.java.util.zip");
    assert_has(&guarded.stderr, REUSED);
}

#[test]
fn a_missing_superclass_is_reported_with_the_loaders_frames() {
    let desk = Desk::new();
    desk.write("Main.java", "class Base { } class Sub extends Base { } public class Main { public static void main(String[] a) { new Sub(); } }");
    desk.tool("javac", "-d app Main.java");
    desk.warm("-cp app Main");
    fs::remove_file(desk.folder.join("app/Base.class")).unwrap();
    desk.reuses_image_as_java("-cp app Main");
}

#[test]
fn the_builder_keeps_no_descriptor_even_without_close_range() {
    let desk = Desk::with_main(
        "new java.io.FileOutputStream(\"held\"); new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress()); System.exit(0);",
    );
    let source = format!("{}/tests/cli/cache/old_kernel.c", support::ROOT);
    desk.command(support::isolated("cc".into()), "-o old-kernel").arg(source).succeed();
    let mut seen = Vec::new();
    // A builder may finish before it is looked at.
    while seen.is_empty() {
        desk.cached("--clear-cache").succeed();
        let mut old = desk.command(support::isolated(desk.folder.join("old-kernel")), "");
        old.arg(support::rvm_path()).args(["-cp", "app", "Main"]).env("RVM_CACHE_DIR", desk.cache()).succeed();
        for builder in desk.builders() {
            let descriptors = fs::read_dir(format!("/proc/{builder}/fd")).into_iter().flatten().flatten();
            seen.extend(descriptors.filter_map(|entry| entry.path().read_link().ok()));
        }
        desk.await_builders();
    }
    let is_programs =
        |path: &std::path::PathBuf| path.ends_with("held") || path.to_string_lossy().starts_with("socket:");
    assert!(!seen.iter().any(is_programs), "{seen:?}");
}

#[test]
fn identity_hashes_are_the_same_with_and_without_the_image() {
    let desk = Desk::with_main(
        "enum Day { MON, TUE, WED } record Key() { } Lib.version(); \
        System.out.println(java.util.List.of(Day.MON.hashCode(), new Object(), System.identityHashCode(new Key()), Lib.class.hashCode(), String.class.hashCode()));",
    );
    desk.tool("jar", "cf app.jar -C app . -C v1 .");
    let line = "-cp app.jar Main";
    assert_eq!(desk.warm(line).stdout, desk.rvm(&format!("--no-cache {line}")).succeed().stdout);
}

#[test]
fn a_security_manager_that_is_installed_late_checks_restricted_packages() {
    if !allows_security_manager() {
        return;
    }
    let desk = Desk::new();
    let source = r#"public class Late {
        static Object restricted(boolean wanted) { return wanted ? sun.misc.Unsafe.class : null; }
        public static void main(String[] args) throws Exception {
            Early.load();
            for (int i = 0; i < 100; i++) restricted(false);
            if (args.length > 0) System.setSecurityManager(new SecurityManager());
            try {
                System.out.println(restricted(true));
            } catch (SecurityException refusal) {
                System.out.println(refusal);
            }
        }
    }"#;
    desk.write("Late.java", source);
    // In another folder, since `java` does not check a protection domain that has had the class already.
    desk.write(
        "Early.java",
        r#"class Early { static void load() throws Exception { Class.forName("sun.misc.Unsafe"); } }"#,
    );
    desk.tool("javac", "-d early Early.java");
    desk.tool("javac", "-cp early -d app Late.java");
    desk.warm("-cp app:early Late");
    assert_has(&desk.cached("-cp app:early Late guarded").succeed().stdout, "access denied");
    desk.reuses_image_as_java("-cp app:early Late guarded");
}

#[test]
fn a_cached_lambda_fails_as_a_fresh_one_does() {
    let desk = Desk::new();
    let source = r#"public class Fragile {
        interface Task {
            int SIZE = Integer.parseInt(System.getProperty("size"));
            void run();
            default void other() {}
        }
        public static void main(String[] args) {
            for (int attempt = 0; attempt < 2; attempt++) {
                try {
                    Task task = () -> {};
                } catch (Error error) {
                    System.out.println(error);
                }
            }
        }
    }"#;
    desk.write("Fragile.java", source);
    desk.tool("javac", "-d app Fragile.java");
    desk.warm("-Dsize=1 -cp app Fragile");
    desk.reuses_image_as_java("-Dsize=none -cp app Fragile");
}

#[test]
fn stress_collects_during_the_boot_and_in_a_cached_run() {
    let desk = Desk::new();
    let line = "-cp out Surroundings";
    let expected = desk.warm(line).stdout;
    for (cache, summary) in [("", super::REUSED), ("--no-cache", "start-up cache: not used")] {
        let output = desk.cached(&format!("{cache} --gc-stress=50 --stats {line}")).succeed();
        assert_eq!(output.stdout, expected);
        assert!(output.stderr.contains(summary), "{}", output.stderr);
        assert!(!output.stderr.contains("collections: 0 young"), "{}", output.stderr);
    }
    // No `main` runs here, so every collection is during the boot.
    let boot = desk.rvm("--gc-stress=500 --stats --dry-run -cp out Surroundings").succeed().stderr;
    assert!(boot.contains(" young, ") && !boot.contains(" 0 full"), "{boot}");
}
