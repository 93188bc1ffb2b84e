//! What tests and benchmarks share: the two VMs, compiled Java programs, and running a process to its end.

#![allow(dead_code, unused_imports, reason = "each test and benchmark crate uses a different part")]

mod jdks;
mod process;
mod programs;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use jdks::Jdk;
pub use process::{Output, Run};
pub use programs::{JavaProgram, compile, compile_with, files_under};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

/// The binary that cargo built, unless `RVM` names another.
pub fn rvm_path() -> PathBuf {
    let path = env::var_os("RVM").or_else(|| env::var_os("CARGO_BIN_EXE_rvm")).expect("cargo names the rvm binary");
    std::path::absolute(path).unwrap()
}

pub fn rvm() -> Command {
    let mut command = isolated(rvm_path());
    command.env("RVM_CACHE_DIR", Path::new(SCRATCH).join("cache"));
    command
}

pub fn java() -> Command {
    Jdk::primary().java()
}

/// A tool of the JDK that rvm itself finds.
pub fn jdk_tool(name: &str) -> Command {
    Jdk::primary().tool(name)
}

/// The feature release of the JDK that rvm itself finds.
pub fn release() -> u16 {
    Jdk::primary().release
}

pub fn java_home() -> PathBuf {
    Jdk::primary().home
}

impl Jdk {
    pub fn all() -> Vec<Jdk> {
        [Jdk::primary()].into_iter().chain(Jdk::others()).collect()
    }

    pub fn tool(&self, name: &str) -> Command {
        isolated(self.home.join("bin").join(name))
    }

    /// HotSpot, the oracle, told to keep the stack traces and messages of exceptions in hot code.
    pub fn java(&self) -> Command {
        let mut command = self.tool("java");
        command.arg("-XX:-OmitStackTraceInFastThrow");
        command
    }

    pub fn rvm(&self) -> Command {
        let mut command = rvm();
        command.env("JAVA_HOME", &self.home);
        command
    }
}

/// Whether this is Debian or a system derived from it, where `scripts/test --long` installs Maven, Ant and JPype.
pub fn has_debian_packages() -> bool {
    let is_debian = Path::new("/etc/debian_version").exists();
    if !is_debian {
        eprintln!("skipped: this test needs Debian's packages");
    }
    is_debian
}

/// A command that the developer's own Java settings and locale cannot reach.
pub fn isolated(program: PathBuf) -> Command {
    let mut command = Command::new(program);
    for name in ["CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"] {
        command.env_remove(name);
    }
    command.env("LC_ALL", "C.UTF-8");
    command
}

pub fn scratch_folder() -> tempfile::TempDir {
    tempfile::tempdir_in(SCRATCH).unwrap()
}
