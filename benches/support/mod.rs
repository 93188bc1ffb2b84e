//! The benchmarks that compare tiers, and the VMs they run on.

#[path = "../../tests/support/mod.rs"]
mod shared;
pub mod steady;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub use shared::Output;
use shared::{JavaProgram, ROOT, Run};

#[derive(Clone, Copy)]
pub enum Vm {
    Interpreter,
    Jit,
    HotSpotInterpreter,
    HotSpotC1,
    HotSpot,
}

impl Vm {
    pub fn label(self) -> &'static str {
        match self {
            Vm::Interpreter => "interpreter",
            Vm::Jit => "JIT",
            Vm::HotSpotInterpreter => "java -Xint",
            Vm::HotSpotC1 => "C1",
            Vm::HotSpot => "java",
        }
    }

    fn command(self, rvm_options: &[String]) -> Command {
        let (mut command, options) = match self {
            Vm::Interpreter | Vm::Jit => (shared::rvm(), rvm_options),
            _ => (shared::jdk_tool("java"), &[][..]),
        };
        command.args(options).args(match self {
            Vm::Interpreter | Vm::HotSpotInterpreter => Some("-Xint"),
            Vm::HotSpotC1 => Some("-XX:TieredStopAtLevel=1"),
            Vm::Jit | Vm::HotSpot => None,
        });
        command
    }
}

/// How to run a benchmark.
#[derive(Clone)]
pub struct Setting<'a> {
    /// Of the benchmark's loop, or of the whole process if start-up is what is timed.
    pub iterations: usize,
    /// Multiplies a workload's amount of work.
    pub size: usize,
    pub rvm_options: &'a [String],
    /// What one iteration of a loop took, given the run's output.
    pub seconds: fn(&Output) -> f64,
}

pub struct Benchmark {
    pub name: String,
    program: JavaProgram,
    classes: PathBuf,
}

impl Benchmark {
    /// Those whose names contain any of `filters`, or all.
    pub fn matching(filters: &[String]) -> Vec<Benchmark> {
        let mut benchmarks = Vec::new();
        for folder in ["tests/java/startup", "benches/java"].map(|folder| Path::new(ROOT).join(folder)) {
            let classes = shared::compile(&shared::files_under(&folder));
            let new = |program: JavaProgram| Benchmark { name: program.name(), program, classes: classes.clone() };
            benchmarks.extend(JavaProgram::all_under(&folder).into_iter().map(new));
        }
        benchmarks.retain(|it| filters.is_empty() || filters.iter().any(|filter| it.name.contains(filter)));
        benchmarks
    }

    pub fn times_start_up(&self) -> bool {
        self.name.starts_with("startup/")
    }

    pub fn run(&self, vm: Vm, setting: &Setting<'_>) -> Output {
        const SEED: usize = 42;
        let (mut command, folder) = (vm.command(setting.rvm_options), shared::scratch_folder());
        if self.times_start_up() {
            self.program.add_to(&mut command, &self.classes);
        } else {
            let arguments = [setting.iterations, SEED, setting.size].map(|number| number.to_string());
            self.program.add_to(command.arg("-Xmx1g"), &self.classes).args(arguments);
        }
        let output = command.current_dir(&folder).run_with("", Duration::from_secs(1800));
        assert_eq!(output.status, 0, "{} failed on {}:\n{}", self.name, vm.label(), output.stderr);
        output
    }

    /// Seconds for each VM, which must all print the same result.
    ///
    /// For start-up this is the median of whole processes, after one that fills the caches.
    pub fn time<const N: usize>(&self, vms: [Vm; N], setting: &Setting<'_>) -> [f64; N] {
        let mut result = None;
        let mut run = |vm: Vm| {
            let output = self.run(vm, setting);
            let expected = result.get_or_insert_with(|| output.stdout.clone());
            assert_eq!(&output.stdout, expected, "{}: {} disagrees with {}", self.name, vm.label(), vms[0].label());
            output
        };
        if !self.times_start_up() {
            return vms.map(|vm| (setting.seconds)(&run(vm)));
        }
        let rounds: Vec<_> = (0..=setting.iterations).map(|_| vms.map(|vm| run(vm).elapsed)).collect();
        std::array::from_fn(|vm| {
            let mut times: Vec<_> = rounds[1..].iter().map(|round| round[vm]).collect();
            times.sort();
            times[times.len() / 2].as_secs_f64()
        })
    }
}
