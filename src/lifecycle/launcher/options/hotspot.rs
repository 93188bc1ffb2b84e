//! Decides what becomes of each of HotSpot's `-XX` flags, by its section in `hotspot_flags.txt`.
//!
//! An entry there is `Name` for a switch, or `Name=` for a flag with a value. Where only some settings matter, it is
//! `+Name` or `-Name` for the one that does, or `Name=value` for the one that does not. Letters after a slash mark a
//! flag as diagnostic (`d`), experimental (`e`), taking text (`t`), or only for x86-64 (`x`) or AArch64 (`a`). A
//! number after them is the first JDK that has the flag.

use std::ffi::OsString;

use super::Options;
use super::values::size;
use crate::lifecycle::launcher::{Result, error, warn};

const FLAGS: &str = include_str!("hotspot_flags.txt");
const OTHER_CPU: char = if cfg!(target_arch = "aarch64") { 'x' } else { 'a' };
/// `java` refuses a flag with one of these marks unless this switch is on before it.
const LOCKS: [(char, &str); 2] = [('d', "UnlockDiagnosticVMOptions"), ('e', "UnlockExperimentalVMOptions")];
const COLLECTORS: [&str; 6] = ["UseEpsilonGC", "UseG1GC", "UseParallelGC", "UseSerialGC", "UseShenandoahGC", "UseZGC"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Section {
    /// The option table gives it its effect.
    Honoured,
    /// It changes what a program does, and rvm lacks it.
    Refused,
    /// It asks for a report or a service of HotSpot's own. The program runs the same without, so it gets a warning.
    Reports,
    /// It only steers HotSpot's collectors, compilers, data layout or crash reports.
    Tuning,
}

/// A flag in the list's notation, which is also the command line's.
#[derive(Clone, Copy)]
struct Flag<'a> {
    name: &'a str,
    on: Option<bool>,
    value: Option<&'a str>,
}

impl<'a> Flag<'a> {
    fn parse(text: &'a str) -> Self {
        let (on, text) = match text.split_at_checked(1) {
            Some(("+", rest)) => (Some(true), rest),
            Some(("-", rest)) => (Some(false), rest),
            _ => (None, text),
        };
        match text.split_once('=') {
            Some((name, value)) => Self { name, on, value: Some(value) },
            None => Self { name: text, on, value: None },
        }
    }
}

struct Entry {
    section: Section,
    flag: Flag<'static>,
    marks: &'static str,
}

impl Entry {
    fn parse(section: Section, text: &'static str) -> Self {
        let (flag, marks) = text.split_once('/').unwrap_or((text, ""));
        Self { section, flag: Flag::parse(flag), marks }
    }

    /// Searches the text rather than splitting it, since many launches have a dozen flags.
    fn find(name: &str) -> Option<Self> {
        for (section, text) in sections() {
            for place in memchr::memmem::find_iter(text.as_bytes(), name) {
                let start = text[..place].rfind([' ', '\n']).map_or(0, |space| space + 1);
                let entry = Self::parse(section, text[start..].split_ascii_whitespace().next()?);
                if entry.flag.name == name {
                    return Some(entry);
                }
            }
        }
        None
    }

    fn all() -> impl Iterator<Item = Self> {
        sections().flat_map(|(section, text)| text.split_ascii_whitespace().map(move |word| Self::parse(section, word)))
    }

    /// Whether `given` has a sign if this is a switch, and a value if it is not.
    fn has_form_of(&self, given: Flag<'_>) -> bool {
        let takes_value = self.flag.value.is_some();
        given.value.is_some() == takes_value && given.on.is_some() != takes_value
    }

    fn is_default(&self, given: Flag<'_>) -> bool {
        match self.flag.value {
            Some(default) => given.value == Some(default),
            None => given.on != self.flag.on,
        }
    }

    fn spelling(&self, on: bool) -> String {
        match self.flag.value {
            Some(_) => format!("-XX:{}=", self.flag.name),
            None => format!("-XX:{}{}", if on { '+' } else { '-' }, self.flag.name),
        }
    }
}

/// The file has them in this order, each under its name in brackets.
fn sections() -> impl Iterator<Item = (Section, &'static str)> {
    let bodies = FLAGS.split('[').filter_map(|part| Some(part.split_once("]\n")?.1));
    [Section::Honoured, Section::Refused, Section::Reports, Section::Tuning].into_iter().zip(bodies)
}

fn is_number(value: &str) -> bool {
    let is_hexadecimal = value.strip_prefix("0x").is_some_and(|digits| u64::from_str_radix(digits, 16).is_ok());
    is_hexadecimal || value.parse::<f64>().is_ok() || size(value.as_ref()).is_ok()
}

impl Options {
    /// Runs once all options are read, since a later flag may undo an earlier one. It leaves the VM's arguments such
    /// that `java` accepts them: programs pass them on to the JVMs that they start.
    pub(super) fn check_hotspot_flags(&mut self) -> Result<()> {
        let mut lacking: Vec<(Entry, String)> = Vec::new();
        for argument in std::mem::take(&mut self.vm_arguments) {
            let word = argument.to_string_lossy();
            let Some(given) = word.strip_prefix("-XX:").map(Flag::parse) else {
                self.vm_arguments.push(argument);
                continue;
            };
            let Some(entry) = Entry::find(given.name).filter(|entry| entry.has_form_of(given)) else {
                self.note_unrecognized(&word, Entry::all().map(|entry| entry.spelling(given.on != Some(false))));
                self.vm_arguments.push(argument);
                continue;
            };
            if let Some(value) = given.value
                && !entry.marks.contains('t')
                && !is_number(value)
            {
                self.unrecognized.get_or_insert_with(|| error!("{word}: expected a number, not '{value}'"));
            }
            if let Ok(release) = entry.marks.trim_start_matches(char::is_alphabetic).parse() {
                self.recent.push((word.to_string(), release));
            }
            // An options file is listed by its contents.
            if !entry.marks.contains(OTHER_CPU) && given.name != "VMOptionsFile" {
                self.unlock(entry.marks);
                self.vm_arguments.push(argument.clone());
            }
            lacking.retain(|(earlier, _)| earlier.flag.name != given.name);
            if matches!(entry.section, Section::Refused | Section::Reports) && !entry.is_default(given) {
                lacking.push((entry, word.into()));
            }
        }
        for (entry, word) in lacking {
            if entry.section == Section::Refused {
                return Err(error!("rvm does not support {word} (ignoring it would change the outcome)"));
            }
            warn(format_args!("ignoring {word}: rvm lacks that report or service of HotSpot's"));
        }
        self.check_collectors()
    }

    fn check_collectors(&self) -> Result<()> {
        let is_on = |name: &str| {
            let flags = self.vm_arguments.iter().filter_map(|word| word.to_str()?.strip_prefix("-XX:"));
            flags.map(Flag::parse).rfind(|flag| flag.name == name).is_some_and(|flag| flag.on == Some(true))
        };
        // `AggressiveHeap` selects the parallel collector.
        let is_selected = |name: &&str| is_on(name) || *name == "UseParallelGC" && self.memory.aggressive;
        let mut selected = COLLECTORS.into_iter().filter(is_selected);
        match (selected.next(), selected.next()) {
            (Some(first), Some(second)) => Err(error!("multiple garbage collectors selected: {first} and {second}")),
            _ => Ok(()),
        }
    }

    fn unlock(&mut self, marks: &str) {
        for (mark, switch) in LOCKS {
            if !marks.contains(mark) {
                continue;
            }
            let on = OsString::from(format!("-XX:+{switch}"));
            let last = self.vm_arguments.iter().rfind(|word| word.as_encoded_bytes().ends_with(switch.as_bytes()));
            if last != Some(&on) {
                self.vm_arguments.push(on);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::table;
    use super::*;

    #[test]
    fn the_honoured_flags_are_those_of_the_option_table() {
        let names = table::all().filter(|option| option.is_supported()).flat_map(|option| option.names);
        let flags = names.filter_map(|name| name.strip_prefix("-XX:")).filter(|flag| !flag.is_empty());
        let mut in_table = Vec::from_iter(flags.map(|flag| Flag::parse(flag).name));
        in_table.sort_unstable();
        let honoured = Entry::all().filter(|entry| entry.section == Section::Honoured);
        assert_eq!(Vec::from_iter(honoured.map(|entry| entry.flag.name)), in_table);
    }

    #[test]
    fn each_flag_is_in_one_section() {
        for entry in Entry::all() {
            assert_eq!(Entry::find(entry.flag.name).unwrap().section, entry.section, "{}", entry.flag.name);
        }
    }
}
