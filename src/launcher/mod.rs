//! The `java` command line: from arguments and environment to a [`Config`] and a [`Program`].
//!
//! Everything that can be refused without a VM is refused here, with one message. This code runs on every start, so
//! it touches the file system only where the answer depends on it. It never knows how the VM works.

mod class_path;
mod compare;
mod entry;
mod jdk;
mod logging;
mod machine;
mod manual;
mod options;
mod words;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use crate::cache::store;
use crate::config::{Config, Program};
pub use compare::Comparison;
use jdk::Jdk;
pub use logging::Logging;
use options::{Options, Request};

/// Why a command line cannot be obeyed, in words for the person who typed it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! error {
    ($($message:tt)*) => { $crate::launcher::Error(format!($($message)*)) };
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
    pub program: Program,
    pub logging: Logging,
    /// The version, if it was asked for ahead of the program's output.
    pub banner: Option<Text>,
}

pub struct Text {
    pub text: String,
    pub stream: Stream,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    /// A reader that has gone away is no fault of ours, so errors are dropped.
    fn print(self, text: &str) {
        let _ = match self {
            Stream::Stdout => io::stdout().write_all(text.as_bytes()),
            Stream::Stderr => io::stderr().write_all(text.as_bytes()),
        };
    }
}

/// Obeys this process's command line, handing a program to `run`.
pub fn main(run: fn(Config, Program) -> !) -> ExitCode {
    let outcome = plan(std::env::args_os().skip(1)).and_then(|action| match action {
        Action::Run(launch) => {
            if let Some(Text { text, stream }) = &launch.banner {
                stream.print(text);
            }
            prepare_views(&launch.config, &launch.logging)?;
            run(launch.config, launch.program)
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
    let mut options = Options::parse(arguments)?;
    let find_jdk = |options: &Options| Jdk::find(options.java_home.as_deref());
    let print = |text, stream| Ok(Action::Print(Text { text, stream }));
    let cache_error = |error: io::Error| error!("cannot use the start-up cache: {error}");
    match options.request {
        Some(Request::Help(stream)) => return print(manual::help(), stream),
        Some(Request::CacheInfo) => return print(store::describe().map_err(cache_error)?, Stream::Stdout),
        Some(Request::ClearCache) => return print(store::clear().map_err(cache_error)?, Stream::Stdout),
        Some(Request::ManPage) => return print(manual::man_page(), Stream::Stdout),
        Some(Request::Completions(shell)) => return print(manual::completions(shell), Stream::Stdout),
        Some(Request::Version(stream)) => return print(find_jdk(&options)?.version_text(stream), stream),
        Some(Request::FullVersion(stream)) => return print(find_jdk(&options)?.full_version_text(stream), stream),
        None => {}
    }
    let Some(program) = entry::resolve(&mut options)? else { return Ok(Action::Usage) };
    let jdk = find_jdk(&options)?;
    let banner = options.show_version.map(|stream| Text { text: jdk.version_text(stream), stream });
    let (logging, compare) = (options.logging.clone(), options.compare.take());
    let forwarded = std::mem::take(&mut options.forwarded);
    let config = options.into_config(jdk.home)?;
    Ok(match compare {
        Some(settings) => Action::Compare(Box::new(Comparison::new(settings, forwarded, &config, &program)?)),
        None => Action::Run(Box::new(Launch { config, program, logging, banner })),
    })
}

/// Reads options that name no program, for a VM inside another one.
pub fn configure(arguments: impl IntoIterator<Item = OsString>) -> Result<Config> {
    let mut options = Options::parse(arguments)?;
    if options.target.is_some() || options.mode.is_some() || options.request.is_some() || options.compare.is_some() {
        return Err(error!("an embedded VM takes only options, and nothing to run or print"));
    }
    let class_path = entry::class_path(&mut options).unwrap_or_else(|| ".".into());
    options.set_property("java.class.path", &class_path);
    let (jdk, logging) = (Jdk::find(options.java_home.as_deref())?, options.logging.clone());
    let config = options.into_config(jdk.home)?;
    prepare_views(&config, &logging).map(|()| config)
}

/// A file that cannot be written is refused now, and not once the program has run.
fn prepare_views(config: &Config, logging: &Logging) -> Result<()> {
    logging.install();
    [&config.views.report, &config.views.profile].into_iter().flatten().try_for_each(|file| create(file).map(drop))
}

fn create(path: &Path) -> Result<File> {
    File::create(path).map_err(|cause| unwritable(path, cause))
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
