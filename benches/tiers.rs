//! Prints the interpreter, the JIT and HotSpot side by side.

mod support;

use clap::Parser;

use support::steady::steady_seconds;
use support::{Benchmark, Setting, Vm};

/// Times rvm's tiers and HotSpot's on the same programs.
#[derive(Parser)]
struct Arguments {
    /// Run only benchmarks whose names contain one of these, such as `peak` or `Proxies`.
    filters: Vec<String>,
    /// Iterations of each compiled benchmark.
    #[arg(long, default_value_t = 16, value_parser = clap::value_parser!(u16).range(1..))]
    iterations: u16,
    /// Multiply the work of each benchmark under `workloads`.
    #[arg(long, default_value_t = 1)]
    size: usize,
    /// Leave out the two interpreters, which take most of the time.
    #[arg(long)]
    compiled_only: bool,
    /// An option for rvm.
    #[arg(long, allow_hyphen_values = true)]
    with: Vec<String>,
    /// Passed by `cargo bench`, and not by `cargo test`.
    #[arg(long, hide = true)]
    bench: bool,
}

const INTERPRETERS: [Vm; 2] = [Vm::Interpreter, Vm::HotSpotInterpreter];
const COMPILERS: [Vm; 3] = [Vm::Jit, Vm::HotSpotC1, Vm::HotSpot];
const INTERPRETED_ITERATIONS: usize = 2;

fn main() {
    let arguments = Arguments::parse();
    if !arguments.bench {
        return;
    }
    let times = INTERPRETERS.into_iter().chain(COMPILERS).map(|vm| vm.label().into());
    println!("Milliseconds, then speed-ups: above 1, the first named is faster.\n");
    print_row("", times.chain(["JIT:interp.", "interp.:Xint", "JIT:C1", "JIT:java"].map(String::from)));

    let compiled = Setting {
        iterations: arguments.iterations.into(),
        size: arguments.size,
        rvm_options: &arguments.with,
        seconds: steady_seconds,
    };
    for suite in Benchmark::matching(&arguments.filters).chunk_by(|a, b| suite_of(a) == suite_of(b)) {
        let speed_ups: Vec<_> = suite.iter().map(|it| measure(it, &compiled, arguments.compiled_only)).collect();
        let mean =
            |column: usize| (speed_ups.iter().map(|row| row[column].ln()).sum::<f64>() / suite.len() as f64).exp();
        let blanks = std::iter::repeat_n(String::new(), INTERPRETERS.len() + COMPILERS.len());
        print_row("geometric mean", blanks.chain((0..4).map(|column| cell(mean(column)))));
        println!();
    }
}

fn suite_of(benchmark: &Benchmark) -> Option<&str> {
    benchmark.name.split('/').next()
}

/// Prints the benchmark's row, and returns its speed-ups.
fn measure(benchmark: &Benchmark, compiled: &Setting<'_>, compiled_only: bool) -> [f64; 4] {
    let iterations = if benchmark.times_start_up() { compiled.iterations } else { INTERPRETED_ITERATIONS };
    let interpreted = Setting { iterations, ..compiled.clone() };
    let [interpreter, xint] = if compiled_only { [f64::NAN; 2] } else { benchmark.time(INTERPRETERS, &interpreted) };
    let [jit, c1, java] = benchmark.time(COMPILERS, compiled);
    let speed_ups = [interpreter / jit, xint / interpreter, c1 / jit, java / jit];
    let milliseconds = [interpreter, xint, jit, c1, java].map(|seconds| seconds * 1e3);
    print_row(&benchmark.name, milliseconds.into_iter().chain(speed_ups).map(cell));
    speed_ups
}

fn cell(value: f64) -> String {
    if value.is_nan() { "-".into() } else { format!("{value:.2}") }
}

fn print_row(label: &str, cells: impl Iterator<Item = String>) {
    println!("{label:<28}{}", cells.map(|cell| format!("{cell:>13}")).collect::<String>());
}
