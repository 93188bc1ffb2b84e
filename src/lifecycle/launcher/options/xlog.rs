//! Reads `-Xlog:[SELECTIONS][:[OUTPUT][:[DECORATORS][:OPTIONS]]]`, HotSpot's unified logging.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::Options;
use super::values::{number, size};
use crate::base::config::logs::{Decorator, Log, Output, Topic};
use crate::lifecycle::launcher::Result;
use crate::lifecycle::launcher::error;

const TAGS: &str = include_str!("log_tags.txt");

impl Options {
    pub(super) fn configure_log(&mut self, settings: &OsStr) -> Result<()> {
        match settings.as_bytes() {
            b"disable" => self.logs.clear(),
            b"async" => {}
            b"help" => return Err(error!("rvm logs the tags gc and class+load; `java -Xlog:help` gives the syntax")),
            settings => {
                let [selections, output, decorators, options] = fields(settings);
                let log = self.log_to(parse_output(output)?);
                select(log, &String::from_utf8_lossy(selections))?;
                log.decorators = parse_decorators(&String::from_utf8_lossy(decorators))?;
                set_rotation(log, &String::from_utf8_lossy(options))?;
            }
        }
        Ok(())
    }

    pub(super) fn log_collections_to(&mut self, file: &OsStr) -> Result<()> {
        self.log_to(parse_output(file.as_bytes())?).set(Topic::Gc, true);
        self.has_gc_log_file = true;
        Ok(())
    }

    /// The options of Java 8 that mean `-Xlog:gc`.
    pub(super) fn apply_old_gc_logging(&mut self) {
        if self.verbose_gc && self.logging.json {
            self.logging.stdout.push("gc");
        } else if self.verbose_gc || ((self.print_gc || self.print_gc_details) && !self.has_gc_log_file) {
            self.log_to(Output::Stdout).set(Topic::Gc, true);
        }
    }

    /// Options that name the same output add up.
    fn log_to(&mut self, output: Output) -> &mut Log {
        let known = self.logs.iter().position(|log| log.output == output);
        let place = known.unwrap_or_else(|| {
            self.logs.push(Log::new(output));
            self.logs.len() - 1
        });
        &mut self.logs[place]
    }
}

/// Splits at the first three colons outside quotes.
fn fields(settings: &[u8]) -> [&[u8]; 4] {
    let mut quoted = false;
    let mut parts = settings.splitn(4, |&byte| {
        quoted ^= byte == b'"';
        byte == b':' && !quoted
    });
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

fn list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').filter(|item| !item.is_empty())
}

fn parse_output(text: &[u8]) -> Result<Output> {
    match text {
        b"" | b"stdout" | b"#0" => Ok(Output::Stdout),
        b"stderr" | b"#1" => Ok(Output::Stderr),
        _ => match text.strip_prefix(b"file=").unwrap_or(text) {
            b"" => Err(error!("the file's name is empty")),
            [b'"', name @ .., b'"'] | name => Ok(Output::File(OsStr::from_bytes(name).into())),
        },
    }
}

/// Each selection is `TAG[+TAG...][*][=LEVEL]`. rvm's lines are all at level `info`.
fn select(log: &mut Log, selections: &str) -> Result<()> {
    let selections = if selections.is_empty() { "all".into() } else { selections.to_ascii_lowercase() };
    for selection in list(&selections) {
        let (tags, level) = selection.split_once('=').unwrap_or((selection, "info"));
        let on = match level {
            "trace" | "debug" | "info" => true,
            "warning" | "error" | "off" => false,
            _ => return Err(error!("there is no log level '{level}'")),
        };
        let allows_more = tags == "all" || tags.ends_with('*');
        let tags = Vec::from_iter(tags.trim_end_matches('*').split('+').filter(|&tag| tag != "all"));
        if let Some(tag) = tags.iter().find(|&&tag| !TAGS.split_ascii_whitespace().any(|known| known == tag)) {
            return Err(error!("there is no log tag '{tag}'"));
        }
        for topic in Topic::ALL {
            let own = topic.tags();
            if tags.iter().all(|tag| own.contains(tag)) && (allows_more || tags.len() == own.len()) {
                log.set(topic, on);
            }
        }
    }
    Ok(())
}

fn parse_decorators(text: &str) -> Result<Vec<Decorator>> {
    let mut decorators = Vec::new();
    match text.to_ascii_lowercase().as_str() {
        "" => decorators.extend(Decorator::DEFAULT),
        "none" => {}
        names => {
            for name in list(names) {
                decorators.push(Decorator::named(name).ok_or_else(|| error!("there is no log decorator '{name}'"))?);
            }
        }
    }
    decorators.sort_unstable();
    decorators.dedup();
    Ok(decorators)
}

fn set_rotation(log: &mut Log, options: &str) -> Result<()> {
    for option in list(options) {
        match option.split_once('=') {
            Some(("filecount", count)) => log.file_count = number(count.as_ref(), 0..=1000)?,
            Some(("filesize", bytes)) => log.file_size = size(bytes.as_ref())?,
            _ => return Err(error!("expected filecount=N or filesize=SIZE, not '{option}'")),
        }
    }
    Ok(())
}
