//! The options as given, before any default is filled in.
//!
//! [`table`] defines each option once; parsing, help, completions and the man page all read it.

mod definition;
mod hotspot;
mod memory;
mod parse;
pub mod table;
mod values;

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use super::compare::{Forwarded, Settings};
use super::machine::Machine;
use super::manual::Shell;
use super::{Logging, Result, Stream};
use crate::config::{Assertions, Config, DEFAULT_JIT_THRESHOLD, Views};
pub use definition::{Completion, Definition, Form, Group};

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
    pub java_home: Option<PathBuf>,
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
    memory: memory::Sizes,
    processors: Option<usize>,
    ignore_container: bool,
    enable_preview: bool,
    skip_verification: bool,
    exit_on_out_of_memory: bool,
    assertions: Assertions,
    interpret_only: bool,
    jit_threshold: Option<u32>,
    no_inline_caches: bool,
    no_cpu_extensions: bool,
    no_cache: bool,
    gc_stress: Option<u64>,
    stats: bool,
    dump_classes: Option<PathBuf>,

    literal_at_signs: bool,
    in_options_file: bool,
    ignore_unrecognized: bool,
    /// The first unknown option. It is reported last, because a later option may excuse it.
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

    pub fn into_config(self, java_home: PathBuf) -> Result<Config> {
        let machine = Machine::new(!self.ignore_container);
        let (initial_heap, max_heap) = self.memory.heap(|| machine.memory())?;
        Ok(Config {
            java_home,
            properties: self.properties,
            vm_arguments: self.vm_arguments,
            boot_class_path: self.boot_class_path,
            initial_heap,
            max_heap,
            stack_size: self.memory.stack()?,
            processors: self.processors.unwrap_or_else(|| machine.processors()),
            enable_preview: self.enable_preview,
            verify: !self.skip_verification,
            exit_on_out_of_memory: self.exit_on_out_of_memory,
            assertions: self.assertions,
            jit_threshold: (!self.interpret_only).then_some(self.jit_threshold.unwrap_or(DEFAULT_JIT_THRESHOLD)),
            compiles_warm_methods: self.jit_threshold.is_none() && !self.logging.is_on(),
            cpu_extensions: !self.no_cpu_extensions,
            inline_caches: !self.no_inline_caches,
            gc_stress: self.gc_stress,
            stats: self.stats,
            // Whoever names a threshold, even the default one, expects to see methods reach it.
            cache: !self.no_cache && self.jit_threshold.is_none(),
            dump_classes: self.dump_classes,
            views: Views { logged: self.logging.is_on(), ..self.views },
        })
    }
}
