//! Fails if rvm has become slower than `benches/baseline.json` allows.
//!
//! Machines differ and are noisy, so no time is recorded: only ratios of times taken together, and counters.

mod support;

use std::collections::BTreeMap;
use std::fs;
use std::process::ExitCode;

use clap::Parser;
use regex_lite::Regex;

use support::steady::{iteration_seconds, mean, steady_seconds};
use support::{Benchmark, Output, Setting, Vm};

/// Checks speed-ups and counters against the committed baseline. A regression gives status 3.
#[derive(Parser)]
struct Arguments {
    /// Check only benchmarks whose names contain one of these.
    filters: Vec<String>,
    /// Record today's figures as the baseline for this CPU architecture.
    #[arg(long, conflicts_with = "with")]
    refresh: bool,
    /// An option for rvm, such as --no-inline-caches to see the gate fail.
    #[arg(long, allow_hyphen_values = true)]
    with: Vec<String>,
    /// A figure has regressed only if it is out of bounds in this many measurements.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    attempts: u8,
    /// Passed by `cargo bench`, and not by `cargo test`.
    #[arg(long, hide = true)]
    bench: bool,
}

const BASELINE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/baseline.json");
const REGRESSED: u8 = 3;

const QUICK_SET: &[&str] = &[
    "startup/Hello",
    "startup/StreamsAndFormat",
    "peak/BoxedCollections",
    "peak/GenerationalHeap",
    "peak/IntArrays",
    "peak/InterfaceCalls",
    "peak/Recursion",
    "peak/VirtualCalls",
];

/// Of each figure, for a new baseline.
const SAMPLES: usize = 5;
/// Enough iterations of a compiled loop to have collections among them.
const STRETCH: usize = 4;
const SPEED_TOLERANCE: f64 = 0.3;
/// What inlining gains over C2's indirect calls depends on the CPU's branch predictor.
const OPTIMISER_TOLERANCE: f64 = 0.5;
/// Counters repeat on one JDK build, but move a little from one update to the next.
const COUNTER_TOLERANCE: f64 = 0.05;

/// A name, its place in `--stats`, whether more is better, and its slack. The lengths of paths decide whether a few of
/// the JDK's methods reach the threshold, so the slack is five methods' worth.
type Counter = (&'static str, &'static str, bool, f64);

const TEMPLATE_COUNTERS: &[Counter] = &[
    ("classes loaded", r"classes loaded: (\d+)", false, 5.0),
    ("methods compiled", r"methods compiled: (\d+)", false, 5.0),
    ("machine code bytes", r"machine code: (\d+)", false, 2000.0),
    ("inline cache misses", r"inline cache misses: (\d+)", false, 5.0),
    ("monomorphic caches", r"inline caches: (\d+) monomorphic", true, 5.0),
];

/// A threshold takes the clock and the background thread out of the optimiser's decisions.
const OPTIMISER_THRESHOLD: &str = "--opt-threshold=5000";
const OPTIMISER_COUNTERS: &[Counter] = &[
    ("optimisations", r"\boptimisations: (\d+)", false, 2.0),
    ("optimised code bytes", r"optimised code: (\d+)", false, 1000.0),
    ("deoptimisations", r"deoptimisations: (\d+)", false, 16.0),
];

/// By architecture, benchmark and figure.
type Baseline = BTreeMap<String, BTreeMap<String, BTreeMap<String, f64>>>;

struct Figure {
    name: &'static str,
    value: f64,
    more_is_better: bool,
    tolerance: f64,
    slack: f64,
}

impl Figure {
    fn speed_up(name: &'static str, value: f64) -> Figure {
        Figure {
            name,
            value: (value * 100.0).round() / 100.0,
            more_is_better: true,
            tolerance: SPEED_TOLERANCE,
            slack: 0.0,
        }
    }

    fn is_within(&self, recorded: f64) -> bool {
        let loss = if self.more_is_better { recorded - self.value } else { self.value - recorded };
        loss <= recorded * self.tolerance + self.slack
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if !arguments.bench {
        return ExitCode::SUCCESS;
    }
    let mut benchmarks = Benchmark::matching(&arguments.filters);
    benchmarks.retain(|benchmark| QUICK_SET.contains(&benchmark.name.as_str()));
    assert!(!benchmarks.is_empty(), "the filters match none of {QUICK_SET:?}");
    let mut baseline: Baseline = serde_json::from_slice(&fs::read(BASELINE).unwrap()).unwrap();
    let recorded = baseline.entry(std::env::consts::ARCH.into()).or_default();

    if arguments.refresh {
        recorded.extend(benchmarks.iter().map(|benchmark| (benchmark.name.clone(), typical_figures(benchmark))));
        fs::write(BASELINE, serde_json::to_string_pretty(&baseline).unwrap() + "\n").unwrap();
        return ExitCode::SUCCESS;
    }
    let mut failures = 0;
    for benchmark in &benchmarks {
        let Some(recorded) = recorded.get(&benchmark.name) else {
            eprintln!("{} has no baseline; run `cargo bench --bench regression -- --refresh`", benchmark.name);
            return ExitCode::FAILURE;
        };
        failures += count_regressions(benchmark, recorded, &arguments);
    }
    println!("{failures} figures regressed");
    ExitCode::from(if failures == 0 { 0 } else { REGRESSED })
}

/// The median of each figure, so that a lucky run does not set the bar.
fn typical_figures(benchmark: &Benchmark) -> BTreeMap<String, f64> {
    let mut samples = BTreeMap::<_, Vec<_>>::new();
    for figure in (0..SAMPLES).flat_map(|_| measure(benchmark, &[])) {
        samples.entry(figure.name).or_default().push(figure.value);
    }
    samples.values_mut().for_each(|values| values.sort_by(f64::total_cmp));
    println!("{}: {samples:?}", benchmark.name);
    samples.into_iter().map(|(name, values)| (name.into(), values[SAMPLES / 2])).collect()
}

fn count_regressions(benchmark: &Benchmark, recorded: &BTreeMap<String, f64>, arguments: &Arguments) -> usize {
    let mut unproven = recorded.clone();
    for attempt in 1..=arguments.attempts {
        for figure in measure(benchmark, &arguments.with) {
            let Some(&expected) = unproven.get(figure.name) else { continue };
            let verdict = if figure.is_within(expected) {
                unproven.remove(figure.name);
                "ok"
            } else if attempt < arguments.attempts {
                "measuring again"
            } else {
                "REGRESSED"
            };
            println!(
                "{:<26}{:<28}{:>10} (baseline {expected:>8})  {verdict}",
                benchmark.name, figure.name, figure.value
            );
        }
        if unproven.is_empty() {
            break;
        }
    }
    unproven.len()
}

fn measure(benchmark: &Benchmark, rvm_options: &[String]) -> Vec<Figure> {
    let setting = |iterations| Setting { iterations, size: 1, rvm_options, seconds: steady_seconds };
    let compiled = Setting { seconds: fastest_stretch, ..setting(24) };
    let templates = &[rvm_options, &["--no-opt".into()]].concat();
    let mut figures = count(benchmark, templates, TEMPLATE_COUNTERS);
    if benchmark.times_start_up() {
        let [rvm, java] = benchmark.time([Vm::Jit, Vm::HotSpot], &setting(15));
        figures.push(Figure::speed_up("start-up over java", java / rvm));
        return figures;
    }
    let [interpreter, xint] = benchmark.time([Vm::Interpreter, Vm::HotSpotInterpreter], &setting(1));
    let [jit, c1] = benchmark.time([Vm::Jit, Vm::HotSpotC1], &Setting { rvm_options: templates, ..compiled });
    let [optimised, java] = benchmark.time([Vm::Jit, Vm::HotSpot], &compiled);
    figures.extend([
        Figure::speed_up("JIT over interpreter", interpreter / jit),
        Figure::speed_up("interpreter over java -Xint", xint / interpreter),
        Figure::speed_up("JIT over C1", c1 / jit),
        Figure { tolerance: OPTIMISER_TOLERANCE, ..Figure::speed_up("optimiser over java", java / optimised) },
    ]);
    figures.extend(count(benchmark, &[rvm_options, &[OPTIMISER_THRESHOLD.into()]].concat(), OPTIMISER_COUNTERS));
    figures
}

/// The mean of the fastest iterations in a row. A mean of them all would include the heap's growth, and a virtual
/// machine's host may take ten iterations' time to supply the pages for that.
fn fastest_stretch(output: &Output) -> f64 {
    iteration_seconds(output).windows(STRETCH).map(mean).min_by(f64::total_cmp).expect("too few iterations")
}

fn count(benchmark: &Benchmark, rvm_options: &[String], counters: &[Counter]) -> Vec<Figure> {
    // What the cache holds depends on earlier runs, and counters must not.
    let rvm_options = &[rvm_options, &["--stats".into(), "--no-cache".into()]].concat();
    let stats =
        benchmark.run(Vm::Jit, &Setting { iterations: 4, size: 1, rvm_options, seconds: steady_seconds }).stderr;
    let read = |&(name, pattern, more_is_better, slack): &Counter| {
        let found = Regex::new(pattern).unwrap().captures(&stats).unwrap_or_else(|| panic!("no {name} in:\n{stats}"));
        Figure { name, value: found[1].parse().unwrap(), more_is_better, tolerance: COUNTER_TOLERANCE, slack }
    };
    counters.iter().map(read).collect()
}
