//! Runs every Java program under `tests/java` and `tests/generators` in each mode, with `java` as the oracle.
//!
//! A program steers its own test with `// @directive` lines, which `docs/testing.md` describes.

mod support;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use libtest_mimic::{Arguments, Failed, Trial};
use regex_lite::Regex;

use support::{JavaProgram, Jdk, Output, ROOT, Run};

const MODES: &[(&str, &[&str])] = &[
    ("interpreted", &["--no-jit"]),
    ("threshold1", &["--jit-threshold=1"]),
    ("default", &[]),
    ("cached", &["--stats"]),
    ("stressed", &["--jit-threshold=1", "--gc-stress=10000"]),
    ("optimised", &["--opt-threshold=50", "--deopt-stress=100"]),
    ("optimised-stressed", &["--opt-threshold=50", "--gc-stress=10000"]),
    ("marking", &["--mark-stress"]),
    ("marking-stressed", &["--mark-stress", "--jit-threshold=1", "--gc-stress=10000"]),
    ("optimised-marking", &["--mark-stress", "--opt-threshold=50"]),
];

/// These run only with `--ignored` or `--include-ignored`, unless the case names them.
const SLOW_MODES: &[&str] = &["interpreted", "cached", "stressed", "optimised"];

const DIRECTIVES: &[&str] =
    &["options", "rvm-options", "arguments", "long-arguments", "modes", "expect", "forbid", "throws", "exits", "jdks"];
/// The modes on a JDK other than the primary one, where only the cases that have a `@jdks` line run.
const MODES_ON_OTHER_JDKS: &[&str] = &["cached", "stressed"];

struct Case {
    program: JavaProgram,
    jdk: Jdk,
    /// Shared by the modes, so that `java` runs once.
    expected: OnceLock<Output>,
}

fn main() -> ExitCode {
    let folders = ["tests/java", "tests/generators"].map(|folder| Path::new(ROOT).join(folder));
    let mut trials = Vec::new();
    let (primary, others) = (Jdk::primary(), other_jdks());
    for program in folders.iter().flat_map(|folder| JavaProgram::all_under(folder)) {
        check_directives(&program);
        trials.extend(trials_on(&primary, &program, "", |_| true));
        for jdk in others.iter().filter(|_| !program.directives("jdks").is_empty()) {
            let prefix = format!("jdk{}/", jdk.release);
            trials.extend(trials_on(jdk, &program, &prefix, |mode| MODES_ON_OTHER_JDKS.contains(&mode)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// An rvm for another CPU cannot use this machine's JDKs.
fn other_jdks() -> Vec<Jdk> {
    if std::env::var_os("RVM_CC").is_some() { Vec::new() } else { Jdk::others() }
}

fn trials_on(jdk: &Jdk, program: &JavaProgram, prefix: &str, allows: impl Fn(&str) -> bool) -> Vec<Trial> {
    let case = Arc::new(Case { program: program.clone(), jdk: jdk.clone(), expected: OnceLock::new() });
    let chosen = program.words("modes");
    let is_usual = |mode: &str| match mode {
        // rvm's own options may switch the cache off.
        "cached" => program.words("rvm-options").is_empty(),
        "optimised-stressed" | "marking" | "marking-stressed" | "optimised-marking" => {
            std::env::var_os("RVM_TEST_LONG").is_some()
        }
        _ => true,
    };
    let is_chosen = |mode: &str| if chosen.is_empty() { is_usual(mode) } else { chosen.contains(&mode) };
    let mut trials = Vec::new();
    for &(mode, options) in MODES.iter().filter(|(mode, _)| program.suits(jdk) && is_chosen(mode) && allows(mode)) {
        let case = Arc::clone(&case);
        let trial = Trial::test(format!("{prefix}{}::{mode}", program.name()), move || case.check(mode, options));
        // Another JDK has no quicker mode than the first of its own.
        let is_slow = SLOW_MODES.contains(&mode) && (prefix.is_empty() || mode != MODES_ON_OTHER_JDKS[0]);
        trials.push(trial.with_ignored_flag(chosen.is_empty() && is_slow));
    }
    trials
}

/// A misspelt directive or mode would silently test less.
fn check_directives(program: &JavaProgram) {
    let assertions = [program.directives("expect"), program.directives("forbid")].concat();
    let modes = assertions.into_iter().flat_map(|assertion| split_assertion(assertion).0).chain(program.words("modes"));
    let mut unknown = modes.filter(|&mode| mode != "all" && MODES.iter().all(|&(known, _)| known != mode));
    if let Some(word) = unknown.next().or_else(|| program.directive_names().find(|name| !DIRECTIVES.contains(name))) {
        panic!("{}: unknown directive or mode `{word}`", program.file.display());
    }
}

/// `default,threshold1 ^compiled` is a list of modes and a pattern.
fn split_assertion(assertion: &str) -> (Vec<&str>, &str) {
    let (modes, pattern) = assertion.split_once(' ').expect("modes, then a pattern");
    (modes.split(',').collect(), pattern)
}

impl Case {
    fn check(&self, mode: &str, options: &[&str]) -> Result<(), Failed> {
        let classes = support::compile_with(&self.sources(), &self.jdk, "cc");
        let expected = self.expected.get_or_init(|| self.run(&mut self.jdk.java(), &classes));
        // An rvm for another CPU needs C libraries of its own.
        let classes =
            std::env::var("RVM_CC").map_or(classes, |cc| support::compile_with(&self.sources(), &self.jdk, &cc));
        let cache = support::scratch_folder();
        let command = || {
            let mut rvm = self.jdk.rvm();
            rvm.env("RVM_CACHE_DIR", cache.path()).args(options).args(self.program.words("rvm-options"));
            rvm
        };
        if mode == "cached" {
            self.run(&mut command(), &classes);
            await_images(cache.path());
        }
        let mut rvm = command();
        let mut actual = self.run(&mut rvm, &classes);

        let mut faults = Vec::new();
        if mode == "cached" {
            faults.extend((!actual.stderr.contains("reused the program's image")).then(|| "no image was used".into()));
            actual.stderr = actual.stderr.split_inclusive('\n').filter(|line| !line.starts_with("rvm: ")).collect();
        }
        if expected.stdout.is_empty() && !expected.stderr.contains("Exception in thread") {
            faults.push(format!("java printed nothing to compare with:\n{}", expected.stderr));
        }
        faults.extend(self.wrong_ending("java", expected));
        faults.extend(self.wrong_ending("rvm", &actual));
        faults.extend(first_difference("stdout", &expected.stdout, &actual.stdout));
        if expected.stderr.contains("Exception in thread") && self.program.words("rvm-options").is_empty() {
            faults.extend(first_difference("stderr", &expected.stderr, &actual.stderr));
        }
        faults.extend(self.broken_assertions(mode, &actual.stderr));
        if faults.is_empty() {
            return Ok(());
        }
        let stderr: Vec<_> = actual.stderr.lines().take(20).collect();
        let words: Vec<_> = rvm.get_args().map(|word| word.to_string_lossy()).collect();
        let command = format!("{} {}", rvm.get_program().display(), words.join(" "));
        Err(format!("{}\nstderr:\n{}\ncommand: {command}", faults.join("\n"), stderr.join("\n")).into())
    }

    /// Two VMs that fail alike prove nothing, so each must end as the case declares.
    fn wrong_ending(&self, vm: &str, output: &Output) -> Option<String> {
        let declared_exception = self.program.directives("throws").first().copied();
        let declared_status = match self.program.directives("exits").first() {
            Some(status) => i32::from(status.parse::<u8>().expect("@exits takes a status from 0 to 255")),
            None if declared_exception.is_some() => 1,
            None => 0,
        };
        if output.status != declared_status {
            return Some(format!("{vm} exited with {} (-9 is a time-out), not {declared_status}", output.status));
        }
        let declared = declared_exception?;
        let uncaught = uncaught_in_main(&output.stderr).unwrap_or("nothing");
        (uncaught != declared).then(|| format!("on {vm}, main threw {uncaught}, but the case declares {declared}"))
    }

    /// A folder is compiled as a whole, so its programs can share helper classes.
    fn sources(&self) -> Vec<PathBuf> {
        let folder = self.program.folder();
        let unsuited: Vec<_> =
            JavaProgram::all_under(folder).into_iter().filter(|other| !other.suits(&self.jdk)).collect();
        let is_wanted =
            |file: &PathBuf| file.parent() == Some(folder) && unsuited.iter().all(|other| other.file != *file);
        support::files_under(folder).into_iter().filter(is_wanted).collect()
    }

    fn run(&self, vm: &mut Command, classes: &Path) -> Output {
        let long = self.program.words("long-arguments");
        let (arguments, minutes) = match std::env::var_os("RVM_TEST_LONG") {
            Some(_) if !long.is_empty() => (long, 120),
            _ => (self.program.words("arguments"), 2),
        };
        let folder = support::scratch_folder();
        self.program
            .add_to(vm, classes)
            .args(arguments)
            .current_dir(&folder)
            .run_with("", Duration::from_secs(minutes * 60))
    }

    fn broken_assertions(&self, mode: &str, stderr: &str) -> Vec<String> {
        let mut faults = Vec::new();
        for (directive, wanted) in [("expect", true), ("forbid", false)] {
            for (modes, pattern) in self.program.directives(directive).into_iter().map(split_assertion) {
                let regex = Regex::new(pattern).unwrap();
                let found = stderr.lines().find(|line| regex.is_match(line));
                if (modes == ["all"] || modes.contains(&mode)) && found.is_some() != wanted {
                    faults.push(format!("@{directive} {pattern}: found {}", found.unwrap_or("no such line on stderr")));
                }
            }
        }
        faults
    }
}

/// The class of the exception that ended the main thread.
fn uncaught_in_main(stderr: &str) -> Option<&str> {
    let (_, report) = stderr.split_once("Exception in thread \"main\" ")?;
    report.split([':', '\n']).next()
}

/// The boot image and the program's are built in the background.
fn await_images(cache: &Path) {
    let is_image = |entry: &std::fs::DirEntry| entry.path().extension().is_some_and(|it| it == "rvm-image");
    let deadline = Instant::now() + Duration::from_secs(60);
    while cache.read_dir().unwrap().flatten().filter(is_image).count() < 2 && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn first_difference(stream: &str, expected: &str, actual: &str) -> Option<String> {
    let [expected, actual] = [expected, actual].map(|text| text.split('\n').map(Some).chain([None]));
    let (index, (expected, actual)) = expected.zip(actual).enumerate().find(|(_, (one, other))| one != other)?;
    let [expected, actual] = [expected, actual].map(|line| line.unwrap_or("(the end)"));
    Some(format!("{stream} differs at line {}\n  java: {expected}\n  rvm:  {actual}", index + 1))
}
