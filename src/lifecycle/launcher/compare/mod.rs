//! `--compare`: runs one program in each tier, in fresh processes, and reports agreement and times.
//!
//! The first run is the user's: it has the terminal and the views asked for, and is not timed. The timed runs then take
//! turns, so that a drift in the machine's speed falls on every tier alike. Sampling has runs of its own, so that it
//! costs the timed ones nothing.

mod input;
mod profile;
mod report;
mod run;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use super::{Result, Stream, concat, create, unwritable};
use crate::addons::inspect;
use crate::addons::inspect::files::Kind;
use crate::base::config::home::real_jdk;
use crate::base::config::{Config, Entry, Program};
use crate::lifecycle::launcher::error;
use input::Input;
use profile::Profiled;
use report::{Column, JAVA, OPTIMISER, Report};

pub struct Settings {
    /// Timed runs of each tier.
    pub runs: usize,
    pub with_java: bool,
    pub json: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { runs: 3, with_java: false, json: None }
    }
}

/// The command line's options, sorted by which runs receive them.
#[derive(Default)]
pub struct Forwarded {
    /// Every run, `java` included.
    pub shared: Vec<OsString>,
    pub rvm_only: Vec<OsString>,
    /// Only the run that is shown.
    pub views: Vec<OsString>,
}

pub struct Comparison {
    settings: Settings,
    shown: Command,
    /// The interpreter first: it is the reference for both results and times.
    tiers: Vec<(&'static str, Command)>,
    /// Of each tier but `java`.
    profiled: Vec<Profiled>,
    /// The page that the shown run writes.
    page: Option<PathBuf>,
}

impl Comparison {
    pub(super) fn new(
        settings: Settings,
        options: Forwarded,
        config: &Config,
        program: &Program,
    ) -> Result<Comparison> {
        if config.jit_threshold.is_none() {
            return Err(error!("--compare needs the JIT, which --no-jit or -Xint has switched off"));
        }
        let rvm = std::env::current_exe().map_err(|cause| error!("cannot find rvm's own file: {cause}"))?;
        let program = program_words(config, program);
        let on_rvm = |extra: &[OsString]| {
            let mut command = Command::new(&rvm);
            command.arg("--java-home").arg(&config.java_home).args(&options.shared).args(&options.rvm_only);
            // An image would bring compiled code, and there would be no warm-up to measure.
            command.arg("--no-cache").args(extra).args(&program);
            command
        };
        let mut own_tiers = vec![("interpreter", vec!["--no-jit".into()]), ("JIT", vec!["--no-opt".into()])];
        if config.optimiser.is_some() {
            own_tiers.push((OPTIMISER, Vec::new()));
        }
        let (mut tiers, mut profiled) = (Vec::new(), Vec::new());
        for (name, limit) in own_tiers {
            tiers.push((name, on_rvm(&limit)));
            profiled.push(Profiled::new(|save| on_rvm(&[limit, vec![save]].concat()))?);
        }
        if settings.with_java {
            let mut java = Command::new(real_jdk(&config.java_home).join("bin/java"));
            java.args(&options.shared).args(&program);
            tiers.push((JAVA, java));
        }
        Ok(Comparison { settings, shown: on_rvm(&options.views), tiers, profiled, page: config.views.report.clone() })
    }

    /// The status is the program's, or failure if the tiers disagree.
    pub fn run(mut self) -> Result<ExitCode> {
        let json = match &self.settings.json {
            Some(path) => Some((path, create(path, Kind::Comparison)?)),
            None => None,
        };
        if let Some(path) = &self.page {
            create(path, Kind::Report)?;
        }

        let input = Input::default();
        let status = run::show(&mut self.shown, &input)?;
        let mut columns: Vec<_> = self.tiers.iter().map(|&(name, _)| Column::new(name)).collect();
        for round in 1..=self.settings.runs {
            for ((name, command), column) in self.tiers.iter_mut().zip(&mut columns) {
                progress(&format!("Timing: run {round} of {}, {name}", self.settings.runs));
                column.add(run::measure(command, &input)?);
            }
        }
        for (profiled, column) in self.profiled.iter_mut().zip(&mut columns) {
            progress(&format!("Sampling: {}", column.name));
            column.profile = profiled.run(&input)?;
        }
        progress("");

        let report = Report::new(columns);
        Stream::Stderr.print(&report.text());
        if let Some((path, mut file)) = json {
            file.write_all(format!("{:#}\n", report.json()).as_bytes()).map_err(|cause| unwritable(path, cause))?;
        }
        if let Some(path) = &self.page {
            let append = |file: File| {
                let mut page = BufWriter::new(file);
                inspect::write_data(&mut page, "comparison", &report.json())?;
                page.flush()
            };
            File::options().append(true).open(path).and_then(append).map_err(|cause| unwritable(path, cause))?;
        }
        Ok(if report.found_a_fault() { ExitCode::FAILURE } else { status.into() })
    }
}

/// Names the program in words that mean the same to rvm and to `java`.
fn program_words(config: &Config, program: &Program) -> Vec<OsString> {
    let property = |name| config.property(name);
    let mut words = Vec::from_iter(property("java.class.path").map(|path| concat([&"-Djava.class.path=", &path])));
    match &program.entry {
        Entry::Class(name) => words.push(name.clone()),
        Entry::Jar(file) => words.extend(["-jar".into(), file.clone()]),
        Entry::Module(name) => words.extend(["-m".into(), name.clone()]),
        Entry::Source => {
            words.extend(property("jdk.internal.javac.source").map(|level| concat([&"--source=", &level])))
        }
    }
    words.extend(program.arguments.iter().cloned());
    words
}

/// Replaces the terminal's last line.
fn progress(line: &str) {
    if io::stderr().is_terminal() {
        Stream::Stderr.print(&format!("\r\x1b[K{line}"));
    }
}
