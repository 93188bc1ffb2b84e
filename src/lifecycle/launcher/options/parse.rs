//! Reads the command line and the option variables against the table.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use super::definition::{Effect, Owner};
use super::{Definition, Form, Options, table};
use crate::lifecycle::launcher::error;
use crate::lifecycle::launcher::words::{self, Words};
use crate::lifecycle::launcher::{Error, Result, Stream, concat};

/// Who has passed the options.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// The command line of `java`, which alone has `@files` and `JDK_JAVA_OPTIONS`.
    Java,
    /// Another of the JDK's launchers.
    Tool,
    /// A C program that creates the VM.
    Host { ignores_unrecognized: bool },
}

impl Options {
    /// A later option wins, and the variables take the places that `java` gives them.
    pub fn parse(dialect: Dialect, arguments: impl IntoIterator<Item = OsString>) -> Result<Options> {
        let mut options = Options {
            literal_at_signs: dialect != Dialect::Java,
            ignore_unrecognized: dialect == Dialect::Host { ignores_unrecognized: true },
            ..Options::default()
        };
        options.read_variable("JAVA_TOOL_OPTIONS", "")?;
        if dialect == Dialect::Java {
            options.read_variable("JDK_JAVA_OPTIONS", "NOTE: ")?;
        }
        let mut words = Words::new(arguments);
        options.read(&mut words, true)?;
        options.arguments = words.into_rest();
        options.read_variable("_JAVA_OPTIONS", "")?;
        options.check_hotspot_flags()?;
        options.apply_old_gc_logging();
        match options.unrecognized.take() {
            Some(error) if !options.ignore_unrecognized => Err(error),
            _ => Ok(options),
        }
    }

    fn read_variable(&mut self, name: &str, prefix: &str) -> Result<()> {
        let Some(text) = env::var_os(name) else { return Ok(()) };
        Stream::Stderr.print(&format!("{prefix}Picked up {name}: {}\n", text.display()));
        let words = words::split_variable(&text).ok_or_else(|| error!("{name} has an unmatched quote"))?;
        self.read_options_only(words).map_err(|cause| error!("in {name}: {cause}"))
    }

    /// Reads the words of a variable or an options file, which may not name anything to run or print.
    pub(super) fn read_options_only(&mut self, words: Vec<OsString>) -> Result<()> {
        let target = self.target.take();
        let request = self.request.take();
        let compare = self.compare.take();
        let (mode, create_home) = (self.mode, self.create_home.clone());
        self.read(&mut Words::new(words), false)?;
        let has_new_aim = self.mode != mode || self.create_home != create_home;
        if self.target.is_some() || self.request.is_some() || self.compare.is_some() || has_new_aim {
            return Err(error!("only the command line can say what to run or print"));
        }
        self.target = target;
        self.request = request;
        self.compare = compare;
        Ok(())
    }

    /// Reads up to and including the target, or a request that makes the rest irrelevant.
    fn read(&mut self, words: &mut Words, on_command_line: bool) -> Result<()> {
        while self.target.is_none() && self.request.is_none() {
            let Some(word) = words.next(!self.literal_at_signs)? else { break };
            if !word.as_bytes().starts_with(b"-") {
                self.target = Some(word);
            } else if let Some((definition, name, joined)) = look_up(&word) {
                let separate = match (definition.form, joined) {
                    (Form::Value, None) => {
                        let missing = || error!("{name} needs a value: {}", definition.synopsis());
                        Some(words.next(!self.literal_at_signs)?.ok_or_else(missing)?)
                    }
                    _ => None,
                };
                let value = joined.or(separate.as_deref());
                // The option is recorded as one word: `-p mods` becomes `--module-path=mods`.
                let whole = match (definition.form, definition.names.last(), value) {
                    (Form::Value, Some(long), Some(value)) => concat([long, &"=", &value]),
                    _ => word.clone(),
                };
                self.apply(definition, value.unwrap_or_default(), &word)?;
                self.record(definition.owner, whole, on_command_line);
            } else {
                let names = table::all().flat_map(|definition| definition.names).copied();
                self.note_unrecognized(&word.to_string_lossy(), names.map(String::from));
            }
        }
        Ok(())
    }

    fn apply(&mut self, definition: &Definition, value: &OsStr, word: &OsStr) -> Result<()> {
        if let Some(release) = definition.since {
            self.recent.push((word.to_string_lossy().into(), release));
        }
        match definition.effect {
            Effect::Set(set) => set(self, value),
            Effect::Switch(switch) => switch(self, value == "+"),
            Effect::Parse(parse) => parse(self, value).map_err(|cause| error!("{}: {cause}", word.display()))?,
            Effect::Ignore => {}
            Effect::Refuse => return Err(error!("rvm does not support {} ({})", word.display(), definition.help)),
        }
        Ok(())
    }

    fn record(&mut self, owner: Owner, option: OsString, on_command_line: bool) {
        // Programs pass the VM's arguments on to `java`, which lacks rvm's own options. Those have two dashes.
        let is_known_to_java = match owner {
            Owner::Vm => true,
            Owner::Rvm | Owner::View => !option.as_bytes().starts_with(b"--"),
            Owner::Launcher | Owner::Compare => false,
        };
        if is_known_to_java {
            self.vm_arguments.push(option.clone());
        }
        // The runs of `--compare` inherit the environment, and are told the class path and target afresh.
        match owner {
            Owner::Vm if on_command_line => self.forwarded.shared.push(option),
            Owner::Rvm if on_command_line => self.forwarded.rvm_only.push(option),
            Owner::View if on_command_line => self.forwarded.views.push(option),
            _ => {}
        }
    }

    pub(super) fn note_unrecognized(&mut self, word: &str, known: impl Iterator<Item = String>) {
        self.unrecognized.get_or_insert_with(|| unrecognized(word, known));
    }
}

/// The longest name that `word` spells, so that `-XX:MaxRAM=` is found before `-XX:`.
fn look_up(word: &OsStr) -> Option<(&'static Definition, &'static str, Option<&OsStr>)> {
    let spellings = table::all().flat_map(|definition| definition.names.iter().map(move |&name| (definition, name)));
    let matches = spellings.filter_map(|(definition, name)| Some((definition, name, definition.matches(name, word)?)));
    matches.max_by_key(|(_, name, _)| name.len())
}

fn unrecognized(word: &str, known: impl Iterator<Item = String>) -> Error {
    let stem = |text: &str| text.split('=').next().unwrap_or_default().to_lowercase();
    let typed = stem(word);
    let nearest = known.map(|name| (strsim::damerau_levenshtein(&typed, &stem(&name)), name)).min();
    match nearest.filter(|&(distance, _)| distance <= (typed.len() / 4).min(3)) {
        Some((_, name)) => error!("unrecognized option {word}; did you mean {name}?"),
        None => error!("unrecognized option {word}; `rvm --help` lists the options"),
    }
}
