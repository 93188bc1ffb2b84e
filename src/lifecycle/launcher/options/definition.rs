//! What an entry of the option table says: spellings, the shape of the value, help, and the effect.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::Options;
use crate::lifecycle::launcher::Result;

pub struct Group {
    pub title: &'static str,
    pub options: &'static [Definition],
}

pub struct Definition {
    pub names: &'static [&'static str],
    pub form: Form,
    /// What the value is called in help.
    pub placeholder: &'static str,
    pub completion: Completion,
    pub help: &'static str,
    /// The first feature release whose `java` has it, if not all do.
    pub(super) since: Option<u16>,
    pub(super) owner: Owner,
    pub(super) effect: Effect,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// `-server`
    Flag,
    /// `-XX:+Name` or `-XX:-Name`. It is listed with the sign that is not the default.
    Switch,
    /// `-cp PATH`; a name with two dashes also takes `--class-path=PATH`.
    Value,
    /// `-Xmx1g`
    Joined,
    /// `-ea` or `-ea:com.acme...`
    OptionalAfterColon,
}

/// What a shell offers for the value.
#[derive(Clone, Copy, PartialEq)]
pub enum Completion {
    Nothing,
    Paths,
    Words(&'static [&'static str]),
}

/// Whose option it is, which decides who sees it besides the parser.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    /// The `java` launcher's: not among the VM's input arguments.
    Launcher,
    /// A VM option that `java` has too.
    Vm,
    /// Changes how rvm runs the program.
    Rvm,
    /// Only reports on the run, so `--compare` keeps it out of the timed ones.
    View,
    /// Directs `--compare`, and reaches none of its runs.
    Compare,
}

pub enum Effect {
    Set(fn(&mut Options, &OsStr)),
    /// Is told whether the sign was `+`.
    Switch(fn(&mut Options, bool)),
    Parse(fn(&mut Options, &OsStr) -> Result<()>),
    Ignore,
    Refuse,
}

impl Definition {
    pub(super) const fn flag(names: &'static [&'static str], help: &'static str) -> Definition {
        Definition {
            names,
            form: Form::Flag,
            placeholder: "",
            completion: Completion::Nothing,
            help,
            since: None,
            owner: Owner::Vm,
            effect: Effect::Ignore,
        }
    }

    pub(super) const fn taking(self, form: Form, placeholder: &'static str) -> Definition {
        Definition { form, placeholder, ..self }
    }

    pub(super) const fn completing(self, completion: Completion) -> Definition {
        Definition { completion, ..self }
    }

    pub(super) const fn since(self, release: u16) -> Definition {
        Definition { since: Some(release), ..self }
    }

    pub(super) const fn of(self, owner: Owner) -> Definition {
        Definition { owner, ..self }
    }

    pub(super) const fn sets(self, set: fn(&mut Options, &OsStr)) -> Definition {
        Definition { effect: Effect::Set(set), ..self }
    }

    pub(super) const fn switches(self, switch: fn(&mut Options, bool)) -> Definition {
        Definition { form: Form::Switch, effect: Effect::Switch(switch), ..self }
    }

    pub(super) const fn parses(self, parse: fn(&mut Options, &OsStr) -> Result<()>) -> Definition {
        Definition { effect: Effect::Parse(parse), ..self }
    }

    pub(super) const fn refused(self) -> Definition {
        Definition { effect: Effect::Refuse, ..self }
    }

    pub fn is_supported(&self) -> bool {
        !matches!(self.effect, Effect::Refuse)
    }

    /// If `word` is this option spelt as `name`: the value that the word itself holds, if any.
    pub(super) fn matches<'w>(&self, name: &str, word: &'w OsStr) -> Option<Option<&'w OsStr>> {
        if self.form == Form::Switch {
            let (sign, flag) = word.as_bytes().strip_prefix(b"-XX:")?.split_at_checked(1)?;
            let is_match = matches!(sign, b"+" | b"-") && flag == &name.as_bytes()["-XX:+".len()..];
            return is_match.then_some(Some(OsStr::from_bytes(sign)));
        }
        let value = match (self.form, word.as_bytes().strip_prefix(name.as_bytes())?) {
            (Form::Joined, value) | (Form::OptionalAfterColon, [b':', value @ ..]) => value,
            (Form::Value, [b'=', value @ ..]) if name.starts_with("--") => value,
            (_, []) => return Some(None),
            _ => return None,
        };
        Some(Some(OsStr::from_bytes(value)))
    }

    /// What stands between `name` and its value.
    pub fn separator(&self, name: &str) -> &'static str {
        match self.form {
            Form::Value if name.starts_with("--") => "=",
            Form::Value => " ",
            Form::Flag | Form::Switch | Form::Joined | Form::OptionalAfterColon => "",
        }
    }

    /// Every name, with the value after the last: `-cp, --class-path=PATH`.
    pub fn synopsis(&self) -> String {
        let names = self.names.join(", ");
        let placeholder = self.placeholder;
        match (self.form, self.names.last()) {
            (Form::OptionalAfterColon, _) => format!("{names}[:{placeholder}]"),
            (Form::Joined, _) => format!("{}{placeholder}", self.names.join(&format!("{placeholder}, "))),
            (_, last) => format!("{names}{}{placeholder}", last.map_or("", |name| self.separator(name))),
        }
    }
}
