//! The options as given, before any default is filled in.
//!
//! [`table`] defines each option once; parsing, help, completions and the man page all read it.

mod agents;
mod definition;
mod hotspot;
mod memory;
mod parse;
pub mod table;
mod values;
mod xlog;

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

pub use definition::{Completion, Definition, Form, Group};
pub use parse::Dialect;

use super::compare::{Forwarded, Settings};
use super::jdk::Jdk;
use super::machine::Machine;
use super::manual::Shell;
use super::{FlagListings, Logging, Result, Stream};
use crate::base::config::logs::Log;
use crate::base::config::tools::Tools;
use crate::base::config::{
    self, Assertions, Config, DEFAULT_JIT_THRESHOLD, Failures, Goal, MAX_HEAP, Optimiser, StackTraces, Views,
};
use crate::lifecycle::launcher::error;

/// Something to print instead of running a program.
#[derive(Clone, Copy)]
pub enum Request {
    Help(Stream),
    Version(Stream),
    FullVersion(Stream),
    ManPage,
    CacheInfo,
    ClearCache,
    Completions(Shell),
}

/// How an option says the target is to be read.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Jar,
    Module,
    Source,
}

#[derive(Default)]
pub struct Options {
    pub request: Option<Request>,
    pub show_version: Option<Stream>,
    pub module_query: Option<Goal>,
    pub dry_run: bool,
    pub flag_listings: FlagListings,
    pub java_home: Option<PathBuf>,
    pub create_home: Option<PathBuf>,
    pub logging: Logging,
    pub compare: Option<Settings>,
    pub forwarded: Forwarded,
    pub views: Views,

    pub mode: Option<Mode>,
    /// The class, class file, jar, module or source file to run.
    pub target: Option<OsString>,
    pub arguments: Vec<OsString>,
    pub class_path: Option<OsString>,
    pub vm_arguments: Vec<OsString>,

    properties: Vec<(OsString, OsString)>,
    /// How many properties each numbered family, such as `jdk.module.addopens`, has so far.
    numbered: Vec<(&'static str, usize)>,
    boot_class_path: Vec<PathBuf>,
    patched_modules: Vec<(OsString, Vec<PathBuf>)>,
    memory: memory::Sizes,
    max_metaspace: Option<usize>,
    soft_reference_millis_per_mb: Option<usize>,
    largest_shared_integer: Option<usize>,
    processors: Option<usize>,
    ignore_container: bool,
    enable_preview: bool,
    no_finalization: bool,
    skip_verification: bool,
    verify_boot_classes: bool,
    ignore_explicit_gc: bool,
    never_collect: bool,
    keep_classes: bool,
    keep_open_file_limit: bool,
    reduce_signal_usage: bool,
    failures: Failures,
    /// The text after each `-javaagent:`.
    java_agents: Vec<OsString>,
    tools: Tools,
    traces: StackTraces,
    assertions: Assertions,
    interpret_only: bool,
    jit_threshold: Option<u32>,
    no_optimiser: bool,
    optimiser: Optimiser,
    no_inline_caches: bool,
    no_cpu_extensions: bool,
    no_cache: bool,
    gc_stress: Option<u64>,
    mark_stress: bool,
    stats: bool,
    dump_classes: Option<PathBuf>,

    /// The whole `-XshowSettings` option.
    show_settings: Option<String>,
    hide_messages: bool,
    messages_to_stderr: bool,
    logs: Vec<Log>,
    verbose_gc: bool,
    print_gc: bool,
    print_gc_details: bool,
    has_gc_log_file: bool,

    literal_at_signs: bool,
    in_options_file: bool,
    ignore_unrecognized: bool,
    /// The options that not every JDK has, each with the first feature release that does.
    recent: Vec<(String, u16)>,
    /// The first unknown option. It is reported last, because `-XX:+IgnoreUnrecognizedVMOptions` may follow it.
    unrecognized: Option<super::Error>,
}

impl Options {
    pub fn set_property(&mut self, name: &str, value: &OsStr) {
        self.properties.push((name.into(), value.into()));
    }

    /// The JDK reads a repeatable module option from `family.0`, `family.1` and so on.
    pub fn add_numbered(&mut self, family: &'static str, value: &OsStr) {
        let known = self.numbered.iter().position(|&(name, _)| name == family);
        let place = known.unwrap_or_else(|| {
            self.numbered.push((family, 0));
            self.numbered.len() - 1
        });
        self.set_property(&format!("{family}.{}", self.numbered[place].1), value);
        self.numbered[place].1 += 1;
    }

    /// Whether the VM has something to print as it starts, even if it runs no program.
    pub fn has_reports(&self) -> bool {
        let FlagListings { given, changed, all } = self.flag_listings;
        let has_agents = !self.java_agents.is_empty() || !self.tools.native_agents.is_empty();
        given || changed || all || self.show_settings.is_some() || !self.logs.is_empty() || has_agents
    }

    pub fn settings(&self) -> Option<config::Settings> {
        let heap = |size: Option<usize>| size.map(|size| size.min(MAX_HEAP));
        let sizes = [heap(self.memory.initial_heap), heap(self.memory.max_heap), self.memory.stack];
        Some(config::Settings { option: self.show_settings.clone()?, sizes })
    }

    pub fn into_config(mut self, jdk: &Jdk) -> Result<Config> {
        let feature_release = jdk.feature_release().number;
        if !self.ignore_unrecognized
            && let Some((word, since)) = self.recent.iter().find(|(_, since)| *since > feature_release)
        {
            return Err(error!("{word} needs JDK {since}, and {} is JDK {feature_release}", jdk.home.display()));
        }
        self.prepare_agents()?;
        // The flag wins over the property, whichever came first.
        if let Some(high) = self.largest_shared_integer {
            self.set_property("java.lang.Integer.IntegerCache.high", high.to_string().as_ref());
        }
        let machine = Machine::new(!self.ignore_container);
        let (initial_heap, max_heap) = self.memory.heap(|| machine.memory())?;
        let message_stream = if self.messages_to_stderr { Stream::Stderr } else { Stream::Stdout };
        // Only compiled code keeps a profile.
        let before_optimising = self
            .optimiser
            .threshold
            .filter(|_| !self.no_optimiser)
            .map(|calls| (calls / 5).clamp(1, DEFAULT_JIT_THRESHOLD));
        let jit_threshold = self.jit_threshold.or(before_optimising);
        let config = Config {
            java_home: jdk.home.clone(),
            feature_release,
            properties: self.properties,
            vm_arguments: self.vm_arguments,
            boot_class_path: self.boot_class_path,
            patched_modules: self.patched_modules,
            initial_heap,
            max_heap,
            max_metaspace: self.max_metaspace,
            soft_reference_millis_per_mb: self.soft_reference_millis_per_mb,
            stack_size: self.memory.stack()?,
            processors: self.processors.unwrap_or_else(|| machine.processors()),
            enable_preview: self.enable_preview,
            finalization: !self.no_finalization || feature_release < 21,
            verify: !self.skip_verification,
            explicit_gc: !self.ignore_explicit_gc && !self.never_collect,
            class_unloading: !self.keep_classes,
            failures: self.failures,
            tools: self.tools,
            traces: self.traces,
            messages: (!self.hide_messages).then_some(message_stream),
            logs: self.logs,
            container_support: !self.ignore_container,
            raise_open_file_limit: !self.keep_open_file_limit,
            reduce_signal_usage: self.reduce_signal_usage,
            assertions: self.assertions,
            jit_threshold: (!self.interpret_only).then_some(jit_threshold.unwrap_or(DEFAULT_JIT_THRESHOLD)),
            optimiser: (!self.interpret_only && !self.no_optimiser && !self.no_inline_caches).then_some(self.optimiser),
            compiles_warm_methods: jit_threshold.is_none() && !self.logging.is_on(),
            cpu_extensions: !self.no_cpu_extensions,
            inline_caches: !self.no_inline_caches,
            gc_stress: self.gc_stress,
            mark_stress: self.mark_stress,
            stats: self.stats,
            // Cached code would bypass a threshold that the user gave, even if it equals the default.
            cache: !self.no_cache && jit_threshold.is_none(),
            dump_classes: self.dump_classes,
            views: Views {
                logged: self.logging.is_on(),
                logs_inlining: self.logging.stderr.contains(&"inline"),
                ..self.views
            },
        };
        // The JDK's own classes are valid, so the option matters only where the boot loader has others.
        if self.verify_boot_classes && (config.patches_jdk() || !config.boot_class_path.is_empty()) {
            return Err(error!("rvm cannot verify the boot loader's classes, as -Xverify:all or its like asks"));
        }
        Ok(config)
    }
}
