//! What a VM is asked to be and to run, as plain data. The launcher fills it in from the command line.

pub mod flags;
pub mod home;
pub mod logs;
mod task;
pub mod tools;

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::OnceLock;

pub use task::{Goal, Release, Settings, Task};

use logs::{Log, Topic};
use tools::Tools;

pub const MIN_HEAP: usize = 4 << 20;
/// What 32-bit references can address, less the collector's room to copy into.
pub const MAX_HEAP: usize = 28 << 30;
pub const DEFAULT_JIT_THRESHOLD: u32 = 1000;

#[derive(Clone, Debug)]
pub struct Config {
    /// The root of a JDK, or of a [home] that stands for one, with links resolved.
    pub java_home: PathBuf,
    /// That JDK's, such as 21.
    pub feature_release: u16,
    /// System properties in order; a later one wins. The class path and module options are among them,
    /// under the names that the JDK reads (`java.class.path`, `jdk.module.addopens.0` and so on).
    pub properties: Vec<(OsString, OsString)>,
    /// The VM's options that `java` has too, for `RuntimeMXBean.getInputArguments`.
    pub vm_arguments: Vec<OsString>,
    /// Folders and jars that the boot loader searches after the JDK.
    pub boot_class_path: Vec<PathBuf>,
    /// Each patched module, and the folders and jars that are searched before it.
    pub patched_modules: Vec<(OsString, Vec<PathBuf>)>,
    pub initial_heap: usize,
    pub max_heap: usize,
    /// The most class metadata that the program may add to the boot's.
    pub max_metaspace: Option<usize>,
    /// How long an unused soft reference lasts for each free MB of the heap; `None` is until the heap is full.
    pub soft_reference_millis_per_mb: Option<usize>,
    /// Whether `System.gc` collects.
    pub explicit_gc: bool,
    /// Off, a class and its loader live as long as the VM.
    pub class_unloading: bool,
    pub failures: Failures,
    pub traces: StackTraces,
    /// Where the messages go that HotSpot would print in its own name, if anywhere.
    pub messages: Option<Stream>,
    pub logs: Vec<Log>,
    /// Whether the limits of the process's container count.
    pub container_support: bool,
    /// Whether to raise the soft limit on open files to the hard one.
    pub raise_open_file_limit: bool,
    /// Whether to leave `SIGHUP`, `SIGINT`, `SIGQUIT` and `SIGTERM` alone.
    pub reduce_signal_usage: bool,
    /// What `-Xss` means to `java`: threads hold at least as many frames as they do there.
    pub stack_size: usize,
    pub processors: usize,
    pub enable_preview: bool,
    /// Off, no `finalize` method is called.
    pub finalization: bool,
    /// Whether to verify classes that the boot loader does not supply.
    pub verify: bool,
    pub assertions: Assertions,
    /// The invocation on which a method is compiled; `None` only interprets.
    pub jit_threshold: Option<u32>,
    /// Whether a method may be compiled before its threshold, along with one that has reached it.
    pub compiles_warm_methods: bool,
    /// `None` stops at the template tier.
    pub optimiser: Option<Optimiser>,
    /// Off, every virtual and interface call looks its target up afresh.
    pub inline_caches: bool,
    /// Off, compiled code uses only the instructions that every CPU of this kind has.
    pub cpu_extensions: bool,
    /// Once `main` has started, collect and check the heap after this many allocations.
    pub gc_stress: Option<u64>,
    /// Keep the old space always being marked, and check the heap after each collection.
    pub mark_stress: bool,
    pub stats: bool,
    /// Whether the start-up cache may be read and written.
    pub cache: bool,
    /// Where to save classes generated at run time.
    pub dump_classes: Option<PathBuf>,
    pub views: Views,
    pub tools: Tools,
}

#[derive(Clone, Debug, Default)]
pub struct Optimiser {
    /// Every compiled method keeps a profile, and the thread that makes this call of it stops to optimise it. Without
    /// one, a clock finds the hot methods, and they are optimised in the background.
    pub threshold: Option<u32>,
    /// One guard in this many fails for no reason.
    pub deopt_stress: Option<u32>,
    pub skipped: Vec<rvm_opt::Pass>,
}

/// What to do when memory runs out or the VM crashes.
#[derive(Clone, Debug)]
pub struct Failures {
    pub exit_on_out_of_memory: bool,
    pub crash_on_out_of_memory: bool,
    pub heap_dump_wanted: bool,
    /// A file, or the folder for one.
    pub heap_dump_path: PathBuf,
    /// A level of gzip, or zero.
    pub heap_dump_compression: u8,
    /// Shell commands, separated by semicolons.
    pub on_out_of_memory: OsString,
    pub on_error: OsString,
    /// Off, a crash ends the process with status 1 and not with `SIGABRT`.
    pub core_dump: bool,
}

impl Default for Failures {
    fn default() -> Self {
        Self {
            exit_on_out_of_memory: false,
            crash_on_out_of_memory: false,
            heap_dump_wanted: false,
            heap_dump_path: PathBuf::new(),
            heap_dump_compression: 0,
            on_out_of_memory: OsString::new(),
            on_error: OsString::new(),
            core_dump: true,
        }
    }
}

impl Failures {
    pub fn watches_memory(&self) -> bool {
        self.exit_on_out_of_memory
            || self.crash_on_out_of_memory
            || self.heap_dump_wanted
            || !self.on_out_of_memory.is_empty()
    }
}

#[derive(Clone, Debug)]
pub struct StackTraces {
    /// Whether a `Throwable` records one at all.
    pub in_throwables: bool,
    /// The most frames that it records.
    pub max_depth: Option<usize>,
    /// Whether the frames of lambdas' classes and of method handles are shown.
    pub show_hidden: bool,
    /// Whether a `NullPointerException` says what was null.
    pub explain_null: bool,
}

impl Default for StackTraces {
    fn default() -> Self {
        Self { in_throwables: true, max_depth: Some(1024), show_hidden: false, explain_null: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    /// A reader that has gone away is no fault of ours, so errors are dropped.
    pub fn print(self, text: &str) {
        let _ = match self {
            Stream::Stdout => io::stdout().write_all(text.as_bytes()),
            Stream::Stderr => io::stderr().write_all(text.as_bytes()),
        };
    }
}

/// Ways of watching the program. A pattern is a glob over names such as `com.acme.Main.add`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Views {
    /// Patterns of the methods to step through.
    pub trace: Vec<String>,
    /// Patterns of the methods whose machine code to print.
    pub disassemble: Vec<String>,
    /// Where to write the HTML report.
    pub report: Option<PathBuf>,
    /// Where to write the sampled times as JSON.
    pub profile: Option<PathBuf>,
    pub perf_map: bool,
    /// Whether the VM's `tracing` events are being printed.
    pub logged: bool,
    /// Whether those of the topic `inline` are among them.
    pub logs_inlining: bool,
    /// Whether the views begin with the JDK's boot, and not with the program.
    pub include_boot: bool,
}

impl Config {
    pub fn logs_topic(&self, topic: Topic) -> bool {
        self.logs.iter().any(|log| log.topics.contains(&topic))
    }

    /// A small VM with no properties of its own.
    pub fn minimal(java_home: PathBuf, feature_release: u16) -> Self {
        Self {
            java_home,
            feature_release,
            properties: Vec::new(),
            vm_arguments: Vec::new(),
            boot_class_path: Vec::new(),
            patched_modules: Vec::new(),
            initial_heap: MIN_HEAP,
            max_heap: 256 << 20,
            max_metaspace: None,
            soft_reference_millis_per_mb: None,
            explicit_gc: true,
            class_unloading: true,
            failures: Failures::default(),
            traces: StackTraces::default(),
            messages: Some(Stream::Stdout),
            logs: Vec::new(),
            container_support: true,
            raise_open_file_limit: true,
            reduce_signal_usage: false,
            stack_size: 1 << 20,
            processors: 1,
            enable_preview: false,
            finalization: true,
            verify: true,
            assertions: Assertions::default(),
            jit_threshold: Some(DEFAULT_JIT_THRESHOLD),
            compiles_warm_methods: true,
            optimiser: Some(Optimiser::default()),
            inline_caches: true,
            cpu_extensions: true,
            gc_stress: None,
            mark_stress: false,
            stats: false,
            cache: false,
            dump_classes: None,
            views: Views::default(),
            tools: Tools::default(),
        }
    }

    /// Whether somebody is watching or steering how the program warms up, so that it must really do so.
    pub fn observes(&self) -> bool {
        self.views != Views::default()
            || self.dump_classes.is_some()
            || !self.tools.native_agents.is_empty()
            || self.jit_threshold != Some(DEFAULT_JIT_THRESHOLD)
            || !self.inline_caches
            || self.logs_topic(Topic::ClassLoad)
            || self.patches_jdk()
    }

    /// Whether the JDK's classes may differ from those in its `lib/modules`, of which the start-up cache is made.
    pub fn patches_jdk(&self) -> bool {
        let mut names = self.patched_modules.iter().map(|(name, _)| name.as_encoded_bytes());
        names.any(|name| name.starts_with(b"java.") || name.starts_with(b"jdk."))
    }

    pub fn property(&self, name: &str) -> Option<&OsStr> {
        self.properties.iter().rfind(|(other, _)| other == name).map(|(_, value)| value.as_os_str())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Assertions {
    /// `-ea` or `-da` with no argument.
    pub user: bool,
    /// `-esa` or `-dsa`.
    pub system: bool,
    /// Dotted class names, in command-line order, and whether each is enabled.
    pub classes: Vec<(String, bool)>,
    /// Dotted package names without the `...`; the unnamed package is empty.
    pub packages: Vec<(String, bool)>,
}

/// The entry point, in the terms of the JDK's `LauncherHelper`.
#[derive(Clone, Debug)]
pub enum Entry {
    Class(OsString),
    Jar(OsString),
    /// `module` or `module/class`.
    Module(OsString),
    /// The JDK's source launcher; the file is the first of the program's arguments.
    Source,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub entry: Entry,
    pub arguments: Vec<OsString>,
}

static CONFIG: OnceLock<Config> = OnceLock::new();

/// The configuration of the process's one VM.
pub fn config() -> &'static Config {
    CONFIG.get().expect("set before the VM starts")
}

/// Fails if the process has a VM already.
pub fn install(config: Config) -> Result<(), String> {
    CONFIG.set(config).map_err(|_| "a process can start only one VM".into())
}
