//! The command line, tried as a user would: files in a fresh folder, and the real binary.

#[path = "../support/mod.rs"]
mod support;

mod agents;
mod bad_input;
mod cache;
mod compare;
mod debugging;
mod flags;
mod home;
mod launching;
mod linking;
mod listings;
mod manual;
mod optimiser;
mod options;
mod process;
mod releases;
mod report;
mod signals;
mod tour;
mod views;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use support::{Output, ROOT, Run};

/// A working folder with a space and an accent in its name, whose `out` holds the classes of `tests/cli/programs`.
struct Desk {
    _parent: tempfile::TempDir,
    folder: PathBuf,
}

impl Desk {
    fn new() -> Desk {
        let parent = support::scratch_folder();
        let desk = Desk { folder: parent.path().join("my café"), _parent: parent };
        let classes = support::compile(&support::files_under(&Path::new(ROOT).join("tests/cli/programs")));
        for class in support::files_under(&classes) {
            desk.write(Path::new("out").join(class.strip_prefix(&classes).unwrap()), fs::read(&class).unwrap());
        }
        desk
    }

    fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let file = self.folder.join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.join(name)).unwrap()
    }

    /// Adds the words of `line`, which are separated by spaces.
    fn command(&self, mut command: Command, line: &str) -> Command {
        command.args(line.split_whitespace()).current_dir(&self.folder);
        command
    }

    fn rvm(&self, line: &str) -> Command {
        self.command(support::rvm(), line)
    }

    fn tool(&self, name: &str, line: &str) -> Output {
        self.command(support::jdk_tool(name), line).succeed()
    }

    /// Checks that rvm prints and exits as `java` does, and returns what it printed.
    #[track_caller]
    fn as_java(&self, line: &str) -> Output {
        self.as_java_with(line, &[])
    }

    #[track_caller]
    fn as_java_with(&self, line: &str, variables: &[(&str, &str)]) -> Output {
        let expected = self.command(support::jdk_tool("java"), line).envs(variables.iter().copied()).run();
        let actual = self.rvm(line).envs(variables.iter().copied()).run();
        assert_eq!(actual.stderr, expected.stderr, "stderr of {line}");
        assert_eq!((actual.status, &actual.stdout), (expected.status, &expected.stdout), "{line}");
        actual
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected `{part}` in:\n{text}");
}

/// A refusal is status 1 and one short message, with nothing on stdout.
#[track_caller]
fn assert_refused(command: &mut Command, cause: &str) {
    let output = command.run();
    assert_has(&output.stderr, cause);
    assert_eq!((output.status, output.stdout.as_str()), (1, ""));
    assert_eq!(output.stderr.lines().filter(|line| line.starts_with("Error: ")).count(), 1, "{}", output.stderr);
    assert!(output.stderr.lines().count() <= 4, "{}", output.stderr);
}
