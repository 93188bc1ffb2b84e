//! The start-up cache: a cached run must be indistinguishable from an uncached one, whatever has happened meanwhile.

mod classes;
mod economy;
mod edits;
mod exactness;
mod faults;
mod histories;
mod sharing;

use std::fs::{self, File, Permissions};
use std::io::{Cursor, Write};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::support::{self, Output, Run};
use crate::{Desk, assert_has};

const REUSED: &str = "reused the program's image";
const PROBE: &str = "-cp out Surroundings";

/// A class whose `all` adds up `count` methods that each return `value`.
fn class_with_methods(name: &str, count: usize, value: u32) -> String {
    let methods: String = (0..count).map(|n| format!("static int m{n}() {{ return {value}; }}")).collect();
    let calls: String = (0..count).map(|n| format!("sum += m{n}();")).collect();
    format!("class {name} {{ {methods} static int all() {{ int sum = 0; {calls} return sum; }} }}")
}

impl Desk {
    fn cache(&self) -> PathBuf {
        self.folder.join("the cache")
    }

    pub fn cached(&self, line: &str) -> Command {
        let mut command = self.rvm(line);
        command.env("RVM_CACHE_DIR", self.cache());
        command
    }

    /// Runs the line until its image is there, which a builder makes in the background.
    pub fn warm(&self, line: &str) -> Output {
        let mut last = String::new();
        for _ in 0..600 {
            let output = self.cached(&format!("--stats {line}")).succeed();
            if output.stderr.contains(REUSED) {
                return output;
            }
            last = output.stderr;
            std::thread::sleep(Duration::from_millis(200));
        }
        panic!("no image was built for {line}:\n{last}");
    }

    fn files(&self, extension: &str) -> Vec<PathBuf> {
        let paths = fs::read_dir(self.cache()).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
    }

    fn images(&self) -> Vec<PathBuf> {
        self.files("rvm-image")
    }

    /// Tells the images apart from any that replace them, once the builders have finished.
    fn image_identities(&self) -> Vec<(PathBuf, u64)> {
        self.await_builders();
        let mut images =
            Vec::from_iter(self.images().into_iter().map(|path| (path.clone(), path.metadata().unwrap().ino())));
        images.sort();
        images
    }

    /// Makes the cache forget how many small programs have had images built.
    fn renew_allowance(&self) {
        for ledger in self.files("rvm-lock") {
            fs::write(ledger, "").unwrap();
        }
    }

    /// The processes that were ordered to fill this desk's cache.
    fn builders(&self) -> Vec<i32> {
        let folder = self.cache().into_os_string().into_encoded_bytes();
        let is_builder = |process: &Path| {
            let read = |name: &str| fs::read(process.join(name)).unwrap_or_default();
            read("cmdline").ends_with(b"--build-cache\0") && memchr::memmem::find(&read("fd/0"), &folder).is_some()
        };
        let processes = fs::read_dir("/proc").unwrap().flatten().filter(|process| is_builder(&process.path()));
        processes.filter_map(|process| process.file_name().to_str()?.parse().ok()).collect()
    }

    fn await_builders(&self) {
        while !self.builders().is_empty() {
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Checks a run against `java`, and returns what `--stats` then says of the cache.
    #[track_caller]
    fn cached_as_java(&self, line: &str, variables: &[(&str, &str)]) -> String {
        let expected = self.command(support::jdk_tool("java"), line).envs(variables.iter().copied()).run();
        let actual = self.cached(&format!("--stats {line}")).envs(variables.iter().copied()).run();
        let (stats, noise): (Vec<_>, Vec<_>) = actual.stderr.lines().partition(|line| line.starts_with("rvm: "));
        assert_eq!(
            (actual.status, actual.stdout, noise),
            (expected.status, expected.stdout, expected.stderr.lines().collect()),
            "{line}"
        );
        stats.into_iter().find(|line| line.contains("start-up cache")).unwrap().into()
    }

    /// Compiles `lib.Answer`, whose method returns `answer`, into `folder`.
    fn compile_answer(&self, folder: &str, answer: u8) {
        self.write(
            "Answer.java",
            format!("package lib; public class Answer {{ public static int get() {{ return {answer}; }} }}"),
        );
        self.tool("javac", &format!("-d {folder} Answer.java"));
    }

    fn with_asker() -> Desk {
        let desk = Desk::new();
        desk.compile_answer("one", 1);
        desk.compile_answer("two", 2);
        let main = "int sum = 0; for (int i = 0; i < 5000; i++) sum += lib.Answer.get(); \
            System.out.println(sum / 5000 + \" \" + lib.Answer.class.getPackage().getImplementationVersion() \
            + \" \" + lib.Answer.class.getProtectionDomain().getCodeSource().getLocation());";
        desk.write("Asker.java", format!("public class Asker {{ public static void main(String[] a) {{ {main} }} }}"));
        desk.tool("javac", "-cp one -d app Asker.java");
        desk
    }

    /// Has `lib.jar`, with 600 methods in 60 classes, and in `app` three programs. `One` and `Two` call all of those
    /// methods and then a class of 600 more, and `Few` calls one.
    fn with_library() -> Desk {
        let desk = Desk::new();
        let parts = Vec::from_iter((0..60).map(|part| class_with_methods(&format!("Part{part}"), 9, 1)));
        let calls: String = (0..60).map(|part| format!("Part{part}.all() + ")).collect();
        let library = format!("package lib; public class Lib {{ public static int all() {{ return {calls} 0; }} }}");
        desk.write("src/Lib.java", library + &parts.concat());
        let main = |name: &str, value: &str| {
            format!("class {name} {{ public static void main(String[] a) {{ System.out.print({value}); }} }}")
        };
        let whole = "lib.Lib.all() + Work.all()";
        desk.write("src/Mains.java", main("One", whole) + &main("Two", whole) + &main("Few", "lib.Lib.class"));
        desk.write("src/Work.java", class_with_methods("Work", 600, 1));
        desk.tool("javac", "-J-XX:TieredStopAtLevel=1 -d app src/Lib.java src/Mains.java src/Work.java");
        desk.pack("lib.jar", "", "app", "lib/");
        fs::create_dir(desk.folder.join("library")).unwrap();
        fs::rename(desk.folder.join("app/lib"), desk.folder.join("library/lib")).unwrap();
        desk
    }

    /// Makes a jar of the files in `folder` whose names start with `prefix`.
    fn pack(&self, jar: &str, manifest: &str, folder: &str, prefix: &str) {
        let (mut archive, folder) = (zip::ZipWriter::new(Cursor::new(Vec::new())), self.folder.join(folder));
        let mut add = |name: &str, contents: &[u8]| {
            archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            archive.write_all(contents).unwrap();
        };
        add("META-INF/MANIFEST.MF", format!("Manifest-Version: 1.0\n{manifest}").as_bytes());
        for file in support::files_under(&folder) {
            let name = file.strip_prefix(&folder).unwrap().to_str().unwrap();
            if name.starts_with(prefix) {
                add(name, &fs::read(&file).unwrap());
            }
        }
        self.write(jar, archive.finish().unwrap().get_ref());
    }

    /// Gives a file another's contents, keeping its inode, size and modification time.
    fn overwrite_in_secret(&self, name: &str, with: &str) {
        let file = File::options().write(true).open(self.folder.join(name)).unwrap();
        let (before, contents) = (file.metadata().unwrap(), self.read(with));
        assert_eq!(before.len(), contents.len() as u64);
        file.write_all_at(&contents, 0).unwrap();
        file.set_modified(before.modified().unwrap()).unwrap();
    }
}

#[test]
fn a_cached_run_sees_todays_surroundings() {
    let desk = Desk::new();
    desk.warm(&format!("-Dmine=old {PROBE} old"));
    let options =
        "-Dmine=new -Duser.name=ada -Duser.home=/h -Djava.io.tmpdir=/t -Xmx64m -XX:ActiveProcessorCount=7 -ea";
    assert_has(
        &desk.cached_as_java(&format!("{options} {PROBE} new é"), &[("GREETING", "hi"), ("TZ", "Asia/Tokyo")]),
        REUSED,
    );
    assert_has(&desk.cached_as_java(&format!("-Dfile.encoding=ISO-8859-15 -Duser.language=fr {PROBE}"), &[]), REUSED);
    assert_has(
        &desk.cached_as_java(&format!("-Djava.lang.Integer.IntegerCache.high=1000 {PROBE}"), &[]),
        "IntegerCache.high",
    );

    let opened = format!("--add-opens java.base/java.lang=ALL-UNNAMED {PROBE}");
    assert_has(&desk.cached_as_java(&opened, &[]), "reused nothing");
    desk.warm(&opened);
    assert_has(&desk.cached_as_java(&opened, &[]), REUSED);
}

#[test]
fn one_image_serves_any_working_directory_and_locale() {
    let (desk, elsewhere) = (Desk::new(), support::scratch_folder());
    fs::rename(desk.folder.join("out"), elsewhere.path().join("out")).unwrap();
    let line = format!("-cp {} Surroundings", elsewhere.path().join("out").display());
    desk.warm(&line);
    let run = |mut command: Command| command.current_dir(elsewhere.path()).env("LC_ALL", "C").succeed();
    let actual = run(desk.cached(&format!("--stats {line}")));
    assert_eq!(actual.stdout, run(desk.command(support::java(), &line)).stdout);
    assert_has(&actual.stderr, REUSED);
}

#[test]
fn a_cached_run_finds_a_terminal_that_earlier_runs_lacked() {
    let desk = Desk::new();
    assert_has(&desk.warm(PROBE).stdout, "true true false");
    let line = format!("'{}' --stats {PROBE}", support::rvm_path().display());
    let mut script = desk.command(support::isolated("script".into()), "-qec");
    let screen = script.args([&line, "/dev/null"]).env("RVM_CACHE_DIR", desk.cache()).succeed().stdout;
    assert_has(&screen, "true true true");
    assert_has(&screen, REUSED);
}

#[test]
fn seeds_and_salts_are_fresh() {
    let desk = Desk::new();
    desk.warm(&format!("{PROBE} seeds"));
    let runs: Vec<String> = (0..12).map(|_| desk.cached(&format!("{PROBE} seeds")).succeed().stdout).collect();
    for line in 0..2 {
        assert!(runs.iter().any(|run| run.lines().nth(line) != runs[0].lines().nth(line)), "{runs:?}");
    }
}

#[test]
fn a_warning_from_the_boot_is_printed_every_time() {
    let (desk, line) = (Desk::new(), format!("--add-opens absent/a=ALL-UNNAMED {PROBE}"));
    let is_known = |_| {
        std::thread::sleep(Duration::from_millis(200));
        desk.cached_as_java(&line, &[]).contains("cannot be built")
    };
    assert!((0..300).any(is_known));
}

#[test]
fn a_changed_or_shadowed_class_is_never_stale() {
    let desk = Desk::with_asker();
    fs::create_dir(desk.folder.join("first")).unwrap();
    let line = "-cp app:first:one Asker";
    assert!(desk.warm(line).stdout.starts_with("1 "));
    desk.cached_as_java("-cp app:two:one Asker", &[]);

    desk.write("first/lib/Answer.class", desk.read("two/lib/Answer.class"));
    assert_has(&desk.cached_as_java(line, &[]), "adopted 1 ");
    assert!(desk.warm(line).stdout.starts_with("2 "));
    desk.overwrite_in_secret("first/lib/Answer.class", "one/lib/Answer.class");
    assert!(desk.cached(line).succeed().stdout.starts_with("1 "));
}

#[test]
fn a_changed_jar_is_never_stale_even_if_only_a_manifest_names_it() {
    let desk = Desk::with_asker();
    desk.write("version", "Implementation-Version: 7\n");
    desk.write("path", "Main-Class: Asker\nClass-Path: later.jar one.jar\n");
    desk.tool("jar", "c0fm one.jar version -C one lib");
    desk.tool("jar", "c0fm two.jar version -C two lib");
    desk.tool("jar", "cfm app.jar path -C app .");
    let (line, original) = ("-jar app.jar", desk.read("one.jar"));
    assert!(desk.warm(line).stdout.starts_with("1 7 "));
    assert_has(&desk.cached_as_java(line, &[]), REUSED);

    desk.overwrite_in_secret("one.jar", "two.jar");
    assert_has(&desk.cached_as_java(line, &[]), "adopted 1 ");
    assert!(desk.warm(line).stdout.starts_with("2 7 "));
    desk.write("later.jar", original);
    assert!(desk.cached(line).succeed().stdout.starts_with("1 7 "));
}

#[test]
fn another_build_or_jdk_has_its_own_images() {
    let desk = Desk::new();
    desk.warm(PROBE);
    desk.command(support::isolated("cp".into()), "").arg(support::rvm_path()).arg("other-rvm").succeed();
    let mut other = desk.command(support::isolated(desk.folder.join("other-rvm")), &format!("--stats {PROBE}"));
    assert_has(&other.env("RVM_CACHE_DIR", desk.cache()).succeed().stderr, "reused nothing");

    desk.command(support::isolated("cp".into()), "-rs")
        .arg(support::java_home().canonicalize().unwrap())
        .arg("jdk")
        .run();
    assert_has(&desk.cached(&format!("--stats --java-home jdk {PROBE}")).succeed().stderr, "reused nothing");
}

#[test]
fn code_for_one_set_of_cpu_features_is_not_run_with_another() {
    let (desk, older) = (Desk::new(), format!("--no-cpu-extensions {PROBE}"));
    let expected = desk.warm(PROBE).stdout;
    let first = desk.cached(&format!("--stats {older}")).succeed();
    assert_has(&first.stderr, if rvm_jit::has_cpu_extensions() { "reused nothing" } else { REUSED });
    assert_eq!([first.stdout, desk.warm(&older).stdout], [expected.clone(), expected]);
}

#[test]
fn the_cache_is_private_and_holds_nothing_of_a_run() {
    let desk = Desk::new();
    let line = format!("-Dmine=secret-property {PROBE} secret-argument");
    desk.cached(&line).env("GREETING", "secret-variable").succeed();
    desk.warm(&line);
    for image in desk.images() {
        let bytes = fs::read(&image).unwrap();
        for secret in [&b"secret-"[..], b"my caf"] {
            assert!(memchr::memmem::find(&bytes, secret).is_none(), "{}", String::from_utf8_lossy(secret));
        }
        assert_eq!(image.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        fs::set_permissions(image, Permissions::from_mode(0o666)).unwrap();
    }
    assert_has(&desk.cached_as_java(PROBE, &[]), "reused nothing; the program's image cannot be read: another user");
    fs::set_permissions(desk.cache(), Permissions::from_mode(0o777)).unwrap();
    assert_has(&desk.cached_as_java(PROBE, &[]), "not used, as another user can write");
}

#[test]
fn options_that_show_warming_up_or_switch_it_off_leave_the_cache_alone() {
    let desk = Desk::new();
    desk.warm(PROBE);
    for option in ["--no-cache", "--no-jit", "--jit-threshold=1000", "--log=jit"] {
        assert_has(&desk.cached(&format!("--stats {option} {PROBE}")).succeed().stderr, "start-up cache: not used");
    }
}

#[test]
fn the_cache_is_listed_and_only_its_own_files_are_cleared() {
    let desk = Desk::new();
    assert_has(&desk.cached("--cache-info").succeed().stdout, "0 images");
    desk.warm(PROBE);
    desk.write("the cache/notes.txt", "mine");
    assert_has(&desk.cached("--cache-info").succeed().stdout, " classes, ");
    desk.cached("--clear-cache").succeed();
    assert_eq!((desk.images(), desk.read("the cache/notes.txt")), (Vec::new(), b"mine".into()));
}
