//! Times rvm beside HotSpot, for the tables of `docs/performance.md`.

mod cases;
#[path = "../../tests/support/mod.rs"]
mod shared;
#[path = "../support/steady.rs"]
mod steady;
mod trained;

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use clap::{Parser, ValueEnum};
use rustix::process::{WaitOptions, getpid, set_child_subreaper, wait};

use cases::{Case, Outcome};

/// Times programs on rvm and on a baseline in turn, and fails if their results differ.
#[derive(Parser)]
struct Arguments {
    /// Suites, such as `short`, or single cases, such as `long/javac`.
    selections: Vec<String>,
    #[arg(long, value_enum, default_value_t = Baseline::Java)]
    against: Baseline,
    /// An option for rvm.
    #[arg(long, allow_hyphen_values = true)]
    with: Vec<String>,
    /// Empty rvm's cache before each run.
    #[arg(long)]
    cold: bool,
    /// Runs on each VM, of which the median counts. The default depends on the suite.
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    runs: Option<u16>,
    /// Passed by `cargo bench`, and not by `cargo test`.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Baseline {
    /// HotSpot with no options.
    Java,
    /// HotSpot with C1, the serial collector, and an archive from a training run.
    Trained,
    /// rvm, without the options of `--with`.
    Rvm,
}

/// Medians.
#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    megabytes: f64,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if !arguments.bench {
        return ExitCode::SUCCESS;
    }
    // A cache builder outlives its run, and can be waited for only if this process then becomes its parent.
    set_child_subreaper(Some(getpid())).unwrap();
    let (scratch, mut status) = (shared::scratch_folder(), ExitCode::SUCCESS);
    for selection in &arguments.selections {
        println!(
            "{:<32}{:>12}{:>10}{:>10}{:>13}{:>8}",
            "", "baseline ms", "rvm ms", "speed-up", "baseline MB", "rvm MB"
        );
        let (mut speed_ups, mut memory) = (Vec::new(), Vec::new());
        for case in cases::select(selection) {
            let Some([theirs, ours]) = measure(&case, &arguments, &scratch.path().join("cache")) else {
                status = ExitCode::FAILURE;
                continue;
            };
            let speed_up = theirs.seconds / ours.seconds;
            let (their_time, our_time) = (theirs.seconds * 1e3, ours.seconds * 1e3);
            println!(
                "{:<32}{their_time:>12.1}{our_time:>10.1}{speed_up:>10.2}{:>13.0}{:>8.0}",
                case.name, theirs.megabytes, ours.megabytes
            );
            speed_ups.push(speed_up);
            memory.push(ours.megabytes / theirs.megabytes);
        }
        let worst = speed_ups.iter().copied().fold(f64::INFINITY, f64::min);
        let (mean, memory) = (geometric_mean(&speed_ups), geometric_mean(&memory));
        println!("geometric mean {mean:.2}, worst {worst:.2}, memory {memory:.2}\n");
    }
    status
}

/// The baseline's cost and rvm's, unless their results differ.
fn measure(case: &Case, arguments: &Arguments, cache: &Path) -> Option<[Cost; 2]> {
    let rvm = |options: &[String]| {
        if arguments.cold && cache.exists() {
            fs::remove_dir_all(cache).unwrap();
        }
        let mut command = shared::rvm();
        command.env("RVM_CACHE_DIR", cache).args(options).args(&case.arguments);
        run(case, command)
    };
    let training = matches!(arguments.against, Baseline::Trained).then(|| trained::train(case));
    let baseline = || match arguments.against {
        Baseline::Rvm => rvm(&[]),
        Baseline::Java | Baseline::Trained => {
            let mut command = shared::jdk_tool("java");
            command.args(training.as_ref().map_or(&case.arguments, |training| &training.arguments));
            run(case, command)
        }
    };
    if !arguments.cold {
        for _ in 0..case.runs_to_fill_cache {
            rvm(&[]);
        }
    }
    let (mut theirs, mut ours) = (Vec::new(), Vec::new());
    for _ in 0..arguments.runs.unwrap_or(case.runs) {
        let (expected, actual) = (baseline(), rvm(&arguments.with));
        if !actual.agrees_with(&expected) {
            eprintln!("{} differs:\n{:#?}\n{:#?}", case.name, expected.output, actual.output);
            return None;
        }
        theirs.push(expected);
        ours.push(actual);
    }
    Some([theirs, ours].map(|runs| Cost {
        seconds: median(runs.iter().map(|run| steady::steady_seconds(&run.output))),
        megabytes: median(runs.iter().map(|run| run.output.peak_memory as f64 / 1024.0)),
    }))
}

/// Leaves the machine idle for the next run.
fn run(case: &Case, command: Command) -> Outcome {
    let outcome = case.run(command);
    while wait(WaitOptions::empty()).is_ok() {}
    outcome
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}
