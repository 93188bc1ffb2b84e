//! The `java` command line: from arguments and environment to a [`Config`] and a [`Program`].
//!
//! Everything that can be refused without a VM is refused here, with one message. This code runs on every start, so
//! it touches the file system only where the answer depends on it. It never knows how the VM works.

mod class_path;
mod compare;
mod entry;
mod flag_listings;
mod home;
mod jdk;
mod logging;
mod machine;
mod manual;
mod options;
mod words;

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::ExitCode;

pub use compare::Comparison;
pub use flag_listings::FlagListings;
pub use logging::Logging;

use crate::addons::cache::store;
use crate::addons::inspect::files::{self, Kind};
use crate::addons::inspect::xlog;
use crate::base::config::{Config, Goal, Stream, Task};
use jdk::Jdk;
use options::{Dialect, Options, Request};

/// Why a command line cannot be obeyed, in words for the person who typed it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! error {
    ($($message:tt)*) => { $crate::lifecycle::launcher::Error(format!($($message)*)) };
}
use error;

/// What a command line asks for.
pub enum Action {
    Run(Box<Launch>),
    Compare(Box<Comparison>),
    Print(Text),
    /// No program was named.
    Usage,
}

pub struct Launch {
    pub config: Config,
    pub task: Task,
    pub logging: Logging,
    pub flag_listings: FlagListings,
}

pub struct Text {
    pub text: String,
    pub stream: Stream,
}

/// Obeys this process's command line, handing to `run` whatever needs a VM.
pub fn main(run: fn(Config, Task) -> !) -> ExitCode {
    let outcome = plan(std::env::args_os().skip(1)).and_then(|action| match action {
        Action::Run(launch) => {
            prepare_views(&launch.config, &launch.logging, launch.flag_listings)?;
            run(launch.config, launch.task)
        }
        Action::Compare(comparison) => comparison.run(),
        Action::Print(Text { text, stream }) => {
            stream.print(&text);
            Ok(ExitCode::SUCCESS)
        }
        Action::Usage => {
            Stream::Stderr.print(&manual::usage());
            Ok(ExitCode::FAILURE)
        }
    });
    outcome.unwrap_or_else(|error| {
        Stream::Stderr.print(&format!("Error: {error}\n"));
        ExitCode::FAILURE
    })
}

/// Works out what `arguments`, with the options in the environment, ask for.
pub fn plan(arguments: impl IntoIterator<Item = OsString>) -> Result<Action> {
    let mut options = home::parse_command_line(arguments)?;
    let find_jdk = |options: &Options| Jdk::find(options.java_home.as_deref());
    let print = |text, stream| Ok(Action::Print(Text { text, stream }));
    let cache_error = |error: io::Error| error!("cannot use the start-up cache: {error}");
    match options.request {
        Some(Request::Help(stream)) => return print(manual::help(), stream),
        Some(Request::CacheInfo) => return print(store::describe().map_err(cache_error)?, Stream::Stdout),
        Some(Request::ClearCache) => return print(store::clear().map_err(cache_error)?, Stream::Stdout),
        Some(Request::ManPage) => return print(manual::man_page(), Stream::Stdout),
        Some(Request::Completions(shell)) => return print(manual::completions(shell), Stream::Stdout),
        Some(Request::FullVersion(stream)) => return print(find_jdk(&options)?.full_version_text(stream), stream),
        Some(Request::Version(stream)) => options.show_version = Some(stream),
        None => {}
    }
    if let Some(folder) = &options.create_home {
        if options.target.is_some() || options.request.is_some() {
            return Err(error!("--create-home takes one folder, and nothing to run or print"));
        }
        return print(home::create(folder, options.java_home.as_deref())?, Stream::Stdout);
    }
    let goal = choose_goal(&mut options)?;
    let has_reports = options.has_reports();
    if matches!(goal, Goal::Usage(_)) && !has_reports {
        return Ok(Action::Usage);
    }
    let jdk = find_jdk(&options)?;
    if let Goal::Run(program) | Goal::DryRun(program) = &goal {
        entry::describe(&mut options, program, jdk.feature_release());
    }
    let task = Task { settings: options.settings(), version: options.show_version, goal };
    let logging = options.logging.clone();
    let flag_listings = options.flag_listings;
    let compare = options.compare.take();
    let forwarded = std::mem::take(&mut options.forwarded);
    let config = options.into_config(&jdk)?;
    match (&task.goal, task.version, compare) {
        // Scripts often ask for the version alone, which the JDK's `release` file gives without a boot.
        (Goal::Exit, Some(stream), _) if !has_reports && jdk.release.date.is_some() => {
            print(jdk.release.banner(stream), stream)
        }
        (Goal::Run(program), _, Some(settings)) => {
            Ok(Action::Compare(Box::new(Comparison::new(settings, forwarded, &config, program)?)))
        }
        _ => Ok(Action::Run(Box::new(Launch { config, task, logging, flag_listings }))),
    }
}

/// As on `java`, a question about modules or the version wins over a program that is named too.
fn choose_goal(options: &mut Options) -> Result<Goal> {
    let program = entry::resolve(options)?;
    if let Some(query) = options.module_query.clone() {
        options.show_version = None;
        return Ok(query);
    }
    if options.request.is_some() {
        return Ok(Goal::Exit);
    }
    Ok(match program {
        Some(program) if options.dry_run => Goal::DryRun(program),
        Some(program) => Goal::Run(program),
        None => Goal::Usage(manual::usage()),
    })
}

/// Reads options that name no program, for a VM inside another one.
pub fn configure(arguments: impl IntoIterator<Item = OsString>) -> Result<Config> {
    configure_guest(Options::parse(Dialect::Java, arguments)?, ".")
}

/// Reads the options of `JNI_CreateJavaVM`. `home` is the one whose `libjvm.so` the host has loaded.
pub fn configure_for_c(home: Option<&Path>, mut words: Vec<OsString>, ignores_unrecognized: bool) -> Result<Config> {
    let is_option = |word: &OsString| word.as_encoded_bytes().starts_with(b"-");
    if !ignores_unrecognized && let Some(word) = words.iter().find(|word| !is_option(word)) {
        return Err(error!("unrecognized option {}", word.display()));
    }
    words.retain(is_option);
    let mut options = Options::parse(Dialect::Host { ignores_unrecognized }, words)?;
    if let Some(home) = home {
        options.java_home = Some(home.into());
    }
    configure_guest(options, "")
}

fn configure_guest(mut options: Options, default_class_path: &str) -> Result<Config> {
    let names_program = options.target.is_some() || options.mode.is_some() || options.dry_run;
    let has_request = options.request.is_some() || options.create_home.is_some();
    if names_program || has_request || options.module_query.is_some() || options.compare.is_some() {
        return Err(error!("an embedded VM takes only options, and nothing to run or print"));
    }
    let class_path = entry::class_path(&mut options).unwrap_or_else(|| default_class_path.into());
    options.set_property("java.class.path", &class_path);
    let jdk = Jdk::find(options.java_home.as_deref())?;
    let logging = options.logging.clone();
    let flag_listings = options.flag_listings;
    let config = options.into_config(&jdk)?;
    prepare_views(&config, &logging, flag_listings)?;
    Ok(config)
}

/// A file that cannot be written is refused now, and not once the program has run.
fn prepare_views(config: &Config, logging: &Logging, flag_listings: FlagListings) -> Result<()> {
    logging.install();
    for (file, kind) in [(&config.views.report, Kind::Report), (&config.views.profile, Kind::Profile)] {
        if let Some(file) = file {
            create(file, kind)?;
        }
    }
    xlog::open(&config.logs).map_err(|(file, cause)| unwritable(&file, cause))?;
    if let Some(stream) = config.messages {
        stream.print(&flag_listings.text(config));
    }
    Ok(())
}

fn create(path: &Path, kind: Kind) -> Result<File> {
    files::create(path, kind).map_err(|cause| unwritable(path, cause))
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    error!("cannot write {}: {cause}", path.display())
}

fn warn(message: std::fmt::Arguments<'_>) {
    Stream::Stderr.print(&format!("rvm warning: {message}\n"));
}

fn concat<const N: usize>(parts: [&dyn AsRef<std::ffi::OsStr>; N]) -> OsString {
    parts.iter().map(|part| part.as_ref()).collect()
}
