//! The suites, and a folder for each case to run in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::shared::{self, JavaProgram, Jdk, Output, ROOT, Run};

const TIME_LIMIT: Duration = Duration::from_secs(600);

struct Suite {
    folder: &'static str,
    kind: Kind,
    runs: u16,
}

#[derive(Clone, Copy)]
enum Kind {
    /// Each case is a folder with its command line in `args`, its inputs, any sources in `driver`, and the Debian
    /// packages that it needs in `packages`.
    Programs,
    /// Each case is a source file.
    Classes,
    /// The same, run for this many iterations.
    Loops(u16),
}

const SUITES: &[Suite] = &[
    Suite { folder: "tests/java/startup", kind: Kind::Classes, runs: 21 },
    Suite { folder: "benches/programs/short", kind: Kind::Programs, runs: 5 },
    Suite { folder: "benches/programs/long", kind: Kind::Programs, runs: 1 },
    Suite { folder: "benches/programs/growth", kind: Kind::Classes, runs: 1 },
    Suite { folder: "benches/programs/pauses", kind: Kind::Classes, runs: 1 },
    Suite { folder: "benches/programs/virtual", kind: Kind::Classes, runs: 1 },
    Suite { folder: "benches/java/peak", kind: Kind::Loops(30), runs: 3 },
    Suite { folder: "benches/java/varied", kind: Kind::Loops(30), runs: 1 },
    Suite { folder: "benches/java/workloads", kind: Kind::Loops(16), runs: 1 },
    Suite { folder: "benches/java/kernels", kind: Kind::Loops(200), runs: 1 },
];

pub struct Case {
    pub name: String,
    /// The VM's. The case's own classes are in `classes`.
    pub arguments: Vec<String>,
    pub runs: u16,
    pub runs_to_fill_cache: u16,
    pub folder: TempDir,
    inputs: Vec<PathBuf>,
}

pub struct Outcome {
    pub output: Output,
    /// The contents of those under `out`.
    files: Vec<Vec<u8>>,
}

impl Outcome {
    pub fn agrees_with(&self, other: &Outcome) -> bool {
        self.output.status == other.output.status
            && self.output.stdout == other.output.stdout
            && self.files == other.files
    }
}

/// `selection` is `SUITE` or `SUITE/CASE`.
pub fn select(selection: &str) -> Vec<Case> {
    let (name, only) = selection.split_once('/').unwrap_or((selection, ""));
    let suite = SUITES.iter().find(|suite| Path::new(suite.folder).ends_with(name));
    let suite = suite.unwrap_or_else(|| panic!("there is no suite named {name}"));
    let is_wanted = |path: &Path| only.is_empty() || path.file_stem().is_some_and(|stem| stem == only);
    let folder = Path::new(ROOT).join(suite.folder);
    let cases: Vec<Case> = if let Kind::Programs = suite.kind {
        let files = shared::files_under(&folder);
        let sources = files.iter().filter(|file| file.ends_with("args")).filter_map(|file| file.parent());
        sources.filter(|source| is_wanted(source)).map(|source| Case::of_program(suite, source)).collect()
    } else {
        let mut programs = JavaProgram::all_under(&folder);
        programs.retain(|program| is_wanted(&program.file) && program.suits(&Jdk::primary()));
        programs.iter().map(|program| Case::of_class(suite, program)).collect()
    };
    assert!(!cases.is_empty(), "nothing in {selection} runs on JDK {}", shared::release());
    cases
}

impl Case {
    fn of_program(suite: &Suite, source: &Path) -> Case {
        if let Ok(packages) = fs::read_to_string(source.join("packages")) {
            let mut shell = Command::new("bash");
            shell.args(["-c", r#". scripts/setup.sh; need_debian_packages "$@""#, "bash"]).current_dir(ROOT);
            assert_eq!(shell.args(packages.split_whitespace()).run_with("", TIME_LIMIT).status, 0, "{packages}");
        }
        let line = fs::read_to_string(source.join("args")).unwrap();
        let arguments: Vec<String> = line.split_whitespace().map(String::from).collect();
        let folder = shared::scratch_folder();
        copy_contents(source, folder.path());
        if source.join("driver").exists() {
            let class_path = arguments.iter().skip_while(|word| *word != "-cp").nth(1).expect("a driver has a -cp");
            let mut javac = shared::jdk_tool("javac");
            javac.args(["-nowarn", "-proc:none", "-encoding", "UTF-8", "-d", "classes", "-cp", class_path]);
            javac.args(shared::files_under(&source.join("driver"))).current_dir(&folder).succeed();
        }
        let name: PathBuf = source.iter().skip(source.iter().count() - 2).collect();
        Case::new(suite, name.display().to_string(), arguments, folder)
    }

    fn of_class(suite: &Suite, program: &JavaProgram) -> Case {
        let mut arguments = program.words("options").into_iter().map(String::from).collect::<Vec<_>>();
        arguments.extend(["-cp".into(), "classes".into(), program.class.clone()]);
        let mut sources = program.folder();
        if let Kind::Loops(iterations) = suite.kind {
            arguments.insert(0, "-Xmx1g".into());
            arguments.push(iterations.to_string());
            // The suites of loops share a harness.
            sources = sources.parent().unwrap();
        }
        let folder = shared::scratch_folder();
        copy_contents(&shared::compile(&shared::files_under(sources)), &folder.path().join("classes"));
        Case::new(suite, program.name(), arguments, folder)
    }

    fn new(suite: &Suite, name: String, arguments: Vec<String>, folder: TempDir) -> Case {
        let inputs = WalkDir::new(&folder).into_iter().map(|entry| entry.unwrap().into_path()).collect();
        // A small program gets an image only when it runs again.
        let runs_to_fill_cache = if suite.runs > 3 { 3 } else { 1 };
        Case { name, arguments, runs: suite.runs, runs_to_fill_cache, folder, inputs }
    }

    /// Runs a VM in the case's folder, after removing what the last run left there.
    pub fn run(&self, mut vm: Command) -> Outcome {
        for entry in WalkDir::new(&self.folder).contents_first(true).into_iter().map(Result::unwrap) {
            if !self.inputs.iter().any(|input| input == entry.path()) {
                let remove = if entry.file_type().is_dir() { fs::remove_dir } else { fs::remove_file };
                remove(entry.path()).unwrap();
            }
        }
        let out = self.folder.path().join("out");
        fs::create_dir(&out).unwrap();
        let output = vm.current_dir(&self.folder).run_with("", TIME_LIMIT);
        Outcome { output, files: shared::files_under(&out).iter().map(|file| fs::read(file).unwrap()).collect() }
    }
}

fn copy_contents(from: &Path, to: &Path) {
    Command::new("cp").arg("-rT").args([from, to]).succeed();
}
