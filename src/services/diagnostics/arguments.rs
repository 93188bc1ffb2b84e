//! The options and arguments of a diagnostic command.

use std::path::{Path, PathBuf};

use super::commands::Failure;
use crate::base::config::config;

/// Each by its name. An option that is given no value has the empty one.
pub struct Arguments(pub Vec<(String, String)>);

impl Arguments {
    /// Quotes keep spaces within a word.
    pub fn split(line: &str) -> Vec<String> {
        let (mut words, mut quote) = (vec![String::new()], None);
        for character in line.chars() {
            match character {
                '"' | '\'' if quote.is_none() => quote = Some(character),
                _ if quote == Some(character) => quote = None,
                ' ' | '\t' if quote.is_none() => words.push(String::new()),
                _ => words.last_mut().expect("there is always one").push(character),
            }
        }
        words.retain(|word| !word.is_empty());
        words
    }

    /// A word is `name`, `name=value`, or the value of the next argument in `syntax`.
    pub fn parse<'a>(syntax: &[&str], words: impl Iterator<Item = &'a str>) -> Result<Self, Failure> {
        let mut given: Vec<(String, String)> = Vec::new();
        for word in words {
            let (name, value) = word.split_once('=').unwrap_or((word, ""));
            let is_free = |name: &&&str| !name.starts_with('-') && given.iter().all(|(other, _)| other != *name);
            if syntax == ["..."] || syntax.contains(&name) && (name.starts_with('-') || name != word) {
                given.push((name.into(), value.into()));
            } else if let Some(&next) = syntax.iter().find(is_free).filter(|_| !word.starts_with('-')) {
                given.push((next.into(), word.into()));
            } else {
                return Err(Self::refuse(name));
            }
        }
        Ok(Self(given))
    }

    pub fn refuse(name: &str) -> Failure {
        Failure::Refused(format!("Unknown argument '{name}' in diagnostic command."))
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.0.iter().rfind(|(other, _)| other == name).map(|(_, value)| value.as_str())
    }

    pub fn required(&self, name: &str) -> Result<&str, Failure> {
        let value = self.value(name).filter(|value| !value.is_empty());
        value.ok_or_else(|| Failure::Refused(format!("The argument '{name}' is mandatory.")))
    }

    pub fn is_on(&self, option: &str) -> Result<bool, Failure> {
        match self.value(option).map(str::to_ascii_lowercase).as_deref() {
            None | Some("false") => Ok(false),
            Some("" | "true") => Ok(true),
            Some(other) => Err(Failure::Refused(format!("The option {option} takes true or false, not '{other}'."))),
        }
    }
}

/// From JDK 25, `%p` in the name of a file stands for the process's number.
pub fn with_process_id(path: &Path) -> PathBuf {
    match path.to_str() {
        Some(text) if config().feature_release >= 25 => text.replace("%p", &std::process::id().to_string()).into(),
        _ => path.into(),
    }
}
