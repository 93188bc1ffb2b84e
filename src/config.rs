//! What a VM is asked to be and to run, as plain data. The launcher fills it in from the command line.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

pub const MIN_HEAP: usize = 4 << 20;
/// What 32-bit references can address, less the collector's room to copy into.
pub const MAX_HEAP: usize = 28 << 30;
pub const DEFAULT_JIT_THRESHOLD: u32 = 1000;

#[derive(Clone, Debug)]
pub struct Config {
    /// The root of a JDK 17, with links resolved.
    pub java_home: PathBuf,
    /// System properties in order; a later one wins. The class path and module options are among them,
    /// under the names that the JDK reads (`java.class.path`, `jdk.module.addopens.0` and so on).
    pub properties: Vec<(OsString, OsString)>,
    /// The VM's options as they were typed, for `RuntimeMXBean.getInputArguments`.
    pub vm_arguments: Vec<OsString>,
    /// Folders and jars that the boot loader searches after the JDK.
    pub boot_class_path: Vec<PathBuf>,
    pub initial_heap: usize,
    pub max_heap: usize,
    pub exit_on_out_of_memory: bool,
    /// What `-Xss` means to `java`: threads hold at least as many frames as they do there.
    pub stack_size: usize,
    pub processors: usize,
    pub enable_preview: bool,
    /// Whether to verify classes that the boot loader does not supply.
    pub verify: bool,
    pub assertions: Assertions,
    /// The invocation on which a method is compiled; `None` only interprets.
    pub jit_threshold: Option<u32>,
    /// Whether a method may be compiled before its threshold, along with one that has reached it.
    pub compiles_warm_methods: bool,
    /// Off, every virtual and interface call looks its target up afresh.
    pub inline_caches: bool,
    /// Off, compiled code uses only the instructions that every CPU of this kind has.
    pub cpu_extensions: bool,
    /// Once `main` has started, collect and check the heap after this many allocations.
    pub gc_stress: Option<u64>,
    pub stats: bool,
    /// Whether the start-up cache may be read and written.
    pub cache: bool,
    /// Where to save classes generated at run time.
    pub dump_classes: Option<PathBuf>,
    pub views: Views,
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
    /// Whether the views begin with the JDK's boot, and not with the program.
    pub include_boot: bool,
}

impl Config {
    /// A small VM with no properties of its own.
    pub fn minimal(java_home: PathBuf) -> Self {
        Self {
            java_home,
            properties: Vec::new(),
            vm_arguments: Vec::new(),
            boot_class_path: Vec::new(),
            initial_heap: MIN_HEAP,
            max_heap: 256 << 20,
            exit_on_out_of_memory: false,
            stack_size: 1 << 20,
            processors: 1,
            enable_preview: false,
            verify: true,
            assertions: Assertions::default(),
            jit_threshold: Some(DEFAULT_JIT_THRESHOLD),
            compiles_warm_methods: true,
            inline_caches: true,
            cpu_extensions: true,
            gc_stress: None,
            stats: false,
            cache: false,
            dump_classes: None,
            views: Views::default(),
        }
    }

    /// Whether somebody is watching or steering how the program warms up, so that it must really do so.
    pub fn observes(&self) -> bool {
        self.views != Views::default()
            || self.dump_classes.is_some()
            || self.gc_stress.is_some()
            || self.jit_threshold != Some(DEFAULT_JIT_THRESHOLD)
            || !self.inline_caches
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
