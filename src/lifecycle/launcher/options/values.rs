//! Parsers for options' values, and the effects too long to stand in the table.

use std::ffi::{OsStr, OsString};
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;

use rvm_opt::Pass;

use super::{Mode, Options};
use crate::lifecycle::launcher::error;
use crate::lifecycle::launcher::logging::TOPICS;
use crate::lifecycle::launcher::{Result, concat, warn, words};

/// Properties that only the module options may set.
const RESERVED: &[&str] = &[
    "jdk.module.addexports",
    "jdk.module.addmods",
    "jdk.module.addopens",
    "jdk.module.addreads",
    "jdk.module.enable.native.access",
    "jdk.module.limitmods",
    "jdk.module.patch",
    "jdk.module.path",
    "jdk.module.upgrade.path",
];

pub fn number<T>(value: &OsStr, range: RangeInclusive<T>) -> Result<T>
where
    T: std::str::FromStr + PartialOrd + std::fmt::Display,
{
    let number = value.to_str().and_then(|text| text.parse().ok()).filter(|number| range.contains(number));
    number
        .ok_or_else(|| error!("expected a number from {} to {}, not '{}'", range.start(), range.end(), value.display()))
}

/// Bytes, with an optional `k`, `m`, `g` or `t`.
pub fn size(value: &OsStr) -> Result<usize> {
    let text = value.to_string_lossy().to_ascii_lowercase();
    let units = [('k', 10), ('m', 20), ('g', 30), ('t', 40)];
    let (digits, shift) =
        units.iter().find_map(|&(unit, shift)| Some((text.strip_suffix(unit)?, shift))).unwrap_or((&text, 0));
    let bytes = digits.parse::<usize>().ok().and_then(|count| count.checked_mul(1 << shift));
    bytes.ok_or_else(|| error!("expected a size such as 512k, 64m or 2g, not '{}'", value.display()))
}

pub fn one_of(value: &OsStr, words: &[&'static str]) -> Result<&'static str> {
    let word = words.iter().find(|&&word| value == word);
    word.copied().ok_or_else(|| error!("expected one of {}, not '{}'", words.join(", "), value.display()))
}

pub fn non_empty(value: &OsStr) -> Result<&OsStr> {
    if value.is_empty() { Err(error!("the value is empty")) } else { Ok(value) }
}

/// Globs over method names, separated by commas. A package may be spelt with slashes, as `javap` does.
pub fn patterns(value: &OsStr) -> Result<Vec<String>> {
    let mut patterns = Vec::new();
    for pattern in value.to_string_lossy().split(',') {
        if pattern.contains('(') {
            return Err(error!("a pattern has no descriptor: leave out the part from `(`"));
        }
        if !pattern.contains(['.', '*']) {
            return Err(error!("expected a class and a method, such as Main.add or Main.*, not '{pattern}'"));
        }
        patterns.push(pattern.replace('/', "."));
    }
    Ok(patterns)
}

/// A flag that names commands may be repeated, and keeps them all.
pub fn add_commands(commands: &mut OsString, more: &OsStr) {
    if !commands.is_empty() {
        commands.push("\n");
    }
    commands.push(more);
}

impl Options {
    pub(super) fn choose_mode(&mut self, mode: Mode) -> Result<()> {
        match self.mode.replace(mode) {
            Some(earlier) if earlier != mode => Err(error!("only one of -jar, --module and --source can be given")),
            _ => Ok(()),
        }
    }

    pub(super) fn choose_source(&mut self, version: &OsStr) -> Result<()> {
        self.set_property("jdk.internal.javac.source", non_empty(version)?);
        self.vm_arguments.push(concat([&"-Djdk.internal.javac.source=", &version]));
        self.choose_mode(Mode::Source)
    }

    pub(super) fn choose_property(&mut self, name: &str, value: &OsStr, choices: &[&'static str]) -> Result<()> {
        self.set_property(name, one_of(value, choices)?.as_ref());
        Ok(())
    }

    pub(super) fn patch_module(&mut self, patch: &OsStr) -> Result<()> {
        let Some(equals) = patch.as_bytes().iter().position(|&byte| byte == b'=') else {
            return Err(error!("expected MODULE=PATH"));
        };
        let module = OsStr::from_bytes(&patch.as_bytes()[..equals]);
        // The JDK refuses a second patch for any other module, but by then this one's classes are in use.
        if module == "java.base" && self.patched_modules.iter().any(|(other, _)| other == module) {
            return Err(error!("java.base is patched more than once"));
        }
        let path = std::env::split_paths(OsStr::from_bytes(&patch.as_bytes()[equals + 1..]));
        self.patched_modules.push((module.into(), path.filter(|entry| !entry.as_os_str().is_empty()).collect()));
        self.add_numbered("jdk.module.patch", patch);
        Ok(())
    }

    pub(super) fn set_verification(&mut self, others: bool, boot_classes: bool) {
        self.skip_verification = !others;
        self.verify_boot_classes = boot_classes;
    }

    pub(super) fn print_compilations(&mut self, on: bool) {
        self.logging.stdout.retain(|&topic| topic != "jit");
        if on {
            self.logging.stdout.push("jit");
        }
    }

    pub(super) fn read_options_file(&mut self, file: &OsStr) -> Result<()> {
        if std::mem::replace(&mut self.in_options_file, true) {
            return Err(error!("an options file cannot name another"));
        }
        self.read_options_only(words::read_file(file)?)?;
        self.in_options_file = false;
        Ok(())
    }

    pub(super) fn define(&mut self, definition: &OsStr) {
        let mut parts = definition.as_bytes().splitn(2, |&byte| byte == b'=');
        let name = parts.next().unwrap_or_default();
        let value = OsStr::from_bytes(parts.next().unwrap_or_default());
        let is_in = |family: &&str| matches!(name.strip_prefix(family.as_bytes()), Some([] | [b'.', ..]));
        if name == b"java.class.path" {
            self.class_path = Some(value.into());
        } else if RESERVED.iter().any(is_in) {
            warn(format_args!("ignoring -D{}: the module options set that property", definition.display()));
        } else if !name.is_empty() {
            self.properties.push((OsStr::from_bytes(name).into(), value.into()));
        }
    }

    pub(super) fn set_assertions(&mut self, scope: &OsStr, enabled: bool) {
        let scope = scope.to_string_lossy();
        match scope.strip_suffix("...") {
            Some(package) => self.assertions.packages.push((package.into(), enabled)),
            None if scope.is_empty() => self.assertions.user = enabled,
            None => self.assertions.classes.push((scope.into(), enabled)),
        }
    }

    pub(super) fn compile_at(&mut self, threshold: Option<u32>) {
        self.interpret_only = false;
        self.jit_threshold = threshold.or(self.jit_threshold);
    }

    pub(super) fn skip_passes(&mut self, passes: &OsStr) -> Result<()> {
        for pass in passes.as_bytes().split(|&byte| byte == b',') {
            let name = one_of(OsStr::from_bytes(pass), &Pass::NAMES)?;
            self.optimiser.skipped.extend(Pass::ALL.into_iter().find(|pass| pass.name() == name));
        }
        Ok(())
    }

    pub(super) fn log(&mut self, topics: &OsStr) -> Result<()> {
        for topic in topics.as_bytes().split(|&byte| byte == b',') {
            self.logging.stderr.push(one_of(OsStr::from_bytes(topic), TOPICS)?);
        }
        Ok(())
    }

    pub(super) fn be_verbose(&mut self, topic: &OsStr) -> Result<()> {
        let topic = if topic.is_empty() { "class" } else { one_of(topic, &["class", "gc", "jni", "module"])? };
        match topic {
            "gc" => self.verbose_gc = true,
            "class" => self.logging.stdout.push(topic),
            _ => {}
        }
        Ok(())
    }
}
