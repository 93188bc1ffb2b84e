//! Homes: making one, and what becomes of it when its surroundings change.

mod builds;
mod invocation;
mod tools;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{self, Run};
use crate::{Desk, assert_has, assert_refused};

const RVM_NAME: &str = "rvm 64-Bit VM";
const PROBE: &str = "-cp out Probe java.vm.name java.home";

impl Desk {
    fn with_home() -> Desk {
        let desk = Desk::new();
        desk.rvm("--create-home home").succeed();
        desk
    }

    fn home(&self) -> PathBuf {
        self.folder.join("home").canonicalize().unwrap()
    }

    /// A program whose `JAVA_HOME` is the home. Each home has its own images, which no later test could use, so the
    /// cache is put out of reach.
    fn with_java_home(&self, program: impl Into<PathBuf>, line: &str) -> Command {
        let mut command = self.command(support::isolated(program.into()), line);
        command.env("JAVA_HOME", self.folder.join("home")).env("RVM_CACHE_DIR", "/dev/null");
        command
    }

    fn in_home(&self, tool: &str, line: &str) -> Command {
        self.with_java_home(self.folder.join("home/bin").join(tool), line)
    }

    /// What [`PROBE`] prints in the home.
    fn identity(&self) -> String {
        format!("{RVM_NAME}\n{}\n", self.home().display())
    }

    /// A JDK that a test may change, made of links to the real one's files.
    fn link_jdk(&self, name: &str) {
        let jdk = support::java_home().canonicalize().unwrap();
        self.command(Command::new("cp"), "-rs").arg(jdk).arg(name).succeed();
    }

    fn install_rvm(&self, path: &str) {
        self.command(Command::new("install"), "-D").arg(support::rvm_path()).arg(path).succeed();
    }

    fn remove(&self, name: &str) {
        self.command(Command::new("rm"), "-r").arg(name).succeed();
    }
}

fn listing(folder: &Path) -> Vec<(PathBuf, Option<PathBuf>)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.map(|entry| (entry.path().into(), fs::read_link(entry.path()).ok())).collect()
}

#[test]
fn the_printed_line_puts_java_on_rvm() {
    let desk = Desk::new();
    let line = desk.rvm("--create-home").arg("it's new/home").succeed().stdout;
    let mut shell = desk.with_java_home("sh", "-c");
    let output = shell.arg(format!("{line}java {PROBE}; echo \"$JAVA_HOME\"")).succeed();
    let home = desk.folder.join("it's new/home").canonicalize().unwrap();
    assert_eq!(output.stdout, format!("{RVM_NAME}\n{0}\n{0}\n", home.display()));
}

#[test]
fn the_home_is_java_home_whatever_the_environment_says() {
    let desk = Desk::with_home();
    let java = || desk.in_home("java", PROBE);
    assert_eq!(java().env("JAVA_HOME", support::java_home()).succeed().stdout, desk.identity());
    assert_eq!(java().env("JDK_JAVA_OPTIONS", "--java-home=none").succeed().stdout, desk.identity());
    assert_eq!(java().env_clear().env("LC_ALL", "C.UTF-8").succeed().stdout, desk.identity());

    symlink(desk.home().join("bin/java"), desk.folder.join("link")).unwrap();
    assert_eq!(desk.with_java_home(desk.folder.join("link"), PROBE).succeed().stdout, desk.identity());
    assert_eq!(desk.with_java_home(support::rvm_path(), PROBE).succeed().stdout, desk.identity());
}

#[test]
fn a_fork_is_on_rvm_with_the_environment_that_it_was_given() {
    let desk = Desk::with_home();
    desk.write("Fork.java", include_str!("Fork.java"));
    desk.tool("javac", "-d out Fork.java");
    let expected = desk.tool("java", "-cp out Fork").stdout;
    let (_, variables) = expected.split_once('\n').unwrap();
    assert_eq!(desk.in_home("java", "-cp out Fork").succeed().stdout, format!("{RVM_NAME}\n{variables}"));
}

#[test]
fn no_search_of_a_home_finds_hotspot() {
    let desk = Desk::with_home();
    let files = listing(&desk.home());
    let libraries: Vec<_> = files.iter().filter(|(path, _)| path.ends_with("libjvm.so")).collect();
    assert_eq!(libraries, [&(desk.home().join("lib/server/libjvm.so"), None)]);
    for launcher in fs::read_dir(support::java_home().join("bin")).unwrap() {
        let own = desk.home().join("bin").join(launcher.unwrap().file_name());
        assert!(own.symlink_metadata().unwrap().is_file(), "{own:?}");
    }
    assert_eq!(desk.read("home/release"), fs::read(support::java_home().join("release")).unwrap());
}

#[test]
fn a_folder_that_holds_anything_else_is_refused_and_left_alone() {
    let desk = Desk::with_home();
    desk.link_jdk("jdk");
    desk.write("home/bin/mine", "#!/bin/sh");
    let before = listing(&desk.folder);
    assert_refused(&mut desk.rvm("--create-home out"), "which rvm did not put there");
    assert_refused(&mut desk.rvm("--create-home home"), "holds bin/mine");
    assert_refused(&mut desk.rvm("--create-home jdk"), "which rvm did not put there");
    assert_refused(&mut desk.rvm("--create-home jdk/lib/new --java-home jdk"), "within the JDK");
    assert_refused(&mut desk.rvm("--create-home out/Probe.class"), "Not a directory");
    assert_refused(&mut desk.rvm("--create-home a:b"), "colon");
    assert_refused(&mut desk.rvm("--create-home new Probe"), "nothing to run");
    assert_refused(&mut desk.rvm("--java-home out --create-home new"), "not a JDK");
    let variable = desk.rvm(PROBE).env("JAVA_TOOL_OPTIONS", "--create-home=new").run();
    assert_has(&variable.stderr, "only the command line");
    assert_eq!(listing(&desk.folder), before);
}

#[test]
fn a_home_can_be_made_again_moved_and_deleted() {
    let desk = Desk::new();
    desk.link_jdk("jdk");
    let jdk = listing(&desk.folder.join("jdk"));
    fs::create_dir(desk.folder.join("first")).unwrap();
    desk.rvm("--java-home jdk --create-home first").succeed();
    fs::rename(desk.folder.join("first"), desk.folder.join("home")).unwrap();
    assert_eq!(desk.in_home("java", PROBE).succeed().stdout, desk.identity());

    let whole = listing(&desk.home());
    desk.remove("home/bin/javac");
    desk.with_java_home(support::rvm_path(), "--create-home home").succeed();
    assert_eq!(listing(&desk.home()), whole);
    desk.remove("home");
    assert_eq!(listing(&desk.folder.join("jdk")), jdk);
}

#[test]
fn a_home_follows_its_jdk_and_says_when_that_is_gone() {
    let desk = Desk::new();
    desk.link_jdk("jdk");
    desk.remove("jdk/lib/libmanagement.so");
    desk.write("jdk/lib/dropped", "");
    desk.rvm("--java-home jdk --create-home home").succeed();

    desk.remove("jdk");
    assert_refused(&mut desk.in_home("javac", "-version"), "run `rvm --java-home JDK --create-home");
    desk.link_jdk("jdk");
    assert_eq!(desk.in_home("java", "-ea -cp out Probe options").succeed().stdout, "[-ea]\n");

    desk.remove("jdk");
    desk.rvm("--create-home home --java-home").arg(support::java_home()).succeed();
    assert_eq!(desk.in_home("java", PROBE).succeed().stdout, desk.identity());
    assert!(desk.home().join("lib/dropped").symlink_metadata().is_err());
}

#[test]
fn a_home_follows_its_rvm_and_says_when_that_is_gone() {
    let desk = Desk::new();
    desk.install_rvm("old/rvm");
    symlink("old/rvm", desk.folder.join("rvm")).unwrap();
    desk.command(support::isolated(desk.folder.join("rvm")), "--create-home home").succeed();

    desk.remove("old");
    assert_refused(&mut desk.in_home("java", PROBE), "Install rvm and run `rvm --create-home");
    desk.remove("rvm");
    symlink(support::rvm_path(), desk.folder.join("rvm")).unwrap();
    assert_eq!(desk.in_home("java", PROBE).succeed().stdout, desk.identity());
}

/// The names here are spelt out because homes on users' disks depend on them.
#[test]
fn a_home_of_format_1_keeps_working() {
    let desk = Desk::new();
    desk.write("home/.rvm-home/format", "1\n");
    symlink(support::java_home(), desk.folder.join("home/.rvm-home/jdk")).unwrap();
    for name in ["lib", "conf", "release"] {
        symlink(Path::new(".rvm-home/jdk").join(name), desk.home().join(name)).unwrap();
    }
    let launch = || {
        let mut command = desk.with_java_home(support::rvm_path(), "--home-launcher");
        command.arg(desk.home().join("bin/java")).args(PROBE.split(' '));
        command
    };
    assert_eq!(launch().succeed().stdout, desk.identity());
    let library = fs::read(support::rvm_path()).unwrap();
    assert!(memchr::memmem::find(&library, b"\0RVM_CreateJavaVMInHome\0").is_some());

    desk.write("home/.rvm-home/format", "2\n");
    assert_refused(&mut launch(), "made by a later rvm");
    assert_refused(&mut desk.rvm("--create-home home"), "made by a later rvm");
}
