//! HotSpot's options that change what a program sees or prints.

use std::fs;
use std::os::unix::fs::symlink;

use regex_lite::Regex;

use crate::support::{self, ROOT, Run};
use crate::{Desk, assert_has, assert_refused};

const UNLOCK: &str = "-XX:+UnlockDiagnosticVMOptions -XX:+UnlockExperimentalVMOptions";

#[test]
fn flags_change_what_a_program_sees() {
    let desk = Desk::new();
    for flags in [
        "",
        "-XX:AutoBoxCacheMax=20000 -XX:+DisableExplicitGC -XX:MaxJavaStackTraceDepth=5000",
        "-XX:+DisableExplicitGC -XX:-DisableExplicitGC -XX:MaxJavaStackTraceDepth=0",
        "-XX:MaxJavaStackTraceDepth=3 -XX:-ShowCodeDetailsInExceptionMessages",
        "-XX:-StackTraceInThrowable",
        "-XX:+ShowHiddenFrames",
        "-XX:AutoBoxCacheMax=128 -Djava.lang.Integer.IntegerCache.high=2000",
        "-XX:SoftRefLRUPolicyMSPerMB=0",
        "-XX:SoftRefLRUPolicyMSPerMB=1000",
    ] {
        desk.as_java(&format!("{UNLOCK} {flags} -cp out Flagged box collects soft trace hidden null"));
    }
}

#[test]
fn shares_of_the_memory_size_the_heap() {
    let desk = Desk::new();
    for flags in [
        "-XX:MaxRAMFraction=2",
        "-XX:MaxRAMPercentage=25 -XX:MaxRAMFraction=1",
        "-XX:ErgoHeapSizeLimit=200m",
        "-XX:MinHeapSize=512m",
        "-XX:MinHeapSize=512m -Xms32m",
    ] {
        // Only rvm still takes the fractions on JDK 25.
        if flags.contains("Fraction") && support::release() >= 25 {
            continue;
        }
        let line = format!("-XX:MaxRAM=1g {flags} -cp out Probe heap");
        assert_eq!(desk.rvm(&line).succeed().stdout, desk.tool("java", &format!("-XX:+UseG1GC {line}")).stdout);
    }
}

#[test]
fn flags_that_contradict_each_other_are_refused() {
    let desk = Desk::new();
    for (flags, cause) in [
        ("-XX:+UseG1GC -XX:+UseSerialGC", "multiple garbage collectors"),
        ("-XX:+AggressiveHeap -XX:+UseG1GC", "multiple garbage collectors"),
        ("-Xmx64m -XX:MinHeapSize=512m", "larger than the maximum"),
        ("-Xms32m -XX:MinHeapSize=512m", "smaller than the minimum"),
    ] {
        let line = format!("{flags} -cp out Probe");
        assert_eq!(desk.command(support::jdk_tool("java"), &line).run().status, 1, "{flags}");
        assert_refused(&mut desk.rvm(&line), cause);
    }
    desk.as_java("-XX:+UseG1GC -XX:-UseG1GC -XX:+UseSerialGC -XX:+UseSerialGC -cp out Probe");
}

#[test]
fn too_large_a_heap_is_capped_with_one_line() {
    let output = Desk::new().rvm("-Xmx31g -cp out Probe heap").succeed();
    assert_eq!((output.stdout.trim(), output.stderr.lines().count()), ("28672", 1));
    assert_has(&output.stderr, "limited to 28 GB");
}

#[test]
fn every_flag_of_hotspot_is_honoured_or_tuning_or_named() {
    let desk = Desk::new();
    let list = fs::read_to_string(format!("{ROOT}/src/lifecycle/launcher/options/hotspot_flags.txt")).unwrap();
    let section = |name: &str| {
        let body = list.split_once(&format!("[{name}]")).unwrap().1.split('[').next().unwrap();
        let as_option = |entry: &str| match entry.split('/').next().unwrap() {
            flag if flag.contains('=') => format!("-XX:{flag}1"),
            flag if flag.starts_with(['+', '-']) => format!("-XX:{flag}"),
            flag => format!("-XX:+{flag}"),
        };
        let is_in_this_jdk = |entry: &&str| {
            let marks = entry.split_once('/').map_or("", |(_, marks)| marks);
            marks.trim_start_matches(char::is_alphabetic).parse().unwrap_or(0) <= support::release()
        };
        Vec::from_iter(body.split_whitespace().filter(is_in_this_jdk).map(as_option))
    };
    for flag in section("refused") {
        assert_refused(&mut desk.rvm(&format!("{flag} -version")), &format!("does not support {flag}"));
    }
    let collectors = Regex::new("Use(Parallel|Serial|Shenandoah|Z)GC").unwrap();
    let tuning = section("tuning").into_iter().filter(|flag| !collectors.is_match(flag));
    let output = desk.rvm("-cp out").args(section("reports")).args(tuning).arg("Probe").succeed();
    assert_eq!(output.stderr.lines().count(), section("reports").len());
    for flag in section("reports") {
        assert_has(&output.stderr, &format!("ignoring {flag}:"));
    }

    let names = Vec::from_iter(list.split(|c: char| !c.is_alphanumeric() && c != '_'));
    for row in desk.tool("java", &format!("{UNLOCK} -XX:+PrintFlagsFinal -version")).stdout.lines().skip(1) {
        let is_common = !row.contains("ARCH");
        assert!(!is_common || names.contains(&row.split_whitespace().nth(1).unwrap()), "unlisted: {row}");
    }
    desk.as_java("-XX:+ManagementServer -XX:-ManagementServer -XX:SelfDestructTimer=0 -XX:-CITime -cp out Probe");
}

#[test]
fn a_full_heap_runs_commands_once() {
    let desk = Desk::new();
    let run = |mut command: std::process::Command, ending: &str| {
        command.args([
            "-Xmx32m",
            "-XX:OnOutOfMemoryError=echo one %%; test -d /proc/%p",
            "-XX:OnOutOfMemoryError=echo two",
        ]);
        let output = desk.command(command, &format!("{ending} -cp out Flagged fill fill")).run();
        (output.status, Regex::new(r"/proc/\d+").unwrap().replace_all(&output.stdout, "/proc/N").into_owned())
    };
    for ending in ["", "-XX:+ExitOnOutOfMemoryError", "-XX:+ExitOnOutOfMemoryError -XX:+DisplayVMOutputToStderr"] {
        assert_eq!(run(support::rvm(), ending), run(support::jdk_tool("java"), ending));
    }
}

#[test]
fn a_full_heap_can_crash_the_vm() {
    let desk = Desk::new();
    let line = "-Xmx32m -XX:+CrashOnOutOfMemoryError -XX:OnError=>crashed -cp out Flagged fill";
    let output = desk.rvm(line).run();
    assert_eq!(output.status, -libc::SIGABRT);
    assert!(output.stdout.starts_with("Aborting due to java.lang.OutOfMemoryError: Java heap space\n"));
    assert!(desk.folder.join("crashed").exists());
    assert_eq!(desk.rvm(&format!("-XX:-CreateCoredumpOnCrash {line}")).run().status, 1);
}

#[test]
fn only_the_first_full_heap_is_dumped() {
    let desk = Desk::new();
    let line = "-Xmx32m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dump -cp out Flagged";
    assert_eq!(desk.rvm(line).succeed().stderr, "");
    let output = desk.rvm(&format!("{line} fill fill")).succeed();
    assert_eq!(output.stdout.matches("Dumping heap to dump ...\nHeap dump file created").count(), 1);
    assert!(output.stdout.ends_with("caught\ncaught\n") && desk.read("dump").starts_with(b"JAVA PROFILE"));
}

#[test]
fn flags_are_listed_in_hotspots_layout() {
    let desk = Desk::new();
    let line = "-Xmx64m -XX:MaxRAMPercentage=10 -XX:+DisableExplicitGC -XX:+PrintFlagsFinal -version";
    let (ours, theirs) = (desk.rvm(line).succeed().stdout, desk.tool("java", line).stdout);
    for name in ["[Global", " MaxHeapSize ", " MaxRAMPercentage ", " DisableExplicitGC ", " MaxJavaStackTraceDepth "] {
        let row = |text: &str| text.lines().find(|row| row.contains(name)).unwrap().to_owned();
        // JDK 25 has narrowed the types of some flags.
        assert_eq!(row(&ours).replace("intx", " int"), row(&theirs).replace("intx", " int"));
    }
    assert_has(&desk.rvm("-Xmx64m -XX:+PrintCommandLineFlags -version").succeed().stdout, " -XX:MaxHeapSize=67108864 ");
    desk.as_java("-XX:+PrintVMOptions -XX:NewRatio=3 -cp out Probe");
}

#[test]
fn libraries_can_ask_about_the_vm() {
    let flags = "UseCompressedOops ObjectAlignmentInBytes MaxHeapSize MaxDirectMemorySize MaxRAMPercentage Unheard";
    Desk::new().as_java(&format!("-Xmx64m -XX:MaxDirectMemorySize=1m -cp out Flagged version {flags}"));
}

#[test]
fn java_accepts_the_input_arguments() {
    let desk = Desk::new();
    let options = "--no-jit --stats --no-cache --log=gc --jit-threshold 5 --report r.html -Xint -verbose:jni -Da=b \
                   -XX:+ShowHiddenFrames -XX:G1NewSizePercent=10 -XX:UseSVE=0 -XX:UseAVX=0";
    let arguments = desk.rvm(&format!("{options} -cp out Flagged arguments")).succeed().stdout;
    assert_has(&arguments, "-Xint -verbose:jni -Da=b");
    desk.tool("java", &format!("{arguments} -version"));
}

#[test]
fn collections_are_logged_to_streams_and_files() {
    let desk = Desk::new();
    let pause = r"GC\(\d+\) Pause Full \(System.gc\(\)\) \d+M->\d+M\(\d+M\) \d+\.\d{3}ms$";
    let check = |text: &str, prefix: &str| {
        assert!(Regex::new(&format!("(?m)^{prefix}{pause}")).unwrap().is_match(text), "{text}");
    };
    let run = |options: &str| desk.rvm(&format!("{options} -cp out Flagged collects")).succeed();
    let file = |name: &str| String::from_utf8(desk.read(name)).unwrap();
    let usual = r"\[\d+\.\d{3}s\]\[info\]\[gc\] ";
    for options in ["-Xlog:gc", "-Xlog:gc*=debug", "-Xlog", "-verbose:gc", "-XX:+PrintGCDetails", "-Xloggc:/dev/stdout"]
    {
        check(&run(options).stdout, usual);
    }
    check(&run("-Xlog:gc:stderr:none").stderr, "");
    for options in ["-Xlog:gc -Xlog:disable", "-Xlog:gc+heap", "-Xlog:gc*,gc=off", "-Xloggc:a.log -XX:+PrintGC"] {
        assert_eq!(run(options).stdout, "true\n");
    }
    check(&file("a.log"), usual);
    run("-Xlog:gc*,gc+age=trace,safepoint:file=\"b:c.log\":tags,pid,utctime:filecount=32,filesize=64m");
    check(&file("b:c.log"), r"\[\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}\+0000\]\[\d+\]\[gc\] ");
    assert_has(&run("-Xlog:class+load").stdout, "[info][class,load] Flagged source: file:");
    assert!(!run("-Xlog:gc* --stats").stderr.contains("not used"));
}

#[test]
fn log_files_rotate_around_other_files() {
    let desk = Desk::new();
    desk.tool("java", "-Xlog:gc:gc.log -version");
    desk.write("gc.log.0", "notes");
    desk.rvm("-Xlog:gc:gc.log::filecount=3,filesize=200 -cp out Flagged churn").succeed();
    assert_eq!(desk.read("gc.log.0"), b"notes");
    for name in ["gc.log", "gc.log.1", "gc.log.2"] {
        assert!((1..400).contains(&desk.read(name).len()), "{name}");
    }
    assert!(!desk.folder.join("gc.log.3").exists());
}

#[test]
fn an_output_replaces_only_a_file_of_its_own_kind() {
    let desk = Desk::new();
    let others =
        [("Prog.java", "class Prog {}"), ("a.html", "<!doctype html>\n<p>"), ("a.json", "{}"), ("a.ini", "[gc]\n")];
    let options = ["--report=", "--profile=", "--compare-runs=1 --compare-json=", "-Xloggc:", "-Xlog:gc:file="];
    for (number, option) in options.into_iter().enumerate() {
        for (name, text) in others {
            desk.write(name, text);
            assert_refused(&mut desk.rvm(&format!("{option}{name} out/Probe.class")), "it exists and is not");
            assert_eq!(desk.read(name), text.as_bytes());
        }
        for _ in 0..2 {
            desk.rvm(&format!("{option}own{number} out/Probe.class")).succeed();
        }
    }
    assert_refused(&mut desk.rvm("--report Prog.java 10"), "cannot write Prog.java");
    assert_refused(&mut desk.rvm("--compare --report Prog.java 10"), "cannot write Prog.java");
    assert_refused(&mut desk.rvm("--profile=own0 out/Probe.class"), "is not a profile");
}

#[test]
fn the_launcher_answers_without_running() {
    let desk = Desk::new();
    desk.write("broken/text.jar", "not a zip");
    for line in [
        "--list-modules",
        "--list-modules --limit-modules java.sql -cp out Probe exit",
        "--describe-module=java.se",
        "-d unheard",
        "--validate-modules",
        "--dry-run -cp out Probe exit",
        "--dry-run Missing",
        "-XshowSettings:locale -cp out Probe exit",
    ] {
        // The JDK lists a module's dependences in no fixed order.
        let sorted = |output: support::Output| {
            let mut lines = Vec::from_iter(output.stdout.lines().map(String::from));
            lines.sort();
            (output.status, lines, output.stderr)
        };
        let java = desk.command(support::jdk_tool("java"), line).run();
        assert_eq!(sorted(desk.rvm(line).run()), sorted(java), "{line}");
    }
    let output = desk.rvm("-p broken --validate-modules").run();
    assert_eq!(output.status, 1);
    assert_has(&output.stdout, "text.jar");

    let settings = desk.rvm("-Xmx64m -XshowSettings -version").succeed().stderr;
    assert_has(&settings, "Max. Heap Size: 64.00M");
    assert_has(&settings, "java.home = ");
    assert!(settings.ends_with(&desk.rvm("-version").succeed().stderr));
}

#[test]
fn the_boot_loaders_modules_can_be_patched() {
    let desk = Desk::new();
    let patch = |module: &str, package: &str, class: &str| {
        let members = "public static String text() { return \"patched\"; }";
        let source = format!("{module}/{}/{class}.java", package.replace('.', "/"));
        desk.write(&source, format!("package {package}; public class {class} {{ {members} }}"));
        desk.tool("javac", &format!("--patch-module {module}={module} -d patches/{module} {source}"));
    };
    patch("java.logging", "java.util.logging", "ErrorManager");
    // This one is loaded before the module system starts.
    desk.write(
        "java.base/java/lang/Void.java",
        "package java.lang; public final class Void { \
        public static final Class<Void> TYPE = (Class<Void>) (Class<?>) Class.getPrimitiveClass(\"void\"); \
        public static String text() { return \"patched\"; } }",
    );
    patch("java.base", "java.added", "Added");
    desk.tool("javac", "-nowarn --patch-module java.base=java.base -d patches/java.base java.base/java/lang/Void.java");
    desk.tool("jar", "cf base.jar -C patches/java.base .");
    desk.write(
        "Main.java",
        "class Main { public static void main(String[] names) { for (String name : names) try { \
        System.out.println(Class.forName(name).getMethod(\"text\").invoke(null)); \
        } catch (Exception e) { System.out.println(e.getClass()); } } }",
    );
    desk.tool("javac", "Main.java");
    let program = "--add-exports java.base/java.added=ALL-UNNAMED Main java.util.logging.ErrorManager java.lang.Void java.added.Added";
    for base in ["patches/java.base", "missing:base.jar"] {
        let patches = format!("--patch-module java.logging=patches/java.logging --patch-module java.base={base}");
        assert_eq!(desk.as_java(&format!("{patches} {program}")).stdout, "patched\n".repeat(3));
        assert_has(&desk.rvm(&format!("--stats {patches} {program}")).succeed().stderr, "not used");
    }
}

#[test]
fn a_jdk_needs_no_release_file() {
    let desk = Desk::new();
    fs::create_dir(desk.folder.join("jdk")).unwrap();
    for part in ["lib", "conf"] {
        symlink(support::java_home().join(part), desk.folder.join("jdk").join(part)).unwrap();
    }
    assert_eq!(
        desk.rvm("--java-home jdk -cp out Probe java.specification.version").succeed().stdout,
        format!("{}\n", support::release())
    );
    assert_eq!(desk.rvm("--java-home jdk -version").succeed().stderr, desk.rvm("-version").succeed().stderr);

    desk.write("jdk22/lib/server/libjvm.so", "\0OpenJDK 64-Bit Server VM for linux-amd64 JRE (22.0.2+9), built\0");
    assert_refused(&mut desk.rvm("--java-home jdk22 -cp out Probe"), "leads to JDK 22.0.2");
}

#[test]
fn classes_can_be_kept_loaded() {
    let desk = Desk::new();
    for (option, unloads) in [("", "true\n"), ("-Xnoclassgc", "false\n"), ("-XX:-ClassUnloading", "false\n")] {
        assert_eq!(desk.as_java(&format!("{option} -cp out Flagged unloads")).stdout, unloads);
    }
}

#[test]
fn signals_can_be_left_alone() {
    let output = Desk::new().rvm("-Xrs -cp out Signalled TERM").run();
    assert_eq!((output.status, output.stdout.as_str()), (-libc::SIGTERM, ""));
}

#[test]
fn a_fault_runs_commands() {
    let desk = Desk::new();
    let output = desk.rvm("-XX:OnError=>crashed -cp out -Djava.library.path=out Signalled fault").run();
    assert_eq!(output.status, -libc::SIGABRT);
    assert!(desk.folder.join("crashed").exists());
}
