//! Every option, in the order and groups of `--help`.
//!
//! An option with a separate value lists its two-dash name last, which is how the VM's input arguments spell it.

mod machine;
mod program;
mod watching;

use super::Completion::Words;
use super::Form::{Joined, OptionalAfterColon, Value};
use super::definition::Owner::Launcher;
use super::values::{one_of, size};
use super::{Definition, Group, Request};
use crate::base::config::Stream::{Stderr, Stdout};
use crate::lifecycle::launcher::manual::Shell;

pub static GROUPS: &[Group] = &[
    Group { title: "What to run", options: program::PROGRAM },
    Group { title: "Modules", options: program::MODULES },
    Group { title: "Assertions and verification", options: program::CHECKS },
    Group { title: "Memory and processors", options: machine::RESOURCES },
    Group { title: "Exceptions, crashes and signals", options: machine::FAILURES },
    Group { title: "Compilation", options: machine::COMPILATION },
    Group { title: "The start-up cache", options: machine::CACHE },
    Group { title: "Watching the VM", options: watching::VIEWS },
    Group { title: "HotSpot's logs and listings", options: watching::LISTINGS },
    Group { title: "Comparing the tiers", options: watching::COMPARISON },
    Group { title: "Help", options: HELP },
    Group { title: "Accepted from HotSpot, with no effect", options: IGNORED },
    Group { title: "Refused, because ignoring them would change the outcome", options: REFUSED },
];

pub fn all() -> impl Iterator<Item = &'static Definition> {
    GROUPS.iter().flat_map(|group| group.options)
}

const fn option(names: &'static [&'static str], help: &'static str) -> Definition {
    Definition::flag(names, help)
}

/// An effect that parses the value into one field.
macro_rules! store {
    ($($field:ident).+ = |$value:ident| $parsed:expr) => {
        |options, $value| {
            options.$($field).+ = $parsed;
            Ok(())
        }
    };
}
use store;

const HELP: &[Definition] = &[
    option(&["--help", "--help-extra"], "Print this help.")
        .sets(|options, _| options.request = Some(Request::Help(Stdout))),
    option(&["-h", "-help", "-?", "-X"], "The same, on stderr.")
        .sets(|options, _| options.request = Some(Request::Help(Stderr))),
    option(&["--version"], "Print the versions of the JDK and of rvm.")
        .sets(|options, _| options.request = Some(Request::Version(Stdout))),
    option(&["-version"], "The same, on stderr.").sets(|options, _| options.request = Some(Request::Version(Stderr))),
    option(&["--show-version"], "Print the versions, then run the program.")
        .of(Launcher)
        .sets(|options, _| options.show_version = Some(Stdout)),
    option(&["-showversion"], "The same, on stderr.")
        .of(Launcher)
        .sets(|options, _| options.show_version = Some(Stderr)),
    option(&["--full-version"], "Print the JDK's build.")
        .sets(|options, _| options.request = Some(Request::FullVersion(Stdout))),
    option(&["-fullversion"], "The same, on stderr.")
        .sets(|options, _| options.request = Some(Request::FullVersion(Stderr))),
    option(&["--completions"], "Print a completion script for bash, zsh or fish.")
        .taking(Value, "SHELL")
        .completing(Words(Shell::NAMES))
        .parses(store!(request = |name| Some(Request::Completions(Shell::named(one_of(name, Shell::NAMES)?))))),
    option(&["--man-page"], "Print the man page.").sets(|options, _| options.request = Some(Request::ManPage)),
];

const IGNORED: &[Definition] = &[
    option(
        &["-XX:"],
        "Any tuning flag of HotSpot. One that asks for HotSpot's own reports gets a warning, and one that would \
         change the outcome, or is misspelt, is an error.",
    )
    .taking(Joined, "FLAG"),
    option(&["-XX:+IgnoreUnrecognizedVMOptions"], "Accept unknown options too.")
        .switches(|options, on| options.ignore_unrecognized = on),
    option(&["-server", "-client"], "The choice of VM.").of(Launcher),
    option(&["-Xshare:auto", "-Xshare:on", "-Xshare:off"], "Class data sharing."),
    option(&["-Xmn"], "The size of the nursery.").taking(Joined, "SIZE").parses(|_, value| size(value).map(drop)),
    option(&["-Xbatch", "-Xcheck:jni", "-Xdebug", "-Xdiag", "-Xnoagent"], "Diagnostics and tuning."),
    option(&["--illegal-access="], "`java` ignores it too.").taking(Joined, "MODE"),
];

const REFUSED: &[Definition] = &[
    option(&["-XX:StartFlightRecording"], "flight recording").taking(Joined, "").refused(),
    option(&["-Xshare:dump", "-Xinternalversion"], "HotSpot's own archives and version").refused(),
    option(&["-XX:Flags="], "flag files; use an @argfile").taking(Joined, "FILE").refused(),
    option(&["-splash"], "splash screens").taking(OptionalAfterColon, "IMAGE").refused(),
];
