//! Homes: folders that are a JDK to every tool, and in which everything runs on rvm.
//!
//! A home holds links into the JDK, and copies of two small C programs that hand over to rvm. It is never updated
//! along with rvm, so every later release must go on accepting what format 1 relies on:
//!
//! - the entries that `base::config::home` names;
//! - the command line `rvm --home-launcher HOME/bin/NAME ARGUMENT...`, from `launcher.c`;
//! - that the executable loads as a library, and exports the functions that `library.c` looks up.

mod create;
mod tools;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

pub use create::create;

use super::options::{Dialect, Options};
use super::{Result, error};
use crate::base::config::home::{FORMAT_FILE, JDK_LINK};

const FORMAT: &str = "1\n";
/// The first argument that a home's launcher passes. The second is its own path.
const LAUNCHER_OPTION: &str = "--home-launcher";

/// Reads a command line, which may come from one of a home's launchers.
pub fn parse_command_line(arguments: impl IntoIterator<Item = OsString>) -> Result<Options> {
    let mut arguments = arguments.into_iter().peekable();
    if arguments.next_if(|first| first == LAUNCHER_OPTION).is_none() {
        return Options::parse(Dialect::Java, arguments);
    }
    let launcher = PathBuf::from(arguments.next().unwrap_or_default());
    let (Some(name), Some(home)) = (launcher.file_name(), launcher.ancestors().nth(2)) else {
        return Err(error!("{LAUNCHER_OPTION} is for rvm's own use"));
    };
    let mut options = match tools::find(name) {
        Some(tool) => Options::parse(Dialect::Tool, tool.command_line(home, arguments)?)?,
        None if name == "java" => Options::parse(Dialect::Java, arguments)?,
        None => return Err(error!("{} is not named after a tool that rvm knows", launcher.display())),
    };
    options.java_home = Some(home.into());
    Ok(options)
}

/// Whether `folder` is a home. It is an error if it is one of a later format.
fn is_home(folder: &Path) -> Result<bool> {
    match fs::read(folder.join(FORMAT_FILE)) {
        Ok(format) if format == FORMAT.as_bytes() => Ok(true),
        Ok(_) => Err(error!(
            "the home {} was made by a later rvm, or is damaged.\nUpgrade rvm, or delete the home and create it again",
            folder.display()
        )),
        Err(_) => Ok(false),
    }
}

/// Whether `folder` is a home. It is an error if it is one that cannot be used.
pub fn check(folder: &Path) -> Result<bool> {
    if !is_home(folder)? {
        return Ok(false);
    }
    let link = folder.join(JDK_LINK);
    if link.join("lib/modules").exists() {
        return Ok(true);
    }
    let (home, jdk) = (folder.display(), fs::read_link(&link).unwrap_or(link));
    Err(error!(
        "the JDK of the home {home} is gone from {}.\nInstall it again, or run `rvm --java-home JDK --create-home {home}`",
        jdk.display()
    ))
}
