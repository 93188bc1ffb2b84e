//! What the launcher asks of a VM once it has booted.

use std::ffi::OsString;

use super::{Program, Stream};

pub struct Task {
    /// `-XshowSettings`, which is printed first.
    pub settings: Option<Settings>,
    /// Where to print the version, ahead of the program's output.
    pub version: Option<Stream>,
    pub goal: Goal,
}

pub struct Settings {
    /// The whole option, whose suffix the JDK reads.
    pub option: String,
    /// The first heap, the largest heap and the stack, where an option gave them.
    pub sizes: [Option<usize>; 3],
}

#[derive(Clone)]
pub enum Goal {
    Run(Program),
    /// Loads the main class, but neither initialises nor calls it.
    DryRun(Program),
    ListModules,
    DescribeModule(OsString),
    /// The boot and the reports are all that was asked for.
    Exit,
    /// No program was named, so this text goes to stderr and the status is 1.
    Usage(String),
}

/// The version of a JDK.
pub struct Release {
    /// Such as `17.0.8`.
    pub version: String,
    pub date: Option<String>,
    /// Such as `17.0.8+7`.
    pub build: String,
}

impl Release {
    /// Scripts parse the first line, which `java` words differently on the two streams.
    pub fn banner(&self, stream: Stream) -> String {
        let Self { version, build, .. } = self;
        let version = if stream == Stream::Stderr { format!("version \"{version}\"") } else { version.clone() };
        let date = self.date.as_ref().map_or(String::new(), |date| format!(" {date}"));
        let date = if build.contains("-LTS") { date + " LTS" } else { date };
        let rvm = env!("CARGO_PKG_VERSION");
        format!("openjdk {version}{date}\nOpenJDK Runtime Environment (build {build})\nrvm 64-Bit VM (build {rvm})\n")
    }
}
