//! A configuration in the terms of HotSpot's flags, for `-XX:+PrintFlagsFinal` and `getVMOption`.
//!
//! Only flags that say something true of rvm are here. To a program, the rest do not exist.

use std::fmt::Display;

use super::{Config, Stream};

/// Flags that an option sets without naming them.
const ALIASES: [(&str, &str); 7] = [
    ("MaxHeapSize", "-Xmx"),
    ("InitialHeapSize", "-Xms"),
    ("ClassUnloading", "-Xnoclassgc"),
    ("ReduceSignalUsage", "-Xrs"),
    ("ThreadStackSize", "-Xss"),
    ("BytecodeVerificationRemote", "-Xverify"),
    ("BytecodeVerificationRemote", "-noverify"),
];
/// Flags whose default depends on the machine.
const ERGONOMIC: [&str; 4] = ["InitialHeapSize", "MaxHeapSize", "UseCompressedClassPointers", "UseCompressedOops"];

pub struct Flag {
    /// HotSpot's name for the type.
    pub ty: &'static str,
    pub name: &'static str,
    pub value: String,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Default,
    Ergonomic,
    CommandLine,
}

impl Flag {
    /// As a command line would set it.
    pub fn as_option(&self) -> String {
        let Self { ty, name, value, .. } = self;
        match (*ty, value.as_str()) {
            ("bool", "true") => format!("-XX:+{name}"),
            ("bool", _) => format!("-XX:-{name}"),
            _ => format!("-XX:{name}={value}"),
        }
    }

    /// As `-XX:+PrintFlagsFinal` lists it.
    pub fn as_row(&self) -> String {
        let Self { ty, name, value, origin } = self;
        let value = match value.parse::<f64>() {
            Ok(number) if *ty == "double" => format!("{number:.6}"),
            _ => value.clone(),
        };
        let origin = match origin {
            Origin::Default => "default",
            Origin::Ergonomic => "ergonomic",
            Origin::CommandLine => "command line",
        };
        format!("{ty:>9} {name:<40} = {value:<30} {:>20} {{{origin}}}\n", "{product}")
    }
}

impl Config {
    /// Sorted by name.
    pub fn flags(&self) -> Vec<Flag> {
        let flag =
            |ty, name, value: &dyn Display| Flag { ty, name, value: value.to_string(), origin: self.origin(name) };
        let switch = |name, on: bool| flag("bool", name, &on);
        let given = |ty, name, default| flag(ty, name, &self.given(name).unwrap_or(default));
        let property = |name, default| self.property(name).and_then(|value| value.to_str()).unwrap_or(default);
        let percentage = |name, fraction, default: f64| {
            let number = |name| self.given(name)?.parse::<f64>().ok();
            let value = number(name).or(number(fraction).map(|parts| 100.0 / parts)).unwrap_or(default);
            flag("double", name, &format!("{value:?}"))
        };
        let Self { traces, failures, .. } = self;
        let mut flags = vec![
            given("int", "ActiveProcessorCount", "-1"),
            flag("intx", "AutoBoxCacheMax", &property("java.lang.Integer.IntegerCache.high", "128")),
            switch("BytecodeVerificationRemote", self.verify),
            switch("ClassUnloading", self.class_unloading),
            switch("CompactStrings", true),
            switch("CrashOnOutOfMemoryError", failures.crash_on_out_of_memory),
            switch("CreateCoredumpOnCrash", failures.core_dump),
            switch("DisableAttachMechanism", !self.tools.may_attach),
            switch("DisableExplicitGC", !self.explicit_gc),
            switch("DisplayVMOutputToStderr", self.messages == Some(Stream::Stderr)),
            switch("EnableDynamicAgentLoading", self.tools.dynamic_agents != Some(false)),
            switch("ExitOnOutOfMemoryError", failures.exit_on_out_of_memory),
            flag("int", "HeapDumpGzipLevel", &failures.heap_dump_compression),
            switch("HeapDumpOnOutOfMemoryError", failures.heap_dump_wanted),
            given("ccstr", "HeapDumpPath", ""),
            flag("size_t", "InitialHeapSize", &self.initial_heap),
            flag("uint64_t", "MaxDirectMemorySize", &property("sun.nio.MaxDirectMemorySize", "0")),
            switch("MaxFDLimit", self.raise_open_file_limit),
            flag("size_t", "MaxHeapSize", &self.max_heap),
            flag("intx", "MaxJavaStackTraceDepth", &traces.max_depth.unwrap_or(0)),
            flag("size_t", "MaxMetaspaceSize", &self.max_metaspace.unwrap_or(usize::MAX)),
            given("uintx", "MaxRAMFraction", "4"),
            percentage("MaxRAMPercentage", "MaxRAMFraction", 25.0),
            given("uintx", "MinRAMFraction", "2"),
            percentage("MinRAMPercentage", "MinRAMFraction", 50.0),
            flag("intx", "ObjectAlignmentInBytes", &8),
            switch("OmitStackTraceInFastThrow", false),
            flag("ccstrlist", "OnError", &failures.on_error.display()),
            flag("ccstrlist", "OnOutOfMemoryError", &failures.on_out_of_memory.display()),
            switch("ReduceSignalUsage", self.reduce_signal_usage),
            switch("ShowCodeDetailsInExceptionMessages", traces.explain_null),
            switch("ShowHiddenFrames", traces.show_hidden),
            switch("StackTraceInThrowable", traces.in_throwables),
            flag("intx", "ThreadStackSize", &(self.stack_size >> 10)),
            switch("UseCompiler", self.jit_threshold.is_some()),
            switch("UseCompressedClassPointers", true),
            switch("UseCompressedOops", true),
            switch("UseContainerSupport", self.container_support),
        ];
        for collector in ["UseG1GC", "UseParallelGC", "UseSerialGC", "UseShenandoahGC", "UseZGC"] {
            flags.push(Flag { origin: Origin::Default, ..switch(collector, false) });
        }
        flags.sort_by_key(|flag| flag.name);
        flags
    }

    /// The text after the `=` of the last argument that sets the flag, or the empty text for a switch.
    fn given(&self, name: &str) -> Option<&str> {
        let flags = self.vm_arguments.iter().filter_map(|argument| argument.to_str()?.strip_prefix("-XX:"));
        let mut settings = flags.map(|flag| flag.split_once('=').unwrap_or((flag.trim_start_matches(['+', '-']), "")));
        settings.rfind(|&(other, _)| other == name).map(|(_, value)| value)
    }

    fn origin(&self, name: &str) -> Origin {
        let is_given =
            |alias: &str| self.vm_arguments.iter().any(|it| it.as_encoded_bytes().starts_with(alias.as_bytes()));
        if self.given(name).is_some() || ALIASES.iter().any(|&(flag, alias)| flag == name && is_given(alias)) {
            Origin::CommandLine
        } else if ERGONOMIC.contains(&name) {
            Origin::Ergonomic
        } else {
            Origin::Default
        }
    }
}
